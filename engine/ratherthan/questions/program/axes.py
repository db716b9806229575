"""The values that a program offers for a column, and how it writes conditions on them."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ratherthan.arrays import Array, Bools, Ints
from ratherthan.errors import QuestionError
from ratherthan.tables.columns import KEEP, Column, Ordered, runs_of
from ratherthan.tables.numeric import Computed, Numbers

LARGEST_INTEGER = 2**31 - 1


def printable(text: str) -> str:
    """Spell out whatever could end a comment or a string."""
    return "".join(each if each.isprintable() else ascii(each)[1:-1] for each in text)


def comment(text: str) -> str:
    return f"% {printable(text)}"


def terms(values: Iterable[Any]) -> list[str]:
    """Write distinct values as distinct terms: small whole numbers as they are, the rest quoted."""
    written: dict[str, None] = {}
    for value in values:
        text = printable(str(value)).replace("\\", "\\\\").replace('"', '\\"')
        term = text if type(value) is int and abs(value) <= LARGEST_INTEGER else f'"{text}"'
        while term in written:
            term = term[:-1] + "'\""
        written[term] = None
    return list(written)


@dataclass(frozen=True, slots=True)
class Axis:
    """A column's *options*, ascending. The row's own value is one, first if the domain lacks it."""

    column: Column
    name: str
    positions: Ints
    own: int
    terms: list[str]
    spans: dict[str, None] = field(default_factory=dict)  # those that `within` must know

    def literals(self, chosen: Bools) -> list[str]:
        """Write that the column takes one of the chosen options, as a conjunction."""
        if chosen.all():
            return []
        wanted = self._stretches(chosen)
        if len(wanted) == 1:
            return [self._literal(*wanted[0])]
        return [f"not {self._literal(*stretch)}" for stretch in self._stretches(~chosen)]

    def _stretches(self, chosen: Bools) -> list[list[int]]:
        is_number = (self.positions != KEEP) & self.column.is_numeric
        singles = [[at, at] for at in np.flatnonzero(chosen & ~is_number).tolist()]
        return [*singles, *runs_of(np.flatnonzero(chosen & is_number)).tolist()]

    def _literal(self, first: int, last: int) -> str:
        if first == last:
            return f"value({self.name}, {self.terms[first]})"
        span = f"{self.name}, {self.terms[first]}, {self.terms[last]}"
        self.spans[span] = None
        return f"within({span})"


def axis_of(column: Column, name: str, positions: Ints, own: Any, own_position: int) -> Axis:
    """Offer these positions, and the row's own value."""
    positions = np.union1d(positions, [own_position]).astype(np.int64)
    inside = positions[positions != KEEP]
    if is_numbered(column):
        written = list(map(str, range(len(inside))))
    elif isinstance(column, Numbers):
        written = _whole_numbers(column, inside)
    else:
        every = terms(map(column.value, range(column.size)))
        written = [every[position] for position in inside.tolist()]
    if own_position == KEEP:
        written.insert(0, "empty" if own is None else "own")
    return Axis(column, name, positions, int(positions.searchsorted(own_position)), written)


def is_numbered(column: Column) -> bool:
    """Say whether a column's options are written 0, 1, 2..., as no decimal step counts them."""
    is_uneven = isinstance(column, Ordered) and not column.has_even_steps
    return is_uneven or isinstance(column, Computed)


def _whole_numbers(column: Numbers, positions: Ints) -> list[str]:
    steps = np.rint(column.numbers(positions) * 10.0**column.decimals)
    if np.abs(steps).max(initial=0) > LARGEST_INTEGER:
        raise QuestionError(
            f"The values of {column.name!r} have more digits than clingo's integers hold."
        )
    return [str(int(step)) for step in steps]


def body(axes: Sequence[Axis], masks: Sequence[Bools]) -> list[str]:
    """Write that each column takes one of its chosen options."""
    return [each for axis, mask in zip(axes, masks, strict=True) for each in axis.literals(mask)]


def rule(head: str, literals: Sequence[str]) -> str:
    """Write a rule, a fact or, with no head, a constraint."""
    return f"{head} :- {', '.join(literals)}.".lstrip() if literals or not head else f"{head}."


def boxes(grid: Array) -> Iterator[tuple[list[Bools], Any]]:
    """Tile a grid with boxes of one value each: a choice of options along every axis."""
    if not grid.ndim:
        yield [], grid.item()
        return
    alike: dict[bytes, list[int]] = {}
    for at in range(len(grid)):
        alike.setdefault(grid[at].tobytes(), []).append(at)
    for places in alike.values():
        chosen = np.isin(np.arange(len(grid)), places)
        yield from (([chosen, *rest], value) for rest, value in boxes(grid[places[0]]))
