"""Two causal graphs in one layout: the values in the middle, and each side's causes outwards."""

import textwrap
from collections.abc import Collection, Sequence
from itertools import zip_longest
from statistics import fmean
from typing import Any

import networkx as nx
import plotly.graph_objects as go

from ratherthan import ModelComparison, SideBySide
from ratherthan_dashboard import text
from ratherthan_dashboard.charts import base
from ratherthan_dashboard.charts.graph import MOST_LINKS, ROW, TOP, Links, links_among, links_in
from ratherthan_dashboard.rendering.compare_markup import name_of, texts_of

# A node is (side, layer, what): 0 or 1, one of these, and a column, a cause's columns or None.
VALUE, CAUSE, OUTCOME = "value", "cause", "outcome"
FROM_THE_MIDDLE = {VALUE: 0.2, CAUSE: 0.3, OUTCOME: 0.43}

MOST_CAUSES = 9
MOST_VALUES = 10
LEAST_ROWS = 4
NAME_CHARACTERS = 40
VALUE_CHARACTERS = 20


def twin_graph(both: SideBySide, links: Links | None = None) -> "nx.DiGraph[Any]":
    """Link each side's values to its causes and those to its outcome, as far as they fit.

    A cause is `lit` if it holds a difference, or, between models, if the other lacks it. An edge
    between two values is a `link` that the user assumes.
    """
    graph: nx.DiGraph[Any] = nx.DiGraph()
    graph.add_nodes_from((side, OUTCOME, None) for side in (0, 1))
    drawn: list[list[tuple[str, ...]]] = [[], []]
    for turn in zip_longest(_ranked(both, 0), _ranked(both, 1)):
        for side, (cause, lit) in ((side, entry) for side, entry in enumerate(turn) if entry):
            own = [*drawn[side], cause]
            values = {column for each in (*own, *drawn[1 - side]) for column in each}
            edges = sum(map(len, own))
            if len(own) <= MOST_CAUSES and len(values) <= MOST_VALUES and edges <= MOST_LINKS:
                drawn[side] = own
                node = (side, CAUSE, cause)
                graph.add_node(node, lit=lit)
                graph.add_edge(node, (side, OUTCOME, None))
                graph.add_edges_from(((side, VALUE, column), node) for column in cause)
    for side, read in enumerate((both.this.values, both.other.values)):
        linked = [name for name in links or {} if name in read][:MOST_VALUES]
        values = {*linked, *(column for cause in drawn[side] for column in cause)}
        for ends in links_among(values, links or {}):
            graph.add_edge((side, VALUE, ends[0]), (side, VALUE, ends[1]), link=True)
    return graph


def causes_in(graph: "nx.DiGraph[Any]") -> list[Any]:
    """List the causes that are drawn, of both sides."""
    return [node for node in graph if node[1] == CAUSE]


def _ranked(both: SideBySide, side: int) -> list[tuple[tuple[str, ...], bool]]:
    """Small causes come first, and lit ones first among those of a size."""
    only_here = (both.only_this, both.only_other)[side]
    lacking = set(only_here) if isinstance(both, ModelComparison) else set()
    causes = (both.this, both.other)[side].causes
    marked = [(c, c in lacking or not both.differences.keys().isdisjoint(c)) for c in causes]
    return sorted(marked, key=lambda each: (len(each[0]), not each[1]))[: 20 * MOST_CAUSES]


def twin_figure(graph: "nx.DiGraph[Any]", both: SideBySide, names: tuple[str, str]) -> go.Figure:
    """Draw both graphs, with a band behind each value that differs between the sides."""
    caused = [column for _, _, cause in causes_in(graph) for column in cause]
    follows = [(source[2], target[2]) for source, target in links_in(graph)]
    columns = list(
        dict.fromkeys(each for c in caused for each in (c, *(b for a, b in follows if a == c)))
    )
    causes = [[node for node in causes_in(graph) if node[0] == side] for side in (0, 1)]
    height = TOP + (ROW + 3) * max(len(columns), *map(len, causes), LEAST_ROWS)
    coordinates = _lay_out(graph, columns, causes, height)
    middles = [coordinates[0, VALUE, column][1] for column in columns]
    texts = {column: texts_of(both, column) for column in columns}
    tooltips = {
        c: text.plotly(f"{name_of(both, c)}: {' / '.join(dict.fromkeys(texts[c]))}")
        for c in columns
    }
    differing = [column for column, (first, second) in texts.items() if first != second]
    reach = FROM_THE_MIDDLE[VALUE] + 0.014
    traces = [
        base.rows(tooltips, (0.5 - reach, 0.5 + reach), middles, ROW + 1, differing, base.TRACK)
    ]
    for side in (0, 1):
        traces += _side(graph, both, side, causes[side], coordinates, names[side])
    labels = [
        (0.5, y - 1, _label(name_of(both, c), texts[c]))
        for c, y in zip(columns, middles, strict=True)
    ]
    traces.append(base.labels(labels, "labels", "middle center", size=12))
    return base.figure(traces, (0, 1), height)


