"""Queries' results in plain English. No sentence claims more than the search proved."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ratherthan.questions.why.rule_sentences import rules_text
from ratherthan.wording import column_text, counted, listed, quoted_value_text

if TYPE_CHECKING:
    from ratherthan.questions.query.result import (
        Contingencies,
        Finding,
        Scope,
        Twins,
        Version,
        Versions,
    )

SETS_SHOWN = 10
_KINDS = {"all": "", "minimal": " with no needless change", "minimum": " with the fewest changes"}


def changes_text(version: Version) -> str:
    contrast = version.contrast
    changes = "; ".join([" + ".join(map(str, contrast.pairs)), *map(str, contrast.follows)])
    return f"{changes} ({version.outcome})"


def finding_headline(finding: Finding) -> str:
    scope, claim, is_some = finding.scope, finding.claim, finding.mode == "some"
    if scope.false_premise:
        return _premise(scope)
    if finding.vacuous:
        verdict = "No." if is_some else "True, but only because there is nothing to judge."
        return f"{verdict} {_no_way(scope)}"
    is_bare = is_some and finding.condition == "True"
    if is_bare and finding.holds:
        return f"Yes. {_opening(scope, f'there is a way {_goal(scope)}')}."
    if finding.holds is None:
        found = f"way {_goal(scope)}" + f" that {claim}" * (not is_bare)
        if not is_some:
            found = f"exception to this: every way {_goal(scope)} {claim}"
        return f"Undecided. {_opening(scope, f'the search found no {found}')}."
    if is_some:
        verdict, count = ("Yes", "at least one") if finding.holds else ("No", "none")
    else:
        verdict, count = ("Yes", "every one") if finding.holds else ("No", "not every one")
    return f"{verdict}. {_opening(scope, f'of the ways {_goal(scope)}, {count} {claim}')}."


def role(finding: Finding) -> str:
    """Say what the counterfactual that is shown stands for."""
    if finding.holds:
        return "For example"
    return "An exception" if finding.has_witness else "One of the ways there are"


def finding_assurance(finding: Finding | Twins, has_witness: bool) -> str:
    scope = finding.scope
    if scope.false_premise:
        return _nothing_searched(scope)
    if finding.holds is None:
        return f"Nothing is proved. {_limit(finding.out_of_time)}, so the answer may be either."
    if has_witness:
        return f"{_proved(scope)} by what is shown, which was checked on the model."
    doubt = " Whether there is any way at all was not settled." * (finding.vacuous is None)
    return f"{_proved(scope)}, for all values within the columns' ranges.{doubt}"


def twins_headline(twins: Twins) -> str:
    scope, only = twins.scope, f"differ only in {column_text(twins.column, twins.label)}"
    if scope.false_premise:
        return _premise(scope)
    if twins.vacuous:
        return f"No. {_no_way(scope)}"
    if twins.holds is None:
        found = f"the search found no two ways {_goal(scope)} that {only}"
        return f"Undecided. {_opening(scope, found)}."
    verdict, count = ("Yes", "two") if twins.holds else ("No", "no two")
    return f"{verdict}. {_opening(scope, f'of the ways {_goal(scope)}, {count} {only}')}."


def listing_headline(listing: Versions) -> str:
    scope, count = listing.scope, len(listing.versions)
    if scope.false_premise:
        return _premise(scope)
    ways = f"{counted(count, 'way')} {_goal(scope)}"
    if count:
        such = f", {'which' if count == 1 else 'each of which'} {listing.claim}"
        if listing.claim and listing.complete:
            ways = f"exactly {ways}"
            such = f" that {listing.claim}" if count == 1 else f" such that each {listing.claim}"
        lead = f"{'there' if listing.complete else 'here'} {'is' if count == 1 else 'are'}"
        return _opening(scope, f"{lead} {ways}{such * bool(listing.claim)}.")
    none = f"no way {_goal(scope)}" + f" that {listing.claim}" * bool(listing.claim)
    return _opening(scope, f"{'there is' if listing.complete else 'the search found'} {none}.")


def listing_assurance(listing: Versions) -> str:
    scope = listing.scope
    if scope.false_premise:
        return _nothing_searched(scope)
    notes = ["Checked on the model."] * bool(listing.versions)
    if listing.one_per_set and listing.versions:
        notes.append("Ways that change the same columns count as one.")
    if listing.complete:
        return " ".join([f"{_proved(scope)}: none is missing.", *notes])
    limit = "The list stops here" if listing.cut_short else _limit(listing.out_of_time)
    return " ".join([*notes, f"{limit}, so there may be {'more' if notes else 'one'}."])


def contingencies_headline(found: Contingencies) -> str:
    scope, name = found.scope, column_text(found.column, found.label)
    if scope.false_premise:
        return _premise(scope)
    tip = f"tips the decision to {_sought(scope)}"
    if not found.minimal:
        never = f"no change to {name} {tip}, whatever else changes."
        undecided = f"the search found no case in which a change to {name} {tip}."
        return _opening(scope, never if found.complete else undecided)
    if not (fewest := len(found.minimum[0].columns)):
        return _opening(scope, f"nothing else has to change: changing {name} alone {tip}.")
    others = f"{counted(fewest, 'other column')} must change before {name} {tip}"
    first = [column_text(pair.column, pair.label) for pair in found.minimum[0].first]
    example = ", such as" if len(found.minimum) > 1 or found.proved_to <= fewest else ":"
    return _opening(scope, f"{others}{example} {listed(first)}.")


def contingencies_assurance(found: Contingencies) -> str:
    scope, checked = found.scope, " Checked on the model." * bool(found.minimal)
    if scope.false_premise:
        return _nothing_searched(scope)
    if found.complete:
        what = "no set is missing" if found.minimal else "every set of other changes is ruled out"
        return f"{_proved(scope)}: {what}.{checked}"
    known = f"no set of up to {counted(found.proved_to - 1, 'other column')} is missing"
    if found.proved_to < 2:
        known = "it does not decide alone" if found.proved_to else ""
    if found.exact:
        return f"{_proved(scope)}: {known}. Larger ones were not sought.{checked}"
    opening = f"Partly proved: {known}." if known else "Nothing is ruled out."
    return f"{opening} {_limit(found.out_of_time)}, so some sets may be missing.{checked}"


def contingency_lines(found: Contingencies) -> list[str]:
    lines, fewest = [], len(found.minimum)
    for place, each in enumerate(found.minimal[:SETS_SHOWN]):
        first = " + ".join(map(str, each.first))
        steps = f"{first}, then {each.then}" if first else str(each.then)
        lines.append(f"  {steps} ({'minimum' if place < fewest else 'minimal'})")
    hidden = len(found.minimal) - SETS_SHOWN
    return lines + [f"  and {hidden} more"] * (hidden > 0)


def _sought(scope: Scope) -> str:
    if scope.foil is None:
        return f"anything but {quoted_value_text(scope.fact, '')}"
    return quoted_value_text(scope.foil, "")


def _goal(scope: Scope) -> str:
    return f"to get {_sought(scope)}{_KINDS[scope.among]}"


def _opening(scope: Scope, clause: str) -> str:
    """Begin a sentence, with the columns that are fixed if there are any."""
    if not scope.fixed:
        return clause[0].upper() + clause[1:]
    return f"With {listed([column_text(*each) for each in scope.fixed.items()])} fixed, {clause}"


def _no_way(scope: Scope) -> str:
    allowed = " that the rules allow" * scope.under_rules
    return _opening(scope, f"there is no way{allowed} to get {_sought(scope)}.")


def _premise(scope: Scope) -> str:
    if scope.broken:
        return f"This row itself breaks {rules_text(scope.broken)}."
    return f"The model already says {_sought(scope)} for this row."


def _nothing_searched(scope: Scope) -> str:
    advice = "Correct the row, or relax the rule" if scope.broken else "Ask about another outcome"
    return f"Nothing was searched. {advice}."


def _proved(scope: Scope) -> str:
    return "Proved under the rules" if scope.under_rules else "Proved"


def _limit(out_of_time: bool) -> str:
    return "Time ran out" if out_of_time else "Only some values could be tried"
