"""Find the column that each of a LightGBM model's category lists belongs to.

A model keeps one list for each pandas category column, in the columns' order, but not whose each
is. Nor do its categorical features say: ordered categories have a list but are split as numbers,
and numbers can be declared categorical without one.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ratherthan.arrays import Floats
from ratherthan.tables.columns import plain

# Shares of a column's cells that differ by less than this are equal.
TOLERANCE = 1e-9


@dataclass(frozen=True, slots=True)
class TrainingRange:
    """The least and greatest number that a feature held in training."""

    least: float
    greatest: float
    is_categorical: bool

    @classmethod
    def of(cls, info: str) -> "TrainingRange | None":
        """Read an entry of `feature_infos`. A feature that was of no use has none."""
        if info == "none":
            return None
        numbers = [float(number) for number in info.strip("[]").split(":")]
        is_categorical = not info.startswith("[")
        return cls(0 if is_categorical else min(numbers), max(numbers), is_categorical)

    def could_be_codes(self, count: int) -> bool:
        """Say whether these may be the codes of a list of `count` categories."""
        ends = (self.least, self.greatest)
        return all(float(end).is_integer() and 0 <= end < count for end in ends)


class Pairing(NamedTuple):
    """Each list that has just one likeliest feature, and the features that may own the others."""

    lists: dict[int, list[Any]]
    doubtful: list[int]


def pair_lists(
    lists: Sequence[list[Any]],
    seen: Sequence[TrainingRange | None],
    columns: Mapping[int, "pd.Series[Any]"],
) -> Pairing:
    """Pair lists with features, in order, so that the fewest cells of `columns` are out of place.

    A feature whose column is not given counts as likelier if it is categorical.
    """
    costs = np.column_stack([_costs(lists, each, columns.get(i)) for i, each in enumerate(seen)])
    # The least cost of a whole pairing that gives each list to each feature.
    totals = _cheapest_before(costs) + costs + _cheapest_before(costs[::-1, ::-1])[::-1, ::-1]
    pairing = Pairing({}, [])
    for values, by_feature in zip(lists, totals, strict=True):
        owners = np.flatnonzero(by_feature <= by_feature.min() + TOLERANCE).tolist()
        if len(owners) == 1 and math.isfinite(by_feature.min()):
            pairing.lists[owners[0]] = values
        # It makes no difference if the values are their own codes, or the features are unused.
        elif values != list(range(len(values))) and any(seen[owner] for owner in owners):
            pairing.doubtful.extend(owner for owner in owners if owner not in pairing.doubtful)
    return pairing


def _cheapest_before(costs: Floats) -> Floats:
    """For each list and feature, return the least cost of the earlier lists on earlier features."""
    before = np.zeros(costs.shape)
    for row in range(1, len(costs)):
        least = np.minimum.accumulate(before[row - 1] + costs[row - 1])
        before[row] = np.append(np.inf, least[:-1])
    return before


def _costs(
    lists: Sequence[list[Any]], seen: TrainingRange | None, cells: "pd.Series[Any] | None"
) -> list[float]:
    """Say how much worse a feature fits with each list than as plain numbers."""
    fits = [seen is None or seen.could_be_codes(len(values)) for values in lists]
    if cells is None or not any(fits):
        cost = -0.5 if seen is not None and seen.is_categorical else 0.0
        return [cost if fit else math.inf for fit in fits]
    shares = [
        (_spelling(value), share) for value, share in cells.value_counts(normalize=True).items()
    ]
    least, greatest = (seen.least, seen.greatest) if seen else (-math.inf, math.inf)
    unlike_numbers = sum(
        share for value, share in shares if isinstance(value, str) or not least <= value <= greatest
    )
    if isinstance(cells.dtype, pd.CategoricalDtype):
        unlike_numbers += 1
    # Words that no list holds still need a list more than numbers do.
    word_bonus = 0.5 if any(isinstance(value, str) for value, _ in shares) else 0.0
    costs = []
    for values, fit in zip(lists, fits, strict=True):
        listed = set(map(_spelling, values))
        unlisted = sum(share for value, share in shares if value not in listed)
        costs.append(unlisted - unlike_numbers - word_bonus if fit else math.inf)
    return costs


def _spelling(value: Any) -> float | str:
    """Return a value in a form that ignores type and case, which may not be the model's yet."""
    try:
        return float(plain(value))
    except (TypeError, ValueError):
        return str(value).strip().casefold()
