"""Convert the tables and rows of NumPy, polars and Arrow to pandas."""

from collections.abc import Hashable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from ratherthan.errors import DataError, QuestionError


def as_frame(data: Any, names: Sequence[Hashable] | None = None) -> pd.DataFrame:
    """Return a pandas, polars or Arrow table, or a NumPy array, as a DataFrame.

    An array's columns take the `names`, if there are as many, and else count from 0.
    """
    if isinstance(data, np.ndarray):
        if data.dtype.names is not None:
            return pd.DataFrame(data)
        if data.ndim != 2:
            raise DataError(f"data must have rows and columns, but has shape {data.shape}.")
        columns = list(names) if names is not None and len(names) == data.shape[1] else None
        return pd.DataFrame(data, columns=columns).infer_objects()
    if not isinstance(data, pd.DataFrame) and hasattr(data, "to_pandas"):
        data = data.to_pandas()
    if not isinstance(data, pd.DataFrame):
        raise DataError(
            f"data must be a DataFrame or a NumPy array, not a {type(data).__name__}."
            + (" Pass data.toarray()." if hasattr(data, "toarray") else "")
        )
    return data


def as_values(row: Any, *key_lists: Sequence[Hashable]) -> Any:
    """Return a Series, a frame of one row or an array as a dict; an index label as it is.

    An array's values go to the first of the `key_lists` that has as many.
    """
    if isinstance(row, Mapping | pd.Series):
        return dict(row.items())
    if isinstance(row, np.ndarray) and row.dtype.names is None:
        keys = next(
            (keys for keys in key_lists if row.shape in ((len(keys),), (1, len(keys)))), None
        )
        if keys is None:
            raise QuestionError(
                f"A row has {len(key_lists[0])} values, but this array has shape {row.shape}."
            )
        return dict(zip(keys, row.ravel(), strict=True))
    if isinstance(row, pd.DataFrame | np.ndarray) or hasattr(row, "to_pandas"):
        frame = as_frame(row)
        if len(frame) != 1:
            raise QuestionError(
                f"A DataFrame given as the row must have one row, not {len(frame)}."
            )
        return {key: cells.array[0] for key, cells in frame.items()}
    return row
