"""Per-column transformers and naive Bayes get proofs, and none rests on a sample of values."""

from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import ColumnTransformer
from sklearn.feature_selection import VarianceThreshold
from sklearn.impute import MissingIndicator, SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import BernoulliNB, CategoricalNB, ComplementNB, GaussianNB, MultinomialNB
from sklearn.pipeline import make_pipeline, make_union
from sklearn.preprocessing import (
    Binarizer,
    FunctionTransformer,
    KBinsDiscretizer,
    MinMaxScaler,
    OneHotEncoder,
    OrdinalEncoder,
    PolynomialFeatures,
    PowerTransformer,
    QuantileTransformer,
    SplineTransformer,
    StandardScaler,
    TargetEncoder,
)
from sklearn.tree import DecisionTreeClassifier

from engine.models.test_boosters import compare
from engine.oracles.checks import AMPLE, check_row
from engine.samples import ESTIMATORS, applicants, assert_contrasts_work, floats, forest, one_hot
from ratherthan import Explainer
from ratherthan.models.classifier import Classifier
from ratherthan.models.table_labels import TableLabels
from ratherthan.search.choose import choose_searcher
from ratherthan.tables.table import Table


def table(classes=2):
    """Return applicants whose label rises and falls with both numbers."""
    data, target = applicants()
    target[data.age.between(24, 26) | (data.debt == 0.7)] = "approved"
    if classes == 3:
        target[(data.age > 33) & (data.debt > 1)] = "deferred"
    return data, target


def bins(**options):
    return KBinsDiscretizer(7, strategy="uniform", **options)


def behind(step, estimator):
    """Give each number its own copy of a step."""
    steps = [("a", step, ["age"]), ("c", OneHotEncoder(), ["city"]), ("d", step, ["debt"])]
    return make_pipeline(ColumnTransformer(steps, sparse_threshold=0), estimator)


STEPS = {
    "log1p": FunctionTransformer(np.log1p),
    "sqrt then scale": make_pipeline(FunctionTransformer(np.sqrt), StandardScaler()),
    "falling": FunctionTransformer(np.negative),
    "power": PowerTransformer(),
    "quantile": QuantileTransformer(n_quantiles=50, output_distribution="normal"),
    "ordinal bins": bins(encode="ordinal"),
    "one-hot bins": bins(),
    "bins then one-hot": make_pipeline(bins(encode="ordinal"), OneHotEncoder(drop="first")),
    "one bin kept": make_pipeline(
        bins(encode="onehot-dense"), ColumnTransformer([("third", "passthrough", [2])])
    ),
    "bins beside the number": make_union(bins(encode="onehot-dense"), StandardScaler()),
    "binarizer": make_pipeline(StandardScaler(), Binarizer()),
    "marker": SimpleImputer(
        missing_values=0.7, strategy="constant", fill_value=2, add_indicator=True
    ),
    "marker flag": make_union(MissingIndicator(missing_values=25, features="all"), MinMaxScaler()),
    "undefined then filled": make_pipeline(
        StandardScaler(), FunctionTransformer(np.sqrt), SimpleImputer()
    ),
    "sine": FunctionTransformer(np.sin),
    "own function": FunctionTransformer(lambda x: np.column_stack([x % 3, abs(x - 1)])),
    "spline": SplineTransformer(),
    "polynomial": make_pipeline(StandardScaler(), PolynomialFeatures(3)),
}


@pytest.mark.filterwarnings("ignore:invalid value encountered in sqrt")
@pytest.mark.parametrize("method", ESTIMATORS)
@pytest.mark.parametrize("name", STEPS)
def test_a_step_on_each_number(name, method):
    data, target = table(2 + list(STEPS).index(name) % 2)
    compare(behind(STEPS[name], ESTIMATORS[method]()).fit(data, target), data, method=method)


@pytest.mark.parametrize("method", ESTIMATORS)
@pytest.mark.parametrize("classes", [2, 3])
def test_target_encoding(method, classes):
    data, target = table(classes)
    encode = ColumnTransformer([("c", TargetEncoder(), ["city"])], remainder=StandardScaler())
    compare(make_pipeline(encode, ESTIMATORS[method]()).fit(data, target), data, method=method)


@pytest.mark.parametrize("method", ESTIMATORS)
@pytest.mark.parametrize(
    "step",
    [
        FunctionTransformer(lambda x: x + 1e5 * (x == 12_345)),
        SimpleImputer(missing_values=12_345, strategy="constant", fill_value=100_000),
    ],
    ids=["function", "marker"],
)
def test_one_odd_value_among_thousands_is_found(step, method):
    trained = pd.DataFrame({"x": [*range(0, 30_000, 100), *[12_345] * 50]})
    model = make_pipeline(step, StandardScaler(), ESTIMATORS[method]())
    model.fit(trained, trained.x == 12_345)
    (contrast,) = check_row(model, trained[:300], 0, method).contrasts
    assert contrast.pairs[0].instead == 12_345


