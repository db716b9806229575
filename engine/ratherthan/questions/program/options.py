"""Choose the values that a program offers for each column, and write the rules over them."""

import copy
import math
from collections.abc import Iterator, Sequence

import numpy as np

from ratherthan.arrays import Array, Bools, Ints
from ratherthan.errors import QuestionError
from ratherthan.language import Expression, names
from ratherthan.loaded_model import LoadedModel
from ratherthan.questions.program.axes import Axis, axis_of, body, boxes, comment, rule, terms
from ratherthan.rules.book import Link
from ratherthan.rules.following import Followed
from ratherthan.rules.reader import N_CHANGES
from ratherthan.rules.row import RowRules
from ratherthan.tables.columns import KEEP
from ratherthan.tables.table import Row

# A number column with more values than this is offered in part.
MOST_VALUES = 250
MOST_COMBINATIONS = 1_000_000


class ProgramOptions:
    """One axis for each column. `thinned` lists those whose options may miss a counterfactual."""

    def __init__(self, model: LoadedModel, row: Row) -> None:
        self._book, self._row, self._searcher = model.rulebook, row, model.searcher
        self._columns = model.table.columns
        self._names = terms(column.name for column in self._columns)
        self.rules = RowRules(self._book, row)
        self.stretched: list[str] = []
        self.thinned: list[str] = []
        self.axes = [self._axis(c, self._offered(c)) for c in range(len(self._columns))]
        self.linked: dict[int, tuple[Link, Ints]] = {}
        for link in self._book.links:
            if link.column is not None:
                self._follow(link, link.column)
        self.free = [index for index in range(len(self.axes)) if index not in self.linked]

    def points(self, picks: Ints) -> Ints:
        """Turn lines of options, one for every column, into positions. Links are left to follow."""
        points = np.full(picks.shape, KEEP)
        for index in self.free:
            axis, picked = self.axes[index], picks[:, index]
            points[:, index] = np.where(picked == axis.own, KEEP, axis.positions[picked])
        return points

    def sample(self, count: int) -> Ints:
        """Return all lines of options if there are at most `count`, or else that many."""
        sizes = [len(a.positions) if c in self.free else 1 for c, a in enumerate(self.axes)]
        if math.prod(sizes) <= count:
            picks = np.column_stack(np.unravel_index(np.arange(math.prod(sizes)), sizes))
        else:
            # From near the row to far from it.
            random = np.random.default_rng(0)
            is_kept = random.random((count, len(sizes))) < random.random((count, 1))
            anywhere = random.integers(0, sizes, is_kept.shape)
            picks = np.where(is_kept, [axis.own for axis in self.axes], anywhere)
        for index, (link, grid) in self.linked.items():
            picks[:, index] = grid[tuple(picks[:, sorted(link.sources)].T)]
        return picks[self.rules.allows(self.points(picks))]

    def constraints(self) -> Iterator[str]:
        """Write the links and the forbidden combinations."""
        for link in self._book.links:
            yield comment(str(link.rule))
            sources = sorted(link.sources)
            if link.column is not None:
                axis = self.axes[link.column]
                for masks, option in boxes(self.linked[link.column][1]):
                    head = f"value({axis.name}, {axis.terms[option]})"
                    yield rule(head, body([self.axes[c] for c in sources], masks))
            yield from self._forbidding(sources, None)
        for user_rule, test in self._book.conditions:
            yield comment(str(user_rule))
            counts = self._book.counts_changes and N_CHANGES in names(test)
            for count in range(len(self.free) + 1) if counts else [None]:
                yield from self._forbidding(sorted(self._book.moved_by(test)), test, count)

    def _forbidding(
        self, columns: list[int], test: Expression | None, count: int | None = None
    ) -> Iterator[str]:
        counted = [] if count is None else [f"n_changes({count})"]
        for masks, is_allowed in boxes(self._judge(columns, test, count or 0)[1]):
            if not is_allowed:
                yield rule("", body([self.axes[c] for c in columns], masks) + counted)

    def _judge(
        self, columns: Sequence[int], test: Expression | None = None, count: int = 0
    ) -> tuple[Followed, Bools]:
        """Apply one condition, and the links that read only `columns`, to all their options."""
        shape = [len(self.axes[index].positions) for index in columns]
        if math.prod(shape) > MOST_COMBINATIONS:
            listed = ", ".join(repr(self._columns[index].name) for index in columns)
            raise QuestionError(
                f"A rule on {listed} spans {math.prod(shape):,} combinations of values, and a "
                f"program lists at most {MOST_COMBINATIONS:,}. Narrow their ranges."
            )
        book = copy.copy(self._book)
        book.conditions = [] if test is None else [(None, test)]
        book.links = [link for link in book.links if link.sources <= set(columns)]
        grids = np.ix_(*(self.axes[index].positions for index in columns))
        positions = dict(zip(columns, grids, strict=True))
        return RowRules(book, self._row).judge_positions(positions, shape, count)

    def _follow(self, link: Link, index: int) -> None:
        """Offer what a link can give. To trees, one value of each cell stands for the rest."""
        followed, is_possible = self._judge(sorted(link.sources))
        own = self._row.positions[index]
        places: Array = np.full(is_possible.shape, own)
        if link in followed:
            values, is_set_off = followed[link]
            given = self.rules.place(index, values)
            if (starts := self._searcher.cell_starts(index)) is not None:
                given = starts[starts.searchsorted(given, side="right") - 1]
            places = np.where(is_set_off & is_possible, given, own)
        self.axes[index] = axis = self._axis(index, np.unique(places))
        self.linked[index] = link, axis.positions.searchsorted(places)

    def _offered(self, index: int) -> Ints:
        column, (low, high) = self._columns[index], self.rules.limits[index].tolist()
        if high - low < MOST_VALUES or not column.is_numeric:
            return np.arange(low, high + 1)
        nearest = []
        if (starts := self._searcher.cell_starts(index)) is not None:
            edges = np.unique(np.clip([*starts, column.size], low, high + 1))
            own = self._row.positions[index]
            # A change within the row's own cell can matter to a user's constraint.
            edges = np.union1d(edges, [own, own + 1]) if own != KEEP else edges
            runs = np.column_stack([edges[:-1], edges[1:] - 1])
            nearest = [column.nearest(run[None], self._row.values[index]) for run in runs]
            if index not in self._book.coupled_columns:
                self.stretched.append(column.name)
                return np.array(nearest)
        self.thinned.append(column.name)
        return np.array([*nearest, *np.linspace(low, high, MOST_VALUES).round()], np.int64)

    def _axis(self, index: int, positions: Ints) -> Axis:
        own = self._row.values[index], int(self._row.positions[index])
        return axis_of(self._columns[index], self._names[index], positions, *own)
