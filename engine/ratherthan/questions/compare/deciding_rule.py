"""Find a subset-minimal set of a row's values that forces its label, whatever the others are."""

from contextlib import closing, suppress

import numpy as np

from ratherthan.questions.compare.models_result import DecidingRule
from ratherthan.questions.question import Question, share_until
from ratherthan.questions.recheck import confirm
from ratherthan.search.deadline import Deadline, OutOfTimeError
from ratherthan.search.interface import Search, Target
from ratherthan.tables.columns import KEEP
from ratherthan.tables.table import Table

RULE_END = 0.9  # the share of the budget by which the search must stop
TRIAL_ROWS, CHECKED_ROWS = 600, 200
# One column may take the time of this many, as most are settled at once.
TURNS = 2


def deciding_rule(question: Question, ends_at: float) -> DecidingRule:
    """Let go of one value after another, for as long as the label provably stays.

    The question has no foil of the user's, and the rules play no part.
    """
    model, row, stops_at = question.model, question.row, share_until(ends_at, RULE_END)
    searcher, table = model.searcher, model.table
    free: list[int] = []
    unsettled = list(searcher.columns)
    with closing(Deadline(stops_at)) as deadline, suppress(OutOfTimeError):
        search = searcher.start(row, Target(question.fact, negated=True), deadline)
        unsettled = _weakest_first(search, table, unsettled)
        # Once more columns are free, a value that was in doubt is quicker to show needed.
        for _ in range(2):
            for done, column in enumerate(queue := list(unsettled)):
                deadline.postpone(share_until(stops_at, min(TURNS / (len(queue) - done), 1)))
                with suppress(OutOfTimeError):
                    escapes = search.can_hit([*free, column])
                    if escapes is not None:
                        unsettled.remove(column)
                        free += [] if escapes else [column]
    held = [column for column in searcher.columns if column not in free]

    points = table.sample[:: 1 + len(table.sample) // CHECKED_ROWS].copy()
    points[:, held] = KEEP
    confirm(question, points[1:], hits=0, rules=None)
    values = {table.columns[column].name: row.values[column] for column in held}
    labels = {name: model.labels[name] for name in values}
    return DecidingRule(question.fact, values, labels, not unsettled, model.outcomes, model.special)


def _weakest_first(search: Search, table: Table, columns: list[int]) -> list[int]:
    """Order columns by how often changing them goes with another label. It keeps rules short."""
    random = np.random.default_rng(0)
    shape = (TRIAL_ROWS, len(table.columns))
    changed = random.random(shape) < random.random((TRIAL_ROWS, 1))
    real = table.sample[random.integers(len(table.sample), size=TRIAL_ROWS)]
    hits = search.hits(np.where(changed, real, KEEP))
    strength = (hits - hits.mean()) @ (changed - changed.mean(axis=1, keepdims=True))
    return sorted(columns, key=strength.__getitem__)
