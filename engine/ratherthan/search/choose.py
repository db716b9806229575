"""Pick the search for a model, and trust a compiled one only after checking it."""

from typing import Protocol

import numpy as np
import pandas as pd

from ratherthan.arrays import Floats, Ints
from ratherthan.models import readers
from ratherthan.models.classifier import Classifier
from ratherthan.models.forms import Decision, TreeEnsemble, UnreadableError
from ratherthan.models.table_labels import TableLabels
from ratherthan.questions.why.answer import Method
from ratherthan.search.interface import Searcher
from ratherthan.search.opaque import OpaqueSearcher
from ratherthan.tables.columns import KEEP
from ratherthan.tables.table import Table

# Linear models fitted on float32 compute in float32.
SCORE_TOLERANCE = 1e-4
MOST_CATEGORIES_CHECKED = 500


class Compiled(Searcher, Protocol):
    """A searcher that works on its own copy of the model."""

    def scores(self, points: Ints) -> Floats:
        """Return the class scores at lines of positions. KEEP is an empty cell."""

    def probes(self) -> Ints:
        """Return the points at which a faulty copy would most likely show."""


def choose_search(
    classifier: Classifier, table: Table, labels: TableLabels | None = None
) -> tuple[Searcher, Method]:
    """Compile the model if it can be read; otherwise search it from outside, and say why."""
    try:
        encoding = classifier.encoding
        sample = (
            classifier.inputs(table.frame(table.filled_sample[:1])) if encoding.booster else None
        )
        form = readers.read(encoding, classifier.threshold, sample)
        compiled: Compiled
        # Imported here, so that a model loads only the kernels of its own search.
        if isinstance(form, TreeEnsemble):
            from ratherthan.search.trees.searcher import TreeSearcher

            compiled, method = TreeSearcher(form, classifier, table), Method("trees")
        else:
            from ratherthan.search.additive.searcher import AdditiveSearcher

            compiled, method = AdditiveSearcher(form, classifier, table), Method("additive")
        _check(compiled, form.decision, classifier, table, labels or TableLabels(classifier, table))
    except UnreadableError as error:
        return OpaqueSearcher(classifier, table), Method("opaque", str(error))
    return compiled, method


def after_disagreement(
    searcher: Searcher, method: Method, classifier: Classifier, table: Table
) -> tuple[Searcher, Method]:
    """Return the search to try next, once the model has contradicted a compiled one."""
    if cautious := getattr(searcher, "more_cautious", lambda: None)():
        return cautious, method
    reason = "its compiled copy disagreed with it when an answer was re-checked"
    return OpaqueSearcher(classifier, table), Method("opaque", reason)


def _check(
    compiled: Compiled,
    decision: Decision,
    classifier: Classifier,
    table: Table,
    labels: TableLabels,
) -> None:
    """Compare the copy with the model on real rows as they are, and at the copy's own probes."""
    numbers = _telling_rows(table)
    as_they_are = labels.are_searchable(numbers)
    if len(real := numbers[as_they_are]):
        _compare(compiled, decision, classifier, table.positions(real), table.data.iloc[real])
    others = table.filled(table.positions(numbers[~as_they_are]))
    points = np.concatenate([others, table.filled_sample[:1], compiled.probes()])
    _compare(compiled, decision, classifier, points, table.frame(points))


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


def _compare(
    compiled: Compiled,
    decision: Decision,
    classifier: Classifier,
    points: Ints,
    frame: pd.DataFrame,
) -> None:
    ours = compiled.scores(points)
    theirs = classifier.scores(
        lambda rows: decision.scorer(classifier.encoding.inputs(rows)), frame
    )
    close = np.isclose(ours[:, decision.scored], theirs, SCORE_TOLERANCE, SCORE_TOLERANCE)
    labels = np.asarray(classifier.model.classes_)[decision.labels(ours)]
    # A linear model's sum can round either way on the boundary; the re-check guards those.
    best_two = np.sort(ours, axis=1)[:, -2:]
    tied = np.isclose(best_two[:, 0], best_two[:, 1], rtol=1e-9, atol=1e-9)
    if not close.all() or not ((labels == classifier.labels(frame)) | tied).all():
        raise UnreadableError("its compiled copy disagreed with it when checked at load")
