"""Hostile but ordinary columns, and every supported model fitted to them, each from a seed."""

import io
import warnings

import numpy as np
import pandas as pd
import pytest
from sklearn import ensemble, linear_model, naive_bayes, preprocessing, tree
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import ColumnTransformer
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.impute import SimpleImputer
from sklearn.model_selection import FixedThresholdClassifier
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

from engine.oracles.random_models import generator, pick

ROWS = 240


def standardised(values):
    return (values - values.mean()) / values.std()


def with_some(rng, values, special, share=0.1):
    return np.where(rng.random(len(values)) < share, special, values)


COLUMNS = {
    "flag": lambda rng: standardised((rng.random(ROWS) < 0.3) * 1.0),
    "counts": lambda rng: standardised(rng.integers(0, 40, ROWS)),
    "logged": lambda rng: np.log1p(rng.poisson(1.5, ROWS)),
    "normal": lambda rng: rng.normal(size=ROWS),
    "narrow": lambda rng: rng.normal(size=ROWS).astype("float32"),
    "widened": lambda rng: rng.uniform(0, 90, ROWS).round(2).astype("float32").astype(float),
    "money": lambda rng: np.r_[120_000.55, rng.lognormal(0, 2, ROWS - 1).round(2)].astype(
        "float32"
    ),
    "sums": lambda rng: rng.integers(0, 9, ROWS) / 10 + rng.integers(0, 9, ROWS) / 10,
    "outlier": lambda rng: np.r_[329_664.0, rng.random(ROWS - 1)],
    "tail": lambda rng: 10 ** rng.uniform(-12, 2, ROWS),
    "offset": lambda rng: 51.5 + rng.normal(size=ROWS) / 1000,
    "tiny": lambda rng: rng.normal(size=ROWS) * 1e-9,
    "sentinel": lambda rng: with_some(rng, rng.integers(0, 30, ROWS), pick(rng, [-9, 999_999_999])),
    "imputed": lambda rng: with_some(rng, rng.integers(18, 70, ROWS), 43.123456789012, 0.2),
    "saved": lambda rng: standardised(rng.integers(0, 3, ROWS)).round(6),
    "whole": lambda rng: rng.integers(0, 12, ROWS).astype(pick(rng, ["int64", "uint8"])),
    "words": lambda rng: rng.choice(["a", "b", "?", "None"], ROWS),
    "dates": lambda rng: (
        pd.Timestamp("2020-01-01")
        + pd.to_timedelta(rng.integers(0, 900 * 24, ROWS), "h").floor(pick(rng, ["D", "h"]))
    ),
    "ratio": lambda rng: with_some(rng, rng.lognormal(size=ROWS), np.inf),
}


def booster(library, name, **options):
    return lambda: getattr(pytest.importorskip(library), name)(**options)


def forest(kind=ensemble.RandomForestClassifier):
    return kind(6, max_depth=5, random_state=0)


TREES = {
    "tree": lambda: tree.DecisionTreeClassifier(random_state=0),
    "extra tree": lambda: tree.ExtraTreeClassifier(max_depth=7, random_state=0),
    "forest": forest,
    "extra trees": lambda: forest(ensemble.ExtraTreesClassifier),
    "boosting": lambda: ensemble.GradientBoostingClassifier(n_estimators=12, random_state=0),
    "histogram": lambda: ensemble.HistGradientBoostingClassifier(max_iter=12, learning_rate=0.4),
    "xgboost": booster("xgboost", "XGBClassifier", n_estimators=10, max_depth=3, n_jobs=1),
    "dart": booster(
        "xgboost", "XGBClassifier", booster="dart", rate_drop=0.4, n_estimators=10, n_jobs=1
    ),
    "lightgbm": booster(
        "lightgbm", "LGBMClassifier", n_estimators=10, learning_rate=0.4, n_jobs=1, verbose=-1
    ),
    "catboost": booster(
        "catboost",
        "CatBoostClassifier",
        **{"iterations": 10, "depth": 3, "learning_rate": 0.6, "thread_count": 1},
        **{"verbose": 0, "allow_writing_files": False},
    ),
    "cut-off": lambda: FixedThresholdClassifier(forest(), threshold=0.3),
    "calibrated": lambda: CalibratedClassifierCV(forest(), ensemble=False, cv=2),
}
ADDITIVE = {
    "logistic": linear_model.LogisticRegression,
    "discriminant": LinearDiscriminantAnalysis,
    "linear SVM": lambda: LinearSVC(random_state=0),
    "ridge": linear_model.RidgeClassifier,
    "SGD": lambda: linear_model.SGDClassifier(random_state=0),
    "perceptron": linear_model.Perceptron,
    "Gaussian Bayes": naive_bayes.GaussianNB,
    "Bernoulli Bayes": naive_bayes.BernoulliNB,
    "multinomial Bayes": naive_bayes.MultinomialNB,
}
MODELS = TREES | ADDITIVE | {"neighbours": lambda: KNeighborsClassifier(3)}
TAKE_BLANKS = ("tree", "forest", "histogram", "xgboost", "dart", "lightgbm", "catboost")
TAKE_INFINITY = ("histogram", "lightgbm", "catboost")
TWO_CLASSES = ("cut-off", "calibrated")


