"""Find the columns that a model takes: how many, their names, and their keys in a table."""

from collections.abc import Hashable, Sequence
from typing import Any, NamedTuple

import pandas as pd

from ratherthan.errors import DataError
from ratherthan.models.adapters import Adapter, as_classifier
from ratherthan.models.errors import OptionError, missing_columns
from ratherthan.models.wrappers import (
    CALIBRATED,
    ENSEMBLES,
    first_step,
    inherits,
    library_name,
    members_of,
    sklearn_name,
)
from ratherthan.tables.columns import plain


class ColumnNames(NamedTuple):
    """Either may be unknown: an array has no names, and a function does not state its width."""

    names: list[str] | None
    width: int | None


def fitted_columns(model: Any) -> ColumnNames:
    """Return the columns that a model or a transformer was fitted on."""
    first = as_classifier(first_step(model))
    names = getattr(first, "feature_names_in_", None)
    if names is None:
        return ColumnNames(None, getattr(first, "n_features_in_", None))
    return ColumnNames(list(map(str, names)), len(names))


def named_columns(model: Any, available: Sequence[Hashable] = ()) -> list[Hashable] | None:
    """List the columns that a model names, as `available` spells them; None if it names none."""
    first = _naming_step(model)
    if library_name(first, "lightgbm") or library_name(first, "catboost"):
        first = as_classifier(first)
    if isinstance(first, Adapter):
        first = first.matched(pd.DataFrame(columns=list(dict.fromkeys(available))))
    names = getattr(first, "feature_names_in_", None)
    if names is None and not isinstance(first, Adapter):
        names = getattr(model, "feature_names_in_", None)
    return None if names is None else [plain(name) for name in names]


def match_columns(
    model: Any, available: Sequence[Hashable], features: Sequence[Hashable] | None
) -> list[Hashable]:
    """List the model's columns in its order, or say which the table lacks."""
    if isinstance(features, str):
        raise DataError(f"features is a list of columns; write [{features!r}].")
    keys = named_columns(model, available) or list(available if features is None else features)
    if missing := [key for key in keys if key not in available]:
        raise missing_columns(missing)
    if repeated := [key for key in keys if available.count(key) > 1 or keys.count(key) > 1]:
        raise DataError(f"The column {repeated[0]!r} appears more than once.")
    if not keys:
        raise DataError("The table has no columns for the model.")
    expected = getattr(model, "n_features_in_", None) or len(keys)
    if expected != len(keys):
        raise OptionError(
            f"The model takes {expected} columns and names none, but {len(keys)} were given. "
            "List them, in the model's order, with features=.",
            options=["features"],
        )
    return keys


def _naming_step(model: Any) -> Any:
    """Return the part of a model whose column names count."""
    first = first_step(model)
    if not (inherits(first, CALIBRATED, *ENSEMBLES) and sklearn_name(first)):
        return first
    # These report their first member's names, which a booster may have respelt.
    member = _naming_step(members_of(first)[0].model)
    return member if library_name(member, "lightgbm") or inherits(first, CALIBRATED) else first
