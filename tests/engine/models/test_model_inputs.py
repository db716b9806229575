"""A model is given its rows in the form in which it gives its own labels."""

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import VotingClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, MaxAbsScaler, StandardScaler

from engine.models.test_boosters import lightgbm, table, xgboost
from engine.samples import applicants, forest
from ratherthan import Explainer
from ratherthan.models.classifier import Classifier


def test_a_step_written_for_polars():
    pl = pytest.importorskip("polars")
    data, target = applicants()
    frame = pl.from_pandas(data)
    step = FunctionTransformer(lambda rows: rows.select("age", pl.col("debt") / pl.col("age")))
    model = make_pipeline(step, forest()).fit(frame, target)
    assert (Explainer(model, data).predictions() == model.predict(frame)).all()


def test_a_function_written_for_arrays():
    data = pd.DataFrame(np.arange(20).reshape(10, 2))
    assert Explainer(lambda rows: rows[:, 1] > 10, data).why(0).contrasts[0].instead == {"1": 11}


def test_a_step_written_for_a_frame_without_names():
    data = pd.DataFrame(np.arange(20).reshape(10, 2))
    model = make_pipeline(FunctionTransformer(lambda rows: rows.iloc[:, 1:]), forest())
    model.fit(data, data[1] > 10)
    assert (Explainer(model, data).predictions() == model.predict(data)).all()


def test_sparse_columns_reach_xgboost_as_they_did_in_training():
    dense = pd.DataFrame({"n": np.resize([-1.0, 0.0, 1.0, 2.0], 200)})
    sparse = dense.astype(pd.SparseDtype(float, 0))
    model = make_pipeline(MaxAbsScaler(), xgboost())
    model.fit(sparse, dense.n.isin([0, 2]) * 1)
    assert (model.predict(dense) != model.predict(sparse)).any()
    classifier = Classifier(model, ["n"], None, None, data=dense, sparse=dict(sparse.dtypes))
    assert (classifier.labels(dense) == model.predict(sparse)).all()


def test_a_model_that_writes_into_its_input_leaves_the_table_alone():
    data, target = table()
    data = data[["age", "debt"]].astype(float)
    scaled = make_pipeline(StandardScaler(copy=False), forest()).fit(data.copy(), target)

    def in_months(rows):
        rows["age"] *= 12
        return rows.age > 300

    for model in (scaled, in_months):
        explainer = Explainer(model, data)
        assert explainer.predictions().equals(explainer.predictions())
        assert explainer.table.data.equals(data)


def test_a_vote_of_lightgbm_models_keeps_the_spaces_in_its_columns():
    data, target = table()
    data = data[["age", "debt"]].rename(columns={"debt": "open debt"})
    model = VotingClassifier([("a", lightgbm()), ("b", forest())]).fit(data, target)
    assert (Explainer(model, data).predictions() == model.predict(data)).all()
