"""The nodes of a parsed expression, and ways to look through them."""

import typing
from collections.abc import Iterator
from dataclasses import dataclass

from ratherthan.errors import RatherThanError

Operator = typing.Literal[
    "and", "or", "not", "==", "!=", "<", "<=", ">", ">=", "in",
    "+", "neg", "*", "/", "min", "max", "abs", "round", "if",
]  # fmt: skip

ORDERINGS = ("<", "<=", ">", ">=")
EQUALITIES = ("==", "!=", "in")


class ExpressionError(RatherThanError):
    """An expression cannot be read, or makes no sense for the names that it uses."""


@dataclass(frozen=True, slots=True)
class Literal:
    """A constant. None is the empty cell."""

    value: bool | int | float | str | None


@dataclass(frozen=True, slots=True)
class Name:
    """A column or a variable."""

    name: str


@dataclass(frozen=True, slots=True)
class Lookup:
    """A call on a bare name, such as `changed(age)`. Whoever evaluates supplies its value."""

    function: str
    name: str


@dataclass(frozen=True, slots=True)
class Apply:
    """An operator on its operands.

    Long runs stay flat: "and", "or", "+", "*", "min" and "max" take any number of operands, and
    `a - b` is the sum of `a` and the "neg" of `b`. "in" takes a value and then the items. "if"
    takes conditions and values by turns, and last the value for when no condition holds.
    """

    operator: Operator
    operands: tuple["Expression", ...]


Expression = Literal | Name | Lookup | Apply


def walk(expression: Expression) -> Iterator[Expression]:
    """Yield every node from left to right, each before its operands."""
    waiting = [expression]
    while waiting:
        node = waiting.pop()
        yield node
        if isinstance(node, Apply):
            waiting.extend(reversed(node.operands))


def names(expression: Expression) -> tuple[str, ...]:
    """List the names that an expression reads.

    Parameters
    ----------
    expression : Expression
        As `parse` returns it.

    Returns
    -------
    tuple of str
        In order of first use.

    Examples
    --------
    >>> from ratherthan.language import names, parse
    >>> names(parse("amount / `loan term` > amount"))
    ('amount', 'loan term')
    """
    read = (node.name for node in walk(expression) if isinstance(node, Name | Lookup))
    return tuple(dict.fromkeys(read))


def compared_values(expression: Expression) -> Iterator[tuple[str, object]]:
    """Yield each name with each constant that it is tested for, to catch mistyped values."""
    for node in walk(expression):
        if isinstance(node, Apply) and node.operator in EQUALITIES:
            first, *others = node.operands
            for other in others:
                for pair in ((first, other), (other, first)):
                    match pair:
                        case (Name(name) | Lookup("actual", name), Literal(value)):
                            yield name, value
