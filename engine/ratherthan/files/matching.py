"""Give a table the names and types that a model was trained on."""

import re
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Any

import numpy as np
import pandas as pd
from pandas.api import types

from ratherthan.errors import DataError
from ratherthan.files.cells import Cells, fold_text
from ratherthan.files.inputs import Input, model_inputs
from ratherthan.files.numbers import Numerals
from ratherthan.tables.columns import plain

_TRUTHS = {"true": "1", "yes": "1", "false": "0", "no": "0"}
# pandas reads these as empty, so a model that lacks such a category saw an empty cell.
_EMPTY = {"", "na", "n/a", "#n/a", "<na>", "nan", "null", "none"}


@dataclass(frozen=True, slots=True, eq=False)
class Match:
    """A table that suits a model. Its other columns, and its order, are as they were."""

    data: pd.DataFrame
    features: tuple[Hashable, ...]  # the model's columns in its order; empty if it does not say
    renamed: Mapping[Hashable, str]  # the table's name -> the model's
    notes: tuple[str, ...]


def match_table(
    data: pd.DataFrame, model: Any, *, features: Sequence[Hashable] | None = None
) -> Match:
    """Rename and convert a copy of `data` to suit `model`.

    `features` lists the columns, in order, of a model that names none.

    Raises
    ------
    DataError
        If a column is missing, or holds words where the model takes numbers.
    """
    if not data.columns.is_unique:
        raise DataError(
            f"Several columns are named {data.columns[data.columns.duplicated()][0]!r}."
        )
    pairs = pair_columns(list(data.columns), model_inputs(model, data), features)
    return convert(data, pairs, model)


def fold_name(name: Hashable) -> str:
    """Drop case, spaces, and underscores with the punctuation that exporters turn into them."""
    return re.sub(r"[ _./()]|(?<=\w)-(?=\w)", "", fold_text(str(name)))


def fold(value: Any) -> str:
    """Spell a value so that " Yes", "TRUE", True, "01" and 1.0 are the same."""
    text = fold_text(str(value)).removesuffix(" 00:00:00")
    if number := re.fullmatch(r"(-?)0*(\d+)(?:\.(\d*?)0*)?", text):
        return f"{number[1]}{number[2]}.{number[3] or ''}".removesuffix(".")
    return _TRUTHS.get(text, text)


def pair_columns(
    names: Sequence[Hashable], inputs: Sequence[Input], features: Sequence[Hashable] | None
) -> dict[Hashable, Input]:
    """Find the table's column for each of the model's, in the model's order."""
    if inputs and inputs[0].name is not None:
        return dict(zip(_find([wanted.name for wanted in inputs], names), inputs, strict=True))
    if not inputs:
        return dict.fromkeys(_find(features or (), names), Input(None))
    keys = names if features is None else _find(features, names)
    if len(keys) != len(inputs):
        raise DataError(
            f"The model takes {len(inputs)} columns and names none, but {len(keys)} were given. "
            "List its features, in its order."
        )
    return dict(zip(keys, inputs, strict=True))


def _find(wanted: Sequence[Hashable], names: Sequence[Hashable]) -> list[Hashable]:
    exact = set(wanted) & set(names)
    spare = [name for name in names if name not in exact]
    found, missing = [], []
    for name in wanted:
        alike = [name] if name in exact else [n for n in spare if fold_name(n) == fold_name(name)]
        if len(alike) > 1:
            raise DataError(f"The model's {name!r} could be {_listed(alike, ' or ')}. Rename one.")
        if not alike:
            missing.append(name)
        elif name not in exact:
            spare.remove(alike[0])
        found += alike
    if missing:
        close = get_close_matches(str(missing[0]), [str(name) for name in spare], n=1)
        fix = f"If {close[0]!r} is {missing[0]!r}, rename it" if close else "Add or rename columns"
        raise DataError(f"The model needs {_listed(missing)}, which the table lacks. {fix}.")
    return found


def _listed(values: Iterable[Any], joint: str = ", ") -> str:
    quoted = [repr(value) for value in values]
    return joint.join(quoted[:8]) + (f" and {len(quoted) - 8:,} more" if len(quoted) > 8 else "")


