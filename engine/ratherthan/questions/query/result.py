"""What queries return. In their sentences a counterfactual is a "way" to get the foil."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any, Literal

import pandas as pd

from ratherthan import exports
from ratherthan.questions.why.contrast import Contrast, Pair
from ratherthan.rules import Rule
from ratherthan.search.interface import Method
from ratherthan.wording import column_text, counted, listed, quoted_value_text, rules_text

SETS_SHOWN = 10
_KINDS = {"all": "", "minimal": " with no needless change", "minimum": " with the fewest changes"}

Mode = Literal["some", "every"]
Among = Literal["all", "minimal", "minimum"]


@dataclass(frozen=True, slots=True)
class Scope:
    """Which counterfactuals count. `fixed` has the label of each column held for the query."""

    fact: Any
    foil: Any
    among: Among
    fixed: Mapping[str, str]
    under_rules: bool
    broken: tuple[Rule, ...]
    method: Method

    @property
    def false_premise(self) -> str | None:
        """The status of a question that cannot be asked of this row."""
        if self.broken:
            return "entity_forbidden"
        return "foil_true" if self.foil is not None and self.foil == self.fact else None


@dataclass(frozen=True, slots=True, repr=False)
class Version:
    """A counterfactual: a whole `row` in the model's own columns, and how it differs."""

    row: Mapping[str, Any]
    contrast: Contrast

    @property
    def changes(self) -> dict[str, Any]:
        """The new values, without those that follow by a link."""
        return self.contrast.instead

    @property
    def outcome(self) -> Any:
        """The label that the model gives the row."""
        return self.contrast.outcome

    def to_dict(self) -> dict[str, Any]:
        parts = {"row": self.row, "changes": self.changes, "outcome": self.outcome}
        return dict(exports.json_ready(parts))

    def __str__(self) -> str:
        return self.contrast.sentence()

    def __repr__(self) -> str:
        return f"<Version {changes_text(self)}>"


@dataclass(frozen=True, slots=True)
class Contingency:
    """Other changes that miss the foil by themselves, after which `column` gives this `version`."""

    column: str
    version: Version

    @property
    def first(self) -> tuple[Pair, ...]:
        """The other changes."""
        return tuple(pair for pair in self.version.contrast.pairs if pair.column != self.column)

    @property
    def then(self) -> Pair:
        """The column's own change."""
        return next(pair for pair in self.version.contrast.pairs if pair.column == self.column)

    @property
    def columns(self) -> tuple[str, ...]:
        """The contingency set."""
        return tuple(pair.column for pair in self.first)


class QueryResult(ABC):
    """What all results do alike."""

    __slots__ = ()
    scope: Scope
    out_of_time: bool

    @property
    @abstractmethod
    def is_proved(self) -> bool:
        """Whether all that was asked is settled."""

    @abstractmethod
    def headline(self) -> str:
        """Answer in a sentence."""

    @abstractmethod
    def assurance(self) -> str:
        """Say what is proved and what is left open."""

    @abstractmethod
    def to_frame(self) -> pd.DataFrame:
        """Return what it shows, as a table."""

    @abstractmethod
    def details(self) -> list[str]:
        """Return the lines between the headline and the assurance."""

    def _exported(self, is_decided: bool, **parts: Any) -> dict[str, Any]:
        scope = self.scope
        head = {
            "status": scope.false_premise or ("ok" if is_decided else "undecided"),
            "fact": scope.fact,
            "foil": scope.foil,
        }
        tail = {"fixed": list(scope.fixed), "broken": list(map(str, scope.broken))}
        return dict(exports.json_ready(head | parts | tail | {"sentence": self.headline()}))

    def __str__(self) -> str:
        return "\n".join([self.headline(), *self.details(), self.assurance()])

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.headline()}>"

    def _repr_html_(self) -> str:
        return "".join(map(exports.paragraph_html, str(self).splitlines()))


