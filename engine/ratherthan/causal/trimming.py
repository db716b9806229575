"""From causes to explanations: leave out what is known, in a causal model or about a classifier."""

import math
from collections.abc import Collection, Hashable, Iterable
from dataclasses import dataclass, replace
from typing import Protocol, Self, TypeVar

from ratherthan.causal.questions.bifactual import drop_nested


class Trimmable(Protocol):
    @property
    def names(self) -> tuple[str, ...]: ...

    @property
    def key(self) -> Hashable: ...

    def without(self, known: Collection[str]) -> Self: ...


_Cause = TypeVar("_Cause", bound=Trimmable)


@dataclass(frozen=True, slots=True)
class News:
    """The columns that are left of the cause at this `place` in its list."""

    place: int
    names: tuple[str, ...]

    @property
    def key(self) -> Hashable:
        return frozenset(self.names)

    def without(self, known: Collection[str]) -> Self:
        return replace(self, names=tuple(name for name in self.names if name not in known))


def trim(
    causes: Iterable[_Cause], known: Collection[str], ends_at: float = math.inf
) -> tuple[list[_Cause], bool]:
    """Delete known variables, then drop what is empty, repeated or a superset of another.

    Return what is left, smallest first, and whether all of it was judged in the time.
    """
    parts: dict[Hashable, _Cause] = {}
    for cause in causes:
        if (part := cause.without(known)).names:
            parts.setdefault(part.key, part)
    sets = sorted({frozenset(part.names) for part in parts.values()}, key=len)
    least, is_whole = drop_nested(sets, frozenset.__gt__, ends_at)
    kept = set(least)
    left = [part for part in parts.values() if frozenset(part.names) in kept]
    return sorted(left, key=lambda part: len(part.names)), is_whole


def news(causes: Iterable[Iterable[str]], known: Collection[str]) -> list[News]:
    """What these causes, each given as its columns, tell someone who knows some columns."""
    return trim((News(place, tuple(names)) for place, names in enumerate(causes)), known)[0]
