"""Search one row of a model that is made of parts."""

import copy
import itertools
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Self

import numpy as np

from ratherthan.arrays import Bools, Floats, Ints
from ratherthan.rules.row import RowRules
from ratherthan.search.bounds import branch
from ratherthan.search.bounds.climbing import climb, combine_best
from ratherthan.search.bounds.contingency import SAME_SHARE, best_contingency
from ratherthan.search.bounds.runner import Runner
from ratherthan.search.bounds.structures import HIT, UNSURE
from ratherthan.search.deadline import OutOfTimeError
from ratherthan.search.graph.structures import (
    CAUSE,
    EFFECT,
    NO_PRICES,
    Allowance,
    graph_of,
)
from ratherthan.search.guess import drop_needless_positions
from ratherthan.search.interface import Box, BoxSearch, Change, TippingPoint, UnsettledError
from ratherthan.search.points import as_points, with_columns
from ratherthan.search.runs import common, run
from ratherthan.tables.columns import KEEP, expand, runs_of

SETS_A_CALL = 2048
# Every set is given so many boxes, and then those that are left so many times more, and so on.
FIRST_BOXES, MORE_BOXES = 48, 8
# The work for a question's scores while all may yet be exact, and for a batch of contingencies once
# one is not. It is counted, as `work_per_box` does, so that answers repeat.
WORK_TO_SETTLE, WORK_TO_BOUND = 1_000_000_000, 30_000_000
# A range is tried so many times, each with so many boxes, before it is left as it is.
TRIES_TO_WIDEN, BOXES_TO_WIDEN = 12, 40
# The boxes for showing that no change to some columns hits, where an answer may be left open.
BOXES_FOR_ALL = 2000


