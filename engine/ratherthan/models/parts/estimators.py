"""Read a model as parts: its steps, its estimator, and the ensembles and wrappers around those."""

import copy
from collections.abc import Callable
from functools import partial, reduce
from itertools import accumulate
from typing import Any

import numpy as np

from ratherthan.arrays import Floats, Ints
from ratherthan.models.cut_offs import wrapper_cut_off
from ratherthan.models.forms import UnreadableError
from ratherthan.models.parts import networks
from ratherthan.models.parts import operations as op
from ratherthan.models.parts.bundles import Bundle, Outputs
from ratherthan.models.parts.circuit import Circuit
from ratherthan.models.parts.compiled import read_compiled
from ratherthan.models.parts.onnx_networks import read_onnx
from ratherthan.models.parts.steps import through
from ratherthan.models.wrappers import (
    CALIBRATED,
    THRESHOLD_WRAPPERS,
    TRANSFORMED_TARGET,
    class_name,
    sklearn_name,
    take_apart,
)

# scikit-learn adds this to a probability before it takes the logarithm for a temperature.
LEAST_PROBABILITY = 1e-12
# A hard vote's weights are looked at to this many binary places, to tell ties from near ties.
WEIGHT_STEP = 2.0**-10


def read_model(model: Any, bundle: Bundle, *, skips_targets: bool = False) -> Outputs:
    """Add a model to the bundle's circuit. With `skips_targets`, a score stays untransformed.

    Raises
    ------
    UnreadableError
        If some part of it cannot be read.
    """
    steps, estimator, wrappers = take_apart(model)
    circuit, reader = bundle.circuit, READERS.get(class_name(estimator), read_compiled)
    inputs = list(accumulate(steps, through, initial=bundle))
    outputs = reader(estimator, inputs[-1])
    for wrapper in reversed(wrappers):
        if sklearn_name(wrapper) == CALIBRATED:
            own_input = inputs[-1 - len(take_apart(wrapper).steps)]
            chances = _calibrated(wrapper.calibrated_classifiers_[0], own_input, outputs)
            outputs = Outputs(circuit.weighted(chances, np.ones(len(chances))), chances)
        elif sklearn_name(wrapper) in THRESHOLD_WRAPPERS:
            outputs = outputs._replace(ranks=_cut_off(circuit, wrapper, outputs))
        elif not (skips_targets and sklearn_name(wrapper) == TRANSFORMED_TARGET):
            raise UnreadableError(f"its {type(wrapper).__name__} is not read around its parts")
    return outputs


def needed(nodes: Ints | None, model: Any, what: str = "probabilities") -> Ints:
    """Return some of a model's outputs, or raise `UnreadableError` if they were not read."""
    if nodes is None:
        name = type(take_apart(model).estimator).__name__
        raise UnreadableError(f"the {what} of {name} cannot be read")
    return nodes


def _cut_off(circuit: Circuit, wrapper: Any, outputs: Outputs) -> Ints:
    cut_off = wrapper_cut_off(wrapper)
    if cut_off.method == "decision_function":
        edge = cut_off.value if cut_off.label else -cut_off.value
        return circuit.dense(needed(outputs.margins, wrapper, "margins"), [0, 1], [edge, 0])
    edge = cut_off.value if cut_off.label else 1 - cut_off.value
    return circuit.weighted(needed(outputs.chances, wrapper), np.array([edge, 1 - edge]))


def _calibrators_input(fold: Any, bundle: Bundle, outputs: Outputs) -> Ints:
    """Add the scores that a model's calibrators get, which changed in scikit-learn 1.10."""
    import sklearn

    if tuple(map(int, sklearn.__version__.split(".")[:2])) >= (1, 10):
        return _chances_before_margins(fold, bundle, outputs)
    return _margins_before_chances(fold, bundle.circuit, outputs)


def _margins_before_chances(fold: Any, circuit: Circuit, outputs: Outputs) -> Ints:
    """Failing margins, a temperature gets the probabilities' logarithms."""
    model = fold.estimator
    if hasattr(model, "decision_function"):
        return needed(outputs.margins, model, "margins")
    chances = needed(outputs.chances, model)
    if fold.method != "temperature":
        return chances
    raised = circuit.apply(op.ADD, circuit.apply(op.MAXIMUM, chances, 0.0), LEAST_PROBABILITY)
    return circuit.apply(op.LOG, raised)


def _chances_before_margins(fold: Any, bundle: Bundle, outputs: Outputs) -> Ints:
    """A temperature gets the probabilities' logarithms, and a sigmoid their logits."""
    circuit, model = bundle.circuit, fold.estimator
    if hasattr(model, "decision_function") and not hasattr(model, "predict_proba"):
        return needed(outputs.margins, model, "margins")
    chances = needed(outputs.chances, model)
    if fold.method == "isotonic":
        return chances
    # They are kept one rounding of their own type away from 0 and 1.
    least = float(np.finfo(model.predict_proba(copy.deepcopy(bundle.sample)).dtype).eps)

    def logarithm(shares: Ints) -> Ints:
        return circuit.apply(op.LOG, circuit.apply(op.MAXIMUM, shares, least))

    if fold.method == "temperature":
        return logarithm(chances)
    chances = chances[-1:] if len(chances) == 2 else chances
    same = np.eye(len(chances))
    both = logarithm(np.append(chances, circuit.dense(chances, -same, 1.0)))
    return circuit.dense(both, np.vstack([same, -same]))


