"""List counterfactuals one after another, searching no further than they are read."""

import math
import time
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any, Protocol, TypeVar

import pandas as pd

from ratherthan.arguments import count_of
from ratherthan.errors import QuestionError
from ratherthan.questions.limits import one_question
from ratherthan.questions.query.condition_words import claim_text
from ratherthan.questions.query.conditions import ANY, read
from ratherthan.questions.query.context import QueryContext
from ratherthan.questions.query.result import QueryResult, Version, rows_frame
from ratherthan.questions.query.some_or_every import any_way, search_deadline
from ratherthan.questions.query.stream import Stream
from ratherthan.questions.question import DisagreementError
from ratherthan.search.deadline import Deadline, OutOfTimeError
from ratherthan.search.interface import Change
from ratherthan.wording import counted

T = TypeVar("T")

MOST_TOGETHER = 256


@dataclass(frozen=True, slots=True, repr=False, kw_only=True)
class Versions(QueryResult):
    """The start of a listing: all of it if `complete`, and as many as were asked if `cut_short`."""

    claim: str
    one_per_set: bool
    versions: tuple[Version, ...]
    complete: bool
    cut_short: bool

    @property
    def is_proved(self) -> bool:
        return self.complete or self.cut_short

    def _headline(self) -> str:
        scope, count = self.scope, len(self.versions)
        ways = f"{counted(count, 'way')} {scope.goal}"
        if count:
            such = f", {'which' if count == 1 else 'each of which'} {self.claim}"
            if self.claim and self.complete:
                ways = f"exactly {ways}"
                such = f" that {self.claim}" if count == 1 else f" such that each {self.claim}"
            lead = f"{'there' if self.complete else 'here'} {'is' if count == 1 else 'are'}"
            return scope.sentence(f"{lead} {ways}{such if self.claim else ''}.")
        none = f"no way {scope.goal}" + (f" that {self.claim}" if self.claim else "")
        return scope.sentence(f"{'there is' if self.complete else 'the search found'} {none}.")

    def _assurance(self) -> str:
        scope = self.scope
        notes = ["Checked on the model."] if self.versions else []
        if self.one_per_set and self.versions:
            notes.append("Ways that change the same columns count as one.")
        if self.complete:
            return " ".join([f"{scope.proved}: none is missing.", *notes])
        limit = "The list stops here" if self.cut_short else self._limit
        return " ".join([*notes, f"{limit}, so there may be {'more' if notes else 'one'}."])

    def details(self) -> list[str]:
        return [f"  {version.changes_text}" for version in self.versions]

    def _is_decided(self) -> bool:
        return self.complete or bool(self.versions)

    def _parts(self) -> dict[str, Any]:
        return {
            "counterfactuals": [version.to_dict() for version in self.versions],
            "complete": self.complete,
            "among": self.scope.among,
        }

    def to_frame(self) -> pd.DataFrame:
        """Return one line a counterfactual."""
        return rows_frame(self.versions)


class Ask(Protocol):
    """Puts a question to a query, and again with another search if the model disagrees."""

    def __call__(self, question: Callable[[QueryContext], T], /) -> T: ...


class Listing:
    """Counterfactuals, fewest changes first. Iterate over them, or take the `first` few.

    When a loop over them has ended, `complete` says whether they are proved to be all.
    """

    def __init__(self, ask: Ask, condition: str | None, one_per_set: bool, budget: float) -> None:
        self._ask, self._one_per_set, self._budget = ask, one_per_set, budget
        self._context = context = ask(_checked)
        book, labels = context.model.rulebook, context.labels
        self._condition = ANY if condition is None else read(book, condition, labels)
        self._claim = "" if condition is None else claim_text(self._condition, labels)
        self.complete = False

    def first(self, count: int = 10) -> Versions:
        """Find up to `count` of them within the budget."""
        count = count_of("count", count)
        ends_at = time.monotonic() + self._budget

        def question(context: QueryContext) -> Versions:
            with closing(search_deadline(context, ends_at)) as deadline:
                changes: list[Change] = []
                deadline.found = lambda: len(changes)
                taken = self._take(context, self._stream(context, deadline), count, changes)
                return taken if taken.versions else _doubted(taken, context, deadline)

        with one_question(self._budget, self._context.model):
            return self._ask(question)

    def __iter__(self) -> Iterator[Version]:
        """Yield them all. The loop ends early if the next takes longer than the budget."""
        context, count, self.complete = self._context, 1, False
        if context.scope.false_premise:
            raise QuestionError(self.first().headline())
        with closing(Deadline(math.inf)) as deadline, suppress(DisagreementError):
            stream = self._stream(context, deadline)
            while True:
                deadline.postpone(time.monotonic() + self._budget)
                with one_question(self._budget, context.model):
                    batch = self._take(context, stream, count, [])
                    if count == 1 and not batch.versions:
                        batch = _doubted(batch, context, deadline)
                yield from batch.versions
                if not batch.cut_short:
                    self.complete = batch.complete
                    return
                count = min(2 * count, MOST_TOGETHER)

    def __repr__(self) -> str:
        return "<Listing of counterfactuals: loop over it, or call first(count)>"

    def _stream(self, context: QueryContext, deadline: Deadline) -> Stream:
        return Stream(context, self._condition, deadline, one_per_set=self._one_per_set)

    def _take(
        self, context: QueryContext, stream: Stream, count: int, changes: list[Change]
    ) -> Versions:
        ended = out_of_time = False
        if not context.scope.false_premise:
            try:
                changes.extend(islice(stream.changes, count))
                ended = len(changes) < count
            except OutOfTimeError:
                out_of_time = True
        return Versions(
            scope=context.scope,
            claim=self._claim,
            one_per_set=self._one_per_set,
            versions=context.versions(changes, stream.sought.rules),
            complete=ended and stream.ways.proved,
            cut_short=len(changes) == count,
            out_of_time=out_of_time,
        )


def _doubted(none: Versions, context: QueryContext, deadline: Deadline) -> Versions:
    """Withdraw the claim that there is no way, if only a code or an empty cell gives the foil."""
    doubt = any_way(context, deadline).doubt if none.complete else None
    return replace(none, complete=False, doubt=doubt) if doubt else none


def _checked(context: QueryContext) -> QueryContext:
    context.versions([], None)
    return context
