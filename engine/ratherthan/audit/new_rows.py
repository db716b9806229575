"""Rows that are not in the explainer's table. They add nothing to its domains or weights."""

from collections.abc import Hashable
from typing import Any

import numpy as np
import pandas as pd

from ratherthan.errors import DataError, RatherThanError
from ratherthan.loaded_model import LoadedModel
from ratherthan.tables.frames import as_frame


def as_new_rows(explainer: LoadedModel, rows: Any) -> pd.DataFrame | None:
    """Return a table of any kind as a frame; None for anything else, such as index labels."""
    if len(getattr(rows, "shape", ())) != 2:
        return None
    names = list(explainer.arguments["data"].columns)
    is_whole = rows.shape[1] == len(names)
    return as_frame(rows, names if is_whole else list(explainer.inputs.columns)).copy()


def inputs_of(explainer: LoadedModel, rows: pd.DataFrame) -> pd.DataFrame:
    """Return the columns that the model and the rules read, under the table's own keys.

    Raises
    ------
    DataError
        If the rows lack one of them, or have it twice.
    """
    book, keys = explainer.rulebook, list[Hashable]()
    for name in dict.fromkeys([*explainer.columns, *book.names]):
        flags = explainer.one_hot.get(name)
        keys += flags if flags and name not in rows else [book.reader.cells(name).name]
    found = [key if key in rows else str(key) for key in keys]
    if missing := [key for key in found if key not in rows]:
        raise DataError(f"The rows lack {', '.join(map(repr, missing))}.")
    if len((inputs := rows[found]).columns) > len(keys):
        raise DataError(f"The rows have {inputs.columns[inputs.columns.duplicated()][0]!r} twice.")
    return inputs.set_axis(keys, axis="columns")


def cells_of(explainer: LoadedModel, rows: pd.DataFrame, name: str) -> "pd.Series[Any]":
    """Return a column of the rows. It is empty if they lack it."""
    if name in rows.columns.map(str):
        return rows.rename(columns=str)[name]
    if name not in explainer.one_hot or explainer.grouping is None:
        return pd.Series(np.nan, rows.index)
    levels = []
    for row in rows[explainer.one_hot[name]].to_dict("records"):
        try:
            levels.append(explainer.grouping.collapse_row(row)[name])
        except RatherThanError:  # the row's own line reports it
            levels.append(None)
    return pd.Series(levels, rows.index)
