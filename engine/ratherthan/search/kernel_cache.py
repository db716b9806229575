"""numba's cache of compiled kernels, with a damaged file treated as a missing one.

A power cut or a full disk can leave such a file, and numba would then fail at every start.
"""

# mypy: allow-untyped-calls

import pickle
import zlib
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from numba.core import caching, serialize


class CheckedCache(caching.FunctionCache):
    """The cache of one kernel. Making it raises RuntimeError if no folder can be written to."""

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        stamp = self._impl.locator.get_source_stamp()
        self._cache_file = _CheckedFiles(self.cache_path, self._impl.filename_base, stamp)


class _CheckedFiles(caching.IndexDataCacheFile):
    """Damaged machine code can still unpickle, and then crash, so each entry has a checksum."""

    def save(self, key: Any, data: Any) -> None:
        # The key is saved too, since a rebuilt index numbers its entries' files anew.
        entry = serialize.dumps((key, data))
        with suppress(OSError):  # the kernel is compiled, and runs whether or not it is kept
            super().save(key, (zlib.crc32(entry), entry))

    def load(self, key: Any) -> Any:
        # Unpickling damaged bytes can raise any error.
        with suppress(Exception):
            checksum, entry = super().load(key) or (None, b"")
            if checksum == zlib.crc32(entry):
                saved_key, data = pickle.loads(entry)
                return data if saved_key == key else None
        return None

    def _load_index(self) -> Any:
        with suppress(Exception):
            return dict(super()._load_index())
        return {}
