"""A line on a score parts the numbers into two bands, which serve as a regressor's labels."""

import math
from collections.abc import Callable
from typing import Any, Self

import numpy as np

from ratherthan.arrays import Array, Bools
from ratherthan.errors import QuestionError
from ratherthan.wording import is_number, value_text

# The two bands of a line, the lower first. The first pair has the line itself in the higher.
_RELATIONS = (("under", "at least"), ("at most", "over"))


class Band(str):
    """The numbers on one side of a line. `at_least` and `at_most` make one.

    It is its own words, so it goes into JSON, a rules file or a link as any other label does.

    Examples
    --------
    >>> band = Band("at least 700")
    >>> band.line, band.opposite, band.holds(700)
    (700.0, 'under 700', True)
    """

    line: float
    relation: str

    def __new__(cls, text: str) -> Self:
        relation, _, number = text.rpartition(" ")
        if not any(relation in pair for pair in _RELATIONS) or not math.isfinite(float(number)):
            raise ValueError(f"{text!r} is no band")
        band = super().__new__(cls, f"{relation} {value_text(float(number))}")
        band.relation, band.line = relation, float(number)
        return band

    @classmethod
    def read(cls, given: Any) -> Self | None:
        """Return the band that some words stand for, or None if they are anything else."""
        try:
            return cls(given) if isinstance(given, str) else None
        except ValueError:
            return None

    @property
    def sides(self) -> tuple["Band", "Band"]:
        """This band and its opposite, the lower first."""
        low, high = _RELATIONS[self.relation in _RELATIONS[1]]
        return Band(f"{low} {self.line!r}"), Band(f"{high} {self.line!r}")

    @property
    def is_high(self) -> bool:
        """Whether it holds the greater numbers."""
        return self.relation in ("at least", "over")

    @property
    def ties_are_high(self) -> bool:
        """Whether a number on the line belongs to the higher of the two sides."""
        return self.relation in _RELATIONS[0]

    @property
    def opposite(self) -> "Band":
        """All the other numbers."""
        return self.sides[not self.is_high]

    def moved_to(self, line: float) -> "Band":
        """Return the same side of another line."""
        return _band(self.relation, line)

    def are_high(self, numbers: Array) -> Bools:
        """Say which numbers lie on the higher side. The line is never rounded to their type."""
        numbers = np.asarray(numbers, np.float64)
        return numbers >= self.line if self.ties_are_high else numbers > self.line

    def holds(self, number: float) -> bool:
        """Say whether a number lies in the band."""
        return bool(self.are_high(np.asarray(number))) == self.is_high

    def worded(self, write: Callable[[float], str]) -> str:
        """Name the band with its line written another way, such as with a unit."""
        return f"{self.relation} {write(self.line)}"


def at_least(line: float) -> Band:
    """Ask about a score of `line` or more.

    Parameters
    ----------
    line
        A number in the model's own units.

    Returns
    -------
    Band
        A foil for a regressor, or for a function that gives numbers.

    Examples
    --------
    >>> from ratherthan import Explainer
    >>> points = Explainer(lambda rows: 600 + 8 * (rows.income - rows.debt), explainer.inputs)
    >>> points.why(0, rather_than=at_least(700)).question()
    'Why 640 rather than at least 700?'
    """
    return _band("at least", line)


def at_most(line: float) -> Band:
    """Ask about a score of `line` or less.

    Parameters
    ----------
    line
        A number in the model's own units.

    Returns
    -------
    Band
        A foil for a regressor, or for a function that gives numbers.

    Examples
    --------
    >>> from ratherthan import Explainer
    >>> burden = Explainer(lambda rows: rows.debt / rows.income, explainer.inputs)
    >>> burden.why(0, rather_than=at_most(0.5)).question()
    'Why 0.833 rather than at most 0.5?'
    """
    return _band("at most", line)


def _band(relation: str, line: Any) -> Band:
    if not is_number(line) or not abs(line) <= np.finfo(np.float64).max.item():
        raise QuestionError(f"A line is a finite number, not {line!r}.")
    return Band(f"{relation} {float(line)!r}")
