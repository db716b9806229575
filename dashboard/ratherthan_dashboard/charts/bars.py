"""One bar a column, in x-Resp's tiers: the outline is x-Resp and the filled part is Resp."""

from collections.abc import Collection, Sequence
from functools import partial

import plotly.graph_objects as go

from ratherthan import Answer, Score
from ratherthan_dashboard import text
from ratherthan_dashboard.charts import base

# In pixels.
ROW = 36
HEADING = 26
LABEL_CHARACTERS = 62


def not_needed(answer: Answer) -> list[Score]:
    """Return the scores that are not needed, by tier. Resp is compared only within a tier."""
    others = (score for score in (answer.scores or {}).values() if not score.needed)
    return sorted(others, key=lambda score: (-score.x_resp, -score.x_resp_at_most, -score.resp))


def responsibility_bars(scores: Sequence[Score], lit: Collection[str] = ()) -> go.Figure:
    """Draw ranked scores. A click on a row gives its column's name as `customdata`."""
    headings: list[tuple[float, float, str]] = []
    middles: list[float] = []
    height, tier = 0, None
    for score in scores:
        if score.tier_text != tier:
            tier = score.tier_text
            headings.append((0, height + HEADING * 0.6, text.plotly(tier.upper())))
            height += HEADING
        middles.append(height + ROW / 2)
        height += ROW
    rows = list(zip(scores, middles, strict=True))

    bars = partial(base.bars, at=[middle + 9 for middle in middles])
    outline = {"color": base.FACT, "width": [int(score.x_resp > 0) for score in scores]}
    bounds = [
        bars(
            "x-Resp at most", [(s.x_resp, s.x_resp_at_most) for s in scores], pattern=base.HATCHED
        ),
        bars(
            "Resp at most",
            [(s.resp, max(s.resp, min(s.resp_at_most, s.x_resp))) for s in scores],
            color=base.FACT_FAINT,
        ),
    ]
    traces = [
        base.rows({s.column: _tooltip(s) for s in scores}, (-0.015, 1.015), middles, ROW, lit),
        # The browser takes as long over an empty bar as over any other.
        *(trace for trace in bounds if any(trace["x"])),
        bars("Resp", [(0, s.resp) for s in scores], color=base.FACT),
        bars("x-Resp", [(0, s.x_resp) for s in scores], line=outline),
        base.labels(headings, "tiers", "middle right", size=11, color=base.MUTED, weight=600),
        base.labels([(0, y - 6, _label(s)) for s, y in rows], "labels", "middle right"),
        base.labels(
            [(1, y - 6, s.resp_text) for s, y in rows],
            "figures",
            "middle left",
            size=12,
            color=base.MUTED,
        ),
    ]
    return base.figure(traces, (-0.015, 1.015), max(height, 10))


def _label(score: Score) -> str:
    value = text.shorten(score.actual_text, LABEL_CHARACTERS // 2)
    label = text.shorten(score.name, LABEL_CHARACTERS - len(value))
    return f"{text.plotly(label)} = <b>{text.plotly(value)}</b>"


def _tooltip(score: Score) -> str:
    bound = f" to {score.x_resp_at_most:.2f}" if score.x_resp < score.x_resp_at_most else ""
    return (
        f"{text.plotly(score.name)} = <b>{text.plotly(score.actual_text)}</b>"
        f"<br>x-Resp (outline): {score.x_resp:.2f}{bound}"
        f"<br>Resp (fill): {score.resp_text}"
        f"<br>Counter: {score.counter:.2f}"
    )
