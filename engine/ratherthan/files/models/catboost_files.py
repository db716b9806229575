"""CatBoost's .cbm files. The library verifies the container, but not the indices inside it."""

import struct
from enum import IntEnum
from typing import Any

import numpy as np

from ratherthan.arrays import Ints
from ratherthan.errors import ModelError
from ratherthan.files.models import limits
from ratherthan.files.models.checks import require, within

HEADER_BYTES = 8
MAX_DEPTH = 16


class _Field(IntEnum):
    """Field numbers in the FlatBuffers table that holds the trees."""

    OUTPUTS = 0
    SPLITS = 1
    SIZES = 2
    STARTS = 3
    CATEGORIES = 4
    NUMBERS = 5
    ONE_HOTS = 6
    COUNTERS = 7
    LEAVES = 8
    STEPS = 10
    LEAF_OF_NODE = 11
    TEXTS = 12
    ESTIMATES = 13


class _FlatTable:
    """Just enough of FlatBuffers to read integers and vectors, with every read bounded."""

    def __init__(self, content: bytes, pointer: int) -> None:
        self._content = content
        self._start = pointer + self._read("<I", pointer)

    def _read(self, code: str, address: int) -> int:
        require(0 <= address <= len(self._content) - struct.calcsize(code), "it is cut short")
        return int(struct.unpack_from(code, self._content, address)[0])

    def _address(self, field: int) -> int:
        """Return where in the file a field is, or 0 if it is absent."""
        vtable = self._start - self._read("<i", self._start)
        entry = 4 + 2 * field
        offset = self._read("<H", vtable + entry) if entry < self._read("<H", vtable) else 0
        return self._start + offset if offset else 0

    def _span(self, field: int) -> tuple[int, int]:
        """Return where a vector's items start, and how many there are."""
        if not (address := self._address(field)):
            return 0, 0
        address += self._read("<I", address)
        return address + 4, self._read("<I", address)

    def integer(self, field: int, default: int) -> int:
        return self._read("<i", address) if (address := self._address(field)) else default

    def length(self, field: int) -> int:
        return self._span(field)[1]

    def integers(self, field: int, kind: str = "<i4") -> Ints:
        start, count = self._span(field)
        return np.frombuffer(self._content, np.dtype(kind), count, start).astype(np.int64)

    def table(self, field: int) -> "_FlatTable":
        return _FlatTable(self._content, self._address(field))

    def tables(self, field: int) -> list["_FlatTable"]:
        start, count = self._span(field)
        return [_FlatTable(self._content, start + 4 * index) for index in range(count)]


def screen(content: bytes) -> None:
    limits.check_installed("catboost")
    limits.check_tree_count(_trees(content).length(_Field.SIZES))


def read(content: bytes) -> Any:
    _check_content(content)
    return limits.library("catboost").CatBoostClassifier().load_model(blob=content)


def check(model: Any) -> int:
    """Check a loaded model and count its trees."""
    return _check_content(bytes(model._serialize_model())) if model.is_fitted() else 0


def _trees(content: bytes) -> _FlatTable:
    return _FlatTable(content, HEADER_BYTES).table(1)


def _check_content(content: bytes) -> int:
    trees = _trees(content)
    splits, sizes, starts = map(trees.integers, (_Field.SPLITS, _Field.SIZES, _Field.STARTS))
    require(
        within(sizes, len(splits) + 1)
        and sizes.sum() == len(splits)
        and np.array_equal(starts, np.cumsum(sizes) - sizes),
        "its trees do not match its splits",
    )
    require(
        within(splits, max(_count_tests(trees), 1)), "a tree tests a feature that does not exist"
    )
    outputs, leaves = trees.integer(_Field.OUTPUTS, 0), trees.length(_Field.LEAVES)
    require(outputs > 0, "it has no outputs")
    if not trees.length(_Field.STEPS):
        require(
            within(sizes, MAX_DEPTH + 1) and (2**sizes).sum() * outputs == leaves,
            "a tree's leaves have the wrong shape",
        )
        return len(sizes)

    # Uneven trees store two forward steps a node; a step of 0 ends at the node's own leaf.
    steps = trees.integers(_Field.STEPS, "(2,)<u2")
    leaf_of = trees.integers(_Field.LEAF_OF_NODE, "<u4")
    require(len(steps) == len(leaf_of) == len(splits), "a tree's arrays differ in length")
    require(
        (np.arange(len(steps)) + steps.max(axis=1) < np.repeat(starts + sizes, sizes)).all()
        and within(leaf_of[steps.min(axis=1) == 0], leaves - outputs + 1),
        "a tree points to a node that does not exist",
    )
    return len(sizes)


def _count_tests(trees: _FlatTable) -> int:
    """Check where each feature is read from, and count the yes-or-no tests on them all."""
    numbers, categories = trees.tables(_Field.NUMBERS), trees.tables(_Field.CATEGORIES)
    one_hots = trees.tables(_Field.ONE_HOTS)
    if trees.length(_Field.TEXTS) or trees.length(_Field.ESTIMATES):
        raise ModelError(
            "CatBoost models with text or embedding features cannot be checked. "
            "Pass the model to Explainer in Python instead."
        )
    columns = [f.integer(2, -1) for f in numbers] + [f.integer(1, -1) for f in categories]
    require(
        [feature.integer(1, -1) for feature in numbers] == list(range(len(numbers)))
        and [feature.integer(0, -1) for feature in categories] == list(range(len(categories)))
        and sorted(columns) == list(range(len(columns)))
        and within([feature.integer(0, -1) for feature in one_hots], len(categories)),
        "it miscounts its features",
    )
    counters = trees.tables(_Field.COUNTERS)
    return sum(f.length(3) for f in numbers) + sum(f.length(1) for f in one_hots + counters)
