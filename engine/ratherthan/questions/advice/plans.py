"""Find plans in positions: the cheapest, its alternatives, and their tight values and ranges."""

import itertools
import math
from collections.abc import Callable
from contextlib import suppress
from functools import partial

import numpy as np

from ratherthan.arrays import Ints
from ratherthan.loaded_model import LoadedModel
from ratherthan.questions.advice.safeguards import MOST_STEPS, Safeguards
from ratherthan.questions.question import SEARCH_END, Question, share_until
from ratherthan.rules.row import RowRules, rules_for_row
from ratherthan.search.deadline import Deadline, OutOfTimeError
from ratherthan.search.efforts import Efforts, Incumbent
from ratherthan.search.guess import guess
from ratherthan.search.interface import SIZES_BEFORE_ALL, Box, Change, Search
from ratherthan.search.points import as_points, changes_at
from ratherthan.search.polish import untightened, widen
from ratherthan.tables.columns import KEEP

# The share of the time left for the first plan's proof, with others to follow or not.
FIRST_END, ONLY_END = 0.65, 0.85
# The share of it for finding whether any plan is short enough.
SHORT_END = 0.25
# The ways of sparing a column of each earlier plan that are tried for one alternative.
MOST_CHOICES = 8
# Under safeguards, a plan takes a further step only to save this much effort, at a usual cost.
STEP_EFFORT = 0.3
LONG_PLAN_STEP_EFFORT = 2.0


