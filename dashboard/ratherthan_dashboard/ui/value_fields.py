"""Fields for a value of an ordered column. A number field holds neither a date nor infinity."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import streamlit as st

from ratherthan import DataError
from ratherthan.tables import Column, Numbers
from ratherthan.wording import date_text, is_date, value_text
from ratherthan_dashboard.ui import controls, tab

# With no precision, the browser writes the fewest digits that give the same number back.
EXACT = "%g"


def is_infinite(value: Any) -> bool:
    """Say whether a value of any type is plus or minus infinity."""
    return isinstance(value, float) and math.isinf(value)


def finite_ends(column: Column) -> list[Any]:
    """Return the least and greatest value that a rule or a condition can name."""
    last = column.size - 1
    low, high = column.value(0), column.value(last)
    return [
        column.value(1) if is_infinite(low) else low,
        column.value(last - 1) if is_infinite(high) else high,
    ]


def starting_value(column: Column, own: Any) -> Any:
    """Return the value at which a new condition starts: the row's own, if it can be named."""
    if own is not None and column.position(own) >= 0 and not is_infinite(own):
        return own
    return finite_ends(column)[0] if column.is_numeric else column.value(0)


def as_text(
    label: str, key: str, column: Column, value: Any, changed: Callable[[Any], object], **look: Any
) -> None:
    """Draw a text field. `changed` gets a value of the column's, or None if it is cleared."""

    def typed(entered: str) -> None:
        try:
            changed(read_text(column, entered) if entered.strip() else None)
        except DataError as error:
            tab.current().field_problems[key] = str(error)

    shown = written(value)
    icon = None if isinstance(column, Numbers) else ":material/calendar_today:"
    with st.container(gap="xxsmall", width=look.pop("width", "stretch")):
        st.text_input(label, icon=icon, **controls.bound(f"text_{key}", shown, typed), **look)
        controls.problem(tab.current().field_problems.pop(key, None))


def written(value: Any) -> str:
    """Write a number or a date as `read_text` reads it."""
    if value is None:
        return ""
    return value_text(value) if is_date(value) or is_infinite(value) else str(value)


def read_text(column: Column, entered: str) -> Any:
    """Return the column's value that was typed, or raise `DataError`."""
    return column.read(entered.strip().replace("minus ", "-"))


def in_condition(
    label: str, key: str, column: Column, value: Any, changed: Callable[[Any], object], **look: Any
) -> None:
    """Draw the number or date that a condition compares with. It cannot be empty."""
    look["label_visibility"] = "collapsed"
    if not isinstance(column, Numbers):
        as_text(label, key, column, value, lambda new: changed(new or value), **look)
        return
    shown = starting_value(column, None) if is_infinite(value) else value
    bound = controls.bound(key, float(shown), changed)
    st.number_input(label, format=EXACT, step=10.0**-column.decimals, **bound, **look)


def ends(
    column: Column,
    limits: Sequence[Any] | None,
    changed: Callable[[list[Any] | None], object],
    suffix: str = "",
) -> None:
    """Draw a range's two ends. A cleared one goes back to the column's own, which is no range."""
    whole = finite_ends(column)
    shown = [*map(column.read, limits)] if limits and len(limits) == 2 else [*whole]

    def move(side: int, value: Any) -> None:
        shown[side] = whole[side] if value is None else value
        changed(None if shown == whole else [*map(_in_rules, shown)])

    for side, label in enumerate(("Least", "Greatest")):
        key, moved = label.lower() + suffix, partial(move, side)
        if isinstance(column, Numbers):
            bound = controls.bound(key, float(shown[side]), moved)
            st.number_input(label, value=None, step=1.0, format=EXACT, **bound)
        else:
            as_text(label, key, column, shown[side], moved)


def _in_rules(end: Any) -> Any:
    if is_date(end):
        return date_text(end)
    return int(end) if float(end).is_integer() and abs(end) < 2**53 else end
