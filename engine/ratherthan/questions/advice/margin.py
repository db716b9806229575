"""Make a model stricter, so that whatever hits its target clears the cut-off by a margin."""

import copy
import math
from numbers import Real
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd

from ratherthan.arrays import Array, Floats
from ratherthan.errors import QuestionError
from ratherthan.loaded_model import LoadedModel
from ratherthan.models.classifier import Classifier
from ratherthan.search.interface import Target
from ratherthan.search.searcher import Searcher

# A probability that meets the margin exactly clears it, however its sum was rounded.
SLACK = 1e-9
MOST_KEPT = 4
# The usual room, as odds at a cut-off of 0.5. With less, too few plans outlast a retraining.
ROOM, BOOSTED_ROOM = 0.65 / 0.35, 0.8 / 0.2
# The usual room for a score, as a share of the spread between the quartiles of the table's scores.
SCORE_ROOM = 0.15

_compiled: WeakKeyDictionary[Searcher, dict[tuple[Target, float], Searcher]] = WeakKeyDictionary()


class MarginClassifier(Classifier):
    """Gives the label whose probability is the greatest once multiplied by its class's factor."""

    def __init__(self, classifier: Classifier, factors: Floats) -> None:
        vars(self).update(vars(classifier))
        self.factors = factors

    def outputs(self, frame: pd.DataFrame) -> Array:
        winners = (self.probabilities(frame) * self.factors).argmax(axis=1)
        return self.labels_at(winners)


def widest_margin(classifier: Classifier, target: Target) -> float:
    """Return the margin that no probability can clear; 0 if the model has none to measure."""
    classes, cut_off = classifier.classes or [], classifier.cut_off
    if cut_off is not None:
        return 1 - cut_off if target.includes(classes[1]) else cut_off
    return 0.5 if classifier.has_probabilities and len(classes) > 2 else 0.0


def usual_margin(model: LoadedModel, target: Target, share: float = 1.0) -> float:
    """Return the margin that multiplies the odds at the cut-off by a `share` of the usual room.

    Taken in odds, it suits a cut-off of 0.05 as it does one of 0.5. Without probabilities it is 0.
    For a score it is in the score's own units.
    """
    if model.gives_scores:
        low, high = (
            np.percentile(model.usual_scores, [25, 75]) if len(model.usual_scores) else (0, 0)
        )
        return float(f"{share * SCORE_ROOM * (high - low):.2g}")
    widest = widest_margin(model.classifier, target)
    factor = (BOOSTED_ROOM if model.searcher.is_boosted else ROOM) ** share
    return float(f"{widest - widest / (widest + (1 - widest) * factor):.2g}")


def with_margin(model: LoadedModel, target: Target, margin: Any) -> LoadedModel:
    """Return a copy of the model that gives the target only with `margin` to spare.

    Raises
    ------
    QuestionError
        If the model's label does not follow from probabilities, or none could clear the margin.
    """
    if not isinstance(margin, Real) or not 0 <= float(margin) < math.inf:
        kind = "a number from 0" if model.gives_scores else "a probability from 0, such as 0.05"
        raise QuestionError(f"margin must be {kind}, not {margin!r}.")
    slack = 0.0 if model.gives_scores else SLACK
    if float(margin) <= slack:
        return model
    widest = math.inf if model.gives_scores else widest_margin(model.classifier, target)
    if not widest:
        raise QuestionError("A margin needs a model whose label follows from predict_proba.")
    if float(margin) >= widest:
        raise QuestionError(f"No probability has a margin of {margin}; stay under {widest:g}.")
    kept, key = _compiled.setdefault(model.searcher, {}), (target, float(margin))
    stricter = kept.get(key) or _stricter(model, target, float(margin) - slack)
    _compiled[model.searcher] = dict([*kept.items(), (key, stricter)][-MOST_KEPT:])
    return model.searched_by(stricter)


def _stricter(model: LoadedModel, target: Target, margin: float) -> Searcher:
    classifier, classes, factors = model.classifier, model.classifier.classes or [], None
    if line := classifier.line:
        moved = line.moved_to(line.line + (margin if target.includes(classes[1]) else -margin))
        classifier = classifier.against(line, clearing=moved)
    elif (cut_off := classifier.cut_off) is None:
        # Head to head, the winner must have a half plus the margin of the two probabilities.
        odds = (0.5 + margin) / (0.5 - margin)
        named = np.array([*map(target.includes, classes)]) != target.negated
        factors = np.where(named, odds if target.negated else 1 / odds, 1)
        classifier = MarginClassifier(classifier, factors)
    else:
        classifier = copy.copy(classifier)
        classifier.threshold = cut_off + (margin if target.includes(classes[1]) else -margin)
    return model.searcher.for_stricter(classifier, factors, model.table_labels)
