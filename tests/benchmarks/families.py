"""Time `why` and default advice on further families of model, and on scores. No peer reads all."""

import statistics
import warnings
from functools import partial

import pandas as pd
import workloads
from parts import Section
from report import Ratio, milliseconds, number, table
from sklearn import ensemble, linear_model
from sklearn.base import clone
from sklearn.decomposition import PCA
from sklearn.model_selection import train_test_split
from sklearn.neural_network import MLPRegressor
from sklearn.pipeline import make_pipeline
from timing import timed

from ratherthan import Explainer, at_least, at_most
from ratherthan.training import encoder

# A small and a larger table, each with a column to predict as a score.
TABLES = {"heart_disease": "max_heart_rate", "bank_marketing": "age"}
ROWS, BUDGET = 10, 5.0


def encoded(*steps, scaled=False):
    def fit(inputs, target):
        return make_pipeline(encoder(inputs, scaled=scaled), *map(clone, steps)).fit(inputs, target)

    return fit


def words_in(inputs):
    return inputs.select_dtypes(exclude="number").columns.tolist()


def balanced_forest(inputs, target):
    from imblearn.ensemble import BalancedRandomForestClassifier

    return encoded(BalancedRandomForestClassifier(max_depth=8, random_state=0))(inputs, target)


def scorecard(inputs, target):
    from optbinning import BinningProcess, Scorecard

    process = BinningProcess([*inputs], categorical_variables=words_in(inputs))
    return Scorecard(process, linear_model.LogisticRegression()).fit(inputs, target)


def ebm(inputs, target):
    from interpret.glassbox import ExplainableBoostingClassifier

    return ExplainableBoostingClassifier(interactions=10, outer_bags=1, n_jobs=1).fit(
        inputs, target
    )


def catboost(inputs, target):
    from catboost import CatBoostClassifier

    options = workloads.BOOSTERS["catboost"][1]
    return CatBoostClassifier(cat_features=words_in(inputs), **options).fit(inputs, target)


def dart(inputs, target):
    from xgboost import XGBClassifier

    return encoded(XGBClassifier(booster="dart", rate_drop=0.1, n_jobs=1))(inputs, target)


CLASSIFIERS = {
    "balanced forest": balanced_forest,
    "scorecard": scorecard,
    "EBM with pairs": ebm,
    "CatBoost with categories": catboost,
    "XGBoost dart": dart,
    "bagging": encoded(ensemble.BaggingClassifier(workloads.MODELS["tree"], 30, random_state=0)),
    "PCA, then linear": encoded(PCA(8, random_state=0), workloads.LINEAR, scaled=True),
    **{
        kind: encoded(workloads.MODELS[kind], scaled=True)
        for kind in ("network", "calibrated-linear", "polynomial", "stack", "svm")
    },
}
REGRESSORS = {
    "score, forest": encoded(ensemble.RandomForestRegressor(max_depth=8, random_state=0)),
    "score, boosting": encoded(ensemble.HistGradientBoostingRegressor(random_state=0)),
    "score, linear": encoded(linear_model.Ridge()),
    "score, network": encoded(
        MLPRegressor(**workloads.MODELS["network"].get_params()), scaled=True
    ),
}


def measure(options):
    lines, faults = {}, []
    for name, score in TABLES.items():
        inputs = pd.read_csv(options.data / f"{name}.csv").dropna(ignore_index=True)
        labels = inputs.pop(inputs.columns[-1]).astype("category").cat.codes.astype(int)
        for family, fit in (CLASSIFIERS | REGRESSORS).items():
            is_score = family in REGRESSORS
            asked = (inputs.drop(columns=score), inputs[score]) if is_score else (inputs, labels)
            line = lines[f"{name}, {family}"] = _line(fit, *asked, is_score, options.quick)
            if line["Search"] == "opaque":
                faults.append(f"{name}, {family}: the model was not read")
    method = (
        f"Medians of {ROWS} held-out rows with a budget of {BUDGET:g} s. A score is asked about "
        "the other side of its median. *Listed* counts the rows with every contrast to size 3 "
        "proved, and *Exact* those with every score too."
    )
    return Section(f"{method}\n\n{table(lines)}", faults=tuple(faults))


def _line(fit, inputs, target, is_score, quick):
    seen, held_out = train_test_split(inputs.index, test_size=0.2, random_state=0)
    with warnings.catch_warnings(action="ignore"):
        model = fit(inputs.loc[seen], target[seen])
    load, explainer = timed(partial(Explainer, model, inputs), enough=1e-9)
    outputs = pd.Series(model.predict(inputs).ravel())
    middle, runs = float(outputs.median()), []
    for row in (seen[0], *held_out[: 1 if quick else ROWS]):
        line = at_least(middle) if outputs[row] < middle else at_most(middle - 1)
        asked = {"row": row, "rather_than": line if is_score else None, "budget": BUDGET}
        calls = partial(explainer.why, **asked), partial(explainer.advise, **asked)
        predict = partial(model.predict, inputs.loc[[row]])
        runs.append([timed(call, enough=1e-9) for call in (*calls, predict)])
    whys, plans, predictions = zip(*runs[1:], strict=True)

    def median(timings):
        return statistics.median(each.seconds for each in timings)

    return {
        "Search": explainer.method.name,
        "Load, s": number(load),
        "`why`, ms": milliseconds(median(whys)),
        "÷ `predict`": Ratio(median(whys) / median(predictions)),
        "Listed": sum(each.result.proved_to >= 3 for each in whys),
        "Exact": sum(each.result.exact for each in whys),
        "`advise`, ms": milliseconds(median(plans)),
    }
