"""XGBoost's JSON and UBJ files."""

import json
import re
from typing import Any

import numpy as np

from ratherthan.errors import ModelError
from ratherthan.files.models import limits
from ratherthan.files.models.checks import check_tree, require, within

# Keys are sorted, so the release comes last. UBJ writes each number as `i` and one byte.
_RELEASE = rb'"version"\s*:\s*\[\s*(\d+)\s*,\s*(\d+)|version\[#L\0{7}\x03i(.)i(.)'


def screen(content: bytes) -> None:
    if b"learner" not in content:
        raise ModelError(
            "This JSON file is not an XGBoost model. Use save_model, not dump_model, and save "
            "LightGBM as text and CatBoost as .cbm."
        )
    limits.check_installed("xgboost")
    if count := re.search(rb'num_trees(?:"\s*:\s*"|SL.{8})(\d{1,12})', content, re.DOTALL):
        limits.check_tree_count(int(count[1]))


def read(content: bytes) -> Any:
    xgboost = limits.library("xgboost")
    if found := re.search(_RELEASE, content[-200:], re.DOTALL):
        saved = (int(found[1]), int(found[2])) if found[1] else (found[3][0], found[4][0])
        if saved > tuple(map(int, xgboost.__version__.split(".")[:2])):
            raise ModelError(
                f"The model was saved with XGBoost {saved[0]}.{saved[1]}, but "
                f'{xgboost.__version__} is installed. Run: pip install "xgboost>={saved[0]}.'
                f'{saved[1]}"'
            )
    return xgboost.Booster(model_file=bytearray(content.lstrip()))


def check(booster: Any) -> int:
    """Check a loaded booster, as it stands in memory, and count its trees."""
    learner = json.loads(booster.save_raw("json"))["learner"]
    sizes = learner["learner_model_param"]
    width = int(sizes["num_feature"])
    outputs = max(int(sizes["num_class"]), int(sizes["num_target"]))
    for key in ("feature_names", "feature_types"):
        require(len(learner[key]) in (0, width), "it miscounts its features")
    outer = learner["gradient_booster"]
    model = outer.get("gbtree", outer)["model"]
    if outer["name"] == "gblinear":
        require(len(model["weights"]) == (width + 1) * outputs, "it miscounts its weights")
        return 0
    trees, rounds = model["trees"], model["iteration_indptr"]
    require(
        len(model["tree_info"]) == len(trees) and within(model["tree_info"], outputs),
        "a tree belongs to a class that does not exist",
    )
    require(
        rounds == sorted(rounds)
        and (rounds[0], rounds[-1]) == (0, len(trees))
        and len(outer.get("weight_drop", trees)) == len(trees)
        and 0 <= int(learner["attributes"].get("best_iteration", 0)) < max(len(rounds) - 1, 1),
        "its rounds do not match its trees",
    )
    for tree in trees:
        left, right = np.array(tree["left_children"]), np.array(tree["right_children"])
        splits = left != -1
        check_tree(left, right, splits, np.array(tree["split_indices"]), width)
        # Prediction finds the right child by adding one to the left.
        require((right[splits] == left[splits] + 1).all(), "a tree's children are not in pairs")
        leaf_width = int(tree["tree_param"]["size_leaf_vector"])
        require(leaf_width in (0, 1, outputs), "a tree's leaves have the wrong shape")
    return len(trees)
