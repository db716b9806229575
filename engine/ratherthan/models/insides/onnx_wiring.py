"""Follow a row's columns through an ONNX graph's operators.

Only the wiring is read here. A tensor is an array that holds a `Feature` for each of one row's
cells, or a constant. Values always come from ONNX Runtime.
"""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from ratherthan.arrays import Array
from ratherthan.models.features import Feature, Shape
from ratherthan.models.forms import UnreadableError
from ratherthan.models.tracing import Tracer, filled

# How each operator moves a cell, if its other operands are constants.
SHAPES = {
    **dict.fromkeys(("Add", "Sub", "Mul", "Div", "Neg", "Scaler"), Shape.STRAIGHT),
    **dict.fromkeys(
        ("Clip", "Max", "Min", "Relu", "Sigmoid", "Tanh", "Exp", "Log", "Sqrt", "Floor", "Ceil"),
        Shape.MONOTONE,
    ),
    **dict.fromkeys(
        ("Binarizer", "Less", "LessOrEqual", "Greater", "GreaterOrEqual"), Shape.MONOTONE
    ),
    **dict.fromkeys(
        (
            "Abs",
            "Pow",
            "Reciprocal",
            "Round",
            "Sign",
            "Equal",
            "IsNaN",
            "Not",
            "And",
            "Or",
            "Where",
        ),
        Shape.ANY,
    ),
}
ENCODERS = ("OneHotEncoder", "LabelEncoder", "CategoryMapper")
FLOAT, INT32, INT64, DOUBLE = 1, 6, 7, 11


def settings_of(node: Any) -> dict[str, Any]:
    """Return a node's attributes by name, with tensors as arrays."""
    from onnx import TensorProto, helper, numpy_helper

    values = {each.name: helper.get_attribute_value(each) for each in node.attribute}
    return {
        name.removesuffix("_as_tensor"): (
            numpy_helper.to_array(value) if isinstance(value, TensorProto) else value
        )
        for name, value in values.items()
    }


def ancestors(graph: Any, name: str) -> list[Any]:
    """List the nodes that a tensor is computed by, each after those that feed it."""
    needed, nodes = {name}, []
    for node in reversed(graph.node):
        if needed.intersection(node.output):
            needed.update(node.input)
            nodes.append(node)
    return nodes[::-1]


class Wiring:
    """Traces one graph from its `inputs`, which are tensors of features by name."""

    def __init__(self, graph: Any, inputs: dict[str, Array], tracer: Tracer) -> None:
        from onnx import numpy_helper

        self._graph, self._tracer = graph, tracer
        self._tensors = {each.name: numpy_helper.to_array(each) for each in graph.initializer}
        self._tensors |= inputs
        self._before_cast: dict[str, Array] = {}

    def features(self, name: str) -> list[Feature]:
        """Describe each cell of a tensor.

        Raises
        ------
        UnreadableError
            If some cell may follow several columns.
        """
        for node in ancestors(self._graph, name):
            try:
                self._tensors[node.output[0]] = np.asarray(self._output(node))
            except (KeyError, IndexError, ValueError, TypeError):
                # The node takes a form of its operator that converters do not write.
                raise _unreadable(node) from None
        cells = self._tensors[name].ravel().tolist()
        if not all(isinstance(cell, Feature) for cell in cells):
            raise UnreadableError("its features cannot be traced to the table's columns")
        return list(cells)

    def _output(self, node: Any) -> Any:
        kind, settings = node.op_type, settings_of(node)
        if kind == "Constant":
            return settings["value"]
        first, *others = (self._tensors[name] for name in node.input if name)
        match kind:
            case "Identity":
                return first
            case "Concat":
                return np.concatenate([first, *others], settings["axis"], dtype=object)
            case "Reshape":
                return first.reshape(
                    [n or first.shape[i] for i, n in enumerate(others[0].tolist())]
                )
            case "Flatten":
                return first.reshape(1, -1)
            case "Squeeze" | "Unsqueeze":
                axes = tuple(others[0].tolist() if others else settings["axes"])
                return first.squeeze(axes) if kind == "Squeeze" else np.expand_dims(first, axes)
            case "Gather":
                return first.take(others[0], settings.get("axis", 0))
            case "ArrayFeatureExtractor":
                return np.atleast_2d(first).take(others[0].ravel(), -1)
            case "Slice":
                return _sliced(first, *others)
            case "ArgMax":
                found = np.full((1, 1), _joined(node, Shape.ANY, *first.flat))
                return found if settings.get("keepdims", 1) else found[0]
            case "Cast":
                self._before_cast[node.output[0]] = first
                if settings["to"] in (FLOAT, DOUBLE):
                    return first
                shape = Shape.MONOTONE if settings["to"] in (INT32, INT64) else Shape.ANY
                return _each(partial(_joined, node, shape), first)
            case "Imputer":
                marker = settings.get(
                    "replaced_value_float", settings.get("replaced_value_int64", 0)
                )
                return _each(partial(filled, None if np.isnan(marker) else marker), first)
        if kind in ENCODERS:
            return self._encoded(node, settings, self._before_cast.get(node.input[0], first))
        is_uneven = kind == "Div" and others[0].dtype.kind != "f"
        return _each(
            partial(_joined, node, Shape.ANY if is_uneven else SHAPES[kind]), first, *others
        )

    def _encoded(self, node: Any, settings: dict[str, Any], cells: Array) -> Array:
        words = [each.decode() for each in settings.get("cats_strings", ())]
        known = words or settings.get("cats_int64s")
        for cell in cells.flat:
            if isinstance(cell, Feature) and cell.is_raw:
                self._tracer.take_as_category(cell, known, is_strict=settings.get("zeros") == 0)
        coded = _each(partial(_joined, node, Shape.ANY), cells)
        return np.repeat(coded[..., None], len(known), -1) if known else coded


def _each(function: Any, *tensors: Array) -> Array:
    return np.asarray(np.frompyfunc(function, len(tensors), 1)(*tensors), object)


def _joined(node: Any, shape: Shape, *cells: Any) -> Feature | None:
    """Return what an operator of some shape makes of cells; None if they are all constants."""
    features: list[Feature] = [cell for cell in cells if isinstance(cell, Feature)]
    if not features:
        return None
    if len({feature.column for feature in features}) > 1:
        raise _unreadable(node)
    if node.op_type == "Where" and isinstance(cells[-1], Feature) and features[-1].is_raw:
        return replace(features[-1], shape=Shape.ANY)  # an imputer of text leaves the rest alone
    moved = features[0].through(shape if len(features) == 1 else Shape.ANY)
    if moved.may_be_undefined and shape != Shape.STRAIGHT:
        return moved.through(Shape.ANY)  # it may give the undefined a number
    return replace(moved, may_be_undefined=True) if node.op_type in ("Log", "Sqrt") else moved


def _sliced(cells: Array, starts: Array, ends: Array, *axes_and_steps: Array) -> Array:
    defaults: list[Array] = [np.arange(len(starts)), np.ones(len(starts), np.int64)]
    axes, steps = [*axes_and_steps, *defaults[len(axes_and_steps) :]]
    chosen = [slice(None)] * cells.ndim
    for axis, start, end, step in zip(axes, starts, ends, steps, strict=True):
        chosen[axis] = slice(start, end, step)
    return cells[tuple(chosen)]


def _unreadable(node: Any) -> UnreadableError:
    return UnreadableError(f"its ONNX {node.op_type} operator cannot be read column by column")
