"""Rename and convert a table's columns to suit a model."""

from collections.abc import Collection, Hashable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import pandas as pd
from pandas.api import types

from ratherthan.errors import DataError
from ratherthan.files.errors import quoted_list
from ratherthan.files.matching import percentages
from ratherthan.files.matching.catboost_values import unseen_values
from ratherthan.files.matching.categories import hashed_categories, known_categories
from ratherthan.files.matching.inputs import Input, model_inputs
from ratherthan.files.matching.names import find_columns, pair_columns
from ratherthan.files.matching.probing import Readings, ReadingTrial, check_spellings
from ratherthan.files.parsing.cells import Cells, is_text
from ratherthan.files.parsing.numbers import NumberParser
from ratherthan.files.value_map import MappingOption, Scale, ValueMap, as_value_map, remap
from ratherthan.models.wrappers import take_apart
from ratherthan.tables.columns import plain


@dataclass(frozen=True, slots=True, eq=False)
class Match:
    """A table that suits a model. Its other columns, and its order, are as they were."""

    data: pd.DataFrame
    features: tuple[Hashable, ...]  # the model's columns in its order; empty if it does not say
    renamed: Mapping[Hashable, str]  # the table's name -> the model's
    notes: tuple[str, ...]


def match_table(
    data: pd.DataFrame,
    model: Any,
    *,
    features: Sequence[Hashable] | None = None,
    mapping: MappingOption = None,
) -> Match:
    """Rename and convert a copy of a table to suit a model.

    Parameters
    ----------
    data
        The table. It is not altered.
    model
        A fitted model.
    features
        The columns, in order, of a model that names none.
    mapping
        A `ValueMap`, or just its `values`.

    Returns
    -------
    Match
        The converted table as `data`, the model's columns as `features`, and notes on each change.

    Raises
    ------
    UnknownValuesError
        If a column holds values that the model does not know, and lacks some that it does.
    DataError
        If a column is missing, or holds words where the model takes numbers.

    Examples
    --------
    >>> from sklearn.tree import DecisionTreeClassifier
    >>> model = DecisionTreeClassifier().fit(pd.DataFrame({"loan_size": [1, 9]}), [0, 1])
    >>> match = match_table(pd.DataFrame({"Loan size": ["2", "8"]}), model)
    >>> match.data.to_dict("list")
    {'loan_size': [2, 8]}
    >>> match.notes
    ("Matched 'Loan size' to the model's 'loan_size'.",)
    """
    if not data.columns.is_unique:
        raise DataError(
            f"Several columns are named {data.columns[data.columns.duplicated()][0]!r}."
        )
    pairs = pair_columns(list(data.columns), model_inputs(model, data), features)
    value_map = for_columns(as_value_map(mapping), list(data.columns))
    notes: list[str] = []
    mapped = apply_map(data, pairs, value_map, notes)
    return Conversion(mapped, pairs, model, value_map, notes).finish()


def for_columns(value_map: ValueMap, names: Sequence[Hashable]) -> ValueMap:
    """Key a map by the table's names; its writer may have seen only the model's."""
    joined, written = ValueMap(), list(map(str, names))
    for column in value_map.columns:
        (name,) = find_columns([column], written, "The mapping names")
        joined |= value_map.renamed({column: name})
    return joined


def apply_map(
    data: pd.DataFrame, pairs: Mapping[Hashable, Input], value_map: ValueMap, notes: list[str]
) -> pd.DataFrame:
    """Replace values, except where the model lists categories: those are mapped as they match."""
    data = data.copy(deep=False)
    for key in data.columns:
        entries = value_map.values.get(str(key))
        if entries and pairs.get(key, Input(None)).categories is None:
            data[key] = remap(data[key], entries).infer_objects()
            notes.append(f"In {key!r}, mapped {quoted_list(entries)}.")
    return data


