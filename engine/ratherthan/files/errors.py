"""Refusals that a `ValueMap` can settle. Each carries what is needed to write one."""

from collections.abc import Iterable, Mapping
from typing import Any, Literal

from ratherthan.errors import DataError
from ratherthan.models.errors import OptionError

__all__ = ["Cause", "OptionError", "PercentScaleError", "UnknownValuesError", "quoted_list"]

Cause = Literal["encoding", "words for codes", "codes for words", "empty", "other values"]


class UnknownValuesError(OptionError):
    """A column holds values that the model does not know.

    `unknown` lists those, with "" for an empty cell. `absent` lists the model's values that the
    table lacks, and `known` all of the model's; both are empty if the model does not list them.
    `suggested` is a likely map, for a person to check.
    """

    def __init__(
        self,
        message: str,
        *,
        column: str = "",
        cause: Cause = "other values",
        unknown: Iterable[Any] = (),
        absent: Iterable[Any] = (),
        known: Iterable[Any] = (),
        suggested: Mapping[Any, Any] | None = None,
    ) -> None:
        super().__init__(message, options=["encoding"] if cause == "encoding" else [])
        self.column = column
        self.cause = cause
        self.unknown = tuple(unknown)
        self.absent = tuple(absent)
        self.known = tuple(known)
        self.suggested = dict(suggested or {})


class PercentScaleError(DataError):
    """A column holds percentages, and the model does not show whether 39% is 39 or 0.39."""

    def __init__(self, message: str, *, column: str = "") -> None:
        super().__init__(message)
        self.column = column


def quoted_list(values: Iterable[Any], joint: str = ", ") -> str:
    """Quote the first few values."""
    quoted = [repr(value) for value in values]
    return joint.join(quoted[:8]) + (f" and {len(quoted) - 8:,} more" if len(quoted) > 8 else "")