def test_a_value_between_two_steps_is_put_through_the_function():
    trained = pd.DataFrame({"x": [0, 1, 2, 3, 1.5], "y": [0, 1, 0, 1, 0]})
    odd = ColumnTransformer([("x", FunctionTransformer(lambda x: x % 1), ["x"])])
    model = make_pipeline(odd, DecisionTreeClassifier()).fit(trained, trained.x == 1.5)
    assert check_row(model, trained[:4], {"x": 1.5, "y": 0}, "trees").fact


def billions(step):
    data = pd.DataFrame({"x": np.random.default_rng(0).integers(1, 10**10, 300)})
    return make_pipeline(step, forest()).fit(data, data.x.between(3e9, 6e9)), data


@pytest.mark.parametrize("step", [FunctionTransformer(np.log), bins()], ids=["log", "bins"])
def test_a_known_shape_is_proved_over_billions_of_values(step):
    model, data = billions(step)
    answer = Explainer(model, data).why(0, budget=AMPLE)
    (pair,) = answer.contrasts[0].pairs
    short = pair.instead + np.sign(pair.actual - pair.instead)
    labels = model.predict(pd.DataFrame({"x": [pair.instead, short]})).tolist()
    assert (answer.method.name, labels) == ("trees", [answer.foil, answer.fact])


def test_an_unknown_shape_over_billions_of_values_is_not():
    method = Explainer(*billions(FunctionTransformer(lambda x: x + 1))).method
    assert method.name == "opaque"
    assert "too many to try" in method.reason


def test_a_function_that_does_more_than_arithmetic_is_not_taken_apart():
    data, target = table()
    data = data[["age", "debt"]]
    model = make_pipeline(FunctionTransformer(lambda x: x.cumsum(axis=1)), forest())
    assert "arithmetic" in check_row(model.fit(data, target), data, 3, "opaque").method.reason


def coded(estimator):
    steps = [("c", OrdinalEncoder(), ["city"])]
    return make_pipeline(ColumnTransformer(steps, remainder=bins(encode="ordinal")), estimator)


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize(
    "model",
    [
        one_hot(GaussianNB()),
        behind(StandardScaler(), BernoulliNB(binarize=0.3)),
        behind(bins(), BernoulliNB(binarize=None)),
        one_hot(MultinomialNB()),
        one_hot(ComplementNB(norm=True)),
        coded(CategoricalNB()),
    ],
    ids=lambda model: type(model[-1]).__name__,
)
def test_naive_bayes(model, classes):
    data, target = table(classes)
    compare(model.fit(data, target), data, method="additive")


def test_categorical_naive_bayes_takes_numbers_as_codes():
    data, target = table()
    data = pd.DataFrame({"age": data.age * 2, "city": pd.factorize(data.city)[0]})
    check_row(CategoricalNB().fit(data, target), data, 3, "additive", ["age", "city"])


@pytest.mark.parametrize(
    "model", [GaussianNB(), make_pipeline(FunctionTransformer(np.log1p), LogisticRegression())]
)
def test_curves_over_a_million_values_a_column(model):
    data, target = floats(width=3)
    explainer = Explainer(model.fit(data, target), data)
    answer = explainer.why(0, budget=AMPLE)
    assert (answer.method.name, answer.exact) == ("additive", True)
    assert_contrasts_work(answer, model.predict, data, 0)


@pytest.mark.parametrize("method", ESTIMATORS)
def test_a_grouping_stands_between_the_table_and_the_model(method):
    data, target = table()
    cities = pd.CategoricalDtype(sorted(set(data.city)))

    def expand(rows):
        return pd.get_dummies(rows.astype({"city": cities}), drop_first=True)

    wide = expand(data)
    model = ESTIMATORS[method]().fit(wide, target)
    grouping = SimpleNamespace(
        keys=list(data), expand=expand, sources=[0, 2, 1, 1, 1], categorical={1}
    )
    classifier = Classifier(model, list(wide), None, None).regroup(grouping)
    grouped = Table(data, categorical=classifier.encoding.categorical, weights={})
    assert choose_searcher(classifier, grouped, TableLabels(classifier, grouped)).name == method
    assert (classifier.labels(data) == model.predict(wide)).all()


def twice(rows):
    return np.hstack([rows, np.negative(rows)])


@pytest.mark.parametrize(
    ("first", "second", "method"),
    [
        (PolynomialFeatures(3), PolynomialFeatures(2), "trees"),
        (FunctionTransformer(twice), PolynomialFeatures(2), "trees"),
        (FunctionTransformer(np.asarray), FunctionTransformer(np.asarray), "trees"),
        (FunctionTransformer(twice), FunctionTransformer(np.asarray), "bounds"),
    ],
)
def test_a_unions_widths_are_known_or_it_is_searched_by_bounds(first, second, method):
    data, target = table()
    data = data[["age", "debt"]]
    parts = [
        make_pipeline(ColumnTransformer([("one", "passthrough", [key])]), step)
        for key, step in zip(data, (first, second), strict=True)
    ]
    model = make_pipeline(make_union(*parts), VarianceThreshold(), forest()).fit(data, target)
    check_row(model, data, 3, method)
