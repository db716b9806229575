"""How every numba kernel is built."""

import hashlib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, ParamSpec, TypeVar, cast

import numba

P = ParamSpec("P")
R = TypeVar("R")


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
    function.__qualname__ += f"_{_digest(Path(function.__code__.co_filename).parent)}"
    return cast("Callable[P, R]", numba.njit(function, cache=True, error_model="numpy", **options))


@cache
def _digest(folder: Path) -> str:
    files = sorted({*folder.glob("*.py"), *Path(__file__).parent.glob("*.py")})
    sources = [file.read_bytes() for file in files]
    kernels = [source for source in sources if b"@kernel" in source or b"numba" in source]
    return hashlib.sha256(b"".join(kernels)).hexdigest()[:12]


@inlined
def runtime(number: int) -> int:
    """Hide a constant's value from numba, which would compile the callee anew for each one."""
    return number + 0