@dataclass(frozen=True, slots=True, repr=False)
class Finding(QueryResult):
    """Whether `some` or `every` counterfactual meets the condition, which `claim` puts in words.

    `holds` is None when that is undecided. `shown` has the witness, or else an example of the
    counterfactuals that there are. `vacuous` says that there is none at all, if that is known.
    """

    scope: Scope
    mode: Mode
    condition: str
    claim: str
    _: KW_ONLY
    holds: bool | None
    shown: tuple[Version, ...] = ()
    vacuous: bool | None = None
    out_of_time: bool = False

    @property
    def has_witness(self) -> bool:
        return self.holds is (self.mode == "some")

    @property
    def witness(self) -> dict[str, Any] | None:
        """A whole row that shows a `some`, or refutes an `every`."""
        return dict(self.shown[0].row) if self.has_witness else None

    @property
    def outcome(self) -> Any:
        """The label that the model gives the witness."""
        return self.shown[0].outcome if self.has_witness else None

    @property
    def is_proved(self) -> bool:
        return self.holds is not None

    @property
    def role(self) -> str:
        return role(self)

    def headline(self) -> str:
        scope, claim, is_some = self.scope, self.claim, self.mode == "some"
        if scope.false_premise:
            return _premise(scope)
        if self.vacuous:
            verdict = "No." if is_some else "True, but only because there is nothing to judge."
            return f"{verdict} {_no_way(scope)}"
        is_bare = is_some and self.condition == "True"
        if is_bare and self.holds:
            return f"Yes. {_opening(scope, f'there is a way {_goal(scope)}')}."
        if self.holds is None:
            found = f"way {_goal(scope)}" + ("" if is_bare else f" that {claim}")
            if not is_some:
                found = f"exception to this: every way {_goal(scope)} {claim}"
            return f"Undecided. {_opening(scope, f'the search found no {found}')}."
        if is_some:
            verdict, count = ("Yes", "at least one") if self.holds else ("No", "none")
        else:
            verdict, count = ("Yes", "every one") if self.holds else ("No", "not every one")
        return f"{verdict}. {_opening(scope, f'of the ways {_goal(scope)}, {count} {claim}')}."

    def assurance(self) -> str:
        return finding_assurance(self, self.has_witness)

    def details(self) -> list[str]:
        return [f"{role(self)}: {version}" for version in self.shown]

    def to_dict(self) -> dict[str, Any]:
        """Return the answer in JSON's own types."""
        return self._exported(
            self.holds is not None,
            holds=self.holds,
            witness=self.witness,
            changes=self.shown[0].changes if self.has_witness else None,
            outcome=self.outcome,
            vacuous=self.vacuous,
            mode=self.mode,
            among=self.scope.among,
            condition=self.condition,
        )

    def to_frame(self) -> pd.DataFrame:
        """Return the witness as one line; no line without one."""
        return _rows_frame(self.shown if self.has_witness else ())


@dataclass(frozen=True, slots=True, repr=False)
class Twins(QueryResult):
    """Whether two counterfactuals differ in `column` alone. If so, they are `shown`."""

    scope: Scope
    column: str
    label: str
    _: KW_ONLY
    holds: bool | None
    shown: tuple[Version, ...] = ()
    vacuous: bool | None = None
    out_of_time: bool = False

    @property
    def is_proved(self) -> bool:
        return self.holds is not None

    def headline(self) -> str:
        scope, only = self.scope, f"differ only in {column_text(self.column, self.label)}"
        if scope.false_premise:
            return _premise(scope)
        if self.vacuous:
            return f"No. {_no_way(scope)}"
        if self.holds is None:
            found = f"the search found no two ways {_goal(scope)} that {only}"
            return f"Undecided. {_opening(scope, found)}."
        verdict, count = ("Yes", "two") if self.holds else ("No", "no two")
        return f"{verdict}. {_opening(scope, f'of the ways {_goal(scope)}, {count} {only}')}."

    def assurance(self) -> str:
        return finding_assurance(self, bool(self.shown))

    def details(self) -> list[str]:
        return list(map(str, self.shown))

    def to_dict(self) -> dict[str, Any]:
        """Return the answer in JSON's own types."""
        return self._exported(
            self.holds is not None,
            holds=self.holds,
            witnesses=[version.row for version in self.shown],
            vacuous=self.vacuous,
            column=self.column,
            among=self.scope.among,
        )

    def to_frame(self) -> pd.DataFrame:
        """Return the two rows, if there are such."""
        return _rows_frame(self.shown)


@dataclass(frozen=True, slots=True, repr=False, kw_only=True)
class Versions(QueryResult):
    """The start of a listing: all of it if `complete`, and as many as were asked if `cut_short`."""

    scope: Scope
    claim: str
    one_per_set: bool
    versions: tuple[Version, ...]
    complete: bool
    cut_short: bool
    out_of_time: bool

    @property
    def is_proved(self) -> bool:
        return self.complete or self.cut_short

    def headline(self) -> str:
        scope, count = self.scope, len(self.versions)
        if scope.false_premise:
            return _premise(scope)
        ways = f"{counted(count, 'way')} {_goal(scope)}"
        if count:
            such = f", {'which' if count == 1 else 'each of which'} {self.claim}"
            if self.claim and self.complete:
                ways = f"exactly {ways}"
                such = f" that {self.claim}" if count == 1 else f" such that each {self.claim}"
            lead = f"{'there' if self.complete else 'here'} {'is' if count == 1 else 'are'}"
            return _opening(scope, f"{lead} {ways}{such if self.claim else ''}.")
        none = f"no way {_goal(scope)}" + (f" that {self.claim}" if self.claim else "")
        return _opening(scope, f"{'there is' if self.complete else 'the search found'} {none}.")

    def assurance(self) -> str:
        scope = self.scope
        if scope.false_premise:
            return _nothing_searched(scope)
        notes = ["Checked on the model."] if self.versions else []
        if self.one_per_set and self.versions:
            notes.append("Ways that change the same columns count as one.")
        if self.complete:
            return " ".join([f"{_proved(scope)}: none is missing.", *notes])
        limit = "The list stops here" if self.cut_short else _limit(self.out_of_time)
        return " ".join([*notes, f"{limit}, so there may be {'more' if notes else 'one'}."])

    def details(self) -> list[str]:
        return [f"  {changes_text(version)}" for version in self.versions]

    def to_dict(self) -> dict[str, Any]:
        """Return the list in JSON's own types."""
        return self._exported(
            self.complete or bool(self.versions),
            counterfactuals=[version.to_dict() for version in self.versions],
            complete=self.complete,
            among=self.scope.among,
        )

    def to_frame(self) -> pd.DataFrame:
        """Return one line a counterfactual."""
        return _rows_frame(self.versions)


