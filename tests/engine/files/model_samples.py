"""Small tables, and models to save from them."""

import importlib

import catboost
import lightgbm
import numpy as np
import pandas as pd
import pytest
import xgboost
from sklearn import ensemble, impute, linear_model, preprocessing, tree
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline

from engine.files.to_onnx import FloatTensorType, convert_sklearn

RNG = np.random.default_rng(0)
CITIES = ["Lyon", "Orléans", "Paris", "Zürich"]
TABLE = pd.DataFrame(
    {"a": RNG.random(200), "my city": RNG.choice(CITIES, 200), "my col": RNG.random(200) * 9}
)
NATIVE = TABLE.astype({"my city": "category"})
NUMBERS = TABLE[["a", "my col"]]
TWO = ((TABLE["my city"] == "Zürich") | (TABLE["a"] > 0.8)).astype(int)
THREE = TWO + (TABLE["my col"] > 6)

needs_categorical_trees = pytest.mark.skipif(
    "categorical_features" not in tree.DecisionTreeClassifier().get_params(),
    reason="this scikit-learn's decision trees take no categories",
)


def iterative_imputer(*arguments, **options):
    if "IterativeImputer" not in impute.__all__:
        importlib.import_module("sklearn.experimental.enable_iterative_imputer")
    return impute.IterativeImputer(*arguments, **options)


def logistic():
    return linear_model.LogisticRegression()


def forest():
    return ensemble.RandomForestClassifier(3, max_depth=3, random_state=0)


def xgb(**options):
    return xgboost.XGBClassifier(**{"n_estimators": 4, "enable_categorical": True, **options})


def lgbm(**options):
    return lightgbm.LGBMClassifier(
        **{"n_estimators": 4, "verbose": -1, "min_data_per_group": 5, **options}
    )


def cat(**options):
    return catboost.CatBoostClassifier(
        iterations=4, depth=3, verbose=0, allow_writing_files=False, thread_count=1, **options
    )


def raw(model, kind="json"):
    return bytes(model.get_booster().save_raw(kind))


def cbm(model):
    return bytes(model._serialize_model())


def graph(model, **options):
    inputs = [("input", FloatTensorType([None, 2]))]
    return convert_sklearn(model, initial_types=inputs, options=options or None)


def encoded(last, threshold=0.0):
    log = preprocessing.FunctionTransformer(np.log1p, feature_names_out="one-to-one")
    numbers = make_pipeline(SimpleImputer(add_indicator=True), log, preprocessing.StandardScaler())
    columns = make_column_transformer(
        (numbers, make_column_selector(dtype_include=np.number)),
        (preprocessing.KBinsDiscretizer(3), ["a"]),
        (preprocessing.OneHotEncoder(handle_unknown="ignore"), ["my city"]),
        (preprocessing.OrdinalEncoder(), ["my city"]),
        sparse_threshold=threshold,
    )
    return make_pipeline(columns, last)
