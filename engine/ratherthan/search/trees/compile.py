"""Push a pipeline through a model's thresholds, so that every split is on a user's column."""

from collections.abc import Callable, Iterator

import numpy as np

from ratherthan.arrays import Array, Bools, Floats, Ints
from ratherthan.models.forms import TreeEnsemble, UnreadableError
from ratherthan.search.trees.structures import COLUMN, CUT, LEFT, RIGHT, UNITS_IN_SCORE, Forest
from ratherthan.tables.columns import KEEP, Column

# Lines of positions, one for every column, to the features that the trees see.
Encode = Callable[[Ints], Floats]

# Encoded frames are dense, so wide ones are built a few rows at a time.
ENCODED_CELLS = 4_000_000


def compile_trees(
    trees: TreeEnsemble, sources: Ints, columns: list[Column], encode: Encode
) -> Forest:
    """Rewrite `trees` over cells. `sources` gives the column behind each encoded feature."""
    is_leaf = trees.feature < 0
    nodes = np.empty((len(is_leaf), 4), np.int32)
    nodes[:, COLUMN] = np.where(is_leaf, -1, sources[np.maximum(trees.feature, 0)])
    nodes[:, CUT] = np.cumsum(is_leaf) - 1
    nodes[:, LEFT], nodes[:, RIGHT] = trees.left, trees.right

    numeric = np.array([column.is_numeric for column in columns])
    splits = np.flatnonzero(~is_leaf)
    on_number = numeric[nodes[splits, COLUMN]]
    probe = _Probe(columns, encode, len(sources))
    starts = _cut_numbers(trees, splits[on_number], nodes, columns, probe)
    sides = _side_categories(trees, splits[~on_number], nodes, columns, probe)

    bounds = [
        np.append(starts[index], column.size) if column.is_numeric else np.arange(column.size + 1)
        for index, column in enumerate(columns)
    ]
    cells = list(zip(columns, bounds, strict=True))
    decision = trees.decision
    values = trees.values[is_leaf]
    greatest = np.maximum.reduceat(np.abs(trees.values).max(axis=1) * is_leaf, trees.roots).sum()
    greatest += np.abs(decision.base).max() * decision.divisor.max()
    return Forest(
        nodes=nodes,
        roots=trees.roots,
        depth=_depth(trees),
        sides=sides,
        values=values,
        base=decision.base,
        divisor=decision.divisor,
        ties_to_last=decision.ties_to_last,
        scale=float(UNITS_IN_SCORE / 2.0 ** np.ceil(np.log2(greatest or 1.0))),
        cell_count=np.array([len(bound) - 1 for bound in bounds], np.int64),
        first_cell=np.cumsum([0, *map(len, bounds[:-1])], dtype=np.int64),
        cell_start=np.concatenate(bounds).astype(np.int64),
        weight_before=np.concatenate([column.weight_below(bound) for column, bound in cells]),
        rank_low=np.concatenate([column.ranks(bound) for column, bound in cells]),
        rank_high=np.concatenate(
            [column.ranks(np.append(bound[1:] - 1, 0)) for column, bound in cells]
        ),
    )


