"""Say whether some counterfactual meets a condition, or every one does."""

import time
from contextlib import closing, suppress
from typing import get_args

from ratherthan.language import Expression
from ratherthan.questions.query.condition_words import claim_text
from ratherthan.questions.query.conditions import ANY, negated, read
from ratherthan.questions.query.context import QueryContext, check_choice
from ratherthan.questions.query.result import Finding, Mode, Version
from ratherthan.questions.query.ways import Ways
from ratherthan.questions.question import (
    SEARCH_END,
    share_until,
)
from ratherthan.questions.reserve import ReservingDeadline
from ratherthan.questions.why.absence import AbsenceCheck
from ratherthan.search.deadline import Deadline, OutOfTimeError


def query(context: QueryContext, condition: str, mode: Mode, ends_at: float) -> Finding:
    """Seek a witness. Every counterfactual meets a condition when none meets its negation."""
    check_choice("mode", mode, get_args(Mode))
    expression = read(context.model.rulebook, condition)
    asked = context.scope, mode, condition, claim_text(expression, context.labels)
    if context.scope.false_premise:
        context.versions([], None)
        return Finding(*asked, holds=None)
    with closing(search_deadline(context, ends_at)) as deadline:
        try:
            sought = expression if mode == "some" else negated(expression)
            shown, proved = _first(context, sought, deadline)
        except OutOfTimeError:
            return Finding(*asked, holds=None, out_of_time=True)
        if shown:
            return Finding(*asked, holds=mode == "some", shown=shown, vacuous=False)
        if not proved:
            return Finding(*asked, holds=None)
        example, vacuous = any_way(context, deadline)
    return Finding(*asked, holds=mode == "every", shown=example, vacuous=vacuous)


def any_way(context: QueryContext, deadline: Deadline) -> tuple[tuple[Version, ...], bool | None]:
    """Return a counterfactual that counts, if one is found; and whether there is none at all."""
    proved = False
    with suppress(OutOfTimeError):
        shown, proved = _first(context, ANY, deadline)
        if shown:
            return shown, False
    context.versions([], None)  # the row's own label is still to be checked
    return (), proved or None


def search_deadline(context: QueryContext, ends_at: float) -> ReservingDeadline:
    """Return a deadline that leaves time for the re-check."""
    return ReservingDeadline(share_until(ends_at, SEARCH_END), context.table)


def _first(
    context: QueryContext, condition: Expression, deadline: Deadline
) -> tuple[tuple[Version, ...], bool]:
    ways = Ways(context, condition, deadline)
    found = ways.first()
    if found:
        return context.versions([found], ways.sought.rules), ways.proved
    # A real row says nothing against a claim about minimal ways alone.
    if not ways.proved or (context.among != "all" and condition != ANY):
        return (), ways.proved
    ends_at = time.monotonic() + deadline.remaining()
    return (), not AbsenceCheck(
        context.question, ends_at, ways.sought.rules.book
    ).only_by_emptying()
