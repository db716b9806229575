"""Find the pairs of columns that are strongly related, as candidates for a causal arrow."""

from collections.abc import Collection, Hashable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ratherthan.arrays import Floats
from ratherthan.rules.book import RuleBook
from ratherthan.tables.dates import holds_dates
from ratherthan.tables.numeric import holds_numbers

FEWEST_ROWS, MOST_COLUMNS, MOST_CATEGORIES = 30, 100, 50
WEAKEST = 0.25


@dataclass(frozen=True, slots=True)
class RelatedPair:
    """Two columns, in the table's order, and a `strength` from 0 to 1."""

    first: str
    second: str
    strength: float


def related_pairs(book: RuleBook, left_out: Collection[Hashable]) -> tuple[RelatedPair, ...]:
    """Rank the pairs that the rules do not join, on a sample, less what chance would give.

    The strength is Spearman's correlation for two numbers, the correlation ratio of the ranks for
    a number and a category, and Cramér's V for two categories.
    """
    reader, rows = book.reader, book.table.sampled_rows
    if len(rows) < FEWEST_ROWS:
        return ()
    names = [*reader.index, *(str(key) for key in reader.others if key not in left_out)]
    bases = {name: _basis(book, name) for name in names[:MOST_COLUMNS]}
    usable = [name for name, basis in bases.items() if basis.shape[1]]
    joined = {frozenset(arrow) for arrow in book.rules.arrows}
    joined |= {frozenset((link.name, name)) for link in book.links for name in link.reads}
    pairs = []
    for at, first in enumerate(usable):
        for second in (name for name in usable[at + 1 :] if {first, name} not in joined):
            shared = bases[first].T @ bases[second]
            beyond_chance = max((shared**2).sum() - shared.size / (len(rows) - 1), 0)
            strength = round(float(np.sqrt(beyond_chance / min(shared.shape))), 2)
            if strength >= WEAKEST:
                pairs.append(RelatedPair(first, second, strength))
    return tuple(sorted(pairs, key=lambda pair: -pair.strength))


def _basis(book: RuleBook, name: str) -> Floats:
    """Return orthonormal vectors for a column's centred ranks, or for its categories."""
    reader = book.reader
    cells = reader.cells(name).iloc[book.table.sampled_rows]
    column = book.table.columns[reader.index[name]] if name in reader.index else None
    if column.is_numeric if column else holds_numbers(cells) or holds_dates(cells):
        ranks = cells.mask(cells.isin(column.codes if column else ())).rank().astype(float)
        features = ranks.fillna(ranks.mean()).fillna(0).to_numpy()[:, None]
    else:
        places, categories = pd.factorize(cells.astype(str), use_na_sentinel=False)
        count = len(categories) if len(categories) <= MOST_CATEGORIES else 1
        features = (places[:, None] == np.arange(1, count)) * 1.0
    vectors, sizes, _ = np.linalg.svd(features - features.mean(axis=0), full_matrices=False)
    return np.asarray(vectors[:, sizes > 1e-6])
