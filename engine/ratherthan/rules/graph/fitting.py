"""Fit each column's equation from the table: least squares, or a logit model for categories."""

import warnings
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from ratherthan.arrays import Array, Floats, Ints
from ratherthan.rules.graph.equations import Axis, Equation, EquationKind, Term, places_among
from ratherthan.rules.graph.scales import Scale
from ratherthan.rules.graph.words import equation_words, name_of
from ratherthan.rules.reader import Reader
from ratherthan.rules.types import Rules, RulesError
from ratherthan.tables.columns import KEEP

MOST_CATEGORIES = 200
MOST_ROWS: dict[EquationKind, int] = {"number": 100_000, "order": 100_000, "category": 10_000}
FEWEST_TO_FIT, FEWEST_TO_TEST = 2, 20
HELD_OUT = 0.2
# Weights are rounded, so that a slope of 0.3 is exactly that, on every machine.
DIGITS = 8
# The inverse of the penalty that keeps a logit model's weights finite.
LOGIT_FREEDOM = 10.0

_fitted: WeakKeyDictionary[Reader, dict[object, Equation]] = WeakKeyDictionary()


class _Cause(NamedTuple):
    """A cause as standardised features: its number or its levels, and last whether it is blank."""

    axis: Axis
    levels: Floats | None
    features: Floats
    mean: float = 0.0
    spread: float = 1.0


def equation_for(reader: Reader, rules: Rules, name: str) -> Equation:
    """Return a column's equation. It is fitted once for a table.

    Raises
    ------
    RulesError
        If a column has too many categories, or too few values.
    """
    causes = rules.causes[name]
    kept = _fitted.setdefault(reader, {})
    key = name, causes, *(rules.labels.get(each) for each in (name, *causes))
    if key not in kept:
        kept[key] = _fit(reader, rules, name)
    return kept[key]


def _fit(reader: Reader, rules: Rules, name: str) -> Equation:
    axis = _axis(reader, name)
    kind: EquationKind = "order" if reader.order(name) else "category"
    if axis.levels is None:
        kind, observed = "number", reader.codes(reader.cells(name))
        rows = np.flatnonzero(np.isfinite(observed) & ~np.isin(observed, axis.column.codes))
    else:
        observed = axis.column.positions.astype(float)
        rows = np.flatnonzero(observed != KEEP)
    if len(rows) < FEWEST_TO_FIT:
        raise RulesError(f"In causes, {name!r} has too few values to fit its equation.")
    rows = np.random.default_rng(0).permutation(rows)[: MOST_ROWS[kind]]
    causes = [_cause(reader, cause, rows) for cause in rules.causes[name]]
    classes = axis.column.size if kind == "category" else 0
    weights, base = _solve(_joined(causes), observed[rows], classes)
    parts = np.split(weights, np.cumsum([cause.features.shape[1] for cause in causes])[:-1])
    terms = tuple(map(_term, causes, parts))
    base = base - sum(c.mean * t.weights.sum(axis=0) for c, t in zip(causes, terms, strict=True))
    words = equation_words(reader, rules, kind, axis, terms)
    # The features are built anew, as they may be far larger than the table.
    sampled = [reader.codes(reader.cells(cause))[rows] for cause in rules.causes[name]]
    axes = [cause.axis for cause in causes]
    measure = partial(_held_out_fit, axes, sampled, observed[rows], classes)
    return Equation(name, kind, axis, terms, base, name_of(rules, axis), words, measure)


def _axis(reader: Reader, name: str) -> Axis:
    index = reader.index[name]
    column = reader.table.columns[index]
    if not column.size:
        raise RulesError(f"In causes, the rules name {name!r}, which is empty in every row.")
    if not column.is_numeric and column.size > MOST_CATEGORIES:
        raise RulesError(
            f"In causes, {name!r} has {column.size:,} categories, "
            f"and an equation takes at most {MOST_CATEGORIES}."
        )
    levels = None if column.is_numeric else reader.at(index, np.arange(column.size))
    return Axis(index, column, Scale.of(column), levels)


def _cause(reader: Reader, name: str, rows: Ints) -> _Cause:
    return _as_features(_axis(reader, name), reader.codes(reader.cells(name))[rows])


