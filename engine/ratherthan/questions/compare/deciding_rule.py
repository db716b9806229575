"""Find a subset-minimal set of a row's values that forces its label, whatever the others are."""

import time
from collections.abc import Mapping
from contextlib import closing, suppress

import numpy as np

from ratherthan.questions.compare.models_result import DecidingRule
from ratherthan.questions.recheck import DisagreementError
from ratherthan.questions.why.explain import Subject
from ratherthan.search.deadline import Deadline, OutOfTimeError
from ratherthan.search.forcing import can_hit
from ratherthan.search.interface import Search, Target
from ratherthan.tables.columns import KEEP
from ratherthan.tables.table import Row, Table

SEARCH_END = 0.9
TRIAL_ROWS, CHECKED_ROWS = 600, 200
# One column may take the time of this many, as most are settled at once.
GREED = 2


def deciding_rule(
    subject: Subject, labels: Mapping[str, str], row: Row, ends_at: float
) -> DecidingRule:
    """Let go of one value after another, for as long as the label provably stays.

    Raises
    ------
    DisagreementError
        If the user's model contradicts the search.
    """
    searcher, table, began = subject.plain, subject.table, time.monotonic()
    stops_at = began + SEARCH_END * (ends_at - began)
    fact = searcher.label(row)
    free: list[int] = []
    unsettled = list(searcher.columns)
    with closing(Deadline(stops_at)) as deadline, suppress(OutOfTimeError):
        search = searcher.start(row, Target(fact, negated=True), deadline)
        unsettled = _weakest_first(search, table, unsettled)
        # Once more columns are free, a value that was in doubt is quicker to show needed.
        for _ in range(2):
            for done, column in enumerate(queue := list(unsettled)):
                now = time.monotonic()
                deadline.postpone(now + (stops_at - now) * min(GREED / (len(queue) - done), 1))
                with suppress(OutOfTimeError):
                    escapes = can_hit(search, table, row, [*free, column], deadline)
                    if escapes is not None:
                        unsettled.remove(column)
                        free += [] if escapes else [column]
    held = [column for column in searcher.columns if column not in free]

    points = table.sample[:: 1 + len(table.sample) // CHECKED_ROWS].copy()
    points[0], points[:, held] = KEEP, KEEP
    if (subject.classifier.labels(table.frame(points, row)) != fact).any():
        raise DisagreementError
    values = {table.columns[column].name: row.values[column] for column in held}
    return DecidingRule(fact, values, {name: labels[name] for name in values}, not unsettled)


def _weakest_first(search: Search, table: Table, columns: list[int]) -> list[int]:
    """Order columns by how often changing them goes with another label. It keeps rules short."""
    random = np.random.default_rng(0)
    shape = (TRIAL_ROWS, len(table.columns))
    changed = random.random(shape) < random.random((TRIAL_ROWS, 1))
    real = table.sample[random.integers(len(table.sample), size=TRIAL_ROWS)]
    hits = search.hits(np.where(changed, real, KEEP))
    strength = (hits - hits.mean()) @ (changed - changed.mean(axis=1, keepdims=True))
    return sorted(columns, key=strength.__getitem__)
