"""Describe typed columns: the kind of each, a summary, and which may be the id or the target."""

import re
from collections.abc import Collection, Hashable, Iterable, Sequence
from typing import Any

import pandas as pd
from pandas.api import types

from ratherthan.files.parsing.cells import is_text, matches
from ratherthan.files.results import ColumnSummary, Kind
from ratherthan.files.spelling import fold, fold_name, fold_text
from ratherthan.models.requirements import is_regressor

_ID_NAME = re.compile(
    r"(?i:(.*[\W_])?(id|uuid|guid)|id[\W_].*|index|key|row|unnamed: 0|.*[\W_](no|nr)\.?)"
    r"|.*[a-z](Id|ID)"
)
MANY_VALUES = 20
_VALUES_LISTED = 8
_MOST_VALUES_COMPARED = 1_000
_TARGET_NAMES = ("target", "label", "class", "outcome", "y", "decision", "result", "diagnosis")
_TARGET_WORDS = {
    "target", "outcome", "approved", "accepted", "declined", "churn", "churned", "defaulted",
    "survived", "fraud", "attrition", "exited", "species", "quality", "risk",
}  # fmt: skip
_NEVER_TARGETS = ("sex", "gender", "year")
_MAX_CLASSES = 20


def stored_kind(column: "pd.Series[Any]") -> Kind:
    """Name the kind that a column's type implies, whatever its values."""
    if types.is_datetime64_any_dtype(column):
        return "date"
    return "number" if types.is_any_real_numeric_dtype(column) else "category"


def kind_of(column: "pd.Series[Any]") -> Kind:
    """Name the kind of a typed column."""
    kind = stored_kind(column)
    is_named_id = _ID_NAME.fullmatch(str(column.name)) is not None
    if kind == "number" and is_named_id and column.is_unique and (column % 1 == 0).all():
        return "id"
    if kind != "category":
        return kind
    distinct = column.nunique()
    if distinct == len(column) and is_named_id:
        return "id"
    if distinct == len(column) and distinct > 2 and is_text(column):
        code = r"\S*\d\S*" if distinct > MANY_VALUES else r"\d+"
        if matches(column, code).all():
            return "id"
    return "text" if distinct > max(MANY_VALUES, column.count() / 2) else "category"


def summarise(column: "pd.Series[Any]", kind: Kind) -> ColumnSummary:
    """Count a column's values, and give their range or the most frequent of them."""
    name, empty = str(column.name), int(column.isna().sum())
    if kind != "category" and stored_kind(column) == kind and empty < len(column):
        low, high = pd.Series([column.min(), column.max()]).tolist()
        return ColumnSummary(name, kind, empty, column.nunique(), low, high, ())
    counts = column.value_counts()
    counts = counts[counts > 0]
    common = tuple(counts.index[:_VALUES_LISTED].tolist())
    return ColumnSummary(name, kind, empty, len(counts), None, None, common)


def lookalikes(data: pd.DataFrame, columns: Iterable[ColumnSummary]) -> list[str]:
    """Point out categories that may be one. Only a model can say that they are."""
    notes = []
    for name, column in zip(data.columns, columns, strict=True):
        if column.kind == "category" and column.distinct <= _MOST_VALUES_COMPARED:
            seen: dict[str, Any] = {}
            for value in data[name].dropna().unique():
                first = seen.setdefault(fold_text(str(value)).removesuffix("."), value)
                if first != value:
                    notes.append(f"{name!r} has both {first!r} and {value!r}, which stay apart.")
                    break
    return notes


def suggest_id(columns: Sequence[ColumnSummary]) -> str | None:
    """Choose an id column, preferring one that has a name."""
    ids = [column.name for column in columns if column.kind == "id"]
    return min(ids, key=lambda name: name.startswith("Unnamed"), default=None)


def is_named_as_target(name: Hashable) -> bool:
    """Say whether a column's name, or a word in it, is one that people give the target."""
    words = re.split(r"[\W_]+", fold_text(str(name)))
    return fold_name(name) in _TARGET_NAMES or not _TARGET_WORDS.isdisjoint(words)


def suggest_target(
    data: pd.DataFrame, columns: Sequence[ColumnSummary], features: Collection[Any], model: Any
) -> str | None:
    """Prefer the model's own classes, then a telling name, then the first or last column.

    Between those two, one with two values wins, and else the last. A regressor's is a number.
    """
    if model is not None and is_regressor(model):
        unread = [c.name for c in columns if c.kind == "number" and c.name not in features]
        return max(reversed(unread), key=is_named_as_target, default=None)
    classes = {fold(label) for label in getattr(model, "classes_", ())}
    inner = [column.name for column in columns if column.kind != "id"]

    def merit(column: ColumnSummary) -> tuple[bool, ...]:
        name, is_at_an_end = column.name, column.name in (*inner[:1], *inner[-1:])
        return (
            {fold(value) for value in data[name].dropna().unique()} <= classes,
            fold_name(name) in _TARGET_NAMES,
            is_named_as_target(name),
            is_at_an_end and fold_name(name) not in _NEVER_TARGETS,
            is_at_an_end and column.distinct == 2,
        )

    candidates = [
        column
        for column in reversed(columns)
        if column.name not in features
        and 2 <= column.distinct <= max(_MAX_CLASSES, len(classes))
        and (
            column.kind == "category"
            or (column.kind == "number" and (data[column.name].dropna() % 1 == 0).all())
        )
    ]
    best = max(candidates, key=merit, default=None)
    if model is None and not (best and any(merit(best))):
        # Nothing speaks for any column of classes, so a last column of numbers is the score.
        best = next((c for c in columns if [c.name] == inner[-1:] and c.kind == "number"), best)
    return best.name if best else None
