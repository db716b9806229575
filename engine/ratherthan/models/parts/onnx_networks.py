"""Read an ONNX graph of dense layers. What comes before the first of them is run as it is."""

from functools import reduce
from itertools import islice
from typing import Any

import numpy as np

from ratherthan.arrays import Floats, Ints
from ratherthan.models.adapters import OnnxModel
from ratherthan.models.adapters.onnx_model import input_width
from ratherthan.models.features import Feature
from ratherthan.models.forms import UnreadableError
from ratherthan.models.insides.onnx_graph import HEADS
from ratherthan.models.insides.onnx_wiring import DOUBLE, FLOAT, Wiring, ancestors, settings_of
from ratherthan.models.parts import operations as op
from ratherthan.models.parts.bundles import Bundle, Outputs
from ratherthan.models.parts.circuit import SINGLE
from ratherthan.models.parts.compiled import read_compiled
from ratherthan.models.tracing import Tracer

DENSE = ("MatMul", "Gemm")
OF_ONE = {"Relu": op.RELU, "Tanh": op.TANH, "Sigmoid": op.LOGISTIC, "Exp": op.EXP, "Abs": op.ABS}
OF_TWO = {"Add": op.ADD, "Mul": op.MULTIPLY, "Div": op.DIVIDE}
# These keep a row's numbers and their order, so long as it stays one row.
PASSING = ("Identity", "Reshape", "Flatten", "Squeeze", "Unsqueeze", "ZipMap")
NAMING = (*PASSING, "Cast", "ArrayFeatureExtractor")


def read_onnx(model: OnnxModel, bundle: Bundle) -> Outputs:
    """Read a graph: as a network if dense layers decide, and else as trees or a linear model."""
    import onnx

    proto = onnx.load_model_from_string(model.graph())
    operators = {node.op_type for node in proto.graph.node}
    if operators.isdisjoint(DENSE) or operators.intersection(HEADS):
        return read_compiled(model, bundle)
    circuit = bundle.circuit
    # The runtime fuses operators, and has quick functions of its own, which both round more.
    circuit.unit = max(circuit.unit, 2 * SINGLE)
    graph = _Graph(model, proto, bundle)
    scores = graph.nodes(graph.deciding())
    if model.is_regressor:
        return Outputs(None, margins=scores)
    if not hasattr(model, "predict_proba"):
        return Outputs(scores if len(scores) > 1 else None)
    if len(scores) <= 2 and int(scores[-1]) in graph.odds:
        scores = graph.odds[int(scores[-1])]
    elif len(scores) == 1:
        scores = circuit.dense(scores, [-1, 1], [1, 0])
    return Outputs(circuit.weighted(scores, np.ones(len(scores))), scores)


