"""Report the progress of compiling the kernels. Loading them from the cache reports nothing."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

# Takes the share that is done, and the same in words.
Watcher = Callable[[float, str], None]

# The folders of kernels that take long to compile.
SEARCHES = {
    "trees": "trees",
    "additive": "additive models",
    "bounds": "models made of parts",
    "graph": "causal graphs",
    "cheapest": "advice",
}
STEPS = 10

_watchers: list[Watcher] = []
_steps: dict[str, int] = {}


@contextmanager
def watching(watcher: Watcher) -> Iterator[None]:
    """Call `watcher`, from whichever thread compiles, at each step."""
    _watchers.append(watcher)
    try:
        yield
    finally:
        _watchers.remove(watcher)


def tell(folder: str, done: int, total: int) -> None:
    """Report that `done` of a folder's `total` kernels are compiled, if that is a new step."""
    step = STEPS * done // total
    if folder in SEARCHES and _steps.get(folder) != step:
        _steps[folder], share = step, step / STEPS
        for watcher in list(_watchers):
            watcher(share, f"Compiling the search for {SEARCHES[folder]} ({share:.0%})")
