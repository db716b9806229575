"""Say whether some counterfactual meets a condition, or every one does."""

import time
from contextlib import closing, suppress
from dataclasses import replace
from typing import get_args

from ratherthan.language import Expression
from ratherthan.questions.query.condition_words import claim_text
from ratherthan.questions.query.conditions import ANY, negated, read
from ratherthan.questions.query.context import QueryContext, check_choice
from ratherthan.questions.query.result import Finding, Mode, Version
from ratherthan.questions.query.ways import Ways
from ratherthan.questions.reserve import ReservingDeadline
from ratherthan.questions.why.explain import SEARCH_END
from ratherthan.search.deadline import Deadline, OutOfTimeError


def query(inquiry: QueryContext, condition: str, mode: Mode, ends_at: float) -> Finding:
    """Seek a witness. Every counterfactual meets a condition when none meets its negation.

    Raises
    ------
    DisagreementError
        If the user's model contradicts the search.
    """
    check_choice("mode", mode, get_args(Mode))
    expression = read(inquiry.subject.rulebook, condition)
    asked = inquiry.scope, mode, condition, claim_text(expression, inquiry.labels)
    if inquiry.scope.false_premise:
        inquiry.versions([], None)
        return Finding(*asked, holds=None)
    with closing(search_deadline(inquiry, ends_at)) as deadline:
        try:
            sought = expression if mode == "some" else negated(expression)
            shown, proved = _first(inquiry, sought, deadline)
        except OutOfTimeError:
            return Finding(*asked, holds=None, out_of_time=True)
        if shown:
            return Finding(*asked, holds=mode == "some", shown=shown, vacuous=False)
        if not proved:
            return Finding(*asked, holds=None)
        example, vacuous = any_way(inquiry, deadline)
    return Finding(*asked, holds=mode == "every", shown=example, vacuous=vacuous)


def any_way(inquiry: QueryContext, deadline: Deadline) -> tuple[tuple[Version, ...], bool | None]:
    """Return a counterfactual that counts, if one is found; and whether there is none at all."""
    proved = False
    with suppress(OutOfTimeError):
        shown, proved = _first(inquiry, ANY, deadline)
        if shown:
            return shown, False
    inquiry.versions([], None)  # the row's own label is still to be checked
    return (), proved or None


def search_deadline(inquiry: QueryContext, ends_at: float) -> ReservingDeadline:
    """Return a deadline that leaves time for the re-check."""
    now = time.monotonic()
    return ReservingDeadline(now + SEARCH_END * (ends_at - now), inquiry.table)


def _first(
    inquiry: QueryContext, condition: Expression, deadline: Deadline
) -> tuple[tuple[Version, ...], bool]:
    ways = Ways(inquiry, condition, deadline)
    found = ways.first()
    if found:
        return inquiry.versions([found], ways.sought.rules), ways.proved
    # A real row says nothing against a claim about minimal ways alone.
    if not ways.proved or (inquiry.among != "all" and condition != ANY):
        return (), ways.proved
    subject = replace(inquiry.subject, rulebook=ways.sought.rules.book)
    ends_at = time.monotonic() + deadline.remaining()
    return (), not subject.absence_check(inquiry.row, inquiry.target, ends_at).only_by_emptying()
