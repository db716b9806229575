"""Find the columns that a model takes among those that a saved step gives."""

import re
from typing import Any

import numpy as np

from ratherthan.errors import ModelError
from ratherthan.models.input_columns import ColumnNames, fitted_columns
from ratherthan.models.wrappers import all_parts, class_name, first_step

NAMES_SHOWN = 5
# What libraries call the columns of an array.
DEFAULT_NAME = re.compile(r"(x|f|Column_)?\d+")


def given_by(step: Any) -> ColumnNames:
    """Return the columns of a step's output."""
    try:
        names = list(step.get_feature_names_out())
    except AttributeError:
        return ColumnNames(None, None)
    return ColumnNames(names, len(names))


def complete_names(step: Any, wanted: ColumnNames) -> None:
    """Give a step the column names that it does not record, where they follow from the rest."""
    for part in all_parts(step):
        if class_name(part) == "sklearn.FunctionTransformer" and isinstance(part.func, np.ufunc):
            part.feature_names_out = part.feature_names_out or "one-to-one"
    taken = fitted_columns(step)
    is_named_alike = taken.names is None and wanted.names and taken.width == wanted.width
    if is_named_alike and _keeps_columns(step) and not _has_default_names(wanted):
        first_step(step).feature_names_in_ = np.array(wanted.names, dtype=object)


def output_indices(wanted: ColumnNames, given: ColumnNames, step: Any) -> list[int | None]:
    """Return each wanted column's index in the step's output, or None if it passes the step by.

    Raises
    ------
    ModelError
        If the step and the model do not fit, or do not record how they do.
    """
    kind = type(step).__name__
    if (
        wanted.names
        and given.names
        and fitted_columns(step).names
        and not _has_default_names(wanted)
    ):
        indices = [_index_of(name, given.names) for name in wanted.names]
        if any(index is not None for index in indices):
            return indices
        # New columns, such as principal components, are often given names of the user's own.
        if _keeps_columns(step) or given.width != wanted.width:
            raise ModelError(
                f"The {kind} gives {_listed(given.names)}, but the model takes "
                f"{_listed(wanted.names)}. They share no column, so were not fitted together."
            )
    if given.width is None or wanted.width is None or given.width == wanted.width:
        return list(range(wanted.width or 0))
    unnamed = "model" if fitted_columns(step).names else kind
    raise ModelError(
        f"The {kind} gives {given.width} columns, but the model takes {wanted.width}. The "
        f"{unnamed} was fitted without column names, so nothing says which column goes where. "
        "Fit both on data frames, or save them together as one pipeline."
    )


def _keeps_columns(step: Any) -> bool:
    taken = fitted_columns(step)
    names = taken.names or [f"x{index}" for index in range(taken.width or 0)]
    return given_by(step).names == names


def _has_default_names(columns: ColumnNames) -> bool:
    names = columns.names or []
    numbers = [re.sub(r"\D", "", name) for name in names if DEFAULT_NAME.fullmatch(name)]
    return numbers == [str(index) for index in range(len(names))]


def _index_of(name: str, given: list[str]) -> int | None:
    if name in given:
        return given.index(name)
    # LightGBM and ONNX put in underscores, and a column transformer its branch's name.
    alike = [
        index
        for index, other in enumerate(given)
        if _underscored(name) in (_underscored(other), _underscored(other.partition("__")[2]))
    ]
    if len(alike) > 1:
        raise ModelError(
            f"The model's {name!r} could be the step's {given[alike[0]]!r} or "
            f"{given[alike[1]]!r}. Save them together as one pipeline."
        )
    return alike[0] if alike else None


def _underscored(name: str) -> str:
    return re.sub(r"\W", "_", name)


def _listed(names: list[str]) -> str:
    shown = ", ".join(map(repr, names[:NAMES_SHOWN]))
    return shown if len(names) <= NAMES_SHOWN else f"{shown} and {len(names) - NAMES_SHOWN} more"
