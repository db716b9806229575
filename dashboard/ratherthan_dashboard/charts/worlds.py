"""A causal model's graph with each variable's value, and the bars of Halpern's responsibility."""

import textwrap
from collections import defaultdict
from collections.abc import Collection, Sequence
from functools import partial
from itertools import pairwise
from typing import Any

import plotly.graph_objects as go

from ratherthan.causal import CausalResponsibility, Structure
from ratherthan_dashboard import text
from ratherthan_dashboard.charts import base
from ratherthan_dashboard.charts.bars import ROW
from ratherthan_dashboard.charts.layers import GraphLayout, arrange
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

# Each role's fill and outline. Its word stands above it, so colour is never all that tells.
LOOKS = {
    "": (base.TRACK, base.FAINT),
    CAUSE: ("rgba(221,122,34,0.22)", base.FACT),
    OTHER: ("rgba(61,134,224,0.22)", base.FOIL),
    KNOWN: (base.TRACK, base.FACT),
    EQUATION: ("rgba(145,104,216,0.2)", base.TWIN),
    CHANGED: ("#2670cc", "#2670cc"),
    HELD: (base.FAINT, base.MUTED),
    FOLLOWS: (base.LIT, base.FOIL),
}
# Of a layer's width.
BOX = 0.76
# In pixels.
LINE = 15
ABOVE = 17
LEAST_HEIGHT = 190


def layouts(shown: Sequence[WorldView]) -> list[GraphLayout]:
    """Lay out each world. Worlds of one model are laid out alike."""
    by_model = {}
    for model in dict.fromkeys(world_view.model for world_view in shown):
        own = [world_view for world_view in shown if world_view.model is model]
        marked = [name for world_view in own for name in world_view.roles]
        by_model[model] = arrange(
            model, [name for world_view in own for name in world_view.asked], marked
        )
    return [by_model[world_view.model] for world_view in shown]


def world_figure(world_view: WorldView, layout: GraphLayout) -> go.Figure:
    """Draw a world. Edges into a changed or held variable are dotted, as they are cut."""
    width = {1: 24, 2: 24, 3: 16}.get(layout.layers, 12)
    labels = {name: _wrapped(name_of(world_view.model, name), width) for name in layout.names}
    box = LINE * (max(map(len, labels.values())) + 1) + 8
    height = max(round(layout.rows * (box + ABOVE)), LEAST_HEIGHT) + ABOVE // 2
    at = {
        node: (layer, ABOVE // 2 + down * (height - ABOVE // 2 - 2))
        for node, (layer, down) in layout.coordinates.items()
    }
    roles = {name: world_view.roles.get(name, "") for name in labels}
    words = {
        name: "<br>".join(map(text.plotly, lines))
        + f"<br><b>{text.plotly(text.shorten(_value(world_view, name), width))}</b>"
        for name, lines in labels.items()
    }
    boxes = base.bars(
        "variables",
        [(at[name][0] - BOX / 2, at[name][0] + BOX / 2) for name in labels],
        [at[name][1] for name in labels],
        color=[LOOKS[role][0] for role in roles.values()],
        cornerradius=7,
        line={
            "color": [
                base.MUTED if not role and name in world_view.asked else LOOKS[role][1]
                for name, role in roles.items()
            ],
            "width": [2 if role or name in world_view.asked else 1 for name, role in roles.items()],
        },
    )
    tooltips = [_tooltip(world_view, name) for name in labels]
    boxes |= {"width": box, "hovertext": tooltips, "hoverinfo": "text"}
    inside = partial(base.labels, position="middle center", size=12)
    tags = [
        (at[name][0], at[name][1] - box / 2 - 7, CAUSE if role == OTHER else role)
        for name, role in roles.items()
        if role
    ]
    traces = [
        boxes,
        *_edges(world_view, layout, at),
        inside([(*at[name], words[name]) for name in labels if roles[name] != CHANGED], "labels"),
        inside(
            [(*at[name], words[name]) for name in labels if roles[name] == CHANGED],
            "changed labels",
            color="#ffffff",
        ),
        inside(
            [(x, y, tag.upper()) for x, y, tag in tags],
            "roles",
            size=10,
            color=base.MUTED,
            weight=600,
        ),
    ]
    margin = BOX / 2 + 0.02
    if layout.layers == 1:
        margin += 0.5  # or the boxes would fill the whole width
    return base.figure(traces, (-margin, layout.layers - 1 + margin), height)


def _edges(world_view: WorldView, layout: GraphLayout, at: base.Coordinates) -> list[base.Trace]:
    ports = {(n, side): (x + side * BOX / 2, y) for n, (x, y) in at.items() for side in (-1, 1)}
    groups: dict[str, dict[tuple[Any, Any], None]] = defaultdict(dict)
    for (source, target), route in layout.routes.items():
        is_lit = (
            world_view.roles.get(source) in (CHANGED, FOLLOWS)
            and world_view.roles.get(target) == FOLLOWS
        )
        group = "lit" if is_lit else "plain"
        if world_view.roles.get(target) in (CHANGED, HELD):
            group = "cut"
        elif not world_view.model.graph.has_edge(source, target):
            group += " indirect"
        groups[group] |= dict.fromkeys(((a, 1), (b, -1)) for a, b in pairwise(route))
        groups[group] |= dict.fromkeys(((gap, -1), (gap, 1)) for gap in route[1:-1])
    traces = []
    for group in sorted(groups, reverse=True):
        colour, width = (base.FOIL, 2.2) if "lit" in group else ("rgba(125,134,150,0.6)", 1.2)
        traces.append(base.edges(f"{group} edges", groups[group], ports, colour, width))
        dash = "dot" if group == "cut" else "dash" if "indirect" in group else "solid"
        traces[-1]["line"]["dash"] = dash
    return traces


def _value(world_view: WorldView, name: str) -> str:
    return value_of(world_view.model, name, world_view.world[name])


def _wrapped(label: str, width: int) -> list[str]:
    lines = textwrap.wrap(label, width) or [""]
    return lines if len(lines) <= 3 else [*lines[:2], text.shorten(" ".join(lines[2:]), width)]


def _tooltip(world_view: WorldView, name: str) -> str:
    equation = world_view.model.variables[name].equation
    how = f"{name} = {equation}" if equation else f"{name} is an input."
    lines = textwrap.wrap(
        f"{name_of(world_view.model, name)}: {_value(world_view, name)}", 50, max_lines=3
    )
    return "<br>".join(map(text.plotly, lines + textwrap.wrap(how[:600], 50, max_lines=8)))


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
