"""Find the decisive sets of one direction of a comparison, and each difference's x-Resp."""

import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache
from typing import TypeVar

import numpy as np

from ratherthan.arrays import Bools, Ints
from ratherthan.search.deadline import OutOfTimeError
from ratherthan.search.guess import drop_needless_positions
from ratherthan.search.opaque.row_pairs import RowPairSearch
from ratherthan.search.row_pair import COPY, mixed_points, sets_of

Set = tuple[int, ...]
T = TypeVar("T")

# Shares of the time by which the table of all mixtures, the guesses and the sets must be done.
TABLE_ENDS, GUESSES_END, SETS_END = 0.5, 0.7, 0.85
# Every set is re-checked on the model, so only this many are listed for each second of budget.
# A list that is found size by size is rarely complete once it is long, so it is cut sooner.
TABULATED_A_SECOND, LISTED_A_SECOND = 2000, 100
# Sets tried beyond the sizes that `why` would search. A count, so that answers repeat.
TRIED_A_SECOND = 2000
WHY_DEPTH = 3
# Any set that is still to be found lies within one of some supersets. A few are searched in turn,
# and more than that as their union.
MOST_SUPERSETS, FEW_SUPERSETS = 256, 8
GUESSES = 12
JUDGED_TOGETHER = 65_536


