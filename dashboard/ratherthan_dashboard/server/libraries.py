"""Import the heavy libraries, which is most of the wait for a first answer."""

import gc
import sys
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from importlib import import_module

# What the first page needs, in pieces, so that stopping need not wait for them all.
FOR_PAGES = (
    "pandas",
    "sklearn",
    "ratherthan.training",
    "ratherthan.explainer",
    "ratherthan.search.trees.searcher",
    "ratherthan_dashboard.features.why.reasons",
)

_loading: list[Future[None]] = []


def load(*modules: str) -> None:
    """Import modules with the garbage collector paused, as it would walk them again and again."""
    if all(module in sys.modules for module in modules):
        return
    gc.disable()
    try:
        for module in modules:
            import_module(module)
    finally:
        gc.freeze()
        gc.enable()


@contextmanager
def loading_for_pages() -> Iterator[None]:
    """Import in the background, while the browser opens."""
    thread = ThreadPoolExecutor(1)
    _loading[:] = [thread.submit(load, module) for module in FOR_PAGES]
    try:
        yield
    finally:
        thread.shutdown(cancel_futures=True)


def pending() -> list[Future[None]]:
    """Return the imports that a page must await: a second thread could find one half done."""
    return [each for each in _loading if not each.done()]
