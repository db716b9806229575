"""The causal graph: the row's values, the contrasts that they form, and the outcome."""

import textwrap
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from statistics import fmean
from typing import Any

import networkx as nx
import plotly.graph_objects as go

from ratherthan import Answer, Linked, Pair
from ratherthan_dashboard import text
from ratherthan_dashboard.charts import base
from ratherthan_dashboard.work.focus import Choice, Focus

# Values are named by their column and contrasts by their index, as a `Choice` is.
OUTCOME = ("outcome",)
Node = Choice | tuple[str]
# Each linked column, with those that set it off.
Links = Mapping[str, Sequence[str]]
LINKS_NOTE = " Dashed: a link in your rules, which is an assumption."

# However wide the table, the graph stays this small; a choice swaps its own contrasts in.
MOST_CONTRASTS = 8
MOST_VALUES = 12
MOST_LINKS = 28
MOST_LIT = 4

LAYER_X = (0.36, 0.66, 0.9)
ROW = 37
TOP = 26
LEAST_ROWS = 7
LABEL_CHARACTERS = 28


def causal_graph(answer: Answer, focus: Focus, links: Links | None = None) -> "nx.DiGraph[Node]":
    """Join values to contrasts to the outcome, for the best contrasts that fit and the lit ones.

    An edge between two values is a `link` that the user assumes.
    """
    graph: nx.DiGraph[Node] = nx.DiGraph()
    graph.add_node(OUTCOME, layer=2)
    drawn: set[int] = set()
    values: set[str] = set()
    lit = focus.contrasts[:MOST_LIT]
    for index in (*lit, *focus.order[:MOST_CONTRASTS]):
        wider = values | set(answer.contrasts[index].applied)
        edges = sum(len(answer.contrasts[other].applied) for other in drawn | {index})
        fits = len(wider) <= MOST_VALUES and len(drawn) < MOST_CONTRASTS and edges <= MOST_LINKS
        if fits or not drawn:
            drawn.add(index)
            values = wider
    for index in sorted(drawn, key=focus.number):
        graph.add_node(index, layer=1)
        graph.add_edge(index, OUTCOME)
        way = answer.contrasts[index]
        changed: list[Pair | Linked] = [*way.pairs, *way.follows]
        for pair in changed:
            graph.add_node(pair.column, layer=0, label=pair.name, value=pair.actual_text)
            graph.add_edge(pair.column, index)
    graph.add_edges_from(links_among(values, links or {}), link=True)
    return graph


def links_among(columns: Iterable[str], links: Links) -> list[tuple[str, str]]:
    """List the links between these columns, each from a column to one that follows it."""
    among = set(columns)
    pairs = ((source, linked) for linked, sources in links.items() for source in sources)
    return [pair for pair in pairs if among.issuperset(pair)]


def links_in(graph: "nx.DiGraph[Any]") -> list[tuple[Any, Any]]:
    """List the edges that are the user's links."""
    return list(nx.get_edge_attributes(graph, "link"))


def layer(graph: "nx.DiGraph[Node]", number: int) -> list[Any]:
    """List the values (0) or the contrasts (1) of a causal graph."""
    return [node for node in graph if graph.nodes[node]["layer"] == number]


def graph_figure(graph: "nx.DiGraph[Node]", answer: Answer, focus: Focus) -> go.Figure:
    """Draw a causal graph. A click on a value or contrast gives its choice as `customdata`."""
    values, contrasts = layer(graph, 0), layer(graph, 1)
    height = TOP + ROW * max(len(values), len(contrasts), LEAST_ROWS)
    coordinates = _lay_out(graph, height)
    assumed = links_in(graph)
    linked = {target for _, target in assumed}
    lit = {*focus.columns, *(target for source, target in assumed if source in focus.columns)}
    edges = [edge for edge in graph.edges if edge not in assumed]
    lit_edges = [
        (source, target)
        for source, target in edges
        if (source in lit and target in focus.contrasts) or source in focus.contrasts
    ]

    nodes = partial(base.nodes, coordinates)
    named = [graph.nodes[node] for node in values]
    x, y = coordinates[OUTCOME]
    titles = [(LAYER_X[0] - 0.05, "VALUES"), (LAYER_X[1], "WAYS TO CHANGE IT"), (x, "OUTCOME")]
    # Unseen markers under a value's label let the whole label be clicked.
    reach = [(node, LAYER_X[0] - back) for node in values for back in (0.06, 0.12, 0.18)]
    traces = [
        {
            **nodes("label areas", [node for node, _ in reach], [], size=ROW, color=base.CLEAR),
            "x": [at for _, at in reach],
            "hoverinfo": "none",
        },
        base.edges("edges", [e for e in edges if e not in lit_edges], coordinates, base.FAINT, 1.2),
        base.edges("lit edges", lit_edges, coordinates, base.FOIL, 2.4),
        *base.links("links", assumed, coordinates, 0.045),
        nodes(
            "values",
            values,
            [f"{node['label']} = {node['value']}" for node in named],
            size=[17 if node in focus.columns else 11 for node in values],
            color=[base.LINK if node in linked else base.FACT for node in values],
        ),
        nodes(
            "contrasts",
            contrasts,
            [answer.contrasts[index].sentence() for index in contrasts],
            size=25,
            color=[
                base.DEEP_FOIL if at in focus.contrasts else base.DEEP_MUTED for at in contrasts
            ],
        ),
        {
            **nodes("outcome", [OUTCOME], [""], size=26, color=base.FACT, symbol="diamond"),
            "customdata": [[None]],
            "hoverinfo": "skip",
        },
        base.labels(
            [(*coordinates[index], str(focus.number(index))) for index in contrasts],
            "numbers",
            "middle center",
            size=12,
            color="#ffffff",
            weight=600,
        ),
        base.labels(
            [
                (LAYER_X[0] - 0.022, coordinates[node][1] - 1, _value_label(**graph.nodes[node]))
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


def _lay_out(graph: "nx.DiGraph[Node]", height: int) -> base.Coordinates:
    """Keep contrasts in the list's order, and set each value level with those that it joins."""
    contrasts = layer(graph, 1)
    level = {
        node: fmean(contrasts.index(way) for way in graph[node] if way in contrasts)
        for node in layer(graph, 0)
    }
    # A linked value stands under the first value that it follows.
    leader = {target: source for source, target in reversed(links_in(graph))}
    rank = {node: index for index, node in enumerate(sorted(level, key=level.__getitem__))}
    values = sorted(rank, key=lambda node: (rank[leader.get(node, node)], node in leader))
    return base.lay_out(
        graph, dict(zip(LAYER_X, (values, contrasts, [OUTCOME]), strict=True)), TOP, height
    )


def _value_label(label: str, value: str, **_: Any) -> str:
    label, value = (text.plotly(text.shorten(part, LABEL_CHARACTERS)) for part in (label, value))
    return f"{label}<br><b>{value}</b>"


def _outcome_label(answer: Answer) -> str:
    fact, foil = (
        "<br>".join(
            map(
                text.plotly,
                textwrap.wrap(answer.outcomes.words(label), 16, max_lines=3, placeholder="…"),
            )
        )
        for label in (answer.fact, answer.foil)
    )
    return f"<b>{fact}</b>" + ("" if answer.foil is None else f"<br>rather than<br>{foil}")
