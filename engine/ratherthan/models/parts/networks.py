"""Read scikit-learn's networks and kernel machines."""

from itertools import combinations
from typing import Any

import numpy as np

from ratherthan.arrays import Floats, Ints
from ratherthan.models.forms import UnreadableError
from ratherthan.models.parts import operations as op
from ratherthan.models.parts.bundles import Bundle, Outputs
from ratherthan.models.unmixing import as_floats

ACTIVATIONS = {"relu": op.RELU, "tanh": op.TANH, "logistic": op.LOGISTIC, "exp": op.EXP}


def read_network(model: Any, bundle: Bundle) -> Outputs:
    """Read an MLPClassifier or an MLPRegressor."""
    circuit, nodes = bundle.circuit, bundle.nodes()
    circuit.note_types(model.coefs_[0])
    for depth, (weights, biases) in enumerate(zip(model.coefs_, model.intercepts_, strict=True)):
        if depth and model.activation != "identity":
            nodes = circuit.apply(ACTIVATIONS[model.activation], nodes)
        nodes = circuit.dense(nodes, weights, biases)
    if hasattr(model, "classes_"):
        chances = circuit.softmax(nodes)
        return Outputs(circuit.weighted(chances, np.ones(len(chances))), chances)
    link = ACTIVATIONS.get(model.out_activation_)
    return Outputs(None, margins=nodes if link is None else circuit.apply(link, nodes))


def read_kernel_machine(model: Any, bundle: Bundle) -> Outputs:
    """Read an SVC, an SVR or a OneClassSVM. Their probabilities come by iteration, and are not."""
    circuit, weights = bundle.circuit, as_floats(model.dual_coef_)
    count = len(getattr(model, "classes_", ()))
    if count <= 2:
        margin = _sums(model, bundle, weights.T)
        is_regressor = type(model).__name__.endswith("SVR")
        return Outputs(None if is_regressor else circuit.dense(margin, [0, 1]), margins=margin)

    # Each pair of classes has a machine, which votes for the first above 0.
    pairs, owners = list(combinations(range(count), 2)), np.repeat(range(count), model.n_support_)
    by_pair = [weights[j - 1] * (owners == i) + weights[i] * (owners == j) for i, j in pairs]
    duels = _sums(model, bundle, np.transpose(by_pair))
    first, second = np.eye(count)[np.transpose(pairs)]
    wins, losses = circuit.apply(op.LESS, 0.0, duels), second.sum(axis=0)
    # A tie goes to the first class.
    ranks = circuit.dense(wins, first - second, losses - np.arange(count) / count)
    if model.decision_function_shape == "ovo":
        return Outputs(ranks, margins=duels)
    sums = circuit.dense(duels, first - second)
    damped = circuit.apply(op.DIVIDE, sums, circuit.apply(op.ADD, circuit.apply(op.ABS, sums), 1.0))
    damped = circuit.minimum(circuit.apply(op.MAXIMUM, damped, -1.0), 1.0)
    weights = np.vstack([first - second, np.eye(count) / 3])
    margins = circuit.dense(np.append(wins, damped), weights, losses)
    return Outputs(margins if model.break_ties else ranks, margins=margins)


def _sums(model: Any, bundle: Bundle, weights: Floats) -> Ints:
    """Add the machines' margins. `weights` has a row for each support vector."""
    if model.kernel not in ("linear", "poly", "rbf", "sigmoid"):
        raise UnreadableError(f"its {type(model).__name__} has a kernel of its own")
    circuit, nodes, vectors = bundle.circuit, bundle.nodes(), as_floats(model.support_vectors_)
    if model.kernel == "rbf":
        return circuit.radial(nodes, vectors, model._gamma, weights, model.intercept_)
    scale, offset = (1.0, 0.0) if model.kernel == "linear" else (model._gamma, model.coef0)
    similar = circuit.dense(nodes, scale * vectors.T, offset)
    if model.kernel == "sigmoid":
        similar = circuit.apply(op.TANH, similar)
    elif model.kernel == "poly" and model.degree == 0:
        similar = circuit.constant(np.ones(len(similar)))
    elif model.kernel == "poly" and model.degree > 1:
        similar = circuit.apply(op.POWER, similar, numbers=model.degree)
    return circuit.dense(similar, weights, model.intercept_, circuit.unit)


READERS = {
    "sklearn.MLPClassifier": read_network,
    "sklearn.MLPRegressor": read_network,
    **{f"sklearn.{name}": read_kernel_machine for name in ("SVC", "NuSVC", "SVR", "NuSVR")},
    "sklearn.OneClassSVM": read_kernel_machine,
}
