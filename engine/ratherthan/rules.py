"""What the user knows about a table that its values do not say."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from ratherthan.errors import DataError


@dataclass(frozen=True, slots=True, kw_only=True)
class Rules:
    """Domain knowledge for an `Explainer`.

    `labels` gives columns the names that sentences and charts use. A closing bracket holds the
    unit: "Loan term (months)". `ranges` replaces a column's domain, with `[least, greatest]` or
    with the categories that a change may choose from. A row's own value stays allowed.
    """

    labels: Mapping[str, str] = field(default_factory=dict)
    ranges: Mapping[str, Sequence[Any]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if not isinstance(self.labels, Mapping) or not isinstance(self.ranges, Mapping):
            raise DataError("labels and ranges each map a column's name to its setting.")
        for column, limits in self.ranges.items():
            if isinstance(limits, str) or not isinstance(limits, Sequence) or not limits:
                raise DataError(
                    f"The range of {column!r} must be a list of values, not {limits!r}."
                )
        object.__setattr__(self, "labels", {str(k): str(v) for k, v in self.labels.items()})
        object.__setattr__(self, "ranges", {str(k): tuple(v) for k, v in self.ranges.items()})

    def check_columns(self, columns: Iterable[Hashable]) -> None:
        """Refuse rules about a column that the table lacks."""
        if unknown := sorted({*self.labels, *self.ranges} - set(map(str, columns))):
            raise DataError(f"The rules name {unknown[0]!r}, which is not a column of the table.")
