"""A damaged compile cache is rebuilt."""

import runpy

import numba
import numpy as np
import pytest

from ratherthan.search.kernels import dispatchers

SOURCE = """
from ratherthan.search.kernels import kernel

@kernel
def double(number):
    return 2 * number
"""


def partly_zeroed(content):
    middle = len(content) // 3
    return content[:middle] + bytes(200) + content[middle + 200 :]


DAMAGES = {
    "empty": lambda content: b"",
    "cut in half": lambda content: content[: len(content) // 2],
    "cut by one byte": lambda content: content[:-1],
    "garbage": lambda content: np.random.default_rng(0).bytes(len(content)),
    "zeros": lambda content: bytes(len(content)),
    "partly zeroed": partly_zeroed,
}


@pytest.fixture
def start(tmp_path, monkeypatch):
    """Return a function that defines the kernel afresh, as a new process does."""
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path))
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path))
    (script := tmp_path / "script.py").write_text(SOURCE)
    return lambda: runpy.run_path(script, run_name="__main__")["double"]


def comes_from_the_cache(double):
    assert double(21) == 42
    return bool(dispatchers[double].stats.cache_hits)


@pytest.mark.parametrize("damage", DAMAGES)
@pytest.mark.parametrize("suffix", ["nbi", "nbc"], ids=["index", "data"])
def test_a_damaged_file_is_rebuilt(suffix, damage, start, tmp_path):
    assert not comes_from_the_cache(start())
    (file,) = tmp_path.rglob(f"*.{suffix}")
    file.write_bytes(DAMAGES[damage](file.read_bytes()))
    assert not comes_from_the_cache(start())
    assert comes_from_the_cache(start())


def test_another_signatures_code_is_not_run(start, tmp_path):
    double = start()
    assert (double(1), double(0.25)) == (2, 0.5)
    whole, fraction = sorted(tmp_path.rglob("*.nbc"))
    whole.write_bytes(fraction.read_bytes())
    assert not comes_from_the_cache(start())


def test_a_kernel_runs_though_it_cannot_be_saved(start, tmp_path):
    start()(1)
    (file,) = tmp_path.rglob("*.nbc")
    file.unlink()
    file.mkdir()
    assert not comes_from_the_cache(start())
