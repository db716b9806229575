"""Score a group of columns as one cause, whose values are its columns' combinations."""

import time
from contextlib import closing, suppress
from typing import Any

from ratherthan.errors import QuestionError
from ratherthan.questions.groups.contingencies import GroupContingencies
from ratherthan.questions.groups.result import GroupScore, GroupScores, GroupWitness
from ratherthan.questions.recheck import DisagreementError
from ratherthan.questions.why.answer import Status
from ratherthan.questions.why.describe import DIGITS
from ratherthan.questions.why.explain import SEARCH_END, Subject, aim
from ratherthan.questions.why.scores import size_of
from ratherthan.rules.row import RowRules
from ratherthan.search.deadline import OutOfTimeError
from ratherthan.search.interface import Change, Target, TippingPoint
from ratherthan.search.points import as_points
from ratherthan.tables.table import Row


def score_groups(
    subject: Subject, row: Row, foil: Any, max_changes: int, budget: float
) -> GroupScores:
    """Score each of the rules' groups, with contingencies of under `max_changes` other columns.

    Raises
    ------
    DisagreementError
        If the user's model contradicts the search.
    """
    book, fact = subject.rulebook, subject.plain.label(row)
    if not book.rules.groups:
        raise QuestionError("The rules name no groups. Add some, as in groups={'name': [...]}.")
    foil, target = aim(subject, fact, foil)
    status: Status = "foil_true" if target.includes(fact) else "ok"
    status = "entity_forbidden" if (broken := book.broken(row)) else status
    found: dict[str, GroupContingencies] = {}
    for name, columns in book.rules.groups.items() if status == "ok" else ():
        members = sorted(book.reader.index[c] for c in columns if c in book.reader.index)
        with closing(GroupContingencies(subject, row, target, members)) as found[name]:
            began = time.monotonic()
            share = SEARCH_END * budget / (len(book.rules.groups) - len(found) + 1)
            with suppress(OutOfTimeError):
                found[name].search(max_changes, began + share)
        budget = max(budget - (time.monotonic() - began), 0.0)
    _recheck(subject, row, fact, target, list(found.values()))
    scores = {name: _describe(subject, row, name, tips) for name, tips in found.items()}
    exact = all(tips.is_settled for tips in found.values())
    return GroupScores(status, fact, foil, exact, max_changes, scores, broken)


def _recheck(
    subject: Subject, row: Row, fact: Any, target: Target, found: list[GroupContingencies]
) -> None:
    steps = [Change((), ())]
    for tips in found:
        for tip in filter(None, (tips.evidence.smallest, tips.evidence.heaviest)):
            before, then = tip.contingency, tips.changes[tip.position]
            steps += [before, Change(before[0] + then[0], before[1] + then[1])]
    frame = RowRules(subject.rulebook, row).frame(as_points(subject.table, steps))
    own, *labels = subject.classifier.labels(frame).tolist()
    if own != fact or list(map(target.includes, labels)) != [False, True] * (len(labels) // 2):
        raise DisagreementError


def _describe(subject: Subject, row: Row, name: str, tips: GroupContingencies) -> GroupScore:
    columns, evidence = subject.table.columns, tips.evidence
    smallest, heaviest = evidence.smallest, evidence.heaviest
    resp = round(heaviest.share / size_of(heaviest), DIGITS) if heaviest else 0.0

    def values(change: Change) -> dict[str, Any]:
        return {columns[c].name: columns[c].value(at) for c, at in zip(*change, strict=True)}

    def witness(tip: TippingPoint | None) -> GroupWitness | None:
        return tip and GroupWitness(values(tip.contingency), values(tips.changes[tip.position]))

    def at_most(ruled_out_to: int) -> float:
        return 1 / (ruled_out_to + 1) if ruled_out_to < tips.largest else 0.0

    return GroupScore(
        name=name,
        actual={columns[index].name: row.values[index] for index in tips.members},
        labels=subject.rulebook.labels,
        x_resp=1 / size_of(smallest) if smallest else 0.0,
        x_resp_at_most=at_most(evidence.no_tip_to),
        resp=resp,
        resp_at_most=resp if evidence.heaviest_is_proved else at_most(evidence.no_share_to),
        counter=resp if heaviest and size_of(heaviest) == 1 else 0.0,
        witness=witness(smallest),
        resp_witness=witness(heaviest),
    )