def days(frame):
    return frame.apply(lambda dates: (dates - pd.Timestamp("2019-01-01")) / pd.Timedelta(days=1))


def scenario(kind, seed):
    """Return a fitted model, its table, and rows to ask about: far from the edge, and blank."""
    rng = generator("hostile", kind, seed)
    names = [name for name in COLUMNS if name != "ratio" or kind in TAKE_INFINITY]
    table = pd.DataFrame(
        {name: COLUMNS[name](rng) for name in rng.choice(names, 5, replace=False).tolist()}
    )
    signal = sum(_effect(rng, table[key]) for key in table) + rng.normal(size=ROWS) * 0.2
    cuts = (
        [0.5, 0.85] if rng.random() < 0.2 and kind not in TWO_CLASSES else [pick(rng, [0.6, 0.85])]
    )
    target = np.searchsorted(np.quantile(signal, cuts), signal)
    floats = [key for key in table if table[key].dtype.kind == "f"]
    for key in floats[: pick(rng, [0, 0, 1, 2])]:
        table[key] = table[key].mask(rng.random(ROWS) < 0.15)
    model = _model(rng, kind, table)
    with warnings.catch_warnings(action="ignore"):
        model.fit(table, target)
    rows = {int(signal.argmin()), int(table.isna().sum(axis=1).argmax()), int(rng.integers(ROWS))}
    return model, table, sorted(rows)


def saved(table, rng):
    """Write the table as a user would. Also return what the file holds: text has no float32."""
    content = io.BytesIO()
    if rng.random() < 0.5:
        table.to_parquet(content)
        return content.getvalue(), table
    table.to_csv(content, index=False)
    narrow = table.select_dtypes("float32")
    return content.getvalue(), table.assign(
        **narrow.apply(lambda c: c.to_numpy().astype(str)).astype(float)
    )


def _effect(rng, cells):
    """Act through the order of the values, so that an extreme or a rare one can matter."""
    share = cells.rank(method="max", pct=True).to_numpy()
    return pick(rng, [share, 1 - share, share > 0.9, np.abs(share - 0.5) < 0.15]) * rng.uniform(
        0.5, 2
    )


def _model(rng, kind, table):
    numbers = [key for key in table if key not in ("words", "dates")]
    steps = []
    if table.isna().any(axis=None) and (kind not in TAKE_BLANKS or rng.random() < 0.3):
        steps.append(
            SimpleImputer(strategy=pick(rng, ["mean", "median"]), add_indicator=rng.random() < 0.5)
        )
    if kind == "multinomial Bayes":
        steps.append(preprocessing.MinMaxScaler(clip=False))
    elif kind not in TREES or rng.random() < 0.4:
        steps.append(_scaler(rng, kind))
    if "ratio" in table:
        steps = []
    branches = [("numbers", make_pipeline(*steps) if steps else "passthrough", numbers)]
    if "words" in table:
        encoder = pick(rng, [preprocessing.OneHotEncoder, preprocessing.OrdinalEncoder])
        branches.append(("words", encoder(), ["words"]))
    if "dates" in table:
        dated = make_pipeline(preprocessing.FunctionTransformer(days), preprocessing.MinMaxScaler())
        branches.append(("dates", dated, ["dates"]))
    if len(branches) == 1 and not steps:
        return MODELS[kind]()
    return make_pipeline(ColumnTransformer(branches, sparse_threshold=0), MODELS[kind]())


def _scaler(rng, kind):
    straight = [preprocessing.StandardScaler(), preprocessing.MinMaxScaler()]
    bent = [
        preprocessing.RobustScaler(),
        preprocessing.QuantileTransformer(n_quantiles=50),
        preprocessing.FunctionTransformer(np.arcsinh),
    ]
    return pick(rng, straight + bent if kind in TREES else straight)
