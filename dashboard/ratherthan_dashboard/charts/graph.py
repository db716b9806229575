"""The causal graph: the row's values, the contrasts that they form, and the outcome."""

import textwrap
from collections.abc import Iterable, Mapping
from statistics import fmean
from typing import Any

import networkx as nx
import numpy as np
import plotly.graph_objects as go

from ratherthan import Answer
from ratherthan_dashboard import text
from ratherthan_dashboard.charts import base
from ratherthan_dashboard.focus import Choice, Focus

# Values are named by their column and contrasts by their place, as a `Choice` is.
OUTCOME = ("outcome",)
Node = Choice | tuple[str]
Places = Mapping[Node, tuple[float, float]]

# However wide the table, the graph stays this small; a choice swaps its own contrasts in.
MOST_CONTRASTS = 12
MOST_VALUES = 12
MOST_LINKS = 28
MOST_LIT = 6

LAYER_X = (0.36, 0.66, 0.9)
ROW = 37
TOP = 26
LEAST_ROWS = 7
LABEL_CHARACTERS = 28


def causal_graph(answer: Answer, focus: Focus) -> "nx.DiGraph[Node]":
    """Link values to contrasts to the outcome, for the best contrasts that fit and the lit ones."""
    graph: nx.DiGraph[Node] = nx.DiGraph()
    graph.add_node(OUTCOME, layer=2)
    drawn: set[int] = set()
    values: set[str] = set()
    lit = focus.contrasts[:MOST_LIT]
    for place in (*lit, *range(min(len(answer.contrasts), MOST_CONTRASTS))):
        wider = values | set(answer.contrasts[place].instead)
        links = sum(len(answer.contrasts[other].pairs) for other in drawn | {place})
        fits = len(wider) <= MOST_VALUES and len(drawn) < MOST_CONTRASTS and links <= MOST_LINKS
        if fits or not drawn:
            drawn.add(place)
            values = wider
    for place in sorted(drawn):
        graph.add_node(place, layer=1)
        graph.add_edge(place, OUTCOME)
        for pair in answer.contrasts[place].pairs:
            graph.add_node(pair.column, layer=0, label=pair.name, value=pair.actual_text)
            graph.add_edge(pair.column, place)
    return graph


def layer(graph: "nx.DiGraph[Node]", number: int) -> list[Any]:
    """List the values (0) or the contrasts (1) of a causal graph."""
    return [node for node in graph if graph.nodes[node]["layer"] == number]


