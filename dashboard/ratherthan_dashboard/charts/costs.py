"""The cost of advice by group: a point for each mean, and a line for its interval."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from ratherthan_dashboard import text
from ratherthan_dashboard.charts import base
from ratherthan_dashboard.charts.audit import SPAN

ROW = 44  # pixels
LABEL_CHARACTERS = 30


def scale_of(costs: pd.DataFrame) -> float:
    """Return the greatest cost to draw. A tiny group's interval may run off the edge."""
    reach = np.minimum(costs["high"].fillna(costs["mean"]), 2 * costs["mean"].max())
    return float(np.nanmax([*reach, 1e-9]))


def cost_intervals(costs: pd.DataFrame, full: float | None = None) -> go.Figure:
    """Draw one column's and one outcome's lines of `Summary.costs`. A click gives the group."""
    lines, full = costs.to_dict("records"), full or scale_of(costs)
    tops = [place * ROW for place in range(len(lines))]
    tips, titles, figures, spans = {}, [], [], []
    for line, top in zip(lines, tops, strict=True):
        group = text.plotly(text.shorten(line["group"], LABEL_CHARACTERS))
        counts = [text.count(line["costed"], "row")]
        counts += [f"{line['no_way_out']:,} more with no way out"] * bool(line["no_way_out"])
        counts += [f"{line['not_proved']:,} more not proved"] * bool(line["not_proved"])
        figure = f"{line['mean']:.2f}" if line["costed"] else ""
        figure += f" ({line['low']:.2f} to {line['high']:.2f})" * (line["costed"] > 1)
        tips[line["group"]] = f"{text.plotly(line['group'])}<br>Click for its rows"
        titles.append((0.0, top + 12.0, f"<b>{group}</b>: {', '.join(counts)}"))
        figures.append((1.0, top + 12.0, figure))
        ends = np.nan_to_num([line["low"], line["high"]]) / full
        spans.append((float(ends[0]), min(float(ends[1]), 1.0)))
    middles = [top + 30 for top in tops]
    means = [
        (line["mean"] / full, y) for line, y in zip(lines, middles, strict=True) if line["costed"]
    ]
    points = {
        "type": "scatter",
        "mode": "markers",
        "name": "mean",
        "x": [x for x, _ in means],
        "y": [y for _, y in means],
        "marker": {"color": base.FACT, "size": 11},
        "hoverinfo": "skip",
        **base.UNDIMMED,
    }
    traces = [
        base.rows(tips, SPAN, [top + ROW / 2 for top in tops], ROW, ()),
        base.bars("scale", [(0, 1)] * len(lines), middles, color=base.FAINT) | {"width": 1},
        base.bars("interval", spans, middles, color=base.FACT_FAINT),
        points,
        base.labels(titles, "labels", "middle right"),
        base.labels(figures, "figures", "middle left", size=12, color=base.MUTED),
    ]
    return base.figure(traces, SPAN, max(len(lines) * ROW, 10))
