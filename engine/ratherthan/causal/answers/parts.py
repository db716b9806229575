"""The single findings about a causal model."""

from __future__ import annotations

from collections.abc import Collection, Hashable, Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import TYPE_CHECKING, Any, Self, TypeVar

from ratherthan.causal import phrases as wording

if TYPE_CHECKING:
    from ratherthan.causal.situation import Situation

Events = Mapping[str, Any]


@dataclass(frozen=True, slots=True)
class Flip:
    """A witness: set these variables `instead` of their `actual` values, with others `held`."""

    actual: Events
    instead: Events
    held: Events
    situation: Situation = field(repr=False, compare=False)

    @property
    def size(self) -> int:
        """How many variables are changed or held."""
        return len(self.instead) + len(self.held)

    @property
    def world(self) -> dict[str, Any]:
        """Every variable's value in the hypothetical world. `situation.world` is the actual one."""
        return {**self.situation.world, **self.instead, **self.downstream}

    @property
    def downstream(self) -> dict[str, Any]:
        """The new values of the variables that change as a result."""
        changed = self.situation.after({**self.instead, **self.held}).maps[0]
        return {name: value for name, value in changed.items() if name not in self.instead}

    @property
    def labels(self) -> Mapping[str, str]:
        return self.situation.model.labels

    def to_dict(self) -> dict[str, Any]:
        return {"instead": dict(self.instead), "held": dict(self.held)}

    def __str__(self) -> str:
        return wording.supposition(self)


@dataclass(frozen=True, slots=True)
class Cause:
    """Variables at their `actual` values, with the witness of the actual cause behind them."""

    actual: Events
    witness: Flip

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(self.actual)

    @property
    def key(self) -> Hashable:
        """What tells this finding from others, whatever the witness."""
        return self.names

    def without(self, known: Collection[str]) -> Self:
        return replace(self, actual=_without(self.actual, known))

    def to_dict(self) -> dict[str, Any]:
        return {"actual": dict(self.actual), "witness": self.witness.to_dict()}

    def columns(self) -> dict[str, Events]:
        return {"actual": self.actual, "instead": self.witness.instead}

    def __str__(self) -> str:
        return f"Because {wording.events(self.actual, self.witness.labels)}."


@dataclass(frozen=True, slots=True)
class CausalContrast:
    """A change that gives the foil. Its `causal` variables belong to actual causes of the fact.

    In an explanation, `actual` and `instead` are only the part that is news; `witness` is whole.
    """

    actual: Events
    instead: Events
    causal: tuple[str, ...]
    witness: Flip

    @property
    def held(self) -> Events:
        return self.witness.held

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(self.actual)

    @property
    def key(self) -> Hashable:
        return tuple(self.instead.items())

    def without(self, known: Collection[str]) -> Self:
        """The causal variables that are not known."""
        names = tuple(name for name in self.causal if name not in known)
        actual, instead = ({name: each[name] for name in names} for each in self.columns().values())
        return replace(self, actual=actual, instead=instead, causal=names)

    def to_dict(self) -> dict[str, Any]:
        described = {key: dict(events) for key, events in self.columns().items()}
        causal, witness = list(self.causal), self.witness.to_dict()
        return {**described, "held": dict(self.held), "causal": causal, "witness": witness}

    def columns(self) -> dict[str, Events]:
        return {"actual": self.actual, "instead": self.instead}

    def __str__(self) -> str:
        return f"Because {wording.contrast(self.actual, self.instead, self.witness.labels)}."


@dataclass(frozen=True, slots=True)
class Difference:
    """Parts of a cause in each situation. A side that cites no cause has no witness."""

    actual: Events
    other: Events
    witness: Flip | None
    other_witness: Flip | None

    @property
    def names(self) -> tuple[str, ...]:
        return tuple({**self.actual, **self.other})

    @property
    def key(self) -> Hashable:
        return self.names

    def without(self, known: Collection[str]) -> Self:
        return replace(self, actual=_without(self.actual, known), other=_without(self.other, known))

    def to_dict(self) -> dict[str, Any]:
        witnesses = {"witness": self.witness, "other_witness": self.other_witness}
        described = {key: flip and flip.to_dict() for key, flip in witnesses.items()}
        return {"actual": dict(self.actual), "other": dict(self.other), **described}

    def columns(self) -> dict[str, Events]:
        return {"actual": self.actual, "other": self.other}

    def __str__(self) -> str:
        return f"Because {wording.difference(self)}."


@dataclass(frozen=True, slots=True)
class Responsibility:
    """Halpern's degree of responsibility, as `witness` shows it, and the most that it could be."""

    variable: str
    label: str
    value: Any
    degree: Fraction
    at_most: Fraction
    witness: Flip | None

    @property
    def names(self) -> tuple[str, ...]:
        return (self.variable,)

    def to_dict(self) -> dict[str, Any]:
        described = {key: values[self.variable] for key, values in self.columns().items()}
        witness = self.witness and self.witness.to_dict()
        return {"variable": self.variable, **described, "witness": witness}

    def columns(self) -> dict[str, Events]:
        values = {
            "actual": self.value,
            "degree": float(self.degree),
            "at_most": float(self.at_most),
        }
        return {key: {self.variable: value} for key, value in values.items()}

    def __str__(self) -> str:
        event = wording.events({self.variable: self.value}, {self.variable: self.label})
        span = f"between {self.degree} and " if self.degree != self.at_most else ""
        return f"That {event} has responsibility {span}{self.at_most}."


@dataclass(frozen=True, slots=True)
class CausalRule:
    """Part of an equation: these values of its parents force this value, whatever the rest."""

    condition: Events
    outcome: Events
    labels: Mapping[str, str] = field(repr=False, compare=False)

    def to_dict(self) -> dict[str, Any]:
        return {"if": dict(self.condition), "then": dict(self.outcome)}

    def __str__(self) -> str:
        start = (
            f"Whenever {wording.events(self.condition, self.labels)}"
            if self.condition
            else "Always"
        )
        return f"{start}, {wording.events(self.outcome, self.labels)}."


Finding = TypeVar("Finding", Cause, CausalContrast, Difference)


def _without(events: Events, known: Collection[str]) -> Events:
    return {name: value for name, value in events.items() if name not in known}
