"""Evaluate a condition on whole rows, with dates and ordered categories as rules read them."""

from __future__ import annotations

import operator
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from ratherthan.arrays import Bools
from ratherthan.errors import QuestionError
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

_ORDERINGS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


def meeting(explainer: LoadedModel, data: pd.DataFrame, where: str) -> Bools:
    """Mark the rows of `data` that meet a condition. It may name the explainer's values too."""
    condition, columns = parse(where), {str(key): cells for key, cells in data.items()}
    table = explainer.arguments["data"].rename(columns=str)
    values: dict[Any, Any] = {name: columns[name] for name in names(condition) if name in columns}
    known: dict[str, set[Any]] = {}
    for name, cells in values.items():
        like = table.get(name, cells)
        order = explainer.rules.orders.get(name, ())
        if not order and getattr(like.dtype, "ordered", False):
            order = like.cat.categories.tolist()
        if order:
            condition = _with_order(condition, name, order)
        elif dates.holds_dates(cells):
            condition = _with_days(condition, name, next(iter(cells.dropna()), pd.Timestamp(0)))
            values[name] = np.full(len(data), np.nan)
            values[name][cells.notna().to_numpy()] = dates.day_numbers(cells.dropna())
            known[name] = {0.0}
            continue
        known[name] = {*order, *cells.dropna().unique(), *like.dropna().unique()}
    check(condition, {name: kind_of(known.get(name, ())) for name in columns}, condition=True)
    for name, value in compared_values(condition):
        if isinstance(value, str) and value not in known[name]:
            raise QuestionError(f"No row has {value!r} in {name!r}.")
    return np.broadcast_to(holds_arrays(condition, values), len(data))


def _with_order(node: Expression, name: str, order: Sequence[Any]) -> Expression:
    """Write each comparison of a column with one of its categories as the list that passes it."""
    if not isinstance(node, Apply):
        return node
    operands = tuple(_with_order(each, name, order) for each in node.operands)
    limits = [each.value for each in operands if isinstance(each, Literal)]
    if node.operator not in _ORDERINGS or Name(name) not in operands or not limits:
        return Apply(node.operator, operands)
    if limits[0] not in order:
        raise QuestionError(f"{limits[0]!r} is not in the order of {name!r}, {list(order)}.")
    passes, limit = _ORDERINGS[node.operator], order.index(limits[0])
    sign = 1 if operands[0] == Name(name) else -1
    kept = [value for rank, value in enumerate(order) if passes(sign * (rank - limit), 0)]
    return Apply("in", (Name(name), *map(Literal, kept)))


def _with_days(node: Expression, name: str, like: Any) -> Expression:
    """Read each constant that is compared with a column of dates as a date, and count its days."""
    if not isinstance(node, Apply):
        return node
    operands = [_with_days(each, name, like) for each in node.operands]
    is_compared = node.operator in (*_ORDERINGS, "==", "!=", "in") and Name(name) in operands
    for at, each in enumerate(operands):
        if is_compared and isinstance(each, Literal) and each.value is not None:
            try:
                operands[at] = Literal(dates.day_number(dates.read_date(each.value, like)))
            except ValueError:
                raise QuestionError(
                    f"{name!r} holds dates, such as '2024-01-31', and never {each.value!r}."
                ) from None
    return Apply(node.operator, tuple(operands))
