"""A model that is made of parts, read once for all rows."""

import copy
import math
from contextlib import closing
from typing import Any

import numpy as np

from ratherthan.arrays import Bools, Floats, Ints
from ratherthan.models.classifier import Classifier
from ratherthan.models.forms import UnreadableError
from ratherthan.models.parts.reading import Parts
from ratherthan.models.table_labels import TableLabels
from ratherthan.rules.row import RowRules
from ratherthan.search.additive.terms import samples
from ratherthan.search.bounds.cheapest import BoundsCheapestSearch
from ratherthan.search.bounds.inputs import InputReader
from ratherthan.search.bounds.packing import layers_for, network_of, work_per_box
from ratherthan.search.bounds.runner import Runner
from ratherthan.search.bounds.search import BoundsSearch
from ratherthan.search.bounds.structures import HIGH, LOW, MAY_BE_BLANK
from ratherthan.search.cheapest.search import CheapestSearch
from ratherthan.search.constrained.search import constrained
from ratherthan.search.deadline import Deadline
from ratherthan.search.efforts import Efforts
from ratherthan.search.interface import Change, Method, Search, Target
from ratherthan.search.points import side_by_side
from ratherthan.search.searcher import Searcher
from ratherthan.tables.columns import KEEP
from ratherthan.tables.table import Row, Table

ROWS_CHECKED, ROWS_WITH_BLANKS_CHECKED = 300, 40
KEPT_ODD_VALUES = 1000
DISAGREED = "its compiled copy disagreed with it when checked at load"


