from dataclasses import replace
from html import unescape
from itertools import pairwise

import networkx as nx
import plotly.graph_objects as go
import pytest

from dashboard.odd_examples import NAMES, ODD_EXAMPLES, OWN
from ratherthan_dashboard.charts import base, graph
from ratherthan_dashboard.charts.bars import responsibility_bars
from ratherthan_dashboard.work.focus import focus_on
from ratherthan_datasets import EXAMPLES


def answer_of(example, model, row):
    return example.explainer(example.train(model)).why(row)


def traces(figure):
    """Validate a figure, which the dashboard skips, and return its traces by name."""
    return {trace.name: trace for trace in go.Figure(figure.to_dict()).data}


def graph_traces(answer, choice):
    focus = focus_on(answer, choice)
    return traces(graph.graph_figure(graph.causal_graph(answer, focus), answer, focus))


@pytest.fixture(scope="module")
def tennis():
    return answer_of(EXAMPLES["tennis"], "rule", 3)


@pytest.fixture(scope="module")
def wide():
    return answer_of(ODD_EXAMPLES["wide"], "logistic", 1)


def test_the_outline_is_x_resp_and_the_fill_is_resp(tennis):
    drawn = traces(responsibility_bars(tennis.needed, lit=["Wind"]))
    assert [column for (column,) in drawn["rows"].customdata] == ["Humidity", "Wind", "Outlook"]
    assert drawn["x-Resp"].x == (1, 0.5, 0.5)
    assert drawn["Resp"].x == pytest.approx((1 / 2, 1 / 4, 1 / 6))
    assert drawn["tiers"].text == ("DECIDES ALONE", "WITH ONE OTHER CHANGE")
    assert drawn["labels"].text[0] == "Humidity = <b>normal</b>"
    assert drawn["rows"].marker.color == (base.CLEAR, base.LIT, base.CLEAR)
    assert not {"x-Resp at most", "Resp at most"} & set(drawn)


def test_a_bounded_score_is_drawn_as_a_range(tennis):
    bounded = replace(tennis.scores["Wind"], x_resp_at_most=1.0, resp_at_most=1.0)
    drawn = traces(responsibility_bars([bounded]))
    assert (drawn["x-Resp at most"].base, drawn["x-Resp at most"].x) == ((0.5,), (0.5,))
    assert (drawn["Resp at most"].base, drawn["Resp at most"].x) == ((0.25,), (0.25,))
    assert drawn["figures"].text == ("0.25 to 1.00",)


def test_the_graph_joins_values_to_their_contrasts_and_those_to_the_outcome(tennis):
    network = graph.causal_graph(tennis, focus_on(tennis, 0))
    assert nx.is_directed_acyclic_graph(network)
    into_outcome = {(0, graph.OUTCOME), (1, graph.OUTCOME)}
    assert set(network.edges) == {("Humidity", 0), ("Outlook", 1), ("Wind", 1), *into_outcome}


@pytest.mark.parametrize(("choice", "lit", "edges"), [(0, 0, 2), (1, 1, 3), ("Wind", 1, 2)])
def test_a_choice_lights_its_path(tennis, choice, lit, edges):
    drawn = graph_traces(tennis, choice)
    assert [colour == base.DEEP_FOIL for colour in drawn["contrasts"].marker.color] == [
        lit == 0,
        lit == 1,
    ]
    assert drawn["lit edges"].x.count(None) == edges


def test_sixty_columns_leave_room_for_every_label_and_for_the_choice(wide):
    last = len(wide.contrasts) - 1
    assert last > 50
    for choice in (0, last, wide.needed[-1].column):
        drawn = graph_traces(wide, choice)
        assert (focus_on(wide, choice).contrasts[0],) in map(tuple, drawn["contrasts"].customdata)
        assert len(set(drawn["labels"].text)) == len(drawn["labels"].text) <= graph.MOST_VALUES
        for name in ("labels", "numbers"):
            assert all(low - high > 32 for high, low in pairwise(sorted(drawn[name].y)))


def test_awkward_names_are_escaped_in_labels_and_tooltips():
    answer = answer_of(ODD_EXAMPLES["awkward"], "rule", 0)
    bars, network = traces(responsibility_bars(answer.needed)), graph_traces(answer, 0)
    for labels in (
        bars["labels"].text,
        bars["rows"].hovertext,
        network["labels"].text,
        network["values"].hovertext,
    ):
        for name, label in zip(NAMES, labels, strict=True):
            bare = label.replace("<br>", " ").replace("<b>", "").replace("</b>", "")
            assert not set("<>$") & set(bare)
            assert unescape(bare).startswith(name)
            assert OWN in unescape(bare)
