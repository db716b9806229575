"""What comparing two rows returns. All text is plain: escape it before showing it as markup."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from ratherthan import exports
from ratherthan.errors import QuestionError
from ratherthan.outcomes import Outcomes
from ratherthan.questions.compare.origins import Origin, origins_sentence
from ratherthan.questions.compare.side_by_side import (
    NOT_COMPARED,
    Names,
    Sets,
    SideBySide,
    breach_sentence,
    cause_sections,
    causes_are_whole,
    causes_assurance,
    named,
    paragraphs,
    proof,
    section,
    set_section,
    up_to,
)
from ratherthan.questions.why.score import Tiered
from ratherthan.search.opaque.allowance import limit_text
from ratherthan.wording import column_name, counted, value_text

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
class Comparison(SideBySide):
    """Why `fact` for this row but `surrogate` for the other.

    Each set in `to_surrogate`, copied from the other row into this one, gives the surrogate, and
    `to_fact` is the reverse. A list is complete up to its `proved_to`; a set more than one larger
    is not proved minimal. `exact` says that both are complete at every size. For equal outcomes
    they and `responsibility` are empty, and `exact` speaks of the causes. `held` names differences
    that the rules let neither row copy. Under a causal graph, each difference has its `origins`.
    """

    to_surrogate: Sets
    to_fact: Sets
    to_surrogate_proved_to: int
    to_fact_proved_to: int
    responsibility: Mapping[str, Responsibility]
    held: tuple[str, ...]
    origins: Mapping[str, Origin]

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
        fact, surrogate = self.outcomes.text(self.fact), self.outcomes.text(self.surrogate)
        if self.same_outcome:
            fact = self.outcomes.text(self.this.verdict.label)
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
            label = self.outcomes.text(self.this.verdict.label)
            both = f"{opening}, yet the model says {label} for both."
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
            # Only causes range over the domains. A decisive set copies a code as it is.
            return (
                f"{causes_assurance(self)} Checked on the model. {self.special.sentence()}".rstrip()
            )
        if self.exact:
            allowed = " that they allow" if self.under_rules else ""
            return (
                f"{proof(self)}: every decisive set{allowed} is listed, in both directions. "
                "Checked on the model."
            )
        limit = (
            limit_text(self.this.method, out_of_time=True)
            if self.out_of_time
            else "There are too many to go through within the budget"
        )
        depth = min(self.to_surrogate_proved_to, self.to_fact_proved_to)
        if self.status == "undecided":
            known = (
                f"no copy of {up_to(depth, 'difference')} works"
                if depth
                else "nothing is ruled out"
            )
            return f"Nothing found: {known}. {limit}, so a decisive set may still exist."
        ways = (
            (self.to_surrogate, self.to_surrogate_proved_to),
            (self.to_fact, self.to_fact_proved_to),
        )
        if any(sets and len(sets[-1]) > proved_to + 1 for sets, proved_to in ways):
            known = f" Every set of {up_to(depth, 'difference')} is accounted for." if depth else ""
            return (
                f"Best found, and checked on the model.{known} {limit}, so smaller sets than those "
                "listed may exist, and others may be missing."
            )
        known = f"none of {up_to(depth, 'difference')} is missing" if depth else "each is checked"
        return (
            f"Partly {proof(self).lower()}: every set listed is minimal, and {known}. {limit}, "
            "so larger sets may be missing. Checked on the model."
        )

    def origins_sentence(self) -> str:
        """Tell the differences at the source from those that follow; empty without a graph."""
        return origins_sentence(self.origins, self.labels)

    def summary(self, names: Names = ROW_NAMES) -> str:
        """Write the whole comparison, as `print` does."""
        first, second = names
        opening = [self.question(names), self.headline(names), self.assurance()]
        opening += filter(None, [self.origins_sentence()])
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
            **({"origins": self.origins} if self.origins else {}),
        }

    def __str__(self) -> str:
        return self.summary()

    def _repr_html_(self) -> str:
        lines = [(d.name, d.actual_text, d.other_text, *tiers(d)) for d in self.decisive]
        headings = ("Column", *ROW_NAMES, "Copied into A", "Copied into B")
        paragraphs = (self.question(), self.headline(), self.assurance())
        table = exports.table_html(headings, lines) if lines else ""
        return "".join(map(exports.paragraph_html, paragraphs)) + table


def _opening(both: SideBySide, columns: Sequence[str]) -> str:
    """Start a sentence with columns. A bare name such as x_1 keeps its own spelling."""
    text = named(both, columns)
    return text if both.labels[columns[0]] == columns[0] else text[:1].upper() + text[1:]


def _gets(label: Any, outcomes: Outcomes) -> str:
    words = outcomes.words(label)
    is_word = words.isalpha() and words.lower() not in ("yes", "no", "true", "false")
    return f"{'is' if is_word else 'gets'} {outcomes.text(label)}"


def copy_clause(rows: Comparison, columns: Sequence[str], names: Names, reverse: bool) -> str:
    into, source = names[::-1] if reverse else names
    outcome = (rows.this if reverse else rows.other).verdict.label
    return f"with {source}'s {named(rows, columns)}, {into} {_gets(outcome, rows.outcomes)}"


def _shared_sentence(rows: Comparison) -> str:
    if not rows.shared_causes:
        if causes_are_whole(rows):
            return "They share no cause of up to three columns."
        return "The search found no cause that they share."
    # A cause on which they agree says most about why the differences did not matter.
    best = min(rows.shared_causes, key=lambda c: (len(c), len(rows.differences.keys() & c)))
    verb = "is a cause" if len(best) == 1 else "together are a cause"
    return f"{_opening(rows, best)} {verb} on both sides."


def tiers(difference: Responsibility) -> tuple[str, str]:
    return difference.to_surrogate.tier_text, difference.to_fact.tier_text
