"""What all queries' results share. In sentences, a counterfactual is a "way" to get the foil."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass
from typing import Any, Literal

import pandas as pd

from ratherthan import exports
from ratherthan.outcomes import Outcomes
from ratherthan.questions.why.answer import Doubt
from ratherthan.questions.why.contrast import Contrast
from ratherthan.rules import Rule
from ratherthan.search.interface import Method
from ratherthan.search.opaque.allowance import limit_text
from ratherthan.tables.codes import Special
from ratherthan.wording import (
    column_text,
    listed,
    proved_text,
    quoted_value_text,
    rules_text,
    value_text,
)

_KINDS = {"all": "", "minimal": " with no needless change", "minimum": " with the fewest changes"}

Among = Literal["all", "minimal", "minimum"]


@dataclass(frozen=True, slots=True)
class Scope:
    """Which counterfactuals count. `fixed` has the label of each column held for the query."""

    fact: Any
    foil: Any
    among: Among
    fixed: Mapping[str, str]
    under_rules: bool
    given_graph: bool
    broken: tuple[Rule, ...]
    method: Method
    outcomes: Outcomes
    special: Special

    @property
    def false_premise(self) -> str | None:
        """The status of a question that cannot be asked of this row."""
        if self.broken:
            return "entity_forbidden"
        return "foil_true" if self.outcomes.label_of(self.fact) in self._named else None

    @property
    def _named(self) -> tuple[Any, ...]:
        return (
            self.foil if isinstance(self.foil, tuple) else () if self.foil is None else (self.foil,)
        )

    @property
    def sought(self) -> str:
        """The outcome to get, in words."""
        if self.foil is None:
            return f"anything but {self.quoted(self.fact)}"
        return listed([*map(self.quoted, self._named)], "or")

    def quoted(self, label: Any) -> str:
        """Name one outcome, in quotation marks if it is words."""
        words = self.outcomes.words(label)
        if self.outcomes.are_scores:
            return words
        return quoted_value_text(label if words == value_text(label) else words, "")

    @property
    def goal(self) -> str:
        """The words that follow "a way"."""
        return f"to get {self.sought}{_KINDS[self.among]}"

    @property
    def proved(self) -> str:
        return proved_text(under_rules=self.under_rules, given_graph=self.given_graph)

    @property
    def proved_by_what_is_shown(self) -> str:
        return f"{self.proved}{',' if self.given_graph else ''} by what is shown"

    def sentence(self, clause: str) -> str:
        """Begin a sentence, with the columns that are fixed if there are any."""
        if not self.fixed:
            return clause[0].upper() + clause[1:]
        return f"With {listed([column_text(*each) for each in self.fixed.items()])} fixed, {clause}"

    def no_way(self) -> str:
        allowed = " that the rules allow" if self.under_rules else ""
        return self.sentence(f"there is no way{allowed} to get {self.sought}.")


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
        """The label or the score that the model gives the row."""
        return self.contrast.outcome

    @property
    def changes_text(self) -> str:
        contrast = self.contrast
        changes = "; ".join([" + ".join(map(str, contrast.pairs)), *map(str, contrast.follows)])
        return f"{changes} ({contrast.outcomes.words(self.outcome)})"

    def to_dict(self) -> dict[str, Any]:
        parts = {"row": self.row, "changes": self.changes, "outcome": self.outcome}
        return dict(exports.json_ready(parts))

    def __str__(self) -> str:
        return self.contrast.sentence()

    def __repr__(self) -> str:
        return f"<Version {self.changes_text}>"


@dataclass(frozen=True, slots=True, repr=False)
class QueryResult(ABC):
    """The answer to a query. Printing it gives sentences.

    With a `doubt`, only a code or an empty cell gives what was sought, and nothing is proved.
    """

    scope: Scope
    _: KW_ONLY
    out_of_time: bool = False
    doubt: Doubt | None = None

    @property
    @abstractmethod
    def is_proved(self) -> bool:
        """Whether all that was asked is settled."""

    def headline(self) -> str:
        """Answer in a sentence."""
        scope = self.scope
        if scope.broken:
            return f"This row itself breaks {rules_text(scope.broken)}."
        if scope.false_premise:
            if scope.outcomes.are_scores:
                return scope.outcomes.already(scope.fact)
            return f"The model already says {scope.quoted(scope.fact)} for this row."
        return self._headline()

    def assurance(self) -> str:
        """Say what is proved and what is left open."""
        if self.scope.broken:
            return "Nothing was searched. Correct the row, or relax the rule."
        if self.scope.false_premise:
            return "Nothing was searched. Ask about another outcome."
        if self.doubt:
            return f"Nothing is proved. {self.doubt.blanks_sentence(self.scope.sought)}"
        return f"{self._assurance()} {self.scope.special.sentence()}".rstrip()

    @abstractmethod
    def details(self) -> list[str]:
        """Return the lines between the headline and the assurance."""

    def to_dict(self) -> dict[str, Any]:
        """Return the answer in JSON's own types."""
        scope = self.scope
        described = {
            "status": scope.false_premise or ("ok" if self._is_decided() else "undecided"),
            "fact": scope.fact,
            "foil": scope.foil,
            **self._parts(),
            "fixed": list(scope.fixed),
            "broken": list(map(str, scope.broken)),
            "sentence": self.headline(),
            **({"special": scope.special.to_dict()} if scope.special else {}),
            **({"doubt": self.doubt} if self.doubt else {}),
        }
        return dict(exports.json_ready(described))

    @abstractmethod
    def to_frame(self) -> pd.DataFrame:
        """Return what it shows, as a table."""

    @abstractmethod
    def _headline(self) -> str: ...

    @abstractmethod
    def _assurance(self) -> str: ...

    @abstractmethod
    def _is_decided(self) -> bool: ...

    @abstractmethod
    def _parts(self) -> dict[str, Any]: ...

    @property
    def _limit(self) -> str:
        return limit_text(self.scope.method, out_of_time=self.out_of_time)

    def __str__(self) -> str:
        return "\n".join([self.headline(), *self.details(), self.assurance()])

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.headline()}>"

    def _repr_html_(self) -> str:
        return "".join(map(exports.paragraph_html, str(self).splitlines()))


@dataclass(frozen=True, slots=True, repr=False, kw_only=True)
class YesOrNo(QueryResult):
    """`holds` is None when undecided. `vacuous` says that there is no way at all, if known."""

    holds: bool | None
    shown: tuple[Version, ...] = ()
    vacuous: bool | None = None

    @property
    def has_witness(self) -> bool:
        return bool(self.shown)

    @property
    def is_proved(self) -> bool:
        return self.holds is not None

    def to_frame(self) -> pd.DataFrame:
        """Return a line for each row that proves the answer."""
        return rows_frame(self.shown if self.has_witness else ())

    def _is_decided(self) -> bool:
        return self.is_proved

    def _assurance(self) -> str:
        if self.holds is None:
            return f"Nothing is proved. {self._limit}, so the answer may be either."
        if self.has_witness:
            return f"{self.scope.proved_by_what_is_shown}, which was checked on the model."
        doubt = " Whether there is any way at all was not settled." if self.vacuous is None else ""
        return f"{self.scope.proved}, for all values within the columns' ranges.{doubt}"


def rows_frame(versions: tuple[Version, ...]) -> pd.DataFrame:
    """Index whole rows by their labels, which could clash with a column's name."""
    outcomes = pd.Index([version.outcome for version in versions], name="outcome")
    return pd.DataFrame([dict(version.row) for version in versions], index=outcomes)
