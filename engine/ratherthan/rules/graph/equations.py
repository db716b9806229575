"""A column as a function of its causes. Values are a `Reader`'s codes, and arrays broadcast.

A row keeps its own remainder, so only the *shift* matters: what its causes now add, less what they
did. A number or an ordered category moves by that, to the nearest value of its domain. Unordered
categories have a shift each, and the row takes the one whose shift most exceeds its *gap*.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

import numpy as np

from ratherthan.arrays import Bools, Floats, Ints
from ratherthan.language.bounds import ValueBounds
from ratherthan.rules.graph.scales import Scale
from ratherthan.tables.columns import KEEP, Column
from ratherthan.wording import share_text

EquationKind = Literal["number", "order", "category"]

# Below this share of the variation explained, the causes say little about the column.
POOR_FIT = 0.1


@dataclass(frozen=True, slots=True, eq=False)
class Axis:
    """One column of the graph. `levels` has the code at each position, if it holds categories."""

    index: int
    column: Column
    scale: Scale
    levels: Floats | None

    def places(self, codes: Floats) -> Ints:
        """Return the nearest positions; KEEP for what is empty, a code, infinite or unknown."""
        if self.levels is not None:
            return places_among(self.levels, codes)
        is_quantity = np.isfinite(codes) & ~np.isin(codes, self.column.codes)
        return np.where(is_quantity, self.scale.nearest(np.where(is_quantity, codes, 0)), KEEP)

    def codes(self, positions: Ints) -> Floats:
        """Return the codes at positions."""
        return self.scale.numbers(positions) if self.levels is None else self.levels[positions]

    def quantities(self, codes: Floats) -> Floats:
        """Return NaN for a code, and for infinity the domain's finite end."""
        if np.isinf(codes).any():
            ends = self.scale.numbers(np.array([self.scale.first, self.scale.last]))
            codes = np.where(np.isinf(codes), np.clip(codes, *ends), codes)
        special = self.column.codes
        return np.where(np.isin(codes, special), np.nan, codes) if special else codes


@dataclass(frozen=True, slots=True, eq=False)
class Term:
    """What one cause adds. The last dimension has one entry, or one for each category it moves.

    `weights` has a row for each of the cause's `levels`; for a number, one row of slopes. `blank`
    is what an empty cell, a code or an unknown category adds.
    """

    axis: Axis
    levels: Floats | None
    weights: Floats
    blank: Floats

    def added(self, codes: Any) -> Floats:
        """Return what these values add."""
        codes = np.asarray(codes, dtype=float)
        if self.levels is not None:
            return np.vstack([self.weights, self.blank])[places_among(self.levels, codes)]
        numbers = self.axis.quantities(codes)[..., None]
        return np.where(np.isnan(numbers), self.blank, numbers * self.weights[0])

    def added_within(self, bounds: ValueBounds) -> tuple[Floats, Floats]:
        """Return the least and the most that values within bounds add."""
        low, high, may_be_empty = (np.asarray(each)[..., None] for each in bounds)
        least, most = self.added(bounds.low), self.added(bounds.high)
        least, most = np.minimum(least, most), np.maximum(least, most)
        options = [(may_be_empty, self.blank)]
        if self.levels is not None:
            pairs = zip(self.levels, self.weights, strict=True)
            options += [((low <= level) & (level <= high), added) for level, added in pairs]
        for is_possible, added in options:
            least = np.where(is_possible, np.minimum(least, added), least)
            most = np.where(is_possible, np.maximum(most, added), most)
        return least, most


