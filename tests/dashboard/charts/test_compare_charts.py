from dataclasses import replace
from itertools import pairwise

import networkx as nx
import pytest

from dashboard.charts.test_charts import traces
from dashboard.odd_examples import ODD_EXAMPLES
from ratherthan.questions.compare.rows_result import Bounds
from ratherthan_dashboard.charts import base, twin_graph
from ratherthan_dashboard.charts.curves import curves_figure
from ratherthan_dashboard.charts.mirrored import difference_bars, model_bars
from ratherthan_datasets import EXAMPLES

NAMES = ("<a>", "$b$")


def explainer(example, model):
    return example.explainer(example.train(model))


def lengths(trace):
    return pytest.approx([abs(length) for length in trace.x])


@pytest.fixture(scope="module")
def days():
    """Sunny and humid, so no; against rain and a weak wind, so yes."""
    first = {"Outlook": "sunny", "Humidity": "high", "Wind": "strong"}
    second = {"Outlook": "rain", "Humidity": "normal", "Wind": "weak"}
    return explainer(EXAMPLES["tennis"], "tree").compare(first, second)


@pytest.fixture(scope="module")
def models():
    tree, logistic = (explainer(EXAMPLES["penguins"], model) for model in ("tree", "logistic"))
    return tree.compare(0, other=logistic)


def test_each_direction_has_its_side_and_a_bound_is_hatched(days):
    bounded = replace(days.responsibility["Wind"], to_fact=Bounds(0.25, 1.0))
    days = replace(days, responsibility={**days.responsibility, "Wind": bounded})
    drawn = traces(difference_bars(days, ["Humidity", "Wind"], NAMES, lit=["Wind"]))
    assert lengths(drawn["left fill"]) == [1, 0.5]
    assert max(drawn["left fill"].x) < 0 < min(drawn["right fill"].x)
    assert lengths(drawn["right at most"]) == [0, 0.75]
    assert drawn["right tiers"].text[1] == "with at most three others"
    assert drawn["rows"].marker.color == (base.CLEAR, base.LIT)
    assert drawn["left title"].text == ("Copied into &lt;a&gt;",)


def test_a_model_gets_a_bar_only_for_what_it_needs(models):
    columns = list(models.this.values)
    drawn = traces(model_bars(models, columns, NAMES))
    for side, answer in (("left", models.answer), ("right", models.other_answer)):
        scores = [answer.scores[column] for column in columns]
        assert lengths(drawn[f"{side} outline"]) == [s.x_resp * s.needed for s in scores]
        assert lengths(drawn[f"{side} fill"]) == [s.resp * s.needed for s in scores]


def test_both_graphs_share_their_levels_and_hold_each_sides_causes(days):
    graph = twin_graph.twin_graph(days)
    assert nx.is_directed_acyclic_graph(graph)
    for side, causes in enumerate((days.this.causes, days.other.causes)):
        assert {cause for at, _, cause in twin_graph.causes_in(graph) if at == side} == set(causes)
    drawn = traces(twin_graph.twin_figure(graph, days, NAMES))
    assert {*drawn["left values"].y, *drawn["right values"].y} == set(drawn["rows"].y)
    assert set(drawn["rows"].marker.color) == {base.LIT}


def test_sixty_differences_leave_room_for_every_label():
    rows = explainer(ODD_EXAMPLES["wide"], "logistic").compare(0, 46)
    assert len(rows.differences) > 55
    drawn = traces(twin_graph.twin_figure(twin_graph.twin_graph(rows), rows, NAMES))
    assert len(set(drawn["labels"].text)) == len(drawn["labels"].text) > 5
    assert all(low - high > 32 for high, low in pairwise(sorted(drawn["labels"].y)))


def test_curves_mark_where_each_model_crosses(models):
    assert any(pair.this.crossings for pair in models.curves)
    for pair in models.curves:
        drawn = traces(curves_figure(pair, NAMES, models.same_outcome))
        for key, curve in (("this", pair.this), ("other", pair.other)):
            assert not set("<>$") & set("".join(drawn[key].hovertext))
            if curve.is_numeric:
                assert (drawn[key].x, drawn[key].y) == (curve.values, curve.probabilities)
                assert drawn[f"{key} crossings"].x == curve.crossings
            else:
                assert drawn[key].x == curve.probabilities
