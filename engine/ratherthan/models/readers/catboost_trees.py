"""Read CatBoost's trees."""

from typing import Any, NamedTuple

import numpy as np

from ratherthan.arrays import Array, Floats, Ints
from ratherthan.models.cut_offs import CutOff, log_odds_decision, score_decision
from ratherthan.models.forms import Decision, TreeEnsemble, UnreadableError, category_table, starts
from ratherthan.models.insides.catboost_codes import CatBoostCodes, json_form
from ratherthan.models.readers.catboost_splits import Diagrams
from ratherthan.models.readers.nodes import MOST_NODES, by_class


class _Tree(NamedTuple):
    split: Ints  # its number among all of the model's; negative at a leaf
    left: Ints
    right: Ints
    values: Floats


def read_catboost(opened: Any, cut_off: CutOff | None) -> TreeEnsemble:
    """Read a model of numbers alone, or the codes of one with categories."""
    codes = opened if isinstance(opened, CatBoostCodes) else None
    model = codes.model if codes else opened
    if model.get_text_feature_indices() or model.get_embedding_feature_indices():
        raise UnreadableError("CatBoost computes features of its own from its text or embeddings")
    # A symmetric tree is written out in full, which doubles it with each level.
    if 2 * model.get_tree_leaf_counts().sum() > MOST_NODES:
        raise UnreadableError(f"its trees have more than {MOST_NODES:,} nodes")
    saved = codes.saved if codes else json_form(model)
    scale, bias = saved["scale_and_bias"]
    trees = [_symmetric(tree) for tree in saved.get("oblivious_trees", ())]
    trees += [_nested(tree) for tree in saved.get("trees", ())]
    split, left, right, values = map(np.concatenate, zip(*trees, strict=True))
    start = np.broadcast_to(np.array(bias or 0, np.float64), values.shape[1]).copy()
    sizes = [len(tree.split) for tree in trees]
    roots, first_node = starts(sizes), np.repeat(starts(sizes), sizes)
    left, right = first_node + left, first_node + right
    numbers = saved["features_info"].get("float_features", ())
    if codes:
        diagrams = Diagrams(codes)
        feature, border, category_set, category_sets = diagrams.tests()
        roots, split, copied, left, right = diagrams.expand(roots, split, left, right)
        values = values[copied]
    else:
        tests = [
            (each["flat_feature_index"], at) for each in numbers for at in each["borders"] or ()
        ]
        feature, border = np.reshape(tests, (-1, 2)).T
        category_set, category_sets = np.full(len(tests), -1), category_table([])
    test = split.clip(min=-1)
    feature = np.append(feature, -1).astype(np.int64)[test]
    above = [
        each["flat_feature_index"] for each in numbers if each["nan_value_treatment"] == "AsTrue"
    ]
    return TreeEnsemble(
        decision=_decision(model, start, cut_off),
        roots=roots,
        feature=feature,
        threshold=np.append(border, 0).astype(np.float32).astype(np.float64)[test],
        empty_goes_left=~np.isin(feature, above),
        left=left,
        right=right,
        values=scale * by_class(values),
        compared_as=np.float32,
        category_set=np.append(category_set, -1)[test],
        category_sets=category_sets,
    )


def _decision(model: Any, start: Floats, cut_off: CutOff | None) -> Decision:
    if not len(model.classes_):
        # CatBoost adds its bias last. Only its regressor class turns a count's sum into the count.
        loss, is_regressor = (
            model.get_all_params().get("loss_function", ""),
            "Regressor" in type(model).__name__,
        )
        link = np.exp if is_regressor and loss.startswith(("Poisson", "Tweedie")) else np.asarray
        return score_decision(0.0, lambda sums: link(sums + start[0]))
    if len(start) == 1 and cut_off is None:
        share = model.get_probability_threshold()
        cut_off = CutOff("decision_function", 0, np.log((1 - share) / share))
    return log_odds_decision(
        start, cut_off, lambda rows: model.predict(rows, prediction_type="RawFormulaVal")
    )


def _symmetric(tree: dict[str, Any]) -> _Tree:
    """Write out an oblivious tree, which has one split for each level, node by node."""
    # The last split gives a leaf's number its highest bit, so it is the root.
    splits = (tree["splits"] or [])[::-1]
    widths = 2 ** np.arange(len(splits) + 1)
    leaves = np.reshape(tree["leaf_values"], (widths[-1], -1))
    nodes: Array = np.arange(widths.sum())
    return _Tree(
        np.repeat([*(split["split_index"] for split in splits), -1], widths),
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
    nothing = np.zeros(np.size(nodes[-1]["value"]))
    return _Tree(
        np.array([node["split"]["split_index"] if "split" in node else -1 for node in nodes]),
        np.array(left),
        np.array(left) + 1,
        np.array([nothing + node.get("value", 0.0) for node in nodes]),
    )


READERS = {
    "catboost.CatBoost": read_catboost,
    "catboost.CatBoostClassifier": read_catboost,
    "catboost.CatBoostRanker": read_catboost,
    "catboost.CatBoostRegressor": read_catboost,
}
