"""Tables and models that several test files use."""

import numpy as np
import pandas as pd
from sklearn.compose import ColumnTransformer
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

from engine.oracles.checks import changes_of


def applicants(count=500):
    """Return a table whose domain is small enough for brute force, and its labels."""
    rng = np.random.default_rng(0)
    data = pd.DataFrame(
        {
            "age": rng.integers(18, 40, count),
            "city": rng.choice(["Lyon", "Orléans", "Paris", "Zürich"], count),
            "debt": rng.integers(0, 21, count) / 10,
        }
    )
    merit = (data.age - 29) / 6 + data.city.isin(["Lyon", "Zürich"]) - data.debt
    return data, np.where(merit + rng.normal(0, 0.3, count) > -0.5, "approved", "declined")


def floats(count=500, width=8):
    """Return full-precision numbers between 0 and 1, and labels that depend on all of them."""
    rng = np.random.default_rng(0)
    data = pd.DataFrame(rng.random((count, width))).add_prefix("x")
    merit = (data - 0.5) @ np.linspace(2, 1, width) + rng.normal(0, 0.2, count)
    return data, np.where(merit > 0, "yes", "no")


def forest(trees=10, depth=5):
    return RandomForestClassifier(trees, max_depth=depth, random_state=0)


ESTIMATORS = {"trees": forest, "additive": lambda: LogisticRegression(max_iter=1000)}


def one_hot(estimator, columns=("city",), **options):
    """Put an encoder for some columns before an estimator."""
    encode = [("names", OneHotEncoder(**options), list(columns))]
    return make_pipeline(ColumnTransformer(encode, remainder="passthrough"), estimator)


def assert_contrasts_work(answer, predict, data, row):
    """Apply each contrast, as printed and parsed back, and ask the model."""
    assert answer.contrasts
    own = {key: data[key][row] for key in data}
    changed = [
        own | {key: type(value)(str(value)) for key, value in changes_of(contrast).items()}
        for contrast in answer.contrasts
    ]
    labels = np.asarray(predict(pd.DataFrame(changed))).tolist()
    assert labels == [contrast.outcome for contrast in answer.contrasts]
    assert answer.fact not in labels
    assert answer.foil is None or set(labels) == {answer.foil}
