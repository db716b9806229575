"""Rules as the page's controls see them: a column at a time, and conditions without syntax."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

from ratherthan import Outcomes, Rules
from ratherthan.language import Apply, Literal, Name, Operator, quote_name, to_text
from ratherthan.wording import date_text, is_date, value_text

DIRECTIONS = {None: "Any way", "fixed": "Never", "only_up": "Only up", "only_down": "Only down"}
TICKS = ("protected", "not_actionable")
# A linked column x, as it follows a column y.
FORMULAS = {
    "in proportion to": "actual({x}) * {y} / actual({y})",
    "step for step with": "actual({x}) + {y} - actual({y})",
}


class ColumnTest(NamedTuple):
    """One part of a forbidden combination."""

    column: str
    sign: Operator
    value: Any


def constant(value: Any) -> Literal:
    """Write a value for a condition, where a date is text."""
    return Literal(date_text(value) if is_date(value) else value)


def condition(tests: Iterable[ColumnTest]) -> str:
    """Write the condition that all the tests hold."""
    parts = (Apply(sign, (Name(column), constant(value))) for column, sign, value in tests)
    return " and ".join(map(to_text, parts))


def formula(manner: str, column: str, source: str) -> str:
    """Write one of `FORMULAS`."""
    return FORMULAS[manner].format(x=quote_name(column), y=quote_name(source))


def of_column(rules: Rules, name: str) -> dict[str, Any]:
    """Return what the rules say of one column, as `with_column` takes it."""
    directions = (key for key in DIRECTIONS if key and name in getattr(rules, key))
    return {
        "direction": next(directions, None),
        **{key: name in getattr(rules, key) for key in TICKS},
        "group": next((group for group, members in rules.groups.items() if name in members), None),
        **{key: getattr(rules, key).get(name) for key in ("labels", "costs", "ranges", "orders")},
    }


def with_column(rules: Rules, name: str, changes: Mapping[str, Any]) -> Rules:
    """Change some of a column's settings, and leave all else as it is written."""
    for key, value in changes.items():
        if key == "direction":
            for direction in filter(None, DIRECTIONS):
                rules = listing(rules, direction, name, direction == value)
        elif key in TICKS:
            rules = listing(rules, key, name, value)
        elif key == "special":
            # An empty list stays: it says that the column has no codes, whatever was detected.
            rules = replace(rules, special={**rules.special, name: value})
        elif key == "group":
            rules = _regrouped(rules, name, value)
        else:
            rules = setting(rules, key, name, value)
    return rules


def naming(rules: Rules, label: Any, words: str) -> Rules:
    """Give one of the model's labels a name, or with no words take it away."""
    others = {k: name for k, name in rules.outcomes.items() if Outcomes().find(k, [label]) is None}
    return replace(rules, outcomes=others | ({value_text(label): words} if words else {}))


def listing(rules: Rules, key: str, entry: str, is_listed: bool) -> Rules:
    """Add to a list such as `fixed` or `forbid`, or take from it."""
    entries = getattr(rules, key)
    kept = [*entries, entry] if is_listed else [each for each in entries if each != entry]
    changed: dict[str, Any] = {key: kept}
    return replace(rules, **changed)


def setting(rules: Rules, key: str, name: str, value: Any) -> Rules:
    """Set one entry of a table such as `ranges`, where it stands. An empty value drops it."""
    entries = {**getattr(rules, key), name: value}
    kept = {each: given for each, given in entries.items() if given or given == 0}
    changed: dict[str, Any] = {key: kept}
    return replace(rules, **changed)


def _regrouped(rules: Rules, name: str, group: str | None) -> Rules:
    if (old := of_column(rules, name)["group"]) is not None:
        rules = setting(rules, "groups", old, [each for each in rules.groups[old] if each != name])
    return setting(rules, "groups", group, [*rules.groups.get(group, ()), name]) if group else rules
