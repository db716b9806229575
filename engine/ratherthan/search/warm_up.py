"""Compile the kernels, or load them from the cache, before any budget starts to run."""

import time
from contextlib import closing
from typing import cast

import numpy as np

from ratherthan.search.deadline import Deadline
from ratherthan.search.interface import Box, BoxSearch, Change, Searcher, Target
from ratherthan.search.trees.many_changes.search import warm_up
from ratherthan.search.trees.search import TreeSearch
from ratherthan.tables.table import Row, Table

# Compiling happens inside the exercise's first calls, and must not trip its deadline.
A_DAY = 86_400.0


def exercise(searcher: Searcher, table: Table, *, boxes: bool = False) -> None:
    """Call every primitive once, on one column of one row. Only links need `boxes` judged."""
    if not searcher.columns:
        return
    positions = table.filled_sample[0]
    pairs = zip(table.columns, positions.tolist(), strict=True)
    row = Row(tuple(column.value(at) if column.size else None for column, at in pairs), positions)
    column = searcher.columns[0]
    change = Change((column,), (0,))
    with closing(Deadline(time.monotonic() + A_DAY)) as deadline:
        search = searcher.start(row, Target(searcher.label(row), negated=True), deadline)
        list(search.candidates(1, [column]))
        list(search.reach(np.array([[column]]), minimise_effort=True))
        search.lines([change], 0)
        search.widen([Box(change, (np.zeros((1, 2), np.int64),))], 0)
        list(search.best_contingencies(column, np.zeros((1, 0), np.int64), -1.0))
        search.hits(table.unchanged())
        if isinstance(search, TreeSearch):
            search.greedy_change([column])
            warm_up(search.forest, search.context, column, deadline)
        if boxes:
            cast("BoxSearch", search).judge(np.array([column]), np.zeros((1, 1, 2), np.int64))
