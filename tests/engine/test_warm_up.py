"""Kernels are compiled at load, so that compiling never spends a question's budget."""

import subprocess
import sys

import pytest

SCRIPT = """
import gc, sys
from ratherthan_datasets import EXAMPLES

def loaded():
    kernels = (each for each in gc.get_objects() if type(each).__name__ == "CPUDispatcher")
    return sum(len(kernel.signatures) for kernel in kernels)

example = EXAMPLES["german-credit"]
explainer = example.explainer(example.train(sys.argv[1]))
before = loaded()
for row in range(3):
    explainer.why(row, budget=600)
    explainer.smallest_change(row, budget=600)
print(before, loaded())
"""


@pytest.mark.parametrize("model", ["forest", "logistic"])
def test_no_question_needs_a_new_kernel(model):
    printed = subprocess.check_output([sys.executable, "-c", SCRIPT, model], text=True)
    before, after = map(int, printed.split())
    assert 0 < before == after