class DecisiveSets:
    """What is known of the subset-minimal sets of columns that hit when copied.

    A column's *witness* is a set that hits, and that misses when the column is left out. A
    forbidden mixture does neither.
    """

    def __init__(self, search: RowPairSearch, budget: float) -> None:
        # Rounded, so that the moment at which the budget was read does not alter the lists.
        self._seconds = min(max(round(budget, 1), 0.5), 1000)
        self._search, self._pair = search, search.pair
        self._columns = sorted({*search.columns, *search.pair.coupled_columns})
        self.sets: list[Set] = []
        self.witnesses: dict[int, Set] = {}
        self.out_of_time = False
        self._tried = 0
        self._guesses = self._pair.copying([])
        self.table: Bools | None = None
        # Up to these sizes every set is listed, and every column's smallest witness is known.
        self.proved_to = self._witnesses_proved_to = 0

    @property
    def is_complete(self) -> bool:
        return self.proved_to >= len(self._columns)

    def x_resp(self, column: int) -> tuple[float, float]:
        """Return the score that a witness shows, and the greatest that is not ruled out."""
        shown = 1 / len(self.witnesses[column]) if column in self.witnesses else 0.0
        is_open = column in self._columns and self._witnesses_proved_to < len(self._columns)
        return shown, max(shown, 1 / (self._witnesses_proved_to + 1)) if is_open else shown

    def search(self, ends_at: float, mirror: "DecisiveSets | None" = None) -> None:
        """Find all. `mirror` is the other direction, if that hits just where this misses."""
        deadline, began = self._search.deadline, time.monotonic()
        if not self._columns:
            return
        if mirror and mirror.table is not None and mirror._columns == self._columns:
            self.table = ~mirror.table[::-1]
        else:
            deadline.postpone(began + TABLE_ENDS * (ends_at - began))
            self.table = self._tabulate()
        if self.table is not None:
            self._read_table(self.table, int(TABULATED_A_SECOND * self._seconds))
            return
        for share, step in (
            (GUESSES_END, self._guess),
            (SETS_END, self._list_by_size),
            (1, self._find_witnesses),
        ):
            deadline.postpone(began + share * (ends_at - began))
            try:
                step()
            except OutOfTimeError:
                self.out_of_time = True

    def _tabulate(self) -> Bools | None:
        if 1 << len(self._columns) <= self._search.most_tabulated:
            with suppress(OutOfTimeError):
                return self._search.tabulate(self._columns)
        return None

    def _read_table(self, table: Bools, most_sets: int) -> None:
        """Read everything off the labels of all mixtures, held as the bits of one integer.

        Bit n stands for the mixture that copies the columns whose bits are set in n, so a shift by
        `1 << bit` adds that column to every mixture that lacks it.
        """
        columns, allowed = self._columns, self._allowed()
        hits, misses = _as_bits(table & allowed), _as_bits(~table & allowed)
        lacking, of_size = _patterns(len(columns))
        covered, padded = hits, 0
        for bit, without in enumerate(lacking):
            covered |= (covered & without) << (1 << bit)
        for bit, without in enumerate(lacking):
            padded |= (covered & without) << (1 << bit)
        minimal = _numbers(hits & ~padded, len(table))
        sizes = (minimal[:, None] >> np.arange(len(columns)) & 1).sum(axis=1)
        order = np.argsort(sizes, kind="stable")
        self.sets = sets_of(self._pair.numbered(columns, minimal[order[:most_sets]]))
        self.proved_to = self._witnesses_proved_to = len(columns)
        if len(order) > most_sets:
            self.proved_to = int(sizes[order[most_sets]]) - 1
        for bit, without in enumerate(lacking):
            witnesses = hits & (without & misses) << (1 << bit)
            if witnesses:
                number = (
                    next(filter(None, (witnesses & layer for layer in of_size))).bit_length() - 1
                )
                self.witnesses[columns[bit]] = tuple(
                    c for b, c in enumerate(columns) if number >> b & 1
                )

    def _allowed(self) -> Bools:
        """Say which of all the mixtures are allowed, asking only about the columns that matter."""
        coupled_columns, count = self._pair.coupled_columns, len(self._columns)
        numbers = np.arange(1 << len(coupled_columns))
        parts = np.array_split(numbers, 1 + len(numbers) // JUDGED_TOGETHER)
        allowed = [self._pair.allows(self._pair.numbered(coupled_columns, part)) for part in parts]
        shape = [2 if column in coupled_columns else 1 for column in reversed(self._columns)]
        return np.broadcast_to(np.concatenate(allowed).reshape(shape), (2,) * count).ravel()

    def _list_by_size(self) -> None:
        """List sets size by size, until there can be no other."""
        supersets = [frozenset(self._columns)]
        open_supersets: set[frozenset[int]] = set()
        for size in range(1, len(self._columns) + 1):
            supersets = [
                superset
                for superset in supersets
                if len(superset) >= size
                and (superset in open_supersets or self._search.may_hit(sorted(superset)))
            ]
            open_supersets = set(supersets)
            if not supersets:
                self.proved_to = len(self._columns)
            if not supersets or not self._search.proves(size):
                return
            smaller = len(self.sets)
            searched = (
                supersets if len(supersets) <= FEW_SUPERSETS else [frozenset().union(*supersets)]
            )
            if not self._list_size(size, searched):
                return
            self.proved_to = size
            supersets = supersets_without(supersets, self.sets[smaller:], MOST_SUPERSETS)

    def _list_size(self, size: int, supersets: list[frozenset[int]]) -> bool:
        """Add the sets of one size, and say whether all of them fitted."""
        smaller = self._pair.copying(self.sets).T.astype(np.float32)
        listed, is_extra = set(self.sets), bool(self.sets) and size > WHY_DEPTH
        for superset in supersets:
            if is_extra and not self._spend(self._search.cost(size, len(superset))):
                return False
            for sets in self._search.candidates(size, sorted(superset)):
                if is_extra and not self._spend(len(sets)):
                    return False
                copied = self._copying(sets)
                copied = copied[~(~copied @ smaller == 0).any(axis=1)]
                for columns in sets_of(copied[self._hits(copied)]):
                    if columns not in listed:
                        if len(listed) >= LISTED_A_SECOND * self._seconds:
                            return False
                        listed.add(columns)
                        self.sets.append(columns)
        return True

    def _guess(self) -> None:
        """In case no set is found, copy everything and then undo all that is not needed."""
        whole = self._pair.copying([self._columns])
        points = mixed_points(whole[self._hits(whole)].repeat(GUESSES, axis=0))
        try:
            drop_needless_positions(lambda points: self._hits(points == COPY), points)
        finally:  # they still hit, however far that got
            self._guesses = points == COPY

    def _find_witnesses(self) -> None:
        """Take witnesses from the sets, then look for smaller ones among all that hit."""
        # Without one of its columns, a minimal set misses unless it is forbidden.
        missing = self._pair.allows if self.sets else self._misses
        if not self.sets:
            for columns in sorted(sets_of(self._guesses), key=len):
                if not any(set(smaller) <= set(columns) for smaller in self.sets):
                    self.sets.append(columns)
        self._take_witnesses(self._pair.copying(self.sets), self._columns, missing)
        if self.is_complete and not self.sets:
            self._witnesses_proved_to = len(self._columns)
        self._witnesses_proved_to = max(
            self._witnesses_proved_to, min([self.proved_to, *map(len, self.sets[:1])])
        )
        self._tried = 0
        for size in range(self._witnesses_proved_to + 1, len(self._columns) + 1):
            wanted = [
                c for c in self._columns if c not in self.witnesses or len(self.witnesses[c]) > size
            ]
            if not wanted or not self._search.proves(size):
                return
            if not self._spend(self._search.cost(size, len(self._columns))):
                return
            for sets in self._search.candidates(size, self._columns):
                if not self._spend(len(sets)):
                    return
                copied = self._copying(sets)
                copied = copied[copied[:, wanted].any(axis=1)]
                self._take_witnesses(copied[self._hits(copied)], wanted, self._misses)
                wanted = [c for c in wanted if len(self.witnesses.get(c, ())) != size]
            self._witnesses_proved_to = size

    def _hits(self, copied: Bools) -> Bools:
        return self._search.hits(copied) & self._pair.allows(copied)

    def _misses(self, copied: Bools) -> Bools:
        return ~self._search.hits(copied) & self._pair.allows(copied)

    def _take_witnesses(
        self, hitting: Bools, columns: list[int], missing: Callable[[Bools], Bools]
    ) -> None:
        """Give each column the first of these mixtures that is `missing` without it."""
        lines, places = np.nonzero(hitting[:, columns])
        left_out, restored = np.array(columns, dtype=np.int64)[places], hitting[lines]
        restored[np.arange(len(lines)), left_out] = False
        misses = missing(restored)
        found, first = np.unique(left_out[misses], return_index=True)
        self.witnesses |= zip(found.tolist(), sets_of(hitting[lines[misses][first]]), strict=True)

    def _spend(self, sets: int) -> bool:
        self._tried += sets
        return self._tried <= TRIED_A_SECOND * self._seconds

    def _copying(self, sets: Ints) -> Bools:
        copied = np.zeros((len(sets), len(self._pair.columns)), dtype=bool)
        np.put_along_axis(copied, sets, True, axis=1)
        return copied


def supersets_without(
    supersets: list[frozenset[T]], sets: Sequence[tuple[T, ...]], most: int
) -> list[frozenset[T]]:
    """Shrink the supersets, within one of which any further minimal set lies, to exclude `sets`.

    Sets that would make more than `most` supersets are left in.
    """
    for columns in sets:
        spared = [superset for superset in supersets if not superset.issuperset(columns)]
        parts = [
            superset - {c}
            for superset in supersets
            if superset.issuperset(columns)
            for c in columns
        ]
        if len(spared) + len(parts) > most:
            break
        supersets = spared + [
            part for part in parts if not any(part <= superset for superset in spared)
        ]
    return supersets


@cache
def _patterns(count: int) -> tuple[list[int], list[int]]:
    """Return, as bits by mixture number, those that lack each column and those of each size."""
    lacking: list[int] = []
    of_size = [1]
    for bit in range(count):
        half = 1 << bit
        lacking = [*(pattern | pattern << half for pattern in lacking), (1 << half) - 1]
        of_size = [
            low | high << half for low, high in zip([*of_size, 0], [0, *of_size], strict=True)
        ]
    return lacking, of_size


def _as_bits(flags: Bools) -> int:
    return int.from_bytes(np.packbits(flags, bitorder="little").tobytes(), "little")


def _numbers(bits: int, count: int) -> Ints:
    packed = np.frombuffer(bits.to_bytes(count // 8 + 1, "little"), dtype=np.uint8)
    return np.flatnonzero(np.unpackbits(packed, bitorder="little").view(bool))
