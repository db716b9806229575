"""Measures of memory, in bytes, on Linux."""

import ctypes
import gc
import pickle
import re
import sys
from pathlib import Path
from types import FunctionType, ModuleType


def peak(process="self"):
    """Return a process's largest resident size. Linux's `ru_maxrss` includes the parent's."""
    found = re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{process}/status").read_text())
    return 1024 * int(found[1]) if found else 0


def of_model(model):
    """Return what a copy takes of the C heap, or its Python objects if they are more."""
    stored = pickle.dumps(model)
    gc.collect()
    before = _heap()
    copy = pickle.loads(stored)
    gc.collect()
    return max(_heap() - before, held_by(copy, but=()))


class _HeapInfo(ctypes.Structure):
    _fields_ = (("counts", ctypes.c_size_t * 10),)


def _heap():
    """Ask glibc for the bytes in use, as Python cannot see inside a booster."""
    mallinfo = ctypes.CDLL(None).mallinfo2
    mallinfo.restype = _HeapInfo
    counts = mallinfo().counts
    mapped, in_arenas = counts[4], counts[7]
    return mapped + in_arenas


def held_by(owner, but):
    """Add up the objects and arrays that `owner` keeps alive, and none of `but` does."""
    shared = _reachable(but, {})
    return sum(map(sys.getsizeof, _reachable([owner], shared).values()))


def _reachable(roots, known):
    found, pending = {}, list(roots)
    while pending:
        each = pending.pop()
        is_code = isinstance(each, type | ModuleType | FunctionType)
        if not (is_code or id(each) in found or id(each) in known):
            found[id(each)] = each
            pending += gc.get_referents(each)
            if hasattr(each, "__array_interface__") and hasattr(each, "base"):
                pending.append(each.base)
    return found
