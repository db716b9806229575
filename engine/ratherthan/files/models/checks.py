"""Checks for a damaged model that all formats share, such as that of a tree's links."""

from typing import Any

import numpy as np

from ratherthan.arrays import Array, Bools
from ratherthan.errors import ModelError


def damaged(reason: str) -> ModelError:
    """Return the refusal of a damaged file."""
    return ModelError(f"The model file is damaged: {reason.rstrip('.')}. Save it again.")


def require(condition: Any, fault: str) -> None:
    """Refuse the file, naming `fault`, unless `condition` holds."""
    if not condition:
        raise damaged(fault)


def within(indices: Any, size: int) -> bool:
    """Say whether every index lies in 0..size-1."""
    indices = np.asarray(indices)
    return bool(((indices >= 0) & (indices < size)).all())


def check_tree(left: Array, right: Array, splits: Bools, features: Array, width: int) -> None:
    """Refuse links that do not form one tree from node 0, and features past `width`."""
    count = len(splits)
    require(count > 0, "a tree has no nodes")
    require(len(left) == len(right) == len(features) == count, "a tree's arrays differ in length")
    require(within(features[splits], width), "a tree tests a feature that does not exist")
    children = np.concatenate([left[splits], right[splits]]).astype(np.int64)
    require(within(children, count), "a tree points to a node that does not exist")
    parents = np.bincount(children, minlength=count)
    require(parents[0] == 0 and parents.max() <= 1, "a tree has a cycle or a shared node")
    # No node has two parents, so this walk ends.
    level = np.zeros(1, dtype=np.int64)
    reached = 0
    while len(level := level[splits[level]]):
        reached += len(level)
        level = np.concatenate([left[level], right[level]])
    require(reached == splits.sum(), "a tree has a cycle or a detached branch")
