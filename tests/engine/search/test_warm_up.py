"""Kernels are compiled at load, so that compiling never spends a question's budget."""

import os
import subprocess
import sys

import pytest

from ratherthan.search import progress

QUESTIONS = """
from ratherthan.search.kernels import dispatchers
from ratherthan_datasets import EXAMPLES

def loaded():
    return sum(len(kernel.signatures) for kernel in dispatchers.values())

example = EXAMPLES["german-credit"]
for model in ("logistic", "forest"):
    explainer = example.explainer(example.train(model))
    before = loaded()
    for row in range(3):
        explainer.why(row, budget=600)
        explainer.smallest_change(row, budget=600)
    print(loaded() - before if before else "none")
"""
COMPARISON = """
from ratherthan.questions.compare.decisive_sets import DecisiveSets
from ratherthan.search.kernels import dispatchers
from ratherthan_datasets import EXAMPLES

def watched(*arguments, search=DecisiveSets.search):
    before = len(dispatchers)
    search(*arguments)
    print(len(dispatchers) - before)

DecisiveSets.search = watched
explainer = EXAMPLES["tennis"].explainer(EXAMPLES["tennis"].train("tree"))
explainer.compare(0, explainer.nearest(0)[0].row)
"""
KERNEL = """
from ratherthan.search.kernels import kernel
from ratherthan.search import progress

progress.SEARCHES[__name__] = "an answer"

@kernel
def answer():
    return 42

with progress.watching(print):
    print(answer())
"""
COMPILED = "0.0 Compiling the search for an answer (0%)\n42\n"


@pytest.mark.slow
def test_no_question_needs_a_new_kernel():
    assert subprocess.check_output([sys.executable, "-c", QUESTIONS], text=True) == "0\n0\n"


@pytest.mark.slow
def test_a_first_comparison_compiles_before_its_search():
    assert subprocess.check_output([sys.executable, "-c", COMPARISON], text=True) == "0\n0\n"


@pytest.mark.skipif(sys.platform != "linux", reason="sets the user's cache folder")
@pytest.mark.slow
def test_a_read_only_install_caches_in_the_users_folder_or_does_without(tmp_path):
    script = tmp_path / "script.py"
    script.write_text(KERNEL)
    # A file in a folder's place stops even root from writing there.
    (blocked := script.with_name("__pycache__")).touch()

    def run(home):
        settings = {**os.environ, "XDG_CACHE_HOME": str(home), "NUMBA_CACHE_DIR": ""}
        done = subprocess.run(
            [sys.executable, script], env=settings, capture_output=True, text=True
        )
        return done.stdout, "NUMBA_CACHE_DIR" in done.stderr

    assert run(tmp_path / "home") == (COMPILED, False)
    assert run(tmp_path / "home") == ("42\n", False)
    assert run(blocked) == (COMPILED, True)


def test_compiling_is_reported_in_tenths_and_only_to_those_who_watch(monkeypatch):
    monkeypatch.setattr(progress, "_steps", {})
    shares = []
    with progress.watching(lambda share, _: shares.append(share)):
        for done in range(50):
            progress.tell("trees", done, 50)
    progress.tell("additive", 0, 50)
    assert shares == [step / 10 for step in range(10)]