class _Probe:
    """Asks the pipeline for single encoded values, all columns side by side in one frame."""

    def __init__(self, columns: list[Column], encode: Encode, width: int) -> None:
        self._filler = np.array([0 if column.size else KEEP for column in columns], np.int64)
        self._encode = encode
        self._rows = max(ENCODED_CELLS // max(width, len(columns)), 1)

    def __call__(self, columns: Ints, positions: Ints, features: Ints) -> Floats:
        """`columns` ascend."""
        lines = np.arange(len(columns)) - np.searchsorted(columns, columns)
        values = np.empty(len(columns))
        for begin in range(0, lines.max(initial=-1) + 1, self._rows):
            part = np.flatnonzero((lines >= begin) & (lines < begin + self._rows))
            points = np.tile(self._filler, (lines[part].max() + 1 - begin, 1))
            points[lines[part] - begin, columns[part]] = positions[part]
            values[part] = self._encode(points)[lines[part] - begin, features[part]]
        return values

    def whole_domains(self, sizes: Ints) -> Iterator[tuple[Ints, Floats]]:
        """Yield positions, and the encoded rows that have each in every column that is so large."""
        for begin in range(0, sizes.max(), self._rows):
            positions = np.arange(begin, min(begin + self._rows, sizes.max()))
            points = np.where(positions[:, None] < sizes, positions[:, None], self._filler)
            yield positions, self._encode(points)


def _distinct(trees: TreeEnsemble, splits: Ints, nodes: Array) -> tuple[Ints, Ints]:
    """Return one node for each distinct test, by column, and each split's place among them."""
    fields = (trees.empty_goes_left, trees.category_set, trees.threshold, trees.feature)
    keys = [field[splits] for field in (*fields, nodes[:, COLUMN])]
    order = np.lexsort(keys)
    is_new = np.arange(len(splits)) == 0
    for key in keys:
        is_new[1:] |= key[order[1:]] != key[order[:-1]]
    place = np.empty(len(splits), np.int64)
    place[order] = np.cumsum(is_new) - 1
    return splits[order[is_new]], place


def _cut_numbers(
    trees: TreeEnsemble, splits: Ints, nodes: Array, columns: list[Column], probe: _Probe
) -> list[Ints]:
    """Set each numeric split's CUT, and return the first position of each column's cells."""
    tests, place = _distinct(trees, splits, nodes)
    column, feature = nodes[tests, COLUMN].astype(np.int64), trees.feature[tests]
    size = np.array([each.size for each in columns], np.int64)[column]
    _, firsts, same = np.unique(column * (feature.max(initial=0) + 1) + feature, True, True)
    least = probe(column[firsts], np.zeros(len(firsts), np.int64), feature[firsts])[same]
    greatest = probe(column[firsts], size[firsts] - 1, feature[firsts])[same]
    if (least > greatest).any() or (trees.category_set[tests] >= 0).any():
        raise UnreadableError("its pipeline reorders a column's numbers")

    # Bisect for the first position that goes right. Scalers are straight lines, so trying the
    # two positions around the straight-line guess first nearly always ends the search.
    with np.errstate(all="ignore"):
        guess = (trees.threshold[tests] - least) / (greatest - least) * (size - 1)
    guess = np.floor(np.clip(np.nan_to_num(guess), -1, size)).astype(np.int64)
    last_left, first_right = np.full(len(tests), -1), size.copy()
    guesses = [guess, guess + 1, guess - 1, guess + 2]
    while (open_ := np.flatnonzero(first_right - last_left > 1)).size:
        trial = guesses.pop(0) if guesses else (last_left + first_right) // 2
        trial = np.clip(trial[open_], last_left[open_] + 1, first_right[open_] - 1)
        left = trees.goes_left(tests[open_], probe(column[open_], trial, feature[open_]))
        last_left[open_[left]], first_right[open_[~left]] = trial[left], trial[~left]

    starts, cuts = [], np.empty(len(tests), np.int64)
    for index, each in enumerate(columns):
        own = slice(*np.searchsorted(column, [index, index + 1]))
        starts.append(np.union1d([0], first_right[own][first_right[own] < each.size]))
        cuts[own] = np.searchsorted(starts[-1], first_right[own])
    nodes[splits, CUT] = cuts[place]
    return starts


def _side_categories(
    trees: TreeEnsemble, splits: Ints, nodes: Array, columns: list[Column], probe: _Probe
) -> Bools:
    """Set each categorical split's CUT, and return the sides to which it points."""
    tests, place = _distinct(trees, splits, nodes)
    column = nodes[tests, COLUMN].astype(np.int64)
    sizes = np.array([each.size for each in columns], np.int64)
    offsets = np.concatenate([[0], np.cumsum(sizes[column])])
    sides = np.zeros(offsets[-1], dtype=bool)
    tested = np.isin(np.arange(len(sizes)), column)
    for positions, encoded in probe.whole_domains(sizes * tested):
        test, line = np.nonzero(positions < sizes[column, None])
        left = trees.goes_left(tests[test], encoded[line, trees.feature[tests[test]]])
        sides[offsets[test] + positions[line]] = left
    nodes[splits, CUT] = ~offsets[place]
    return sides


def _depth(trees: TreeEnsemble) -> int:
    depth, level = 0, trees.roots
    while (level := level[trees.feature[level] >= 0]).size:
        depth, level = depth + 1, np.concatenate([trees.left[level], trees.right[level]])
    return depth
