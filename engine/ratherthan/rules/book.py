"""Rules bound to one table: checked against it, and ready for any of its rows."""

import copy
from collections.abc import Sequence
from typing import Any, NamedTuple, Self

import numpy as np

from ratherthan.arrays import Floats
from ratherthan.language import (
    Apply,
    Expression,
    Literal,
    Lookup,
    Name,
    holds,
    names,
    parse,
)
from ratherthan.rules.graph.equations import Equation
from ratherthan.rules.graph.fitting import equation_for
from ratherthan.rules.reader import N_CHANGES, Reader
from ratherthan.rules.types import (
    LOOKUPS,
    Rule,
    Rules,
    UnorderedError,
    naming_rule,
    new_values_read,
)
from ratherthan.tables.dates import holds_dates
from ratherthan.tables.numeric import checked_limits
from ratherthan.tables.table import Row


class Link(NamedTuple):
    """A column that a formula recomputes. `column` is its index, if the model reads it."""

    rule: Rule
    name: str
    column: int | None
    formula: Expression
    reads: tuple[str, ...]
    sources: frozenset[int]  # the columns whose change recomputes it, through other links too


class Effect(NamedTuple):
    """A column that follows its causes, unless it is changed directly."""

    name: str
    column: int
    equation: Equation
    sources: frozenset[int]  # the other columns whose change can move it


Follower = Link | Effect


