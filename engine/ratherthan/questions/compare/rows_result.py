"""What comparing two rows returns. All text is plain: escape it before showing it as markup."""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import pandas as pd

from ratherthan import exports
from ratherthan.errors import QuestionError
from ratherthan.questions.why.score import Tiered
from ratherthan.rules import Rule
from ratherthan.search.interface import Method
from ratherthan.verdict import Verdict
from ratherthan.wording import (
    as_sentence,
    column_name,
    column_text,
    counted,
    listed,
    outcome_text,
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

ROW_NAMES: Names = ("A", "B")


@dataclass(frozen=True, slots=True)
class Neighbour:
    """A real row, by its index label and its place. Each column adds up to 1 to `distance`."""

    row: Hashable
    number: int
    outcome: Any
    differences: int
    distance: float


@dataclass(frozen=True, slots=True)
class Side:
    """One decision, and its actual causes of up to three columns: all to `causes_proved_to`."""

    values: Mapping[str, Any]
    verdict: Verdict
    causes: Sets
    causes_proved_to: int
    method: Method
    broken: tuple[Rule, ...]  # the rules that forbid the row itself


@dataclass(frozen=True, slots=True)
class CausePair:
    """Values that belong to an actual cause on each side. A side lacks columns it does not read."""

    actual: Mapping[str, Any]
    other: Mapping[str, Any]

    @property
    def columns(self) -> tuple[str, ...]:
        return tuple({**self.actual, **self.other})


@dataclass(frozen=True, slots=True)
class Bounds(Tiered):
    """One difference's x-Resp in one direction."""

    x_resp: float
    x_resp_at_most: float


@dataclass(frozen=True, slots=True)
class Responsibility:
    """How far one difference accounts for the outcomes. `needed`: it is in a decisive set."""

    column: str
    label: str
    actual: Any
    other: Any
    needed: bool
    to_surrogate: Bounds
    to_fact: Bounds

    @property
    def name(self) -> str:
        """The label, less the unit that the texts of its values carry."""
        return column_name(self.label, self.actual)

    @property
    def strength(self) -> float:
        """The x-Resp of both directions, added up."""
        return self.to_surrogate.x_resp + self.to_fact.x_resp

    @property
    def actual_text(self) -> str:
        return value_text(self.actual, self.label)

    @property
    def other_text(self) -> str:
        return value_text(self.other, self.label)


@dataclass(frozen=True, slots=True, repr=False)
class SideBySide(ABC):
    """Two decisions. Sets of columns come by size, then in the model's column order.

    `causes` are Miller's bi-factual pairs, and `causes_exact` says that no larger cause could
    alter them. `only_this` and `only_other` hold causes that the other side is proved to lack.
    """

    status: ComparisonStatus
    exact: bool
    out_of_time: bool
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
        return self.this.verdict.label

    @property
    def surrogate(self) -> Any:
        return self.other.verdict.label

    @property
    def same_outcome(self) -> bool:
        return bool(self.fact == self.surrogate)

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


@dataclass(frozen=True, slots=True, repr=False)
class Comparison(SideBySide):
    """Why `fact` for this row but `surrogate` for the other.

    Each set in `to_surrogate`, copied from the other row into this one, gives the surrogate, and
    `to_fact` is the reverse. A list is complete up to its `proved_to`; a set more than one larger
    is not proved minimal. `exact` says that both are complete at every size. For equal outcomes
    they and `responsibility` are empty, and `exact` speaks of the causes. `held` names differences
    that the rules let neither row copy.
    """

    to_surrogate: Sets
    to_fact: Sets
    to_surrogate_proved_to: int
    to_fact_proved_to: int
    responsibility: Mapping[str, Responsibility]
    held: tuple[str, ...]

    @property
    def decisive(self) -> tuple[Responsibility, ...]:
        """The differences that are in some decisive set, the most responsible first."""
        needed = (each for each in self.responsibility.values() if each.needed)
        return tuple(sorted(needed, key=lambda each: -each.strength))

    @property
    def best(self) -> tuple[tuple[str, ...], bool] | None:
        """The headline's set, and whether it is from `to_fact`: smallest, then most responsible."""
        ways = [(c, False) for c in self.to_surrogate] + [(c, True) for c in self.to_fact]

        def order(way: tuple[tuple[str, ...], bool]) -> tuple[int, bool, float]:
            return len(way[0]), way[1], -sum(self.responsibility[c].strength for c in way[0])

        return min(ways, key=order, default=None)

    @property
    def no_part(self) -> tuple[str, ...]:
        """The differences that may be copied, but are in no listed decisive set."""
        idle = (column for column, each in self.responsibility.items() if not each.needed)
        return tuple(column for column in idle if column not in self.held)

    def mixture(self, columns: Iterable[str], reverse: bool = False) -> dict[str, Any]:
        """Return this row with the other's values in `columns`, or with `reverse` the opposite."""
        into, source = (self.other, self.this) if reverse else (self.this, self.other)
        try:
            return {**into.values, **{column: source.values[column] for column in columns}}
        except KeyError as error:
            raise QuestionError(f"The model reads no column {error.args[0]!r}.") from None

    def question(self, names: Names = ROW_NAMES) -> str:
        fact, surrogate = outcome_text(self.fact), outcome_text(self.surrogate)
        if self.same_outcome:
            return f"Why {fact} for both {names[0]} and {names[1]}?"
        return f"Why {fact} for {names[0]} but {surrogate} for {names[1]}?"

    def headline(self, names: Names = ROW_NAMES) -> str:
        """Count the differences, and say which account for the outcomes."""
        if self.status == "entity_forbidden":
            return breach_sentence(self, names)
        if not self.differences:
            return "They are equal in every column that the model reads."
        opening = f"They differ in {counted(len(self.differences), 'value')}"
        if self.same_outcome:
            both = f"{opening}, yet the model says {outcome_text(self.fact)} for both."
            return f"{both} {_shared_sentence(self)}"
        if self.status == "no_counterfactual":
            return f"{opening}. No copy that the rules allow gives either row the other's outcome."
        if (way := self.best) is None:
            return f"{opening}. The search found no set of them that accounts for it."
        best, reverse = way
        clause = copy_clause(self, best, names, reverse)
        if len(best) == 1:
            return f"{opening}. {_opening(self, best)} alone accounts for it: {clause}."
        return f"{opening}. Together, {counted(len(best), 'difference')} account for it: {clause}."

    def assurance(self) -> str:
        """Say what is proved and what is left open."""
        if self.status == "entity_forbidden":
            return NOT_COMPARED
        if self.same_outcome:
            return f"{causes_assurance(self)} Checked on the model."
        if self.exact:
            return "Proved: every decisive set is listed, in both directions. Checked on the model."
        limit = (
            "Time ran out"
            if self.out_of_time
            else "There are too many to go through within the budget"
        )
        depth = min(self.to_surrogate_proved_to, self.to_fact_proved_to)
        if self.status == "undecided":
            known = (
                f"no copy of {_up_to(depth, 'difference')} works"
                if depth
                else "nothing is ruled out"
            )
            return f"Nothing found: {known}. {limit}, so a decisive set may still exist."
        ways = (
            (self.to_surrogate, self.to_surrogate_proved_to),
            (self.to_fact, self.to_fact_proved_to),
        )
        if any(sets and len(sets[-1]) > proved_to + 1 for sets, proved_to in ways):
            known = (
                f" Every set of {_up_to(depth, 'difference')} is accounted for." if depth else ""
            )
            return (
                f"Best found, and checked on the model.{known} {limit}, so smaller sets than those "
                "listed may exist, and others may be missing."
            )
        known = f"none of {_up_to(depth, 'difference')} is missing" if depth else "each is checked"
        return (
            f"Partly proved: every set listed is minimal, and {known}. {limit}, "
            "so larger sets may be missing. Checked on the model."
        )

    def summary(self, names: Names = ROW_NAMES) -> str:
        """Write the whole comparison, as `print` does."""
        first, second = names
        opening = [self.question(names), self.headline(names), self.assurance()]
        pairs, *one_sided = cause_sections(self, names)
        if self.status == "entity_forbidden":
            return paragraphs([opening])
        if self.same_outcome:
            return paragraphs([opening, *one_sided, pairs])
        parts = (
            f"{each.name}: {each.actual_text} against {each.other_text} ({'; '.join(tiers(each))})"
            for each in self.decisive
        )
        idle = "Play no part" if self.exact else "In no set that was found"
        unused = [
            f"{heading}: {', '.join(self.responsibility[column].name for column in columns)}."
            for heading, columns in ((idle, self.no_part), ("Not copied, by the rules", self.held))
            if columns
        ]
        return paragraphs(
            [
                opening,
                set_section(
                    self, f"Copied from {second}, each of these changes {first}:", self.to_surrogate
                ),
                set_section(
                    self, f"Copied from {first}, each of these changes {second}:", self.to_fact
                ),
                section(
                    f"How responsible is each difference? (copied into {first}; into {second})",
                    parts,
                ),
                unused,
                pairs,
            ]
        )

    def to_frame(self) -> pd.DataFrame:
        """Return one line a difference, with its x-Resp in each direction."""
        scores = ("to_surrogate", "to_surrogate_at_most", "to_fact", "to_fact_at_most")
        paired = {column for pair in self.causes for column in pair.columns}
        lines = []
        for column, values in self.differences.items():
            each = self.responsibility.get(column)
            ways = (each.to_surrogate, each.to_fact) if each else (Bounds(0.0, 0.0),) * 2
            ends = [end for way in ways for end in (way.x_resp, way.x_resp_at_most)]
            flags = bool(each and each.needed), column in paired
            lines.append([column, self.labels[column], *values, *flags, *ends])
        names = ["column", "label", "actual", "other", "needed", "in_a_pair", *scores]
        return exports.frame(lines, names).set_index("column")

    def _particulars(self) -> dict[str, Any]:
        return {
            "to_surrogate": self.to_surrogate,
            "to_fact": self.to_fact,
            "to_surrogate_proved_to": self.to_surrogate_proved_to,
            "to_fact_proved_to": self.to_fact_proved_to,
            "responsibility": self.responsibility,
            "no_part": self.no_part,
            "held": self.held,
        }

    def __str__(self) -> str:
        return self.summary()

    def _repr_html_(self) -> str:
        lines = [(d.name, d.actual_text, d.other_text, *tiers(d)) for d in self.decisive]
        headings = ("Column", *ROW_NAMES, "Copied into A", "Copied into B")
        paragraphs = (self.question(), self.headline(), self.assurance())
        table = exports.table_html(headings, lines) if lines else ""
        return "".join(map(exports.paragraph_html, paragraphs)) + table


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


def _opening(both: SideBySide, columns: Sequence[str]) -> str:
    """Start a sentence with columns. A bare name such as x_1 keeps its own spelling."""
    text = named(both, columns)
    return text if both.labels[columns[0]] == columns[0] else text[:1].upper() + text[1:]


def _gets(label: Any) -> str:
    is_word = isinstance(label, str) and label.isalpha() and label.lower() not in ("yes", "no")
    return f"{'is' if is_word else 'gets'} {outcome_text(label)}"


def copy_clause(rows: Comparison, columns: Sequence[str], names: Names, reverse: bool) -> str:
    into, source = names[::-1] if reverse else names
    outcome = rows.fact if reverse else rows.surrogate
    return f"with {source}'s {named(rows, columns)}, {into} {_gets(outcome)}"


def breach_sentence(both: SideBySide, names: Names) -> str:
    sides = zip(names, (both.this, both.other), strict=True)
    breaches = [f"{name} breaks {rules_text(side.broken)}" for name, side in sides if side.broken]
    return as_sentence(listed(breaches))


def _shared_sentence(rows: Comparison) -> str:
    if not rows.shared_causes:
        if _causes_are_whole(rows):
            return "They share no cause of up to three columns."
        return "The search found no cause that they share."
    # A cause on which they agree says most about why the differences did not matter.
    best = min(rows.shared_causes, key=lambda c: (len(c), len(rows.differences.keys() & c)))
    verb = "is a cause" if len(best) == 1 else "together are a cause"
    return f"{_opening(rows, best)} {verb} on both sides."


def _causes_are_whole(both: SideBySide) -> bool:
    return min(both.this.causes_proved_to, both.other.causes_proved_to) == 3


def causes_assurance(both: SideBySide) -> str:
    if _causes_are_whole(both):
        return "Proved: every cause of up to three columns is listed, on both sides."
    depth = min(both.this.causes_proved_to, both.other.causes_proved_to)
    limit = "Time ran out" if both.out_of_time else "Only some values could be tried"
    if not depth:
        return f"Best found. {limit}, so causes may be missing."
    known = f"every cause of {_up_to(depth, 'column')} is listed"
    return f"Partly proved: {known}. {limit}, so larger ones may be missing."


def _up_to(count: int, noun: str) -> str:
    return f"up to {counted(count, noun)}" if count > 1 else counted(count, noun)


def tiers(difference: Responsibility) -> tuple[str, str]:
    return difference.to_surrogate.tier_text, difference.to_fact.tier_text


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
