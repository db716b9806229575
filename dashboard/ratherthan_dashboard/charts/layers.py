"""Lays a causal model out in layers, left to right. Of a large one it picks what matters."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain, islice, pairwise
from statistics import fmean

import networkx as nx

from ratherthan.causal import Structure

# A variable, or the gap that its edges take through a later layer.
Node = str | tuple[str, int]

MOST_LAYERS = 6
MOST_ABREAST = 9
MOST_DRAWN = 26
MOST_AROUND = 14
MOST_TRIED = 160
# A gap's share of a variable's height.
GAP = 0.25
SWEEPS = 3


@dataclass(frozen=True, slots=True)
class GraphLayout:
    """Each node's layer and its way down, from 0 to 1; each edge's route; the height in rows."""

    coordinates: dict[Node, tuple[int, float]]
    routes: dict[tuple[str, str], list[Node]]
    layers: int
    rows: float

    @property
    def names(self) -> list[str]:
        return [node for node in self.coordinates if isinstance(node, str)]


def arrange(model: Structure, asked: Sequence[str], marked: Iterable[str]) -> GraphLayout:
    """Draw what is asked about, then what is marked, then the rest, nearest first.

    An edge that the model lacks stands for a path through variables that were left out.
    """
    bearing = set(model.upstream(asked))
    wanted = dict.fromkeys([*asked, *sorted(marked, key=lambda name: name not in bearing)])
    rings = nx.bfs_layers(model.graph.reverse(copy=False), [*wanted])
    nearest = (name for ring in rings for name in sorted(ring, key=model.places.__getitem__))
    reach = _reach(model, [*dict.fromkeys(islice(chain(wanted, nearest, model.ranks), MOST_TRIED))])
    is_small, kept = len(model.variables) <= MOST_DRAWN, list[str]()
    for name in reach:
        # Of a large model, only a little of what feeds the part that matters is added to it.
        feeds = len(kept) < MOST_AROUND and not model.graph[name].keys().isdisjoint(kept)
        if not (is_small or name in wanted or feeds):
            continue
        layers = _layers(reach.subgraph([*kept, name]))
        if len(layers) <= MOST_LAYERS and max(map(len, layers)) <= MOST_ABREAST:
            kept.append(name)
        if len(kept) == MOST_DRAWN:
            break
    reach = reach.subgraph(kept)
    edges = {*model.graph.subgraph(kept).edges, *nx.transitive_reduction(reach).edges}
    ordered = [sorted(layer, key=model.places.__getitem__) for layer in _layers(reach)]
    return _routed(ordered, sorted(edges))


def _reach(model: Structure, names: list[str]) -> "nx.DiGraph[str]":
    """Link each of these variables to each of them that is downstream."""
    bits, below = {name: 1 << at for at, name in enumerate(names)}, dict[str, int]()
    for name in reversed(model.ranks):
        below[name] = 0
        for child in model.graph[name]:
            below[name] |= below[child] | bits.get(child, 0)
    reach: nx.DiGraph[str] = nx.DiGraph()
    reach.add_nodes_from(names)
    reach.add_edges_from((a, b) for a in names for b in names if below[a] & bits[b])
    return reach


def _layers(graph: "nx.DiGraph[str]") -> list[list[str]]:
    """Put each variable just before its first reader, which keeps the edges short."""
    return [*nx.topological_generations(graph.reverse(copy=False))][::-1]


def _routed(named: list[list[str]], edges: list[tuple[str, str]]) -> GraphLayout:
    depth = {name: at for at, layer in enumerate(named) for name in layer}
    layers: list[list[Node]] = [[*layer] for layer in named]
    steps: nx.DiGraph[Node] = nx.DiGraph()
    steps.add_nodes_from(depth)
    routes: dict[tuple[str, str], list[Node]] = {}
    for source, target in edges:
        gaps = [(source, at) for at in range(depth[source] + 1, depth[target])]
        for gap in gaps:
            if gap not in steps:
                layers[gap[1]].append(gap)
        routes[source, target] = [source, *gaps, target]
        steps.add_edges_from(pairwise(routes[source, target]))
    down = {node: way for layer in layers for node, way in _spread(layer).items()}
    # Each node moves level with its neighbours, which uncrosses most edges.
    for _ in range(SWEEPS):
        for sweep, neighbours in ((layers[1:], steps.pred), (layers[-2::-1], steps.succ)):
            for layer in sweep:
                layer.sort(key=lambda n: fmean(map(down.__getitem__, neighbours[n] or [n])))
                down |= _spread(layer)
    coordinates = {node: (at, down[node]) for at, layer in enumerate(layers) for node in layer}
    return GraphLayout(
        coordinates, routes, len(layers), max(sum(map(_height, each)) for each in layers)
    )


def _height(node: Node) -> float:
    return 1 if isinstance(node, str) else GAP


def _spread(layer: list[Node]) -> dict[Node, float]:
    total, above, down = sum(map(_height, layer)), 0.0, {}
    for node in layer:
        down[node] = (above + _height(node) / 2) / total
        above += _height(node)
    return down
