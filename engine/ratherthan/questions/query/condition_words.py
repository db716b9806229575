"""A query's condition in plain English, as what a way "does": it changes this, or has that."""

from collections.abc import Mapping
from typing import Any

from ratherthan.language import Apply, Expression, Literal, Lookup, Name, to_text
from ratherthan.wording import (
    actual_value_text,
    column_text,
    counted,
    listed,
    looks_like_date,
    quoted_value_text,
)

_COUNTS = {
    "<": "fewer than {}",
    "<=": "at most {}",
    ">": "more than {}",
    ">=": "at least {}",
    "==": "exactly {}",
}
_VALUES = {
    "==": "at {}",
    "!=": "at anything but {}",
    "<": "below {}",
    "<=": "at {} or less",
    ">": "above {}",
    ">=": "at {} or more",
}
_DATES = {"<": "before {}", "<=": "on or before {}", ">": "after {}", ">=": "on or after {}"}


def claim_text(condition: Expression, labels: Mapping[str, str]) -> str:
    """Word a run of simple tests. Anything else is quoted, as words would blur its logic."""
    is_run = isinstance(condition, Apply) and condition.operator in ("and", "or")
    run = condition if isinstance(condition, Apply) and is_run else Apply("and", (condition,))
    worded = [_test_text(part, labels) for part in run.operands]
    if not all(worded):
        return f"meets “{to_text(condition)}”"
    if all(words.startswith("has ") for words in worded):
        worded[1:] = [words.removeprefix("has ") for words in worded[1:]]
    return listed(worded, run.operator)


def _test_text(test: Expression, labels: Mapping[str, str]) -> str:
    def named(name: str, value: Any = 0) -> str:
        return column_text(name, labels.get(name, name), value)

    def written(name: str, value: Any) -> str:
        write = actual_value_text if isinstance(value, float) else quoted_value_text
        return write(value, labels.get(name, name))

    match test:
        case Lookup("changed", name):
            return f"changes {named(name)}"
        case Apply("not", (Lookup("changed", name),)):
            return f"leaves {named(name)} as it is"
        case Apply(sign, (Name("n_changes"), Literal(count))) if "n_changes" not in labels:
            if sign in _COUNTS and type(count) is int and count >= 0:
                return f"makes {_COUNTS[sign].format(counted(count, 'change'))}"
        case Apply(sign, (Name(name), Literal(value))) if sign in _VALUES:
            if sign in _DATES and looks_like_date(value):
                return f"has {named(name, value)} {_DATES[sign].format(value)}"
            return f"has {named(name, value)} {_VALUES[sign].format(written(name, value))}"
    return ""
