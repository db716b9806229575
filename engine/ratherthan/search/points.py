"""Read lines of positions, one for every column, as changes."""

import numpy as np

from ratherthan.arrays import Ints
from ratherthan.search.protocol import Change
from ratherthan.tables.columns import KEEP


def changes_at(points: Ints) -> list[Change]:
    """Return the change that each point makes."""
    return [
        Change(tuple(np.flatnonzero(point != KEEP).tolist()), tuple(point[point != KEEP].tolist()))
        for point in points
    ]
