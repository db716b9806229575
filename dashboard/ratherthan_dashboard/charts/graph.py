"""The causal graph: the row's values, the contrasts that they form, and the outcome."""

from functools import partial
from statistics import fmean
from typing import Any

import networkx as nx
import plotly.graph_objects as go

from ratherthan import Answer
from ratherthan_dashboard import text
from ratherthan_dashboard.charts import base
from ratherthan_dashboard.focus import Choice, Focus

# Values are named by their column and contrasts by their place, as a `Choice` is.
OUTCOME = ("outcome",)
Node = Choice | tuple[str]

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

    nodes = partial(base.nodes, places)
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
        base.edges(
            "edges", [e for e in graph.edges if e not in lit_edges], places, base.FAINT, 1.2
        ),
        base.edges("lit edges", lit_edges, places, base.FOIL, 2.4),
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


def _lay_out(graph: "nx.DiGraph[Node]", height: int) -> base.Places:
    """Keep contrasts in the list's order, and set each value level with those that it joins."""
    contrasts = layer(graph, 1)
    values = sorted(layer(graph, 0), key=lambda node: fmean(map(contrasts.index, graph[node])))
    return base.lay_out(
        graph, dict(zip(LAYER_X, (values, contrasts, [OUTCOME]), strict=True)), TOP, height
    )


def _value_label(label: str, value: str, **_: Any) -> str:
    label, value = (text.plotly(text.shorten(part, LABEL_CHARACTERS)) for part in (label, value))
    return f"{label}<br><b>{value}</b>"


def _outcome_label(answer: Answer) -> str:
    fact, foil = (text.plotly(text.shorten(str(c), 16)) for c in (answer.fact, answer.foil))
    return f"<b>{fact}</b>" + ("" if answer.foil is None else f"<br>rather than<br>{foil}")
