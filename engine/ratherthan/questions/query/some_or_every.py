"""Say whether some counterfactual meets a condition, or every one does."""

import time
from contextlib import closing, suppress
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, get_args

from ratherthan.language import Expression
from ratherthan.questions.query.condition_words import claim_text
from ratherthan.questions.query.conditions import ANY, negated, read
from ratherthan.questions.query.context import QueryContext, check_choice
from ratherthan.questions.query.result import Version, YesOrNo
from ratherthan.questions.query.ways import Ways
from ratherthan.questions.question import SEARCH_END, share_until
from ratherthan.questions.reserve import ReservingDeadline
from ratherthan.questions.why.absence import AbsenceCheck
from ratherthan.questions.why.answer import Doubt
from ratherthan.search.deadline import Deadline, OutOfTimeError

Mode = Literal["some", "every"]


@dataclass(frozen=True, slots=True, repr=False)
class Finding(YesOrNo):
    """Whether `some` or `every` counterfactual meets the condition, which `claim` puts in words.

    `shown` has the witness, or else an example of the counterfactuals that there are.
    """

    mode: Mode
    condition: str
    claim: str

    @property
    def has_witness(self) -> bool:
        return self.holds is (self.mode == "some")

    @property
    def witness(self) -> dict[str, Any] | None:
        """A whole row that shows a `some`, or refutes an `every`."""
        return dict(self.shown[0].row) if self.has_witness else None

    @property
    def outcome(self) -> Any:
        """The label that the model gives the witness."""
        return self.shown[0].outcome if self.has_witness else None

    @property
    def role(self) -> str:
        """What the counterfactual that is shown stands for."""
        if self.holds:
            return "For example"
        return "An exception" if self.has_witness else "One of the ways there are"

    def _headline(self) -> str:
        scope, claim, is_some = self.scope, self.claim, self.mode == "some"
        if self.vacuous:
            verdict = "No." if is_some else "True, but only because there is nothing to judge."
            return f"{verdict} {scope.no_way()}"
        is_bare = is_some and self.condition == "True"
        if is_bare and self.holds:
            return f"Yes. {scope.sentence(f'there is a way {scope.goal}')}."
        if self.holds is None:
            found = f"way {scope.goal}" + ("" if is_bare else f" that {claim}")
            if not is_some:
                found = f"exception to this: every way {scope.goal} {claim}"
            return f"Undecided. {scope.sentence(f'the search found no {found}')}."
        if is_some:
            verdict, count = ("Yes", "at least one") if self.holds else ("No", "none")
        else:
            verdict, count = ("Yes", "every one") if self.holds else ("No", "not every one")
        return f"{verdict}. {scope.sentence(f'of the ways {scope.goal}, {count} {claim}')}."

    def details(self) -> list[str]:
        return [f"{self.role}: {version}" for version in self.shown]

    def _parts(self) -> dict[str, Any]:
        return {
            "holds": self.holds,
            "witness": self.witness,
            "changes": self.shown[0].changes if self.has_witness else None,
            "outcome": self.outcome,
            "vacuous": self.vacuous,
            "mode": self.mode,
            "among": self.scope.among,
            "condition": self.condition,
        }


class FirstWay(NamedTuple):
    """The way that was found; or whether there is provably `none`, and any `doubt` against that."""

    shown: tuple[Version, ...] = ()
    none: bool = False
    doubt: Doubt | None = None

    @property
    def vacuous(self) -> bool | None:
        return False if self.shown else self.none or None


def query(context: QueryContext, condition: str, mode: Mode, ends_at: float) -> Finding:
    """Seek a witness. Every counterfactual meets a condition when none meets its negation."""
    check_choice("mode", mode, get_args(Mode))
    expression = read(context.model.rulebook, condition, context.labels)
    asked = context.scope, mode, condition, claim_text(expression, context.labels)
    if context.scope.false_premise:
        context.versions([], None)
        return Finding(*asked, holds=None)
    with closing(search_deadline(context, ends_at)) as deadline:
        try:
            sought = expression if mode == "some" else negated(expression)
            found = _first(context, sought, deadline)
        except OutOfTimeError:
            return Finding(*asked, holds=None, out_of_time=True)
        if found.shown:
            return Finding(*asked, holds=mode == "some", shown=found.shown, vacuous=False)
        if not found.none:
            return Finding(*asked, holds=None, doubt=found.doubt)
        example = any_way(context, deadline)
    if example.doubt:
        return Finding(*asked, holds=None, doubt=example.doubt)
    return Finding(*asked, holds=mode == "every", shown=example.shown, vacuous=example.vacuous)


def any_way(context: QueryContext, deadline: Deadline) -> FirstWay:
    """Return a counterfactual that counts, if one is found; and whether there is none at all."""
    found = FirstWay()
    with suppress(OutOfTimeError):
        found = _first(context, ANY, deadline)
    if not found.shown:
        context.versions([], None)  # the row's own label is still to be checked
    return found


def search_deadline(context: QueryContext, ends_at: float) -> ReservingDeadline:
    """Return a deadline that leaves time for the re-check."""
    return ReservingDeadline(share_until(ends_at, SEARCH_END), context.table)


def _first(context: QueryContext, condition: Expression, deadline: Deadline) -> FirstWay:
    ways = Ways(context, condition, deadline)
    found = ways.first()
    if found:
        return FirstWay(context.versions([found], ways.sought.rules))
    # A real row says nothing against a claim about minimal ways alone.
    if not ways.proved or (context.among != "all" and condition != ANY):
        return FirstWay(none=ways.proved)
    ends_at = time.monotonic() + deadline.remaining()
    doubt = AbsenceCheck(context.question, ends_at, ways.sought.rules.book).only_by_blanks()
    return FirstWay(none=not doubt, doubt=doubt)
