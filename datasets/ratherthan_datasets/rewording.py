"""Bring rules, conditions and values that were stored for an example into its present words.

A value keeps its code, and so names the same rows. A direction keeps its meaning in words. What is
in the present words already comes back untouched, so nothing needs to say how old it is.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Any

from ratherthan import Rules
from ratherthan.language import (
    COMPARISON_WORDS,
    Apply,
    Expression,
    ExpressionError,
    Literal,
    Lookup,
    Name,
    holds,
    parse,
    to_text,
)
from ratherthan.rules import LOOKUPS
from ratherthan.wording import is_number
from ratherthan_datasets import german_credit

_TURNED = {"<=": ">=", ">=": "<="}


@dataclass(frozen=True, slots=True)
class Rewording:
    """What was corrected in an example; by default nothing.

    `words` maps each former value to the present one, by column, and `levels` does so for columns
    that held numbers, ascending. In the `descending` ones a greater number meant less. `numbers`
    are the names that still stand for numbers. `labels` and `orders` hold the former and the
    present setting that the example came with. `former_table` is the table's former fingerprint.
    """

    words: Mapping[str, Mapping[Any, str]] = field(default_factory=dict)
    levels: Mapping[str, Mapping[Any, str]] = field(default_factory=dict)
    descending: Collection[str] = ()
    numbers: Collection[str] = ()
    labels: Mapping[str, tuple[str, str]] = field(default_factory=dict)
    orders: Mapping[str, tuple[Sequence[str], Sequence[str]]] = field(default_factory=dict)
    former_table: str | None = None

    def value(self, column: str, value: Any) -> Any:
        """Return a column's value as it is now. A number, or its text, gets the nearest level."""
        if column not in self.levels:
            return self.words.get(column, {}).get(value, value)
        try:
            number = float(value)
        except (OverflowError, TypeError, ValueError):
            return value
        return min(self.levels[column].items(), key=lambda level: abs(level[0] - number))[1]

    def test(self, column: str, sign: str, value: Any) -> tuple[str, Any]:
        """Reword the sign and the value with which a column is compared."""
        now = self.value(column, value)
        turns = now != value and column in self.descending
        return _TURNED.get(sign, sign) if turns else sign, now

    def condition(self, text: str) -> str:
        """Reword a condition. One that cannot be read is left for its reader to refuse."""
        return self._text(text, "")

    def rules(self, rules: Rules) -> Rules:
        """Reword every key of some rules."""
        if not self.words:
            return rules
        return replace(
            rules,
            forbid=[*map(self.condition, rules.forbid)],
            links={name: self._text(formula, name) for name, formula in rules.links.items()},
            ranges={name: self._range(name, given) for name, given in rules.ranges.items()},
            orders={name: self._order(name, given) for name, given in rules.orders.items()},
            labels={name: _now(self.labels, name, given) for name, given in rules.labels.items()},
        )

    def _range(self, column: str, given: Sequence[Any]) -> list[Any]:
        if column in self.levels and len(given) == 2 and all(map(is_number, given)):
            inside = [number for number in self.levels[column] if given[0] <= number <= given[1]]
            given = inside or given[:1]
        return [self.value(column, value) for value in given]

    def _order(self, column: str, given: Sequence[Any]) -> list[Any]:
        return [self.value(column, value) for value in _now(self.orders, column, given)]

    def _text(self, text: str, linked: str) -> str:
        """Reword a condition, or the formula of a `linked` column."""
        try:
            before = parse(text, lookups=LOOKUPS)
        except ExpressionError:
            return text
        if self._is_text(before):
            after = self._as_text(before, linked)
        elif linked in self.levels:
            after = _nearest_level(self._as_number(before), self.levels[linked])
        else:
            after = self._as_number(before)
        return text if after == before else to_text(after)

    def _is_text(self, node: Expression) -> bool:
        """Say whether an expression now gives text."""
        match node:
            case Apply("if", operands):
                return all(map(self._is_text, (*operands[1::2], operands[-1])))
            case Literal(value):
                return value is None or isinstance(value, str)
        return (column := _column_of(node)) is not None and column not in self.numbers

    def _as_text(self, node: Expression, column: str) -> Expression:
        """Reword an expression that gives values of a column."""
        match node:
            case Literal(value):
                return Literal(self.value(column, value))
            case Apply("if", (*cases, otherwise)):
                parts: list[Expression] = []
                for test, result in zip(cases[::2], cases[1::2], strict=True):
                    parts += [self._as_number(test), self._as_text(result, column)]
                return Apply("if", (*parts, self._as_text(otherwise, column)))
        return node

    def _as_number(self, node: Expression) -> Expression:
        """Reword an expression that gives a number or a truth value."""
        if not isinstance(node, Apply):
            levels = self.levels.get(_column_of(node) or "")
            return _level_number(node, levels) if levels else node
        if node.operator in (*COMPARISON_WORDS, "in"):
            compared = [column for each in node.operands for column in _columns_given(each)]
            leveled = self.levels.keys() & compared
            if len(leveled) < 2 and all(map(self._is_text, node.operands)):
                column = next(iter(compared), "")
                return Apply(node.operator, tuple(self._as_text(o, column) for o in node.operands))
            if leveled and (listed := self._as_list(node)):
                return listed
        return Apply(node.operator, tuple(map(self._as_number, node.operands)))

    def _as_list(self, test: Apply) -> Expression | None:
        """Write a comparison of a level with numbers as a list of the levels that pass it."""
        read, *others = (each for each in test.operands if not isinstance(each, Literal))
        levels = self.levels.get(_column_of(read) or "")
        constants = (each.value for each in test.operands if isinstance(each, Literal))
        if others or not levels or not all(map(is_number, constants)):
            return None
        key = read.name if isinstance(read, Name) else read
        passing = [Literal(word) for number, word in levels.items() if holds(test, {key: number})]
        return Apply("in" if len(passing) > 1 else "==", (read, *passing)) if passing else None


