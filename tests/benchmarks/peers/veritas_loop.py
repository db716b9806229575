"""The smallest change by Veritas, which has no such objective: try column sets by size.

The loop gets what a careful user would give it. Trees are converted once. Unused columns are
skipped and important ones tried first. Sets of categories alone are scored in one batch. For any
other set the trees are pruned first, since starting a search costs time in proportion to the
trees it is handed: on deep forests that makes the loop about ten times as fast.
"""

import itertools
import time
from typing import NamedTuple

import numpy as np
import veritas
from timing import Attempt, attempt

STEPS_BETWEEN_CLOCK_READS = 100
ANY = veritas.Interval()
FLAG = (veritas.Interval.constant(0.0), veritas.Interval.constant(1.0))


class Column(NamedTuple):
    """A number is one feature, which holds its code. A category has a flag for each code."""

    index: int
    size: int
    features: range
    is_numeric: bool


def start(job):
    ensemble = job.ensemble
    columns, width = [], 0
    for index, (_, values, is_numeric, _) in enumerate(ensemble.columns):
        features = range(width, width := width + (1 if is_numeric else len(values)))
        columns.append(Column(index, len(values), features, is_numeric))
    ranked = sorted(columns, key=lambda column: -ensemble.columns[column.index].importance)
    loops = {
        foil: VeritasLoop(_convert(ensemble, columns, foil), ranked)
        for foil in set(job.foils.values())
    }

    def ask(row):
        own, point = ensemble.encode(job.row(row)), np.zeros(width)
        for column, code in zip(columns, own, strict=True):
            place, value = (0, code) if column.is_numeric else (code, 1)
            point[column.features[place]] = value
        try:
            return attempt(
                lambda: loops[job.foils[row]].smallest_change(point, time.monotonic() + job.cap),
                lambda codes: (codes and ensemble.changes(own, codes), True),
            )
        except (TimeoutError, MemoryError):
            return Attempt(job.cap)

    return ask


class VeritasLoop:
    """Over trees that give the foil's margin, or else each class's score with the foil's first."""

    def __init__(self, trees, columns):
        self._trees, used = trees, trees.get_splits()
        self._columns = [each for each in columns if any(f in used for f in each.features)]
        kinds = veritas.HeuristicType
        is_margin = trees.num_leaf_values() == 1
        self._config = veritas.Config(
            kinds.MAX_OUTPUT if is_margin else kinds.MULTI_MAX_MAX_OUTPUT_DIFF
        )
        self._config.ignore_state_when_worse_than = 0.0
        self._config.stop_when_num_solutions_exceeds = 1

    def smallest_change(self, point, deadline):
        """Return new codes for the fewest columns that give the foil, or None if none do.

        Raises
        ------
        TimeoutError
            Once the monotonic clock passes `deadline`.
        """
        held = dict(enumerate(map(veritas.Interval.constant, point)))
        for size in range(1, len(self._columns) + 1):
            for chosen in itertools.combinations(self._columns, size):
                _check(deadline)
                numbers = [column for column in chosen if column.is_numeric]
                categories = [column for column in chosen if not column.is_numeric]
                if numbers:
                    found = self._search_set(point, held, numbers, categories, deadline)
                else:
                    found = self._score_set(point, categories)
                if found:
                    return found
        return None

    def _search_set(self, point, held, numbers, categories, deadline):
        box = {column.features.start: veritas.Interval(0, column.size) for column in numbers}
        box |= {feature: ANY for column in categories for feature in column.features}
        trees = self._trees.prune(held | box)
        for flags in _other_flags(point, categories):
            for column, flag in zip(categories, flags, strict=True):
                for feature in column.features:
                    box[feature] = FLAG[feature == flag]
            if (solution := self._solve(trees, box, deadline)) is not None:
                return _codes(categories, flags) | {
                    column.index: int(max(solution.get(column.features.start, ANY).lo, 0))
                    for column in numbers
                }
        return None

    def _solve(self, trees, box, deadline):
        """Return a part of the box that scores above 0, or None once it is proved to have none."""
        search = self._config.get_search(trees, box)
        while True:
            _check(deadline)
            reason = search.steps(STEPS_BETWEEN_CLOCK_READS)
            if search.num_solutions() and (best := search.get_solution(0)).output > 0:
                return best.box()
            if reason in (veritas.StopReason.NO_MORE_OPEN, veritas.StopReason.OPTIMAL):
                return None
            if reason == veritas.StopReason.OUT_OF_MEMORY:
                raise MemoryError("Veritas reached its memory limit.")

    def _score_set(self, point, categories):
        flags = np.array(list(_other_flags(point, categories)), int).reshape(-1, len(categories))
        points = np.tile(point, (len(flags), 1))
        for column in categories:
            points[:, column.features] = 0
        np.put_along_axis(points, flags, 1, axis=1)
        scores = self._trees.eval(points)
        hits = np.flatnonzero(scores[:, 0] > 0 if scores.shape[1] == 1 else scores.argmax(1) == 0)
        return _codes(categories, flags[hits[0]]) if len(hits) else None


def _check(deadline):
    if time.monotonic() > deadline:
        raise TimeoutError


def _other_flags(point, categories):
    """Combine new values only, as the smaller sets have already failed."""
    return itertools.product(
        *([flag for flag in column.features if not point[flag]] for column in categories)
    )


def _codes(categories, flags):
    pairs = zip(categories, flags, strict=True)
    return {column.index: flag - column.features.start for column, flag in pairs}


def _convert(ensemble, columns, foil):
    classes = np.roll(np.eye(len(ensemble.base)), -foil, axis=1)
    outputs = classes @ [[1], [-1]] if len(classes) == 2 else classes
    trees = veritas.AddTree(outputs.shape[1], veritas.AddTreeType.REGR)
    for place, score in enumerate(ensemble.base @ outputs):
        trees.set_base_score(place, score)
    for source in ensemble.trees:
        tree, scores = trees.add_tree(), (source.scores @ outputs).tolist()
        pending = [(0, tree.root())]
        while pending:
            node, copy = pending.pop()
            if source.left[node] < 0:
                for place, score in enumerate(scores[node]):
                    tree.set_leaf_value(copy, place, score)
                continue
            column, test = columns[source.column[node]], source.test[node]
            place, split = (0, test) if column.is_numeric else (test, 0.5)
            tree.split(copy, column.features[place], split)
            pending += [
                (source.right[node], tree.right(copy)),
                (source.left[node], tree.left(copy)),
            ]
    return trees
