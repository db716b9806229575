"""Express a target as margins, the differences between class scores that must be positive."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ratherthan.arrays import Bools, Floats, Ints
from ratherthan.models.forms import Decision
from ratherthan.search.interface import Target


@dataclass(frozen=True, slots=True)
class Margins:
    """Each margin is a winning class's score less a losing class's.

    A label that is sought must beat every one that is not. So each has a *group* of `rivals`
    neighbouring margins, and a hit wins all those of some group. `wins_ties` says for each margin
    whether exactly 0 wins it.
    """

    winners: Ints
    losers: Ints
    wins_ties: Bools
    rivals: int


def margins_of(target: Target, classes: Sequence[Any], decision: Decision) -> Margins:
    """Set each of the target's classes against each rival, with the library's own rule for ties."""
    is_sought = np.array([*map(target.includes, classes)])
    sought, rivals = np.flatnonzero(is_sought), np.flatnonzero(~is_sought)
    winners, losers = np.repeat(sought, len(rivals)), np.tile(rivals, len(sought))
    wins_ties = (winners > losers) == decision.ties_to_last
    return Margins(winners, losers, wins_ties, len(rivals))


def hit(won: Bools, rivals: int) -> Bools:
    """Say where all the margins of some group are won. The first axis runs over the margins."""
    return np.asarray(
        won.reshape(len(won) // rivals, rivals, *won.shape[1:]).all(axis=1).any(axis=0)
    )


def leads_of(scores: Floats, target: Target, classes: Sequence[Any]) -> Floats:
    """Return, for each row of class scores, the best that is sought less the best that is not."""
    is_sought = np.array([*map(target.includes, classes)])
    return np.asarray(scores[:, is_sought].max(axis=1) - scores[:, ~is_sought].max(axis=1))
