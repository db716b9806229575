"""The kinds of table in which a model may want its rows."""

import sys
from collections.abc import Callable
from typing import Any

import pandas as pd

Container = Callable[[pd.DataFrame], Any]


def as_frame(rows: pd.DataFrame) -> pd.DataFrame:
    """Return the rows as they are."""
    return rows


def as_array(rows: pd.DataFrame) -> Any:
    """Return the rows as a NumPy array."""
    return rows.to_numpy()


def as_polars(rows: pd.DataFrame) -> Any:
    """Return the rows as a polars frame."""
    return sys.modules["polars"].from_pandas(rows)


def containers(*, prefers_arrays: bool, has_names: bool, tries_polars: bool) -> list[Container]:
    """List the kinds that a model may take, the likeliest first."""
    kinds: list[Container] = [as_frame] if has_names else [as_frame, as_array]
    if prefers_arrays:
        kinds.reverse()
    # Code that is written for polars has imported it.
    return [*kinds, as_polars] if tries_polars and "polars" in sys.modules else kinds
