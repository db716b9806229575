"""A causal model's graph with each variable's value, and the bars of Halpern's responsibility."""

from collections.abc import Collection, Sequence
from functools import partial

import plotly.graph_objects as go

from ratherthan.causal import CausalResponsibility, Structure
from ratherthan_dashboard import text
from ratherthan_dashboard.charts import base, diagram
from ratherthan_dashboard.charts.bars import ROW
from ratherthan_dashboard.charts.layers import GraphLayout, Limits, arrange
from ratherthan_dashboard.work.causal.statements import name_of, value_of
from ratherthan_dashboard.work.causal.world_views import (
    CAUSE,
    CHANGED,
    EQUATION,
    FOLLOWS,
    HELD,
    KNOWN,
    OTHER,
    WorldView,
)

LIMITS = Limits(layers=6, abreast=9, drawn=26, around=14)
LOOKS = {
    CAUSE: diagram.OF_FACT,
    OTHER: diagram.OF_FOIL,
    KNOWN: diagram.KNOWN,
    EQUATION: diagram.OF_TWIN,
    CHANGED: diagram.CHANGED,
    HELD: diagram.HELD,
    FOLLOWS: diagram.FOLLOWS,
}


def layouts(shown: Sequence[WorldView]) -> list[GraphLayout]:
    """Lay out each world. Worlds of one model are laid out alike."""
    by_model = {}
    for model in dict.fromkeys(world_view.model for world_view in shown):
        own = [world_view for world_view in shown if world_view.model is model]
        asked = [name for world_view in own for name in world_view.asked]
        marked = [name for world_view in own for name in world_view.roles]
        by_model[model] = arrange(model.graph, asked, marked, LIMITS)
    return [by_model[world_view.model] for world_view in shown]


def world_figure(world_view: WorldView, layout: GraphLayout) -> go.Figure:
    """Draw a world. Edges into a changed or held variable are dotted, as they are cut."""
    roles = world_view.roles

    def arrow_kind(source: str, target: str) -> str:
        if roles.get(target) in (CHANGED, HELD):
            return "cut"
        is_lit = roles.get(source) in (CHANGED, FOLLOWS) and roles.get(target) == FOLLOWS
        kind = "lit" if is_lit else "plain"
        return kind if world_view.model.graph.has_edge(source, target) else f"{kind} indirect"

    boxes = {name: _box(world_view, name) for name in layout.names}
    characters = {1: 24, 2: 24, 3: 16}.get(len(layout.layers), 12)
    return diagram.diagram(layout, boxes, arrow_kind, characters)


def _box(world_view: WorldView, name: str) -> diagram.Box:
    model, role = world_view.model, world_view.roles.get(name, "")
    equation = model.variables[name].equation
    return diagram.Box(
        name_of(model, name),
        value_of(model, name, world_view.world[name]),
        look=LOOKS.get(role, diagram.ASKED if name in world_view.asked else diagram.PLAIN),
        tag=CAUSE if role == OTHER else role,
        details=f"{name} = {equation}" if equation else f"{name} is an input.",
    )


def degree_bars(
    model: Structure, scores: Sequence[CausalResponsibility], lit: Collection[str]
) -> go.Figure:
    """Draw degrees of responsibility. A click on a row gives its variable as `customdata`."""
    middles = [ROW * (at + 0.5) for at in range(len(scores))]
    rows, span = list(zip(scores, middles, strict=True)), (-0.015, 1.015)
    bars = partial(base.bars, at=[middle + 9 for middle in middles])

    def label(score: CausalResponsibility) -> str:
        name, value = name_of(model, score.variable), value_of(model, score.variable, score.value)
        return (
            f"{text.plotly(text.shorten(name, 40))} = <b>{text.plotly(text.shorten(value, 24))}</b>"
        )

    def degree(score: CausalResponsibility) -> str:
        return (
            f"{score.degree} to {score.at_most}"
            if score.degree < score.at_most
            else str(score.degree)
        )

    traces = [
        base.rows(
            {s.variable: f"{label(s)}<br>{degree(s)}" for s in scores}, span, middles, ROW, lit
        ),
        bars("track", [(0, 1)] * len(scores), color=base.TRACK),
        bars(
            "at most", [(float(s.degree), float(s.at_most)) for s in scores], pattern=base.HATCHED
        ),
        bars("degree", [(0, float(s.degree)) for s in scores], color=base.FACT),
        base.labels([(0, y - 6, label(s)) for s, y in rows], "labels", "middle right"),
        base.labels(
            [(1, y - 6, degree(s)) for s, y in rows],
            "figures",
            "middle left",
            size=12,
            color=base.MUTED,
        ),
    ]
    return base.figure(traces, span, ROW * len(scores))
