"""Text to tree, by precedence climbing.

Python's own parser is not used: it nests a long sum as deep as it is long, so that a vote among
thousands cannot be read, and it respells names such as µ.
"""

from collections.abc import Collection
from itertools import pairwise
from typing import cast

from ratherthan.language.tokens import Token, tokenise
from ratherthan.language.tree import (
    Apply,
    Expression,
    ExpressionError,
    Literal,
    Lookup,
    Name,
    Operator,
)

MAX_CHARACTERS = 200_000
MAX_PARTS = 50_000
MAX_DEPTH = 50
MAX_DIGITS = 15

CHOICE, OR, AND, NOT, COMPARISON, SUM, PRODUCT, SIGN, ATOM = range(9)
PRECEDENCE = {
    **{"if": CHOICE, "or": OR, "and": AND, "+": SUM, "-": SUM, "*": PRODUCT, "/": PRODUCT},
    **dict.fromkeys(("==", "!=", "<", "<=", ">", ">=", "in", "not"), COMPARISON),
}
FUNCTIONS = ("min", "max", "abs", "round")
_CLOSERS = {"(": ")", "[": "]", "{": "}"}
_TOO_DEEP = f"The expression is nested more than {MAX_DEPTH} deep."


def parse(text: str, *, lookups: Collection[str] = ()) -> Expression:
    """Read an expression. docs/rules.md has the syntax.

    Parameters
    ----------
    text : str
        The expression.
    lookups : collection of str
        The functions that may be called on a bare name, such as "changed".

    Returns
    -------
    Expression

    Raises
    ------
    ExpressionError
        If the text is not an expression, or is too long or too deeply nested.

    Examples
    --------
    >>> parse("age >= 18")
    Apply(operator='>=', operands=(Name(name='age'), Literal(value=18)))
    """
    if not isinstance(text, str):
        raise ExpressionError(f"An expression must be text, not {type(text).__name__}.")
    if len(text) > MAX_CHARACTERS:
        raise ExpressionError(f"The expression is longer than {MAX_CHARACTERS:,} characters.")
    if not text.strip():
        raise ExpressionError("The expression is empty.")
    parser = _Parser(tokenise(text), lookups)
    expression = parser.expression()
    parser.expect("", "an operator should come here, and a name with spaces goes in `backticks`")
    _check_size(expression)
    return expression


def _check_size(expression: Expression) -> None:
    level, parts = [expression], 1
    for _ in range(MAX_DEPTH):
        applied = [node for node in level if isinstance(node, Apply)]
        if not applied:
            return
        parts += sum(len(node.operands) for node in applied)
        if parts > MAX_PARTS:
            raise ExpressionError(f"The expression has more than {MAX_PARTS:,} parts.")
        level = [operand for node in applied for operand in node.operands]
    raise ExpressionError(_TOO_DEEP)


def _joined(operator: Operator, operands: list[Expression]) -> Expression:
    return operands[0] if len(operands) == 1 else Apply(operator, tuple(operands))


