"""From causes to explanations: leave out what is known, in a causal model or about a classifier."""

import math
from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Protocol, Self, TypeVar

from ratherthan.causal.budget import check_time
from ratherthan.search.deadline import OutOfTimeError

# The variables that a cause cites.
Cited = frozenset[str]


class Trimmable(Protocol):
    """A cause from which variables can be left out."""

    @property
    def names(self) -> tuple[str, ...]:
        """The variables that it cites."""

    @property
    def key(self) -> Hashable:
        """What tells it from other causes, whatever the witness."""

    def without(self, known: Collection[str]) -> Self:
        """Return the cause less the known variables."""


_Cause = TypeVar("_Cause", bound=Trimmable)


@dataclass(frozen=True, slots=True)
class News:
    """The columns that remain of one cause. `place` is that cause's index in its list."""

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
    least, is_complete = drop_nested(sets, frozenset.__gt__, ends_at)
    kept = set(least)
    left = [part for part in parts.values() if frozenset(part.names) in kept]
    return sorted(left, key=lambda part: len(part.names)), is_complete


def news(causes: Iterable[Iterable[str]], known: Collection[str]) -> list[News]:
    """Find what causes tell someone who already knows some columns.

    Parameters
    ----------
    causes : iterable of iterables of str
        The columns of each cause.
    known : collection of str
        The columns to leave out.

    Returns
    -------
    list of News
        What remains of each cause, smallest first, less any that is empty or contains another.

    Examples
    --------
    >>> news([["age"], ["income", "area"]], known=["age", "area"])
    [News(place=1, names=('income',))]
    """
    return trim((News(index, tuple(names)) for index, names in enumerate(causes)), known)[0]


def drop_nested(
    sets: Sequence[Cited], is_dropped_for: Callable[[Cited, Cited], bool], ends_at: float
) -> tuple[list[Cited], bool]:
    """Keep each set unless `is_dropped_for(it, earlier)` for an earlier kept one that it meets.

    Return the kept sets, and whether all were judged in the time.
    """
    kept, kept_with = [], defaultdict[str, list[Cited]](list)
    try:
        for names in sets:
            check_time(ends_at)
            if not any(is_dropped_for(names, other) for name in names for other in kept_with[name]):
                kept.append(names)
                for name in names:
                    kept_with[name].append(names)
    except OutOfTimeError:
        return kept, False
    return kept, True


def without_known(events: Mapping[str, Any], known: Collection[str]) -> dict[str, Any]:
    """Return the values of the variables that are not known."""
    return {name: value for name, value in events.items() if name not in known}
