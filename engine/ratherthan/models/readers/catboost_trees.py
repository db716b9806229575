"""Read CatBoost's trees, where every feature is a number."""

import json
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import numpy as np

from ratherthan.arrays import Array, Floats, Ints
from ratherthan.models.cut_offs import CutOff, log_odds_decision
from ratherthan.models.forms import TreeEnsemble, UnreadableError, category_table, starts

# A symmetric tree is written out in full, which doubles it with each level.
MOST_NODES = 8_000_000


class _Tree(NamedTuple):
    feature: Ints
    border: Floats
    left: Ints
    right: Ints
    values: Floats


def read_catboost(model: Any, cut_off: CutOff | None) -> TreeEnsemble:
    """Read a CatBoostClassifier."""
    kinds = ("cat", "text", "embedding")
    if any(getattr(model, f"get_{kind}_feature_indices")() for kind in kinds):
        raise UnreadableError("CatBoost combines its categorical or text columns inside its trees")
    if 2 * model.get_tree_leaf_counts().sum() > MOST_NODES:
        raise UnreadableError(f"its trees have more than {MOST_NODES:,} nodes")
    saved = json_form(model)
    scale, bias = saved["scale_and_bias"]
    trees = [_symmetric(tree) for tree in saved.get("oblivious_trees", ())]
    trees += [_nested(tree) for tree in saved.get("trees", ())]
    feature, border, left, right, values = map(np.concatenate, zip(*trees, strict=True))
    start = np.broadcast_to(np.array(bias or 0, np.float64), values.shape[1]).copy()
    if len(start) == 1:
        values = np.column_stack([np.zeros(len(values)), values])
        if cut_off is None:
            share = model.get_probability_threshold()
            cut_off = CutOff("decision_function", 0, np.log((1 - share) / share))
    floats = saved["features_info"]["float_features"]
    empty_goes_left = np.array([each["nan_value_treatment"] != "AsTrue" for each in floats])
    sizes = [len(tree.feature) for tree in trees]
    first_node = np.repeat(starts(sizes), sizes)
    return TreeEnsemble(
        decision=log_odds_decision(
            start, cut_off, lambda rows: model.predict(rows, prediction_type="RawFormulaVal")
        ),
        roots=starts(sizes),
        feature=feature,
        threshold=border.astype(np.float32).astype(np.float64),
        empty_goes_left=empty_goes_left[feature],
        left=first_node + left,
        right=first_node + right,
        values=scale * values,
        compared_as=np.float32,
        category_set=np.full(len(feature), -1),
        category_sets=category_table([]),
    )


def json_form(model: Any, pool: Any = None) -> Any:
    """Return a model as CatBoost exports it. A `pool` of rows adds the hashes of its categories."""
    with TemporaryDirectory() as folder:
        path = Path(folder) / "model.json"
        model.save_model(str(path), format="json", pool=pool)
        return json.loads(path.read_bytes())


def _symmetric(tree: dict[str, Any]) -> _Tree:
    # The last split gives a leaf's number its highest bit, so it is the root.
    """Write out an oblivious tree, which has one split for each level, node by node."""
    splits = (tree["splits"] or [])[::-1]
    widths = 2 ** np.arange(len(splits) + 1)
    leaves = np.reshape(tree["leaf_values"], (widths[-1], -1))
    nodes: Array = np.arange(widths.sum())
    return _Tree(
        np.repeat([*(split["float_feature_index"] for split in splits), -1], widths),
        np.repeat([*(split["border"] for split in splits), 0.0], widths),
        2 * nodes + 1,
        2 * nodes + 2,
        np.concatenate([np.zeros((widths[-1] - 1, leaves.shape[1])), leaves]),
    )


def _nested(root: dict[str, Any]) -> _Tree:
    """Number the nodes of an ordinary tree, breadth first."""
    nodes, left = [root], []
    for node in nodes:
        left.append(len(nodes))
        if "split" in node:
            nodes += [node["left"], node["right"]]
    splits = [node.get("split", {"float_feature_index": -1, "border": 0.0}) for node in nodes]
    nothing = np.zeros(np.size(nodes[-1]["value"]))
    return _Tree(
        np.array([split["float_feature_index"] for split in splits]),
        np.array([split["border"] for split in splits]),
        np.array(left),
        np.array(left) + 1,
        np.array([nothing + node.get("value", 0.0) for node in nodes]),
    )


READERS = {
    "catboost.CatBoost": read_catboost,
    "catboost.CatBoostClassifier": read_catboost,
}