class Conversion:
    """Converts and renames the columns that `pair_columns` found.

    `in_percent` names the columns that held percentages, and are now in points. `percent` gathers
    the scale on which each ends.
    """

    def __init__(
        self,
        data: pd.DataFrame,
        pairs: Mapping[Hashable, Input],
        model: Any,
        value_map: ValueMap,
        notes: Sequence[str] = (),
        in_percent: Collection[Hashable] = (),
    ) -> None:
        self._model = model
        self.percent: dict[str, Scale] = {}
        self._renamed = {k: each.name for k, each in pairs.items() if each.name not in (None, k)}
        self._notes = [*notes]
        self._notes += [f"Matched {k!r} to the model's {n!r}." for k, n in self._renamed.items()]
        self._value_map = value_map.renamed({str(key): self._name(key) for key in data.columns})
        self._in_percent = [*map(self._name, in_percent)]
        self._data = data.rename(columns=self._renamed)
        self._features = tuple(map(self._name, pairs))
        # Ask again: with the right names and types, the table can complete a booster's lists.
        inputs = model_inputs(model, self._data)
        self._inputs = dict(zip(self._features, inputs, strict=False))
        self._hashed = [key for key, wanted in self._inputs.items() if wanted.is_hashed]
        for key, wanted in self._inputs.items():
            if wanted.is_number:
                self._data[key] = self._numbers(self._data[key])
            elif wanted.categories is not None:
                self._data[key] = self._categories(key, wanted)

    def probe(self, readings: Mapping[Hashable, Readings], *, is_encoding_guessed: bool) -> None:
        """Give each of these columns, for which the model lists nothing, its best reading."""
        readings = {self._name(key): each for key, each in readings.items()}
        listed_now = {key for key, wanted in self._inputs.items() if wanted.is_listed}
        readings = {key: each for key, each in readings.items() if key not in listed_now}
        trial = ReadingTrial(self._model, self._data, self._features, self._hashed, readings)
        for key in readings:
            self._data[key] = column = trial.choose(key)
            if is_text(column) and key in self._in_percent:
                self._in_percent.remove(key)
        for key in readings:
            name, column = str(key), self._data[key]
            if self._value_map.accepts(name) or not is_text(column):
                continue
            values = column.dropna().unique().tolist()
            unknown = partial(trial.unknown_values, key, column)
            if key in self._hashed:
                estimator = take_apart(self._model).estimator
                unknown = partial(unseen_values, estimator, self._features.index(key), values)
            check_spellings(name, values, unknown, is_encoding_guessed=is_encoding_guessed)

    def finish(self) -> Match:
        """Convert what had to wait for `probe`, and return the table."""
        for key in self._hashed:
            self._data[key] = hashed_categories(self._data[key])
        for key in [*self._in_percent]:
            self._scale(key)
        renamed = {old: str(new) for old, new in self._renamed.items()}
        return Match(self._data, self._features, renamed, tuple(self._notes))

    def _name(self, key: Hashable) -> Hashable:
        return self._renamed.get(key, key)

    def _numbers(self, column: "pd.Series[Any]") -> "pd.Series[Any]":
        if isinstance(column.dtype, pd.CategoricalDtype):
            column = column.astype(object).infer_objects()
        if types.is_numeric_dtype(column):
            return column
        if types.infer_dtype(column) in ("integer", "floating", "mixed-integer-float", "decimal"):
            return column.astype("Float64").astype(float)
        cells = Cells(column, lambda label: f"row {plain(label)!r}")
        self._notes += cells.notes_on_empty()
        if (booleans := cells.as_booleans()) is not None:
            return booleans if booleans.dtype == bool else booleans.astype(float)
        numerals = NumberParser(cells)
        if numerals.unit == "%":
            self._in_percent.append(column.name)
        return numerals.read(None, point_is_usual=True)

    def _categories(self, key: Hashable, wanted: Input) -> "pd.Series[Any]":
        if key in self._in_percent:
            self._scale(key)
        entries = self._value_map.values.get(str(key), {})
        keep = str(key) in self._value_map.keep_unknown
        return known_categories(self._data[key], wanted, entries, keep, self._notes)

    def _scale(self, key: Hashable) -> None:
        """Put a column of percentages on the model's scale."""
        self._in_percent.remove(key)
        scale, wanted = self._value_map.percent.get(str(key)), self._inputs.get(key)
        is_used = self._model is not None and (key in self._features or not self._features)
        if scale is None and wanted is not None and wanted.categories is not None:
            scale = percentages.scale_by_categories(self._data[key], wanted)
        elif scale is None and is_used:
            features = self._features or list(self._data.columns)
            scale = percentages.scale_by_size(self._data, key, self._model, features)
        if scale == "fraction":
            self._data[key] = percentages.as_fractions(self._data[key])
        self.percent[str(key)] = scale or "points"
        self._notes.append(percentages.note(key, self.percent[str(key)]))