@dataclass(frozen=True, eq=False, repr=False)
class Equation:
    """How `column` follows its `causes`, as fitted from the table.

    Its `kind` is "number" (dates too), "order" for ordered categories, or "category".
    """

    column: str
    kind: EquationKind
    axis: Axis
    terms: tuple[Term, ...]
    base: Floats  # a category that no fitted row has gets minus infinity
    label: str
    words: str
    measure_fit: Callable[[], float | None] = field(repr=False)

    @property
    def causes(self) -> tuple[str, ...]:
        return tuple(term.axis.column.name for term in self.terms)

    @cached_property
    def fit(self) -> float | None:
        """The share of the variation explained, on rows left out of a fit; None if too few."""
        return self.measure_fit()

    @property
    def is_poor(self) -> bool:
        """Whether the causes explain little, or the table is too small to tell."""
        return self.fit is None or self.fit < POOR_FIT

    def sentence(self) -> str:
        """Put the equation in words."""
        return self.words

    def fit_sentence(self) -> str:
        """Say how well it fits, with a warning if that is poorly."""
        if self.fit is None:
            return f"Too few rows to test the equation of {self.label}, so treat it with caution."
        share = f"{share_text(self.fit)} of the variation in {self.label} on held-out rows"
        if self.is_poor:
            return f"Poor fit: it explains only {share}, so treat what follows with caution."
        return f"It explains {share}."

    def to_dict(self) -> dict[str, Any]:
        described = {"causes": list(self.causes), "kind": self.kind, "fit": self.fit}
        return described | {"poor": self.is_poor, "sentence": self.words}

    def __str__(self) -> str:
        return f"{self.words} {self.fit_sentence()}"

    def __repr__(self) -> str:
        return f"<Equation {self.column} <- {', '.join(self.causes)}>"

    def start(self, own: Mapping[str, Any]) -> tuple[Ints, Floats]:
        """Return the position that stands for a row's own value, and what the shift is added to.

        The position is KEEP for a value that has no remainder, and so never follows.
        """
        codes = np.asarray(own[self.column], dtype=float)
        home = self.axis.places(codes)
        if self.kind != "category":
            number = np.where(home == KEEP, 0, codes) if self.kind == "number" else home * 1.0
            return home, np.asarray(number, dtype=float)[..., None]
        scores = self.base + sum(t.added(own[t.axis.column.name]) for t in self.terms)
        chances = np.exp(scores - scores.max(axis=-1, keepdims=True))
        chances = np.minimum(chances / chances.sum(axis=-1, keepdims=True), 1 - 1e-12)
        # Under Gumbel noise, this is how far a category trails the one that won, on average.
        with np.errstate(divide="ignore"):
            gaps = -np.log(chances) / (1 - chances)
        is_home = np.arange(len(self.base)) == home[..., None]
        return np.where(np.isinf(self.base[home]), KEEP, home), np.where(is_home, 0, -gaps)

    def value(
        self, own: Mapping[str, Any], new: Mapping[Any, Any], start: tuple[Ints, Floats]
    ) -> Floats:
        """Return the column's value, when its causes go from their `own` values to `new` ones."""
        (home, origin), shift = start, np.zeros(1)
        for term, name in zip(self.terms, self.causes, strict=True):
            if new[name] is not own[name]:
                shift = shift + (term.added(new[name]) - term.added(own[name]))
        if self.kind == "category":
            positions = (origin + shift).argmax(axis=-1)
        else:
            positions = self.axis.scale.nearest((origin + shift)[..., 0])
        stays = (positions == home) | (home == KEEP)
        return np.where(stays, own[self.column], self.axis.codes(positions))

    def bounds(
        self, own: Mapping[str, Any], new: Mapping[Any, Any], start: tuple[Ints, Floats]
    ) -> ValueBounds:
        """Bound `value` for one row whose value can follow. Causes that move have bounds."""
        (home, origin), low, high = start, np.zeros(1), np.zeros(1)
        for term, name in zip(self.terms, self.causes, strict=True):
            if isinstance(new[name], ValueBounds):
                (least, most), before = term.added_within(new[name]), term.added(own[name])
                low, high = low + (least - before), high + (most - before)
        low, high, axis = origin + low, origin + high, self.axis
        if self.kind == "category":
            return _among(axis, _may_win(low, high))
        ends = axis.scale.nearest(low[..., 0]), axis.scale.nearest(high[..., 0])
        if self.kind == "order":
            positions = np.arange(axis.column.size)
            return _among(
                axis, (ends[0][..., None] <= positions) & (positions <= ends[1][..., None])
            )
        first, last = (np.where(at == home, own[self.column], axis.codes(at)) for at in ends)
        return ValueBounds(first, last)


def places_among(levels: Floats, codes: Floats) -> Ints:
    """Return the place of each code among the levels, or KEEP."""
    if not len(levels):
        return np.full(np.shape(codes), KEEP)
    order = np.argsort(levels)
    found = order[np.minimum(levels[order].searchsorted(codes), len(levels) - 1)]
    return np.where(levels[found] == codes, found, KEEP)


def _may_win(low: Floats, high: Floats) -> Bools:
    """Say which categories may have the greatest score. A tie goes to the first."""
    surest = low.argmax(axis=-1)[..., None]
    floor = low.max(axis=-1, keepdims=True)
    return np.asarray(np.where(np.arange(low.shape[-1]) <= surest, high >= floor, high > floor))


def _among(axis: Axis, possible: Bools) -> ValueBounds:
    codes = np.where(possible, axis.codes(np.arange(axis.column.size)), np.nan)
    return ValueBounds(np.nanmin(codes, axis=-1), np.nanmax(codes, axis=-1))