class Planner:
    """Finds the plans for one question. Close it, to stop its clock.

    A plan's price is its effort, and `per_step` for each step. No plan's is under `at_least`, and
    `is_proved` says that none is under the first's. So the first also takes the least effort of
    all that have no more steps, and that keep the `orders`.
    """

    def __init__(self, question: Question, safeguards: Safeguards | None) -> None:
        self._question, self._row, self._safeguards = question, question.row, safeguards
        self._table, self._deadline = question.model.table, Deadline(math.inf)
        self._most_steps = safeguards.most_steps if safeguards else math.inf
        self._failed: list[set[int]] = []
        self.at_least, self.is_proved, self.out_of_time = 0.0, False, False
        costs = question.model.rulebook.costs
        usual_cost = float(np.median(costs[costs > 0])) if costs.any() else 1.0
        per_step = 0.0
        if safeguards:
            per_step = STEP_EFFORT if self._most_steps == MOST_STEPS else LONG_PLAN_STEP_EFFORT
        self._set_price(per_step * usual_cost)

    def close(self) -> None:
        self._deadline.close()

    def plans(self, count: int, ends_at: float) -> list[Box]:
        """Return the cheapest plan, and up to `count` with its alternatives."""
        self._search_end = share_until(ends_at, SEARCH_END)
        share = FIRST_END if count > 1 else ONLY_END
        boxes, box = [], self._safeguarded(partial(self._first, ends_at, share))
        while box:
            boxes.append(box)
            find = partial(self._alternative, boxes)
            box = self._safeguarded(find) if len(boxes) < count else None
        return boxes

    def _set_price(self, per_step: float) -> None:
        model, target = self._question.model, self._question.target
        self.per_step, self._efforts = per_step, Efforts(model.rulebook, self._row, per_step)
        self._cheapest = model.searcher.start_cheapest(target, self._efforts, self._deadline)
        self._obey_safeguards()

    def _obey_safeguards(self) -> None:
        model = self._question.model
        self._model = self._safeguards.applied_to(model) if self._safeguards else model
        self._search = self._start(self._model)

    def _safeguarded(self, find: Callable[[], Ints | None]) -> Box | None:
        """Polish what is found. If that breaks a safeguard, add its rule and try again."""
        point = find()
        while point is not None:
            box = self._polished(changes_at(point[None])[0])
            if not self._safeguards or not self._safeguards.add_broken_by(box):
                return box
            self._obey_safeguards()
            if not RowRules(self._model.rulebook, self._row).allows(point[None])[0]:
                point = find()
        return None

    def _first(self, ends_at: float, share: float) -> Ints | None:
        """Search for the cheapest plan until it is proved, or its share of the time is up."""
        known, self.orders = None, tuple(self._safeguards.orders if self._safeguards else ())
        if self._safeguards:
            self._deadline.postpone(share_until(ends_at, SHORT_END))
            self.is_proved = False
            known = self._short_plan() if self._most_steps == MOST_STEPS else self._shortest_guess()
            if known is None and self._most_steps == MOST_STEPS:
                return None
        self._deadline.postpone(share_until(ends_at, share))
        while True:
            incumbent = Incumbent(self._efforts, self._deadline)
            incumbent.offer(as_points(self._table, [known] if known else []))
            self._solve(self._model, self._search, incumbent)
            if self._is_short(incumbent.point):
                break
            if known is None:
                return None
            self._set_price(4 * self.per_step)  # the short plan wins in the end
        self._deadline.postpone(self._search_end)
        self.at_least, self.is_proved = incumbent.at_least, incumbent.is_proved
        if incumbent.point is None and self.out_of_time:
            with suppress(OutOfTimeError):
                self._cheapest.offer_guesses(self._search, incumbent)
        return incumbent.point if self._is_short(incumbent.point) else None

    def _short_plan(self) -> Change | None:
        """Return any plan of few steps. If there is none, note whether that is proved."""
        search, columns = self._search, self._model.searched_columns
        largest = min(MOST_STEPS, len(columns))
        with suppress(OutOfTimeError):
            if change := self._heuristic_plan():
                return change
            for size in range(1, largest + 1):
                guesses = guess(search, self._table, self._row) if size == SIZES_BEFORE_ALL else []
                if guesses and len(guesses[0].columns) <= MOST_STEPS:
                    return guesses[0]
                if change := next(search.reach_all(search.candidates(size, columns)), None):
                    return change
            self.is_proved = search.proves(largest)
        return None

    def _shortest_guess(self) -> Change | None:
        """Return a plan to fall back on, as the search by effort finds long ones first."""
        found: list[Change] = []
        with suppress(OutOfTimeError):
            found = self._search.local_search(self._model.searched_columns, MOST_STEPS + 1)
            if not found and (change := self._heuristic_plan()):
                return change
            found = found or guess(self._search, self._table, self._row)
        found = [change for change in found if len(change.columns) <= self._most_steps]
        return min(found, key=lambda change: len(change.columns), default=None)

    def _heuristic_plan(self) -> Change | None:
        """Return the first plan that is short enough, of those that the search finds unproved."""
        if not self._search.is_costly(MOST_STEPS):
            return None
        batches = self._search.heuristic_changes(1, only_one=False)
        changes = itertools.chain.from_iterable(batches)
        return next((each for each in changes if len(each.columns) <= self._most_steps), None)

    def _is_short(self, point: Ints | None) -> bool:
        return point is None or int(np.count_nonzero(point != KEEP)) <= self._most_steps

    def _alternative(self, earlier: list[Box]) -> Ints | None:
        """Find the cheapest plan that spares a column of each earlier one; its main, if it can."""
        choices = itertools.product(*(self._costliest_first(box.change) for box in earlier))
        for held in map(set, itertools.islice(choices, MOST_CHOICES)):
            if not any(failed <= held for failed in self._failed):
                model = self._model.fixing([self._table.columns[c].name for c in sorted(held)])
                incumbent = Incumbent(self._efforts, self._deadline, needs_proof=False)
                self._solve(model, self._start(model), incumbent)
                if not self._deadline.remaining():
                    break  # it could not be tightened
                if incumbent.point is not None and self._is_short(incumbent.point):
                    return incumbent.point
                self._failed.append(held)
        return None

    def _start(self, model: LoadedModel) -> Search:
        return self._cheapest.start(rules_for_row(model.rulebook, self._row))

    def _solve(self, model: LoadedModel, search: Search, incumbent: Incumbent) -> None:
        rules = RowRules(model.rulebook, self._row)
        try:
            self._cheapest.solve(search, rules, model.searched_columns, incumbent)
        except OutOfTimeError:
            self.out_of_time = True
        if not search.proves(0):
            incumbent.at_least = 0.0

    def _costliest_first(self, change: Change) -> list[int]:
        efforts = {c: self._efforts.of(c, np.array([at]))[0] for c, at in zip(*change, strict=True)}
        return sorted(efforts, key=efforts.__getitem__, reverse=True)

    def _polished(self, change: Change) -> Box:
        tight = untightened(change)
        with suppress(OutOfTimeError):
            tight = self._cheapest.tight(self._search, change)
        return widen(self._search, self._table, [tight])[0]
