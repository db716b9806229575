"""Sets held as the bits of 64-bit words, for use in kernels."""

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros
from numpy.typing import NDArray

from ratherthan.search.kernels import inlined

Masks = NDArray[np.uint64]


@inlined
def bit_of(member: int) -> np.uint64:
    """Return a member's bit within its word, which is `member >> 6`."""
    return np.uint64(1) << np.uint64(member & 63)


@inlined
def lowest_bit(bits: np.uint64) -> int:
    """Return the place of the lowest bit that is set."""
    return int(np.int64(trailing_zeros(bits)))  # type: ignore[call-arg]


@inlined
def bit_count(bits: np.uint64) -> int:
    """Count the bits that are set."""
    count = 0
    while bits:  # LLVM turns this loop into one instruction
        bits &= bits - np.uint64(1)
        count += 1
    return count
