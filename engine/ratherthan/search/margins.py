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

    To get the foil, it must beat every rival (`need_all`). To get any label but the fact, one rival
    beating the fact is enough. `wins_ties` says for each margin whether exactly 0 wins it.
    """

    winners: Ints
    losers: Ints
    wins_ties: Bools
    need_all: bool


def margins_of(target: Target, classes: Sequence[Any], decision: Decision) -> Margins:
    """Set the target's class against each rival, with the library's own rule for ties."""
    named = classes.index(target.label)
    rivals = np.array([other for other in range(len(classes)) if other != named], dtype=np.int64)
    same = np.full(len(rivals), named, dtype=np.int64)
    winners, losers = (rivals, same) if target.negated else (same, rivals)
    wins_ties = (winners > losers) == decision.ties_to_last
    return Margins(winners, losers, wins_ties, not target.negated or len(rivals) == 1)


def leads_of(scores: Floats, target: Target, classes: Sequence[Any]) -> Floats:
    """Return, for each row of class scores, the best that is sought less the best that is not."""
    is_sought = np.array([*map(target.includes, classes)])
    return np.asarray(scores[:, is_sought].max(axis=1) - scores[:, ~is_sought].max(axis=1))
