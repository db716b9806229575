"""Make changes that a person typed, whose values need not lie in any domain."""

from collections.abc import Collection, Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ratherthan.language import Lookup
from ratherthan.rules.book import RuleBook
from ratherthan.rules.following import Following, differ
from ratherthan.rules.row import RowRules
from ratherthan.rules.types import Rule
from ratherthan.tables.columns import KEEP
from ratherthan.tables.table import Row


class Trial(NamedTuple):
    """The columns that follow to a new value, and the rules that the change breaks."""

    follows: dict[str, Any]
    broken: tuple[Rule, ...]


def intervened(
    book: RuleBook, rows: pd.DataFrame, changes: Mapping[str, Any], hold: Collection[str]
) -> pd.DataFrame:
    """Make the same changes in many rows, and let all follow but the columns to `hold`.

    `rows` has the table's columns, and any others that the rules read. No limit is checked.
    """
    reader, columns = book.reader, book.table.columns
    own = {name: reader.codes(rows[reader.cells(name).name]) for name in book.names}
    values: dict[Any, Any] = dict(own)
    for name, codes in own.items():
        values |= {Lookup("actual", name): codes, Lookup("changed", name): False}
    frame, moved = rows[[column.key for column in columns]].copy(), {}
    for name, given in changes.items():
        index = reader.index.get(name)
        value = given if index is None else columns[index].read(given)
        if index is not None:
            cells = columns[index].cells(np.full(len(rows), KEEP), value)
            frame[columns[index].key] = pd.Series(cells).set_axis(frame.index)
        if index is not None and name in own:
            values[name] = np.full(len(rows), reader.code(value))
            moved[index] = values[Lookup("changed", name)] = differ(values[name], own[name])
    following = Following(book, own)
    followed = following.recompute(values, moved, len(rows), dict.fromkeys(hold, True))
    possible = {k: (new, at & following.is_possible(k, new)) for k, (new, at) in followed.items()}
    return following.filled(frame, possible)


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
    """Return the followers' new values, and whether the rules allow the change."""
    table = book.table
    pairs = enumerate(zip(old.values, new.values, strict=True))
    permitted = all(book.permits(index, *pair) for index, pair in pairs)
    if not (book.followers or book.conditions):
        return {}, permitted
    typed = table.frame(table.unchanged(), new)
    frame, allowed = RowRules(book, old).follow(typed)
    linked = (table.columns[each.column] for each in book.followers if each.column is not None)
    follows = {column.name: column.read(frame[column.key].iloc[0]) for column in linked}
    follows = {name: v for name, v in follows.items() if v != new.values[book.reader.index[name]]}
    return follows, permitted and bool(allowed[0])
