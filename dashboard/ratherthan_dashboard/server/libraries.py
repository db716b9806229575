"""Import the heavy libraries, which is most of the wait for a first answer, and quieten them."""

import gc
import sys
import warnings
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any

import ratherthan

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


def hide_warnings() -> None:
    """Show only the engine's warnings from now on, unless Python was started with `-W`.

    Filters cannot do this. scikit-learn empties and refills them around each tree, so two threads
    that predict at once can lose them for good, and it then warns of that for every tree.
    """
    engine, show = Path(ratherthan.__file__).parent, warnings.showwarning

    def show_own(message: Any, category: type[Warning], filename: str, *place: Any) -> None:
        if sys.warnoptions or Path(filename).is_relative_to(engine):
            show(message, category, filename, *place)

    warnings.showwarning = show_own  # type: ignore[assignment]


def pending() -> list[Future[ModuleType]]:
    """Return the imports that a page must await: a second thread could find one half done."""
    return [each for each in _loading if not each.done()]
