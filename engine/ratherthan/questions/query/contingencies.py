"""List a column's contingency sets that are minimal under inclusion, smallest first."""

from contextlib import closing
from typing import Any

from ratherthan.arrays import Ints
from ratherthan.questions.query.conditional import sets_holding
from ratherthan.questions.query.context import QueryContext
from ratherthan.questions.query.result import Contingencies, Contingency
from ratherthan.questions.query.some_or_every import search_deadline
from ratherthan.questions.recheck import confirm
from ratherthan.search.deadline import OutOfTimeError
from ratherthan.search.interface import Search, TippingPoint, UnsettledError
from ratherthan.search.points import as_points, changes_at, without_supersets


def contingencies(
    context: QueryContext, name: Any, max_changes: int, ends_at: float
) -> Contingencies:
    """Find those of up to `max_changes` changes, the column's included, or else the smallest."""
    column, table = context.column(name), context.table
    name, rules = table.columns[column].name, None
    found, out_of_time = _Sets(column, list(context.model.searched_columns)), False
    if not context.scope.false_premise:
        with closing(search_deadline(context, ends_at)) as deadline:
            search = context.question.start(deadline)
            rules, deadline.found = search.rules, lambda: len(found.points)
            try:
                found.search(search, max_changes)
            except OutOfTimeError:
                out_of_time = True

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
        exact=found.exact and not (out_of_time or context.scope.false_premise),
        complete=found.complete,
        out_of_time=out_of_time,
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
