"""Cut the changes to some columns into boxes, on each of which the rules can be judged.

Problem
    The compiled searches know only boxes: a range of positions for each column. Rules may forbid
    combinations of values, and links make some columns follow others.
Method
    Interval arithmetic says whether the rules allow all, some or none of a box. A *part* is a box
    that they may allow. It is split only when a search needs it to be, where the verdict changes.
    Links are built into the model if their source's values can be listed. Otherwise a linked
    column may lie anywhere in its interval, and what the search finds must be checked.
Invariant
    A part's children cover every allowed change in it.
Cost
    At worst a part for each point. Parts are cached, and shared by all sets of columns.
"""

import itertools
from dataclasses import dataclass, field

import numpy as np

from ratherthan.arrays import Bools, Ints
from ratherthan.rules.boxes import assess
from ratherthan.rules.row import RowRules
from ratherthan.search.deadline import Deadline
from ratherthan.search.interface import BoxSearch
from ratherthan.search.runs import length, run, scan
from ratherthan.tables.columns import KEEP

# The lowest and highest position of each of some changed columns.
Ends = dict[int, tuple[int, int]]

# The pieces into which a round of `scan` cuts a run. The rules are much cheaper than the model.
RULE_FAN, MODEL_FAN = 256, 32
# The largest domain whose links are built into the model: as a rule, and when nothing else will do.
CHEAP_LINK_SIZE, MAX_LINK_SIZE = 100_000, 1_100_000
# The pieces of an even split.
PIECES = 4


@dataclass(slots=True)
class Part:
    """A box in which some change to `size` columns may be allowed, and where its links lie."""

    ends: Ends
    size: int
    is_allowed: bool  # throughout the box
    links: Ends  # the ranges of the linked columns that it moves
    is_unsettled: bool  # whether a linked value is empty in only some of the box
    # By the tipping column that the split was for, if any.
    children: dict[int | None, list["Part"]] = field(default_factory=dict)


