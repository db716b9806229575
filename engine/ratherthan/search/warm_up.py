"""Compile the kernels, or load them from the cache, before any budget starts to run."""

import time
from collections.abc import Callable
from contextlib import closing
from typing import cast

import numpy as np
import pandas as pd

from ratherthan.models.classifier import Classifier
from ratherthan.search.choose import choose_search
from ratherthan.search.deadline import Deadline
from ratherthan.search.protocol import Box, BoxSearch, Change, Searcher, Target
from ratherthan.tables.table import Row, Table

Report = Callable[[int, int, str], None]

# Compiling happens inside the exercise's first calls, and must not trip its deadline.
A_DAY = 86_400.0
STEPS = 5


def warm_up(report: Report) -> None:
    """Ready the tree search, calling `report(done, total, text)` before each step."""
    from sklearn.tree import DecisionTreeClassifier

    data = pd.DataFrame({"x": [0, 1]})
    classifier = Classifier(DecisionTreeClassifier().fit(data, data["x"]), ["x"], None, None)
    table = Table(data, categorical={}, weights={})
    report(0, STEPS, "Compiling the model reader")
    exercise(choose_search(classifier, table)[0], table, report)


def exercise(
    searcher: Searcher, table: Table, report: Report | None = None, *, boxes: bool = False
) -> None:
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
        steps: dict[str, Callable[[], object]] = {
            "sets of columns": lambda: list(search.candidates(1, [column])),
            "contrasts": lambda: list(search.reach(np.array([[column]]), thrifty=True)),
            "ranges": lambda: (
                search.lines([change], 0),
                search.widen([Box(change, (np.zeros((1, 2), np.int64),))], 0),
            ),
            "responsibility": lambda: list(search.tips(column, np.zeros((1, 0), np.int64), -1.0)),
        }
        for done, (name, step) in enumerate(steps.items(), start=STEPS - len(steps)):
            if report:
                report(done, STEPS, f"Compiling the search for {name}")
            step()
        search.hits(table.unchanged())
        if boxes:
            cast("BoxSearch", search).judge(np.array([column]), np.zeros((1, 1, 2), np.int64))
