"""Comparisons by brute force, on the model's label for every mixture and every version of a row."""

from itertools import combinations, compress, product

import numpy as np
import pandas as pd

from engine.oracles.reference import Truth, _typed


def subsets(items):
    return [chosen for size in range(len(items) + 1) for chosen in combinations(items, size)]


def plain_row(data, row):
    values = row if isinstance(row, dict) else data.iloc[[row]].to_dict("records")[0]
    return {key: None if pd.isna(values[key]) else values[key] for key in data}


def mixture_frame(data, row, other, sets):
    """Build `row` with each set of columns copied from `other`."""
    return pd.DataFrame(
        {
            key: _typed([row[key], other[key]], data[key])
            .take([int(key in chosen) for chosen in sets])
            .reset_index(drop=True)
            for key in data
        }
    )


class Direction:
    """The decisive sets and x-Resp scores of copying `other`'s values into `row`."""

    def __init__(self, predict, data, row, other, categorical, laws):
        self.differing = [key for key in data if row[key] != other[key]]
        sets = subsets(self.differing)
        frame = mixture_frame(data, row, other, sets)
        goal = np.asarray(predict(frame.tail(1)))[0]
        moved = {key: np.array([key in chosen for chosen in sets]) for key in data}
        allowed = laws.apply(frame, moved, row)
        for key, values in laws.domains.items():
            is_number = key not in categorical and other[key] is not None
            inside = values[0] <= other[key] <= values[-1] if is_number else other[key] in values
            allowed &= inside | ~moved[key]
        sets, frame = list(compress(sets, allowed)), frame[allowed]
        hits = dict(zip(sets, np.asarray(predict(frame)) == goal, strict=True))
        self.sets = []
        for chosen in sets:
            if hits[chosen] and not any(set(smaller) < set(chosen) for smaller in self.sets):
                self.sets.append(chosen)
        self.x_resp = dict.fromkeys(self.differing, 0.0)
        for chosen in reversed(sets):
            for key in chosen if hits[chosen] else ():
                if not hits.get(tuple(each for each in chosen if each != key), True):
                    self.x_resp[key] = 1 / len(chosen)


def actual_causes(grid, largest=None):
    return [cause for cause in Truth(grid).minimal_sets if len(cause) <= (largest or len(cause))]


def pairs(causes, other_causes, row, other):
    """Definitions 2 and 3: the columns of each maximal pair."""
    cited = {
        frozenset(key for key in first if key in second and row[key] != other[key])
        | {key for key in first if key not in other}
        | {key for key in second if key not in row}
        for first, second in product([(), *causes], [(), *other_causes])
    }
    return {pair for pair in cited if pair and not any(pair < larger for larger in cited)}


def forces(grid, columns):
    """Say whether the row's values in these columns leave only its own label."""
    held = tuple(axis.own if axis.name in columns else slice(None) for axis in grid.axes)
    return bool((grid.codes[held] == grid.codes[grid.own]).all())
