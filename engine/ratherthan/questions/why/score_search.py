"""Find each column's smallest contingency, and the one after which it tips the outcome most."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, islice, takewhile, tee
from typing import Any

import numpy as np

from ratherthan.arrays import Ints
from ratherthan.questions.why.contrast_search import ContrastSearch, Found
from ratherthan.rules.row import RowRules
from ratherthan.search.interface import Change, Search, TippingPoint, UnsettledError
from ratherthan.search.points import as_points, without_supersets
from ratherthan.tables.table import Table

CONTINGENCIES_TOGETHER = 1024
# Shares are sums of weights; this many digits hide the order in which they were added.
DIGITS = 12


@dataclass(slots=True)
class Evidence:
    """What is known of one column. A witness's size counts the column and its contingency."""

    smallest: TippingPoint | None = None  # shows x-Resp
    heaviest: TippingPoint | None = None  # shows Resp: at the least size with any share, the most
    no_witness_to: int = 0  # up to this size there is provably no witness
    no_share_to: int = 0  # nor, up to this one, a witness whose values have any weight
    heaviest_is_proved: bool = False

    def add(self, witness: TippingPoint) -> None:
        """Keep a witness where it beats what is known."""
        if self.smallest is None or _order(witness) < _order(self.smallest):
            self.smallest = witness
        if witness.share > 0 and (self.heaviest is None or _order(witness) < _order(self.heaviest)):
            self.heaviest = witness

    def scores(self, largest: int) -> dict[str, Any]:
        """Return x-Resp, Resp, their upper bounds and Counter. No witness is over `largest`."""
        smallest, heaviest = self.smallest, self.heaviest
        resp = round(heaviest.share / size_of(heaviest), DIGITS) if heaviest else 0.0

        def at_most(ruled_out_to: int) -> float:
            return 1 / (ruled_out_to + 1) if ruled_out_to < largest else 0.0

        return {
            "x_resp": 1 / size_of(smallest) if smallest else 0.0,
            "x_resp_at_most": at_most(self.no_witness_to),
            "resp": resp,
            "resp_at_most": resp if self.heaviest_is_proved else at_most(self.no_share_to),
            "counter": resp if heaviest and size_of(heaviest) == 1 else 0.0,
        }


def size_of(witness: TippingPoint) -> int:
    """Count the columns that a witness changes."""
    return len(witness.contingency.columns) + 1


def _order(witness: TippingPoint) -> tuple[int, float]:
    return size_of(witness), -witness.share


class ScoreSearch:
    """Evidence for every column that can alter the label."""

    def __init__(
        self, search: Search, columns: Sequence[int], table: Table, contrasts: ContrastSearch
    ) -> None:
        self._search, self._columns, self._contrasts = search, columns, contrasts
        self.evidence = {column: Evidence() for column in columns}
        self._by_size = sorted(contrasts.found, key=len)
        self._containing: dict[int, list[tuple[int, ...]]] = {column: [] for column in columns}
        self.unsettled: set[int] = set()
        self._shared: dict[int, Iterator[Ints]] = {}
        witnesses = {}
        for contrast in self._by_size:
            for dim, column in enumerate(contrast):
                if column not in witnesses and contrasts.found[contrast].has_no_needless_change:
                    witnesses[column] = _witness_within(contrasts.found[contrast], dim, table)
                self._containing[column].append(contrast)
        for column, witness in (
            _under(search.rules, witnesses) if search.rules else witnesses
        ).items():
            self.evidence[column].add(witness)
        # Below the smallest contrast nothing hits the target, so nothing tips it.
        nothing_to = min([contrasts.proved_to, *(len(columns) - 1 for columns in contrasts.found)])
        for evidence in self.evidence.values():
            evidence.no_witness_to = evidence.no_share_to = nothing_to

    def search(self) -> None:
        """Settle the scores, size by size, as deep as the contrasts went."""
        needed_first = sorted(self._columns, key=lambda column: not self._containing[column])
        for size in range(1, self._contrasts.depth + 1):
            for column in needed_first:
                evidence = self.evidence[column]
                settled = evidence.heaviest and size_of(evidence.heaviest) < size
                if not settled and evidence.no_share_to < size:
                    self._search_size(column, size, evidence)

    def _search_size(self, column: int, size: int, evidence: Evidence) -> None:
        # A proved contrast of one column already has all its values that hit.
        proved = size <= self._contrasts.proved_to
        batches = () if size == 1 and proved else self._contingencies(column, size - 1)
        for sets in batches:
            above = 0.0 if evidence.smallest and size_of(evidence.smallest) <= size else -1.0
            if evidence.heaviest and size_of(evidence.heaviest) == size:
                above = evidence.heaviest.share
            try:
                for witness in self._search.best_contingencies(column, sets, above):
                    evidence.add(witness)
            except UnsettledError:
                self.unsettled.add(column)
                break
        if not proved or column in self.unsettled:
            return
        if evidence.smallest is None or size_of(evidence.smallest) > size:
            evidence.no_witness_to = size
        if evidence.heaviest is None or size_of(evidence.heaviest) > size:
            evidence.no_share_to = size
        else:
            evidence.heaviest_is_proved = True

    def _contingencies(self, column: int, size: int) -> Iterator[Ints]:
        """A witness hits the target, so its columns include those of some minimal contrast."""
        with_column = [each for each in self._containing[column] if len(each) <= size + 1]
        cores = [tuple(other for other in each if other != column) for each in with_column]
        yield from _supersets(cores, size, [other for other in self._columns if other != column])
        if () in cores:
            return
        # The sets that hold a whole contrast are the same for every column, so they are kept.
        if size not in self._shared:
            smaller = takewhile(lambda each: len(each) <= size, self._by_size)
            self._shared[size] = _supersets(smaller, size, self._columns)
        self._shared[size], batches = tee(self._shared[size])
        yield from without_supersets(batches, [(column,), *cores])


def _supersets(
    cores: Iterable[tuple[int, ...]], size: int, columns: Sequence[int]
) -> Iterator[Ints]:
    """Yield batches of the sets of `size` of the `columns` that hold one of the `cores`."""

    def each_once() -> Iterator[tuple[int, ...]]:
        seen = set()
        for core in cores:
            spare = (other for other in columns if other not in core)
            for extra in combinations(spare, size - len(core)) if len(core) < size else [()]:
                grown = tuple(sorted(core + extra)) if extra else core
                if grown not in seen:
                    seen.add(grown)
                    yield grown

    sets = each_once()
    while batch := list(islice(sets, CONTINGENCIES_TOGETHER)):
        yield np.array(batch, dtype=np.int64).reshape(len(batch), size)


def _witness_within(found: Found, dim: int, table: Table) -> TippingPoint:
    """Each column of a minimal contrast tips it, with the rest as its contingency."""
    columns, positions = found.box.change
    rest = Change(columns[:dim] + columns[dim + 1 :], positions[:dim] + positions[dim + 1 :])
    return TippingPoint(rest, positions[dim], table.columns[columns[dim]].weigh(found.runs[dim]))


def _under(rules: RowRules, witnesses: dict[int, TippingPoint]) -> dict[int, TippingPoint]:
    """Keep the witnesses whose contingency is allowed, and weigh them among the allowed values."""
    points = as_points(rules.book.table, [witness.contingency for witness in witnesses.values()])
    kept = {}
    for (column, witness), point, allowed in zip(
        witnesses.items(), points, rules.allows(points), strict=True
    ):
        if allowed:
            (share,) = rules.shares(point[None], column, np.array([witness.share])).tolist()
            kept[column] = witness._replace(share=share)
    return kept
