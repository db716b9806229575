"""Lays a causal graph out in layers, left to right. Of a large one it picks what matters."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice, pairwise
from statistics import fmean
from typing import NamedTuple

import networkx as nx

# A variable, or the gap that its edges take through a later layer.
Node = str | tuple[str, int]

MOST_TRIED = 160
# A gap's share of a variable's height.
GAP = 0.25
SWEEPS = 3


class Limits(NamedTuple):
    """The most that is drawn. Of a graph with more than `drawn`, `around` are, or all marked."""

    layers: int
    abreast: int
    drawn: int
    around: int


@dataclass(frozen=True, slots=True)
class GraphLayout:
    """Each layer's nodes from the top down, and each edge's route."""

    layers: list[list[Node]]
    routes: dict[tuple[str, str], list[Node]]

    @property
    def names(self) -> list[str]:
        return [node for layer in self.layers for node in layer if isinstance(node, str)]


def arrange(
    graph: "nx.DiGraph[str]",
    asked: Sequence[str],
    marked: Iterable[str],
    limits: Limits,
    sink: str | None = None,
) -> GraphLayout:
    """Draw what is asked about, then what is marked, then the rest, nearest first.

    An edge that the graph lacks stands for a path through variables that were left out. A `sink`
    is a node that nearly all the others lead to.
    """
    places = {name: at for at, name in enumerate(graph)}
    if len(graph) > limits.drawn or len(layers := _layers(graph, limits)) > limits.layers:
        reach = _telling_part(graph, asked, marked, limits)
        graph = nx.compose(graph.subgraph(reach), nx.transitive_reduction(reach))
        layers = _layers(reach, limits)
    return _routed(
        [sorted(layer, key=places.__getitem__) for layer in layers], sorted(graph.edges), sink
    )


def _telling_part(
    graph: "nx.DiGraph[str]", asked: Sequence[str], marked: Iterable[str], limits: Limits
) -> "nx.DiGraph[str]":
    """Pick the variables to draw, each linked to those of them that are downstream."""
    places, backwards = {name: at for at, name in enumerate(graph)}, graph.reverse(copy=False)
    bearing = set(chain.from_iterable(nx.bfs_layers(backwards, [*asked])))
    wanted = dict.fromkeys([*asked, *sorted(marked, key=lambda name: name not in bearing)])
    rings = nx.bfs_layers(backwards, [*wanted])
    nearest = (name for ring in rings for name in sorted(ring, key=places.__getitem__))
    reach = _reach(graph, [*dict.fromkeys(islice(chain(wanted, nearest, graph), MOST_TRIED))])
    is_small, kept = len(graph) <= limits.drawn, list[str]()
    for name in reach:
        # Of a large graph, only a little of what feeds the part that matters is added to it.
        feeds = len(kept) < limits.around and not graph[name].keys().isdisjoint(kept)
        if not (is_small or name in wanted or feeds):
            continue
        if len(_layers(reach.subgraph([*kept, name]), limits)) <= limits.layers:
            kept.append(name)
        if len(kept) == limits.drawn:
            break
    return reach.subgraph(kept)


def _reach(graph: "nx.DiGraph[str]", names: list[str]) -> "nx.DiGraph[str]":
    """Link each of these variables to each of them that is downstream."""
    bits, below = {name: 1 << at for at, name in enumerate(names)}, dict[str, int]()
    for name in reversed([*nx.topological_sort(graph)]):
        below[name] = 0
        for child in graph[name]:
            below[name] |= below[child] | bits.get(child, 0)
    reach: nx.DiGraph[str] = nx.DiGraph()
    reach.add_nodes_from(names)
    reach.add_edges_from((a, b) for a in names for b in names if below[a] & bits[b])
    return reach


def _layers(graph: "nx.DiGraph[str]", limits: Limits) -> list[list[str]]:
    """Put each variable just before its first reader, which keeps the edges short.

    A full layer takes those with the longest chains behind them, and the rest go further left.
    """
    depth = {n: at for at, layer in enumerate(nx.topological_generations(graph)) for n in layer}
    layers: list[list[str]] = []
    unplaced = set(graph)
    while unplaced:
        ready = [name for name in graph if name in unplaced and unplaced.isdisjoint(graph[name])]
        layers.append(sorted(ready, key=lambda name: (-depth[name], name))[: limits.abreast])
        unplaced.difference_update(layers[-1])
    return layers[::-1]


def _routed(named: list[list[str]], edges: list[tuple[str, str]], sink: str | None) -> GraphLayout:
    depth = {name: at for at, layer in enumerate(named) for name in layer}
    routes: dict[tuple[str, str], list[Node]] = {
        (source, target): [
            source,
            *((source, at) for at in range(depth[source] + 1, depth[target])),
            target,
        ]
        for source, target in edges
    }
    steps: nx.DiGraph[Node] = nx.DiGraph()
    steps.add_nodes_from(depth)
    for (_, target), route in routes.items():
        steps.add_edges_from(pairwise(route) if target != sink else ())
    layers: list[list[Node]] = [[*layer] for layer in named]
    for node in steps:
        if not isinstance(node, str):
            layers[node[1]].append(node)
    down = _uncross(layers, steps)
    # The edges into the sink have had no say in that, and run level with where they come from.
    for route in routes.values():
        for before, gap in pairwise(route[:-1]):
            if not isinstance(gap, str) and gap not in down:
                down[gap] = down[before]
                layers[gap[1]].append(gap)
    return GraphLayout([sorted(layer, key=down.__getitem__) for layer in layers], routes)


def _uncross(layers: list[list[Node]], steps: "nx.DiGraph[Node]") -> dict[Node, float]:
    """Move each node level with its neighbours, and return its way down, from 0 to 1."""
    down = {node: way for layer in layers for node, way in _spread(layer).items()}

    def level(neighbours: Mapping[Node, Iterable[Node]], node: Node) -> float:
        levels = [down[other] for other in neighbours[node] or [node]]
        return fmean(levels) if steps.degree(node) else 0

    for _ in range(SWEEPS):
        for sweep, neighbours in ((layers[::-1], steps.succ), (layers, steps.pred)):
            for layer in sweep:
                layer.sort(key=partial(level, neighbours))
                down |= _spread(layer)
    return down


def _height(node: Node) -> float:
    return 1 if isinstance(node, str) else GAP


def _spread(layer: list[Node]) -> dict[Node, float]:
    total, above, down = sum(map(_height, layer)), 0.0, {}
    for node in layer:
        down[node] = (above + _height(node) / 2) / total
        above += _height(node)
    return down
