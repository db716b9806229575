"""Pick the search for a model, and trust a compiled one only after checking it."""

from typing import Protocol

import numpy as np

from ratherthan.answers.types import Method
from ratherthan.arrays import Floats, Ints
from ratherthan.models import readers
from ratherthan.models.classifier import Classifier
from ratherthan.models.forms import Decision, TreeEnsemble, UnreadableError
from ratherthan.search.opaque import OpaqueSearcher
from ratherthan.search.protocol import Searcher
from ratherthan.tables.table import Table

# Linear models fitted on float32 compute in float32.
SCORE_TOLERANCE = 1e-4


class Compiled(Searcher, Protocol):
    """A searcher that works on its own copy of the model."""

    def scores(self, points: Ints) -> Floats:
        """Return the class scores at lines of positions."""

    def probes(self) -> Ints:
        """Return the points at which a faulty copy would most likely show."""


def choose_search(classifier: Classifier, table: Table) -> tuple[Searcher, Method]:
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
        _check(compiled, form.decision, classifier, table)
    except UnreadableError as error:
        return OpaqueSearcher(classifier, table), Method("opaque", str(error))
    return compiled, method


def _check(compiled: Compiled, decision: Decision, classifier: Classifier, table: Table) -> None:
    points = np.concatenate([table.filled_sample, compiled.probes()])
    frame, ours = table.frame(points), compiled.scores(points)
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
