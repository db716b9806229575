"""A column of pure noise, added to a real table, is almost never given as a reason."""

import numpy as np
import pytest

from engine.checks import AMPLE, columns_of
from ratherthan import Explainer
from ratherthan_datasets import EXAMPLES, recipes

ROWS = 40


@pytest.mark.parametrize("model_key", ["logistic", "tree", "forest", "boosting"])
def test_noise_is_almost_never_the_reason(model_key):
    example = EXAMPLES["german-credit"]
    data = example.table()
    target = data.pop(example.target)
    data["noise"] = np.random.default_rng(0).normal(size=len(data)).round(2)
    model = recipes.pipeline(model_key, data).fit(data[ROWS:], target[ROWS:])
    explainer = Explainer(model, data)
    answers = [explainer.why(row, budget=AMPLE) for row in range(ROWS)]
    assert all(answer.exact for answer in answers)
    assert sum("noise" in columns_of(answer.contrasts[0]) for answer in answers) <= ROWS / 10
