"""An encoded feature, and how it follows the user's column."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from typing import Any


class Shape(IntEnum):
    """How a feature moves as its column's number rises, by the definitions of the steps."""

    STRAIGHT = 0
    MONOTONE = 1  # rising or falling
    # Together, a column's binned features take a few values, each on one interval.
    BINNED = 2
    ANY = 3


@dataclass(frozen=True, slots=True)
class Feature:
    """An encoded feature, as a function of one of the user's columns.

    `is_raw` means that no step has changed its values. `markers` are the numbers that an imputer
    replaces, or at which a binning jumps; `shape` holds on either side of each.
    """

    column: int
    is_raw: bool = True
    shape: Shape = Shape.STRAIGHT
    markers: tuple[float, ...] = ()
    may_be_undefined: bool = False  # as the logarithm of a negative number is
    may_be_sparse: bool = False
    imputed: tuple[Any, ...] = ()  # the column's values that an imputer replaced; None is a blank
    is_narrow: bool = False  # the column's own values are first rounded to float32

    def through(self, shape: Shape) -> "Feature":
        """Return this feature after a step of that shape."""
        if self.shape == Shape.BINNED and shape != Shape.STRAIGHT:
            shape = Shape.ANY  # the step may give two bins one value
        return replace(self, is_raw=False, shape=max(self.shape, shape))


# Stands in for a feature that may follow several columns, so that those beside it keep their index.
MIXED = Feature(-1, is_raw=False, shape=Shape.ANY)


def chosen(features: Sequence[Feature], indices: Iterable[int]) -> list[Feature]:
    """Keep some features. Bins that lose a sibling may no longer tell their intervals apart."""
    kept = list(indices)
    lost = (features[index] for index in set(range(len(features))).difference(kept))
    broken = {feature.column for feature in lost if feature.shape == Shape.BINNED}
    return [
        each.through(Shape.ANY) if each.shape == Shape.BINNED and each.column in broken else each
        for each in map(features.__getitem__, kept)
    ]


def repeated(features: Sequence[Feature], widths: Iterable[int]) -> list[Feature]:
    """Give each feature as many outputs as its width."""
    return [each for each, width in zip(features, widths, strict=True) for _ in range(width)]
