"""Share out the difference between two rows among their columns, by sampled Shapley values.

One row is turned into the other, a column at a time in a random order. Each column is credited
with the change that it makes, so a pair's credits add up to its whole difference.
"""

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd

from ratherthan.arrays import Floats, Ints
from ratherthan.audit.decisions import Decisions

# The model is asked about this many rows, unless that makes too few or too many pairs.
ROWS_ASKED, FEWEST_PAIRS, MOST_PAIRS = 120_000, 2_000, 10_000


class Pairs:
    """Random pairs of a row from each of two sets, by their places. `drawn` holds those in use."""

    def __init__(self, starts: Ints, ends: Ints, names: Sequence[str]) -> None:
        random, width = np.random.default_rng(0), len(names)
        count = int(np.clip(ROWS_ASKED // width, FEWEST_PAIRS, MOST_PAIRS))
        self.names = list(names)
        self.drawn = [random.permutation(places)[:count] for places in (starts, ends)]
        # Each drawn row is in as many pairs as any other of its set, give or take one.
        self._sides = [random.permutation(np.arange(count) % len(rows)) for rows in self.drawn]
        self._orders = random.permuted(np.tile(np.arange(width), (count, 1)), axis=1)

    def credits(self, decisions: Decisions, value: Callable[[pd.DataFrame], Floats]) -> Floats:
        """Return the change in the `value` of a model's input, for each pair and each name."""
        places = [rows[side] for rows, side in zip(self.drawn, self._sides, strict=True)]
        inputs, pairs = decisions.inputs.iloc[np.concatenate(places)], np.arange(len(places[0]))
        columns = [(key, cells, self.names.index(str(key))) for key, cells in inputs.items()]
        sources, credits = np.tile(pairs[:, None], len(self.names)), np.zeros(self._orders.shape)
        before = value(inputs.iloc[pairs])
        for turn in self._orders.T:
            sources[pairs, turn] += len(pairs)
            mixed = {
                key: pd.Series(cells.array.take(sources[:, at]), dtype=cells.dtype)
                for key, cells, at in columns
            }
            after = value(pd.DataFrame(mixed))
            credits[pairs, turn], before = after - before, after
        return credits

    def estimates(self, credits: Floats) -> list[tuple[str, float, float]]:
        """Return each name with its mean credit, and the standard error of that.

        Pairs that share a row are not independent, so the error is taken over each set's rows.
        """
        means = [pd.DataFrame(credits).groupby(side).mean() for side in self._sides]
        errors = np.sqrt(sum(each.var().fillna(0).to_numpy() / len(each) for each in means))
        return list(zip(self.names, credits.mean(axis=0).tolist(), errors.tolist(), strict=True))
