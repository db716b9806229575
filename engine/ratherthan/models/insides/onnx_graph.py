"""An ONNX graph whose answer comes from one tree ensemble or linear operator, its *head*."""

from functools import cached_property
from typing import Any

import numpy as np

from ratherthan.arrays import Floats
from ratherthan.models.adapters import OnnxModel
from ratherthan.models.adapters.onnx_model import input_width
from ratherthan.models.features import Feature
from ratherthan.models.forms import UnreadableError
from ratherthan.models.insides.onnx_wiring import Wiring, ancestors, settings_of
from ratherthan.models.tracing import Tracer

HEADS = ("TreeEnsembleClassifier", "LinearClassifier")
# Operators that leave a label, or probabilities that add up to 1, as they are.
PASSING = ("Identity", "Cast", "Reshape", "ZipMap")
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
        labels = [
            each for each in outputs if "float" not in each.type and "double" not in each.type
        ]
        answer = (labels or outputs)[0].name
        if self._source(answer) != self.head.output[0]:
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
            taken = np.array([next(cells) for _ in range(input_width(entry))], object)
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

    @cached_property
    def _front(self) -> OnnxModel:
        return self._up_to(self.head.input[0])

    @cached_property
    def _whole(self) -> OnnxModel:
        return self._up_to(self.head.output[-1])

    def _up_to(self, name: str) -> OnnxModel:
        """Return the part of the graph that computes a tensor, without any `post_transform`."""
        from onnx import ValueInfoProto, helper

        whole, output = self._proto, ValueInfoProto(name=f"{name} alone")
        nodes = [*ancestors(whole.graph, name), helper.make_node("Identity", [name], [output.name])]
        graph = helper.make_graph(nodes, name, whole.graph.input, [output], whole.graph.initializer)
        for node in graph.node:
            for attribute in node.attribute:
                if attribute.name == "post_transform":
                    attribute.s = b"NONE"
        part = helper.make_model(
            graph, ir_version=whole.ir_version, opset_imports=whole.opset_import
        )
        return self.model.with_graph(part.SerializeToString())

    def _source(self, name: str) -> str:
        """Follow an output back through the operators that pass it on."""
        for node in reversed(ancestors(self._proto.graph, name)):
            if name in node.output and (node.op_type in PASSING or self._is_neutral(node)):
                name = node.input[0]
        return name

    def _is_neutral(self, node: Any) -> bool:
        from onnx import numpy_helper

        if node.op_type == "Normalizer":
            return bool(settings_of(node).get("norm") == b"L1")
        factors = [each for each in self._proto.graph.initializer if each.name in node.input[1:]]
        is_product = node.op_type == "Mul" and bool(factors)
        return is_product and bool((numpy_helper.to_array(factors[0]) == 1).all())
