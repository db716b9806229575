"""Sets of small integers, such as columns or cells, held as the bits of 64-bit words.

Member `m` is bit `m & 63` of word `m >> 6`. All but `packed` are for use in kernels.
"""

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros
from numpy.typing import NDArray

from ratherthan.arrays import Bools
from ratherthan.search.kernels import inlined

Masks = NDArray[np.uint64]

ALL_BITS = np.uint64(2**64 - 1)


def packed(members: Bools) -> Masks:
    """Return flags as bits, with a spare word so that any 64 in a row can be read at once."""
    padded = np.append(members, np.zeros(128 - len(members) % 64, np.bool_))
    return np.packbits(padded, bitorder="little").view("<u8").astype(np.uint64)


@inlined
def window(words: Masks, first: int) -> np.uint64:
    """Return 64 consecutive bits of `packed` words, starting at bit `first`."""
    word, shift = np.uint64(first >> 6), np.uint64(first & 63)
    following = words[word + np.uint64(1)] << np.uint64(1) << (np.uint64(63) - shift)
    return np.uint64(words[word] >> shift | following)


@inlined
def bits_below(count: int) -> np.uint64:
    """Return a word whose lowest `count` bits are set, or all of them."""
    return ALL_BITS if count >= 64 else bit_of(count) - np.uint64(1)


@inlined
def lowest_run(bits: np.uint64) -> tuple[int, int, np.uint64]:
    """Return the lowest run of set bits, as its start and exclusive end, and the other bits."""
    carried = bits + (bits & (~bits + np.uint64(1)))
    return lowest_bit(bits), lowest_bit(carried), bits & carried


@inlined
def bit_of(member: int) -> np.uint64:
    """Return a member's bit within its word, which is `member >> 6`."""
    return np.uint64(1) << np.uint64(member & 63)


@inlined
def lowest_bit(bits: np.uint64) -> int:
    """Return the index of the lowest bit that is set, or 64 if none is."""
    return int(np.int64(trailing_zeros(bits)))  # type: ignore[call-arg]


@inlined
def bit_count(bits: np.uint64) -> int:
    """Count the bits that are set."""
    count = 0
    while bits:  # LLVM turns this loop into one instruction
        bits &= bits - np.uint64(1)
        count += 1
    return count
