"""Read the tree ensemble or linear operator of an ONNX graph, as ONNX Runtime computes it."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from ratherthan.arrays import Array, Floats, Ints
from ratherthan.models.cut_offs import CutOff, log_odds_decision, turning_point
from ratherthan.models.forms import (
    AdditiveScores,
    Decision,
    TreeEnsemble,
    UnreadableError,
    category_table,
)
from ratherthan.models.insides.onnx_graph import EQUALITY_TESTS, OnnxGraph
from ratherthan.models.readers.nodes import by_class

CLASS_LISTS = ("classlabels_strings", "classlabels_int64s", "classlabels_ints")
# The tests whose true branch takes the greater numbers, or the other categories.
TRUE_ON_THE_RIGHT = (b"BRANCH_GT", b"BRANCH_GTE", b"BRANCH_NEQ")
GREATEST_CODE = 100_000


def read_onnx(opened: Any, cut_off: CutOff | None) -> TreeEnsemble | AdditiveScores:
    """Read a graph. One that could not be opened is tried again, for the reason."""
    graph = opened if isinstance(opened, OnnxGraph) else OnnxGraph(opened)
    return (_trees if graph.head.op_type.startswith("Tree") else _linear)(graph, cut_off)


def _linear(graph: OnnxGraph, cut_off: CutOff | None) -> AdditiveScores:
    intercepts = np.array(graph.settings.get("intercepts", [0.0]))
    weights = np.reshape(graph.settings["coefficients"], (len(intercepts), -1)).T
    if len(intercepts) == 2:
        if intercepts.sum() or weights.sum(axis=1).any():
            raise UnreadableError("its two classes' scores are not opposites")
        intercepts, weights = intercepts[1:], weights[:, 1:]
    weights = by_class(weights)
    return AdditiveScores(
        _decision(graph, intercepts, cut_off),
        lambda encoded, features: encoded @ weights[features],
        matters=np.ptp(weights, axis=1) > 0,
        is_linear=True,
    )


def _trees(graph: OnnxGraph, cut_off: CutOff | None) -> TreeEnsemble:
    settings, floats = graph.settings, graph.floats
    owners, modes = np.array(settings["nodes_treeids"]), np.array(settings["nodes_modes"])
    places = pd.MultiIndex.from_arrays([owners, settings["nodes_nodeids"]])

    def place_of(trees: Any, nodes: Any) -> Ints:
        return np.asarray(places.get_indexer(pd.MultiIndex.from_arrays([trees, nodes])))

    true, false = (place_of(owners, settings[f"nodes_{side}nodeids"]) for side in ("true", "false"))
    is_split, is_flipped = modes != b"LEAF", np.isin(modes, TRUE_ON_THE_RIGHT)
    tracks = np.array(settings.get("nodes_missing_value_tracks_true") or 0, bool)
    numbers = np.array(settings["nodes_values"], floats)
    is_strict = np.isin(modes, (b"BRANCH_LT", b"BRANCH_GTE"))
    category_set, category_sets = _category_splits(numbers, np.isin(modes, EQUALITY_TESTS))

    classes, weights = np.array(settings["class_ids"]), np.array(settings["class_weights"])
    values = np.zeros((len(modes) + 1, len(_classes(graph))))
    np.add.at(
        values, (place_of(settings["class_treeids"], settings["class_nodeids"]), classes), weights
    )
    # The base is added after the trees, so it is a last tree of one leaf.
    base, edge = np.ravel(settings.get("base_values", ())), 0.0
    if values.shape[1] == 2:
        values = values[:, [classes.max()]]
        # Two classes with one score that is never negative are taken for a forest's shares.
        edge = 0.5 if np.ptp(classes) == 0 and (weights >= 0).all() else 0.0
    values[-1] = base[-values.shape[1] :] if len(base) else 0.0

    def with_base(field: Array, last: Any) -> Array:
        return np.append(field, np.array(last, field.dtype))

    return TreeEnsemble(
        decision=_decision(graph, np.zeros(values.shape[1]), cut_off, edge),
        roots=np.flatnonzero(np.diff(owners, prepend=-1, append=-1)),
        feature=with_base(np.where(is_split, settings["nodes_featureids"], -1), -1),
        threshold=np.append(
            np.where(is_strict, np.nextafter(numbers, floats(-np.inf)), numbers), 0.0
        ),
        empty_goes_left=with_base((tracks | (modes == b"BRANCH_NEQ")) != is_flipped, False),
        left=with_base(np.where(is_flipped, false, true), 0),
        right=with_base(np.where(is_flipped, true, false), 0),
        values=by_class(values),
        compared_as=floats,
        category_set=with_base(category_set, -1),
        category_sets=category_sets,
        sums_in_float32=floats is np.float32,
    )


def _category_splits(numbers: Array, is_equality: Array) -> tuple[Ints, Array]:
    """Turn tests of equality into sets of one category."""
    codes, code_of_split = np.unique(numbers[is_equality], return_inverse=True)
    if not ((codes % 1 == 0) & (codes >= 0) & (codes <= GREATEST_CODE)).all():
        raise UnreadableError("its trees test for equality with numbers that are no codes")
    category_set = np.full(len(numbers), -1)
    category_set[is_equality] = code_of_split
    return category_set, category_table([[int(code)] for code in codes])


def _classes(graph: OnnxGraph) -> list[Any]:
    labels: list[Any] = next(
        (graph.settings[key] for key in CLASS_LISTS if graph.settings.get(key)), []
    )
    return [label.decode() if isinstance(label, bytes) else label for label in labels]


def _decision(
    graph: OnnxGraph, start: Floats, cut_off: CutOff | None, edge: float = 0.0
) -> Decision:
    """Decide as the head does, where a lone score must pass `edge`, or else by a cut-off."""
    if _classes(graph) != list(getattr(graph.model, "classes_", ())):
        raise UnreadableError("its ONNX graph renames the classes of its trees or weights")
    if len(start) > 1:
        return log_odds_decision(start, cut_off, graph.raw_scores)
    curve = graph.settings.get("post_transform", b"NONE")
    scales = {b"NONE": 1.0, b"LOGISTIC": 1.0, b"SOFTMAX": 2.0}
    if cut_off is None:
        cut_off = CutOff("decision_function", 0, -edge)
    elif not graph.gives_own_probabilities or curve not in scales:
        raise UnreadableError("its probability is not a logistic curve")
    elif curve == b"NONE":
        value = turning_point(cut_off.is_second, np.float32)[cut_off.label]
        cut_off = replace(
            cut_off, method="decision_function", value=value if cut_off.label else -value
        )
    return log_odds_decision(
        start,
        cut_off,
        lambda rows: graph.raw_scores(rows)[:, -1],
        scale=scales.get(curve, 1.0),
        float_type=np.float32,
    )


READERS = {"ratherthan.OnnxModel": read_onnx}
