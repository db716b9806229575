"""The causal graph over a table's columns: which of them are drawn, and what lights them."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import networkx as nx
import plotly.graph_objects as go

from ratherthan import LoadedModel, Route
from ratherthan.wording import actual_value_text, column_name, rounded_text, split_label, value_text
from ratherthan_dashboard.charts import diagram
from ratherthan_dashboard.charts.diagram import Box
from ratherthan_dashboard.charts.layers import GraphLayout, Limits, arrange

# The node of the model's outcome. No column has this name.
OUTCOME = "\0"
LIMITS = Limits(layers=8, abreast=6, drawn=36, around=28)
# In pixels: the narrowest layer that stays legible, and what a character takes of a layer.
LAYER, CHARACTER = 128, 7.4
MOST_CHARACTERS = 26


@dataclass(frozen=True, slots=True)
class Intervention:
    """Some changes to a row, what follows from them, and the model's outcome then."""

    changes: Mapping[str, Any]
    follows: Mapping[str, Any]
    outcome: Any
    route: Route | None = None


@dataclass(frozen=True, slots=True)
class Lighting:
    """Every column's box and the outcome's, the columns that are `lit`, and the special arrows."""

    boxes: Mapping[str, Box]
    lit: tuple[str, ...] = ()
    arrows: Mapping[tuple[str, str], str] = field(default_factory=dict)


class ColumnGraph:
    """An explainer's arrows and links. It keeps its layouts, as most choices share one."""

    def __init__(self, explainer: LoadedModel) -> None:
        self.explainer, self.labels = explainer, explainer.labels
        links = [(source, name) for name, sources in explainer.links.items() for source in sources]
        self.graph: nx.DiGraph[str] = nx.DiGraph([*explainer.rules.arrows, *links])
        self._unread, self._equations = explainer.unread, explainer.equations
        self._layouts: dict[tuple[frozenset[str], ...], GraphLayout] = {}

    def bare(self) -> tuple[go.Figure, GraphLayout]:
        """Draw the arrows alone, for no row."""
        layout = arrange(self.graph, [], self.graph, LIMITS._replace(abreast=8))
        boxes = {name: self.box(name) for name in layout.names}
        return self.figure(layout, Lighting(boxes), max(len(layout.layers) * LAYER, 640)), layout

    def layout(self, lit: Collection[str], others: Iterable[str]) -> GraphLayout:
        """Lay out the graph with the outcome, the `lit` columns, and `others` that matter."""
        marked = [*lit, *others]
        columns = frozenset([*self.graph, *marked])
        # Of a graph that is drawn whole, the layout does not depend on what is lit.
        whole = self._layouts.get((columns,))
        if whole is None or len(whole.names) <= len(columns):
            key = (columns,) if whole is None else (columns, frozenset(lit))
            whole = self._layouts.get(key) or self._arranged(columns, marked)
            self._layouts[key] = whole
        return whole

    def lit_layout(self, lit: Collection[str]) -> GraphLayout:
        """Lay out the outcome and the `lit` columns alone."""
        return self._arranged(lit, lit)

    def _arranged(self, columns: Collection[str], marked: Collection[str]) -> GraphLayout:
        graph: nx.DiGraph[str] = nx.DiGraph()
        graph.add_nodes_from([*(name for name in self.labels if name in columns), OUTCOME])
        graph.add_edges_from(edge for edge in self.graph.edges if all(end in graph for end in edge))
        graph.add_edges_from((name, OUTCOME) for name in columns if name not in self._unread)
        return arrange(graph, [OUTCOME], marked, LIMITS, OUTCOME)

    def box(self, name: str, values: Mapping[str, Any] | None = None) -> Box:
        """Return a column's plain box, with a row's value if there is one."""
        label, equation = self.labels[name], self._equations.get(name)
        box = Box(
            split_label(label)[0],
            tag="not read" if name in self._unread else "",
            details=equation.sentence() if equation else "",
        )
        if values is None:
            return box
        value = values[name]
        return replace(box, name=column_name(label, value), value=actual_value_text(value, label))

    def lit_by(self, boxes: Mapping[str, Box], supposed: Intervention, fact: Any) -> Lighting:
        """Light an intervention along its paths, with what would have been under what was."""
        boxes, moved = dict(boxes), {**supposed.changes, **supposed.follows}
        for name, new in moved.items():
            is_direct = name in supposed.changes
            boxes[name] = replace(
                boxes[name],
                second=(value_text if is_direct else rounded_text)(new, self.labels[name]),
                look=diagram.CHANGED if is_direct else diagram.FOLLOWS,
                tag="changed" if is_direct else "follows",
            )
        if supposed.outcome != fact:
            words = self.explainer.outcomes.words(supposed.outcome)
            boxes[OUTCOME] = replace(boxes[OUTCOME], second=words, look=diagram.OF_FOIL)
        route, spare = supposed.route, set[str]()
        if route and (route.is_direct or route.through):
            spare = {*supposed.follows} - {*route.through}
        arrows = {(name, OUTCOME): "spare" if name in spare else "lit" for name in moved}
        for source, target in self.graph.edges:
            if target in supposed.changes:
                arrows[source, target] = "cut"
            elif source in moved and target in moved:
                arrows[source, target] = "lit"
        return Lighting(boxes, tuple(moved), arrows)

    def figure(self, layout: GraphLayout, lighting: Lighting, width: int) -> go.Figure:
        """Draw a layout that will be about so many pixels wide."""

        def arrow_kind(source: str, target: str) -> str:
            if target == OUTCOME:
                return lighting.arrows.get((source, target), "faint")
            if self.graph.has_edge(source, target):
                return lighting.arrows.get((source, target), "plain")
            return "lit indirect" if {source, target} <= {*lighting.lit} else "plain indirect"

        characters = min(int(width / len(layout.layers) / CHARACTER), MOST_CHARACTERS)
        return diagram.diagram(layout, lighting.boxes, arrow_kind, max(characters, 10))
