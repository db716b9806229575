"""The decorators that compile the searches' inner loops, the *kernels*, with numba.

A kernel is compiled on first use and cached on disk. Its cache entry is named with a digest of
the sources of every kernel that it may call, so an upgrade never runs a stale one.

Kernels are serial and release the GIL. numba's parallel mode can abort the process when two
threads use it at once, as overlapping dashboard sessions would. Kernels have no clock: they poll
the flag of a `Deadline`.

Three habits in kernels are there for speed:

- Hot loops index with `np.uint64`, which spares numba's check for negative indices.
- Hot loops add or multiply by a comparison, as in `count += is_kept`, where a branch would often
  be mispredicted.
- Arrays are copied with explicit loops, which compile faster than slice assignments.
"""

import hashlib
import warnings
from collections import defaultdict
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, ParamSpec, TypeVar, cast

import numba
from numba.core import event

from ratherthan.search import progress
from ratherthan.search.kernel_cache import CheckedCache

P = ParamSpec("P")
R = TypeVar("R")

UNCACHED = (
    "ratherthan found no writable folder for its compiled search, so it compiles at every start. "
    "Set NUMBA_CACHE_DIR to a folder of your own."
)

_by_folder: dict[Path, list[Any]] = defaultdict(list)


def kernel(function: Callable[P, R]) -> Callable[P, R]:
    """Compile a function on first use, and cache it."""
    return _compiled(function, nogil=True)


def inlined(function: Callable[P, R]) -> Callable[P, R]:
    """Compile a small helper into the kernels that call it. It may not allocate arrays."""
    # Counting references to its arrays would cost more than its work.
    return _compiled(function, forceinline=True, _nrt=False)


def _compiled(function: Callable[P, R], **options: Any) -> Callable[P, R]:
    # numba renews a cached kernel only when its own file changes, so after an upgrade it could
    # run an old callee from another file. The cache goes by name: put the callees' digest there.
    folder = _folder_of(function)
    function.__qualname__ += f"_{_digest(folder)}"
    options["no_cfunc_wrapper"] = True  # no kernel is called from C, and wrappers slow compiling
    compiled = numba.njit(function, error_model="numpy", **options)
    try:
        compiled._cache = CheckedCache(function)
    except RuntimeError:
        # A cache is code that gets run, so a folder that others can write to is no substitute.
        warnings.warn(UNCACHED, stacklevel=1)
    _by_folder[folder].append(compiled)
    return cast("Callable[P, R]", compiled)


def _folder_of(function: Callable[..., Any]) -> Path:
    return Path(function.__code__.co_filename).parent


@cache
def _digest(folder: Path) -> str:
    """Hash the sources of the kernels that those in `folder` may call."""
    # A kernel may call only into its own folder, this folder and trees/structures.py.
    shared = Path(__file__).parent
    files = {*folder.glob("*.py"), *shared.glob("*.py"), *shared.glob("trees/structures.py")}
    sources = [file.read_bytes() for file in sorted(files)]
    kernels = [source for source in sources if b"search.kernels" in source or b"numba" in source]
    return hashlib.sha256(b"".join(kernels)).hexdigest()[:12]


class _Progress(event.Listener):
    """Reports each kernel that is compiled. numba sends no event for one loaded from the cache."""

    def on_start(self, compiling: event.Event) -> None:
        folder = _folder_of(compiling.data["dispatcher"].py_func)
        if kernels := _by_folder.get(folder):
            progress.tell(folder.name, sum(bool(each.signatures) for each in kernels), len(kernels))

    def on_end(self, compiling: event.Event) -> None:
        pass


event.register("numba:compile", _Progress())  # type: ignore[no-untyped-call]


@inlined
def runtime(number: int) -> int:
    """Hide a constant's value from numba, which would compile the callee again for each value."""
    return number + 0
