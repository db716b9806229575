"""The one expression language: of rules, links, queries, equations and causal formulas."""

from ratherthan.language.arrays import evaluate_arrays, holds_arrays
from ratherthan.language.kinds import Kind, check, kind_of
from ratherthan.language.parser import parse
from ratherthan.language.printer import COMPARISON_WORDS, quote_name, to_text
from ratherthan.language.scalars import evaluate, holds, is_true, operate
from ratherthan.language.tree import (
    Apply,
    Expression,
    ExpressionError,
    Literal,
    Lookup,
    Name,
    Operator,
    compared_values,
    names,
    walk,
)

__all__ = [
    "COMPARISON_WORDS",
    "Apply",
    "Expression",
    "ExpressionError",
    "Kind",
    "Literal",
    "Lookup",
    "Name",
    "Operator",
    "check",
    "compared_values",
    "evaluate",
    "evaluate_arrays",
    "holds",
    "holds_arrays",
    "is_true",
    "kind_of",
    "names",
    "operate",
    "parse",
    "quote_name",
    "to_text",
    "walk",
]