def _lay_out(
    graph: "nx.DiGraph[Any]", columns: list[str], causes: Sequence[list[Any]], height: int
) -> base.Coordinates:
    """Give a column one level on both sides, and set each cause level with its values."""
    whole = graph.copy()
    layers: dict[float, Sequence[Any]] = {}
    for side, sign in enumerate((-1, 1)):
        members = {
            VALUE: [(side, VALUE, column) for column in columns],
            CAUSE: sorted(causes[side], key=lambda node: fmean(map(columns.index, node[2]))),
            OUTCOME: [(side, OUTCOME, None)],
        }
        whole.add_nodes_from(members[VALUE])
        layers |= {0.5 + sign * FROM_THE_MIDDLE[layer]: members[layer] for layer in members}
    return base.lay_out(whole, layers, TOP, height)


def _side(
    graph: "nx.DiGraph[Any]",
    both: SideBySide,
    side: int,
    causes: list[Any],
    coordinates: base.Coordinates,
    name: str,
) -> list[base.Trace]:
    colour, key = base.side_colours(both.same_outcome)[side], ("left", "right")[side]
    lit = {node for node in causes if graph.nodes[node]["lit"]}
    assumed = [edge for edge in links_in(graph) if edge[0][0] == side]
    edges = [edge for edge in graph.edges if edge[0][0] == side and edge not in assumed]
    # Into a cause that holds a difference, only the difference's own edge is lit.
    differing = {(side, VALUE, column) for column in both.differences}
    by_value = {target for source, target in edges if source in differing}
    bright = [(a, b) for a, b in edges if a in lit or a in differing or b in lit - by_value]
    values = [node for node in graph if node[:2] == (side, VALUE)]
    colours = [base.LINK if graph.in_degree(node) else colour for node in values]
    outcome = (side, OUTCOME, None)
    x, y = coordinates[outcome]
    lines = textwrap.wrap(
        both.outcomes.words((both.fact, both.surrogate)[side]), 10, max_lines=4, placeholder="…"
    )
    label = "<br>".join(map(text.plotly, lines))

    def tooltip(columns: Collection[str]) -> str:
        return " and ".join(f"{name_of(both, c)} = {texts_of(both, c)[side]}" for c in columns)

    def nodes(layer: str, members: list[Any], tooltips: list[str], **marker: Any) -> base.Trace:
        return {
            **base.nodes(coordinates, f"{key} {layer}", members, tooltips, **marker),
            "customdata": None,
        }

    heading = [(0.5 + (x - 0.5) * 0.8, 10.0, text.plotly(text.shorten(name, 26)))]
    return [
        base.edges(
            f"{key} edges", [e for e in edges if e not in bright], coordinates, base.FAINT, 1.2
        ),
        base.edges(f"{key} lit edges", bright, coordinates, colour, 2),
        *base.links(f"{key} links", assumed, coordinates, (-0.03, 0.03)[side]),
        nodes("values", values, [tooltip([node[2]]) for node in values], size=11, color=colours),
        nodes(
            "causes",
            causes,
            [tooltip(node[2]) for node in causes],
            size=17,
            color=[colour if node in lit else base.MUTED for node in causes],
        ),
        nodes("outcome", [outcome], [name], size=26, color=colour, symbol="diamond"),
        base.labels([(x, y + 18, f"<b>{label}</b>")], f"{key} verdict", "bottom center"),
        base.labels(
            heading, f"{key} title", "middle center", size=12, color=base.MUTED, weight=600
        ),
    ]


def _label(name: str, values: tuple[str, str]) -> str:
    distinct = dict.fromkeys(values)
    width = VALUE_CHARACTERS * 2 // len(distinct)
    written = "  |  ".join(f"<b>{text.plotly(text.shorten(v, width))}</b>" for v in distinct)
    return f"{text.plotly(text.shorten(name, NAME_CHARACTERS))}<br>{written}"
