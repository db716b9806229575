"""What the reader chose, and what that lights up in the pairs, the bars and the graph."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeVar

from ratherthan import Answer

Item = TypeVar("Item")

# A contrast by its index in the answer, or a column by its name.
Choice = int | str


@dataclass(frozen=True, slots=True)
class Focus:
    """A choice, with the contrasts and columns that belong to it."""

    choice: Choice
    contrasts: tuple[int, ...]
    columns: tuple[str, ...]


def focus_on(answer: Answer, choice: Choice | None) -> Focus:
    """A contrast lights its columns; a column lights every contrast that changes it."""
    choice = answer.best if choice is None else choice
    if isinstance(choice, int):
        # A search that ran out of time may find fewer contrasts when it is repeated.
        index = min(choice, len(answer.contrasts) - 1)
        return Focus(index, (index,), tuple(answer.contrasts[index].instead))
    holding = [
        index for index, contrast in enumerate(answer.contrasts) if choice in contrast.applied
    ]
    return Focus(choice, tuple(holding), (choice,))


def best_few(ranked: Sequence[Item], lit: Sequence[Item], limit: int) -> list[Item]:
    """Keep the first `limit` items, in order, swapping in lit ones from further down."""
    kept = {item for item in lit if item in ranked}
    for item in ranked:
        if len(kept) >= limit:
            break
        kept.add(item)
    return [item for item in ranked if item in kept]
