"""A column that a link computes, as the cause of another."""

import numpy as np
import pandas as pd
from sklearn.tree import DecisionTreeClassifier

from engine.oracles.checks import AMPLE
from ratherthan import Explainer, Rules


def test_a_change_flows_through_a_link_and_on_to_its_effect():
    rng = np.random.default_rng(0)
    data = pd.DataFrame({"monthly": rng.integers(1, 10, 200)})
    data["yearly"] = 12 * data.monthly
    data["savings"] = data.yearly + rng.integers(-3, 4, 200)
    model = DecisionTreeClassifier(max_depth=1).fit(data, data.savings > 66)
    model.tree_.feature[0], model.tree_.threshold[0] = 2, 66  # by savings alone
    rules = Rules(links={"yearly": "12 * monthly"}, causes={"savings": ["yearly"]})
    answer = Explainer(model, data, rules).why(int(data.monthly.argmax()), budget=AMPLE)
    assert answer.method.name == "trees"
    assert {"monthly": 5} in [way.instead for way in answer.contrasts]
