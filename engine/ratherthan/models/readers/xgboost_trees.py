"""Read XGBoost's trees. They compare, and add up, in float32."""

import json
from functools import partial
from typing import Any

import numpy as np

from ratherthan.arrays import Array, Floats
from ratherthan.models.adapters import XGBoostModel
from ratherthan.models.adapters.xgboost_model import category_splits
from ratherthan.models.cut_offs import EVEN_ODDS, CutOff, log_odds_decision, score_decision
from ratherthan.models.forms import (
    Decision,
    TreeEnsemble,
    UnreadableError,
    category_table,
    class_values,
    starts,
)
from ratherthan.models.sparse_rows import STORED_ZERO

OBJECTIVES = ("binary:logistic", "multi:softprob", "multi:softmax")
# The objectives whose score never falls as the sum of the trees rises.
RISING = ("reg:", "count:", "survival:", "rank:", "binary:logistic")


def read_xgboost(model: XGBoostModel, cut_off: CutOff | None, *, is_sparse: bool) -> TreeEnsemble:
    """Read a booster. If its input is sparse, absent cells are empty."""
    learner = json.loads(model.booster.save_raw("json"))["learner"]
    outer = learner["gradient_booster"]
    kind, objectives = outer["name"], RISING if model.is_regressor else OBJECTIVES
    if kind == "gblinear" or not model.objective.startswith(objectives):
        raise UnreadableError(f"XGBoost's {kind} with {model.objective} cannot be read")
    forest = outer.get("gbtree", outer)["model"]
    trees = forest["trees"]
    if not trees or int(trees[0]["tree_param"]["size_leaf_vector"]) > 1:
        raise UnreadableError("its trees do not each score one class")
    missing = model.missing
    if is_sparse:
        if np.nan_to_num(missing) != 0:
            raise UnreadableError(f"it takes both 0 and {missing} to mean empty")
        missing = 0.0

    def joined(field: str, dtype: Any) -> Array:
        return np.concatenate([np.array(tree[field], dtype) for tree in trees])

    sizes = [len(tree["left_children"]) for tree in trees]
    first_node = np.repeat(starts(sizes), sizes)
    left, numbers = joined("left_children", np.int64), joined("split_conditions", np.float32)
    if is_sparse and ((left >= 0) & (numbers > 0) & (numbers <= STORED_ZERO)).any():
        raise UnreadableError("it splits sparse input too near to 0")
    category_set = np.full(len(left), -1)
    going_right: list[list[int]] = []
    for root, tree in zip(starts(sizes), trees, strict=True):
        for node, codes in category_splits(tree):
            category_set[root + node] = len(going_right)
            going_right.append(codes)

    def scorer(rows: Any) -> Floats:
        encoded = rows.tocsr() if hasattr(rows, "toarray") else model.encode(rows)
        return _margins(model.booster, encoded, model.missing)

    bare = _without_leaves(model)
    # What `base_score` means varies with the version.
    start = _margins(bare, np.full((1, model.n_features_in_), np.nan), np.nan).ravel()
    if model.is_regressor:
        decision: Decision = score_decision(start[0], partial(_link, bare), float_type=np.float32)
    else:
        cut_off = cut_off or (EVEN_ODDS if len(start) == 1 else None)
        decision = log_odds_decision(start, cut_off, scorer, float_type=np.float32)
    leaves = np.where(left < 0, numbers, np.float32(0))
    if kind == "dart":
        # It scores each tree alone, from the starting score, and then takes that off again.
        own_start = np.repeat(start[forest["tree_info"]], sizes).astype(np.float32)
        leaves = (own_start + leaves) - own_start
    if weights := outer.get("weight_drop", forest.get("weight_drop")):
        leaves = leaves * np.repeat(np.array(weights, np.float32), sizes)
    return TreeEnsemble(
        decision=decision,
        roots=starts(sizes),
        feature=np.where(left >= 0, joined("split_indices", np.int64), -1),
        # Its test is "less than".
        threshold=np.nextafter(numbers, np.float32(-np.inf)).astype(np.float64),
        empty_goes_left=joined("default_left", bool),
        left=first_node + left,
        right=first_node + joined("right_children", np.int64),
        values=class_values(leaves, sizes, len(start), forest["tree_info"]),
        compared_as=np.float32,
        category_set=category_set,
        category_sets=~category_table(going_right),
        also_empty=None if np.isnan(missing) else np.full(len(left), np.float32(missing), float),
        sums_in_float32=True,
    )


def _without_leaves(model: XGBoostModel) -> Any:
    """Return a copy of the booster's first round, with every leaf 0."""
    saved = json.loads(model.booster[:1].save_raw("json"))
    outer = saved["learner"]["gradient_booster"]
    saved["learner"]["gradient_booster"] = plain = outer.get("gbtree", outer)  # without dart
    for tree in plain["model"]["trees"]:
        tree["split_conditions"] = [0.0] * len(tree["split_conditions"])
    return type(model.booster)({"nthread": 1}, model_file=bytearray(json.dumps(saved).encode()))


def _link(bare: Any, sums: Array) -> Array:
    """Let a booster without leaves apply its objective's link, so that it rounds in its own way."""
    rows = np.zeros((len(sums), bare.num_features()), np.float32)
    return np.asarray(bare.inplace_predict(rows, base_margin=sums, validate_features=False))


def _margins(booster: Any, encoded: Any, missing: float) -> Floats:
    margins = booster.inplace_predict(
        encoded, predict_type="margin", missing=missing, validate_features=False
    )
    return np.asarray(margins, np.float64).reshape(encoded.shape[0], -1)
