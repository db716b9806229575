"""Answer "why this label rather than that one?" within a budget."""

import time
from contextlib import closing
from dataclasses import replace
from typing import TypeVar

from ratherthan.questions.question import (
    SEARCH_END,
    Question,
)
from ratherthan.questions.recheck import recheck
from ratherthan.questions.reserve import ReservingDeadline
from ratherthan.questions.why.absence import check_absence
from ratherthan.questions.why.answer import Answer, Status
from ratherthan.questions.why.contrast_search import ContrastSearch
from ratherthan.questions.why.describe import Describer
from ratherthan.questions.why.harm import measure
from ratherthan.questions.why.relax import with_relaxations
from ratherthan.questions.why.route import route_of
from ratherthan.questions.why.score_search import ScoreSearch
from ratherthan.search.deadline import OutOfTimeError

A = TypeVar("A", bound=Answer)

# The share of the budget by which the contrasts must stop, so that the scores get some.
CONTRASTS_END = 0.8


def why(
    question: Question, max_changes: int | None, ends_at: float, *, brief: bool = False
) -> Answer:
    """Find contrasts and scores; with no `max_changes`, just one contrast of the fewest columns.

    A `brief` answer, for audits, has no `unlike`, `relax` or `route`.
    """
    if premise := question.false_premise:
        recheck(question)
        return Answer.unsearched(question, premise, max_changes)
    answer = _search(question, max_changes, ends_at, brief)
    answer = check_absence(question, answer, ends_at)
    return answer if brief else with_route(question, with_relaxations(question, answer, ends_at))


def with_route(question: Question, answer: A) -> A:
    """Add the route of the headline, if it moves a caused column."""
    best = answer.contrasts[answer.best] if answer.given_graph and answer.contrasts else None
    if best is None or not any(each.is_caused for each in best.follows):
        return answer
    return replace(answer, route=route_of(question, best.instead))


def _search(question: Question, max_changes: int | None, ends_at: float, brief: bool) -> Answer:
    model, row, began = question.model, question.row, time.monotonic()
    table, columns, only_one = model.table, model.searched_columns, max_changes is None
    out_of_time, scores = False, None
    with closing(ReservingDeadline(began + CONTRASTS_END * (ends_at - began), table)) as deadline:
        search = question.start(deadline)
        contrasts = ContrastSearch(search, columns, table, row)
        deadline.found = lambda: len(contrasts.found)
        try:
            contrasts.search(max_changes or 0, only_one=only_one)
        except OutOfTimeError:
            out_of_time = True
        if out_of_time or not only_one:
            deadline.postpone(began + SEARCH_END * (ends_at - began))
        if out_of_time:
            contrasts.salvage(only_one=only_one)
        if not only_one:
            scores = ScoreSearch(search, columns, table, contrasts)
            try:
                scores.search()
            except OutOfTimeError:
                out_of_time = True

    boxes = [found.box for found in contrasts.found.values()]
    evidence = scores.evidence if scores else {}
    witnesses = {
        (c, point)
        for c, each in evidence.items()
        for point in (each.smallest, each.heaviest)
        if point
    }
    not_alone = [c for c in columns if contrasts.proved_to and (c,) not in contrasts.found]
    outcomes = recheck(question, boxes, witnesses, search.rules, not_alone)

    largest = len(columns)
    depth = max(contrasts.depth, max_changes or 0)
    smallest = min(map(len, contrasts.found), default=largest + 1)
    to_prove = smallest - 1 if only_one else min(depth, largest)
    exact = (
        contrasts.proved_to >= to_prove and not out_of_time and not (scores and scores.unsettled)
    )
    status: Status = "ok"
    if not boxes:
        status = "no_counterfactual" if contrasts.proved_to == largest else "undecided"
    needed = sorted({column for columns in contrasts.found for column in columns})
    harms, barely = measure(question, search.rules, needed, boxes) if scores and boxes else ({}, ())
    is_favoured = question.fact == model.outcomes.favourable
    describer = Describer(model, row, brief=brief)
    return Answer(
        status=status,
        fact=question.outcome,
        foil=question.foil,
        exact=exact,
        max_changes=smallest if only_one and boxes else depth,
        proved_to=depth if contrasts.proved_to == largest else contrasts.proved_to,
        out_of_time=out_of_time,
        contrasts=describer.contrasts(boxes, outcomes, contrasts.proved_to, barely),
        scores=None
        if only_one
        else {
            column.name: describer.score(
                index, evidence.get(index), largest, harms.get(index), helps=is_favoured
            )
            for index, column in enumerate(table.columns)
        },
        method=model.method,
        under_rules=bool(model.rules.limiting),
        outcomes=model.outcomes,
        special=model.special,
        given_graph=bool(model.rules.causes),
    )
