"""Refusals that several parts of `models` and `files` share."""

from collections.abc import Hashable, Iterable
from typing import Literal

from ratherthan.errors import DataError, ModelError

# Keywords of `read_table`. `Explainer` takes `features` too.
Option = Literal["decimal", "day_first", "kinds", "encoding", "separator", "header_row", "features"]


class OptionError(DataError):
    """The table cannot be used as it was read. Setting one of `options` may fix that."""

    def __init__(self, message: str, *, options: Iterable[Option] = ()) -> None:
        super().__init__(message)
        self.options = tuple(options)


def several_targets(what: str) -> ModelError:
    """Return the refusal of a multi-output model."""
    return ModelError(f"This {what} predicts several targets. Explain one at a time.")


def missing_columns(keys: Iterable[Hashable]) -> DataError:
    """Return the refusal of a table that lacks some of a model's columns."""
    return DataError(f"The model needs {', '.join(map(repr, keys))}, which the table lacks.")
