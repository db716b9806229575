"""Type checking: refuse unknown names and misused text before anything is evaluated."""

import difflib
import textwrap
import typing
from collections.abc import Iterable, Mapping

from ratherthan.language.printer import quote_name, to_text
from ratherthan.language.scalars import is_number
from ratherthan.language.tree import (
    EQUALITIES,
    ORDERINGS,
    Expression,
    ExpressionError,
    Literal,
    Lookup,
    Name,
)

Kind = typing.Literal["number", "text", "mixed"]


def kind_of(values: Iterable[object]) -> Kind:
    """Say whether values are numbers, texts or a mix. True and False count as numbers."""
    return _common("number" if is_number(value) else "text" for value in values)


def check(expression: Expression, kinds: Mapping[str, Kind], *, condition: bool = False) -> Kind:
    """Return the kind of the expression's value, given the kind of every name that it may use.

    Raises
    ------
    ExpressionError
        For an unknown name, and for text in arithmetic, in an ordering, as a condition or compared
        with a number.
    """
    kind = _kind(expression, kinds)
    if condition and kind == "text":
        raise ExpressionError(f"{_brief(expression)} is text, not a condition: compare it with ==.")
    return kind


def _common(kinds: Iterable[Kind]) -> Kind:
    distinct = set(kinds)
    return distinct.pop() if len(distinct) == 1 else "mixed"


def _kind(node: Expression, kinds: Mapping[str, Kind]) -> Kind:
    match node:
        case Literal(value):
            return "mixed" if value is None else kind_of([value])
        case Name(name) | Lookup(_, name) if name not in kinds:
            raise ExpressionError(f"Unknown name {name!r}{_suggestion(name, kinds)}")
        case Name(name) | Lookup("actual", name):
            return kinds[name]
        case Lookup() | Name():
            return "number"
    operator, operands = node.operator, node.operands
    if operator == "if":
        for test in operands[:-1:2]:
            check(test, kinds, condition=True)
        return _common([_kind(value, kinds) for value in (*operands[1::2], operands[-1])])
    found = [check(each, kinds, condition=operator in ("and", "or", "not")) for each in operands]
    if operator in EQUALITIES:
        if any({found[0], other} == {"number", "text"} for other in found[1:]):
            raise ExpressionError(f"{_brief(node)} compares text with a number.")
    elif "text" in found:
        text = _brief(operands[found.index("text")])
        cause = "has no order: use == or in" if operator in ORDERINGS else "allows no arithmetic"
        raise ExpressionError(f"In {_brief(node)}, {text} is text, which {cause}.")
    return "number"


def _suggestion(name: str, known: Iterable[str]) -> str:
    by_lower = {each.lower(): quote_name(each) for each in known}
    by_lower = {"true": "True", "false": "False", "null": "None"} | by_lower
    if near := difflib.get_close_matches(name.lower()[:100], by_lower, n=1, cutoff=0.7):
        return f": did you mean {by_lower[near[0]]}?"
    return ". If it is a value, put it in quotes."


def _brief(node: Expression) -> str:
    return textwrap.shorten(to_text(node), 80, placeholder=" ...")
