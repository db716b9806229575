"""Find the smallest contingency after which a group tips the outcome, and the one that tips most.

Sizes are ruled out by the search for the cheapest hit, in which only columns outside the group
cost anything. Contingencies are all tried where they are few, and else the likeliest are.
"""

import math
from collections.abc import Sequence
from contextlib import suppress
from itertools import combinations, islice

import numpy as np

from ratherthan.arrays import Floats, Ints
from ratherthan.errors import QuestionError
from ratherthan.questions.question import Question
from ratherthan.questions.why.score_search import Evidence, size_of
from ratherthan.rules.book import RuleBook
from ratherthan.rules.row import RowRules, rules_for_row
from ratherthan.search.deadline import Deadline
from ratherthan.search.efforts import TIE_BREAK, Efforts, Incumbent
from ratherthan.search.guess import drop_needless_positions
from ratherthan.search.interface import Change, TippingPoint, UnsettledError
from ratherthan.search.opaque.grids import COARSE_ROWS, PROVED_ROWS, rows_by_size
from ratherthan.search.points import as_points, changes_at
from ratherthan.tables.columns import KEEP
from ratherthan.tables.table import Row

# The sets of one size whose contingencies are tried, where not all can be.
MOST_SETS = 200
MOST_VALUES = 2_000_000


class _Outsiders(Efforts):
    """Counts the changed columns that lie outside a group."""

    def __init__(self, book: RuleBook, row: Row, members: Sequence[int]) -> None:
        super().__init__(book, row)
        self._members = members

    def of(self, index: int, positions: Ints) -> Floats:
        price = TIE_BREAK if index in self._members else 1.0
        return np.where(super().of(index, positions) > 0, price, 0.0)


class _FirstHit(Incumbent):
    """Ends the search as soon as it is offered a hit."""

    def offer(self, points: Ints) -> None:
        super().offer(points)
        self.ceiling = 0.0


