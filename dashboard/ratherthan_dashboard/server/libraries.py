"""Import the heavy libraries, which is most of the wait for a first answer."""

import gc
import sys
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from importlib import import_module
from types import ModuleType

# What the first page needs, in pieces, so that stopping need not wait for them all.
FOR_PAGES = ("pandas", "numba", "sklearn", "ratherthan_dashboard.session.address")

_loading: list[Future[ModuleType]] = []


@contextmanager
def importing() -> Iterator[None]:
    """Pause the garbage collector for imports, as it would walk the modules again and again."""
    before = len(sys.modules)
    gc.disable()
    try:
        yield
    finally:
        if len(sys.modules) > before:
            gc.freeze()
        gc.enable()


@contextmanager
def loading_for_pages() -> Iterator[None]:
    """Import in the background, while the browser opens."""
    thread = ThreadPoolExecutor(1)
    _loading[:] = [thread.submit(importing()(import_module), module) for module in FOR_PAGES]
    try:
        yield
    finally:
        thread.shutdown(cancel_futures=True)


def pending() -> list[Future[ModuleType]]:
    """Return the imports that a page must await: a second thread could find one half done."""
    return [each for each in _loading if not each.done()]
