"""What the kinds of searcher share that work on their own copy of the model."""

import copy
import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import replace
from functools import partial
from itertools import pairwise
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from ratherthan.arrays import Floats, Ints
from ratherthan.models import readers
from ratherthan.models.classifier import Classifier
from ratherthan.models.cut_offs import ScoreDecision, through_targets
from ratherthan.models.forms import AdditiveScores, Decision, TreeEnsemble, UnreadableError
from ratherthan.models.table_labels import TableLabels
from ratherthan.rules.book import RuleBook
from ratherthan.rules.row import RowRules
from ratherthan.search.cheapest.search import CheapestSearch
from ratherthan.search.constrained.search import constrained
from ratherthan.search.deadline import Deadline, OutOfTimeError
from ratherthan.search.efforts import Efforts
from ratherthan.search.interface import Box, BoxSearch, Change, Search, Target
from ratherthan.search.searcher import Searcher
from ratherthan.tables.columns import KEEP
from ratherthan.tables.table import Row, Table

if TYPE_CHECKING:
    from ratherthan.search.cheapest.cells import ModelCells

# Linear models fitted on float32 compute in float32.
SCORE_TOLERANCE = 1e-4
MOST_CATEGORIES_CHECKED = 500
DISAGREED = "its compiled copy disagreed with it when checked at load"

Form = TreeEnsemble | AdditiveScores


class CompiledSearcher(Searcher, ABC):
    """Searches a copy of the model, which is trusted only after `check`."""

    asks_the_model = False

    def __init__(self, form: Any, classifier: Classifier, table: Table) -> None:
        super().__init__(classifier, table)
        self.decision: Decision = form.decision
        self.classes = classifier.classes or []

    @abstractmethod
    def scores(self, points: Ints) -> Floats:
        """Return the class scores of points, in which KEEP is an empty cell."""

    @abstractmethod
    def probes(self) -> Ints:
        """Return the points at which a faulty copy would most likely show."""

    @abstractmethod
    def start_box_search(self, row: Row, target: Target, deadline: Deadline) -> BoxSearch:
        """Begin a search of the model alone, without rules."""

    @abstractmethod
    def cells(self, search: Any, efforts: Efforts) -> "ModelCells[Any]":
        """Lay one of its box searches out for the search for the cheapest change."""

    def start(
        self, row: Row, target: Target, deadline: Deadline, rules: RowRules | None = None
    ) -> Search:
        search = self.start_box_search(row, target, deadline)
        if rules and rules.book.effects:
            # Imported here, as only a causal graph needs these kernels.
            from ratherthan.search.graph.search import GraphSearch

            search = GraphSearch(search, rules, deadline)
        return constrained(search, deadline, rules)

    def start_cheapest(
        self, target: Target, efforts: Efforts, deadline: Deadline
    ) -> CheapestSearch:
        # Imported here, as only advice and groups need these kernels.
        from ratherthan.search.cheapest.compiled import CompiledCheapestSearch

        search = self.start_box_search(efforts.row, target, deadline)
        if efforts.book.effects:
            from ratherthan.search.graph.cheapest import GraphCheapestSearch

            return GraphCheapestSearch(
                search, RowRules(efforts.book, efforts.row), efforts, deadline
            )
        return CompiledCheapestSearch(self.cells(search, efforts), self.table, efforts, deadline)

    def turning_positions(self, row: Row, index: int, deadline: Deadline) -> Ints | None:
        column, fact = self.table.columns[index], self.label(row)
        turns: list[tuple[int, int]] = []
        with suppress(OutOfTimeError):
            for label in (label for label in self.classes if label != fact):
                search = self.start(row, Target(label), deadline)
                (runs,) = search.hitting_runs([Change((index,), (0,))], 0)
                starts = np.union1d([0, column.size], runs + np.arange(2)).tolist()
                turns += [column.short_ends(low, past - 1) for low, past in pairwise(starts)]
            return np.unique(np.array(turns, np.int64))
        return None

    def for_stricter(
        self, classifier: Classifier, factors: Floats | None, labels: TableLabels
    ) -> Searcher:
        if classifier.line and isinstance(self.decision, ScoreDecision):
            other = copy.copy(self)
            other.decide_by(self.decision.at(classifier.line), classifier)
            return other
        try:
            if factors is not None:
                form = _form_with_factors(classifier, self.table, factors)
                return type(self)(form, classifier, self.table)
            stricter = type(self)(read_form(classifier, self.table), classifier, self.table)
            stricter.check(labels)
        except UnreadableError as error:
            return Searcher(classifier, self.table, str(error))
        return stricter

    def decide_by(self, decision: Decision, classifier: Classifier) -> None:
        """Take another line on the same sums. Only a copy that nobody else has yet may."""
        columns = self.columns
        Searcher.__init__(self, classifier, self.table)
        self.columns = columns
        self.decision, self.classes = decision, classifier.classes or []

    def warm_up(self, *, for_links: bool) -> None:
        """Compile the kernels, or load them from the cache, by searching one column of one row."""
        if not self.columns:
            return
        with closing(Deadline(math.inf)) as deadline:
            for step in self.warm_up_steps(deadline, for_links=for_links):
                step()

    def warm_up_steps(self, deadline: Deadline, *, for_links: bool) -> list[Callable[[], object]]:
        """List calls that reach every kernel, in any order. Neighbours share the most code."""
        row, column = self._ordinary_row(), self.columns[0]
        change, runs = Change((column,), (0,)), np.zeros((1, 2), np.int64)
        search = self.start_box_search(row, Target(self.label(row), negated=True), deadline)
        for_boxes = [partial(search.judge, np.array([column]), runs[None])] if for_links else []
        return [
            lambda: search.hits(self.table.unchanged()),
            lambda: list(search.reach(np.array([[column]]), minimise_effort=True)),
            lambda: search.hitting_runs([change], 0),
            lambda: search.widen([Box(change, (runs,))], 0),
            *for_boxes,
            lambda: list(search.candidates(1, [column])),
            lambda: search.warm_up(column),
            lambda: list(search.best_contingencies(column, np.zeros((1, 0), np.int64), -1.0)),
        ]

    def warm_up_graph(self, book: RuleBook) -> None:
        from ratherthan.search.graph.search import GraphSearch

        row = self._ordinary_row()
        with closing(Deadline(math.inf)) as deadline:
            search = self.start_box_search(row, Target(self.label(row), negated=True), deadline)
            cause = book.effects[0].equation.terms[0].axis.index
            GraphSearch(search, RowRules(book, row), deadline).warm_up(cause)

    def _ordinary_row(self) -> Row:
        positions = self.table.filled_sample[0]
        pairs = zip(self.table.columns, positions.tolist(), strict=True)
        return Row(tuple(each.value(at) if each.size else None for each, at in pairs), positions, 0)

    def check(self, labels: TableLabels) -> None:
        """Compare the copy with the model on real rows as they are, and at the copy's own probes.

        Raises
        ------
        UnreadableError
            If the two differ.
        """
        table = self.table
        numbers = _telling_rows(table)
        as_they_are = labels.are_searchable(numbers)
        if len(real := numbers[as_they_are]):
            self._compare(table.positions(real), table.data.iloc[real])
        others = table.filled(table.positions(numbers[~as_they_are]))
        points = np.concatenate([others, table.filled_sample[:1], self.probes()])
        self._compare(points, table.frame(points))

    def _compare(self, points: Ints, frame: pd.DataFrame) -> None:
        classifier, decision, ours = self.classifier, self.decision, self.scores(points)
        if isinstance(decision, ScoreDecision):
            theirs = classifier.outputs(frame)
            slack = SCORE_TOLERANCE * np.median(np.abs(theirs))
            if not np.allclose(decision.scores(ours[:, 1]), theirs, SCORE_TOLERANCE, slack):
                raise UnreadableError(DISAGREED)
            return
        theirs = _own_scores(classifier, decision, frame)
        close = np.isclose(ours[:, decision.scored], theirs, SCORE_TOLERANCE, SCORE_TOLERANCE)
        labels = classifier.labels_at(decision.labels(ours))
        # A linear model's sum can round either way on the boundary; the re-check guards those.
        best_two = np.sort(ours, axis=1)[:, -2:]
        tied = np.isclose(best_two[:, 0], best_two[:, 1], rtol=1e-9, atol=1e-9)
        if not close.all() or not ((labels == classifier.labels(frame)) | tied).all():
            raise UnreadableError(DISAGREED)


