"""Which rows to audit: those with an outcome, those that meet a condition, or a sample."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from ratherthan.arrays import Bools, Ints
from ratherthan.audit.new_rows import inputs_of
from ratherthan.errors import QuestionError, RatherThanError
from ratherthan.language import (
    Apply,
    Expression,
    Literal,
    Name,
    check,
    compared_values,
    holds_arrays,
    kind_of,
    names,
    parse,
)
from ratherthan.loaded_model import LoadedModel
from ratherthan.tables import dates


def choose_rows(
    explainer: LoadedModel,
    *,
    rows: pd.DataFrame | None = None,
    where: str | None = None,
    outcome: Any = None,
    sample: int | None = None,
    seed: int = 0,
) -> pd.Index[Any]:
    """Return the labels, in the table's order, of the rows that pass both filters.

    `rows` are new ones to choose among, in place of the table's. `where` is a condition on any of
    their columns, and `outcome` a label or its words. `sample` keeps at most that many, at random.

    Raises
    ------
    RatherThanError
        If the condition does not fit the table.
    """
    table = explainer.arguments["data"]
    data = table if rows is None else rows
    places = np.arange(len(data)) if where is None else np.flatnonzero(_meeting(data, table, where))
    if outcome is not None:
        found = explainer.outcomes.find(outcome, explainer.classes)
        label = outcome if found is None else found
        if rows is None:
            places = places[_may_have(explainer, places, label)]
        else:
            each_row = inputs_of(explainer, rows).iloc[places].to_dict("records")
            places = places[[_new_row_may_have(explainer, row, label) for row in each_row]]
    if sample is not None and sample < len(places):
        places = np.sort(np.random.default_rng(seed).choice(places, sample, replace=False))
    index: pd.Index[Any] = data.index[places]
    return index


def _meeting(data: pd.DataFrame, table: pd.DataFrame, where: str) -> Bools:
    """Mark the rows of `data` that meet a condition. It may name any value of the `table` too."""
    condition, columns = parse(where), {str(key): cells for key, cells in data.items()}
    values: dict[Any, Any] = {name: columns[name] for name in names(condition) if name in columns}
    dated = {name: cells.dropna() for name, cells in values.items() if dates.holds_dates(cells)}
    for name, filled in dated.items():
        values[name] = np.full(len(data), np.nan)
        values[name][columns[name].notna().to_numpy()] = dates.day_numbers(filled)
    condition = _with_days(condition, dated)
    known = {str(key): cells for key, cells in table.items() if str(key) not in dated}
    read = {
        name: {*pd.Series(cells).dropna().unique(), *known.get(name, pd.Series()).dropna().unique()}
        for name, cells in values.items()
    }
    check(condition, {name: kind_of(read.get(name, ())) for name in columns}, condition=True)
    for name, value in compared_values(condition):
        if isinstance(value, str) and value not in read[name]:
            raise QuestionError(f"No row has {value!r} in {name!r}.")
    return np.broadcast_to(holds_arrays(condition, values), len(data))


def _with_days(node: Expression, dated: Mapping[str, pd.Series[Any]]) -> Expression:
    """Read each text that stands beside a column of dates as a date, and count its days."""
    if not isinstance(node, Apply):
        return node
    operands = [_with_days(each, dated) for each in node.operands]
    beside = [each.name for each in operands if isinstance(each, Name) and each.name in dated]
    for at, each in enumerate(operands):
        if beside and isinstance(each, Literal) and each.value is not None:
            if node.operator in ("+", "-") and not isinstance(each.value, str):
                continue  # a number of days
            try:
                like = next(iter(dated[beside[0]]), pd.Timestamp(0))
                operands[at] = Literal(dates.day_number(dates.read_date(each.value, like)))
            except ValueError:
                raise QuestionError(
                    f"{beside[0]!r} holds dates, such as '2024-01-31', and never {each.value!r}."
                ) from None
    return Apply(node.operator, tuple(operands))


def _may_have(explainer: LoadedModel, places: Ints, outcome: Any) -> Bools:
    """Mark the rows with this label, and those that the model refuses: the audit reports them."""
    try:
        labels = explainer.classifier.labels(explainer.table.data.iloc[places]).astype(object)
    except RatherThanError:
        if len(places) < 2:
            return np.ones(len(places), dtype=bool)
        halves = np.array_split(places, 2)
        return np.concatenate([_may_have(explainer, half, outcome) for half in halves])
    return np.asarray(labels == outcome)


def _new_row_may_have(explainer: LoadedModel, row: Mapping[Any, Any], outcome: Any) -> bool:
    """As `_may_have`, for a row that is read alone, as the audit will read it."""
    try:
        return bool(explainer.searcher.label(explainer.read_row(row)) == outcome)
    except RatherThanError:
        return True
