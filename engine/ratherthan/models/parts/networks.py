"""Read scikit-learn's networks and kernel machines."""

from itertools import combinations
from typing import Any

import numpy as np

from ratherthan.arrays import Ints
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
    circuit, similar, weights = bundle.circuit, _kernel(model, bundle), as_floats(model.dual_coef_)
    count = len(getattr(model, "classes_", ()))
    if count <= 2:
        margin = circuit.dense(similar, weights.T, model.intercept_)
        is_regressor = type(model).__name__.endswith("SVR")
        return Outputs(None if is_regressor else circuit.dense(margin, [0, 1]), margins=margin)

    # Each pair of classes has a machine, which votes for the first above 0.
    pairs, owners = list(combinations(range(count), 2)), np.repeat(range(count), model.n_support_)
    by_pair = [weights[j - 1] * (owners == i) + weights[i] * (owners == j) for i, j in pairs]
    duels = circuit.dense(similar, np.transpose(by_pair), model.intercept_, circuit.unit)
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


def _kernel(model: Any, bundle: Bundle) -> Ints:
    """Add the similarity of a row to each support vector."""
    if model.kernel not in ("linear", "poly", "rbf", "sigmoid"):
        raise UnreadableError(f"its {type(model).__name__} has a kernel of its own")
    circuit, nodes, gamma = bundle.circuit, bundle.nodes(), model._gamma
    vectors = as_floats(model.support_vectors_).T
    if model.kernel == "linear":
        return circuit.dense(nodes, vectors)
    if model.kernel == "rbf":
        squares = circuit.dense(circuit.apply(op.POWER, nodes, numbers=2), np.ones(len(nodes)))
        weights = np.vstack([2 * vectors, -np.ones(vectors.shape[1])]) * gamma
        exponents = circuit.dense(np.append(nodes, squares), weights, -gamma * (vectors**2).sum(0))
        return circuit.apply(op.EXP, exponents)
    products = circuit.dense(nodes, gamma * vectors, model.coef0)
    if model.kernel == "sigmoid":
        return circuit.apply(op.TANH, products)
    if model.degree == 0:
        return circuit.constant(np.ones(len(products)))
    return circuit.apply(op.POWER, products, numbers=model.degree) if model.degree > 1 else products


READERS = {
    "sklearn.MLPClassifier": read_network,
    "sklearn.MLPRegressor": read_network,
    **{f"sklearn.{name}": read_kernel_machine for name in ("SVC", "NuSVC", "SVR", "NuSVR")},
    "sklearn.OneClassSVM": read_kernel_machine,
}
