"""A comparison of two rows in plain English. No sentence claims more than the search proved."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from ratherthan.questions.why.rule_sentences import rules_text
from ratherthan.wording import (
    column_name,
    column_text,
    counted,
    listed,
    outcome_text,
    value_text,
)

if TYPE_CHECKING:
    from ratherthan.questions.compare.rows_result import (
        Comparison,
        Names,
        Responsibility,
        Sets,
        SideBySide,
    )

SHOWN = 5
NAMED = 6
NOT_COMPARED = "A row that the rules forbid is not compared."


def sentence(text: str) -> str:
    return f"{text[:1].upper()}{text[1:]}."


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


def question(rows: Comparison, names: Names) -> str:
    fact, surrogate = outcome_text(rows.fact), outcome_text(rows.surrogate)
    if rows.same_outcome:
        return f"Why {fact} for both {names[0]} and {names[1]}?"
    return f"Why {fact} for {names[0]} but {surrogate} for {names[1]}?"


def breach_sentence(both: SideBySide, names: Names) -> str:
    sides = zip(names, (both.this, both.other), strict=True)
    breaches = [f"{name} breaks {rules_text(side.broken)}" for name, side in sides if side.broken]
    return sentence(listed(breaches))


def headline(rows: Comparison, names: Names) -> str:
    if rows.status == "entity_forbidden":
        return breach_sentence(rows, names)
    if not rows.differences:
        return "They are equal in every column that the model reads."
    opening = f"They differ in {counted(len(rows.differences), 'value')}"
    if rows.same_outcome:
        both = f"{opening}, yet the model says {outcome_text(rows.fact)} for both."
        return f"{both} {_shared_sentence(rows)}"
    if rows.status == "no_counterfactual":
        return f"{opening}. No copy that the rules allow gives either row the other's outcome."
    if (way := rows.best) is None:
        return f"{opening}. The search found no set of them that accounts for it."
    best, reverse = way
    clause = copy_clause(rows, best, names, reverse)
    if len(best) == 1:
        return f"{opening}. {_opening(rows, best)} alone accounts for it: {clause}."
    return f"{opening}. Together, {counted(len(best), 'difference')} account for it: {clause}."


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
    return f"{'up to ' * (count > 1)}{counted(count, noun)}"


def assurance(rows: Comparison) -> str:
    if rows.status == "entity_forbidden":
        return NOT_COMPARED
    if rows.same_outcome:
        return f"{causes_assurance(rows)} Checked on the model."
    if rows.exact:
        return "Proved: every decisive set is listed, in both directions. Checked on the model."
    limit = (
        "Time ran out" if rows.out_of_time else "There are too many to go through within the budget"
    )
    depth = min(rows.to_surrogate_proved_to, rows.to_fact_proved_to)
    if rows.status == "undecided":
        known = (
            f"no copy of {_up_to(depth, 'difference')} works" if depth else "nothing is ruled out"
        )
        return f"Nothing found: {known}. {limit}, so a decisive set may still exist."
    ways = (rows.to_surrogate, rows.to_surrogate_proved_to), (rows.to_fact, rows.to_fact_proved_to)
    if any(sets and len(sets[-1]) > proved_to + 1 for sets, proved_to in ways):
        known = f" Every set of {_up_to(depth, 'difference')} is accounted for." if depth else ""
        return (
            f"Best found, and checked on the model.{known} {limit}, so smaller sets than those "
            "listed may exist, and others may be missing."
        )
    known = f"none of {_up_to(depth, 'difference')} is missing" if depth else "each is checked"
    return (
        f"Partly proved: every set listed is minimal, and {known}. {limit}, "
        "so larger sets may be missing. Checked on the model."
    )


def tiers(difference: Responsibility) -> tuple[str, str]:
    return difference.to_surrogate.tier_text, difference.to_fact.tier_text


def section(heading: str, lines: Iterable[str], count: int | None = None) -> list[str]:
    """Indent the first few lines under a heading, and count the rest. No lines, no section."""
    lines = [f"  {line}" for line in lines]
    hidden = (count or 0) - len(lines)
    return [heading, *lines, *[f"  and {hidden} more"] * (hidden > 0)] if lines else []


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


def summary(rows: Comparison, names: Names) -> str:
    """Write a whole comparison: the answer, the first few sets, and each difference's part."""
    first, second = names
    opening = [question(rows, names), headline(rows, names), assurance(rows)]
    pairs, *one_sided = cause_sections(rows, names)
    if rows.status == "entity_forbidden":
        return paragraphs([opening])
    if rows.same_outcome:
        return paragraphs([opening, *one_sided, pairs])
    parts = (
        f"{each.name}: {each.actual_text} against {each.other_text} ({'; '.join(tiers(each))})"
        for each in rows.decisive
    )
    idle = "Play no part" if rows.exact else "In no set that was found"
    unused = [
        f"{heading}: {', '.join(rows.responsibility[column].name for column in columns)}."
        for heading, columns in ((idle, rows.no_part), ("Not copied, by the rules", rows.held))
        if columns
    ]
    return paragraphs(
        [
            opening,
            set_section(
                rows, f"Copied from {second}, each of these changes {first}:", rows.to_surrogate
            ),
            set_section(
                rows, f"Copied from {first}, each of these changes {second}:", rows.to_fact
            ),
            section(
                f"How responsible is each difference? (copied into {first}; into {second})", parts
            ),
            unused,
            pairs,
        ]
    )
