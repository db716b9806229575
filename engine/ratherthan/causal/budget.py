"""Sharing out a question's time. `ends_at` is always a moment on the monotonic clock."""

import time

from ratherthan.search import check_cancelled
from ratherthan.search.deadline import OutOfTimeError


def check_time(ends_at: float) -> None:
    """Raise `OutOfTimeError` if the time is up, or `CancelledError` if it was cut short."""
    check_cancelled()
    if time.monotonic() >= ends_at:
        raise OutOfTimeError


def partial_deadline(ends_at: float, share: float) -> float:
    """Return the moment when this share of the remaining time has passed."""
    now = time.monotonic()
    return min(ends_at, now + share * (ends_at - now))