def rewording_of(example: str, labels: Mapping[str, str]) -> Rewording:
    """Return what was corrected in an example, given its name and its present labels."""
    if example != "german-credit":
        return Rewording()
    corrected = {
        column: {words.former: words.now for words in codes.values()}
        for column, codes in german_credit.CORRECTED.items()
    }
    savings = german_credit.FORMER_SAVINGS_ORDER, german_credit.in_code_order("savings")
    return Rewording(
        words=corrected,
        levels={column: corrected[column] for column in german_credit.LEVELS},
        descending=("instalment_level",),
        numbers=(*german_credit.NUMBERS, "n_changes"),
        labels={name: (old, labels[name]) for name, old in german_credit.FORMER_LABELS.items()},
        orders={"savings": savings},
        former_table=german_credit.FORMER_FINGERPRINT,
    )


def _now(settings: Mapping[str, tuple[Any, Any]], column: str, given: Any) -> Any:
    """Replace a setting that the example itself came with, and keep one of the user's own."""
    former, now = settings.get(column, (given, given))
    return now if given == former else given


def _column_of(node: Expression) -> str | None:
    match node:
        case Name(name) | Lookup("actual", name):
            return name
    return None


def _columns_given(node: Expression) -> list[str]:
    """List the columns whose value an expression may give as it is."""
    if isinstance(node, Apply) and node.operator == "if":
        results = (*node.operands[1::2], node.operands[-1])
        return [column for result in results for column in _columns_given(result)]
    return [column] if (column := _column_of(node)) else []


def _level_number(read: Expression, levels: Mapping[int, str]) -> Expression:
    """Return an expression for the number that a level had."""
    *others, last = levels
    cases = [(Apply("==", (read, Literal(levels[number]))), Literal(number)) for number in others]
    return Apply("if", (*(part for case in cases for part in case), Literal(last)))


def _nearest_level(number: Expression, levels: Mapping[int, str]) -> Expression:
    """Return an expression for the level that is nearest to a computed number."""
    cases = [
        (Apply("<=", (number, Literal((low + high) / 2))), Literal(levels[low]))
        for low, high in pairwise(levels)
    ]
    return Apply("if", (*(part for case in cases for part in case), Literal(levels[max(levels)])))
