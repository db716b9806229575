"""Compiling ahead, and doing without."""

import subprocess
import sys
from functools import cache
from unittest.mock import Mock

import pytest

from ratherthan import Explainer, RatherThanError, prepare, preparing
from ratherthan.search import other_cores
from ratherthan_datasets import EXAMPLES

WITHOUT_KERNELS = """
from ratherthan import Explainer
from ratherthan.search.kernels import dispatchers
from ratherthan_datasets import EXAMPLES

credit = EXAMPLES["german-credit"]
rules = credit.rules.with_arrows(credit.arrows)
explainer = Explainer(credit.train("tree").model, credit.table(), rules, opaque=True)
assert explainer.smallest_change(528).contrasts
print(len(dispatchers))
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


@pytest.mark.slow
def test_the_second_cores_job_runs():
    process = other_cores.start(*other_cores.FROM_THE_END.values())
    assert (process.communicate()[1], process.returncode) == ("", 0)


@pytest.mark.parametrize(("cores", "expected"), [(1, []), (2, [("trees, from the end",)])])
def test_a_second_core_is_asked_once_if_there_is_one(cores, expected, monkeypatch):
    started = []
    monkeypatch.setattr(other_cores, "core_count", lambda: cores)
    monkeypatch.setattr(other_cores, "start", lambda *jobs: started.append(jobs) or Mock())
    monkeypatch.setattr(other_cores, "start_beside", cache(other_cores.start_beside.__wrapped__))
    for search in ("additive", "trees", "trees"):
        other_cores.share(search)
    assert started == expected
