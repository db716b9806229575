"""Settings shared by every test."""

import gc
import os
import signal
import sys
from functools import cache

import pytest

from ratherthan_datasets.example import Example

MAIN = sys.modules["__main__"]

# The models here are tiny, so thread pools only make parallel test runs fight for cores.
for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"):
    os.environ.setdefault(variable, "1")

# Fitting and drawing make millions of objects, and few of them form cycles.
gc.set_threshold(20_000)

# A shell's background job ignores Ctrl+C, and so would the servers that tests stop with it.
signal.signal(signal.SIGINT, signal.default_int_handler)

pytest.register_assert_rewrite("engine.oracles.checks")


@pytest.fixture(autouse=True)
def _keep_the_main_module():
    """Streamlit makes a page's script the main module, which a spawned process would then run."""
    sys.modules["__main__"] = MAIN


@pytest.fixture(scope="session", autouse=True)
def _train_each_example_once():
    once = cache(Example.train)

    def train(example, model_key=None):
        return once(example, next(iter(example.models)) if model_key is None else model_key)

    train.afresh = Example.train
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Example, "train", train)
        yield


def pytest_collection_finish():
    # Otherwise every full collection walks all the imported libraries.
    gc.freeze()


def pytest_addoption(parser):
    parser.addoption(
        "--seeds",
        metavar="FIRST:STOP",
        help="compare these seeds' random models with brute force, instead of the usual few",
    )


def pytest_generate_tests(metafunc):
    if marker := metafunc.definition.get_closest_marker("seeds"):
        chosen = metafunc.config.getoption("--seeds")
        metafunc.parametrize("seed", range(*map(int, chosen.split(":") if chosen else marker.args)))


def pytest_configure(config):
    config.addinivalue_line("markers", "seeds(count): run once for each of `count` seeds")
