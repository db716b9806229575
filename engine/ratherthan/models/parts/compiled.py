"""Make a part of an estimator that is trees or a sum, from what its own reader gives."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from ratherthan.arrays import Floats, Ints
from ratherthan.models import readers
from ratherthan.models.adapters import XGBoostModel
from ratherthan.models.cut_offs import ScoreDecision
from ratherthan.models.features import Feature, Shape
from ratherthan.models.forms import AdditiveScores, TreeEnsemble, UnreadableError
from ratherthan.models.parts import operations as op
from ratherthan.models.parts.bundles import Bundle, Outputs, Wire
from ratherthan.models.parts.circuit import FUNCTION_ROUNDINGS, SINGLE, Circuit
from ratherthan.models.pipelines import Encoding

# How closely an estimator's probabilities must follow a formula in its scores.
SAME = 1e-5
# Naive Bayes gives probabilities that are off by the rounding of its log-likelihoods.
GREATEST_LOG_LIKELIHOOD = 2.0**24


def read_compiled(model: Any, bundle: Bundle) -> Outputs:
    """Read trees, a linear model or naive Bayes.

    Raises
    ------
    UnreadableError
        If it is none of those.
    """
    circuit, sample = bundle.circuit, bundle.sample
    table = sample if isinstance(sample, pd.DataFrame) else None
    encoding = Encoding(model, len(bundle.wires), data=table)
    form = readers.read(encoding, None, sample)
    wires = [_behind(bundle.wires[each.column], each, model) for each in encoding.features()]
    tells_absent = isinstance(encoding.booster, XGBoostModel) and hasattr(sample, "toarray")
    if tells_absent and any(isinstance(each, int) for each in wires):
        raise UnreadableError("XGBoost gets its engineered columns in a sparse matrix")
    encoded, decision = bundle.then(encoding.transform, wires), form.decision
    if isinstance(form, TreeEnsemble):
        sums = _trees(form, encoded)
        circuit.unit = max(circuit.unit, SINGLE * form.sums_in_float32)
    else:
        circuit.note_types(getattr(model, "coef_", None))
        sums = _terms(model, form, encoded)
    # Most of them take their label from rounded probabilities.
    error = FUNCTION_ROUNDINGS * circuit.unit
    weights, biases = np.diag(1 / decision.divisor), decision.base / decision.divisor
    ranks = circuit.dense(sums, weights, biases, error)
    if isinstance(decision, ScoreDecision):
        return Outputs(None, margins=_linked(circuit, decision, ranks[1:]))
    own, scores = ranks[decision.scored], _given(decision.scorer, sample)
    has_margins = hasattr(model, "decision_function")
    is_margin = has_margins and _same(_given(model.decision_function, sample), scores)
    chances = None
    if hasattr(model, "predict_proba"):
        chances = _chances(circuit, own, scores, _given(model.predict_proba, sample))
    if chances is not None and isinstance(form, AdditiveScores) and form.is_quadratic:
        error = min(GREATEST_LOG_LIKELIHOOD * circuit.unit, 1e-3)
        chances = circuit.dense(chances, np.eye(len(chances)), absolute=error)
    return Outputs(ranks, chances, own if is_margin else None)


def _behind(wire: Wire, feature: Feature, model: Any) -> Wire:
    """Return what an estimator's own coding makes of a wire."""
    if feature == Feature(feature.column):
        return wire
    if not isinstance(wire, Feature):
        raise UnreadableError(f"{type(model).__name__} codes a feature that mixes columns")
    return wire.through(Shape.ANY if feature.markers or feature.may_be_undefined else feature.shape)


def _trees(trees: TreeEnsemble, bundle: Bundle) -> Ints:
    """Only the splits on features that follow one column cut that column into cells."""
    is_plain = np.array([isinstance(each, Feature) for each in bundle.wires])
    is_split = trees.feature >= 0
    is_kept = ~is_split | is_plain[trees.feature.clip(0)]
    renumbered = np.where(is_kept, np.cumsum(is_plain)[trees.feature.clip(0)] - 1, 0)
    cutting = replace(
        trees,
        feature=np.where(is_split, renumbered, -1),
        threshold=np.where(is_kept, trees.threshold, np.inf),
        category_set=np.where(is_kept, trees.category_set, -1),
    )
    return bundle.circuit.trees(bundle.nodes_at(range(len(is_plain)), cutting), trees)


def _terms(model: Any, form: AdditiveScores, bundle: Bundle) -> Ints:
    circuit, nodes = bundle.circuit, bundle.nodes()
    each = np.arange(len(nodes))
    if form.is_linear and hasattr(model, "coef_"):
        weights = [form.added(np.ones((1, 1)), each[[index]])[0] for index in each]
        return circuit.dense(nodes, weights)
    if not form.is_quadratic:
        raise UnreadableError(f"{type(model).__name__} is not read as a part of another model")
    # Gaussian naive Bayes, about each class's own mean.
    means, count = model.theta_.astype(np.float64), len(model.theta_)
    gaps = circuit.apply(op.ADD, np.tile(nodes, count), -means.ravel())
    weights = np.repeat(np.eye(count), len(nodes), axis=0) * (-0.5 / model.var_).reshape(-1, 1)
    weights -= weights[:, :1].copy()  # its reader scores each class against the first
    error = (
        (len(nodes) + 8) * circuit.unit * np.abs(np.log(2 * np.pi * model.var_)).sum(axis=1).max()
    )
    return circuit.dense(circuit.apply(op.POWER, gaps, numbers=2), weights, 0.0, float(error))


def _linked(circuit: Circuit, decision: ScoreDecision, total: Ints) -> Ints:
    """Add a regressor's score, which is its sum or else the exponential of that."""
    tried = np.linspace(-3, 3, 7)
    if _same(decision.scores(tried), tried):
        return total
    if _same(decision.scores(tried), np.exp(tried)):
        return circuit.apply(op.EXP, total)
    raise UnreadableError("one of its parts has a link that is not read")


def _chances(circuit: Circuit, nodes: Ints, scores: Floats, chances: Floats) -> Ints | None:
    """Find, on a sample, by which of the usual formulas the scores become probabilities."""
    from scipy.special import expit, softmax

    if _same(scores, chances):
        return nodes
    logits = scores if len(nodes) > 1 else np.column_stack([0 * scores, scores])
    for scale in (1, 2):
        if _same(softmax(scale * logits, axis=1), chances):
            return circuit.softmax(circuit.dense(nodes, scale * np.eye(len(nodes))))
    with np.errstate(invalid="ignore"):
        if _same(expit(scores) / expit(scores).sum(axis=1, keepdims=True), chances):
            return circuit.shares(circuit.apply(op.LOGISTIC, nodes))
    return None


def _given(method: Any, sample: Any) -> Floats:
    return np.asarray(method(sample), np.float64).reshape(sample.shape[0], -1)


def _same(first: Floats, second: Floats) -> bool:
    return first.shape == second.shape and np.allclose(first, second, SAME, SAME)
