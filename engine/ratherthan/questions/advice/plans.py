"""Find plans in positions: the cheapest, its alternatives, and their tight values and ranges."""

import itertools
import math
from contextlib import suppress

import numpy as np

from ratherthan.arrays import Ints
from ratherthan.loaded_model import LoadedModel
from ratherthan.questions.question import Question
from ratherthan.rules.row import RowRules, rules_for_row
from ratherthan.search.deadline import Deadline, OutOfTimeError
from ratherthan.search.efforts import Efforts, Incumbent
from ratherthan.search.interface import Box, Change, Search
from ratherthan.search.points import changes_at
from ratherthan.search.polish import untightened, widen

# The ways of sparing a column of each earlier plan that are tried for one alternative.
MOST_CHOICES = 8


class Planner:
    """Finds the plans for one question. Close it, to stop its clock."""

    def __init__(self, question: Question) -> None:
        self._model, self._row = model, row = question.model, question.row
        self._efforts, self._deadline = Efforts(model.rulebook, row), Deadline(math.inf)
        self._cheapest = model.searcher.start_cheapest(
            question.target, self._efforts, self._deadline
        )
        self._search = self._start(model)
        self._failed: list[set[int]] = []
        self.rules, self.out_of_time = self._search.rules, False

    def close(self) -> None:
        self._deadline.close()

    def cheapest(self, ends_at: float) -> Incumbent:
        """Search for the cheapest plan until it is proved, or the time is up."""
        self._deadline.postpone(ends_at)
        return self._solve(self._model, self._search, Incumbent(self._efforts, self._deadline))

    def plans(self, first: Incumbent, count: int, ends_at: float) -> list[Box]:
        """Polish the first plan, and add others."""
        self._deadline.postpone(ends_at)
        if first.point is None and self.out_of_time:
            with suppress(OutOfTimeError):
                self._cheapest.offer_guesses(self._search, first)
        boxes, point = list[Box](), first.point
        while point is not None:
            boxes.append(self._polished(changes_at(point[None])[0]))
            point = self._alternative(boxes) if len(boxes) < count else None
        return boxes

    def _alternative(self, earlier: list[Box]) -> Ints | None:
        """Find the cheapest plan that spares a column of each earlier one; its main, if it can."""
        choices = itertools.product(*(self._costliest_first(box.change) for box in earlier))
        for held in map(set, itertools.islice(choices, MOST_CHOICES)):
            if not any(failed <= held for failed in self._failed):
                model = self._model.fixing(
                    [self._model.table.columns[c].name for c in sorted(held)]
                )
                incumbent = Incumbent(self._efforts, self._deadline, needs_proof=False)
                self._solve(model, self._start(model), incumbent)
                if not self._deadline.remaining():
                    break  # it could not be tightened
                if incumbent.point is not None:
                    return incumbent.point
                self._failed.append(held)
        return None

    def _start(self, model: LoadedModel) -> Search:
        return self._cheapest.start(rules_for_row(model.rulebook, self._row))

    def _solve(self, model: LoadedModel, search: Search, incumbent: Incumbent) -> Incumbent:
        rules = RowRules(model.rulebook, self._row)
        try:
            self._cheapest.solve(search, rules, model.searched_columns, incumbent)
        except OutOfTimeError:
            self.out_of_time = True
        if not search.proves(0):
            incumbent.at_least = 0.0
        return incumbent

    def _costliest_first(self, change: Change) -> list[int]:
        efforts = {c: self._efforts.of(c, np.array([at]))[0] for c, at in zip(*change, strict=True)}
        return sorted(efforts, key=efforts.__getitem__, reverse=True)

    def _polished(self, change: Change) -> Box:
        tight = untightened(change)
        with suppress(OutOfTimeError):
            tight = self._cheapest.tight(self._search, change)
        return widen(self._search, self._model.table, [tight])[0]
