"""Read the tree ensemble or linear operator of an ONNX graph, as ONNX Runtime computes it."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from ratherthan.arrays import Array, Floats, Ints
from ratherthan.models.cut_offs import CutOff, log_odds_decision, score_decision, turning_point
from ratherthan.models.forms import (
    AdditiveScores,
    Decision,
    TreeEnsemble,
    UnreadableError,
    category_table,
)
from ratherthan.models.insides.onnx_graph import EQUALITY_TESTS, OnnxGraph, classes_of, is_chained
from ratherthan.models.readers.nodes import by_class, linear_scores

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
    return linear_scores(_decision(graph, intercepts, cut_off), weights)


def _trees(graph: OnnxGraph, cut_off: CutOff | None) -> TreeEnsemble:
    settings, floats = graph.settings, graph.floats
    if settings.get("aggregate_function", b"SUM") != b"SUM":
        raise UnreadableError("its ONNX trees are not added up")
    owners, modes = np.array(settings["nodes_treeids"]), np.array(settings["nodes_modes"])
    features, numbers = (
        np.array(settings["nodes_featureids"]),
        np.array(settings["nodes_values"], floats),
    )
    places = pd.MultiIndex.from_arrays([owners, settings["nodes_nodeids"]])
    true, false = (
        _places(places, owners, settings[f"nodes_{side}nodeids"]) for side in ("true", "false")
    )
    tracks = np.zeros(len(modes), bool) | np.array(
        settings.get("nodes_missing_value_tracks_true") or 0, bool
    )

    # The first test of a chain takes the categories of the others, which are dropped.
    chained, is_kept = is_chained(modes, features, true, false), np.ones(len(modes), bool)
    is_kept[false[chained]] = False
    category_set, sets = np.full(len(modes), -1), dict[tuple[float, ...], int]()
    for first in np.flatnonzero(np.isin(modes, EQUALITY_TESTS) & is_kept).tolist():
        chain = [first]
        while chained[chain[-1]]:
            chain.append(false[chain[-1]])
        false[first], tracks[first] = false[chain[-1]], tracks[chain].any()
        category_set[first] = sets.setdefault(tuple(numbers[chain].tolist()), len(sets))
    if not all(
        0 <= code <= GREATEST_CODE and code.is_integer() for codes in sets for code in codes
    ):
        raise UnreadableError("its trees test for equality with numbers that are no codes")

    def kept(field: Array, last: Any) -> Array:
        """The base is added after the trees, so it is a last tree of one leaf."""
        return np.concatenate([field[is_kept], np.array([last], field.dtype)])

    values, base, edge = _leaves(settings, places)
    is_flipped, renumbered = np.isin(modes, TRUE_ON_THE_RIGHT), np.cumsum(is_kept) - 1
    is_strict = np.isin(modes, (b"BRANCH_LT", b"BRANCH_GTE"))
    threshold = np.where(is_strict, np.nextafter(numbers, floats(-np.inf)), numbers)
    return TreeEnsemble(
        decision=_decision(graph, np.zeros(len(base)), cut_off, edge, floats),
        roots=np.flatnonzero(np.diff(owners[is_kept], prepend=-1, append=-1)),
        feature=kept(np.where(modes == b"LEAF", -1, features), -1),
        threshold=kept(threshold, 0.0).astype(np.float64),
        empty_goes_left=kept((tracks | (modes == b"BRANCH_NEQ")) != is_flipped, False),
        left=kept(renumbered[np.where(is_flipped, false, true)], 0),
        right=kept(renumbered[np.where(is_flipped, true, false)], 0),
        values=by_class(kept(values, base)),
        compared_as=floats,
        category_set=kept(category_set, -1),
        category_sets=category_table([[*map(int, codes)] for codes in sets]),
        sums_in_float32=floats is np.float32,
    )


def _places(places: pd.MultiIndex, trees: Any, nodes: Any) -> Ints:
    return np.array(places.get_indexer(pd.MultiIndex.from_arrays([trees, nodes])))


def _leaves(settings: dict[str, Any], places: pd.MultiIndex) -> tuple[Floats, Floats, float]:
    """Return each node's scores, the base, and what a lone score must pass to win."""
    kind = "class" if "class_ids" in settings else "target"
    classes, weights = np.array(settings[f"{kind}_ids"]), np.array(settings[f"{kind}_weights"])
    values = np.zeros((len(places), len(classes_of(settings)) or 1))
    leaves = _places(places, settings[f"{kind}_treeids"], settings[f"{kind}_nodeids"])
    np.add.at(values, (leaves, classes), weights)
    base, edge = np.ravel(settings.get("base_values", ())), 0.0
    if values.shape[1] == 2:
        values = values[:, [classes.max()]]
        # Two classes with one score that is never negative are taken for a forest's shares.
        edge = 0.5 if np.ptp(classes) == 0 and (weights >= 0).all() else 0.0
    return values, base[-values.shape[1] :] if len(base) else np.zeros(values.shape[1]), edge


def _decision(
    graph: OnnxGraph,
    start: Floats,
    cut_off: CutOff | None,
    edge: float = 0.0,
    floats: Any = np.float64,
) -> Decision:
    """Decide as the head does, where a lone score must pass `edge`, or else by a cut-off."""
    curve = graph.settings.get("post_transform", b"NONE")
    if graph.model.is_regressor:
        if len(start) > 1 or curve != b"NONE":
            raise UnreadableError("its ONNX regressor does not give one plain sum")
        return score_decision(start[0], graph.link, float_type=floats)
    if classes_of(graph.settings) != list(getattr(graph.model, "classes_", ())):
        raise UnreadableError("its ONNX graph renames the classes of its trees or weights")
    if len(start) > 1:
        return log_odds_decision(start, cut_off, graph.raw_scores)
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
