"""Answer "why this label from one model, but that one from another?" within a budget."""

import time
from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace
from functools import partial
from itertools import zip_longest
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ratherthan.arrays import Bools, Floats, Ints
from ratherthan.errors import ModelError, QuestionError, RatherThanError
from ratherthan.loaded_model import LoadedModel
from ratherthan.questions.compare.causes import LARGEST_CAUSE, Causes
from ratherthan.questions.compare.deciding_rule import deciding_rule
from ratherthan.questions.compare.models_result import (
    Curve,
    CurvePair,
    DecidingRule,
    ModelComparison,
)
from ratherthan.questions.compare.rows import in_common, side_of
from ratherthan.questions.compare.side_by_side import ComparisonStatus
from ratherthan.questions.question import ask
from ratherthan.questions.why.answer import Answer
from ratherthan.questions.why.contrast import Interval
from ratherthan.questions.why.explain import why
from ratherthan.search.deadline import Deadline
from ratherthan.search.searcher import Searcher
from ratherthan.tables.codes import Special
from ratherthan.tables.columns import Column, runs_of
from ratherthan.tables.table import Row, RowLike
from ratherthan.verdict import Verdict
from ratherthan.wording import listed

# Each model's shares of the budget. What remains is for the curves.
WHY_SHARE, RULE_SHARE = 0.33, 0.1
MOST_CURVES = 6
SHORT = 2
POINTS_A_CURVE = 150


class Explained(NamedTuple):
    """What one model has said about its row."""

    model: LoadedModel
    row: Row
    verdict: Verdict
    answer: Answer
    rule: DecidingRule


def compare_models(
    models: Sequence[LoadedModel], rows: Sequence[RowLike], ends_at: float
) -> ModelComparison:
    """Set two models' answers side by side, with curves for the columns that matter."""
    budget, models = ends_at - time.monotonic(), comparable(*models)
    try:
        models[1].read_row(rows[1])
    except RatherThanError as error:
        models[0].read_row(rows[0])
        raise type(error)(f"For the second model: {error}") from None
    both = first, second = [_explain(*pair, budget) for pair in zip(models, rows, strict=True)]
    causes = [_causes(each) for each in both]
    this, other = (
        replace(side_of(each.model, each.row, each.verdict, own), method=each.answer.method)
        for each, own in zip(both, causes, strict=True)
    )
    common = in_common(this, other, *causes)
    labels = {**second.model.labels, **first.model.labels}

    reasons = zip_longest(first.answer.reasons, second.answer.reasons)
    names = list(dict.fromkeys(score.column for pair in reasons for score in pair if score))
    # A curve changes one column alone, so would mislead about one that has effects.
    flowing = {cause for model in models for cause, _ in model.rules.arrows}
    names = [name for name in names if name not in flowing]
    outcome = first.verdict.label
    own, theirs = (_curves(each, names, outcome, ends_at) for each in both)
    words = first.model.outcomes
    curves = [CurvePair(n, labels[n], outcome, own.get(n), theirs.get(n), words) for n in names]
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
        under_rules=any(model.rules.limiting for model in models),
        given_graph=any(model.rules.causes for model in models),
        special=Special({**second.model.special, **first.model.special}, labels),
        labels=labels,
        **common,
        answer=first.answer,
        other_answer=second.answer,
        rule=first.rule,
        other_rule=second.rule,
        curves=tuple(curves[:MOST_CURVES]),
    )


def comparable(first: LoadedModel, second: LoadedModel) -> tuple[LoadedModel, LoadedModel]:
    """Draw the first model's line on the second too, and refuse two that can never agree.

    A function does not say what its labels are.
    """
    first.require_labels()
    if first.line and second.classifier.takes_line:
        second = second.against(first.line)
    if first.gives_scores != second.gives_scores:
        kinds = ["a score" if model.gives_scores else "labels" for model in (first, second)]
        raise ModelError(f"The first model gives {kinds[0]}, but the second {kinds[1]}.")
    both = [model.classifier.classes or [] for model in (first, second)]
    if all(both) and set(both[0]).isdisjoint(both[1]):
        own, theirs = (listed(list(map(repr, classes))) for classes in both)
        raise ModelError(
            f"The two models have no label in common: the first gives {own}, the second {theirs}."
        )
    return first, second


