"""Find two counterfactuals that differ in one given column alone."""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from itertools import islice
from typing import Any

import numpy as np

from ratherthan.language import Apply, Lookup
from ratherthan.questions.query.context import QueryContext
from ratherthan.questions.query.result import Twins
from ratherthan.questions.query.some_or_every import any_way, search_deadline
from ratherthan.questions.query.stream import Stream
from ratherthan.questions.query.ways import Ways
from ratherthan.search.deadline import Deadline, OutOfTimeError
from ratherthan.search.interface import Change, Search
from ratherthan.search.points import as_points, changes_at
from ratherthan.tables.columns import KEEP

SETS_TRIED_FIRST = 200


def twins(inquiry: QueryContext, name: Any, ends_at: float) -> Twins:
    """Seek the two. Linked columns follow, and are no difference.

    Raises
    ------
    DisagreementError
        If the user's model contradicts the search.
    """
    column = inquiry.column(name)
    name = inquiry.table.columns[column].name
    undecided = Twins(inquiry.scope, name, inquiry.labels[name], holds=None)
    if inquiry.scope.false_premise:
        inquiry.versions([], None)
        return undecided
    with closing(search_deadline(inquiry, ends_at)) as deadline:
        search = inquiry.subject.searcher.start(inquiry.row, inquiry.target, deadline)
        try:
            pair, proved = _pair(inquiry, search, column, deadline)
        except OutOfTimeError:
            return replace(undecided, out_of_time=True)
        if pair:
            shown = inquiry.versions(pair, search.rules)
            return replace(undecided, holds=True, shown=shown, vacuous=False)
        if not proved:
            return undecided
        return replace(undecided, holds=False, vacuous=any_way(inquiry, deadline)[1])


def _pair(
    inquiry: QueryContext, search: Search, column: int, deadline: Deadline
) -> tuple[list[Change], bool]:
    """At least one of the two changes the column. Of two minimal ones, both do."""
    changed = Lookup("changed", inquiry.table.columns[column].name)
    stream = Stream(inquiry, changed, deadline, one_per_set=False)
    low, high = stream.sought.rules.limits[column]
    new_values = high - low + 1 - (low <= inquiry.row.positions[column] <= high)
    if new_values < 1 + (inquiry.among != "all"):
        return [], True
    for one in _likely(inquiry, changed, deadline):
        if other := _twin(inquiry, search, one, column):
            return [one, other], True
    seen: dict[Change, Change] = {}
    for one in stream.changes:
        other = _twin(inquiry, search, one, column)
        # An opaque search may only sample the column, whereas the stream leaves nothing out.
        other = other or seen.setdefault(_with(inquiry, one, column, KEEP), one)
        if other != one:
            return [one, other], True
    return [], stream.ways.proved


def _likely(inquiry: QueryContext, changed: Lookup, deadline: Deadline) -> Iterator[Change]:
    """Yield a few varied ways, as going through all of even one set of columns may never end."""
    if inquiry.among == "all":
        # Mostly a way that leaves the column alone can bear some change to it.
        for condition in (Apply("not", (changed,)), changed):
            yield from filter(None, [Ways(inquiry, condition, deadline).first()])
    yield from islice(filter(None, Ways(inquiry, changed, deadline).changes()), SETS_TRIED_FIRST)


def _twin(inquiry: QueryContext, search: Search, one: Change, column: int) -> Change | None:
    """Return a change that hits with the row's own value in the column, or else another one."""
    own = int(inquiry.row.positions[column])
    at = dict(zip(*one, strict=True)).get(column, own)
    restored = _with(inquiry, one, column, KEEP)
    if (
        at != own
        and inquiry.among == "all"
        and search.hits(as_points(inquiry.table, [restored]))[0]
    ):
        return restored
    moved = _with(inquiry, one, column, 0)
    (line,) = search.lines([moved], moved.columns.index(column))
    ends = np.concatenate([line.ravel(), line.mean(axis=1).astype(np.int64)])
    others = [position for position in ends.tolist() if position not in (at, own)]
    return _with(inquiry, one, column, others[-1]) if others else None


def _with(inquiry: QueryContext, change: Change, column: int, position: int) -> Change:
    point = as_points(inquiry.table, [change])
    point[0, column] = position
    return changes_at(point)[0]
