"""A question gives its memory back as it ends, so that a busy server levels off."""

import gc
import tracemalloc

import pytest

from ratherthan.search import kernels
from ratherthan.search.interface import Search
from ratherthan_datasets import EXAMPLES

CREDIT = EXAMPLES["german-credit"]


def searches():
    return [each for each in gc.get_objects() if Search in type(each).__mro__]


@pytest.fixture
def uncollected():
    gc.collect()
    gc.disable()
    yield
    gc.enable()
    tracemalloc.stop()


@pytest.mark.parametrize("arrows", [(), CREDIT.arrows], ids=["no graph", "graph"])
@pytest.mark.parametrize("model", ["forest", "logistic", "network"])
def test_no_search_and_no_kernels_array_outlives_its_question(model, arrows, uncollected):
    explainer = CREDIT.explainer(CREDIT.train(model)).with_rules(CREDIT.rules.with_arrows(arrows))

    def ask(row):
        explainer.why(row, max_changes=2, budget=600)
        explainer.advise(row, budget=600)
        explainer.compare(row, 6, budget=600)

    ask(528)
    before = searches()
    tracemalloc.start()
    ask(1)
    assert len(searches()) <= len(before)
    gc.collect()  # which also empties Python's lists of spare objects
    left = tracemalloc.take_snapshot().filter_traces([tracemalloc.Filter(True, kernels.__file__)])
    # Smaller ones are names that Python caches. A few arrays remember the row that was placed last.
    assert sum(trace.size > 100 for trace in left.traces) < 10
