"""The Questions page's sentences: their blanks, their form in a link, and the engine's call."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from ratherthan import Among, Explainer, Mode, QueryResult, QuestionError
from ratherthan.language import (
    COMPARISON_WORDS,
    Apply,
    Expression,
    Literal,
    Lookup,
    Name,
    Operator,
    to_text,
)
from ratherthan.tables import Categories
from ratherthan_dashboard.work.question import match
from ratherthan_dashboard.work.rule_edits import constant


class QueryKind(NamedTuple):
    """A sentence as the menu has it, and the counterfactuals that it counts at first."""

    title: str
    among: Among = "all"


KINDS = {
    "few": QueryKind("Is there a way with few changes?"),
    "values": QueryKind("Is there a way with these values?"),
    "changes": QueryKind("Does some way change this?", "minimal"),
    "always": QueryKind("Does every way change this?"),
    "never": QueryKind("Does this never change?", "minimum"),
    "fixed": QueryKind("What if these stay fixed?"),
    "twins": QueryKind("Do two ways differ only in this?"),
    "list": QueryKind("Which ways are there?", "minimal"),
    "first": QueryKind("What else must change first?"),
    "free": QueryKind("Write your own condition"),
}
AMONG: dict[Among, str] = {
    "all": "all ways",
    "minimal": "ways with no needless change",
    "minimum": "ways with the fewest changes",
}
MODES: dict[Mode, str] = {"some": "some", "every": "every"}
MOST_LISTED = 200


class ValueTest(NamedTuple):
    """What a way's new value in one column is to be."""

    column: str
    sign: Operator
    value: Any


@dataclass(frozen=True, slots=True)
class Query:
    """A sentence, and the blanks of all the sentences."""

    column: str
    kind: str = "few"
    among: Among = "all"
    below: int = 3
    values: tuple[ValueTest, ...] = ()
    fixed: tuple[str, ...] = ()
    listed: int = 6
    mode: Mode = "some"
    condition: str = "n_changes < 3"

    @property
    def tested(self) -> tuple[str, Mode]:
        """The condition and mode of a sentence that `Explainer.query` answers."""
        changed = Lookup("changed", self.column)
        tests = tuple(
            Apply(sign, (Name(name), constant(value))) for name, sign, value in self.values
        )
        conditions: dict[str, Expression] = {
            "few": Apply("<", (Name("n_changes"), Literal(self.below))),
            "changes": changed,
            "always": changed,
            "never": Apply("not", (changed,)),
        }
        if tests:
            conditions["values"] = Apply("and", tests) if len(tests) > 1 else tests[0]
        if self.kind == "free":
            return self.condition, self.mode
        mode: Mode = "every" if self.kind in ("always", "never") else "some"
        return to_text(conditions.get(self.kind, Literal(True))), mode

    def answer(self, explainer: Explainer, row: Mapping[str, Any], **options: Any) -> QueryResult:
        """Ask the engine, with any `rather_than` and `budget`."""
        if self.kind == "twins":
            return explainer.twins(row, self.column, self.among, **options)
        if self.kind == "first":
            return explainer.contingencies(row, self.column, **options)
        if self.kind == "list":
            listing = explainer.counterfactuals(row, None, self.among, one_per_set=True, **options)
            return listing.first(self.listed)
        fixed = self.fixed if self.kind == "fixed" else ()
        return explainer.query(row, *self.tested, self.among, fixed=fixed, **options)

    def link(self) -> dict[str, str | None]:
        """Return the page's parameters, with None for those that the sentence does not need."""
        values = [(column, sign, str(value)) for column, sign, value in self.values]
        blanks = {
            "among": (self.among, self.kind != "first"),
            "column": (self.column, self.kind in ("changes", "always", "never", "twins", "first")),
            "below": (str(self.below), self.kind == "few"),
            "values": (json.dumps(values), self.kind == "values"),
            "fixed": (json.dumps(self.fixed), self.kind == "fixed"),
            "listed": (str(self.listed), self.kind == "list"),
            "mode": (self.mode, self.kind == "free"),
            "condition": (self.condition, self.kind == "free"),
        }
        return {"ask": self.kind} | {
            key: to if used else None for key, (to, used) in blanks.items()
        }

    def turned_to(self, kind: str, suggested: Mapping[str, Any]) -> "Query":
        """Change to another sentence, filling its blanks from some changes that work."""
        turned = replace(self, kind=kind, among=KINDS[kind].among)
        if kind == "free" and self.kind != "free" and self.tested[0] != "True":
            condition, mode = self.tested
            return replace(turned, condition=condition, mode=mode, among=self.among)
        if not suggested:
            return turned
        column = self.column if self.link()["column"] else next(iter(suggested))
        values = tuple(ValueTest(name, "==", value) for name, value in suggested.items())[:2]
        return replace(turned, column=column, values=values, fixed=(column,))


def first_query(explainer: Explainer) -> Query:
    """Return the question that the page opens on."""
    return Query(next(iter(explainer.columns)))


def query_in(link: Mapping[str, str], explainer: Explainer) -> Query:
    """Read the page's own parameters.

    Raises
    ------
    RatherThanError
        If they name something that the page or the table lacks.
    """
    start, columns = first_query(explainer), explainer.columns
    kind = match(link.get("ask", start.kind), KINDS, "question")
    values = []
    for entry in _list(link, "values"):
        if not isinstance(entry, list) or list(map(type, entry)) != [str] * 3:
            raise QuestionError("Each of the values is a column, a sign and a value.")
        name, sign = match(entry[0], columns, "column"), match(entry[1], COMPARISON_WORDS, "sign")
        column, written = columns[name], entry[2]
        known = column.values if isinstance(column, Categories) else None
        value = column.read(written) if known is None else match(written, known, f"{name} value")
        values.append(ValueTest(name, sign, value))
    return Query(
        column=match(link.get("column", start.column), columns, "column"),
        kind=kind,
        among=match(link.get("among", KINDS[kind].among), AMONG, "kind of way"),
        below=match(link.get("below", str(start.below)), counts(explainer), "count of changes"),
        values=tuple(values),
        fixed=tuple(dict.fromkeys(match(name, columns, "column") for name in _list(link, "fixed"))),
        listed=match(link.get("listed", str(start.listed)), range(1, MOST_LISTED + 1), "length"),
        mode=match(link.get("mode", start.mode), MODES, "mode"),
        condition=link.get("condition", start.condition),
    )


def counts(explainer: Explainer) -> range:
    """Return the numbers that "fewer than … changes" may take."""
    return range(2, max(len(explainer.columns), 2) + 2)


def _list(link: Mapping[str, str], key: str) -> list[Any]:
    try:
        entries = json.loads(link.get(key, "[]"))
    except (ValueError, RecursionError):
        entries = None
    if not isinstance(entries, list):
        raise QuestionError(f"Its {key} should be a list.")
    return entries
