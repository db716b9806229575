"""Make a model stricter, so that whatever hits its target clears the cut-off by a margin."""

import copy
from dataclasses import replace
from numbers import Real
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd

from ratherthan.arrays import Array, Floats
from ratherthan.errors import QuestionError
from ratherthan.models import readers
from ratherthan.models.classifier import Classifier
from ratherthan.models.forms import TreeEnsemble
from ratherthan.questions.why.answer import Method
from ratherthan.questions.why.explain import Subject
from ratherthan.search.choose import SCORE_TOLERANCE, choose_search
from ratherthan.search.interface import Searcher, Target
from ratherthan.search.opaque import OpaqueSearcher

# A probability that meets the margin exactly clears it, however its sum was rounded.
SLACK = 1e-9
MOST_KEPT = 4

Strict = tuple[Classifier, Searcher, Method]
_compiled: WeakKeyDictionary[Searcher, dict[tuple[Target, float], Strict]] = WeakKeyDictionary()


class MarginClassifier(Classifier):
    """Gives the label whose probability is the greatest once multiplied by its class's factor."""

    def __init__(self, classifier: Classifier, factors: Floats) -> None:
        vars(self).update(vars(classifier))
        self.factors = factors

    def labels(self, frame: pd.DataFrame) -> Array:
        winners = (self.probabilities(frame) * self.factors).argmax(axis=1)
        return np.asarray(np.asarray(self.model.classes_)[winners])


def widest_margin(classifier: Classifier, target: Target) -> float:
    """Return the margin that no probability can clear; 0 if the model has none to measure."""
    classes, cut_off = classifier.classes or [], classifier.cut_off
    if cut_off is not None:
        return 1 - cut_off if target.includes(classes[1]) else cut_off
    return 0.5 if classifier.has_probabilities and len(classes) > 2 else 0.0


def with_margin(subject: Subject, target: Target, margin: Any) -> Subject:
    """Return the subject whose model gives the target only with `margin` to spare.

    Raises
    ------
    QuestionError
        If the model's label does not follow from probabilities, or none could clear the margin.
    """
    if not isinstance(margin, Real) or not float(margin) >= 0:
        raise QuestionError(f"margin must be a probability from 0, such as 0.05, not {margin!r}.")
    if float(margin) <= SLACK:
        return subject
    widest = widest_margin(subject.classifier, target)
    if not widest:
        raise QuestionError("A margin needs a model whose label follows from predict_proba.")
    if float(margin) >= widest:
        raise QuestionError(f"No probability has a margin of {margin}; stay under {widest:g}.")
    kept, key = _compiled.setdefault(subject.plain, {}), (target, float(margin))
    strict = kept.get(key) or _stricter(subject, target, float(margin) - SLACK)
    if hasattr(subject.plain, "rounding") and hasattr(strict[1], "rounding"):
        strict[1].rounding = subject.plain.rounding
    _compiled[subject.plain] = dict([*kept.items(), (key, strict)][-MOST_KEPT:])
    return replace(subject, classifier=strict[0], plain=strict[1], method=strict[2])


def _stricter(subject: Subject, target: Target, margin: float) -> Strict:
    classifier, classes = subject.classifier, subject.classifier.classes or []
    if (cut_off := classifier.cut_off) is None:
        # Head to head, the winner must have a half plus the margin of the two probabilities.
        odds = (0.5 + margin) / (0.5 - margin)
        named = np.arange(len(classes)) == classes.index(target.label)
        classifier = MarginClassifier(
            classifier, np.where(named, odds if target.negated else 1 / odds, 1)
        )
    else:
        classifier = copy.copy(classifier)
        classifier.threshold = cut_off + (margin if target.includes(classes[1]) else -margin)
    if subject.method.name == "opaque":
        return classifier, OpaqueSearcher(classifier, subject.table), subject.method
    if isinstance(classifier, MarginClassifier):
        return classifier, *_handicapped_search(classifier, subject)
    return classifier, *choose_search(classifier, subject.table, subject.table_labels)


def _handicapped_search(classifier: MarginClassifier, subject: Subject) -> tuple[Searcher, Method]:
    """Write the factors into the scores, if those are the probabilities or their logarithms."""
    from scipy.special import softmax

    from ratherthan.search.additive.searcher import AdditiveSearcher
    from ratherthan.search.trees.searcher import TreeSearcher

    table, encoding = subject.table, classifier.encoding
    frame = table.frame(table.filled_sample)
    form = readers.read(encoding, None, classifier.inputs(frame[:1]))
    scores = classifier.scores(lambda rows: form.decision.scorer(encoding.inputs(rows)), frame)
    chances = classifier.probabilities(frame)
    if isinstance(form, TreeEnsemble) and np.allclose(scores, chances, atol=SCORE_TOLERANCE):
        form = replace(form, values=form.values * classifier.factors)
    elif np.allclose(softmax(scores, axis=1), chances, atol=SCORE_TOLERANCE):
        base = form.decision.base + np.log(classifier.factors)
        form = replace(form, decision=replace(form.decision, base=base))
    else:
        reason = "a margin on its probabilities is no margin on its scores"
        return OpaqueSearcher(classifier, table), Method("opaque", reason)
    if isinstance(form, TreeEnsemble):
        return TreeSearcher(form, classifier, table), subject.method
    return AdditiveSearcher(form, classifier, table), subject.method
