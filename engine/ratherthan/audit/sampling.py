"""Audit a random sample of each of several sets of rows, within one budget for them all."""

import time
from collections.abc import Sequence
from itertools import zip_longest
from typing import Any

import numpy as np
import pandas as pd

from ratherthan.arrays import Ints
from ratherthan.audit.decisions import Decisions
from ratherthan.audit.row_results import RowResult, RowSolver, by_label
from ratherthan.loaded_model import LoadedModel
from ratherthan.search.cancelling import check_cancelled

SAMPLE_ROWS = 100
# No row may take more of the budget than this.
ROW_SHARE = 0.1


def drawn_in_turns(sets: Sequence[Ints]) -> list[int]:
    """Draw from each set in turn, so that each has as many rows when the time is up."""
    random = np.random.default_rng(0)
    drawn = [random.permutation(places)[:SAMPLE_ROWS].tolist() for places in sets]
    return [place for turn in zip_longest(*drawn) for place in turn if place is not None]


def audit_first(
    decisions: Decisions,
    places: Sequence[int],
    budget: float,
    *,
    foil: Any = None,
    advised_by: LoadedModel | None = None,
) -> pd.DataFrame:
    """Return an audit's frame for as many of these rows as time allows, indexed by their places.

    With `advised_by`, that model is asked, and for advice too.
    """
    model, each = advised_by or decisions.model, budget * ROW_SHARE
    solver = RowSolver(model, foil, 1, each, advised_by is not None, decisions.new_rows)
    wanted, lines, left = decisions.places[list(places)].tolist(), list[RowResult](), budget
    while len(lines) < len(wanted) and left > 0:
        began, batch = time.monotonic(), wanted[len(lines) :]
        solved = solver.solve(batch, each)
        check_cancelled()
        lines += [solved[place] for place in batch[: len(solved)]]
        # A batch overruns by more than a row only to compile, which is no part of a budget.
        left -= min(time.monotonic() - began, 2 * each)
    frame = solver.frame(lines, np.array(wanted[: len(lines)], dtype=np.int64))
    return by_label(frame).set_axis(pd.Index(places[: len(lines)], dtype=np.int64))
