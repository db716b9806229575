"""Score a group of columns as one cause, whose values are its columns' combinations."""

import time
from contextlib import closing, suppress
from typing import Any

from ratherthan.errors import QuestionError
from ratherthan.questions.groups.contingencies import GroupContingencies
from ratherthan.questions.groups.result import GroupScore, GroupScores, GroupWitness
from ratherthan.questions.question import SEARCH_END, Question
from ratherthan.questions.recheck import confirm
from ratherthan.rules.row import RowRules
from ratherthan.search.deadline import OutOfTimeError
from ratherthan.search.interface import Change, TippingPoint
from ratherthan.search.points import as_points


def score_groups(question: Question, max_changes: int, budget: float) -> GroupScores:
    """Score each of the rules' groups, with contingencies of under `max_changes` other columns."""
    book, premise = question.model.rulebook, question.false_premise
    if not book.rules.groups:
        raise QuestionError("The rules name no groups. Add some, as in groups={'name': [...]}.")
    found: dict[str, GroupContingencies] = {}
    for name, columns in () if premise else book.rules.groups.items():
        members = sorted(book.reader.index[c] for c in columns if c in book.reader.index)
        with closing(GroupContingencies(question, members)) as found[name]:
            began = time.monotonic()
            share = SEARCH_END * budget / (len(book.rules.groups) - len(found) + 1)
            with suppress(OutOfTimeError):
                found[name].search(max_changes, began + share)
        budget = max(budget - (time.monotonic() - began), 0.0)
    _recheck(question, list(found.values()))
    scores = {name: _describe(question, name, group) for name, group in found.items()}
    exact = all(group.is_settled for group in found.values())
    fact, foil, broken = question.outcome, question.foil, question.broken
    words = question.model.outcomes, question.model.special, bool(book.rules.causes)
    return GroupScores(premise or "ok", fact, foil, exact, max_changes, scores, broken, *words)


def _recheck(question: Question, groups: list[GroupContingencies]) -> None:
    hitting, missing = [], []
    for group in groups:
        for point in filter(None, (group.evidence.smallest, group.evidence.heaviest)):
            before, then = point.contingency, group.changes[point.position]
            missing.append(before)
            hitting.append(Change(before.columns + then.columns, before.positions + then.positions))
    points = as_points(question.model.table, [*hitting, *missing])
    confirm(question, points, len(hitting), RowRules(question.model.rulebook, question.row))


def _describe(question: Question, name: str, group: GroupContingencies) -> GroupScore:
    columns, evidence = question.model.table.columns, group.evidence

    def values(change: Change) -> dict[str, Any]:
        return {columns[c].name: columns[c].value(at) for c, at in zip(*change, strict=True)}

    def witness(point: TippingPoint | None) -> GroupWitness | None:
        return point and GroupWitness(
            values(point.contingency), values(group.changes[point.position])
        )

    return GroupScore(
        name=name,
        actual={columns[index].name: question.row.values[index] for index in group.members},
        labels=question.model.rulebook.labels,
        **evidence.scores(group.largest),
        witness=witness(evidence.smallest),
        resp_witness=witness(evidence.heaviest),
    )
