"""Tables and rows in the forms that people hold them, and an explainer sent elsewhere."""

import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression

from engine.samples import ESTIMATORS, applicants, forest, one_hot
from ratherthan import Explainer, RatherThanError, Rules


@pytest.fixture(scope="module")
def numbers():
    data, target = applicants()
    return data[["age", "debt"]], target


@pytest.mark.parametrize("method", ESTIMATORS)
def test_a_polars_frame_and_its_rows(method):
    polars = pytest.importorskip("polars")
    data, target = applicants()
    model, held = (
        one_hot(ESTIMATORS[method]()).fit(data, target),
        polars.DataFrame(data.to_dict("list")),
    )
    explainer, expected = Explainer(model, held), Explainer(model, data).why(3)
    assert explainer.why(3) == explainer.why(held[3]) == expected


def test_an_array_takes_the_models_names_or_those_given_or_numbers(numbers):
    data, target = numbers
    array = data.to_numpy()
    expected = Explainer(forest().fit(data, target), data).why(3)
    assert Explainer(forest().fit(data, target), array).why(3) == expected
    unnamed = forest().fit(array, target)
    assert Explainer(unnamed, array, features=list(data)).why(array[3]) == expected
    assert list(Explainer(unnamed, array).why(array[3:4]).scores) == ["0", "1"]
    assert Explainer(lambda rows: rows[:, 0] > 25, array).why([30, 1] * np.ones(2)).contrasts
    with pytest.raises(RatherThanError, match=r"A row has 2 values.*\(3,\)"):
        Explainer(unnamed, array).why(np.ones(3))


@pytest.mark.parametrize("method", ESTIMATORS)
def test_sparse_columns(numbers, method):
    data, target = numbers
    model = ESTIMATORS[method]().fit(data, target)
    sparse = data.astype({key: pd.SparseDtype(data[key].dtype, 0) for key in data})
    assert Explainer(model, sparse).why(3) == Explainer(model, data).why(3)
    assert Explainer(model, sparse).why(sparse.loc[[3]]) == Explainer(model, data).why(3)


def test_a_frame_of_one_row_is_a_row_in_every_question():
    data, target = applicants()
    explainer = Explainer(one_hot(forest()).fit(data, target), data)
    assert explainer.advise(data.loc[[3]]) == explainer.advise(3)
    assert explainer.compare(data.loc[[3]], data.loc[[4]]) == explainer.compare(3, 4)


def test_an_explainer_pickles_with_its_settings(numbers):
    data, target = numbers
    model = LogisticRegression().fit(data, target)
    explainer = Explainer(model, data, threshold=0.3).with_rules(Rules(fixed=["age"]))
    explainer.why(3)
    assert pickle.loads(pickle.dumps(explainer)).why(3) == explainer.why(3)