class BoundsSearcher(Searcher):
    """Searches a model's circuit, which is trusted only after `check`.

    Raises
    ------
    UnreadableError
        If some column's values cannot be read.
    """

    name = "bounds"
    asks_the_model = False
    # Whether a change counts only if it wins by more than rounding, and the model is not asked.
    is_wary = False

    def __init__(self, parts: Parts, classifier: Classifier, table: Table) -> None:
        super().__init__(classifier, table)
        self._parts, self._inputs = parts, InputReader(parts.circuit, classifier, table)
        self.columns = [index for index in sorted(self._inputs.read) if table.columns[index].size]
        self.method = Method(self.name, parts.assumption())
        self.is_boosted = parts.is_boosted
        self._odd_values: dict[tuple[int, str], Floats] = {}
        self._last_own: tuple[Row, Floats] | None = None
        self._decide_by(classifier, None)

    def _decide_by(self, classifier: Classifier, factors: Floats | None) -> None:
        self._circuit, self._scores = self._parts.deciding(classifier, factors)
        layers = layers_for(self._circuit, self._scores)
        self._network, self._work_per_box = network_of(layers), work_per_box(layers)
        self.classifier, self.classes = classifier, classifier.classes or []

    def label(self, row: Row) -> Any:
        with closing(Deadline(math.inf)) as deadline:
            low, high = self._score_bounds(self._runner(row, None, deadline), row.positions)
        best = int(low.argmax())
        if (high >= low[best]).sum() == 1:
            return self.classes[best]
        return self.classifier.labels(self.table.frame(self.table.unchanged(), row)).tolist()[0]

    def leads(self, points: Ints, row: Row, target: Target) -> Floats:
        with closing(Deadline(math.inf)) as deadline:
            runner = self._runner(row, target, deadline, is_wary=True)
            return np.asarray(np.nan_to_num(runner.judge_points(points)[1].mean(axis=1)))

    def start(
        self, row: Row, target: Target, deadline: Deadline, rules: RowRules | None = None
    ) -> Search:
        return constrained(self._start(row, target, deadline, rules), deadline, rules)

    def start_cheapest(
        self, target: Target, efforts: Efforts, deadline: Deadline
    ) -> CheapestSearch:
        search = self._start(efforts.row, target, deadline, RowRules(efforts.book, efforts.row))
        return BoundsCheapestSearch(search, search.allowance, efforts, deadline)

    def for_stricter(
        self, classifier: Classifier, factors: Floats | None, labels: TableLabels
    ) -> Searcher:
        stricter = copy.copy(self)
        try:
            stricter._decide_by(classifier, factors)
        except UnreadableError as error:
            return Searcher(classifier, self.table, str(error))
        return stricter

    def after_disagreement(self) -> Searcher | None:
        """A model may round one row in two ways, as the rows around it differ."""
        if self.is_wary:
            return super().after_disagreement()
        wary = copy.copy(self)
        wary.is_wary = True
        return wary

    def warm_up(self, *, for_links: bool) -> None:
        if not self.columns:
            return
        row, column = self._row_at(self.table.filled_sample[0]), self.columns[0]
        with closing(Deadline(math.inf)) as deadline:
            runner = self._runner(row, None, deadline, is_wary=True)
            search = BoundsSearch(runner, self._work_per_box, None)
            search.hitting_runs([Change((column,), (0,))], 0)
            list(search.best_contingencies(column, np.zeros((1, 0), np.int64), -1.0))

    def check(self, labels: TableLabels) -> None:
        """Hold the model to the bounds, on real rows and on rows with each column's extremes.

        Raises
        ------
        UnreadableError
            If its scores lie outside them, or it gives a label that they rule out.
        """
        table = self.table
        axes = [samples(column, whole=True)[:ROWS_CHECKED] for column in table.columns]
        shuffled = list(map(np.random.default_rng(0).permutation, axes))
        sample = table.filled_sample[:: 1 + len(table.sample) // ROWS_CHECKED]
        points = np.concatenate([sample, side_by_side(axes), side_by_side(shuffled)])
        numbers = table.sampled_rows[(table.sample == KEEP).any(axis=1)][:ROWS_WITH_BLANKS_CHECKED]
        numbers = numbers[labels.are_searchable(numbers)]
        checked = [np.zeros(0, np.int64), *(nodes for nodes, _ in self._circuit.checks)]
        whole = copy.copy(self)
        whole._network = network_of(layers_for(self._circuit, np.hstack([self._scores, *checked])))
        whole._compare(points, table.frame(points), np.concatenate(checked))
        if len(numbers):
            whole._compare(table.positions(numbers), table.data.iloc[numbers], np.hstack(checked))

    def _compare(self, points: Ints, frame: Any, checked: Ints) -> None:
        row, values = self._row_at(self.table.filled_sample[0]), self._inputs.values(frame)
        labels = self.classifier.labels(frame).tolist()
        places, nodes = [*map(self.classes.index, labels)], []
        with closing(Deadline(math.inf)) as deadline:
            runner = self._runner(row, None, deadline, is_wary=True)
            for point, own, place in zip(points, values, places, strict=True):
                runner.context.own[:] = _as_ranges(own)
                low, high = self._score_bounds(runner, point)
                if high[place] < low.max():
                    raise UnreadableError(DISAGREED)
                nodes.append(runner.context.nodes[LOW : MAY_BE_BLANK + 1, checked])
        low, high, may_be_blank = np.array(nodes).transpose(1, 0, 2)
        given = [self.classifier.scores(read, frame) for _, read in self._circuit.checks]
        theirs = np.hstack([low[:, :0], *given])
        if not np.where(np.isnan(theirs), may_be_blank, (low <= theirs) & (theirs <= high)).all():
            raise UnreadableError(DISAGREED)

    def _start(
        self, row: Row, target: Target, deadline: Deadline, rules: RowRules | None
    ) -> BoundsSearch:
        runner = self._runner(row, target, deadline, is_wary=self.is_wary)
        return BoundsSearch(runner, self._work_per_box, rules)

    def _runner(
        self, row: Row, target: Target | None, deadline: Deadline, *, is_wary: bool = True
    ) -> Runner:
        """With no target, the first class is sought."""
        is_sought = np.arange(len(self.classes)) == 0
        if target is not None:
            is_sought = np.array([*map(target.includes, self.classes)])

        def ask(points: Ints) -> Bools:
            labels = self.classifier.labels(self.table.frame(points, row)).tolist()
            return np.asarray(is_sought[[*map(self.classes.index, labels)]])

        scores = self._scores[is_sought], self._scores[~is_sought]
        model = self._network, self._inputs.arrays, scores
        runner = Runner(*model, self.table, row, deadline, None if is_wary else ask)
        runner.context.own[:] = self._own(row)
        return runner

    def _own(self, row: Row) -> Floats:
        """Return each source's range at the row's own values."""
        last = self._last_own
        if last and last[0] is row:
            return last[1]
        odd = {
            (index, repr(row.values[index])): self._inputs.columns == index
            for index in np.flatnonzero(row.positions == KEEP).tolist()
        }
        known = self._odd_values
        # Empty cells and codes recur, and the pipeline takes longer than many a search.
        if not odd.keys() <= known.keys():
            values = self._inputs.values(self.table.frame(self.table.unchanged(), row))[0]
            known = known if len(known) < KEPT_ODD_VALUES else {}
            self._odd_values = known = known | {key: values[own] for key, own in odd.items()}
        with closing(Deadline(math.inf)) as deadline:
            scores = self._scores[:1], self._scores[1:]
            runner = Runner(self._network, self._inputs.arrays, scores, self.table, row, deadline)
            runner.judge_points(row.positions[None])
        ranges = runner.context.nodes[LOW : HIGH + 1, self._inputs.nodes].T.copy()
        for key, own in odd.items():
            ranges[own] = _as_ranges(known[key])
        self._last_own = row, ranges
        return ranges

    def _score_bounds(self, runner: Runner, point: Ints) -> Floats:
        runner.judge_points(point[None])
        return np.asarray(runner.context.nodes[LOW : HIGH + 1, self._scores])

    def _row_at(self, positions: Ints) -> Row:
        pairs = zip(self.table.columns, positions.tolist(), strict=True)
        return Row(tuple(each.value(at) if each.size else None for each, at in pairs), positions, 0)


def _as_ranges(values: Floats) -> Floats:
    """Return the least and the greatest of each value. A blank's range is empty."""
    return np.where(np.isnan(values)[:, None], [np.inf, -np.inf], values[:, None])
