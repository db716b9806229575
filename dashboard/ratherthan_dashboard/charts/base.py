"""What all charts share. Colours hold on both themes, and text takes the theme's own."""

from typing import Any

import plotly.graph_objects as go

Trace = dict[str, Any]

# Orange and blue stay apart without colour vision. assets/style.css uses the same two.
FACT = "#dd7a22"
FOIL = "#3d86e0"
FACT_FAINT = "rgba(221,122,34,0.35)"
MUTED = "#7d8696"
FAINT = "rgba(125,134,150,0.35)"
LIT = "rgba(61,134,224,0.14)"
CLEAR = "rgba(0,0,0,0)"

# Plotly would dim whatever was not clicked; the page does its own lighting.
UNDIMMED: Trace = {"selected": {"marker": {"opacity": 1}}, "unselected": {"marker": {"opacity": 1}}}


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


def figure(traces: list[Trace], x_range: tuple[float, float], height: int) -> go.Figure:
    """Put traces on a bare canvas whose y counts pixels from the top."""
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
    }
    # Validation costs more than most searches do, so the tests do it instead.
    return go.Figure({"data": traces, "layout": layout}, _validate=False)
