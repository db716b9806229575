"""What a search says that the model will answer. Many claims can be put to it in one call."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from itertools import islice
from typing import Any, NamedTuple

import pandas as pd

from ratherthan.errors import RatherThanError
from ratherthan.models.classifier import Classifier
from ratherthan.search.protocol import Target


class Claim(NamedTuple):
    """The first row gets `fact`, the next `hits` rows reach the target, and the rest miss it."""

    classifier: Classifier
    frame: pd.DataFrame
    fact: Any
    target: Target
    hits: int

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
    alike: dict[object, list[int]] = {}
    for place, claim in enumerate(claims):
        # Joining frames of different types would alter what the model sees.
        alike.setdefault((claim.classifier, *claim.frame.dtypes), []).append(place)
    verdicts = [True] * len(claims)
    for places in alike.values():
        rows = pd.concat([claims[place].frame for place in places], ignore_index=True)
        try:
            labels = iter(claims[places[0]].classifier.labels(rows).tolist())
        except RatherThanError:
            continue
        for place in places:
            claim = claims[place]
            verdicts[place] = not claim.holds(list(islice(labels, len(claim.frame))))
    return verdicts
