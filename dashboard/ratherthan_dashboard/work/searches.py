"""A search whose result, or refusal, is kept once it has run to its end."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, TypeVar

from ratherthan import RatherThanError
from ratherthan.search import check_cancelled

T = TypeVar("T")

# Seconds for which a page is held back for its answer. It hardly waits for the cards that add to
# that, as their searches can run while the browser draws the charts.
FOR_AN_ANSWER = 0.4
FOR_A_CARD = 0.01


@dataclass(eq=False, slots=True)
class Search(Generic[T]):
    """`is_long` marks one that was tried before it was wanted, and took too long for that."""

    ask: Callable[[], T]
    patience: float = FOR_A_CARD
    result: T | None = None
    refusal: RatherThanError | None = None
    is_long: bool = False

    @property
    def is_done(self) -> bool:
        return self.result is not None or self.refusal is not None

    def forget_refusal(self) -> None:
        """Let it run again, as a model that stalled may have recovered."""
        self.refusal = None

    def run(self) -> None:
        """Ask. A search that was cancelled may have been cut short, so it stays undone."""
        try:
            found = self.ask()
        except RatherThanError as error:
            self.refusal = error
        else:
            check_cancelled()
            self.result = found
