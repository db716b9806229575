"""A regressor's file gives the scores that the regressor did, and is read exactly."""

import numpy as np
import pandas as pd
import pytest
import skops.io
from sklearn import ensemble, linear_model
from sklearn.compose import TransformedTargetRegressor

from ratherthan import Explainer, at_least
from ratherthan.files import read_table
from ratherthan.files.models import load_upload

xgboost, lightgbm, catboost = map(pytest.importorskip, ("xgboost", "lightgbm", "catboost"))

RNG = np.random.default_rng(0)
NUMBERS = pd.DataFrame(RNG.integers(0, 30, (150, 2)), columns=["floor area", "age"])
MIXED = NUMBERS.assign(town=pd.Categorical(RNG.choice(["Leeds", "Lyon", "Linz"], 150)))
PRICE = np.exp(NUMBERS["floor area"] / 15) + 3 * (MIXED["town"] == "Lyon") + RNG.random(150)


def xgboost_file(model):
    return bytes(model.get_booster().save_raw("json"))


def lightgbm_file(model):
    return model.booster_.model_to_string().encode()


def catboost_file(model):
    return bytes(model._serialize_model())


QUIET = {"verbose": 0, "allow_writing_files": False, "thread_count": 1}
FEW = {"n_estimators": 5, "n_jobs": 1}
CASES = {
    "xgboost": (
        xgboost.XGBRegressor(objective="count:poisson", enable_categorical=True, **FEW),
        MIXED,
        xgboost_file,
    ),
    "lightgbm": (
        lightgbm.LGBMRegressor(objective="gamma", verbose=-1, **FEW),
        MIXED,
        lightgbm_file,
    ),
    "forest": (ensemble.RandomForestRegressor(3, max_depth=4), NUMBERS, skops.io.dumps),
    "catboost": (
        catboost.CatBoostRegressor(
            5, loss_function="Poisson", learning_rate=0.1, cat_features=["town"], **QUIET
        ),
        MIXED,
        catboost_file,
    ),
    "poisson": (
        ensemble.HistGradientBoostingRegressor("poisson", max_iter=5),
        NUMBERS,
        skops.io.dumps,
    ),
    "logged": (
        TransformedTargetRegressor(
            linear_model.GammaRegressor(), func=np.log1p, inverse_func=np.expm1
        ),
        NUMBERS,
        skops.io.dumps,
    ),
}


@pytest.mark.parametrize("name", CASES)
def test_a_saved_regressor(name):
    model, table, save = CASES[name]
    scores = model.fit(table, PRICE).predict(table)
    loaded = load_upload(save(model), "model")
    read = read_table(table.assign(price=PRICE).to_csv(index=False).encode(), model=loaded)
    explainer = Explainer(loaded, read.data, features=read.features)
    # BLAS may add in another order when the table is laid out otherwise.
    assert explainer.predictions().tolist() == pytest.approx(scores.tolist(), rel=1e-12)

    row, line = int(scores.argmin()), float(np.median(scores))
    answer = explainer.why(row, at_least(line))
    assert (answer.method.name != "opaque", answer.exact) == (True, True)
    assert read.target == "price"
    assert min(contrast.outcome for contrast in answer.contrasts) >= line