class _Parser:
    """Consumes tokens from the end of a reversed list. Each method reads one form of the syntax."""

    def __init__(self, tokens: list[Token], lookups: Collection[str]) -> None:
        self.tokens = tokens[::-1]
        self.lookups = lookups
        self.depth = 0

    @property
    def next(self) -> Token:
        return self.tokens[-1]

    def take(self, *texts: str) -> str | None:
        """Consume and return the next token's text if it is one of these."""
        return self.tokens.pop().text if self.next.text in texts else None

    def expect(self, text: str, cause: str) -> None:
        if self.take(text) is None:
            raise self.next.error(cause)

    def expression(self, loosest: int = CHOICE) -> Expression:
        """Read the longest expression whose operators bind at least as tightly as `loosest`."""
        self.depth += 1
        # One level of the tree takes two calls when it is in brackets.
        if self.depth > 2 * MAX_DEPTH:
            raise ExpressionError(_TOO_DEEP)
        left = self.operand(loosest)
        while (level := PRECEDENCE.get(self.next.text, -1)) >= loosest:
            left = self.operator_run(left, level)
        self.depth -= 1
        return left

    def operator_run(self, first: Expression, level: int) -> Expression:
        """Read what follows `first` at one level of precedence, as a single flat node."""
        if level == CHOICE:
            return self.choice(first)
        if level == COMPARISON:
            return self.comparisons(first)
        if self.take("/"):
            return Apply("/", (first, self.expression(SIGN)))
        signs = ("+", "-") if level == SUM else (self.next.text,)
        operands = [first]
        while sign := self.take(*signs):
            operand = self.expression(level + 1)
            operands.append(Apply("neg", (operand,)) if sign == "-" else operand)
        return Apply(cast(Operator, signs[0]), tuple(operands))

    def choice(self, value: Expression) -> Expression:
        operands: list[Expression] = []
        while self.take("if"):
            operands += [self.expression(OR), value]
            self.expect("else", "an 'if' needs an 'else'")
            value = self.expression(OR)
        return Apply("if", (*operands, value))

    def comparisons(self, first: Expression) -> Expression:
        sides, signs = [first], []
        while sign := self.take("==", "!=", "<", "<=", ">", ">="):
            signs.append(cast(Operator, sign))
            sides.append(self.expression(SUM))
        tests: list[Expression] = [*map(Apply, signs, pairwise(sides))]
        if self.next.text in ("in", "not"):
            tests.append(self.membership(sides[-1]))
        return _joined("and", tests)

    def membership(self, value: Expression) -> Expression:
        negated = self.take("not")
        self.expect("in", "'not' after a value must be followed by 'in'")
        if not (opener := self.take(*_CLOSERS)):
            raise self.next.error("'in' takes a list, such as ['a', 'b']")
        test = Apply("in", (value, *self.items(_CLOSERS[opener])))
        if PRECEDENCE.get(self.next.text, -1) >= COMPARISON:
            raise self.next.error("put the 'in' test in brackets")
        return Apply("not", (test,)) if negated else test

    def items(self, closer: str) -> list[Expression]:
        items = []
        while self.next.text != closer:
            items.append(self.expression())
            if not self.take(","):
                break
        self.expect(closer, f"a comma or {closer} should come here")
        return items

    def operand(self, loosest: int) -> Expression:
        token = self.tokens.pop()
        match token.text:
            case "not" if loosest <= NOT:
                return Apply("not", (self.expression(NOT),))
            case "-" | "+":
                operand = self.expression(SIGN)
                if isinstance(operand, Literal) and isinstance(operand.value, int | float):
                    return Literal(-operand.value if token.text == "-" else +operand.value)
                if token.text == "-":
                    return Apply("neg", (operand,))
            case "(":
                inner = self.expression()
                self.expect(")", "a closing bracket should come here")
                return inner
        if token.atom is None:
            raise token.error("a name, a number or a quoted text should come here")
        if isinstance(token.atom, Name) and self.take("("):
            return self.call(token)
        return token.atom

    def call(self, function: Token) -> Expression:
        name = function.text
        if name not in FUNCTIONS and name not in self.lookups:
            raise function.error(f"the functions are {', '.join([*FUNCTIONS, *self.lookups])}")
        items = self.items(")")
        match name, items:
            case ("min" | "max", [_, _, *_]) | ("abs" | "round", [_]):
                return Apply(cast(Operator, name), tuple(items))
            case "round", [_, Literal(int(digits))] if abs(digits) <= MAX_DIGITS:
                return Apply("round", tuple(items))
            case _, [Name(column)] if name in self.lookups:
                return Lookup(name, column)
        takes = {
            **dict.fromkeys(("min", "max"), "two or more values"),
            "abs": "one value",
            "round": f"a value and, optionally, a whole number of decimals up to {MAX_DIGITS}",
        }
        raise ExpressionError(f"{name}() takes {takes.get(name, 'one bare name')}.")
