"""Both models' scores along one column, and where each crosses its cut-off."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import plotly.graph_objects as go

from ratherthan import Curve, CurvePair
from ratherthan.tables import day_number
from ratherthan.wording import is_date, is_number, short_value_text, value_text
from ratherthan_dashboard import text
from ratherthan_dashboard.charts import base

HEIGHT = 210
MOST_CATEGORIES = 6


class ModelCurve(NamedTuple):
    """One model's curve, ready to draw. Its symbol tells it apart without colour."""

    key: str
    name: str
    curve: Curve
    colour: str
    symbol: str

    @property
    def scores(self) -> Sequence[float]:
        """The scores or probabilities or, with neither, 1 where the model gives the outcome."""
        curve = self.curve
        return curve.scores or curve.probabilities or [float(given) for given in curve.gives]

    @property
    def turns(self) -> list[float]:
        """The score at each crossing."""
        return [self.scores[self.curve.values.index(at)] for at in self.curve.crossings]


def curves_figure(pair: CurvePair, names: tuple[str, str], same_outcome: bool) -> go.Figure:
    """Draw lines along a number, or a dot for each model beside each category."""
    sides = zip(
        ("this", "other"),
        names,
        (pair.this, pair.other),
        base.side_colours(same_outcome),
        ("circle", "diamond"),
        strict=True,
    )
    models = [ModelCurve(key, name, curve, *style) for key, name, curve, *style in sides if curve]
    if all(model.curve.is_numeric for model in models):
        return _along_a_number(pair, models)
    return _by_category(pair, models)


def hidden_categories(pair: CurvePair) -> int:
    """Count the categories that the figure has no room for."""
    curves = [curve for curve in (pair.this, pair.other) if curve]
    if all(curve.is_numeric for curve in curves):
        return 0
    return max(len({value for curve in curves for value in curve.values}) - MOST_CATEGORIES, 0)


def _along_a_number(pair: CurvePair, models: list[ModelCurve]) -> go.Figure:
    every = [value for model in models for value in model.curve.values]
    xs = [x for x in map(_x_of, every) if math.isfinite(x)]
    low, high = min(xs), max(xs)
    bottom, top = _span(models)
    traces = [_rule(f"{key} cut-off", [low, high], [at, at], c) for key, at, c in _cut_offs(models)]
    for own in dict.fromkeys(model.curve.actual for model in models):
        if not math.isfinite(at := _x_of(own)):
            continue
        traces.append(base.line("actual", [at, at], [bottom, top], color=base.FAINT))
        mark = [(at, top, text.plotly(f"now {short_value_text(own, pair.label)}"))]
        traces.append(base.labels(mark, "actual label", "top center", size=11, color=base.MUTED))
    # The curve that crosses higher up has its numbers above it, and the other below.
    upper = max(models, key=lambda model: sum(model.turns) / max(len(model.turns), 1))
    for model in models:
        values, scores = list(model.curve.values), list(model.scores)
        drawn = {"mode": "lines", "x": [*map(_x_of, values)], "y": scores}
        style = {"color": model.colour, "width": 2.2}
        traces.append({**_points(model, pair, values, scores), **drawn, "line": style})
        traces += _crossings(model, pair, model is upper)
    pad = (high - low) * 0.03 or 1
    kind = {"type": "date"} if is_date(every[0]) else {}
    return base.figure(
        traces,
        (low - pad, high + pad),
        HEIGHT,
        margin={"l": 40, "r": 22, "t": 18, "b": 24},
        xaxis=_axis((low - pad, high + pad), showgrid=False, **kind),
        yaxis=_axis((bottom, top), tickformat=_format(pair)),
    )


def _x_of(value: Any) -> float:
    """Place a value on the axis, which counts dates in milliseconds. NaN is not drawn."""
    if is_date(value):
        return day_number(value) * 86_400_000
    return value if is_number(value) and math.isfinite(value) else math.nan


def _crossings(model: ModelCurve, pair: CurvePair, above: bool) -> list[base.Trace]:
    xs, turns = model.curve.crossings, model.turns
    marks = {**_points(model, pair, xs, turns), "x": [*map(_x_of, xs)], "y": turns}
    words = [
        (_x_of(at), y, f"&nbsp; <b>{text.plotly(short_value_text(at, pair.label))}</b> &nbsp;")
        for at, y in zip(xs, turns, strict=True)
        # The numbers of two crossings could overlap, and the sentence below names them all.
        if len(xs) == 1
    ]
    rises = model.scores[-1] > model.scores[0]
    position = f"{'top' if above else 'bottom'} {'left' if above == rises else 'right'}"
    return [
        {**marks, "name": f"{model.key} crossings"},
        base.labels(words, f"{model.key} labels", position, size=12),
    ]


