"""What comparing two rows returns. All text is plain: escape it before showing it as markup."""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Literal

import pandas as pd

from ratherthan import exports
from ratherthan.errors import QuestionError
from ratherthan.questions.compare import rows_words as words
from ratherthan.questions.why.answer import Method, Verdict
from ratherthan.questions.why.tiers import Tiered
from ratherthan.rules import Rule
from ratherthan.wording import column_name, value_text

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
        return words.question(self, names)

    def headline(self, names: Names = ROW_NAMES) -> str:
        """Count the differences, and say which account for the outcomes."""
        return words.headline(self, names)

    def assurance(self) -> str:
        """Say what is proved and what is left open."""
        return words.assurance(self)

    def summary(self, names: Names = ROW_NAMES) -> str:
        """Write the whole comparison, as `print` does."""
        return words.summary(self, names)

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
        lines = [(d.name, d.actual_text, d.other_text, *words.tiers(d)) for d in self.decisive]
        headings = ("Column", *ROW_NAMES, "Copied into A", "Copied into B")
        paragraphs = (self.question(), self.headline(), self.assurance())
        table = exports.table_html(headings, lines) if lines else ""
        return "".join(map(exports.paragraph_html, paragraphs)) + table
