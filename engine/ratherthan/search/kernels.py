"""How every numba kernel is built."""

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
    """Compile on first use and cache. Serial: parallel kernels abort under concurrent sessions."""
    return _compiled(function, nogil=True)


def inlined(function: Callable[P, R]) -> Callable[P, R]:
    """Mark a small helper of kernels, to be merged into its callers. It may not make arrays."""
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
    # Kernels call those of their own folder and of this one, and the arithmetic of the trees.
    shared = Path(__file__).parent
    files = {*folder.glob("*.py"), *shared.glob("*.py"), *shared.glob("trees/structures.py")}
    sources = [file.read_bytes() for file in sorted(files)]
    kernels = [source for source in sources if b"search.kernels" in source or b"numba" in source]
    return hashlib.sha256(b"".join(kernels)).hexdigest()[:12]


class _Progress(event.Listener):
    """Hears of each function that is compiled, and of none that is loaded from the cache."""

    def on_start(self, compiling: event.Event) -> None:
        folder = _folder_of(compiling.data["dispatcher"].py_func)
        if kernels := _by_folder.get(folder):
            progress.tell(folder.name, sum(bool(each.signatures) for each in kernels), len(kernels))

    def on_end(self, compiling: event.Event) -> None:
        pass


event.register("numba:compile", _Progress())  # type: ignore[no-untyped-call]


@inlined
def runtime(number: int) -> int:
    """Hide a constant's value from numba, which would compile the callee anew for each one."""
    return number + 0