class BoundsSearch(BoxSearch):
    """Exact for every size of set. Under `rules`, each change flows along their causal graph."""

    points_a_call, glances = 4096, True

    def __init__(self, runner: Runner, work_per_box: int, rules: RowRules | None) -> None:
        self._runner, self._work_per_box = runner, work_per_box
        self._table, self._row, self._deadline = runner.table, runner.row, runner.deadline
        self._columns = columns = runner.table.columns
        self._limits = self._domains = np.array([[0, each.size - 1] for each in columns], np.int64)
        self._graph = graph = graph_of(rules) if rules and rules.book.effects else runner.unlinked
        self.allowance = Allowance(WORK_TO_SETTLE)
        # To give a caused column its own value is no change, and so does not hold it there.
        self._is_caused, self._is_cause = np.zeros(len(columns), bool), runner.context.is_cause
        self._is_caused[graph.equations[:, EFFECT]] = self._is_cause[graph.arrows[:, CAUSE]] = True
        links = rules.book.rules.links if rules else ()
        self._is_unlinked = np.array([column.name not in links for column in columns])

    def within(self, limits: Ints, costs: Floats | None = None) -> Self:
        view = copy.copy(self)
        view._limits = limits
        return view

    def with_links(self, column: int, followers: Mapping[int, Ints]) -> None:
        return None

    def covers_own(self, column: int) -> bool:
        low, high = self._limits[column]
        return bool(not self._is_caused[column] and low <= self._row.positions[column] <= high)

    def hits(self, points: Ints) -> Bools:
        """The points must have their followers, as `RowRules.complete` gives them."""
        return np.asarray(self._runner.judge_points(points)[0] == HIT)

    def judge(self, columns: Ints, boxes: Ints) -> tuple[Bools, Bools]:
        verdicts, is_set = np.empty(len(boxes), np.int64), boxes[:, :, 0] != KEEP
        for chosen in np.unique(is_set, axis=0):
            alike = (is_set == chosen).all(axis=1)
            ends = np.ascontiguousarray(boxes[alike][:, chosen].reshape(alike.sum(), -1))
            sets = np.tile(columns[chosen], (len(ends), 1))
            verdicts[alike] = self._runner.judge(self._graph, sets, ends)[0]
        return verdicts == HIT, (verdicts == HIT) | (verdicts == UNSURE)

    def candidates(
        self, size: int, columns: Sequence[int], given: Sequence[int] = ()
    ) -> Iterator[Ints]:
        sets = itertools.combinations(sorted(set(columns) - set(given)), size)
        while batch := list(itertools.islice(sets, SETS_A_CALL)):
            self._deadline.check()
            yield np.array(batch, dtype=np.int64)

    def reach(self, sets: Ints, *, minimise_effort: bool) -> Iterator[Change]:
        allowance, sets = self.allowance, np.array(sets, np.int64, order="C")
        is_priced = allowance.prices is not NO_PRICES
        must_move = self._is_unlinked if is_priced else self._is_caused
        sought = branch.NEAR_HIT if minimise_effort else branch.ANY_HIT
        # A caller that wants only one change need not wait for the rest.
        most_boxes, most_found, put_off = FIRST_BOXES, 1, sets[:0]
        while len(sets):
            boxes = self._limits[sets].reshape(len(sets), -1)
            asked = must_move, sought, most_boxes, allowance.prices, allowance.price, most_found
            outcomes, points, _ = self._runner.run(branch.find, self._graph, sets, boxes, *asked)
            found = np.flatnonzero((points >= KEEP).all(axis=1) & (outcomes != branch.NONE))
            for index in found.tolist():
                yield Change(tuple(sets[index].tolist()), tuple(points[index].tolist()))
            self._deadline.check()
            done = found[-1] + 1 if len(found) == most_found else len(sets)
            put_off = np.concatenate([put_off, sets[:done][outcomes[:done] == branch.UNFINISHED]])
            sets, most_found = sets[done:], min(4 * most_found, SETS_A_CALL)
            if not len(sets):
                sets, put_off, most_boxes = put_off, sets, most_boxes * MORE_BOXES

    def glance(self, sets: Ints) -> list[Change]:
        return combine_best(self._runner, self._graph, sets, self._limits)

    def can_hit(self, columns: Sequence[int]) -> bool | None:
        if self._is_cause.any():
            return None
        outcome, _ = self._among(columns, BOXES_FOR_ALL)
        return None if outcome == branch.UNFINISHED else outcome == branch.FOUND

    @property
    def searches_all_sizes(self) -> bool:
        return not self._is_cause.any()

    def any_change(self, columns: Sequence[int]) -> Change | None:
        return self._among(columns, 1 << 62)[1]

    def local_search(self, columns: Sequence[int], least: int) -> list[Change]:
        found = climb(self._runner, self._graph, columns, self._limits)
        if self._is_cause.any():
            return found
        with suppress(OutOfTimeError):
            return drop_needless_positions(self.hits, as_points(self._table, found))
        return found

    def best_contingencies(
        self, column: int, contingencies: Ints, above: float, among: Ints | None = None
    ) -> Iterator[TippingPoint]:
        domain, allowance = self._columns[column], self.allowance
        within = common(self._others(column), self._limits[[column]] if among is None else among)
        sets, most = with_columns(contingencies, [column]), domain.weigh(within)
        line = self._limits, self._is_unlinked, within, domain.weighted, domain.weight_before
        most_boxes, left = 1, max(allowance.work, WORK_TO_BOUND) // self._work_per_box
        while len(sets) and len(within) and above < most - SAME_SHARE:
            if left <= 0:
                allowance.work = 0
                raise UnsettledError
            asked = sets, *line, float(above), min(most_boxes, left), left
            index, found, is_settled, opened = self._runner.run(
                best_contingency, self._graph, *asked
            )
            left, allowance.work = left - opened, allowance.work - opened * self._work_per_box
            self._deadline.check()
            if index >= 0:
                contingency = Change(tuple(sets[index, :-1].tolist()), tuple(found[::2].tolist()))
                if (best := self._tipping(contingency, column, within)) and best.share > above:
                    above = best.share
                    yield best
            sets, most_boxes = sets[~is_settled], max(most_boxes, FIRST_BOXES) * MORE_BOXES

    def hitting_runs(self, changes: Sequence[Change], dim: int) -> list[Ints]:
        found: dict[int, Ints] = {}
        for places in _by_size(changes):
            sets, positions = np.array([changes[at] for at in places], np.int64).transpose(1, 0, 2)
            lines = np.repeat(positions, 2, axis=1)
            lines[:, 2 * dim : 2 * dim + 2] = self._domains[sets[:, dim]]
            asked = sets.copy(), lines.copy(), self._runner.nothing, int(dim)
            runs = self._runner.run(branch.scan, self._graph, *asked).reshape(-1, 3)
            self._deadline.check()
            ends = runs[:, 0].searchsorted(np.arange(len(places) + 1)).tolist()
            for at, columns, low, past in zip(places, sets, ends, ends[1:], strict=False):
                found[at] = runs[low:past, 1:]
                if self._is_cause[columns].any():
                    found[at] = common(found[at], self._others(columns[dim]))
        return [found[at] for at in range(len(changes))]

    def widen(self, boxes: Sequence[Box], dim: int) -> list[Ints]:
        found: dict[int, Ints] = {}
        for places in _by_size([box.change for box in boxes]):
            found |= zip(places, self._widened([boxes[at] for at in places], dim), strict=True)
        return [found[at] for at in range(len(boxes))]

    def _among(self, columns: Sequence[int], most_boxes: int) -> tuple[int, Change | None]:
        """Search all the columns at once, each with its own value among the others."""
        sets, own = np.array([sorted(columns)], np.int64), self._row.positions
        low, high = self._limits[sets[0]].T
        is_outside = (own[sets[0]] < low) | (own[sets[0]] > high)
        box = np.column_stack([np.where(is_outside, KEEP, low), high]).reshape(1, -1)
        asked = self._runner.nothing, branch.ANY_HIT, most_boxes, NO_PRICES, np.inf, 1
        outcomes, points, _ = self._runner.run(branch.find, self._graph, sets, box, *asked)
        self._deadline.check()
        if outcomes[0] != branch.FOUND:
            return int(outcomes[0]), None
        moved = (points != KEEP) & (points != own[sets])
        return branch.FOUND, Change(tuple(sets[moved].tolist()), tuple(points[moved].tolist()))

    def _others(self, column: int) -> Ints:
        """Return the runs of a column's positions but the row's own."""
        own, last = int(self._row.positions[column]), self._columns[column].size - 1
        runs = [each for each in ((0, own - 1), (own + 1, last)) if each[0] <= each[1]]
        return np.array(runs, np.int64).reshape(-1, 2)

    def _tipping(self, contingency: Change, column: int, within: Ints) -> TippingPoint | None:
        """Weigh a contingency; in values that are short to write, if those do as well."""
        trials = [contingency]
        for way in (1, -1):
            short = [
                self._columns[c].shortened(at, way) for c, at in zip(*contingency, strict=True)
            ]
            columns, (low, high) = [*contingency.columns], self._limits[[*contingency.columns]].T
            is_allowed = (low <= short) & (short <= high) & (short != self._row.positions[columns])
            if tuple(short) != contingency.positions and is_allowed.all():
                ends = np.repeat(np.array([short], np.int64), 2, axis=1)
                if not self.judge(np.array(columns, np.int64), ends.reshape(1, -1, 2))[1][0]:
                    trials.insert(0, Change(contingency.columns, tuple(short)))
        tipped = [Change((*each.columns, column), (*each.positions, 0)) for each in trials]
        domain, best = self._columns[column], None
        for trial, hitting in zip(trials, self.hitting_runs(tipped, len(columns)), strict=True):
            if len(runs := common(hitting, within)) and not (
                best and best.share >= domain.weigh(runs)
            ):
                position = domain.nearest(runs, self._row.values[column])
                best = TippingPoint(trial, position, domain.weigh(runs))
        return best

    def _widened(self, boxes: list[Box], dim: int) -> list[Ints]:
        """A number grows both ways from its position, and each category is a stretch of one."""
        owners, stretches, parts = [], list[tuple[int, int]](), []
        for index, (change, runs) in enumerate(boxes):
            column, position = change.columns[dim], change.positions[dim]
            others = self._others(column)
            if self._columns[column].is_numeric:
                around = others[(others[:, 0] <= position) & (position <= others[:, 1])]
                own = [(position, end) for end in around.ravel().tolist()]
            else:
                own = [(at - 1, at) for at in expand(others).tolist() if at != position]
            sides = [*runs[:dim], run(0, 0), *runs[dim + 1 :]]
            corners = [np.concatenate(ends).tolist() for ends in itertools.product(*sides)]
            for stretch in own:
                parts += [[len(stretches), *change.columns, *corner] for corner in corners]
                stretches.append(stretch)
                owners.append(index)
        size = len(boxes[0].change.columns)
        table = np.array(parts, np.int64).reshape(-1, 1 + 3 * size)
        starts, goals = np.array(stretches, np.int64).reshape(-1, 2).T
        reached = self._safe_ends(
            table[:, 0], table[:, 1 : 1 + size], table[:, 1 + size :], dim, starts, goals
        )
        found, ends = [], np.searchsorted(owners, np.arange(len(boxes) + 1)).tolist()
        for (change, _), low, past in zip(boxes, ends, ends[1:], strict=False):
            position, own_ends = change.positions[dim], reached[low:past]
            if self._columns[change.columns[dim]].is_numeric:
                found.append(run(own_ends.min(initial=position), own_ends.max(initial=position)))
            else:
                found.append(runs_of(np.union1d(own_ends[own_ends == goals[low:past]], [position])))
        return found

    def _safe_ends(
        self, owners: Ints, sets: Ints, boxes: Ints, dim: int, starts: Ints, goals: Ints
    ) -> Ints:
        """Say how far each stretch of `dim` hits throughout the boxes that it owns.

        A stretch goes from a position, which is not tested, to a goal. Doubt counts as a miss.
        """
        steps = np.where(goals > starts, 1, -1)
        good, bad = starts.copy(), goals + steps
        for trial in range(TRIES_TO_WIDEN):
            is_open = np.abs(bad - good) > 1
            if not is_open.any():
                break
            # Most ranges go all the way, or end at once.
            far = goals if trial == 0 else good + steps if trial == 1 else (good + bad) // 2
            rows = np.flatnonzero(is_open[owners])
            ends = boxes[rows].copy()
            ends[:, 2 * dim : 2 * dim + 2] = np.sort([good + steps, far], axis=0).T[owners[rows]]
            asked = self._runner.nothing, branch.NO_HIT, BOXES_TO_WIDEN, NO_PRICES, np.inf, -1
            outcomes = self._runner.run(branch.find, self._graph, sets[rows].copy(), ends, *asked)[
                0
            ]
            self._deadline.check()
            fails = np.bincount(owners[rows], outcomes != branch.NONE, len(good)) > 0
            good, bad = np.where(is_open & ~fails, far, good), np.where(fails, far, bad)
        return good


def _by_size(changes: Sequence[Change]) -> list[list[int]]:
    """Group the places of changes that have equally many columns."""
    groups: dict[int, list[int]] = {}
    for at, change in enumerate(changes):
        groups.setdefault(len(change.columns), []).append(at)
    return list(groups.values())
