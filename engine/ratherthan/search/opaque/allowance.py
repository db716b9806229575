"""Hold one question's calls to a model within its budget of time, and its cap on rows.

A call cannot be interrupted, so it runs in a thread of its own, which is abandoned if it stalls.
"""

import math
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from contextlib import contextmanager
from contextvars import copy_context
from dataclasses import dataclass
from typing import TypeVar

from ratherthan.arguments import count_of
from ratherthan.arrays import Array
from ratherthan.errors import ModelError, QuestionError, RatherThanError
from ratherthan.models.calls import Calls, supervisors
from ratherthan.search.cancelling import check_cancelled
from ratherthan.search.deadline import Deadline, OutOfTimeError
from ratherthan.search.interface import Method

T = TypeVar("T")

# However little of the budget is left, a call has these seconds more than thrice its usual time.
GRACE = 2.0
# Seconds between looks at whether the question has been cancelled.
POLL = 0.05


@dataclass(frozen=True, slots=True)
class CappedMethod(Method):
    """A search that may send the model only so many rows."""

    rows_a_question: int = 0


def limit_text(method: Method, *, out_of_time: bool) -> str:
    """Say what kept a search from a proof. One that has a cap stops there as if out of time."""
    if not out_of_time:
        return "Only some values could be tried"
    if isinstance(method, CappedMethod):
        return f"The {method.rows_a_question:,} rows or the time allowed ran out"
    return "Time ran out"


class Allowance:
    """What one question may still ask of a model whose table has `width` columns."""

    def __init__(self, calls: Calls, width: int, ends_at: float) -> None:
        self._calls, self._ends_at, self._sent = calls, ends_at, 0
        self._cap = calls.rows_a_question or math.inf
        self._cap_for_searches = 0.9 * self._cap - _rows_after_search(width)
        self._grants: dict[float, float] = {}

    def __call__(self, call: Callable[[], Array], rows: int) -> Array:
        """Make a call. Running out of rows stops a question as running out of time does."""
        if self._sent + rows > self._cap:
            raise OutOfTimeError(
                f"The answer needs more than the {self._cap:,} rows that a question may send to "
                "the model. Raise that cap."
            )
        self._sent += rows
        if not self._calls.works_in_any_thread:
            return call()
        began, outcome = time.monotonic(), in_thread(call)
        # The grace is kept back from the budget, so that the re-check can still follow a stall.
        patience = GRACE + 3 * self._calls.expected_seconds(rows)
        gives_up_at = max(self._ends_at - GRACE, began + patience)
        while not wait([outcome], POLL).done:
            check_cancelled()
            if (now := time.monotonic()) > gives_up_at:
                raise OutOfTimeError(
                    f"The model has not answered for {now - began:.0f} s. Ask again, or allow "
                    "more time."
                )
        return outcome.result()

    @property
    def share_left(self) -> float:
        """The share of the searches' rows that has not been sent."""
        return 1 - self._sent / self._cap_for_searches

    def rows_until(self, deadline: Deadline) -> float:
        """Return the rows left to a search, which has the share of them that it has of the time."""
        if self._cap == math.inf:
            return math.inf
        if deadline.at not in self._grants:
            seconds, in_all = deadline.remaining(), self._ends_at - time.monotonic()
            share = seconds / in_all if seconds < in_all else 1.0
            self._grants[deadline.at] = self._sent + share * (self._cap_for_searches - self._sent)
        return min(self._grants[deadline.at], self._cap_for_searches) - self._sent


@contextmanager
def allowance(calls: Calls, width: int, ends_at: float) -> Iterator[None]:
    """Make what is asked of a model inside one question. A question within it shares its limits.

    Raises
    ------
    ModelError
        If a call that the answer cannot do without stalls, or would pass the cap.
    """
    token = supervisors.set({calls: Allowance(calls, width, ends_at), **supervisors.get({})})
    try:
        yield
    except OutOfTimeError as error:
        raise ModelError(str(error)) from None
    finally:
        supervisors.reset(token)


def rows_left(calls: Calls, deadline: Deadline) -> float:
    """Return how many more rows a search with this deadline may send."""
    current = supervisors.get({}).get(calls)
    return current.rows_until(deadline) if isinstance(current, Allowance) else math.inf


def share_left(calls: Calls) -> float:
    """Return the share of its rows that the question under way has left for searching."""
    current = supervisors.get({}).get(calls)
    return current.share_left if isinstance(current, Allowance) else 1.0


def check_cap(rows_a_question: int | None, width: int) -> None:
    """Refuse a cap that would leave a search too few rows."""
    least = round(3 * _rows_after_search(width), -2)
    if rows_a_question is not None and count_of("rows_a_question", rows_a_question) < least:
        raise QuestionError(
            f"A question about {width} columns needs a cap of at least {least:,} rows, "
            f"not {rows_a_question:,}."
        )


def _rows_after_search(width: int) -> int:
    """Return the rows to keep for the re-check and the main reasons, beside a tenth of the cap."""
    return 1200 + 32 * width


def works_in_any_thread(call: Callable[[], Array]) -> bool:
    """Try a call in another thread. A model that holds a database connection may fail there."""
    try:
        return bool(call().tolist() == in_thread(call).result().tolist())
    except RatherThanError:
        return False


def in_thread(call: Callable[[], T]) -> Future[T]:
    """Start a call in a thread that has this one's settings, and does not keep Python running."""
    from sklearn import config_context, get_config

    outcome, settings = Future[T](), get_config()

    def work() -> None:
        try:
            with config_context(**settings):
                outcome.set_result(call())
        except BaseException as error:  # whoever waits raises it
            outcome.set_exception(error)

    threading.Thread(target=copy_context().run, args=(work,), daemon=True).start()
    return outcome
