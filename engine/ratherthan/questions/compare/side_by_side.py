"""Two decisions and their causes, whether of two rows or of two models.

All text is plain: escape it before showing it as markup.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

from ratherthan import exports
from ratherthan.outcomes import Outcomes
from ratherthan.rules import Rule
from ratherthan.search.interface import Method
from ratherthan.search.opaque.allowance import limit_text
from ratherthan.tables.codes import Special
from ratherthan.verdict import Verdict
from ratherthan.wording import (
    as_sentence,
    column_name,
    column_text,
    counted,
    listed,
    proved_text,
    rules_text,
    value_text,
)

SHOWN = 5
NAMED = 6
NOT_COMPARED = "A row that the rules forbid is not compared."
ComparisonStatus = Literal[
    "ok", "no_difference", "no_counterfactual", "undecided", "entity_forbidden"
]
Sets = tuple[tuple[str, ...], ...]
Names = tuple[str, str]


@dataclass(frozen=True, slots=True)
class Side:
    """One decision, and its actual causes of up to three columns: all to `causes_proved_to`."""

    values: Mapping[str, Any]
    verdict: Verdict
    causes: Sets
    causes_proved_to: int
    method: Method
    broken: tuple[Rule, ...]  # the rules that forbid the row itself
    unread: tuple[str, ...] = ()  # columns of the causal graph that the model does not read

    def reads(self, column: str) -> bool:
        return column in self.values and column not in self.unread


@dataclass(frozen=True, slots=True)
class CausePair:
    """Values that belong to an actual cause on each side. A side lacks columns it does not read."""

    actual: Mapping[str, Any]
    other: Mapping[str, Any]

    @property
    def columns(self) -> tuple[str, ...]:
        return tuple({**self.actual, **self.other})


@dataclass(frozen=True, slots=True, repr=False)
class SideBySide(ABC):
    """Two decisions. Sets of columns come by size, then in the model's column order.

    `causes` are Miller's bi-factual pairs, and `causes_exact` says that no larger cause could
    alter them. `only_this` and `only_other` hold causes that the other side is proved to lack.
    """

    status: ComparisonStatus
    exact: bool
    out_of_time: bool
    under_rules: bool
    given_graph: bool
    special: Special
    labels: Mapping[str, str]
    this: Side
    other: Side
    differences: Mapping[str, tuple[Any, Any]]
    causes: tuple[CausePair, ...]
    causes_exact: bool
    shared_causes: Sets
    only_this: Sets
    only_other: Sets

    @property
    def fact(self) -> Any:
        return self.this.verdict.outcome

    @property
    def surrogate(self) -> Any:
        return self.other.verdict.outcome

    @property
    def outcomes(self) -> Outcomes:
        """The words for the labels: the first side's, and the second's for any that it leaves."""
        own, theirs = self.this.verdict.outcomes, self.other.verdict.outcomes
        return replace(own, names={**theirs.names, **own.names})

    @property
    def same_outcome(self) -> bool:
        """Whether the labels are the same, as they are for two scores on one side of the line."""
        return bool(self.this.verdict.label == self.other.verdict.label)

    @property
    def proved(self) -> bool:
        """Whether all that `assurance` speaks of is proved."""
        return self.assurance().startswith("Proved")

    @abstractmethod
    def headline(self) -> str: ...

    @abstractmethod
    def assurance(self) -> str: ...

    def to_dict(self) -> dict[str, Any]:
        """Return the whole comparison in JSON's own types."""
        shared = [
            CausePair(*({c: side.values[c] for c in cause} for side in (self.this, self.other)))
            for cause in self.shared_causes
        ]
        opening = {
            "status": self.status,
            "fact": self.fact,
            "surrogate": self.surrogate,
            "exact": self.exact,
            "out_of_time": self.out_of_time,
            "under_rules": self.under_rules,
            **({"given_graph": True} if self.given_graph else {}),
            "headline": self.headline(),
            "assurance": self.assurance(),
            "differences": self.differences,
        }
        causes = {
            "causes": self.causes,
            "causes_exact": self.causes_exact,
            "shared_causes": shared,
            "only_this": self.only_this,
            "only_other": self.only_other,
            "this": self.this,
            "other": self.other,
        }
        return dict(exports.json_ready(opening | self._particulars() | causes))

    @abstractmethod
    def _particulars(self) -> dict[str, Any]: ...

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.headline()}>"


