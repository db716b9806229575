"""Variables, events and formulas as plain phrases. Whoever shows the text escapes it."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from ratherthan.language import Apply, Expression, Literal, Name, to_text
from ratherthan.wording import column_text, listed, quoted_value_text

if TYPE_CHECKING:
    from ratherthan.causal.answers.parts import Difference, Events, Flip

Labels = Mapping[str, str]

_MOST_LISTED = 12
_VERBS = {
    "==": "is",
    "!=": "is not",
    "<": "is below",
    "<=": "is at most",
    ">": "is above",
    ">=": "is at least",
}


def variable(name: str, labels: Labels, value: Any = 0) -> str:
    """A label with a true-or-false value is often a statement, so it is quoted."""
    return name if labels[name] == name else column_text(name, labels[name], value)


def variable_value_text(name: str, labels: Labels, value: Any) -> str:
    return str(value).lower() if isinstance(value, bool) else quoted_value_text(value, labels[name])


def some(phrases: list[str], conjunction: str = "and") -> str:
    """A list that stays readable however long it is."""
    if len(phrases) > _MOST_LISTED:
        phrases = [*phrases[: _MOST_LISTED - 2], f"{len(phrases) - _MOST_LISTED + 2} more"]
    return listed(phrases, conjunction)


def events(values: Events, labels: Labels, verb: str = "is") -> str:
    """As in "the number of legs is 6 and “Stinger” is true"."""
    return some([_event(name, labels, value, verb) for name, value in values.items()])


def contrast(actual: Events, instead: Events, labels: Labels) -> str:
    return some(
        [
            f"{_event(name, labels, value)} rather than "
            f"{variable_value_text(name, labels, instead[name])}"
            for name, value in actual.items()
        ]
    )


def supposition(flip: Flip) -> str:
    """As in "if ST were false, with BH held at false"."""
    held = f", with {events(flip.held, flip.labels, 'held at')}" if flip.held else ""
    return f"if {events(flip.instead, flip.labels, 'were')}{held}"


def difference(found: Difference) -> str:
    phrases = []
    if found.witness:
        labels = found.witness.labels
        for name, value in found.actual.items():
            phrases.append(f"{_event(name, labels, value)} here")
            if name in found.other:
                phrases[-1] += f" but {variable_value_text(name, labels, found.other[name])} there"
    if found.other_witness:
        phrases += [
            f"{_event(name, found.other_witness.labels, value)} there"
            for name, value in found.other.items()
            if name not in found.actual
        ]
    return some(phrases)


def statement(formula: Expression, labels: Labels, *, is_part: bool = False) -> str:
    """A formula in words, as far as it is built from simple tests."""
    match formula:
        case Name(name):
            return _event(name, labels, True)
        case Apply("not", (Name(name),)):
            return _event(name, labels, False)
        case Apply(sign, (Name(name), Literal(value))) if sign in _VERBS:
            return _event(name, labels, value, _VERBS[sign])
        case Apply("and" | "or" as word, parts):
            text = some([statement(part, labels, is_part=True) for part in parts], word)
            return f"({text})" if is_part else text
    text = to_text(formula)
    return f"“{text if len(text) <= 120 else text[:120] + '...'}” holds"


def _event(name: str, labels: Labels, value: Any, verb: str = "is") -> str:
    return f"{variable(name, labels, value)} {verb} {variable_value_text(name, labels, value)}"
