"""Write an expression as text that parses back to the same tree."""

import re
from collections.abc import Mapping

from ratherthan.language import parser
from ratherthan.language.tokens import CONSTANTS, KEYWORDS, WORD
from ratherthan.language.tree import Apply, Expression, Literal, Lookup, Name, Operator

# How a sentence reads each comparison: "age is at least 18".
COMPARISON_WORDS: Mapping[Operator, str] = {
    "==": "is",
    "!=": "is not",
    "<": "is below",
    "<=": "is at most",
    ">=": "is at least",
    ">": "is above",
}


def quote_name(name: str) -> str:
    """Spell a name as expressions do: in backticks unless it is a plain word."""
    if re.fullmatch(WORD, name) and name not in KEYWORDS and name not in CONSTANTS:
        return name
    return "`" + name.replace("`", "``") + "`"


def to_text(expression: Expression) -> str:
    """Write an expression as text.

    Parameters
    ----------
    expression : Expression
        As `parse` returns it.

    Returns
    -------
    str
        With only the brackets that are needed.

    Examples
    --------
    >>> to_text(parser.parse("(a*b)+(c)"))
    'a * b + c'
    """
    return _text(expression, parser.CHOICE)


def _text(node: Expression, loosest: int) -> str:
    """Write a node, in brackets if it binds more loosely than `loosest`."""
    match node:
        case Literal(value):
            return repr(value)
        case Name(name):
            return quote_name(name)
        case Lookup(function, name):
            return f"{function}({quote_name(name)})"
    text, level = _applied(node)
    return text if level >= loosest else f"({text})"


def _applied(node: Apply) -> tuple[str, int]:
    """Return an operator's text, and its level of precedence."""
    operator, (first, *rest) = node.operator, node.operands
    if operator in parser.FUNCTIONS:
        return f"{operator}({', '.join(map(to_text, node.operands))})", parser.ATOM
    match operator, first:
        case "not", Apply("in", (value, *items)):
            return _membership(value, "not in", items)
        case "not", _:
            return f"not {_text(first, parser.NOT)}", parser.NOT
        case "neg", _:
            return f"-{_text(first, parser.SIGN)}", parser.SIGN
        case "in", _:
            return _membership(first, "in", rest)
        case "if", _:
            *cases, otherwise = (_text(operand, parser.OR) for operand in node.operands)
            pairs = zip(cases[::2], cases[1::2], strict=True)
            chain = "".join(f"{value} if {test} else " for test, value in pairs)
            return chain + otherwise, parser.CHOICE
        case "+", _:
            return _text(first, parser.PRODUCT) + "".join(map(_term, rest)), parser.SUM
        case ("*", Apply("/")) | ("/", _):
            start = _text(first, parser.PRODUCT)
        case _:
            start = _text(first, parser.PRECEDENCE[operator] + 1)
    level = parser.PRECEDENCE[operator]
    return f" {operator} ".join([start, *(_text(operand, level + 1) for operand in rest)]), level


def _membership(value: Expression, sign: str, items: list[Expression]) -> tuple[str, int]:
    listed = ", ".join(map(to_text, items))
    return f"{_text(value, parser.SUM)} {sign} [{listed}]", parser.COMPARISON


def _term(node: Expression) -> str:
    if isinstance(node, Apply) and node.operator == "neg":
        return f" - {_text(node.operands[0], parser.PRODUCT)}"
    return f" + {_text(node, parser.PRODUCT)}"
