"""Judge one change that a person typed, whose values need not lie in any domain."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from ratherthan.rules.book import RuleBook
from ratherthan.rules.row import RowRules
from ratherthan.rules.types import Rule
from ratherthan.tables.table import Row


class Trial(NamedTuple):
    """The linked columns that take a new value, and the rules that the change breaks."""

    follows: dict[str, Any]
    broken: tuple[Rule, ...]


def try_change(book: RuleBook, values: Mapping[str, Any], changes: Mapping[str, Any]) -> Trial:
    """Change a row's values. Links are followed even where the result is forbidden."""
    rules, table = book.rules, book.table
    direct = {name: new for name, new in changes.items() if name not in rules.links}
    before, after = table.row(values), table.row({**values, **direct})
    follows, allowed = _follow_and_check(book, before, after)
    if allowed:
        return Trial(follows, ())

    def keeping(*kept: Rule) -> RuleBook:
        dropped = (rule for rule in rules.limiting if rule.kind != "links" and rule not in kept)
        return RuleBook(rules.without(*dropped), book.reader)

    follows, is_computable = _follow_and_check(keeping(), before, after)
    if not is_computable:
        moved = {book.reader.index[name] for name in direct}
        return Trial({}, tuple(link.rule for link in book.links if link.sources & moved))
    # A rule is broken if the change fails with only that rule and the links in force.
    touched = {*direct, *rules.links, *rules.forbid}
    suspects = (r for r in rules.limiting if r.kind != "links" and r.subject in touched)
    return Trial(
        follows, tuple(r for r in suspects if not _follow_and_check(keeping(r), before, after)[1])
    )


def _follow_and_check(book: RuleBook, old: Row, new: Row) -> tuple[dict[str, Any], bool]:
    """Return the linked columns' new values, and whether the rules allow the change."""
    table = book.table
    pairs = enumerate(zip(old.values, new.values, strict=True))
    permitted = all(book.permits(index, *pair) for index, pair in pairs)
    if not (book.links or book.conditions):
        return {}, permitted
    typed = table.frame(table.unchanged(), new)
    frame, allowed = RowRules(book, old).follow(typed)
    linked = (table.columns[link.column] for link in book.links if link.column is not None)
    follows = {
        column.name: column.read(frame[column.key].iloc[0])
        for column in linked
        if not frame[column.key].equals(typed[column.key])
    }
    return follows, permitted and bool(allowed[0])
