"""Read LightGBM's trees from its text form, which prints every number in full."""

import math
from typing import Any

import numpy as np

from ratherthan.arrays import Array
from ratherthan.models.adapters.lightgbm_model import LightGBMModel, text_blocks
from ratherthan.models.cut_offs import EVEN_ODDS, CutOff, Link, log_odds_decision, score_decision
from ratherthan.models.forms import (
    Decision,
    TreeEnsemble,
    UnreadableError,
    category_table,
    class_values,
    starts,
)

# The bits of a split's `decision_type`, and the kinds of empty value in the two above them.
CATEGORICAL, DEFAULT_LEFT = 1, 2
NOTHING_IS_EMPTY, ZERO_IS_EMPTY = 0, 1
# The objectives whose score is the sum of the trees, and those whose score is its exponential.
SUMS = ("regression", "regression_l1", "huber", "fair", "quantile", "mape", "custom")
RANKS, EXPONENTIALS = ("lambdarank", "rank_xendcg"), ("poisson", "gamma", "tweedie")
LARGEST_EXPONENT = 709


def read_lightgbm(model: LightGBMModel, cut_off: CutOff | None) -> TreeEnsemble:
    """Read a booster, up to its best iteration."""
    text = model.booster.model_to_string()
    header, *trees = text_blocks(text)
    is_averaged = "\naverage_output\n" in text
    if any(tree.get("is_linear") == "1" for tree in trees):
        raise UnreadableError("its leaves hold linear models")
    # Each tree becomes its splits, then its leaves.
    leaves = np.array([int(tree["num_leaves"]) for tree in trees])
    sizes = (2 * leaves - 1).tolist()
    first_node = np.repeat(starts(sizes), sizes)
    first_leaf = np.repeat(starts(sizes) + leaves - 1, sizes)
    is_leaf = np.arange(sum(sizes)) >= first_leaf

    def joined(field: str, dtype: Any, where: Array = ~is_leaf) -> Array:
        numbers = np.zeros(len(is_leaf), dtype)
        numbers[where] = np.array(" ".join(tree[field] for tree in trees).split(), dtype)
        return numbers

    def children(field: str) -> Array:
        child = joined(field, np.int64)
        return np.asarray(np.where(child < 0, first_leaf + ~child, first_node + child))

    kind, threshold = joined("decision_type", np.int64), joined("threshold", np.float64)
    on_category, empty = kind & CATEGORICAL > 0, kind >> 2
    going_left = [_category_sets(tree) for tree in trees]
    first_set = np.repeat(starts([len(sets) for sets in going_left]), sizes)
    zero_is_empty = (empty == ZERO_IS_EMPTY) & ~on_category
    # Where nothing is empty, a blank is read as 0.
    empty_goes_left = np.where(empty == NOTHING_IS_EMPTY, threshold >= 0, kind & DEFAULT_LEFT > 0)

    count = int(header["num_tree_per_iteration"])
    objective, divisor = header.get("objective", "custom"), len(trees) if is_averaged else 1
    if model.is_regressor:
        decision: Decision = score_decision(0.0, _link(objective), divisor=divisor)
    else:
        decision = log_odds_decision(
            np.zeros(count),
            cut_off or (EVEN_ODDS if count == 1 else None),
            lambda rows: model.booster.predict(model.encode(rows), raw_score=True),
            scale=float(objective.partition("sigmoid:")[2] or 1) / divisor,
        )
    return TreeEnsemble(
        decision=decision,
        roots=starts(sizes),
        feature=np.where(is_leaf, -1, joined("split_feature", np.int64)),
        threshold=threshold,
        empty_goes_left=empty_goes_left & ~on_category,
        left=children("left_child"),
        right=children("right_child"),
        values=class_values(joined("leaf_value", np.float64, is_leaf), sizes, count),
        compared_as=np.float64,
        category_set=np.where(on_category, first_set + threshold, -1).astype(np.int64),
        category_sets=category_table([codes for sets in going_left for codes in sets]),
        also_empty=np.where(zero_is_empty, 0.0, np.nan) if zero_is_empty.any() else None,
    )


def _link(objective: str) -> Link:
    name, *settings = objective.split()
    if name in EXPONENTIALS:
        # The C library's own, from which NumPy's may differ in the last digit.
        return lambda sums: np.array([*map(math.exp, np.minimum(sums, LARGEST_EXPONENT))])
    if name not in (*SUMS, *RANKS):
        raise UnreadableError(f"a LightGBM regressor with the objective {name} cannot be read")
    return (lambda sums: sums * np.abs(sums)) if "sqrt" in settings else np.asarray


def _category_sets(tree: dict[str, str]) -> list[Array]:
    """List the codes that go left at each of a tree's categorical splits."""
    if "cat_threshold" not in tree:
        return []
    words = np.array(tree["cat_threshold"].split(), "<u4")
    bitsets = np.split(words, np.array(tree["cat_boundaries"].split()[1:-1], np.int64))
    return [np.flatnonzero(np.unpackbits(b.view(np.uint8), bitorder="little")) for b in bitsets]
