"""The cost of advice by group: a point for each mean, and a line for its interval."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from ratherthan_dashboard import text
from ratherthan_dashboard.charts import base
from ratherthan_dashboard.charts.audit import SPAN

ROW = 44  # pixels
LABEL_CHARACTERS = 30


def _scale_of(costs: pd.DataFrame) -> float:
    """Return the greatest cost to draw. A tiny group's interval may run off the edge."""
    reach = np.minimum(costs["high"].fillna(costs["mean"]), 2 * costs["mean"].max())
    return float(np.nanmax([*reach, 1e-9]))


def cost_intervals(costs: pd.DataFrame) -> go.Figure:
    """Draw one column's and one outcome's lines of `Summary.costs`."""
    records, full = costs.to_dict("records"), _scale_of(costs)
    tops = [index * ROW for index in range(len(records))]
    tooltips, titles, figures, spans = {}, [], [], []
    for record, top in zip(records, tops, strict=True):
        group = text.plotly(text.shorten(record["group"], LABEL_CHARACTERS))
        counts = [text.count(record["costed"], "row")]
        if record["no_way_out"]:
            counts.append(f"{record['no_way_out']:,} more with no way out")
        if record["not_proved"]:
            counts.append(f"{record['not_proved']:,} more not proved")
        figure = f"{record['mean']:.2f}" if record["costed"] else ""
        if record["costed"] > 1:
            figure += f" ({record['low']:.2f} to {record['high']:.2f})"
        tooltips[record["group"]] = text.plotly(record["group"])
        titles.append((0.0, top + 12.0, f"<b>{group}</b>: {', '.join(counts)}"))
        figures.append((1.0, top + 12.0, figure))
        ends = np.nan_to_num([record["low"], record["high"]]) / full
        spans.append((float(ends[0]), min(float(ends[1]), 1.0)))
    middles = [top + 30 for top in tops]
    means = [
        (record["mean"] / full, y)
        for record, y in zip(records, middles, strict=True)
        if record["costed"]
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
        base.rows(tooltips, SPAN, [top + ROW / 2 for top in tops], ROW, ()),
        base.bars("scale", [(0, 1)] * len(records), middles, color=base.FAINT) | {"width": 1},
        base.bars("interval", spans, middles, color=base.FACT_FAINT),
        points,
        base.labels(titles, "labels", "middle right"),
        base.labels(figures, "figures", "middle left", size=12, color=base.MUTED),
    ]
    return base.figure(traces, SPAN, max(len(records) * ROW, 10))
