"""Put everything that an answer will show to the user's own model, in as few calls as can be."""

import math
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ratherthan.arrays import Array, Ints
from ratherthan.errors import RatherThanError
from ratherthan.questions.question import DisagreementError, Question
from ratherthan.rules.row import RowRules
from ratherthan.search.interface import Box, Change, TippingPoint
from ratherthan.search.points import as_points
from ratherthan.tables.columns import KEEP, plain

# Thousands of contrasts on a wide table would take gigabytes to encode at once.
CELLS_A_CALL = 250_000
MOST_EXTREME_COLUMNS = 32


def recheck(
    question: Question,
    boxes: Sequence[Box] = (),
    tipping_points: Iterable[tuple[int, TippingPoint]] = (),
    rules: RowRules | None = None,
    not_alone: Sequence[int] = (),
) -> list[Any]:
    """Check the row, each contrast with the ends of its ranges, and each column's witness.

    The columns `not_alone` are said not to work by themselves, so their extremes are tried too.
    Returns each contrast's outcome.

    Raises
    ------
    DisagreementError
        If any label is not what the search found, or the `rules` forbid what it found.
    """
    table, hitting, missing = question.model.table, [box.change for box in boxes], []
    for change, runs in boxes:
        for end in (0, -1):
            corner = tuple(int(each[end, end]) for each in runs)
            hitting += [Change(change.columns, corner)] if corner != change.positions else []
    for column, (contingency, position, _) in tipping_points:
        missing.append(contingency)
        hitting.append(Change((*contingency.columns, column), (*contingency.positions, position)))
    points = as_points(table, [*hitting, *missing])
    if rules and not rules.allows(points).all():
        raise DisagreementError
    if not_alone:
        extremes = table.extremes(not_alone[:MOST_EXTREME_COLUMNS])
        points = np.concatenate([points, extremes[rules.allows(extremes)] if rules else extremes])
    return confirm(question, points, len(hitting), rules)[: len(boxes)]


def confirm(question: Question, points: Ints, hits: int, rules: RowRules | None) -> list[Any]:
    """Check the row's own label, that the first `hits` points hit, and that the rest miss.

    Returns the outcomes of those that hit, or raises `DisagreementError`.
    """
    points = np.concatenate([question.model.table.unchanged(), points])
    claim, target = Claim(question, rules, points, hits), question.target
    if (claims := _collected.get()) is not None:
        claims.append(claim)
        question.own_score[:] = [math.nan]
        return [None if target.negated or target.others else target.label] * hits
    step, classifier = max(CELLS_A_CALL // points.shape[1], 1), question.model.classifier
    parts = (claim._replace(points=points[low : low + step]) for low in range(0, len(points), step))
    outputs = np.concatenate([classifier.outputs(part.frame()) for part in parts])
    if not claim.holds(outputs):
        raise DisagreementError
    return [plain(output) for output in outputs[1 : hits + 1].tolist()]


class Claim(NamedTuple):
    """The first point gets the fact, the next `hits` reach the target, and the rest miss it."""

    question: Question
    rules: RowRules | None
    points: Ints
    hits: int

    def frame(self) -> pd.DataFrame:
        """Build the rows that the model is to see."""
        question, rules, points = self.question, self.rules, self.points
        return rules.frame(points) if rules else question.model.table.frame(points, question.row)

    def holds(self, outputs: Array) -> bool:
        """Judge the model's outputs for `frame`, and note the row's own score."""
        classifier = self.question.model.classifier
        if classifier.gives_scores:
            self.question.own_score[:] = outputs[:1].tolist()
        own, *rest = classifier.labels_of(outputs).tolist()
        expected = [place < self.hits for place in range(len(rest))]
        found = list(map(self.question.target.includes, rest))
        return bool(own == self.question.fact) and found == expected


_collected: ContextVar[list[Claim] | None] = ContextVar("collected", default=None)


@contextmanager
def collecting() -> Iterator[list[Claim]]:
    """Gather the re-checks of the answers made inside, instead of running them.

    Such an answer may be used only if none of its claims is `refuted`. Unless it had one label as
    its foil, its contrasts lack their `outcome`. Only then does the question have its `own_score`.
    """
    claims: list[Claim] = []
    token = _collected.set(claims)
    try:
        yield claims
    finally:
        _collected.reset(token)


def refuted(claims: Sequence[Claim]) -> list[bool]:
    """Say which claims the model does not confirm. A call costs it far more than a row does."""
    alike: dict[tuple[Any, ...], list[tuple[list[int], pd.DataFrame]]] = {}
    for places, frame in _frames(claims):
        # Joining frames of different types would alter what the model sees.
        classifier = claims[places[0]].question.model.classifier
        alike.setdefault((classifier, *frame.dtypes), []).append((places, frame))
    verdicts = [True] * len(claims)
    for (classifier, *_), parts in alike.items():
        rows = pd.concat([frame for _, frame in parts], ignore_index=True)
        try:
            outputs = classifier.outputs(rows)
        except RatherThanError:
            continue
        for place in (place for places, _ in parts for place in places):
            own, outputs = np.split(outputs, [len(claims[place].points)])
            verdicts[place] = not claims[place].holds(own)
    return verdicts


def _frames(claims: Sequence[Claim]) -> Iterator[tuple[list[int], pd.DataFrame]]:
    """Build one frame for the claims whose rows agree on the values that have no position."""
    alike: dict[object, list[int]] = {}
    for place, claim in enumerate(claims):
        model, row = claim.question.model, claim.question.row
        if claim.rules and claim.rules.book.followers:
            yield [place], claim.frame()
        else:
            outside = np.flatnonzero(row.positions == KEEP).tolist()
            odd = ((index, repr(row.values[index])) for index in outside)
            alike.setdefault((model.classifier, model.table, *odd), []).append(place)
    for places in alike.values():
        some, first = [claims[place] for place in places], claims[places[0]].question
        points = [np.where(c.points == KEEP, c.question.row.positions, c.points) for c in some]
        yield places, first.model.table.frame(np.concatenate(points), first.row)