def _by_category(pair: CurvePair, models: list[ModelCurve]) -> go.Figure:
    given = [dict(zip(model.curve.values, model.curve.gives, strict=True)) for model in models]
    own = [model.curve.actual for model in models]
    every = list(dict.fromkeys(value for each in given for value in each))
    # The row's own category stays, and then those on which the models disagree.
    ranked = sorted(every, key=lambda v: (v not in own, len({each.get(v) for each in given}) == 1))
    shown = [value for value in every if value in ranked[:MOST_CATEGORIES]]
    height = HEIGHT - 24
    levels = {value: height * (at + 0.5) / len(shown) + 7 for at, value in enumerate(shown)}
    low, high = _span(models)
    traces = [base.bars("tracks", [(low, high)] * len(shown), [*levels.values()], color=base.TRACK)]
    ticks = [end for y in levels.values() for end in (y - 7, y + 11, None)]
    traces += [_rule(f"{k} cut-off", [at] * len(ticks), ticks, c) for k, at, c in _cut_offs(models)]
    for model in models:
        scores = dict(zip(model.curve.values, model.scores, strict=True))
        values = [value for value in shown if value in scores]
        at = [scores[value] for value in values]
        traces.append(
            {**_points(model, pair, values, at), "x": at, "y": [levels[v] for v in values]}
        )
    names = {v: text.plotly(text.shorten(value_text(v, pair.label), 34)) for v in shown}
    words = [
        (low, levels[v] - 14, f"<b>{n}</b> (now)" if v in own else n) for v, n in names.items()
    ]
    traces.append(base.labels(words, "labels", "middle right", size=12))
    return base.figure(
        traces,
        (low, high),
        HEIGHT,
        margin={"l": 8, "r": 22, "t": 0, "b": 24},
        xaxis=_axis((low, high), tickformat=_format(pair), showgrid=False),
        yaxis={"visible": False, "fixedrange": True, "range": (height, 0)},
    )


def _format(pair: CurvePair) -> str:
    return "~g" if pair.outcomes.are_scores else ".0%"


def _span(models: list[ModelCurve]) -> tuple[float, float]:
    """Return the range of the scores and cut-offs, with room for marks at its ends."""
    seen = [*(at for _, at, _ in _cut_offs(models)), *(s for model in models for s in model.scores)]
    pad = max((max(seen) - min(seen)) * 0.12, 0 if models[0].curve.scores else 0.02) or 1.0
    return min(seen) - pad, max(seen) + pad


def _cut_offs(models: list[ModelCurve]) -> list[tuple[str, float, str]]:
    """List each model's cut-off in its colour, or in grey the one that both have."""
    own = [(e.key, e.curve.cut_off, e.colour) for e in models if e.curve.cut_off is not None]
    return [("both", own[0][1], base.MUTED)] if len(own) == 2 and own[0][1] == own[1][1] else own


def _points(
    model: ModelCurve, pair: CurvePair, values: Sequence[Any], scores: Sequence[float]
) -> base.Trace:
    def reading(score: float) -> str:
        if model.curve.scores:
            return pair.outcomes.words(score)
        if model.curve.probabilities is None:
            return f"{'' if score else 'not '}{pair.outcomes.words(pair.outcome)}"
        return f"{pair.outcomes.words(pair.outcome)} {text.percent(score, model.curve.cut_off)}"

    return {
        "type": "scatter",
        "mode": "markers",
        "name": model.key,
        "marker": {"color": model.colour, "size": 11, "symbol": model.symbol},
        "cliponaxis": False,
        "hovertext": [
            text.plotly(f"{model.name}, at {value_text(value, pair.label)}: {reading(score)}")
            for value, score in zip(values, scores, strict=True)
        ],
        "hoverinfo": "text",
    }


def _rule(name: str, xs: list[float], ys: Sequence[float | None], colour: str) -> base.Trace:
    return base.line(name, xs, ys, color=colour, width=1.2, dash="4px,3px")


def _axis(span: tuple[float, float], **options: Any) -> dict[str, Any]:
    plain = {"fixedrange": True, "zeroline": False, "gridcolor": base.TRACK, "nticks": 6}
    return {"range": span, "tickfont": {"size": 11, "color": base.MUTED}, **plain, **options}
