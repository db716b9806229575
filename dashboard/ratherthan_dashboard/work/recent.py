"""A small cache of the latest results."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from typing import Generic, TypeVar

from ratherthan.search import check_cancelled

T = TypeVar("T")


class Recent(Generic[T]):
    """Holds the `size` results that were used last. Several threads may use it at once."""

    def __init__(self, size: int) -> None:
        self._size = size
        self._results: OrderedDict[Hashable, T] = OrderedDict()
        self._lock = threading.Lock()

    def get(self, key: Hashable, compute: Callable[[], T]) -> T:
        """Return the result under `key`, computing it if there is none.

        A search that was cancelled may have been cut short, so its result is never kept.
        """
        with self._lock:
            if key in self._results:
                self._results.move_to_end(key)
                return self._results[key]
        result = compute()
        check_cancelled()
        self.put(key, result)
        return result

    def put(self, key: Hashable, result: T) -> None:
        """Keep a result, and drop the oldest if there is no room."""
        with self._lock:
            self._results[key] = result
            if len(self._results) > self._size:
                self._results.popitem(last=False)

    def values(self) -> list[T]:
        """List the results, the latest last."""
        with self._lock:
            return list(self._results.values())
