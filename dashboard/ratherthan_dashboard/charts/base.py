"""What all charts share. Colours hold on both themes, and text takes the theme's own."""

import textwrap
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any

import networkx as nx
import numpy as np
import plotly.graph_objects as go

from ratherthan_dashboard import text

Trace = dict[str, Any]
Coordinates = Mapping[Any, tuple[float, float]]

# Orange and blue stay apart without colour vision. assets/style.css uses the same two.
FACT = "#dd7a22"
FOIL = "#3d86e0"
# A second side whose outcome is the first's.
TWIN = "#9168d8"
LINK = "#22a08a"
FACT_FAINT = "rgba(221,122,34,0.35)"
# Dark enough to carry white numbers.
DEEP_FOIL, DEEP_MUTED = "#2670cc", "#667085"
MUTED = "#7d8696"
FAINT = "rgba(125,134,150,0.35)"
TRACK = "rgba(125,134,150,0.1)"
LIT = "rgba(61,134,224,0.14)"
CLEAR = "rgba(0,0,0,0)"

# Plotly would dim whatever was not clicked; the page does its own lighting.
UNDIMMED: Trace = {"selected": {"marker": {"opacity": 1}}, "unselected": {"marker": {"opacity": 1}}}
HATCHED = {"shape": "/", "fgcolor": MUTED, "bgcolor": CLEAR, "size": 5}
BAR = 9  # pixels


def side_colours(same_outcome: bool) -> tuple[str, str]:
    """Return the colours of a comparison's two sides."""
    return FACT, TWIN if same_outcome else FOIL


def bars(
    name: str, spans: Sequence[tuple[float, float]], at: Sequence[float], **marker: Any
) -> Trace:
    """Return a trace of thin bars, each from one x to another."""
    return {
        "type": "bar",
        "orientation": "h",
        "name": name,
        "base": [low for low, _ in spans],
        "x": [high - low for low, high in spans],
        "y": list(at),
        "width": BAR,
        "marker": {"color": CLEAR, "cornerradius": 2, "line": {"width": 0}, **marker},
        "hoverinfo": "skip",
        **UNDIMMED,
    }


def rows(
    tooltips: Mapping[str, str],
    span: tuple[float, float],
    at: Sequence[float],
    height: int,
    lit: Collection[str],
    unlit: str = CLEAR,
) -> Trace:
    """Return a band for each column, to hover, click and light. `tooltips` are escaped already."""
    colours = [LIT if column in lit else unlit for column in tooltips]
    return {
        **bars("rows", [span] * len(tooltips), at, color=colours, cornerradius=6),
        "width": height - 1,
        "customdata": [[column] for column in tooltips],
        "hovertext": list(tooltips.values()),
        "hoverinfo": "text",
    }


def labels(points: list[tuple[float, float, str]], name: str, position: str, **font: Any) -> Trace:
    """Return a trace of escaped text at points."""
    return {
        "type": "scatter",
        "mode": "text",
        "name": name,
        "x": [x for x, _, _ in points],
        "y": [y for _, y, _ in points],
        "text": [words for _, _, words in points],
        "textposition": position,
        "textfont": {"size": 13, **font},
        "cliponaxis": False,
        "hoverinfo": "skip",
    }


def lay_out(
    graph: "nx.DiGraph[Any]", layers: Mapping[float, Sequence[Any]], top: int, bottom: int
) -> Coordinates:
    """Spread each layer's nodes, in their order, down the line at its x."""
    filled = {x: members for x, members in layers.items() if members}
    spots = nx.multipartite_layout(graph, subset_key=filled)
    coordinates = {}
    for x, members in filled.items():
        step = (bottom - top) / len(members)
        for rank, node in enumerate(sorted(members, key=lambda node: spots[node][1])):
            coordinates[node] = (x, top + step * (rank + 0.5))
    return coordinates


def nodes(
    coordinates: Coordinates, name: str, members: list[Any], tooltips: list[str], **marker: Any
) -> Trace:
    """Return a trace of a graph's nodes, each with itself as `customdata` and a plain tooltip."""
    return {
        "type": "scatter",
        "mode": "markers",
        "name": name,
        "x": [coordinates[node][0] for node in members],
        "y": [coordinates[node][1] for node in members],
        "marker": {"opacity": 1, "line": {"width": 0}, **marker},
        "customdata": [[node] for node in members],
        "hovertext": [
            "<br>".join(map(text.plotly, textwrap.wrap(tooltip, 50))) for tooltip in tooltips
        ],
        "hoverinfo": "text",
        **UNDIMMED,
    }


def edges(
    name: str, ends: Iterable[tuple[Any, Any]], coordinates: Coordinates, colour: str, width: float
) -> Trace:
    """Return a trace of curves between nodes."""
    along = np.linspace(0, 1, 9)
    eased = along * along * (3 - 2 * along)
    xs: list[float | None] = []
    ys: list[float | None] = []
    for source, target in ends:
        (x0, y0), (x1, y1) = coordinates[source], coordinates[target]
        xs += [*(x0 + (x1 - x0) * along).round(4).tolist(), None]
        ys += [*(y0 + (y1 - y0) * eased).round(1).tolist(), None]
    return line(name, xs, ys, color=colour, width=width, shape="spline", simplify=False)


def links(
    name: str, ends: Iterable[tuple[Any, Any]], coordinates: Coordinates, bulge: float
) -> list[Trace]:
    """Return dashed arrows for the user's links, which bow out between nodes of one layer."""
    angles = np.linspace(0, np.pi, 17)
    xs: list[float | None] = []
    ys: list[float | None] = []
    heads = []
    for source, target in ends:
        (x, y0), (_, y1) = coordinates[source], coordinates[target]
        width = bulge * min(0.6 + abs(y1 - y0) / 120, 1.8)
        xs += [*(x + width * np.sin(angles)).round(4).tolist(), None]
        ys += [*(y0 + (y1 - y0) * (1 - np.cos(angles)) / 2).round(1).tolist(), None]
        heads.append((x + bulge * 0.4, y1))
    if not heads:
        return []
    arrow = {"symbol": f"triangle-{'left' if bulge > 0 else 'right'}", "size": 9, "color": LINK}
    arrows = line(f"{name} heads", *zip(*heads, strict=True)) | {"mode": "markers", "marker": arrow}
    return [line(name, xs, ys, color=LINK, width=1.6, dash="3px,3px"), arrows | UNDIMMED]


def line(name: str, xs: Sequence[float | None], ys: Sequence[float | None], **style: Any) -> Trace:
    """Return a trace of a line, which None breaks."""
    plain = {"type": "scatter", "mode": "lines", "hoverinfo": "skip"}
    return {**plain, "name": name, "x": xs, "y": ys, "line": style}


def figure(
    traces: list[Trace], x_range: tuple[float, float], height: int, **axes: Any
) -> go.Figure:
    """Put traces on a bare canvas whose y counts pixels from the top, unless `axes` replace it."""
    axis = {"visible": False, "fixedrange": True}
    layout = {
        "height": height,
        "margin": {"l": 0, "r": 0, "t": 0, "b": 0},
        "xaxis": {**axis, "range": x_range},
        "yaxis": {**axis, "range": (height, 0)},
        "barmode": "overlay",
        "showlegend": False,
        "hovermode": "closest",
        "hoverlabel": {"align": "left"},
        "paper_bgcolor": CLEAR,
        "plot_bgcolor": CLEAR,
        "template": {"layout": {"font": {"size": 13}}},
        **axes,
    }
    # Validation costs more than most searches do, so the tests do it instead.
    return go.Figure({"data": traces, "layout": layout}, _validate=False)
