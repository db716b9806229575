"""List a column's contingency sets that are minimal under inclusion, smallest first."""

from contextlib import closing
from typing import Any

from ratherthan.arrays import Ints
from ratherthan.questions.query.conditional import sets_holding
from ratherthan.questions.query.context import QueryContext
from ratherthan.questions.query.result import Contingencies, Contingency
from ratherthan.questions.query.some_or_every import search_deadline
from ratherthan.questions.query.ways import fresh
from ratherthan.questions.recheck import DisagreementError
from ratherthan.search.deadline import OutOfTimeError
from ratherthan.search.interface import Search, TippingPoint, UnsettledError
from ratherthan.search.points import as_points, changes_at


def contingencies(
    inquiry: QueryContext, name: Any, max_changes: int, ends_at: float
) -> Contingencies:
    """Find those of up to `max_changes` changes, the column's own included, or else the smallest.

    Raises
    ------
    DisagreementError
        If the user's model contradicts the search.
    """
    column, searcher, table = inquiry.column(name), inquiry.subject.searcher, inquiry.table
    name, rules = table.columns[column].name, None
    found, out_of_time = _Sets(column, list(searcher.columns)), False
    if not inquiry.scope.false_premise:
        with closing(search_deadline(inquiry, ends_at)) as deadline:
            search = searcher.start(inquiry.row, inquiry.target, deadline)
            rules, deadline.found = search.rules, lambda: len(found.tips)
            try:
                found.search(search, max_changes)
            except OutOfTimeError:
                out_of_time = True

    before = as_points(table, [tip.contingency for tip in found.tips])
    if len(before):
        frame = rules.frame(before) if rules else table.frame(before, inquiry.row)
        if any(map(inquiry.target.includes, inquiry.subject.classifier.labels(frame).tolist())):
            raise DisagreementError
    before[:, column] = [tip.position for tip in found.tips]
    versions = inquiry.versions(changes_at(before), rules)
    return Contingencies(
        scope=inquiry.scope,
        column=name,
        label=inquiry.labels[name],
        minimal=tuple(Contingency(name, version) for version in versions),
        proved_to=found.proved_to,
        exact=found.exact and not (out_of_time or inquiry.scope.false_premise),
        complete=found.complete,
        out_of_time=out_of_time,
    )


class _Sets:
    """Sizes count the column too. `complete` says that no larger set is minimal."""

    def __init__(self, column: int, columns: list[int]) -> None:
        self._column, self._columns = column, columns
        self.tips: list[TippingPoint] = []
        self.proved_to, self.exact, self.complete = 0, True, False

    def search(self, search: Search, max_changes: int) -> None:
        column, free = self._column, self._columns
        size, smaller = 1, list[tuple[int, ...]]()
        while column in free and size <= len(free):
            if size > max_changes and self.tips:
                return
            known = len(self.tips)
            for sets in fresh(sets_holding(search, size, free, [column]), smaller):
                for others in sets[sets != column].reshape(len(sets), size - 1):
                    self._try(search, others)
            self.exact &= search.proves(size)
            self.proved_to += self.exact
            if not self.exact:
                return  # from here on, nothing could be shown to be minimal
            new = [tip.contingency.columns for tip in self.tips[known:]]
            if new == [()]:
                break
            free = [other for other in free if (other,) not in new]
            smaller += new * (size > 2)
            size += 1
        self.complete = True

    def _try(self, search: Search, others: Ints) -> None:
        try:
            tip = next(search.best_contingencies(self._column, others[None], -1.0), None)
        except UnsettledError:
            tip, self.exact = None, False
        self.tips += [tip] if tip else []
