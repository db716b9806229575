"""What queries return. In their sentences a counterfactual is a "way" to get the foil."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any, Literal

import pandas as pd

from ratherthan import exports
from ratherthan.questions.query import query_words
from ratherthan.questions.why.answer import Contrast, Method, Pair
from ratherthan.rules import Rule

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
        return f"<Version {query_words.changes_text(self)}>"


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
        return query_words.role(self)

    def headline(self) -> str:
        return query_words.finding_headline(self)

    def assurance(self) -> str:
        return query_words.finding_assurance(self, self.has_witness)

    def details(self) -> list[str]:
        return [f"{query_words.role(self)}: {version}" for version in self.shown]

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
        return query_words.twins_headline(self)

    def assurance(self) -> str:
        return query_words.finding_assurance(self, bool(self.shown))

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
        return query_words.listing_headline(self)

    def assurance(self) -> str:
        return query_words.listing_assurance(self)

    def details(self) -> list[str]:
        return [f"  {query_words.changes_text(version)}" for version in self.versions]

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
        return query_words.contingencies_headline(self)

    def assurance(self) -> str:
        return query_words.contingencies_assurance(self)

    def details(self) -> list[str]:
        return query_words.contingency_lines(self)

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