class GroupContingencies:
    """One group's `evidence`. A tipping point's `position` is a place in `changes`."""

    def __init__(self, question: Question, members: list[int]) -> None:
        model, row, self.members = question.model, question.row, members
        self._table, self._rules = model.table, RowRules(model.rulebook, row)
        self._deadline = Deadline(math.inf)
        self._efforts = _Outsiders(model.rulebook, row, members)
        self._cheapest = model.searcher.start_cheapest(
            question.target, self._efforts, self._deadline
        )
        self._search = self._cheapest.start(rules_for_row(model.rulebook, row))
        self._columns = [c for c in model.searched_columns if self._rules.is_free[c]]
        self._moving = [c for c in members if self._rules.is_free[c]]
        self._outside = [c for c in self._columns if c not in members]
        self.changes: list[Change] = []
        self.evidence, self.is_settled = Evidence(), False
        # The size of the largest witness, the group counting as one column.
        self.largest = len(self._outside) + 1 if {*members} & {*self._columns} else 0

    def close(self) -> None:
        self._deadline.close()

    def search(self, max_changes: int, ends_at: float) -> None:
        """Settle the scores, size by size."""
        self._deadline.postpone(ends_at)
        evidence, deepest, hit = self.evidence, min(max_changes, self.largest), None
        real = self._real_values() if deepest else None
        for size in range(1, deepest + 1):
            if hit is None:
                first = _FirstHit(self._efforts, self._deadline)
                asked = self._search, self._rules, self._columns, first
                is_searched, hit = self._cheapest.search_below(*asked, size - 0.5), first.point
                if is_searched and hit is None and self._search.proves(size):
                    evidence.no_witness_to = evidence.no_share_to = size
                    continue
            assert real is not None
            weighed, tried = self._try_size(size - 1, hit, *real)
            is_tipped = evidence.smallest and size_of(evidence.smallest) <= size
            evidence.no_witness_to += tried and not is_tipped and evidence.no_witness_to == size - 1
            is_known = weighed and evidence.no_share_to == size - 1
            if evidence.heaviest:
                evidence.heaviest_is_proved = is_known
                break
            evidence.no_share_to += is_known
        least = size_of(evidence.smallest) - 1 if evidence.smallest else deepest
        is_weighed = evidence.heaviest_is_proved or evidence.no_share_to == deepest
        self.is_settled = is_weighed and evidence.no_witness_to == least

    def _try_size(
        self, size: int, hit: Ints | None, real: Ints, weights: Floats
    ) -> tuple[bool, bool]:
        """Say whether every contingency was tried with the real values, and with all values."""
        count = rows_by_size([len(self._axis(column)) for column in self._outside], size)[size]
        if hit is not None:
            own = self._table.unchanged()
            own[0, self._moving] = hit[self._moving]
            real, weights = np.concatenate([real, own]), np.append(weights, 0.0)
        is_listed = size == 0 or count * len(real) <= PROVED_ROWS
        contingencies = self._table.unchanged(0)
        if is_listed:
            contingencies = np.concatenate([*map(self._grid, combinations(self._outside, size))])
        self._weigh(contingencies if is_listed else self._edges(size, hit), real, weights)
        every = math.prod(len(self._axis(column)) + 1 for column in self._moving)
        is_whole = is_listed and count * every <= PROVED_ROWS
        if is_listed and not self.evidence.smallest:
            # Combinations that no row has may still tip it.
            if is_whole:
                self._weigh(contingencies, self._grid(self._moving, KEEP), np.zeros(every))
            else:
                self._edges(size, hit)
        proves = is_listed and self._search.proves(0)
        return proves, proves and is_whole

    def _edges(self, size: int, hit: Ints | None) -> Ints:
        """Return the contingency of a hit, and those after which one column tips the most."""
        core = [] if hit is None else [c for c in self._outside if hit[c] != KEEP]
        edges = [Change(tuple(core), tuple(hit[core].tolist()))] if hit is not None else []
        core = core if size > 1 else []
        rest = combinations((c for c in self._outside if c not in core), size - len(core))
        sets = [sorted([*core, *more]) for more in islice(rest, MOST_SETS)]
        for column in {*self._moving} & {*self._columns}:
            with suppress(UnsettledError):
                for point in self._search.best_contingencies(
                    column, np.array(sets, np.int64), -1.0
                ):
                    self._add(point.contingency, Change((column,), (point.position,)), 0.0)
                    edges.append(point.contingency)
        return as_points(self._table, list(dict.fromkeys(edges)))

    def _weigh(self, contingencies: Ints, values: Ints, weights: Floats) -> None:
        """Try values of the group after each contingency that is allowed and misses."""
        rules, search, weighty = self._rules, self._search, weights > 0
        contingencies = contingencies[rules.allows(contingencies) & ~search.hits(contingencies)]
        step = max(COARSE_ROWS // max(len(values), 1), 1)
        for first in range(0, len(contingencies) if len(values) else 0, step):
            batch = contingencies[first : first + step]
            points = np.maximum(batch[:, None], values).reshape(-1, values.shape[1])
            hits = search.hits(points).reshape(len(batch), -1)
            allowed = rules.allows(points).reshape(hits.shape) @ weights
            shares = np.where(hits.any(axis=1), hits @ weights / np.maximum(allowed, 1e-300), -1)
            if shares[best := shares.argmax()] >= 0:
                hitting = values[hits[best] & (weighty | (shares[best] == 0))]
                change = self._fewest(batch[best], hitting)
                self._add(changes_at(batch[[best]])[0], change, min(float(shares[best]), 1.0))

    def _fewest(self, contingency: Ints, values: Ints) -> Change:
        """Return the values that change the fewest columns, less whatever is not needed."""
        fewest = values[[(values != KEEP).sum(axis=1).argmin()]]
        return drop_needless_positions(
            lambda at: self._search.hits(np.maximum(contingency, at)), fewest
        )[0]

    def _add(self, contingency: Change, change: Change, share: float) -> None:
        self.evidence.add(TippingPoint(contingency, len(self.changes), share))
        self.changes.append(change)

    def _grid(self, columns: Sequence[int], *also: int) -> Ints:
        """Return every combination of the columns' other positions, and of those in `also`."""
        points = self._table.unchanged()
        for column in columns:
            axis = np.append(np.array(also, np.int64), self._axis(column))
            points = _crossed(points, column, axis)
        return points

    def _axis(self, column: int) -> Sequence[int] | Ints:
        """Return a column's other positions; of those that nothing tells apart, only one."""
        book, (low, high) = self._rules.book, self._rules.limits[column].tolist()
        axis: Sequence[int] | Ints = range(low, high + 1)
        if column not in book.moving_columns:
            axis = self._cheapest.distinct_positions(column, low, high)
        own = self._rules.row.positions[column]
        return axis if len(axis) > PROVED_ROWS else np.array(axis)[np.array(axis) != own]

    def _real_values(self) -> tuple[Ints, Floats]:
        """Return the group's combinations in the table, and how many rows have each.

        A column with weights of the user's takes its values by those, whatever the others are.
        """
        table, row = self._table, self._rules.row
        weighted = [c for c in self._moving if table.columns[c].key in table.weights]
        counted = [c for c in self._moving if c not in weighted]
        found = np.zeros((len(table.data), len(counted)), np.int64)
        is_usable = np.ones(len(found), bool)
        for slot, index in enumerate(counted):
            found[:, slot] = table.columns[index].positions
            own = row.values[index]
            is_own = table.data.iloc[:, index].isin(
                [] if table.columns[index].is_blank(own) else [own]
            )
            is_usable &= (found[:, slot] != KEEP) | is_own.to_numpy()
        distinct, counts = np.unique(found[is_usable], axis=0, return_counts=True)
        points, weights = table.unchanged(len(distinct)), counts.astype(float)
        points[:, counted] = distinct
        for index in weighted:
            column = table.columns[index]
            if len(points) * len(column.weighted) > MOST_VALUES:
                raise QuestionError(
                    f"The weights of {column.name!r} give its group too many values."
                )
            points = _crossed(points, index, column.weighted)
            weights = np.outer(weights, np.diff(column.weight_before)).ravel()
        return np.where(points == row.positions, KEEP, points), weights


def _crossed(points: Ints, column: int, axis: Ints) -> Ints:
    crossed = np.repeat(points, len(axis), axis=0)
    crossed[:, column] = np.tile(axis, len(points))
    return crossed
