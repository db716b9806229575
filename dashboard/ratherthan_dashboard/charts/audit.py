"""An audit's tallies as stacked bars. A click gives a key, from which `picked` finds the rows."""

import json
from collections.abc import Mapping, Sequence
from itertools import cycle
from typing import Any

import pandas as pd
import plotly.graph_objects as go

from ratherthan.audit import NOT_PROVED, TIERS
from ratherthan.wording import share_text
from ratherthan_dashboard import text
from ratherthan_dashboard.charts import base
from ratherthan_dashboard.rendering import markup

# A part of one bar: its ends, its height on the canvas, its key and its tooltip.
Piece = tuple[tuple[float, float], float, str, str]

# In pixels.
ROW = 42
BAR = 14
LABEL_CHARACTERS = 72
SPAN = (-0.015, 1.015)
TRACK = "rgba(125,134,150,0.08)"

TIER_COLOURS = dict(
    zip(TIERS, (base.FACT, *(f"rgba(221,122,34,{a})" for a in (0.58, 0.32, 0.16))), strict=True)
)
_OUTCOME_COLOURS = (base.FOIL, base.FACT, "#2a9d8f", "#9a6fd0", "#c9a227", base.MUTED)
DIRECTION_COLOURS = {
    "too high": base.FACT,
    "too low": "#9a6fd0",
    "category": "#2a9d8f",
    "code": "#c9a227",
    "empty": base.MUTED,
}


def outcome_colours(classes: Sequence[str], fact: str | None = None) -> dict[str, str]:
    """Colour each outcome, by its words. One that the audit is about has the fact's colour."""
    ordered = [label for label in classes if label != fact]
    if fact is not None:
        ordered.insert(1, fact)
    return dict(zip(ordered, cycle(_OUTCOME_COLOURS)))


def tally_bars(
    tally: pd.DataFrame,
    proved: int,
    colours: Mapping[str, str],
    most: int | None = None,
    longest: float = 1.0,
) -> go.Figure:
    """Draw one of an audit's tallies as stacked bars.

    Parameters
    ----------
    tally
        A table of counts of a `Summary`, such as its `columns`.
    proved
        The number of rows that the bars are shares of.
    colours
        The colour of each part of a bar.
    most
        How many bars to draw. None draws them all.
    longest
        The share that fills the chart, unless a bar is longer.

    Returns
    -------
    plotly.graph_objects.Figure

    Examples
    --------
    >>> from ratherthan_datasets import EXAMPLES
    >>> tennis = EXAMPLES["tennis"]
    >>> explainer = tennis.explainer(tennis.train())
    >>> from ratherthan.audit import Summary
    >>> summary = Summary(explainer, explainer.audit(range(3), n_jobs=1))
    >>> tally_bars(summary.columns, summary.proved, TIER_COLOURS, most=2).layout.height
    84
    """
    bars: dict[tuple[str, str], dict[str, int]] = {}
    for name, label, part, count in tally.drop(columns="rows").to_numpy().tolist():
        bars.setdefault((name, label), {})[part] = count
    shown = list(bars.items())[:most]
    full = max([proved * longest, 1, *(sum(counts.values()) for _, counts in shown)])
    tooltips, titles, figures = {}, [], []
    pieces: dict[str, list[Piece]] = {}
    for index, ((name, label), counts) in enumerate(shown):
        top, end = index * ROW, 0.0
        for part, count in counts.items():
            if count:
                tooltip = f"{text.plotly(label)}<br>{text.plotly(part)}: {count:,}"
                start, end = end, end + count / full
                pieces.setdefault(part, []).append(
                    ((start, end), top + 29, _key(name, part), tooltip)
                )
        tooltips[_key(name)] = f"{text.plotly(label)}<br>Click for its rows"
        titles.append((0.0, top + 11.0, text.plotly(text.shorten(label, LABEL_CHARACTERS))))
        figures.append((1.0, top + 11.0, _figures(counts, proved)))
    traces = [
        base.rows(tooltips, SPAN, [y for _, y, _ in titles], ROW - BAR - 5, ()),
        base.bars("scale", [(0, 1)] * len(shown), [y + 18 for _, y, _ in titles], color=TRACK)
        | {"width": BAR},
        *(_part(part, each, colours) for part, each in pieces.items()),
        base.labels(titles, "labels", "middle right"),
        base.labels(figures, "figures", "middle left", size=12, color=base.MUTED),
    ]
    return base.figure(traces, SPAN, max(len(shown) * ROW, 10))


def picked(tally: pd.DataFrame, key: str) -> tuple[str, "pd.Index[Any]"]:
    """Name the bar, or the part of one, that was clicked, and return its rows, part by part."""
    name, part = json.loads(key)
    records = tally[(tally["name"] == name) & ((tally["part"] == part) | (part is None))]
    if records.empty:
        return "", pd.Index([], dtype=int)
    first, *rest = records["rows"]
    return records["label"].iloc[0] + (f" · {part}" if part else ""), first.append(rest)


def legend(tallies: Sequence[pd.DataFrame], colours: Mapping[str, str]) -> str:
    """Name, as HTML styled by assets/audit.css, the colours of the parts that have rows."""
    used = {part for tally in tallies for part in tally.loc[tally["count"] > 0, "part"]}
    swatches = {part: f'<i style="background:{colour}"></i>' for part, colour in colours.items()}
    swatches[NOT_PROVED] = '<i class="rt-hatched"></i>'
    keys = (
        swatch + markup.element("key", p, "span") for p, swatch in swatches.items() if p in used
    )
    return f'<div class="rt-legend">{"".join(f"<span>{key}</span>" for key in keys)}</div>'


def _part(part: str, pieces: list[Piece], colours: Mapping[str, str]) -> base.Trace:
    spans, middles, keys, tooltips = zip(*pieces, strict=True)
    marker: dict[str, Any] = {"color": colours.get(part, base.MUTED)}
    if part == NOT_PROVED:
        marker = {"pattern": base.HATCHED}
    return {
        **base.bars(text.plotly(part), spans, middles, **marker),
        "width": BAR,
        "customdata": [[key] for key in keys],
        "hovertext": list(tooltips),
        "hoverinfo": "text",
    }


def _key(name: str, part: str | None = None) -> str:
    return json.dumps([name, part])


def _figures(counts: Mapping[str, int], proved: int) -> str:
    apart = counts.get(NOT_PROVED, 0)
    total = sum(counts.values()) - apart
    if not total:
        return f"{apart:,} {NOT_PROVED}" if apart and len(counts) > 1 else f"{apart:,}"
    alone = f"{counts[TIERS[0]]:,} alone, of " if TIERS[0] in counts else ""
    figures = f"{alone}{total:,} ({share_text(total / proved)})"
    return f"{figures} + {apart:,}" if apart else figures
