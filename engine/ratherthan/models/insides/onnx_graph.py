"""An ONNX graph whose answer comes from one tree ensemble or linear operator, its *head*."""

from dataclasses import replace
from functools import cached_property
from itertools import islice
from typing import Any

import numpy as np

from ratherthan.arrays import Array, Bools, Floats, Ints
from ratherthan.models.adapters import OnnxModel
from ratherthan.models.adapters.onnx_model import input_width, is_fractional, start_session
from ratherthan.models.features import Feature
from ratherthan.models.forms import UnreadableError
from ratherthan.models.insides.onnx_wiring import Wiring, ancestors, settings_of
from ratherthan.models.tracing import Tracer

HEADS = ("TreeEnsembleClassifier", "LinearClassifier", "TreeEnsembleRegressor", "LinearRegressor")
CLASS_LISTS = ("classlabels_strings", "classlabels_int64s", "classlabels_ints")
# Operators that leave a label, or probabilities that add up to 1, as they are.
PASSING = ("Identity", "Cast", "Reshape", "ZipMap")
# Operators that keep scores in order, given a positive constant where they take one.
RISING = ("Exp", "Sigmoid", "Mul", "Div", "Add")
EQUALITY_TESTS = (b"BRANCH_EQ", b"BRANCH_NEQ")


class OnnxGraph:
    """A graph, cut before its head. `settings` are the head's attributes.

    Raises
    ------
    UnreadableError
        If it has no such head, or an operator before it may mix columns.
    """

    def __init__(self, model: OnnxModel) -> None:
        import onnx

        self.model, self._proto = model, onnx.load_model_from_string(model.graph())
        heads = [node for node in self._proto.graph.node if node.op_type in HEADS]
        if len(heads) != 1:
            raise UnreadableError("its ONNX graph is not one tree ensemble or linear model")
        (self.head,) = heads
        outputs = model.session.get_outputs()
        labels = [each for each in outputs if not is_fractional(each)]
        answer = (labels or outputs)[0].name
        self._answer, is_regressor = answer, self.head.op_type.endswith("Regressor")
        source = self._source(answer, may_rise=is_regressor)
        if source != self.head.output[0] or is_regressor != model.is_regressor:
            raise UnreadableError("its ONNX graph changes the answer of its trees or weights")
        self._scores = next((each.name for each in outputs if each.name != answer), answer)
        self.settings = settings_of(self.head)
        self.trace(Tracer(), list(map(Feature, range(model.n_features_in_))))

    @property
    def gives_own_probabilities(self) -> bool:
        """Whether the graph's probabilities are the head's."""
        return bool(self._source(self._scores) == self.head.output[-1])

    @property
    def floats(self) -> type[np.floating]:
        """The type in which the head compares and adds."""
        return np.float64 if "double" in self._front.session.get_outputs()[0].type else np.float32

    def trace(self, tracer: Tracer, features: list[Feature]) -> list[Feature]:
        cells, inputs = iter(features), {}
        for entry in self.model.session.get_inputs():
            is_narrow, own = entry.type == "tensor(float)", islice(cells, input_width(entry))
            taken = np.array([replace(each, is_narrow=is_narrow and each.is_raw) for each in own])
            inputs[entry.name] = taken[None] if len(entry.shape) == 2 else taken
        traced = Wiring(self._proto.graph, inputs, tracer).features(self.head.input[0])
        tests = zip(
            *(self.settings.get(f"nodes_{key}", ()) for key in ("featureids", "modes")), strict=True
        )
        for index in {index for index, mode in tests if mode in EQUALITY_TESTS}:
            tracer.take_as_category(traced[index])
        return traced

    def encode(self, rows: Any) -> Floats:
        return self._front.numbers(rows)

    def raw_scores(self, rows: Any) -> Floats:
        """Return the head's scores before it turns them into probabilities."""
        return self._whole.numbers(rows)

    def link(self, sums: Array) -> Array:
        """Return what a regressor's graph makes of its head's sums."""
        feed = {self.head.output[0]: sums.astype(np.float32).reshape(-1, 1)}
        return np.ravel(self._tail.run(None, feed)[0])

    @cached_property
    def _tail(self) -> Any:
        from onnx import TensorProto, helper

        graph, sums = self._proto.graph, self.head.output[0]
        before = {node.output[0] for node in ancestors(graph, sums)}
        nodes = [node for node in ancestors(graph, self._answer) if node.output[0] not in before]
        taken = helper.make_tensor_value_info(sums, TensorProto.FLOAT, [None, 1])
        return start_session(self._part(nodes, [taken], self._answer))

    @cached_property
    def _front(self) -> OnnxModel:
        return self._up_to(self.head.input[0])

    @cached_property
    def _whole(self) -> OnnxModel:
        return self._up_to(self.head.output[-1])

    def _up_to(self, name: str) -> OnnxModel:
        graph = self._proto.graph
        return self.model.with_graph(self._part(ancestors(graph, name), graph.input, name))

    def _part(self, nodes: list[Any], inputs: Any, name: str) -> bytes:
        """Save some nodes as a graph that gives one tensor, without any `post_transform`."""
        from onnx import ValueInfoProto, helper

        whole, output = self._proto, ValueInfoProto(name=f"{name} alone")
        nodes = [*nodes, helper.make_node("Identity", [name], [output.name])]
        graph = helper.make_graph(nodes, name, inputs, [output], whole.graph.initializer)
        for node in graph.node:
            for attribute in node.attribute:
                if attribute.name == "post_transform":
                    attribute.s = b"NONE"
        versions = {"ir_version": whole.ir_version, "opset_imports": whole.opset_import}
        return bytes(helper.make_model(graph, **versions).SerializeToString())

    def _source(self, name: str, *, may_rise: bool = False) -> str:
        """Follow an output back through the operators that pass it on, or keep it in order."""
        for node in reversed(ancestors(self._proto.graph, name)):
            if name in node.output and self._passes(node, may_rise):
                name = node.input[0]
        return name

    def _passes(self, node: Any, may_rise: bool) -> bool:
        from onnx import numpy_helper

        if node.op_type == "Normalizer":
            return not may_rise and bool(settings_of(node).get("norm") == b"L1")
        if node.op_type not in RISING:
            return node.op_type in PASSING
        given = [each for each in self._proto.graph.initializer if each.name in node.input[1:]]
        if len(given) != len(node.input) - 1:
            return False
        constants = np.ravel([*map(numpy_helper.to_array, given)])
        if may_rise:
            return node.op_type == "Add" or bool((constants > 0).all())
        return node.op_type == "Mul" and bool((constants == 1).all())


def classes_of(settings: dict[str, Any]) -> list[Any]:
    """Return the classes that an operator's attributes list, if any."""
    labels: list[Any] = next((settings[key] for key in CLASS_LISTS if settings.get(key)), [])
    return [label.decode() if isinstance(label, bytes) else label for label in labels]


def is_chained(modes: Array, features: Ints, true: Ints, false: Ints) -> Bools:
    """Say which nodes' false branch tests one more category, and leads to the same true branch.

    That is how LightGBM's converter writes a split on a set. Branches are places among the nodes.
    """
    tests_one = modes == b"BRANCH_EQ"
    is_alike = (features[false] == features) & (true[false] == true)
    return np.asarray(tests_one & (false >= 0) & tests_one[false] & is_alike)