class _Graph:
    """Adds a graph's tensors to a circuit. `odds` has both classes' nodes, by the second's."""

    def __init__(self, model: OnnxModel, proto: Any, bundle: Bundle) -> None:
        from onnx import numpy_helper

        self._model, self._proto, self._bundle, self._circuit = model, proto, bundle, bundle.circuit
        self._makers = {name: node for node in proto.graph.node for name in node.output}
        self._constants = {e.name: numpy_helper.to_array(e) for e in proto.graph.initializer}
        for node in proto.graph.node:
            if node.op_type == "Constant":
                self._constants[node.output[0]] = np.asarray(*settings_of(node).values())
        self._known: dict[str, Ints] = {}
        self.odds: dict[int, Ints] = {}

    def deciding(self) -> str:
        """Name the tensor whose greatest entry gives the label, or else the graph's score."""
        outputs = [each.name for each in self._proto.graph.output]
        greatest = [node for node in self._proto.graph.node if node.op_type == "ArgMax"]
        for name in outputs:
            while name in self._makers and (node := self._makers[name]).op_type in NAMING:
                name = node.input[-1 if node.op_type == "ArrayFeatureExtractor" else 0]
            if self._makers.get(name) in greatest:
                return str(self._makers[name].input[0])
        if len(outputs) > 1:
            raise UnreadableError("its ONNX graph's label is not that of its greatest score")
        return str(outputs[0])

    def nodes(self, name: str) -> Ints:
        """Return a node for each of a row's numbers in a tensor."""
        if name not in self._known:
            before = ancestors(self._proto.graph, name)
            if not any(node.op_type in DENSE for node in before):
                self._known[name] = self._front(name, before)
                return self._known[name]
            try:
                self._known[name] = self._made(before[-1])
            except (KeyError, ValueError, TypeError, IndexError):
                raise _unreadable(before[-1]) from None
        return self._known[name]

    def _front(self, name: str, before: list[Any]) -> Ints:
        from onnx import ValueInfoProto, helper

        features = [each for each in self._bundle.wires if isinstance(each, Feature)]
        if len(features) < len(self._bundle.wires):
            raise UnreadableError("its ONNX graph comes after a step that mixes columns")
        whole, cells, inputs = self._proto, iter(features), {}
        for entry in self._model.session.get_inputs():
            taken = np.array([*islice(cells, input_width(entry))], object)
            inputs[entry.name] = taken[None] if len(entry.shape) == 2 else taken
        traced = Wiring(whole.graph, inputs, Tracer()).features(name)
        output = ValueInfoProto(name=f"{name} alone")
        nodes = [*before, helper.make_node("Identity", [name], [output.name])]
        graph = helper.make_graph(nodes, name, whole.graph.input, [output], whole.graph.initializer)
        part = helper.make_model(
            graph, ir_version=whole.ir_version, opset_imports=whole.opset_import
        )
        front = self._model.with_graph(part.SerializeToString())
        return self._bundle.then(front.numbers, traced).nodes()

    def _operand(self, name: str) -> Ints | Floats:
        given = self._constants.get(name)
        return self.nodes(name) if given is None else np.ravel(given).astype(np.float64)

    def _made(self, node: Any) -> Ints:
        circuit, kind, settings = self._circuit, node.op_type, settings_of(node)
        maker = self._makers.get(node.input[0])
        if (
            kind == "Add"
            and maker
            and maker.op_type == "MatMul"
            and node.input[1] in self._constants
        ):
            return self._dense(maker, self._operand(node.input[1]))
        if kind in DENSE:
            return self._dense(node, self._operand(node.input[2]) if node.input[2:] else 0.0)
        if kind in (*OF_TWO, "Sub"):
            first, second = map(self._operand, node.input)
            if kind == "Sub":
                return circuit.apply(op.ADD, first, circuit.apply(op.MULTIPLY, second, -1.0))
            return circuit.apply(OF_TWO[kind], first, second)
        nodes, is_by_row = self.nodes(node.input[0]), settings.get("axis", 1) in (1, -1)
        if kind == "Sigmoid" and len(nodes) == 1:
            both = circuit.softmax(nodes)
            self.odds[int(both[1])] = both
            return both[1:]
        if kind in OF_ONE:
            return circuit.apply(OF_ONE[kind], nodes)
        if kind == "LeakyRelu" and 0 <= (slope := float(settings.get("alpha", 0.01))) <= 1:
            return circuit.apply(op.MAXIMUM, nodes, circuit.apply(op.MULTIPLY, nodes, slope))
        if kind == "Softmax" and is_by_row and len(nodes) > 1:
            return circuit.softmax(nodes)
        if kind == "Concat" and is_by_row:
            return reduce(np.append, map(self.nodes, node.input))
        if kind == "BatchNormalization" and not settings.get("training_mode"):
            scale, bias, mean, variance = (self._constants[n].astype(float) for n in node.input[1:])
            scale = scale / np.sqrt(variance + settings.get("epsilon", 1e-5))
            error = 8 * circuit.unit * np.abs(mean * scale).max()
            return circuit.dense(nodes, np.diag(scale), bias - mean * scale, float(error))
        is_idle = kind == "Dropout" and len(node.input) < 3
        if kind in PASSING or is_idle or (kind == "Cast" and settings["to"] in (FLOAT, DOUBLE)):
            return nodes
        raise _unreadable(node)

    def _dense(self, node: Any, biases: Any) -> Ints:
        settings, weights = settings_of(node), self._constants[node.input[1]].astype(np.float64)
        nodes, weights = self.nodes(node.input[0]), weights.T if settings.get("transB") else weights
        is_constant = np.asarray(biases).dtype.kind == "f"
        if settings.get("transA") or len(weights) != len(nodes) or not is_constant:
            raise _unreadable(node)
        scaled = weights * settings.get("alpha", 1.0), biases * settings.get("beta", 1.0)
        return self._circuit.dense(nodes, *scaled)


def _unreadable(node: Any) -> UnreadableError:
    return UnreadableError(f"its ONNX {node.op_type} operator is not read as part of a network")
