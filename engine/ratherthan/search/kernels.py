"""The decorators that compile the searches' inner loops, the *kernels*, with numba.

A kernel is compiled on first use and cached on disk. Its cache entry is named with a digest of
the sources of all kernels, so an upgrade never runs a stale one.

Kernels are serial and release the GIL. numba's parallel mode can abort the process when two
threads use it at once, as overlapping dashboard sessions would. Kernels have no clock: they poll
the flag of a `Deadline`.

Three habits in kernels are there for speed:

- Hot loops index with `np.uint64`, which spares numba's check for negative indices.
- Hot loops add or multiply by a comparison, as in `count += is_kept`, where a branch would often
  be mispredicted.
- Arrays are copied with explicit loops, which compile faster than slice assignments.

No kernel may `clear` a list of arrays: numba then never frees them.
"""

import hashlib
import warnings
from collections import Counter, defaultdict
from collections.abc import Callable
from functools import cache, partial, wraps
from pathlib import Path
from typing import Any, ParamSpec, TypeVar, cast

import numba

from ratherthan.search import other_cores, progress
from ratherthan.search.kernel_cache import CheckedCache
from ratherthan.search.linking import allow_calls, pipeline

P = ParamSpec("P")
R = TypeVar("R")

UNCACHED = (
    "ratherthan found no writable folder for its compiled search, so it compiles at every start. "
    "Set NUMBA_CACHE_DIR to a folder of your own."
)
# Beside their own files, kernels take constants from these.
CONSTANTS = ("search/*/structures.py", "models/parts/operations.py", "rules/graph/scales.py")

_defined: Counter[str] = Counter()
_compiled: dict[str, set[Callable[..., Any]]] = defaultdict(set)
dispatchers: dict[Callable[..., Any], Any] = {}  # numba's, for the kernels that Python has called


def kernel(function: Callable[P, R]) -> Callable[P, R]:
    """Compile a function on first use, and cache it."""
    return _on_first_use(function, nogil=True, forceinline=False, _nrt=True)


def routine(function: Callable[P, R]) -> Callable[P, R]:
    """Compile a helper that allocates no arrays, and so need not count references to any."""
    return _on_first_use(function, forceinline=False, _nrt=False)


def inlined(function: Callable[P, R]) -> Callable[P, R]:
    """Compile a small routine into the kernels that call it."""
    return _on_first_use(function, forceinline=True, _nrt=False)


def _on_first_use(function: Callable[P, R], **options: Any) -> Callable[P, R]:
    options["error_model"] = "numpy"
    options["no_cfunc_wrapper"] = True  # no kernel is called from C, and wrappers slow compiling
    _defined[_search_of(function)] += 1

    @wraps(function)
    def call(*arguments: Any) -> Any:
        if call not in dispatchers:
            dispatchers[call] = _dispatcher(function, options)
        return dispatchers[call](*arguments)

    allow_calls(call, function, options, partial(_report, function))
    return cast("Callable[P, R]", call)


def _dispatcher(function: Callable[..., Any], options: dict[str, Any]) -> Any:
    # numba renews a cached kernel only when its own file changes, so after an upgrade it could
    # run an old callee from another file. The cache goes by name: put the digest there.
    function.__qualname__ = f"{function.__name__}_{_digest()}"
    compiler = pipeline(partial(_report, function))
    dispatcher = numba.njit(function, pipeline_class=compiler, **options)
    try:
        dispatcher._cache = CheckedCache(function)
    except RuntimeError:
        # A cache is code that gets run, so a folder that others can write to is no substitute.
        warnings.warn(UNCACHED, stacklevel=1)
    return dispatcher


@cache
def _digest() -> str:
    engine = Path(__file__).parents[1]
    sources = [file.read_bytes() for file in sorted(engine.glob("search/**/*.py"))]
    sources = [source for source in sources if b"search.kernels" in source or b"numba" in source]
    sources += [file.read_bytes() for each in CONSTANTS for file in sorted(engine.glob(each))]
    return hashlib.sha256(b"".join(sources)).hexdigest()[:12]


def _search_of(function: Callable[..., Any]) -> str:
    """Name the folder under `search/` that a kernel lies in."""
    return function.__module__.removeprefix(f"{__package__}.").partition(".")[0]


def _report(function: Callable[..., Any]) -> None:
    search = _search_of(function)
    progress.tell(search, len(_compiled[search]), _defined[search])
    _compiled[search].add(function)
    other_cores.share(search)