class Parts:
    """The boxes of one row, made as they are first needed and shared by all sets of columns."""

    def __init__(self, plain: BoxSearch, rules: RowRules, deadline: Deadline) -> None:
        self._plain, self._rules, self._deadline = plain, rules, deadline
        self._book, self._own = rules.book, rules.row.positions.tolist()
        self._limits = rules.limits.copy()
        for link in self._book.links:
            if link.column is not None:
                self._limits[link.column] = 0, self._book.table.columns[link.column].size - 1
        self.whole = plain.within(self._limits, self._book.costs)
        self._linked: dict[tuple[int, ...], BoxSearch | None] = {(): plain}
        self._exact: dict[tuple[int, ...], BoxSearch | None] = {(): self.whole}
        self._roots: dict[tuple[tuple[int, ...], int], list[Part]] = {}
        self._allowed: dict[object, tuple[Ints, Ints]] = {}

    def roots(self, columns: tuple[int, ...], size: int) -> list[Part]:
        """Return the box of all changes to `columns`, unless all are forbidden."""
        size = size if self._book.counts_changes else 0
        if (columns, size) not in self._roots:
            self._roots[columns, size] = self._parts([self.limits_of(columns)], size)
        return self._roots[columns, size]

    def limits_of(self, columns: tuple[int, ...]) -> Ends:
        """Return the box of all positions that the rules' ranges and directions allow."""
        return {c: (int(self._limits[c, 0]), int(self._limits[c, 1])) for c in columns}

    def linked_to(self, columns: tuple[int, ...]) -> tuple[int, ...]:
        """Return the model's columns that follow a change to any of these."""
        links = (link for link in self._book.links if not link.sources.isdisjoint(columns))
        return tuple(link.column for link in links if link.column is not None)

    def exact_for(self, columns: tuple[int, ...], *, at_any_cost: bool = False) -> BoxSearch | None:
        """Return a search with the links that `columns` trigger built into its model.

        Returns None if two of the columns feed the same link, or a domain is too large to list.
        """
        sources = tuple(sorted(self._book.sources.intersection(columns)))
        if sources not in self._exact:
            largest = max(self._book.table.columns[source].size for source in sources)
            if largest > (MAX_LINK_SIZE if at_any_cost else CHEAP_LINK_SIZE):
                return None
            linked = self._with_links(sources)
            self._exact[sources] = (
                None if linked is None else linked.within(self._limits, self._book.costs)
            )
        return self._exact[sources]

    def view(self, part: Part, more: tuple[int, ...] = ()) -> tuple[BoxSearch, tuple[int, ...]]:
        """Return a search of the part, and the linked columns that must be added to its sets.

        Those may lie anywhere between their ends, so that what it finds is yet to be checked.
        """
        exact = self.exact_for((*part.ends, *more))
        links = {} if exact else part.links
        limits = self._limits.copy()
        for column, ends in (part.ends | links).items():
            limits[column] = ends
        return (exact or self.whole).within(limits), tuple(links)

    def split(self, part: Part, tipping_column: int | None = None) -> list[Part]:
        """Cut a part where the rules change their verdict, or else evenly. The nearest comes last.

        With a `tipping_column`, the verdicts on that column's further change count too.
        """
        self._deadline.check()
        if tipping_column not in part.children:
            boxes = []
            if wide := [column for column, (low, high) in part.ends.items() if low < high]:
                column, cuts = self._cuts(part, wide, tipping_column)
                (low, high), own = part.ends[column], self._own[column]
                edges = sorted({low, high + 1, *(cut for cut in cuts if low < cut <= high)})
                pieces = [(first, past - 1) for first, past in itertools.pairwise(edges)]
                pieces.sort(key=lambda ends: -min(abs(end - own) for end in ends))
                boxes = [part.ends | {column: ends} for ends in pieces]
            part.children[tipping_column] = self._parts(boxes, part.size)
        return part.children[tipping_column]

    def allowed(self, ends: Ends, column: int, size: int = 0) -> tuple[Ints, Ints]:
        """Return a column's new positions that are allowed all over a box, and anywhere in it."""
        (low, high), own = ends.get(column) or self._limits[column].tolist(), self._own[column]
        within = run(low, high)
        if low <= own <= high and column in self._book.moving_columns:
            runs = [r for r in [(low, own - 1), (own + 1, high)] if r[0] <= r[1]]
            within = np.array(runs, np.int64).reshape(-1, 2)
        if column not in self._book.coupled_columns:
            return within, within
        others = {c: e for c, e in ends.items() if c != column and c in self._book.coupled_columns}
        key = (column, low, high, size if self._book.counts_changes else 0, *others.items())
        if key not in self._allowed:

            def judge(lows: Ints, highs: Ints) -> tuple[Bools, Bools]:
                self._deadline.check()
                spans = spans_of([others]) | {column: (lows, highs)}
                return assess(self._rules, spans, len(lows), size)[:2]

            self._allowed[key] = scan(judge, within, RULE_FAN, thorough=is_point(others))
        return self._allowed[key]

    def hitting(self, ends: Ends, column: int, size: int = 0) -> tuple[Ints, Ints]:
        """As `allowed`, for the positions that also hit. It asks the model a box at a time."""
        others = {other: each for other, each in ends.items() if other != column}

        def judge(lows: Ints, highs: Ints) -> tuple[Bools, Bools]:
            return self.verdicts(spans_of([others]) | {column: (lows, highs)}, len(lows), size)

        within = self.allowed(others, column, size)[1]
        return scan(judge, within, MODEL_FAN, thorough=is_point(others))

    def verdicts(
        self, spans: dict[int, tuple[Ints, Ints]], count: int, size: int
    ) -> tuple[Bools, Bools]:
        """Say which boxes are allowed and hit throughout, and which may be and do somewhere."""
        self._deadline.check()
        must, may, links, unsettled = assess(self._rules, spans, count, size)
        boxes = np.empty((count, len(spans) + len(links), 2), dtype=np.int64)
        for dim, (lows, highs) in enumerate((spans | links).values()):
            boxes[:, dim, 0], boxes[:, dim, 1] = lows, highs
        must_hit, may_hit = self._plain.judge(np.array([*spans, *links], dtype=np.int64), boxes)
        return must & must_hit, may & (may_hit | unsettled)

    def _parts(self, boxes: list[Ends], size: int) -> list[Part]:
        """Judge boxes by the rules, and return a part for each that may hold an allowed change."""
        boxes = [b for b in boxes if all(e != (self._own[c],) * 2 for c, e in b.items())]
        if not boxes:
            return []
        must, may, links, unsettled = assess(self._rules, spans_of(boxes), len(boxes), size)
        parts = []
        for at in np.flatnonzero(may).tolist():
            ends = {c: (int(low[at]), int(high[at])) for c, (low, high) in links.items()}
            moved = {column: each for column, each in ends.items() if each[0] != KEEP}
            parts.append(Part(boxes[at], size, bool(must[at]), moved, bool(unsettled[at])))
        return parts

    def _cuts(
        self, part: Part, wide: list[int], tipping_column: int | None
    ) -> tuple[int, list[int]]:
        """Choose which of the `wide` columns to cut, and the positions at which pieces start."""
        ends, found = part.ends, []
        if not part.is_allowed:
            in_doubt = wide
        elif tipping_column is not None:
            ends, in_doubt = ends | self.limits_of((tipping_column,)), wide
        else:
            in_doubt = []
        for column in in_doubt:
            (low, high), own = part.ends[column], self._own[column]
            must, may = self.allowed(ends, column, part.size)
            cuts = (np.concatenate([must, may]) + np.arange(2)).ravel().tolist()
            if set(cuts) - {low, high + 1, own, own + 1}:
                doubt = (length(may) - length(must)) / (high - low + 1)
                if doubt > 0.75:  # trimming a little at a time would take too many rounds
                    cuts.append((low + high + 1) // 2)
                found.append((doubt, column, cuts))
        if found:
            return min(found)[1:]
        for column in wide:
            if part.ends[column][0] <= self._own[column] <= part.ends[column][1]:
                return column, [self._own[column], self._own[column] + 1]
        column = max(wide, key=lambda c: np.diff(part.ends[c])[0] / np.diff(self._limits[c])[0])
        low, high = part.ends[column]
        return column, [low + (high - low + 1) * piece // PIECES for piece in range(1, PIECES)]

    def _with_links(self, sources: tuple[int, ...]) -> BoxSearch | None:
        """Build the links from each of `sources` into the model, one source after another."""
        if any(len(link.sources.intersection(sources)) > 1 for link in self._book.links):
            return None
        if sources not in self._linked:
            self._deadline.check()
            before = self._with_links(sources[:-1])
            followers = None if before is None else self._followers(sources[-1])
            if before is None or followers is None:
                self._linked[sources] = None
            else:
                self._linked[sources] = (
                    before.with_links(sources[-1], followers) if followers else before
                )
        return self._linked[sources]

    def _followers(self, source: int) -> dict[int, Ints] | None:
        """List the linked columns' positions at each of one column's, if that can be done."""
        size, rules = self._book.table.columns[source].size, self._rules
        links = [link for link in self._book.links if source in link.sources]
        if any(np.isnan(rules.own[link.name]) for link in links):
            return None
        values = {source: rules.reader.at(source, np.arange(size))}
        followed, _ = rules.judge(values, {source: np.ones(size, dtype=bool)}, size)
        return {
            link.column: rules.place(link.column, followed[link][0]).clip(min=0)
            for link in links
            if link.column is not None
        }


def spans_of(boxes: list[Ends]) -> dict[int, tuple[Ints, Ints]]:
    """Return, for each column, its lows and its highs in all the boxes."""
    ends = {column: np.array([box[column] for box in boxes]) for column in boxes[0]}
    return {column: (each[:, 0], each[:, 1]) for column, each in ends.items()}


def is_point(ends: Ends) -> bool:
    return all(low == high for low, high in ends.values())
