"""Leaves what the listener already knows out of a list of causes."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from ratherthan.causal import news

TRIMMED = "Known values are left out, and so is whatever adds nothing new."
NOTHING_NEW = "Nothing new is left: every value in this list is known already."


class TrimmedCauses(NamedTuple):
    """The indices of the causes to list, the columns to leave out of them, and a note on that."""

    indices: list[int]
    hidden: frozenset[str] = frozenset()
    note: str = ""

    def left_of(self, causes: Sequence[Sequence[str]]) -> list[list[str]]:
        """Return what is left of the causes to list."""
        return [[name for name in causes[at] if name not in self.hidden] for at in self.indices]


def trim(causes: Sequence[Collection[str]], known: Collection[str]) -> TrimmedCauses:
    """Trim causes by the known columns. If nothing is left, offer them whole."""
    hidden, everything = frozenset(known), [*range(len(causes))]
    if all(hidden.isdisjoint(cause) for cause in causes):
        return TrimmedCauses(everything)
    if left := news(causes, hidden):
        return TrimmedCauses([each.place for each in left], hidden, TRIMMED)
    return TrimmedCauses(everything, note=NOTHING_NEW)