def _calibrated(fold: Any, bundle: Bundle, outputs: Outputs) -> Ints:
    """Add the probabilities of one model, which reads `bundle`, with its calibrators."""
    circuit, count = bundle.circuit, len(fold.classes)
    if len(fold.estimator.classes_) != count:
        raise UnreadableError("one of its calibrated models lacks a class")
    scores = _calibrators_input(fold, bundle, outputs)
    if fold.method == "temperature":
        weights = np.eye(count) if len(scores) > 1 else np.array([-1, 1])
        return circuit.softmax(circuit.dense(scores, weights * float(fold.calibrators[0].beta_)))
    scores = scores[-1:] if count == 2 else scores[:count]
    if fold.method == "sigmoid":
        slopes, biases = -np.array([(each.a_, each.b_) for each in fold.calibrators], float).T
        logits = circuit.dense(scores, np.diag(slopes), biases)
        if count == 2:
            return circuit.softmax(logits)
        return circuit.shares(circuit.apply(op.LOGISTIC, logits))
    curves = []
    for score, each in zip(scores, fold.calibrators, strict=True):
        circuit.note_types(each.X_thresholds_)
        points = [len(each.X_thresholds_), *each.X_thresholds_, *each.y_thresholds_]
        curves.append(circuit.apply(op.CURVE, score, numbers=points))
    chances = np.concatenate(curves)
    return circuit.dense(chances, [-1, 1], [1, 0]) if count == 2 else circuit.shares(chances)


def _averaged(circuit: Circuit, members: list[Ints], weights: Any = None) -> Ints:
    shares = np.ones(len(members)) if weights is None else np.array(weights, np.float64)
    matrix = np.kron((shares / shares.sum())[:, None], np.eye(len(members[0])))
    return circuit.dense(np.concatenate(members), matrix)


def _read_calibrated(model: Any, bundle: Bundle) -> Outputs:
    circuit, folds = bundle.circuit, model.calibrated_classifiers_
    each = [_calibrated(fold, bundle, read_model(fold.estimator, bundle)) for fold in folds]
    chances = _averaged(circuit, each)
    return Outputs(chances, chances)


def _wins(circuit: Circuit, model: Any, outputs: Outputs) -> Ints:
    """Add a flag for each class that is 1 where it is the label. A tie is left in doubt."""
    ranks = needed(outputs.ranks, model, "labels")
    same = np.eye(len(ranks))
    own, other = np.nonzero(same == 0)
    gaps = circuit.dense(ranks, same[:, own] - same[:, other], absolute=circuit.unit)
    beats = circuit.apply(op.LESS, 0.0, gaps).reshape(len(ranks), -1)
    return np.asarray(reduce(partial(circuit.apply, op.MULTIPLY), beats.T))


def _read_vote(model: Any, bundle: Bundle) -> Outputs:
    circuit, weights = bundle.circuit, model._weights_not_none
    members = [(member, read_model(member, bundle)) for member in model.estimators_]
    if not hasattr(model, "classes_"):
        scores = [needed(outputs.margins, member, "scores") for member, outputs in members]
        return Outputs(None, margins=_averaged(circuit, scores, weights))
    if model.voting == "soft":
        each = [needed(outputs.chances, member) for member, outputs in members]
        chances = _averaged(circuit, each, weights)
        return Outputs(chances, chances)
    count = len(model.classes_)
    sizes: Floats = np.ones(len(members)) if weights is None else np.array(weights, np.float64)
    # A tie goes to the first class. Other weights may round, so there the model must say.
    step = 0.0 if (sizes % WEIGHT_STEP).any() else WEIGHT_STEP
    offsets = -np.arange(count) / count * step
    wins = np.concatenate([_wins(circuit, *member) for member in members])
    return Outputs(circuit.dense(wins, np.kron(sizes[:, None], np.eye(count)), offsets))


def _read_stack(model: Any, bundle: Bundle) -> Outputs:
    circuit, wires = bundle.circuit, []
    for member, method in zip(model.estimators_, model.stack_method_, strict=True):
        outputs = read_model(member, bundle)
        if method == "predict_proba":
            nodes = needed(outputs.chances, member)
            nodes = nodes[1:] if len(nodes) == 2 else nodes
        elif method == "predict" and outputs.ranks is not None:
            nodes = circuit.dense(_wins(circuit, member, outputs), member.classes_)
        else:
            nodes = needed(outputs.margins, member, "scores")
        wires += nodes.tolist()
    if model.passthrough:
        wires += bundle.wires
    return read_model(model.final_estimator_, bundle.then(model.transform, wires))


# The estimators that are neither trees nor a sum, by class.
READERS: dict[str, Callable[[Any, Bundle], Outputs]] = {
    **networks.READERS,
    "ratherthan.OnnxModel": read_onnx,
    f"sklearn.{CALIBRATED}": _read_calibrated,
    **dict.fromkeys(("sklearn.VotingClassifier", "sklearn.VotingRegressor"), _read_vote),
    **dict.fromkeys(("sklearn.StackingClassifier", "sklearn.StackingRegressor"), _read_stack),
}
