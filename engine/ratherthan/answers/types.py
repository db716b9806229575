"""What questions return. Values are built-in types in the user's own units; empty is None."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

Status = Literal["ok", "foil_true", "no_counterfactual", "undecided"]


@dataclass(frozen=True, slots=True)
class Interval:
    """Numbers from `low` to `high`, and whether each is the end of the column's domain."""

    low: float
    high: float
    from_least: bool
    to_greatest: bool


@dataclass(frozen=True, slots=True)
class Pair:
    """One column of a contrast. `also` holds `instead` and the other values that work."""

    column: str
    label: str
    actual: Any
    instead: Any
    also: Interval | tuple[Any, ...]


@dataclass(frozen=True, slots=True)
class Contrast:
    """Changes that together give `outcome`, as does every combination of their `also` values.

    `unlike` names columns whose values after the change no real row comes near to sharing.
    `minimal` says that no subset of the columns works, with any values.
    """

    pairs: tuple[Pair, ...]
    outcome: Any
    effort: float
    unlike: tuple[str, ...]
    minimal: bool


@dataclass(frozen=True, slots=True)
class Witness:
    """After `contingency` the foil is still missed; changing the column to `value` then gives it."""

    contingency: Mapping[str, Any]
    value: Any


@dataclass(frozen=True, slots=True)
class Score:
    """How responsible one value is: what witnesses show, and what could not be ruled out.

    `witness` shows `x_resp`, and `resp_witness` shows `resp`. They differ only where the
    smallest contingency is tipped by weightless values alone.
    """

    column: str
    label: str
    actual: Any
    x_resp: float
    x_resp_at_most: float
    resp: float
    resp_at_most: float
    counter: float
    needed: bool
    witness: Witness | None
    resp_witness: Witness | None


@dataclass(frozen=True, slots=True)
class Method:
    """Which search runs, and for the opaque one why, as in "the inside of SVC cannot be read"."""

    name: Literal["trees", "additive", "opaque"]
    reason: str | None = None


@dataclass(frozen=True, slots=True)
class Verdict:
    """The model's decision. `cut_off` applies to the second of two classes' probability."""

    label: Any
    probabilities: Mapping[Any, float] | None
    cut_off: float | None


@dataclass(frozen=True, slots=True)
class Answer:
    """Why `fact` rather than `foil`; a foil of None means any other label.

    Every contrast of up to `proved_to` changes is accounted for. `contrasts` come by size,
    then effort, and `scores` in the model's column order; only `why` has scores.
    """

    status: Status
    fact: Any
    foil: Any
    exact: bool
    max_changes: int
    proved_to: int
    out_of_time: bool
    contrasts: tuple[Contrast, ...]
    scores: Mapping[str, Score] | None
    method: Method
