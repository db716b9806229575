"""Answer "why this label from one model, but that one from another?" within a budget."""

import time
from collections.abc import Mapping, Sequence
from contextlib import closing, suppress
from dataclasses import replace
from itertools import pairwise, zip_longest
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pandas as pd

from ratherthan.arrays import Bools, Floats, Ints
from ratherthan.errors import ModelError, QuestionError, RatherThanError
from ratherthan.questions.compare.causes import Causes
from ratherthan.questions.compare.models_result import (
    Curve,
    CurvePair,
    DecidingRule,
    ModelComparison,
)
from ratherthan.questions.compare.rows import in_common, side_of
from ratherthan.questions.compare.rows_result import ComparisonStatus
from ratherthan.questions.why.answer import Answer, Interval, Verdict
from ratherthan.questions.why.explain import Subject
from ratherthan.search.deadline import Deadline, OutOfTimeError
from ratherthan.search.interface import Change, Target
from ratherthan.tables.columns import Column, runs_of
from ratherthan.tables.table import Row, RowLike
from ratherthan.wording import listed

if TYPE_CHECKING:
    from ratherthan.explainer import Explainer

# Each model's shares of the budget. What remains is for the curves.
WHY_SHARE, RULE_SHARE = 0.33, 0.1
LEAST_BUDGET = 1e-6
MOST_CURVES = 6
SHORT = 2
POINTS_A_CURVE = 150
# An opaque model is asked about every value of a column up to this size.
MOST_TRIED = 2000


class Explained(NamedTuple):
    """What one model has said about its row."""

    subject: Subject
    labels: Mapping[str, str]
    row: Row
    verdict: Verdict
    answer: Answer
    rule: DecidingRule


def compare_models(
    explainers: Sequence["Explainer"], rows: Sequence[RowLike], ends_at: float
) -> ModelComparison:
    """Set two models' answers side by side, with curves for the columns that matter."""
    budget = ends_at - time.monotonic()
    _check_labels(*explainers)
    try:
        explainers[1].read_row(rows[1])
    except RatherThanError as error:
        explainers[0].read_row(rows[0])
        raise type(error)(f"For the second model: {error}") from None
    both = first, second = [_explain(*pair, budget) for pair in zip(explainers, rows, strict=True)]
    causes = [_causes(each) for each in both]
    this, other = (
        side_of(each.subject, each.row, each.verdict, own)
        for each, own in zip(both, causes, strict=True)
    )
    common = in_common(this, other, *causes)
    labels = {**second.labels, **first.labels}

    reasons = zip_longest(first.answer.reasons, second.answer.reasons)
    names = list(dict.fromkeys(score.column for pair in reasons for score in pair if score))
    outcome = first.verdict.label
    own, theirs = (_curves(each, names, outcome, ends_at) for each in both)
    curves = [CurvePair(n, labels[n], outcome, own.get(n), theirs.get(n)) for n in names]
    # The headline repeats the first, so among those that differ a short sentence comes first.
    curves.sort(key=lambda pair: (not pair.telling, pair.wordiness > SHORT, -pair.telling))

    differs = (
        first.verdict.label != second.verdict.label
        or any(common[key] for key in ("causes", "only_this", "only_other"))
        or any(pair.telling for pair in curves)
        or first.rule.values != second.rule.values
    )
    exact = first.answer.exact and second.answer.exact
    status: ComparisonStatus = "ok" if differs else "no_difference" if exact else "undecided"
    if this.broken or other.broken:
        status = "entity_forbidden"
    return ModelComparison(
        status=status,
        exact=exact,
        out_of_time=first.answer.out_of_time or second.answer.out_of_time,
        labels=labels,
        **common,
        answer=first.answer,
        other_answer=second.answer,
        rule=first.rule,
        other_rule=second.rule,
        curves=tuple(curves[:MOST_CURVES]),
    )


def _check_labels(first: "Explainer", second: "Explainer") -> None:
    """Refuse two models that can never agree. A function does not say what its labels are."""
    both = [explainer.subject.classifier.classes or [] for explainer in (first, second)]
    if all(both) and set(both[0]).isdisjoint(both[1]):
        own, theirs = (listed(list(map(repr, classes))) for classes in both)
        raise ModelError(
            f"The two models have no label in common: the first gives {own}, the second {theirs}."
        )