def _as_features(axis: Axis, codes: Floats) -> _Cause:
    if axis.levels is not None:
        levels, counts = np.unique(codes[~np.isnan(codes)], return_counts=True)
        levels = levels[np.argsort(-counts, kind="stable")[:MOST_CATEGORIES]]
        return _Cause(axis, levels, np.eye(len(levels) + 1)[places_among(levels, codes)])
    numbers = axis.quantities(codes)
    is_blank = np.isnan(numbers)
    filled = numbers[~is_blank] if not is_blank.all() else np.zeros(1)
    mean, spread = float(filled.mean()), float(filled.std()) if np.ptp(filled) else np.inf
    features = np.column_stack([np.where(is_blank, 0, (numbers - mean) / spread), is_blank])
    return _Cause(axis, None, features, mean, spread)


def _joined(causes: Sequence[_Cause]) -> Floats:
    return np.hstack([cause.features for cause in causes])


def _term(cause: _Cause, weights: Floats) -> Term:
    """Undo the standardising. Where the table has no blank, one adds what the average row does."""
    if cause.levels is None:
        slopes = _rounded(weights[:1] / cause.spread)
        return Term(cause.axis, None, slopes, slopes[0] * cause.mean + weights[1])
    weights, shares = _rounded(weights), cause.features.mean(axis=0)
    blank = weights[-1] if shares[-1] else shares @ weights
    return Term(cause.axis, cause.levels, weights[:-1], blank)


def _solve(features: Floats, observed: Floats, classes: int) -> tuple[Floats, Floats]:
    """Return the weights, a row for each feature, and the base. Numbers have no `classes`."""
    if not classes:
        means = features.mean(axis=0)
        centred, deviations = features - means, observed - observed.mean()
        weights = np.linalg.lstsq(centred.T @ centred, centred.T @ deviations, rcond=1e-11)[0]
        # What is left of an exact zero is rounding.
        weights[np.abs(weights) < 1e-11 * np.abs(deviations).max()] = 0
        return weights[:, None], np.array([observed.mean() - means @ weights])
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.linear_model import LogisticRegression

    by_class, base = np.zeros((features.shape[1], classes)), np.full(classes, -np.inf)
    seen = np.unique(observed).astype(np.int64)
    base[seen] = 0
    if len(seen) > 1:
        cases, counts = np.unique(np.column_stack([features, observed]), axis=0, return_counts=True)
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            logit = LogisticRegression(C=LOGIT_FREEDOM, max_iter=200)
            logit.fit(cases[:, :-1], cases[:, -1], sample_weight=counts)
        # Of two classes, only the second has weights.
        fitted = seen[-len(logit.coef_) :]
        by_class[:, fitted], base[fitted] = logit.coef_.T, logit.intercept_
    return by_class, base


def _held_out_fit(
    axes: Sequence[Axis], sampled: Sequence[Floats], observed: Floats, classes: int
) -> float | None:
    """Return R² on held-out rows; for categories McFadden's, which measures log loss."""
    if len(observed) < FEWEST_TO_TEST:
        return None
    features, cut = _joined([*map(_as_features, axes, sampled)]), int(HELD_OUT * len(observed))
    weights, base = _solve(features[cut:], observed[cut:], classes)
    scores, truth = features[:cut] @ weights + base, observed[:cut]
    if classes:
        is_seen = np.isfinite(base[truth.astype(np.int64)])
        places = truth[is_seen].astype(np.int64)
        own = scores[is_seen][np.arange(len(places)), places]
        loss = (np.logaddexp.reduce(scores[is_seen], axis=1) - own).sum()
        shares = np.bincount(observed[cut:].astype(np.int64)) / (len(observed) - cut)
        plain_loss = -np.log(shares[places]).sum()
    else:
        loss = ((scores[:, 0] - truth) ** 2).sum()
        plain_loss = ((observed[cut:].mean() - truth) ** 2).sum()
    return round(max(float(1 - loss / plain_loss), 0.0), 4) if plain_loss else 0.0


def _rounded(numbers: Array) -> Floats:
    written = [float(f"{number:.{DIGITS}g}") for number in numbers.ravel().tolist()]
    return np.reshape(written, numbers.shape)
