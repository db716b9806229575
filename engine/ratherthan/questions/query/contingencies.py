"""List a column's contingency sets that are minimal under inclusion, smallest first."""

from contextlib import closing
from dataclasses import dataclass
from typing import Any

import pandas as pd

from ratherthan.arrays import Ints
from ratherthan.questions.query.conditional import sets_holding
from ratherthan.questions.query.context import QueryContext
from ratherthan.questions.query.result import QueryResult, Version
from ratherthan.questions.query.some_or_every import any_way, search_deadline
from ratherthan.questions.recheck import confirm
from ratherthan.questions.why.contrast import Pair
from ratherthan.search.deadline import OutOfTimeError
from ratherthan.search.interface import Search, TippingPoint, UnsettledError
from ratherthan.search.points import as_points, changes_at, without_supersets
from ratherthan.wording import column_text, counted, listed

SETS_SHOWN = 10


@dataclass(frozen=True, slots=True)
class Contingency:
    """Other changes that miss the foil by themselves, after which `column` gives this `version`."""

    column: str
    version: Version

    @property
    def first(self) -> tuple[Pair, ...]:
        """The other changes."""
        return tuple(pair for pair in self.version.contrast.pairs if pair.column != self.column)

    @property
    def then(self) -> Pair:
        """The column's own change."""
        return next(pair for pair in self.version.contrast.pairs if pair.column == self.column)

    @property
    def columns(self) -> tuple[str, ...]:
        """The contingency set."""
        return tuple(pair.column for pair in self.first)


@dataclass(frozen=True, slots=True, repr=False, kw_only=True)
class Contingencies(QueryResult):
    """A column's contingency sets that are `minimal` under inclusion, smallest first.

    None is missing that takes up to `proved_to` changes, the column's own included. `exact` says
    that this is as far as was asked, and `complete` that no larger one exists either.
    """

    column: str
    label: str
    minimal: tuple[Contingency, ...]
    proved_to: int
    exact: bool
    complete: bool

    @property
    def minimum(self) -> tuple[Contingency, ...]:
        """Those of the fewest columns, which give x-Resp."""
        fewest = min((len(each.columns) for each in self.minimal), default=0)
        return tuple(each for each in self.minimal if len(each.columns) == fewest)

    @property
    def is_proved(self) -> bool:
        return self.exact

    def _headline(self) -> str:
        scope, name = self.scope, column_text(self.column, self.label)
        tip = f"tips the decision to {scope.sought}"
        if not self.minimal:
            never = f"no change to {name} {tip}, whatever else changes."
            undecided = f"the search found no case in which a change to {name} {tip}."
            return scope.sentence(never if self.complete else undecided)
        if not (fewest := len(self.minimum[0].columns)):
            return scope.sentence(f"nothing else has to change: changing {name} alone {tip}.")
        others = f"{counted(fewest, 'other column')} must change before {name} {tip}"
        first = [column_text(pair.column, pair.label) for pair in self.minimum[0].first]
        example = ", such as" if len(self.minimum) > 1 or self.proved_to <= fewest else ":"
        return scope.sentence(f"{others}{example} {listed(first)}.")

    def _assurance(self) -> str:
        scope, checked = self.scope, " Checked on the model." if self.minimal else ""
        if self.complete:
            what = (
                "no set is missing" if self.minimal else "every set of other changes is ruled out"
            )
            return f"{scope.proved}: {what}.{checked}"
        known = f"no set of up to {counted(self.proved_to - 1, 'other column')} is missing"
        if self.proved_to < 2:
            known = "it does not decide alone" if self.proved_to else ""
        if self.exact:
            return f"{scope.proved}: {known}. Larger ones were not sought.{checked}"
        opening = f"Partly proved: {known}." if known else "Nothing is ruled out."
        return f"{opening} {self._limit}, so some sets may be missing.{checked}"

    def details(self) -> list[str]:
        lines, fewest = [], len(self.minimum)
        for place, each in enumerate(self.minimal[:SETS_SHOWN]):
            first = " + ".join(map(str, each.first))
            steps = f"{first}, then {each.then}" if first else str(each.then)
            lines.append(f"  {steps} ({'minimum' if place < fewest else 'minimal'})")
        hidden = len(self.minimal) - SETS_SHOWN
        return [*lines, f"  and {hidden} more"] if hidden > 0 else lines

    def _is_decided(self) -> bool:
        return self.complete or bool(self.minimal)

    def _parts(self) -> dict[str, Any]:
        return {
            "column": self.column,
            "minimum": [each.columns for each in self.minimum],
            "minimal": [each.columns for each in self.minimal],
            "witnesses": [each.version.changes for each in self.minimal],
            "exact": self.exact,
            "proved_to": self.proved_to,
            "complete": self.complete,
        }

    def to_frame(self) -> pd.DataFrame:
        """Return one line a minimal set."""
        fewest = len(self.minimum)
        lines = [
            (each.columns, len(each.columns), place < fewest, each.version.changes)
            for place, each in enumerate(self.minimal)
        ]
        return pd.DataFrame(lines, columns=["contingency", "size", "minimum", "witness"])


