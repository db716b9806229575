"""ONNX graphs that are whole in one file."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from ratherthan.errors import ModelError
from ratherthan.files.models import limits
from ratherthan.files.models.checks import check_tree, require, within
from ratherthan.models.adapters import OnnxModel
from ratherthan.models.adapters.onnx_model import start_session
from ratherthan.models.errors import several_targets
from ratherthan.models.insides.onnx_graph import classes_of, is_chained
from ratherthan.models.library_errors import is_onnx_too_new

STANDARD_DOMAINS = ("", "ai.onnx", "ai.onnx.ml")
PROBABILITY_OPERATORS = ("Sigmoid", "Softmax", "TreeEnsembleClassifier")


def screen(content: bytes) -> None:
    limits.check_installed("onnxruntime")
    limits.check_installed("onnx")


def read(content: bytes) -> OnnxModel:
    """Check every operator and tensor of a graph, and then load it."""
    onnx, runtime = limits.library("onnx"), limits.library("onnxruntime")
    model = onnx.load_model_from_string(content)
    classes: list[Any] = []
    trees = targets = 0
    has_probabilities = False
    for message in _messages(model):
        if isinstance(message, onnx.TensorProto):
            if message.external_data or message.data_location == onnx.TensorProto.EXTERNAL:
                raise ModelError(
                    "This ONNX model keeps its weights in other files, which are never read. "
                    "Save it as one file, with save_as_external_data=False."
                )
        elif isinstance(message, onnx.NodeProto):
            _check_operator(message)
            settings = {a.name: onnx.helper.get_attribute_value(a) for a in message.attribute}
            classes = classes_of(settings) or classes
            targets = max(targets, settings.get("n_targets", 0), settings.get("targets", 0))
            has_probabilities |= message.op_type in PROBABILITY_OPERATORS
            has_probabilities |= settings.get("post_transform") in (b"LOGISTIC", b"SOFTMAX")
            if "nodes_treeids" in settings:
                trees += _check_ensemble(settings)
    limits.check_tree_count(trees)
    classes = classes or _classes_picked(model.graph)
    # Anomaly detectors and graphs that end in a sigmoid are built from regressors too.
    outputs = {output.type.tensor_type.elem_type for output in model.graph.output}
    gives_numbers = outputs <= {onnx.TensorProto.FLOAT, onnx.TensorProto.DOUBLE}
    if targets > 1 and gives_numbers and not classes and not has_probabilities:
        raise several_targets("ONNX model")

    try:
        session = start_session(content)
    except Exception as error:
        # The runtime's errors share no base class.
        if is_onnx_too_new(error):
            opsets = ", ".join(f"{o.domain or 'ai.onnx'} {o.version}" for o in model.opset_import)
            raise ModelError(
                f"ONNX Runtime {runtime.__version__} cannot run IR version {model.ir_version} with "
                f"opsets {opsets}. Export with a lower target_opset, or run:",
                command="pip install --upgrade onnxruntime",
            ) from None
        raise
    return OnnxModel(session, classes, has_probabilities=has_probabilities)


def _classes_picked(graph: Any) -> list[Any]:
    """Return the list from which a network picks the label of its greatest score, if it has one."""
    from onnx import numpy_helper

    lists = {each.name: each for each in graph.initializer}
    greatest = {node.output[0] for node in graph.node if node.op_type == "ArgMax"}
    for node in reversed(graph.node):
        picks = node.op_type == "ArrayFeatureExtractor" and greatest.intersection(node.input[1:])
        if picks and node.input[0] in lists:
            return list(numpy_helper.to_array(lists[node.input[0]]).ravel().tolist())
    return []


def _messages(message: Any) -> Iterator[Any]:
    """Yield everything in a graph, including subgraphs, functions and attributes."""
    yield message
    for field, value in message.ListFields():
        if field.message_type is not None:
            for inner in [value] if hasattr(value, "ListFields") else value:
                yield from _messages(inner)


def _check_operator(node: Any) -> None:
    # A Loop may end on the trial's rows and never on the user's.
    if node.op_type == "Loop" or (node.domain not in STANDARD_DOMAINS and node.op_type != "CDist"):
        raise ModelError(
            f"The ONNX operator {node.op_type!r} is not allowed. Export the model with standard "
            "operators and no open-ended loops."
        )


def _check_ensemble(settings: dict[str, Any]) -> int:
    """Check the attributes of a tree ensemble operator, and count its trees."""
    owners, nodes, left, right, features = (
        np.array(settings[f"nodes_{key}ids"], dtype=np.int64)
        for key in ("tree", "node", "truenode", "falsenode", "feature")
    )
    modes = np.array(settings["nodes_modes"])
    splits = modes != b"LEAF"
    require(
        len(owners) == len(nodes) == len(left) == len(right) == len(features) == len(splits),
        "a tree's arrays differ in length",
    )
    outputs = len(classes_of(settings)) or settings.get("n_targets", 0)
    require(
        within(settings.get("class_ids", settings.get("target_ids", [])), outputs),
        "a leaf belongs to a class that does not exist",
    )
    trees = np.split(np.arange(len(owners)), np.flatnonzero(np.diff(owners)) + 1)
    limits.check_tree_count(len(trees))
    for rows in trees:
        # Nodes carry ids, in any order; the first listed is the root.
        index_of = {node: index for index, node in enumerate(nodes[rows].tolist())}
        sides = [
            np.array([index_of.get(n, -1) for n in side[rows].tolist()]) for side in (left, right)
        ]
        # In a chain, all tests but the last get a leaf in place of the branch that they share.
        chained = np.flatnonzero(is_chained(modes[rows], features[rows], sides[0], sides[1]))
        sides[0][chained] = len(rows) + np.arange(len(chained))
        fields = (
            np.pad(each, (0, len(chained))) for each in (*sides, splits[rows], features[rows])
        )
        true, false, is_split, tested = fields
        # The runtime itself compares the greatest feature with each input's width.
        check_tree(true, false, is_split, tested, np.iinfo(np.int32).max)
    return len(trees)
