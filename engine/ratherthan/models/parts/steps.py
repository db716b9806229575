"""Follow the user's columns through a pipeline's steps, including those that mix them.

A feature that follows one column is left to the pipeline's own `transform`. Only one that mixes
columns, and what is then done to it, is written in the circuit's operations.
"""

from contextlib import suppress
from functools import partial, reduce
from typing import Any

import numpy as np
import pandas as pd

from ratherthan.arrays import Ints
from ratherthan.models.features import Feature, Shape
from ratherthan.models.forms import UnreadableError
from ratherthan.models.parts import operations as op
from ratherthan.models.parts.bundles import Bundle, Wire
from ratherthan.models.parts.circuit import Circuit
from ratherthan.models.parts.formulas import recovered
from ratherthan.models.tracing import Tracer
from ratherthan.models.unmixing import MIXING, SCALING, as_floats, unmix
from ratherthan.models.wrappers import is_identity, sklearn_name, take_apart

MOST_PRODUCTS = 20_000


def through(bundle: Bundle, step: Any) -> Bundle:
    """Return what a step makes of a bundle.

    Raises
    ------
    UnreadableError
        If the step cannot be read.
    """
    if is_identity(step):
        return bundle
    after = bundle.then(step.transform)
    if np.ndim(after.sample) != 2 and not hasattr(after.sample, "toarray"):
        raise _unreadable(step)
    after.wires = _wires(step, bundle, after)
    if len(after.wires) != after.sample.shape[1]:
        raise _unreadable(step)
    return after


def _wires(step: Any, bundle: Bundle, after: Bundle) -> list[Wire]:
    features = [each for each in bundle.wires if isinstance(each, Feature)]
    if len(features) == len(bundle.wires):
        with suppress(UnreadableError):
            return [*_traced(step, features, after)]
    name, (steps, last, _) = sklearn_name(step), take_apart(step)
    if last is not step:
        return reduce(through, [*steps, last], bundle).wires
    if name in ("ColumnTransformer", "FeatureUnion"):
        return [wire for branch in _branches(step, bundle) for wire in _weighted(step, *branch)]
    if name in MIXING:
        return [*_projected(step, bundle).tolist()]
    if name == "PolynomialFeatures":
        return _products(step, bundle)
    if name in (*SCALING, "SimpleImputer") or (name and hasattr(step, "get_support")):
        return _one_by_one(step, bundle, after)
    if name in ("", "FunctionTransformer"):
        return recovered(step, bundle, after)
    raise _unreadable(step)


def _traced(step: Any, features: list[Feature], after: Bundle) -> list[Feature]:
    tracer = Tracer()
    traced = tracer.chain([step], features, after.sample.shape[1])
    if tracer.obstacle:
        raise UnreadableError(tracer.obstacle)
    # An encoder behind a user's function has not made its column one of categories.
    return [
        each.through(Shape.ANY) if each.column in tracer.categorical else each for each in traced
    ]


def _branches(step: Any, bundle: Bundle) -> list[tuple[str, Bundle]]:
    from sklearn.utils import _safe_indexing

    if sklearn_name(step) == "FeatureUnion":
        listed = step.transformer_list
        return [(name, through(bundle, inner)) for name, inner in listed if inner != "drop"]
    branches = []
    for name, inner, key in step.transformers_:
        inputs = step._transformer_to_input_indices[name]
        if inputs and inner != "drop":
            taken = bundle.then(partial(_safe_indexing, indices=key, axis=1), bundle.some(inputs))
            branches.append((name, through(taken, inner)))
    return branches


def _weighted(step: Any, name: str, branch: Bundle) -> list[Wire]:
    if name not in (step.transformer_weights or ()):
        return branch.wires
    weight = float(step.transformer_weights[name])
    return [*branch.circuit.apply(op.MULTIPLY, branch.nodes(), weight).tolist()]


def _projected(step: Any, bundle: Bundle) -> Ints:
    """The step takes its mean off before or after it projects, and rounds either way."""
    _, affine = unmix([step])
    assert affine is not None
    matrix, offset = affine
    circuit, usual = bundle.circuit, np.nanmax(np.abs(as_floats(bundle.sample)), axis=0)
    mean = np.maximum(usual, np.abs(getattr(step, "mean_", getattr(step, "xbar_", 0.0))))
    error = 4 * (len(mean) + 4) * circuit.unit * (mean @ np.abs(matrix)).max()
    return circuit.dense(bundle.nodes(), matrix, offset, float(error))


