"""Counts that keep their rows. A tally has one line for each part of each bar of a chart."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from ratherthan.arrays import Bools, Floats

# By x-Resp. The last takes all that are lower.
TIERS = (
    "decides alone",
    "with one other change",
    "with two other changes",
    "with more changes",
)
NOT_PROVED = "not proved"

# The bar's name in the table or the rules, its label, the part, and the rows that are in it.
Part = tuple[str, str, str, Bools]


def tally(parts: Iterable[Part], index: "pd.Index[Any]") -> pd.DataFrame:
    """Tabulate `name`, `label`, `part`, `count` and `rows`, which holds index labels."""
    lines = [
        (name, label, part, int(marked.sum()), index[marked]) for name, label, part, marked in parts
    ]
    frame = pd.DataFrame(lines, columns=["name", "label", "part", "count", "rows"])
    return frame.astype({"count": np.int64})


def tier_numbers(x_resp: Floats) -> Any:
    """Return the place in `TIERS` of each positive x-Resp."""
    return np.rint(1 / np.maximum(x_resp, 1 / len(TIERS))).astype(np.int64) - 1
