"""Read a user's whole model as a circuit, and turn its outputs into scores that give the label."""

import copy
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from ratherthan.arrays import Floats, Ints
from ratherthan.models.classifier import Classifier
from ratherthan.models.cut_offs import score_decision, through_targets
from ratherthan.models.features import Feature
from ratherthan.models.forms import UnreadableError
from ratherthan.models.parts.bundles import Bundle, Outputs
from ratherthan.models.parts.circuit import DOUBLE, Circuit
from ratherthan.models.parts.estimators import READERS, needed, read_model
from ratherthan.models.wrappers import CALIBRATED, class_name, sklearn_name, take_apart


@dataclass(frozen=True, slots=True)
class Parts:
    """A model's circuit, and the nodes of its outputs."""

    circuit: Circuit
    outputs: Outputs

    @property
    def is_boosted(self) -> bool:
        """Whether some part adds up trees."""
        ensembles = (layer.trees for layer in self.circuit.layers if layer.trees)
        return any(len(e.roots) > 1 and (e.decision.divisor == 1).all() for e in ensembles)

    def assumption(self) -> str | None:
        """Word what a proof takes on trust, if anything."""
        assumed = ", and that ".join(dict.fromkeys(self.circuit.assumed))
        return f"proofs assume that {assumed}" if assumed else None

    def deciding(self, classifier: Classifier, factors: Floats | None) -> tuple[Circuit, Ints]:
        """Return a longer circuit, and its nodes of which the classifier's label is the greatest.

        `factors` multiply the classes' probabilities. Raises `UnreadableError` if those are needed
        and were not read.
        """
        circuit, model = replace(self.circuit, layers=list(self.circuit.layers)), classifier.model
        if classifier.line is not None:
            floats = np.float64 if circuit.unit == DOUBLE else np.float32
            decision = score_decision(0.0, float_type=floats)
            edge = (
                through_targets(decision, classifier.encoding.wrappers).at(classifier.line).base[0]
            )
            score = needed(
                self.outputs.margins if self.outputs.ranks is None else None, model, "scores"
            )
            return circuit, circuit.dense(score, [0, 1], [edge, 0], circuit.unit)
        if classifier.threshold is not None:
            factors = np.array([classifier.threshold, 1 - classifier.threshold])
        if factors is not None:
            return circuit, circuit.weighted(needed(self.outputs.chances, model), factors)
        return circuit, needed(self.outputs.ranks, model, "labels")


def has_parts(classifier: Classifier) -> bool:
    """Say whether a model has some part that the searches for trees and for sums do not take."""
    encoding = classifier.encoding
    is_calibrated = any(sklearn_name(each) == CALIBRATED for each in encoding.wrappers)
    try:
        encoding.features()
    except UnreadableError:
        return True
    return class_name(encoding.estimator) in READERS or is_calibrated


def read_parts(classifier: Classifier, sample: pd.DataFrame) -> Parts:
    """Read a model, which must accept the `sample` of its table's rows.

    Raises
    ------
    UnreadableError
        If some part of it cannot be read.
    """
    model, grouping, circuit = classifier._adapted, classifier._grouping, Circuit()
    columns = range(len(classifier.keys)) if grouping is None else grouping.sources
    grouped = () if grouping is None else grouping.categorical
    features = [Feature(column, is_raw=column not in grouped) for column in columns]
    rows: Any = classifier._call(copy.deepcopy, sample)
    circuit.note_types(sample)
    bundle = Bundle(circuit, [*features], lambda given: given, rows)
    outputs = read_model(model, bundle, skips_targets=True)
    if outputs.ranks is None and outputs.margins is not None:
        steps, estimator, _ = take_apart(model)
        circuit.checks.append((outputs.margins, partial(_score, steps, estimator)))
    if outputs.chances is not None and hasattr(model, "predict_proba"):
        circuit.checks.append((outputs.chances, model.predict_proba))
    if outputs.margins is not None and hasattr(model, "decision_function"):
        circuit.checks.append((outputs.margins, model.decision_function))
    return Parts(circuit, outputs)


def _score(steps: list[Any], regressor: Any, rows: Any) -> Any:
    for step in steps:
        rows = step.transform(rows)
    return regressor.predict(rows)
