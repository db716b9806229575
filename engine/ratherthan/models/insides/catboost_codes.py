"""CatBoost's categories. A model keeps only their hashes, most of them mixed into its tables' keys.

A *projection* is some categorical features and yes-or-no tests, by whose joint value a table of
target statistics is keyed. The key is linear in the values' hashes, modulo 2**64, so a hash can be
solved for once the others are known.
"""

import json
import math
from functools import cached_property, reduce
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ratherthan.arrays import Array, Floats, Ints
from ratherthan.models.features import Feature, Shape
from ratherthan.models.forms import UnreadableError
from ratherthan.models.tracing import Tracer

MIXER = 0x4906BA494954CB65
EMPTY_BUCKET = 2**64 - 1
# The most joint values of one projection, and the largest model whose tables are exported.
MOST_COMBINATIONS = 2_000_000
MOST_BYTES = 50_000_000
TOO_COMBINED = (
    "CatBoost combines its categorical columns in too many ways to list; "
    "with max_ctr_complexity=1 it would not"
)


class Statistics(NamedTuple):
    """One projection's table: its `elements`, its ascending `keys`, and a row of counts a key."""

    elements: list[dict[str, Any]]
    keys: Array
    counts: Floats
    denominator: float


class CatBoostCodes:
    """Codes a category by its place among the hashes that the model knows; any other as -1."""

    def __init__(self, model: Any) -> None:
        self.model, self._coded = model, model.get_cat_feature_indices()
        self._hash_of: dict[str, int] = {}

    @cached_property
    def saved(self) -> Any:
        """The model as CatBoost exports it."""
        if len(self.model._serialize_model()) > MOST_BYTES:
            raise UnreadableError(TOO_COMBINED)
        return json_form(self.model)

    @cached_property
    def statistics(self) -> dict[str, Statistics]:
        """Each table of target statistics, by its identifier."""
        tables = {}
        for title, table in self.saved.get("ctr_data", {}).items():
            entries, stride = table["hash_map"], table["hash_stride"]
            keys = np.array([*map(int, entries[::stride])], np.uint64)
            counts = np.array([entries[at::stride] for at in range(1, stride)], float).T
            order = np.argsort(keys)[: (keys != np.uint64(EMPTY_BUCKET)).sum()]
            elements = json.loads(title)["identifier"]
            tables[title] = Statistics(
                elements, keys[order], counts[order], table["counter_denominator"]
            )
        return tables

    @cached_property
    def hashes(self) -> list[Ints]:
        """For each categorical feature, the ascending hashes of all that the model tells apart."""
        features = self.saved["features_info"]["categorical_features"]
        hashes = [np.unique(np.array(each.get("values", []), np.int64)) for each in features]
        # A projection extends a shorter one, so it brings at most one feature that is not known.
        for table in sorted(self.statistics.values(), key=lambda each: len(each.elements)):
            for place, element in enumerate(table.elements):
                unexplained = np.setdiff1d(table.keys, joint_keys(table.elements, hashes))
                if len(unexplained) and is_category(element):
                    found = _solved(unexplained, table.elements, place, hashes)
                    index = element["cat_feature_index"]
                    hashes[index] = np.union1d(hashes[index], found)
                elif not len(unexplained):
                    break
            if not np.isin(table.keys, joint_keys(table.elements, hashes)).all():
                raise UnreadableError("the categories in CatBoost's tables cannot be told apart")
        return hashes

    def trace(self, tracer: Tracer, features: list[Feature]) -> list[Feature]:
        for index in self._coded:
            tracer.take_as_category(features[index])
        return [
            feature.through(Shape.ANY) if index in self._coded else feature
            for index, feature in enumerate(features)
        ]

    def encode(self, rows: Any) -> Floats:
        frame = pd.DataFrame(rows.toarray() if hasattr(rows, "toarray") else rows)
        encoded = np.empty(frame.shape)
        for index, (_, cells) in enumerate(frame.items()):
            if index in self._coded:
                value_of_row, values = pd.factorize(cells, use_na_sentinel=False)
                known = pd.Index(self.hashes[self._coded.index(index)])
                encoded[:, index] = known.get_indexer(self._hashed(values))[value_of_row]
            else:
                encoded[:, index] = cells.to_numpy(dtype=np.float64, na_value=np.nan)
        return encoded

    def _hashed(self, values: Any) -> "pd.Index[int]":
        texts = [each if isinstance(each, str) else str(int(each)) for each in values]
        if new := [text for text in texts if text not in self._hash_of]:
            self._hash_of |= hashes_of(new)
        return pd.Index([self._hash_of[text] for text in texts], dtype=np.int64)


def json_form(model: Any, pool: Any = None) -> Any:
    """Return a model as CatBoost exports it. A `pool` of rows adds the hashes of its categories."""
    with TemporaryDirectory() as folder:
        path = Path(folder) / "model.json"
        model.save_model(str(path), format="json", pool=pool)
        return json.loads(path.read_bytes())


def hashes_of(texts: list[str]) -> dict[str, int]:
    """Hash categories as CatBoost does. Only an export tells, so a stump is made to be exported."""
    from catboost import CatBoostRegressor, Pool

    quiet = {"logging_level": "Silent", "allow_writing_files": False, "thread_count": 1}
    stump = CatBoostRegressor(1, depth=1, **quiet).fit([["a"], ["b"]], [0, 1], cat_features=[0])
    pool = Pool([[text] for text in texts], cat_features=[0], thread_count=1)
    listed = json_form(stump, pool)["features_info"]["cat_features_hash"]
    return {each["value"]: (each["hash"] + 2**31) % 2**32 - 2**31 for each in listed}


def is_category(element: dict[str, Any]) -> bool:
    """Say whether a projection's element is a feature's value, and not a yes-or-no test."""
    return bool(element["combination_element"] == "cat_feature_value")


def joint_keys(elements: list[dict[str, Any]], hashes: list[Ints]) -> Array:
    """Return the key of every joint value of a projection, with one axis for each element."""
    return _summed(_addends(elements, hashes))


def _addends(elements: list[dict[str, Any]], hashes: list[Ints]) -> list[Array]:
    """Return what each value of each element adds to a key."""
    values = [hashes[e["cat_feature_index"]] if is_category(e) else np.arange(2) for e in elements]
    return [
        each.astype(np.int64).view(np.uint64) * _factor(len(elements), place, 1)
        for place, each in enumerate(values)
    ]


def _factor(count: int, place: int, power: int) -> np.uint64:
    return np.uint64(pow(MIXER, power * (count - place + 1), 2**64))


def _summed(addends: list[Array]) -> Array:
    if math.prod(map(len, addends)) > MOST_COMBINATIONS:
        raise UnreadableError(TOO_COMBINED)
    return reduce(np.add.outer, addends)


def _solved(keys: Array, elements: list[dict[str, Any]], place: int, hashes: list[Ints]) -> Ints:
    """Find the hashes of one element that give some of `keys`, beside known values of the others.

    A hash has 32 bits, so a wrong guess at the others almost never gives one. If it does, the
    model merely seems to know one category more.
    """
    others = _addends(elements, hashes)
    del others[place]
    rest = _summed([keys, *(-each for each in others)]).ravel()
    solved = (rest * _factor(len(elements), place, -1)).view(np.int64)
    return np.asarray(solved[solved == solved.astype(np.int32)])
