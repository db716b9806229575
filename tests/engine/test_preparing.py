"""Compiling ahead, and doing without."""

import subprocess
import sys

import pytest

from ratherthan import Explainer, RatherThanError, prepare, preparing
from ratherthan_datasets import EXAMPLES

WITHOUT_KERNELS = """
import gc
from ratherthan import Explainer
from ratherthan_datasets import EXAMPLES

credit = EXAMPLES["german-credit"]
rules = credit.rules.with_arrows(credit.arrows)
explainer = Explainer(credit.train("tree").model, credit.table(), rules, opaque=True)
assert explainer.smallest_change(528).contrasts
print(sum(len(each.signatures) for each in gc.get_objects() if "CPUDisp" in type(each).__name__))
"""


def test_the_opaque_search_can_be_asked_for_and_finds_the_same_ways():
    tennis = EXAMPLES["tennis"]
    model = tennis.train().model
    read, asked = (Explainer(model, tennis.table(), opaque=each).why(0) for each in (False, True))
    assert (read.method.name, asked.method.name) == ("trees", "opaque")
    assert [way.instead.keys() for way in asked.contrasts] == [
        way.instead.keys() for way in read.contrasts
    ]


@pytest.mark.slow
def test_its_first_way_needs_no_kernel():
    assert subprocess.check_output([sys.executable, "-c", WITHOUT_KERNELS], text=True) == "0\n"


def test_a_job_that_fails_is_named(monkeypatch):
    monkeypatch.setattr(preparing, "JOBS", {"nothing": ()})
    with pytest.raises(RatherThanError, match="The search for nothing did not compile: KeyError"):
        list(prepare())