def disagreements(first: LoadedModel, second: LoadedModel) -> pd.DataFrame:
    """Pair two models' labels by row, and keep those that differ."""
    first, second = comparable(first, second)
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


def _explain(model: LoadedModel, row: RowLike, budget: float) -> Explained:
    answer = ask(
        model, row, None, partial(why, max_changes=LARGEST_CAUSE, ends_at=_after(budget, WHY_SHARE))
    )
    rule = ask(model, row, None, partial(deciding_rule, ends_at=_after(budget, RULE_SHARE)))
    rule = replace(rule, special=Special())  # the comparison's own assurance names the codes
    return Explained(model, model.read_row(row), model.verdict(row), answer, rule)


def _after(budget: float, share: float) -> float:
    return time.monotonic() + share * budget


def _causes(explained: Explained) -> Causes:
    place = {column.name: index for index, column in enumerate(explained.model.table.columns)}
    answer = explained.answer
    sets = [[place[pair.column] for pair in contrast.pairs] for contrast in answer.contrasts]
    return Causes.among(explained.model, sets, answer.proved_to)


def _curves(
    explained: Explained, names: Sequence[str], outcome: Any, ends_at: float
) -> dict[str, Curve]:
    """Ask the model along each column that it reads, the others keeping the row's values."""
    model, row = explained.model, explained.row
    table, classifier = model.table, model.classifier
    chosen = [i for i, column in enumerate(table.columns) if column.name in names and column.size]
    if not chosen:
        return {}
    axes, exact = zip(*(_axis(explained, index, ends_at) for index in chosen), strict=True)
    lengths = list(map(len, axes))
    points = table.unchanged(sum(lengths))
    points[np.arange(len(points)), np.repeat(chosen, lengths)] = np.concatenate(axes)
    frame, ends = table.frame(points, row), np.cumsum(lengths)[:-1]
    outputs = classifier.outputs(frame)
    gives = np.split(classifier.labels_of(outputs).astype(object) == outcome, ends)

    classes, line = classifier.classes or [], classifier.line
    cut_off = line.line if line else None
    chances: Sequence[Floats | None] = np.split(outputs, ends) if line else [None] * len(chosen)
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
            probabilities=None if chance is None or line else tuple(chance.tolist()),
            gives=tuple(given.tolist()),
            cut_off=cut_off,
            accepted=_accepted(column, axis, given),
            exact=whole,
            scores=tuple(chance.tolist()) if line and chance is not None else None,
        )
    return curves


def _axis(explained: Explained, index: int, ends_at: float) -> tuple[Ints, bool]:
    """Return positions to ask about, and whether the label never turns between two of them."""
    model, row = explained.model, explained.row
    column, searcher = model.table.columns[index], model.searcher
    if not column.is_numeric or column.size <= POINTS_A_CURVE:
        return np.arange(column.size), True
    if explained.answer.method != model.method:  # the model has contradicted that search
        searcher = Searcher(model.classifier, model.table)
    even = np.linspace(0, column.size - 1, POINTS_A_CURVE).round().astype(np.int64)
    axis = np.union1d(even, row.positions[index].clip(0))
    with closing(Deadline(ends_at)) as deadline:
        turns = searcher.turning_positions(row, index, deadline)
    return (axis, False) if turns is None else (np.union1d(axis, turns), True)


def _accepted(column: Column, axis: Ints, gives: Bools) -> tuple[Any, ...]:
    if not column.is_numeric:
        return tuple(map(column.value, axis[gives].tolist()))
    return tuple(
        Interval(column.value(low), column.value(high), low == 0, high == column.size - 1)
        for low, high in axis[runs_of(np.flatnonzero(gives))].tolist()
    )