def _products(step: Any, bundle: Bundle) -> list[Wire]:
    """Each product is that of one of a degree less, and a further feature."""
    if step.n_output_features_ > MOST_PRODUCTS:
        raise UnreadableError(f"its {step.n_output_features_:,} polynomial features are too many")
    circuit, nodes = bundle.circuit, bundle.nodes()
    terms = [tuple(np.repeat(np.arange(len(nodes)), each).tolist()) for each in step.powers_]
    known: dict[tuple[int, ...], int] = {(): int(circuit.constant(1.0)[0])}
    known |= {(index,): node for index, node in enumerate(nodes.tolist())}
    for degree in range(2, max(map(len, terms)) + 1):
        needed = sorted({term[-degree:] for term in terms if len(term) >= degree})
        if powers := [term for term in needed if term[0] == term[-1]]:
            made = circuit.apply(op.POWER, nodes[[term[0] for term in powers]], numbers=degree)
            known |= zip(powers, made.tolist(), strict=True)
        if mixed := [term for term in needed if term[0] != term[-1]]:
            factors = np.array([(known[term[1:]], known[term[:1]]) for term in mixed]).T
            made = circuit.apply(op.MULTIPLY, *factors, is_exact=degree == 2)
            known |= zip(mixed, made.tolist(), strict=True)
    return [known[term] for term in terms]


def _one_by_one(step: Any, bundle: Bundle, after: Bundle) -> list[Wire]:
    """Follow a step that takes each feature alone. A node's stand-in has a negative column."""
    circuit, wires = bundle.circuit, bundle.wires
    given = [each if isinstance(each, Feature) else Feature(-2 - i) for i, each in enumerate(wires)]
    traced: list[Any] = _traced(step, given, after)
    places = np.flatnonzero([each.column < 0 for each in traced])
    inputs = np.array([-2 - traced[at].column for at in places], np.int64)
    nodes = np.array([wires[index] for index in inputs], np.int64)
    if len(nodes) and sklearn_name(step) == "SimpleImputer":
        if not pd.isna(step.missing_values):
            raise _unreadable(step)
        flags = len(step.indicator_.features_) if step.add_indicator else 0
        is_blank = circuit.apply(op.IS_BLANK, nodes)
        fills = np.nan_to_num(step.statistics_[inputs].astype(float))
        fills = fills.astype(getattr(after.sample, "dtype", float)).astype(float)
        filled = circuit.apply(op.CHOOSE, fills, nodes, is_blank)
        nodes = np.where(places < len(traced) - flags, filled, is_blank)
    elif len(nodes) and sklearn_name(step) in SCALING:
        nodes = _scaled(circuit, step, nodes, inputs)
    for at, node in zip(places.tolist(), nodes.tolist(), strict=True):
        traced[at] = node
    return traced


def _scaled(circuit: Circuit, step: Any, nodes: Ints, inputs: Ints) -> Ints:
    """Repeat a scaler's arithmetic, operation for operation."""
    name = sklearn_name(step)
    if name == "MinMaxScaler":
        nodes = circuit.apply(op.MULTIPLY, nodes, step.scale_[inputs])
        nodes = circuit.apply(op.ADD, nodes, step.min_[inputs])
    else:
        centre = getattr(step, "center_", step.mean_ if getattr(step, "with_mean", False) else None)
        if centre is not None:
            nodes = circuit.apply(op.ADD, nodes, -centre[inputs])
        if step.scale_ is not None:
            nodes = circuit.apply(
                op.DIVIDE, nodes, step.scale_[inputs], is_exact=centre is not None
            )
    if getattr(step, "clip", False):
        low, high = map(float, getattr(step, "feature_range", (-1, 1)))
        nodes = circuit.minimum(circuit.apply(op.MAXIMUM, nodes, low), high)
    return nodes


def _unreadable(step: Any) -> UnreadableError:
    return UnreadableError(
        f"its {type(step).__name__} step mixes columns in a way that is not read"
    )
