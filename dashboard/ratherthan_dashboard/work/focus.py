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
    """A choice, with the contrasts and columns that belong to it. `order` is `ranked`."""

    choice: Choice
    contrasts: tuple[int, ...]
    columns: tuple[str, ...]
    order: tuple[int, ...]

    def number(self, index: int) -> int:
        """Return the number by which a contrast goes on the page."""
        return self.order.index(index) + 1


def ranked(answer: Answer) -> tuple[int, ...]:
    """Order the contrasts' indices: the leading ones first, and last those that barely tip."""
    leading, contrasts = answer.leading, answer.contrasts
    others = (index for index in range(len(contrasts)) if index not in leading)
    return *leading, *sorted(others, key=lambda index: contrasts[index].barely_tips)


def focus_on(answer: Answer, choice: Choice | None) -> Focus:
    """A contrast lights its columns; a column lights every contrast that changes it."""
    order = ranked(answer)
    choice = order[0] if choice is None else choice
    if isinstance(choice, int):
        return Focus(choice, (choice,), tuple(answer.contrasts[choice].instead), order)
    holding = (index for index in order if choice in answer.contrasts[index].applied)
    return Focus(choice, tuple(holding), (choice,), order)


def best_few(items: Sequence[Item], lit: Sequence[Item], limit: int) -> list[Item]:
    """Keep the first `limit` items, in order, swapping in lit ones from further down."""
    kept = {item for item in lit if item in items}
    for item in items:
        if len(kept) >= limit:
            break
        kept.add(item)
    return [item for item in items if item in kept]
