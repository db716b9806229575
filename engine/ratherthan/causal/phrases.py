"""Variables, events and formulas as plain phrases. Whoever shows the text escapes it."""

from collections.abc import Mapping
from typing import Any

from ratherthan.causal.structure import World
from ratherthan.language import COMPARISON_WORDS, Apply, Expression, Literal, Name, to_text
from ratherthan.wording import column_text, listed, quoted_value_text

Labels = Mapping[str, str]

_MOST_LISTED = 12


def variable(name: str, labels: Labels, value: Any = 0) -> str:
    """Name a variable. A label with a true-or-false value is often a statement, so it is quoted."""
    return name if labels[name] == name else column_text(name, labels[name], value)


def variable_value_text(name: str, labels: Labels, value: Any) -> str:
    """Write a variable's value, with its label's unit."""
    return str(value).lower() if isinstance(value, bool) else quoted_value_text(value, labels[name])


def some(phrases: list[str], conjunction: str = "and") -> str:
    """Join phrases as in "a, b and c", counting those past the first few."""
    if len(phrases) > _MOST_LISTED:
        phrases = [*phrases[: _MOST_LISTED - 2], f"{len(phrases) - _MOST_LISTED + 2} more"]
    return listed(phrases, conjunction)


def events(values: World, labels: Labels, verb: str = "is") -> str:
    """Word variables' values, as in "the number of legs is 6 and “Stinger” is true"."""
    return some([event(name, labels, value, verb) for name, value in values.items()])


def contrast(actual: World, instead: World, labels: Labels) -> str:
    """Word changes, as in "the number of legs is 6 rather than 8"."""
    return some(
        [
            f"{event(name, labels, value)} rather than "
            f"{variable_value_text(name, labels, instead[name])}"
            for name, value in actual.items()
        ]
    )


def statement(formula: Expression, labels: Labels, *, is_part: bool = False) -> str:
    """Word a formula, as far as it is built from simple tests. The rest is quoted."""
    match formula:
        case Name(name):
            return event(name, labels, True)
        case Apply("not", (Name(name),)):
            return event(name, labels, False)
        case Apply(sign, (Name(name), Literal(value))) if sign in COMPARISON_WORDS:
            return event(name, labels, value, COMPARISON_WORDS[sign])
        case Apply("and" | "or" as word, parts):
            text = some([statement(part, labels, is_part=True) for part in parts], word)
            return f"({text})" if is_part else text
    text = to_text(formula)
    return f"“{text if len(text) <= 120 else text[:120] + '...'}” holds"


def event(name: str, labels: Labels, value: Any, verb: str = "is") -> str:
    """Word one variable's value."""
    return f"{variable(name, labels, value)} {verb} {variable_value_text(name, labels, value)}"