def contingencies(
    context: QueryContext, name: Any, max_changes: int, ends_at: float
) -> Contingencies:
    """Find those of up to `max_changes` changes, the column's included, or else the smallest."""
    column, table = context.column(name), context.table
    name, rules = table.columns[column].name, None
    found, out_of_time = _Sets(column, list(context.model.searched_columns)), False
    doubt = None
    if not context.scope.false_premise:
        with closing(search_deadline(context, ends_at)) as deadline:
            search = context.question.start(deadline)
            rules, deadline.found = search.rules, lambda: len(found.points)
            try:
                found.search(search, max_changes)
            except OutOfTimeError:
                out_of_time = True
            if found.complete and not found.points:
                doubt = any_way(context, deadline).doubt

    before = as_points(table, [point.contingency for point in found.points])
    if len(before):
        confirm(context.question, before, hits=0, rules=rules)
    before[:, column] = [point.position for point in found.points]
    versions = context.versions(changes_at(before), rules)
    return Contingencies(
        scope=context.scope,
        column=name,
        label=context.labels[name],
        minimal=tuple(Contingency(name, version) for version in versions),
        proved_to=found.proved_to,
        exact=found.exact and not (out_of_time or doubt or context.scope.false_premise),
        complete=found.complete and not doubt,
        out_of_time=out_of_time,
        doubt=doubt,
    )


class _Sets:
    """Sizes count the column too. `complete` says that no larger set is minimal."""

    def __init__(self, column: int, columns: list[int]) -> None:
        self._column, self._columns = column, columns
        self.points: list[TippingPoint] = []
        self.proved_to, self.exact, self.complete = 0, True, False

    def search(self, search: Search, max_changes: int) -> None:
        column, free = self._column, self._columns
        size, smaller = 1, list[tuple[int, ...]]()
        while column in free and size <= len(free):
            if size > max_changes and self.points:
                return
            known = len(self.points)
            for sets in without_supersets(sets_holding(search, size, free, [column]), smaller):
                for others in sets[sets != column].reshape(len(sets), size - 1):
                    self._try(search, others)
            self.exact &= search.proves(size)
            self.proved_to += self.exact
            if not self.exact:
                return  # from here on, nothing could be shown to be minimal
            new = [point.contingency.columns for point in self.points[known:]]
            if new == [()]:
                break
            free = [other for other in free if (other,) not in new]
            smaller += new if size > 2 else []
            size += 1
        self.complete = True

    def _try(self, search: Search, others: Ints) -> None:
        try:
            point = next(search.best_contingencies(self._column, others[None], -1.0), None)
        except UnsettledError:
            point, self.exact = None, False
        self.points += [point] if point else []
