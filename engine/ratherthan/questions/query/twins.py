"""Find two counterfactuals that differ in one given column alone."""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

import numpy as np

from ratherthan.language import Apply, Lookup
from ratherthan.questions.query.context import QueryContext
from ratherthan.questions.query.result import YesOrNo
from ratherthan.questions.query.some_or_every import any_way, search_deadline
from ratherthan.questions.query.stream import Stream
from ratherthan.questions.query.ways import Ways
from ratherthan.search.deadline import Deadline, OutOfTimeError
from ratherthan.search.interface import Change, Search
from ratherthan.search.points import as_points, changes_at
from ratherthan.tables.columns import KEEP
from ratherthan.wording import column_text

SETS_TRIED_FIRST = 200


@dataclass(frozen=True, slots=True, repr=False)
class Twins(YesOrNo):
    """Whether two counterfactuals differ in `column` alone. If so, they are `shown`."""

    column: str
    label: str

    def _headline(self) -> str:
        scope, only = self.scope, f"differ only in {column_text(self.column, self.label)}"
        if self.vacuous:
            return f"No. {scope.no_way()}"
        if self.holds is None:
            found = f"the search found no two ways {scope.goal} that {only}"
            return f"Undecided. {scope.sentence(found)}."
        verdict, count = ("Yes", "two") if self.holds else ("No", "no two")
        return f"{verdict}. {scope.sentence(f'of the ways {scope.goal}, {count} {only}')}."

    def details(self) -> list[str]:
        return list(map(str, self.shown))

    def _parts(self) -> dict[str, Any]:
        return {
            "holds": self.holds,
            "witnesses": [version.row for version in self.shown],
            "vacuous": self.vacuous,
            "column": self.column,
            "among": self.scope.among,
        }


def twins(context: QueryContext, name: Any, ends_at: float) -> Twins:
    """Seek the two. Columns that only follow are no difference."""
    column = context.column(name)
    name = context.table.columns[column].name
    undecided = Twins(context.scope, name, context.labels[name], holds=None)
    if context.scope.false_premise:
        context.versions([], None)
        return undecided
    with closing(search_deadline(context, ends_at)) as deadline:
        search = context.question.start(deadline)
        try:
            pair, proved = _pair(context, search, column, deadline)
        except OutOfTimeError:
            return replace(undecided, out_of_time=True)
        if pair:
            shown = context.versions(pair, search.rules)
            return replace(undecided, holds=True, shown=shown, vacuous=False)
        if not proved:
            return undecided
        example = any_way(context, deadline)
    if example.doubt:
        return replace(undecided, doubt=example.doubt)
    return replace(undecided, holds=False, vacuous=example.vacuous)


def _pair(
    context: QueryContext, search: Search, column: int, deadline: Deadline
) -> tuple[list[Change], bool]:
    """At least one of the two changes the column. Of two minimal ones, both do."""
    changed = Lookup("changed", context.table.columns[column].name)
    stream = Stream(context, changed, deadline, one_per_set=False)
    low, high = stream.sought.rules.limits[column]
    new_values = high - low + 1 - (low <= context.row.positions[column] <= high)
    if new_values < 1 + (context.among != "all"):
        return [], True
    for one in _likely(context, changed, deadline):
        if other := _twin(context, search, one, column):
            return [one, other], True
    seen: dict[Change, Change] = {}
    for one in stream.changes:
        other = _twin(context, search, one, column)
        # An opaque search may only sample the column, whereas the stream leaves nothing out.
        other = other or seen.setdefault(_with(context, one, column, KEEP), one)
        if other != one:
            return [one, other], True
    return [], stream.ways.proved


def _likely(context: QueryContext, changed: Lookup, deadline: Deadline) -> Iterator[Change]:
    """Yield a few varied ways, as going through all of even one set of columns may never end."""
    if context.among == "all":
        # Mostly a way that leaves the column alone can bear some change to it.
        for condition in (Apply("not", (changed,)), changed):
            yield from filter(None, [Ways(context, condition, deadline).first()])
    yield from islice(filter(None, Ways(context, changed, deadline).changes()), SETS_TRIED_FIRST)


def _twin(context: QueryContext, search: Search, one: Change, column: int) -> Change | None:
    """Return a change that hits with the row's own value in the column, or else another one."""
    own = int(context.row.positions[column])
    at = dict(zip(*one, strict=True)).get(column, own)
    if at == own and context.among != "all":
        return None  # the column only follows, and changing it too would be needless
    restored = _with(context, one, column, KEEP)
    if (
        at != own
        and context.among == "all"
        and search.hits(as_points(context.table, [restored]))[0]
    ):
        return restored
    moved = _with(context, one, column, 0)
    (runs,) = search.hitting_runs([moved], moved.columns.index(column))
    ends = np.concatenate([runs.ravel(), runs.mean(axis=1).astype(np.int64)])
    others = [position for position in ends.tolist() if position not in (at, own)]
    return _with(context, one, column, others[-1]) if others else None


def _with(context: QueryContext, change: Change, column: int, position: int) -> Change:
    point = as_points(context.table, [change])
    point[0, column] = position
    return changes_at(point)[0]