@dataclass(frozen=True, slots=True, repr=False, kw_only=True)
class Contingencies(QueryResult):
    """A column's contingency sets that are `minimal` under inclusion, smallest first.

    None is missing that takes up to `proved_to` changes, the column's own included. `exact` says
    that this is as far as was asked, and `complete` that no larger one exists either.
    """

    scope: Scope
    column: str
    label: str
    minimal: tuple[Contingency, ...]
    proved_to: int
    exact: bool
    complete: bool
    out_of_time: bool

    @property
    def minimum(self) -> tuple[Contingency, ...]:
        """Those of the fewest columns, which give x-Resp."""
        fewest = min((len(each.columns) for each in self.minimal), default=0)
        return tuple(each for each in self.minimal if len(each.columns) == fewest)

    @property
    def is_proved(self) -> bool:
        return self.exact

    def headline(self) -> str:
        scope, name = self.scope, column_text(self.column, self.label)
        if scope.false_premise:
            return _premise(scope)
        tip = f"tips the decision to {_sought(scope)}"
        if not self.minimal:
            never = f"no change to {name} {tip}, whatever else changes."
            undecided = f"the search found no case in which a change to {name} {tip}."
            return _opening(scope, never if self.complete else undecided)
        if not (fewest := len(self.minimum[0].columns)):
            return _opening(scope, f"nothing else has to change: changing {name} alone {tip}.")
        others = f"{counted(fewest, 'other column')} must change before {name} {tip}"
        first = [column_text(pair.column, pair.label) for pair in self.minimum[0].first]
        example = ", such as" if len(self.minimum) > 1 or self.proved_to <= fewest else ":"
        return _opening(scope, f"{others}{example} {listed(first)}.")

    def assurance(self) -> str:
        scope, checked = self.scope, " Checked on the model." if self.minimal else ""
        if scope.false_premise:
            return _nothing_searched(scope)
        if self.complete:
            what = (
                "no set is missing" if self.minimal else "every set of other changes is ruled out"
            )
            return f"{_proved(scope)}: {what}.{checked}"
        known = f"no set of up to {counted(self.proved_to - 1, 'other column')} is missing"
        if self.proved_to < 2:
            known = "it does not decide alone" if self.proved_to else ""
        if self.exact:
            return f"{_proved(scope)}: {known}. Larger ones were not sought.{checked}"
        opening = f"Partly proved: {known}." if known else "Nothing is ruled out."
        return f"{opening} {_limit(self.out_of_time)}, so some sets may be missing.{checked}"

    def details(self) -> list[str]:
        lines, fewest = [], len(self.minimum)
        for place, each in enumerate(self.minimal[:SETS_SHOWN]):
            first = " + ".join(map(str, each.first))
            steps = f"{first}, then {each.then}" if first else str(each.then)
            lines.append(f"  {steps} ({'minimum' if place < fewest else 'minimal'})")
        hidden = len(self.minimal) - SETS_SHOWN
        return [*lines, f"  and {hidden} more"] if hidden > 0 else lines

    def to_dict(self) -> dict[str, Any]:
        """Return the sets in JSON's own types, and a witness for each minimal one."""
        return self._exported(
            self.complete or bool(self.minimal),
            column=self.column,
            minimum=[each.columns for each in self.minimum],
            minimal=[each.columns for each in self.minimal],
            witnesses=[each.version.changes for each in self.minimal],
            exact=self.exact,
            proved_to=self.proved_to,
            complete=self.complete,
        )

    def to_frame(self) -> pd.DataFrame:
        """Return one line a minimal set."""
        fewest = len(self.minimum)
        lines = [
            (each.columns, len(each.columns), place < fewest, each.version.changes)
            for place, each in enumerate(self.minimal)
        ]
        return pd.DataFrame(lines, columns=["contingency", "size", "minimum", "witness"])


def _rows_frame(versions: Sequence[Version]) -> pd.DataFrame:
    """Index whole rows by their labels, which could clash with a column's name."""
    outcomes = pd.Index([version.outcome for version in versions], name="outcome")
    return pd.DataFrame([dict(version.row) for version in versions], index=outcomes)


def changes_text(version: Version) -> str:
    contrast = version.contrast
    changes = "; ".join([" + ".join(map(str, contrast.pairs)), *map(str, contrast.follows)])
    return f"{changes} ({version.outcome})"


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
    doubt = " Whether there is any way at all was not settled." if finding.vacuous is None else ""
    return f"{_proved(scope)}, for all values within the columns' ranges.{doubt}"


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
    allowed = " that the rules allow" if scope.under_rules else ""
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
