"""Put everything that an answer will show to the user's own model, mostly in one batch."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from ratherthan.models.classifier import Classifier
from ratherthan.questions.claims import Claim, is_collected
from ratherthan.rules.row import RowRules
from ratherthan.search.interface import Box, Change, Target, TippingPoint
from ratherthan.search.points import as_points
from ratherthan.tables.columns import plain
from ratherthan.tables.table import Row, Table

# Thousands of contrasts on a wide table would take gigabytes to encode at once.
CELLS_A_CALL = 250_000
MOST_EXTREME_COLUMNS = 32


class DisagreementError(Exception):
    """The model contradicted the search."""


def recheck(
    classifier: Classifier,
    table: Table,
    row: Row,
    fact: Any,
    target: Target,
    boxes: Sequence[Box],
    tips: Iterable[tuple[int, TippingPoint]],
    rules: RowRules | None = None,
    not_alone: Sequence[int] = (),
) -> list[Any]:
    """Check the row, each contrast with the ends of its ranges, and each witness.

    The columns `not_alone` are said not to work by themselves, so their extremes are tried too.
    Returns each contrast's label.

    Raises
    ------
    DisagreementError
        If any label is not what the search found, or the `rules` forbid what it found.
    """
    hitting = [box.change for box in boxes]
    for change, runs in boxes:
        for end in (0, -1):
            corner = tuple(int(each[end, end]) for each in runs)
            hitting += [Change(change.columns, corner)] if corner != change.positions else []
    missing = []
    for column, (contingency, position, _) in tips:
        missing.append(contingency)
        hitting.append(Change((*contingency.columns, column), (*contingency.positions, position)))
    points = as_points(table, [Change((), ()), *hitting, *missing])
    if rules and not rules.allows(points[1:]).all():
        raise DisagreementError
    if not_alone:
        extremes = table.extremes(not_alone[:MOST_EXTREME_COLUMNS])
        points = np.concatenate([points, extremes[rules.allows(extremes)] if rules else extremes])
    claim = Claim(classifier, table, row, rules, points, fact, target, len(hitting))
    if is_collected(claim):
        return [None if target.negated else target.label] * len(boxes)
    step = max(CELLS_A_CALL // points.shape[1], 1)
    parts = (claim._replace(points=points[low : low + step]) for low in range(0, len(points), step))
    labels = [label for part in parts for label in classifier.labels(part.frame()).tolist()]
    if not claim.holds(labels):
        raise DisagreementError
    return [plain(label) for label in labels[1 : len(boxes) + 1]]