def convert(data: pd.DataFrame, pairs: Mapping[Hashable, Input], model: Any) -> Match:
    """Convert and rename the columns that `pair_columns` found."""
    renamed = {
        key: wanted.name for key, wanted in pairs.items() if wanted.name and wanted.name != key
    }
    notes = [f"Matched {old!r} to the model's {new!r}." for old, new in renamed.items()]
    data = data.rename(columns=renamed)
    features = tuple(renamed.get(key, key) for key in pairs)
    # Ask again: with the right names and types, the table can complete a booster's lists.
    for key, wanted in zip(features, model_inputs(model, data), strict=False):
        if wanted.is_number:
            data[key] = _numbers(data[key], notes)
        elif wanted.categories is not None:
            data[key] = _categories(data[key], wanted, notes)
        elif wanted.is_native:
            data[key] = _hashed_categories(data[key])
    return Match(data, features, renamed, tuple(notes))


def _numbers(column: "pd.Series[Any]", notes: list[str]) -> "pd.Series[Any]":
    if types.is_numeric_dtype(column):
        return column
    if types.infer_dtype(column) in ("integer", "floating", "mixed-integer-float", "decimal"):
        return column.astype("Float64").astype(float)
    cells = Cells(column, lambda label: f"row {plain(label)!r}")
    notes += cells.emptied()
    if (truths := cells.truths()) is not None:
        return truths if truths.dtype == bool else truths.astype(float)
    return Numerals(cells).read(None, point_is_usual=True)


def _categories(column: "pd.Series[Any]", wanted: Input, notes: list[str]) -> "pd.Series[Any]":
    codes, distinct = pd.factorize(column)
    values = [plain(value) for value in distinct]
    known = wanted.categories or ()
    exact = {value: value for value in known}
    alike: dict[str, list[Any]] = {}
    for value in known:
        alike.setdefault(fold(value), []).append(value)

    matched, respelled, unseen = [], [], []
    for value in values:
        options = [exact[value]] if value in exact else alike.get(fold(value), [])
        # Reading strips spaces, which the training data may have had.
        options = [option for option in options if str(option).strip() == value] or options
        if len(options) > 1:
            raise DataError(
                f"In {column.name!r}, {value!r} could be the model's {_listed(options, ' or ')}. "
                "Spell it as the model does."
            )
        if not options and fold(value) not in _EMPTY:
            unseen.append(value)
            matched.append(np.nan if wanted.is_native else value)
            continue
        matched.append(options[0] if options else np.nan)
        if str(matched[-1]).strip() != str(value) or not options:
            respelled.append(f"{value!r} as {repr(options[0]) if options else 'empty'}")
    if respelled:
        more = f" and {len(respelled) - 3:,} more" if len(respelled) > 3 else ""
        notes.append(f"In {column.name!r}, read {', '.join(respelled[:3])}{more}.")
    if unseen and not wanted.is_partial:
        _report_unseen(column.name, unseen, wanted, len(values), notes)

    if (codes < 0).any():
        matched.append(exact.get("", np.nan))  # the code of an empty cell is -1
    cells = pd.Series(matched).take(codes).set_axis(column.index)
    return cells.astype(pd.CategoricalDtype(list(known))) if wanted.is_native else cells


def _report_unseen(
    name: Hashable, unseen: list[Any], wanted: Input, distinct: int, notes: list[str]
) -> None:
    known = wanted.categories or ()
    finding = f"The model was not trained on {_listed(unseen)} in {name!r}"
    # An encoder cannot compare words with its numbers, and no shared value means another coding.
    mixed = not wanted.parse_as and any(isinstance(value, str) for value in unseen)
    if mixed or len(unseen) == distinct > 1:
        raise DataError(f"{finding}; it knows {_listed(known)}. Write the values as it does.")
    notes.append(f"{finding}; read as empty." if wanted.is_native else f"{finding}.")


def _hashed_categories(column: "pd.Series[Any]") -> "pd.Series[Any]":
    """CatBoost hashes each category's text, and takes neither fractions nor empty cells."""
    if column.hasnans:
        raise DataError(
            f"{column.name!r} has {column.isna().sum():,} empty cell(s), which CatBoost cannot "
            "take as a category. Fill them with the word that stood for them in training."
        )
    if types.is_float_dtype(column):
        column = column.astype("int64") if (column % 1 == 0).all() else column.astype(str)
    return column.astype("category")
