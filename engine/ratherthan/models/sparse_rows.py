"""Make sparse rows dense without changing the branches that a model's trees take for them."""

from functools import cache
from typing import Any

import numpy as np

from ratherthan.arrays import Floats

# To XGBoost an absent cell is empty, but a stored zero is 0. Once the input is dense, 0 stands for
# the first and this for the second: no split lies between them, so the order of values holds.
STORED_ZERO = np.finfo(np.float32).tiny


def with_stored_zeros(rows: Any, missing: float) -> Floats:
    """Return sparse rows as dense ones in which only an empty cell is 0."""
    stored = rows.tocsr().astype(np.float64)
    if missing != 0:
        stored.data[stored.data.astype(np.float32) == 0] = STORED_ZERO
    return np.asarray(stored.toarray())


def with_sparse_blanks(rows: Any) -> Floats:
    """Return sparse rows as dense ones that an IsolationForest sends the same way."""
    dense: Floats = rows.toarray().astype(np.float64)
    blanks = np.isnan(dense)
    if blanks.any() and _sparse_blanks_go_right():
        dense[blanks] = np.inf
    return dense


@cache
def _sparse_blanks_go_right() -> bool:
    """Some versions ignore `missing_go_to_left` in sparse input."""
    from scipy.sparse import csr_matrix
    from sklearn.tree import DecisionTreeClassifier

    tree = DecisionTreeClassifier().fit([[0], [1], [np.nan]], [0, 1, 0]).tree_
    (leaf,) = tree.apply(csr_matrix([[np.nan]], dtype=np.float32))
    return bool(leaf == tree.children_right[0])