class RuleBook:
    """The rules of one table, checked against it and with their expressions coded as numbers.

    Attributes
    ----------
    conditions
        What forbids a version of a row, each with its rule. The rule is None for one added by
        `requiring`. Limits on linked columns are here too, as they depend on other columns.
    followers
        The `links` and the `effects` of the causal graph, each after what it follows.
    held
        The columns that never change directly, by index, with the rule that says so.
    directions
        The index of each column that moves one way only, and whether that way is up.
    names
        The columns that conditions and links read or set.
    sources, coupled_columns
        The columns whose change recomputes a link; and those with all that a condition reads.
    moving_columns
        The coupled columns, and those of the causal graph.
    counts_changes
        Whether a condition reads the number of changes.

    Raises
    ------
    RulesError
        If a rule does not fit the table.
    """

    def __init__(self, rules: Rules, reader: Reader) -> None:
        self.rules, self.reader, self.table = rules, reader, reader.table
        self.followers: list[Follower] = []
        for name, link in rules.followers().items():
            self.followers.append(self._link(*link) if link else self._effect(name))
        self.links = [each for each in self.followers if isinstance(each, Link)]
        self.effects = [each for each in self.followers if isinstance(each, Effect)]

        self.conditions: list[tuple[Rule | None, Expression]] = []
        self.held: dict[int, Rule] = {}
        self.directions: list[tuple[int, bool]] = []
        parsed = rules.conditions()
        for rule in rules.limiting:
            index = reader.index.get(rule.subject)
            if rule.kind == "forbid" or (rule.kind != "links" and rule.subject in rules.links):
                with naming_rule(rule):
                    condition = parsed.get(rule) or self._as_condition(rule)
                    self.conditions.append((rule, reader.read(condition)))
            elif index is not None and rule.kind in ("fixed", "links"):
                self.held[index] = rule
            elif index is not None and rule.kind != "ranges":
                self._check_is_ordered(rule)
                self.directions.append((index, rule.kind == "only_up"))
        self.costs: Floats = np.array([rules.costs.get(name, 1.0) for name in reader.index])
        self.has_required_condition = False
        self.labels = {name: rules.labels.get(name) or name for name in reader.index}
        self.relaxed: dict[frozenset[Rule], Any] = {}  # kept by the search for rules to relax
        self._find_columns_read()

    def requiring(self, condition: str) -> Self:
        """Return a book that also forbids whatever fails a condition.

        Raises
        ------
        ExpressionError
            If the condition cannot be read, or does not fit the table.
        """
        required = self.reader.read(parse(condition, lookups=LOOKUPS))
        book = copy.copy(self)
        book.conditions = [*self.conditions, (None, Apply("not", (required,)))]
        book.has_required_condition = True
        book._find_columns_read()
        return book

    def unchanged_values(self, row: Row) -> dict[Any, Any]:
        """Return the code of each name and lookup that the rules read, where nothing changes."""
        values: dict[Any, Any] = {N_CHANGES: 0}
        for name in self.names:
            code = self.reader.code(self.reader.own(row, name))
            values |= {name: code, Lookup("actual", name): code, Lookup("changed", name): False}
        return values

    def broken(self, row: Row) -> tuple[Rule, ...]:
        """Return the rules that forbid the row itself."""
        if not self.conditions:
            return ()
        values = self.unchanged_values(row)
        return tuple(rule for rule, test in self.conditions if rule and holds(test, values))

    def permits(self, index: int, old: Any, new: Any) -> bool:
        """Say whether one column may change between two values, in its domain or not."""
        column, limits = self.table.columns[index], self.rules.ranges
        if old == new:
            return True
        if index in self.held:
            return False
        if allowed := [column.read(end) for end in limits.get(column.name, ())]:
            if column.is_numeric:
                in_range = not column.is_blank(new) and allowed[0] <= new <= allowed[1]
            else:
                in_range = new in allowed
            if not in_range:
                return False
        step = self.rank_of(index, new) - self.rank_of(index, old)
        return not any(step < 0 if up else step > 0 for i, up in self.directions if i == index)

    def rank_of(self, index: int, value: Any) -> float:
        """Return a value's rank in its column's order; NaN, which no direction limits, if none."""
        column = self.table.columns[index]
        order = self.reader.order(column.name)
        if order is None:
            return np.nan if column.is_code(value) else self.reader.code(value)
        return order.index(value) if value in order else np.nan

    def _link(self, rule: Rule, formula: Expression) -> Link:
        with naming_rule(rule):
            coded = self.reader.read(formula, rule.subject)
        reads, column = tuple(new_values_read(formula)), self.reader.index.get(rule.subject)
        return Link(rule, rule.subject, column, coded, reads, self.moved_by(coded))

    def _effect(self, name: str) -> Effect:
        equation = equation_for(self.reader, self.rules, name)
        return Effect(name, self.reader.index[name], equation, self._moving(equation.causes))

    def _find_columns_read(self) -> None:
        expressions = [*(test for _, test in self.conditions), *(k.formula for k in self.links)]
        read = [name for expression in expressions for name in names(expression)]
        self.counts_changes = N_CHANGES in read and not self.reader.has(N_CHANGES)
        in_graph = [name for arrow in self.rules.arrows for name in arrow]
        known = filter(self.reader.has, [*read, *self.rules.links, *in_graph])
        self.names = list(dict.fromkeys(known))
        self.sources = frozenset(source for link in self.links for source in link.sources)
        # The columns on whose new values it depends whether a change is allowed, or what it moves.
        self.coupled_columns = self.sources.union(
            *(self.moved_by(test) for _, test in self.conditions)
        )
        self.moving_columns = self.coupled_columns | self._moving(in_graph)

    def moved_by(self, expression: Expression) -> frozenset[int]:
        """Return the columns whose change can alter an expression, directly or through others."""
        return self._moving(new_values_read(expression))

    def _moving(self, read: Sequence[str]) -> frozenset[int]:
        through, index = {each.name: each.sources for each in self.followers}, self.reader.index
        direct = frozenset(index[n] for n in read if n in index and n not in self.rules.links)
        return direct.union(*(through.get(name, ()) for name in read))

    def _check_is_ordered(self, rule: Rule) -> None:
        name = rule.subject
        if self.reader.order(name) is None and self.reader.kind(name) == "text":
            raise UnorderedError(
                f"{name!r} is in {rule.kind}, but its categories have no order. "
                "List them under orders, from lowest to highest.",
                column=name,
            )

    def _as_condition(self, rule: Rule) -> Expression:
        """Write a limit on a linked column as what it forbids."""
        new, old = Name(rule.subject), Lookup("actual", rule.subject)
        if rule.kind in ("only_up", "only_down"):
            self._check_is_ordered(rule)
            return Apply("<" if rule.kind == "only_up" else ">", (new, old))
        moved = Apply("!=", (new, old))
        if rule.kind == "fixed":
            return moved
        ends, index = tuple(map(Literal, rule.setting)), self.reader.index.get(rule.subject)
        inside = Apply("in", (new, *ends))
        is_number = self.reader.kind(rule.subject) == "number"
        is_dated = holds_dates(self.reader.cells(rule.subject)) and len(ends) == 2
        if is_dated or (is_number if index is None else self.table.columns[index].is_numeric):
            if not is_dated:
                checked_limits(rule.subject, rule.setting)
            inside = Apply("and", (Apply(">=", (new, ends[0])), Apply("<=", (new, ends[1]))))
        return Apply("and", (moved, Apply("not", (inside,))))
