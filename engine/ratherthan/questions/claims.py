"""What a search says that the model will answer. Many claims can be put to it in one call."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ratherthan.arrays import Ints
from ratherthan.errors import RatherThanError
from ratherthan.models.classifier import Classifier
from ratherthan.rules.row import RowRules
from ratherthan.search.interface import Target
from ratherthan.tables.columns import KEEP
from ratherthan.tables.table import Row, Table


class Claim(NamedTuple):
    """The first point gets `fact`, the next `hits` reach the target, and the rest miss it."""

    classifier: Classifier
    table: Table
    row: Row
    rules: RowRules | None
    points: Ints
    fact: Any
    target: Target
    hits: int

    def frame(self) -> pd.DataFrame:
        """Build the rows that the model is to see."""
        rules, points = self.rules, self.points
        return rules.frame(points) if rules else self.table.frame(points, self.row)

    def holds(self, labels: Sequence[Any]) -> bool:
        """Judge the model's labels for `frame`."""
        own, *rest = labels
        expected = [place < self.hits for place in range(len(rest))]
        return bool(own == self.fact) and list(map(self.target.includes, rest)) == expected


_collected: ContextVar[list[Claim] | None] = ContextVar("collected", default=None)


@contextmanager
def collecting() -> Iterator[list[Claim]]:
    """Gather the re-checks of the answers made inside, instead of running them.

    Such an answer may be used only if none of its claims is `refuted`. If it had no foil, its
    contrasts lack their `outcome`.
    """
    claims: list[Claim] = []
    token = _collected.set(claims)
    try:
        yield claims
    finally:
        _collected.reset(token)


def is_collected(claim: Claim) -> bool:
    """Hand a claim to whoever is `collecting`, and say whether anyone is."""
    if (claims := _collected.get()) is not None:
        claims.append(claim)
    return claims is not None


def refuted(claims: Sequence[Claim]) -> list[bool]:
    """Say which claims the model does not confirm. A call costs it far more than a row does."""
    alike: dict[object, list[tuple[list[int], pd.DataFrame]]] = {}
    for places, frame in _frames(claims):
        # Joining frames of different types would alter what the model sees.
        alike.setdefault((claims[places[0]].classifier, *frame.dtypes), []).append((places, frame))
    verdicts = [True] * len(claims)
    for parts in alike.values():
        places = [place for some, _ in parts for place in some]
        rows = pd.concat([frame for _, frame in parts], ignore_index=True)
        try:
            labels = iter(claims[places[0]].classifier.labels(rows).tolist())
        except RatherThanError:
            continue
        for place in places:
            claim = claims[place]
            verdicts[place] = not claim.holds(list(islice(labels, len(claim.points))))
    return verdicts


def _frames(claims: Sequence[Claim]) -> Iterator[tuple[list[int], pd.DataFrame]]:
    """Build one frame for the claims whose rows agree on the values that have no position."""
    alike: dict[object, list[int]] = {}
    for place, claim in enumerate(claims):
        if claim.rules and claim.rules.book.links:
            yield [place], claim.frame()
        else:
            outside = np.flatnonzero(claim.row.positions == KEEP).tolist()
            odd = ((index, repr(claim.row.values[index])) for index in outside)
            alike.setdefault((claim.classifier, claim.table, *odd), []).append(place)
    for places in alike.values():
        some = [claims[place] for place in places]
        points = [np.where(each.points == KEEP, each.row.positions, each.points) for each in some]
        yield places, some[0].table.frame(np.concatenate(points), some[0].row)