def read_form(classifier: Classifier, table: Table) -> Form:
    """Read a model as trees or as a sum of terms, or raise `UnreadableError`."""
    encoding = classifier.encoding
    sample = classifier.inputs(table.frame(table.filled_sample[:1])) if encoding.booster else None
    form = readers.read(encoding, classifier.threshold, sample)
    if not (classifier.line and isinstance(form.decision, ScoreDecision)):
        return form
    decision = through_targets(form.decision, encoding.wrappers).at(classifier.line)
    return replace(form, decision=decision)


def _own_scores(classifier: Classifier, decision: Decision, frame: pd.DataFrame) -> Floats:
    return classifier.scores(lambda rows: decision.scorer(classifier.encoding.inputs(rows)), frame)


def _form_with_factors(classifier: Classifier, table: Table, factors: Floats) -> Form:
    """Write the factors into the scores, if those are the probabilities or their logarithms."""
    from scipy.special import softmax

    form, frame = read_form(classifier, table), table.frame(table.filled_sample)
    scores, chances = _own_scores(classifier, form.decision, frame), classifier.probabilities(frame)
    if isinstance(form, TreeEnsemble) and np.allclose(scores, chances, atol=SCORE_TOLERANCE):
        return replace(form, values=form.values * factors)
    if not np.allclose(softmax(scores, axis=1), chances, atol=SCORE_TOLERANCE):
        raise UnreadableError("a margin on its probabilities is no margin on its scores")
    return replace(form, decision=replace(form.decision, base=form.decision.base + np.log(factors)))


def _telling_rows(table: Table) -> Ints:
    """Choose a sample, and for each column rows with its extremes, its categories and a blank."""
    numbers = [table.sampled_rows]
    for column in table.columns:
        positions = column.positions
        if column.is_numeric:
            filled = np.where(positions == KEEP, column.size, positions)
            numbers.append(np.array([positions.argmin(), filled.argmin(), positions.argmax()]))
        else:
            firsts = np.flatnonzero(~pd.Series(positions).duplicated())
            numbers += [firsts[:MOST_CATEGORIES_CHECKED], np.array([positions.argmin()])]
    return np.unique(np.concatenate(numbers))