def disagreements(first: "Explainer", second: "Explainer") -> pd.DataFrame:
    """Pair two models' labels by row, and keep those that differ."""
    _check_labels(first, second)
    labels, others = first.predictions(), second.predictions()
    if not labels.index.equals(others.index):
        if not (labels.index.is_unique and others.index.is_unique):
            raise QuestionError("The two tables' rows cannot be paired, as some labels repeat.")
        labels = labels[labels.index.isin(others.index)]
        if labels.empty:
            raise QuestionError("The two tables have no row label in common.")
        others = others.reindex(labels.index)
    differ = labels.to_numpy(dtype=object) != others.to_numpy(dtype=object)
    both = {"fact": labels.to_numpy()[differ], "surrogate": others.to_numpy()[differ]}
    return pd.DataFrame(both, index=labels.index[differ])


def _explain(explainer: "Explainer", row: RowLike, budget: float) -> Explained:
    budget = max(budget, LEAST_BUDGET)
    answer = explainer.why(row, budget=WHY_SHARE * budget)
    rule = explainer.deciding_rule(row, RULE_SHARE * budget)
    subject = replace(explainer.subject, method=answer.method)
    case = explainer.read_row(row)
    return Explained(subject, explainer.labels, case, explainer.verdict(row), answer, rule)


def _causes(explained: Explained) -> Causes:
    place = {column.name: index for index, column in enumerate(explained.subject.table.columns)}
    answer = explained.answer
    sets = [[place[pair.column] for pair in contrast.pairs] for contrast in answer.contrasts]
    return Causes.among(explained.subject, sets, answer.proved_to)


def _curves(
    explained: Explained, names: Sequence[str], outcome: Any, ends_at: float
) -> dict[str, Curve]:
    """Ask the model along each column that it reads, the others keeping the row's values."""
    subject, row = explained.subject, explained.row
    table, classifier = subject.table, subject.classifier
    chosen = [i for i, column in enumerate(table.columns) if column.name in names and column.size]
    if not chosen:
        return {}
    axes, exact = zip(*(_axis(explained, index, ends_at) for index in chosen), strict=True)
    lengths = list(map(len, axes))
    points = table.unchanged(sum(lengths))
    points[np.arange(len(points)), np.repeat(chosen, lengths)] = np.concatenate(axes)
    frame, ends = table.frame(points, row), np.cumsum(lengths)[:-1]
    gives = np.split(classifier.labels(frame).astype(object) == outcome, ends)

    classes, cut_off = classifier.classes or [], None
    chances: Sequence[Floats | None] = [None] * len(chosen)
    if classifier.has_probabilities and outcome in classes:
        chances = np.split(classifier.probabilities(frame)[:, classes.index(outcome)], ends)
        cut_off = classifier.cut_off
        if cut_off is not None and outcome == classes[0]:
            cut_off = round(1 - cut_off, 12)
    curves = {}
    for index, axis, given, chance, whole in zip(chosen, axes, gives, chances, exact, strict=True):
        column = table.columns[index]
        curves[column.name] = Curve(
            actual=row.values[index],
            is_numeric=column.is_numeric,
            values=tuple(map(column.value, axis.tolist())),
            probabilities=None if chance is None else tuple(chance.tolist()),
            gives=tuple(given.tolist()),
            cut_off=cut_off,
            accepted=_accepted(column, axis, given),
            exact=whole,
        )
    return curves


def _axis(explained: Explained, index: int, ends_at: float) -> tuple[Ints, bool]:
    """Return positions to ask about, and whether the label never turns between two of them."""
    subject, row = explained.subject, explained.row
    column, is_opaque = subject.table.columns[index], subject.method.name == "opaque"
    if not column.is_numeric or column.size <= (MOST_TRIED if is_opaque else POINTS_A_CURVE):
        return np.arange(column.size), True
    even = np.linspace(0, column.size - 1, POINTS_A_CURVE).round().astype(np.int64)
    axis = np.union1d(even, row.positions[index].clip(0))
    if is_opaque:
        return axis, False
    # With several classes the outcome may not be this model's own, so every label's edges count.
    fact, classes = explained.verdict.label, subject.classifier.classes or []
    with closing(Deadline(ends_at)) as deadline, suppress(OutOfTimeError):
        for label in (label for label in classes if label != fact):
            search = subject.plain.start(row, Target(label), deadline)
            (runs,) = search.lines([Change((index,), (0,))], 0)
            starts = np.union1d([0, column.size], runs + np.arange(2)).tolist()
            ends = [column.short_ends(low, past - 1) for low, past in pairwise(starts)]
            axis = np.union1d(axis, np.ravel(ends))
        return axis, True
    return axis, False


def _accepted(column: Column, axis: Ints, gives: Bools) -> tuple[Any, ...]:
    if not column.is_numeric:
        return tuple(map(column.value, axis[gives].tolist()))
    return tuple(
        Interval(column.value(low), column.value(high), low == 0, high == column.size - 1)
        for low, high in axis[runs_of(np.flatnonzero(gives))].tolist()
    )
