"""LightGBM's text files. Its parser trusts every count and index, so the text is checked first."""

import re
from typing import Any

import numpy as np

from ratherthan.arrays import Ints
from ratherthan.errors import ModelError
from ratherthan.files.models import limits
from ratherthan.files.models.checks import check_tree, require, within
from ratherthan.models.adapters.lightgbm_model import text_blocks

NEWEST_FORMAT = 4


def screen(content: bytes) -> None:
    limits.check_installed("lightgbm")
    limits.check_tree_count(content.count(b"\nTree="))
    saved = re.search(rb"\nversion=v(\d{1,6})", content[:100])
    if saved and int(saved[1]) > NEWEST_FORMAT:
        raise ModelError(
            f"The model is in LightGBM's format v{int(saved[1])}, but only those up to "
            f"v{NEWEST_FORMAT} can be checked. Save it with LightGBM {NEWEST_FORMAT}."
        )


def read(content: bytes) -> Any:
    # Byte offsets go stale when Git or an editor changes line ends, and LightGBM then aborts.
    text = content.decode("utf-8-sig").replace("\r\n", "\n")
    text = re.sub(r"\ntree_sizes=.*", "", text)
    _check_text(text)
    return limits.library("lightgbm").Booster(model_str=text)


def check(booster: Any) -> int:
    """Check a loaded booster and count its trees."""
    return _check_text(booster.model_to_string(num_iteration=-1))


def _check_text(text: str) -> int:
    require("\nend of trees" in text, "it is cut short")
    header, *trees = text_blocks(text)
    width = int(header["max_feature_idx"]) + 1
    outputs = int(header["num_tree_per_iteration"])
    stated = re.search(r"num_class:(\S+)", header.get("objective", ""))
    require(
        outputs == int(header["num_class"]) == int(stated[1] if stated else 1)
        and len(trees) >= outputs > 0
        and len(trees) % outputs == 0,
        "its trees and its classes differ in number",
    )
    for tree in trees:
        _check_fields(tree, width)
    return len(trees)


def _check_fields(tree: dict[str, str], width: int) -> None:
    def column(key: str, length: int, kind: Any = np.int64) -> Ints:
        values: Ints = np.array(tree.get(key, "").split(), dtype=kind)
        require(len(values) == length, f"a tree's {key} has the wrong length")
        return values

    leaves = int(tree["num_leaves"])
    require(leaves > 0, "a tree has no nodes")
    column("leaf_value", leaves, float)
    if int(tree.get("is_linear", 0)):
        terms = column("num_features", leaves)
        require(
            within(terms, width + 1) and within(column("leaf_features", terms.sum()), width),
            "a leaf uses a feature that does not exist",
        )
    if not (inner := leaves - 1):
        return

    # Leaf k is written as ~k. Number the leaves after the splits instead.
    left, right, features = (
        column(k, inner) for k in ("left_child", "right_child", "split_feature")
    )
    require(max(left.max(), right.max()) < inner, "a tree points to a node that does not exist")
    left, right = (np.where(side < 0, inner + ~side, side) for side in (left, right))
    left, right, features = (np.pad(values, (0, leaves)) for values in (left, right, features))
    check_tree(left, right, np.arange(inner + leaves) < inner, features, width)

    bitsets = int(tree["num_cat"])
    listed = column("threshold", inner, float)[column("decision_type", inner) % 2 == 1]
    require(within(listed, bitsets), "a tree points to a category bitset that does not exist")
    if bitsets:
        bounds = column("cat_boundaries", bitsets + 1)
        require(bounds[0] == 0 and (np.diff(bounds) >= 0).all(), "a tree's bitsets overlap")
        column("cat_threshold", bounds[-1])
