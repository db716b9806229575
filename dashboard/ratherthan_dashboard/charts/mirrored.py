"""Two bars a column, back to back: one for each direction, or for each model."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import plotly.graph_objects as go

from ratherthan import Bounds, Comparison, ModelComparison, Score, SideBySide
from ratherthan_dashboard import text
from ratherthan_dashboard.charts import base
from ratherthan_dashboard.charts.bars import HEADING, ROW
from ratherthan_dashboard.rendering.compare_markup import NOT_READ, name_of, texts_of

GAP = 0.012
LABEL_CHARACTERS = 32


class Bar(NamedTuple):
    """A filled part within an outline, and how far each could reach, all from 0 to 1."""

    words: str
    tooltip: str = ""
    outline: float = 0.0
    outline_at_most: float = 0.0
    fill: float = 0.0
    fill_at_most: float = 0.0


def needed_by_either(models: ModelComparison) -> list[str]:
    """Rank the columns that either model needs, the main reasons first within a tier."""
    answers = (models.answer, models.other_answer)
    scores = sorted(
        (score for answer in answers for score in answer.needed),
        key=lambda score: (-score.x_resp, -score.resp),
    )
    return list(dict.fromkeys(score.column for score in scores))


def difference_bars(
    rows: Comparison, columns: Sequence[str], names: tuple[str, str], lit: Collection[str] = ()
) -> go.Figure:
    """Draw differences' x-Resp. A click on a row gives its column's name as `customdata`."""
    scores = [rows.responsibility[column] for column in columns]
    sides = [[_bounds(s.to_surrogate) for s in scores], [_bounds(s.to_fact) for s in scores]]
    return _figure(rows, columns, sides, [f"Copied into {name}" for name in names], lit)


def model_bars(
    models: ModelComparison, columns: Sequence[str], names: tuple[str, str]
) -> go.Figure:
    """Draw each model's scores: the outline is x-Resp and the filled part is Resp."""
    answers = (models.answer, models.other_answer)
    sides = [[_score((answer.scores or {}).get(c)) for c in columns] for answer in answers]
    return _figure(models, columns, sides, names, ())


def _bounds(score: Bounds | Score) -> Bar:
    least, most = score.x_resp, score.x_resp_at_most
    tooltip = f"x-Resp {least:.2f} to {most:.2f}" if least < most else f"x-Resp {least:.2f}"
    return Bar(score.tier_text.replace("other change", "other"), tooltip, least, most, least, least)


def _score(score: Score | None) -> Bar:
    if score is None:
        return Bar(NOT_READ)
    if not score.needed:
        return Bar("in no listed way")
    bar = _bounds(score)
    return bar._replace(
        tooltip=f"{bar.tooltip}, Resp {score.resp_text}",
        fill=score.resp,
        fill_at_most=max(score.resp, min(score.resp_at_most, score.x_resp)),
    )


def _figure(
    both: SideBySide,
    columns: Sequence[str],
    sides: Sequence[Sequence[Bar]],
    titles: Sequence[str],
    lit: Collection[str],
) -> go.Figure:
    middles = [HEADING + ROW * (index + 0.5) for index in range(len(columns))]
    edge = 1 + GAP + 0.025
    tooltips = {
        column: f"<b>{text.plotly(name_of(both, column))}</b>"
        + "".join(
            f"<br>{text.plotly(f'{title} ({value}): {bars[index].tooltip or bars[index].words}')}"
            for title, value, bars in zip(titles, texts_of(both, column), sides, strict=True)
        )
        for index, column in enumerate(columns)
    }
    traces = [base.rows(tooltips, (-edge, edge), middles, ROW, lit)]
    colours = base.side_colours(both.same_outcome)
    for sign, bars, title, colour in zip((-1, 1), sides, titles, colours, strict=True):
        traces += _side(sign, bars, middles, title, colour)
    names = (text.plotly(text.shorten(name_of(both, c), LABEL_CHARACTERS)) for c in columns)
    points = [(0.0, y - 6, name) for y, name in zip(middles, names, strict=True)]
    traces.append(base.labels(points, "labels", "middle center", weight=600))
    return base.figure(traces, (-edge, edge), HEADING + ROW * len(columns))


def _side(
    sign: int, bars: Sequence[Bar], middles: Sequence[float], title: str, colour: str
) -> list[base.Trace]:
    side, inwards = ("left", "middle right") if sign < 0 else ("right", "middle left")
    end = sign * (1 + GAP)

    def spans(name: str, ends: list[tuple[float, float]], **marker: object) -> base.Trace:
        mirrored = [(sign * (low + GAP), sign * (high + GAP)) for low, high in ends]
        return base.bars(f"{side} {name}", mirrored, [y + 9 for y in middles], **marker)

    outline = {"color": colour, "width": [int(bar.outline > 0) for bar in bars]}
    words = [(end, y - 6, bar.words) for bar, y in zip(bars, middles, strict=True)]
    heading = [(end, HEADING * 0.45, text.plotly(text.shorten(title, 34)))]
    return [
        spans("track", [(0, 1)] * len(bars), color=base.TRACK),
        spans("at most", [(b.outline, b.outline_at_most) for b in bars], pattern=base.HATCHED),
        spans("fill at most", [(b.fill, b.fill_at_most) for b in bars], color=colour, opacity=0.35),
        spans("fill", [(0, bar.fill) for bar in bars], color=colour),
        spans("outline", [(0, bar.outline) for bar in bars], line=outline),
        base.labels(words, f"{side} tiers", inwards, size=12, color=base.MUTED),
        base.labels(heading, f"{side} title", inwards, size=12, color=base.MUTED, weight=600),
    ]