def graph_figure(graph: "nx.DiGraph[Node]", answer: Answer, focus: Focus) -> go.Figure:
    """Draw a causal graph. A click on a value or contrast gives its choice as `customdata`."""
    values, contrasts = layer(graph, 0), layer(graph, 1)
    height = TOP + ROW * max(len(values), len(contrasts), LEAST_ROWS)
    places = _lay_out(graph, height)
    lit_edges = [
        (source, target)
        for source, target in graph.edges
        if (source in focus.columns and target in focus.contrasts) or source in focus.contrasts
    ]

    def nodes(name: str, members: list[Any], tips: list[str], **marker: Any) -> base.Trace:
        return {
            "type": "scatter",
            "mode": "markers",
            "name": name,
            "x": [places[node][0] for node in members],
            "y": [places[node][1] for node in members],
            "marker": {"opacity": 1, "line": {"width": 0}, **marker},
            "customdata": [[node] for node in members],
            "hovertext": ["<br>".join(map(text.plotly, textwrap.wrap(tip, 50))) for tip in tips],
            "hoverinfo": "text",
            **base.UNDIMMED,
        }

    named = [graph.nodes[node] for node in values]
    x, y = places[OUTCOME]
    titles = [(LAYER_X[0] - 0.05, "VALUES"), (LAYER_X[1], "WAYS TO CHANGE IT"), (x, "OUTCOME")]
    # Unseen markers under a value's label let the whole label be clicked.
    reach = [(node, LAYER_X[0] - back) for node in values for back in (0.06, 0.12, 0.18)]
    traces = [
        {
            **nodes("label areas", [node for node, _ in reach], [], size=ROW, color=base.CLEAR),
            "x": [at for _, at in reach],
            "hoverinfo": "none",
        },
        _edges("edges", [e for e in graph.edges if e not in lit_edges], places, base.FAINT, 1.2),
        _edges("lit edges", lit_edges, places, base.FOIL, 2.4),
        nodes(
            "values",
            values,
            [f"{node['label']} = {node['value']}" for node in named],
            size=[17 if node in focus.columns else 11 for node in values],
            color=base.FACT,
        ),
        nodes(
            "contrasts",
            contrasts,
            [answer.contrasts[place].sentence() for place in contrasts],
            size=25,
            color=[base.FOIL if place in focus.contrasts else base.MUTED for place in contrasts],
        ),
        {
            **nodes("outcome", [OUTCOME], [""], size=26, color=base.FACT, symbol="diamond"),
            "customdata": [[None]],
            "hoverinfo": "skip",
        },
        base.labels(
            [(*places[place], str(place + 1)) for place in contrasts],
            "numbers",
            "middle center",
            size=12,
            color="#ffffff",
            weight=600,
        ),
        base.labels(
            [
                (LAYER_X[0] - 0.022, places[node][1] - 1, _value_label(**graph.nodes[node]))
                for node in values
            ],
            "labels",
            "middle left",
            size=12,
        ),
        base.labels([(x, y + 24, _outcome_label(answer))], "verdict", "bottom center"),
        base.labels(
            [(at, 10, title) for at, title in titles],
            "titles",
            "middle center",
            size=11,
            color=base.MUTED,
            weight=600,
        ),
    ]
    return base.figure(traces, (0, 1), height)


def _lay_out(graph: "nx.DiGraph[Node]", height: int) -> Places:
    """Keep contrasts in the list's order, and set each value level with those that it joins."""
    contrasts = layer(graph, 1)
    values = sorted(layer(graph, 0), key=lambda node: fmean(map(contrasts.index, graph[node])))
    layers = {0: values, 1: contrasts, 2: [OUTCOME]}
    spots = nx.multipartite_layout(graph, subset_key=layers)
    places = {}
    for x, members in zip(LAYER_X, layers.values(), strict=True):
        step = (height - TOP) / len(members)
        for rank, node in enumerate(sorted(members, key=lambda node: spots[node][1])):
            places[node] = (x, TOP + step * (rank + 0.5))
    return places


def _edges(
    name: str, edges: Iterable[tuple[Node, Node]], places: Places, colour: str, width: float
) -> base.Trace:
    along = np.linspace(0, 1, 17)
    eased = along * along * (3 - 2 * along)
    xs: list[float | None] = []
    ys: list[float | None] = []
    for source, target in edges:
        (x0, y0), (x1, y1) = places[source], places[target]
        xs += [*(x0 + (x1 - x0) * along).round(4).tolist(), None]
        ys += [*(y0 + (y1 - y0) * eased).round(1).tolist(), None]
    return {
        "type": "scatter",
        "mode": "lines",
        "name": name,
        "x": xs,
        "y": ys,
        "line": {"color": colour, "width": width, "shape": "spline", "simplify": False},
        "hoverinfo": "skip",
    }


def _value_label(label: str, value: str, **_: Any) -> str:
    label, value = (text.plotly(text.shorten(part, LABEL_CHARACTERS)) for part in (label, value))
    return f"{label}<br><b>{value}</b>"


def _outcome_label(answer: Answer) -> str:
    fact, foil = (text.plotly(text.shorten(str(c), 16)) for c in (answer.fact, answer.foil))
    return f"<b>{fact}</b>" + ("" if answer.foil is None else f"<br>rather than<br>{foil}")