def _bare(both: SideBySide, column: str) -> str:
    """Name a column inside a sentence, with no article."""
    label, value = both.labels[column], {**both.other.values, **both.this.values}[column]
    text = column_text(column, label, value)
    return text if label.startswith("the ") else text.removeprefix("the ")


def named(both: SideBySide, columns: Sequence[str]) -> str:
    """List columns inside a sentence; past a few, count the rest."""
    names = [_bare(both, column) for column in columns]
    if len(names) > NAMED:
        names[NAMED - 1 :] = [counted(len(names) - NAMED + 1, "other")]
    return listed(names)


def breach_sentence(both: SideBySide, names: Names) -> str:
    sides = zip(names, (both.this, both.other), strict=True)
    breaches = [f"{name} breaks {rules_text(side.broken)}" for name, side in sides if side.broken]
    return as_sentence(listed(breaches))


def causes_are_whole(both: SideBySide) -> bool:
    return min(both.this.causes_proved_to, both.other.causes_proved_to) == 3


def proof(both: SideBySide) -> str:
    """Open a sentence on what is proved. Rules hide sets and causes that the model alone has."""
    return proved_text(under_rules=both.under_rules, given_graph=both.given_graph)


def causes_assurance(both: SideBySide) -> str:
    if causes_are_whole(both):
        return f"{proof(both)}: every cause of up to three columns is listed, on both sides."
    depth = min(both.this.causes_proved_to, both.other.causes_proved_to)
    limit = limit_text(both.this.method, out_of_time=both.out_of_time)
    if not depth:
        return f"Best found. {limit}, so causes may be missing."
    known = f"every cause of {up_to(depth, 'column')} is listed"
    return f"Partly {proof(both).lower()}: {known}. {limit}, so larger ones may be missing."


def up_to(count: int, noun: str) -> str:
    return f"up to {counted(count, noun)}" if count > 1 else counted(count, noun)


def section(heading: str, lines: Iterable[str], count: int | None = None) -> list[str]:
    """Indent the first few lines under a heading, and count the rest. No lines, no section."""
    lines = [f"  {line}" for line in lines]
    if lines and (hidden := (count or 0) - len(lines)) > 0:
        lines.append(f"  and {hidden} more")
    return [heading, *lines] if lines else []


def set_section(both: SideBySide, heading: str, sets: Sets) -> list[str]:
    values = {**both.other.values, **both.this.values}
    names = ((column_name(both.labels[c], values[c]) for c in each) for each in sets[:SHOWN])
    return section(heading, map(" + ".join, names), len(sets))


def setting(labels: Mapping[str, str], values: Mapping[str, Any]) -> list[str]:
    """Write values as in "Loan term = 36 months"."""
    return [f"{column_name(labels[c], v)} = {value_text(v, labels[c])}" for c, v in values.items()]


def cause_sections(both: SideBySide, names: Names) -> list[list[str]]:
    def side(values: Mapping[str, Any]) -> str:
        return ", ".join(setting(both.labels, values)) or "nothing"

    pairs = (f"{side(pair.actual)}  against  {side(pair.other)}" for pair in both.causes[:SHOWN])
    return [
        section("Causes on both sides that differ:", pairs, len(both.causes)),
        set_section(both, "Shared causes:", both.shared_causes),
        set_section(both, f"Causes for {names[0]} only:", both.only_this),
        set_section(both, f"Causes for {names[1]} only:", both.only_other),
    ]


def paragraphs(sections: Iterable[list[str]]) -> str:
    return "\n\n".join("\n".join(lines) for lines in sections if lines)
