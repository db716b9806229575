"""Kernels that call kernels behave as numba's own would."""

import gc
import runpy
import sys

import numba
import numpy as np
import pytest

SOURCE = """
import numpy as np
from ratherthan.search.kernels import inlined, kernel

@inlined
def at(numbers, index):
    return numbers[index]

@kernel
def same(numbers):
    return numbers

@kernel
def zeros(count):
    return np.zeros(count)

@kernel
def total(numbers, count):
    return same(numbers).sum() + at(numbers, 1) + len(zeros(count))
"""


@pytest.fixture(scope="module")
def kernels(tmp_path_factory):
    folder = tmp_path_factory.mktemp("kernels")
    (script := folder / "script.py").write_text(SOURCE)
    with pytest.MonkeyPatch.context() as patching:
        patching.setattr(numba.config, "CACHE_DIR", str(folder))
        yield runpy.run_path(script, run_name="__main__")


def test_a_callee_serves_several_types_and_python_too(kernels):
    assert kernels["total"](np.array([1, 2]), 3) == 8
    assert kernels["total"](np.array([0.5, 0.25]), 0) == 1
    assert kernels["zeros"](2).tolist() == [0, 0]
    assert gc.isenabled()


def test_an_array_that_a_callee_returns_is_neither_kept_nor_freed(kernels):
    numbers = np.array([1, 2])
    references = sys.getrefcount(numbers)
    kernels["total"](numbers, 3)
    assert sys.getrefcount(numbers) == references


def test_a_callees_error_reaches_python(kernels):
    with pytest.raises(ValueError, match="negative dimensions"):
        kernels["total"](np.array([1, 2]), -1)
