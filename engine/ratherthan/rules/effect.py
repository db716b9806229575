"""Find the rules that can have no effect on a model. Such a rule is usually a mistake."""

from collections.abc import Iterator

import numpy as np

from ratherthan.language import Lookup, names
from ratherthan.language.bounds import ValueBounds, evaluate_bounds, truth
from ratherthan.rules.book import RuleBook
from ratherthan.rules.types import RulesError, near

_ON_ONE_COLUMN = ("fixed", "only_up", "only_down", "ranges", "orders", "costs", "not_actionable")
_SHARED = "Remove it; or in Python, if the rules serve several models, pass shared_rules=True."


def check_effect(book: RuleBook, *, shared: bool) -> None:
    """Refuse a rule that can have no effect. `shared` rules may be meant for another model.

    Raises
    ------
    RulesError
        Naming the first such rule, and why.
    """
    if fault := next(_never_met(book), None):
        raise RulesError(fault)
    if not shared and (fault := next(idle_rules(book), None)):
        raise RulesError(f"{fault} {_SHARED}")


def idle_rules(book: RuleBook) -> Iterator[str]:
    """Say which rules have no effect because of the columns that this model reads."""
    rules, read = book.rules, book.reader.index
    for key in _ON_ONE_COLUMN:
        for name in getattr(rules, key):
            limits_a_link = name in rules.links and key not in ("orders", "costs")
            if name not in read and not limits_a_link:
                yield (
                    f"In {key}, the rules name {name!r}, which the model does not read, so that "
                    f"has no effect.{near(name, read)}"
                )
    for name in (name for name, codes in rules.special.items() if codes):
        column = book.table.columns[read[name]] if name in read else None
        if column is None or not column.codes:
            yield (
                f"In special, the rules name {name!r}, which the model does not read as a number "
                f"of its own, so that has no effect.{'' if column else near(name, read)}"
            )
    for group, members in rules.groups.items():
        if not any(name in read for name in members):
            yield f"The model reads no column of the group {group!r}, so that has no effect."
    expressions = [*(test for _, test in book.conditions), *(link.formula for link in book.links)]
    in_use = {*read, *(name for expression in expressions for name in names(expression))}
    for link in book.links:
        if link.name not in in_use:
            yield f"The rule “{link.rule}” has no effect, as nothing reads {link.name!r}."
        elif not link.sources:
            yield f"The rule “{link.rule}” has no effect, as it reads no column that can change."


def _never_met(book: RuleBook) -> Iterator[str]:
    """Say which conditions are false whatever values their columns take."""
    any_value = ValueBounds(np.float64(-np.inf), np.float64(np.inf), np.True_)
    unknown: dict[object, ValueBounds] = {}
    for name in book.names:
        unknown[name] = unknown[Lookup("actual", name)] = any_value
        unknown[Lookup("changed", name)] = ValueBounds(np.False_, np.True_)
    for rule, condition in book.conditions:
        if rule and not truth(evaluate_bounds(condition, unknown))[1]:
            yield f"The rule “{rule}” has no effect, as no row can meet its condition."
