"""Ways in which explanation tools are known to fail their users."""

import numpy as np
import pandas as pd
import pytest
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import ColumnTransformer
from sklearn.ensemble import GradientBoostingClassifier, HistGradientBoostingClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score, make_scorer
from sklearn.model_selection import (
    FixedThresholdClassifier,
    GridSearchCV,
    TunedThresholdClassifierCV,
)
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, StandardScaler
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeClassifier

from engine.oracles.checks import AMPLE, changes_of, check_row, check_why, columns_of
from engine.oracles.reference import Grid, Truth
from engine.samples import applicants, assert_contrasts_work, floats, forest, one_hot
from ratherthan import Explainer, RatherThanError

TREE_MODELS = [
    DecisionTreeClassifier(random_state=0),
    GradientBoostingClassifier(n_estimators=5, learning_rate=1.0),
    HistGradientBoostingClassifier(max_iter=5, learning_rate=1.0, min_samples_leaf=1),
]


def kind_of(model):
    return type(model).__name__


@pytest.mark.parametrize(
    "model", [HistGradientBoostingClassifier(max_iter=20), LogisticRegression()], ids=kind_of
)
def test_rounding_never_undoes_a_flip(model):
    data, target = floats()
    explainer = Explainer(model.fit(data, target), data)
    for row in range(90):
        answer = explainer.smallest_change(row, budget=AMPLE)
        assert answer.exact
        assert answer.method.name != "opaque"
        assert_contrasts_work(answer, model.predict, data, row)
        assert all(value == round(value, 6) for value in changes_of(answer.contrasts[0]).values())


@pytest.mark.parametrize("model", TREE_MODELS, ids=kind_of)
@pytest.mark.parametrize(
    "values",
    [[0.1, 0.2], [0.1, 0.3, 0.7, 0.9], [20_000_000 + step for step in (0, 3, 4, 9, 10, 17)]],
    ids=["tenths", "thresholds in the domain", "beyond float32"],
)
def test_values_on_and_beside_a_threshold_take_the_models_branch(values, model):
    data = pd.DataFrame({"x": values * 10})
    model.fit(data, [place % 2 for place in range(len(values))] * 10)
    explainer = Explainer(model, data)
    exact = np.array(values, dtype=float)
    rounded = exact.astype(np.float32).astype(float)
    cuts = np.concatenate([(ends[1:] + ends[:-1]) / 2 for ends in (exact, rounded)])
    probes = {
        float(np.nextafter(width(cut), width(towards)))
        for cut in cuts
        for width in (np.float32, np.float64)
        for towards in (-np.inf, cut, np.inf)
    }
    for probe in sorted(probes):
        truth = Truth(Grid(model.predict, data, {"x": probe}))
        check_why(explainer.why({"x": probe}, budget=AMPLE), truth, 3, "trees")


def test_leaves_that_differ_in_their_last_bit_can_decide_a_tie():
    data = pd.DataFrame({"x": [0, 1] * 10})
    model = GradientBoostingClassifier(n_estimators=2, learning_rate=1, init="zero", max_depth=1)
    first, second = model.fit(data, data.x).estimators_[:, 0]
    first.tree_.value[1:, 0, 0] = -0.3
    second.tree_.value[1:, 0, 0] = np.nextafter(0.3, 0), 0.3
    for row in (0, 1):
        assert changes_of(check_row(model, data, row, "trees").contrasts[0]) == {"x": 1 - row}


@pytest.mark.parametrize("wrapped", [False, True])
def test_the_cut_off_is_not_assumed_to_be_a_half(wrapped):
    data, _ = applicants()
    data = data[["age", "debt"]]
    risky = np.random.default_rng(1).random(500) < (data.debt / 2) ** 4 / 2
    model = LogisticRegression().fit(data, risky)
    row = int(np.abs(model.predict_proba(data)[:, 1] - 0.3).argmin())
    assert not model.predict(data)[row]
    if wrapped:
        explainer = Explainer(FixedThresholdClassifier(model, threshold=0.2).fit(data, risky), data)
    else:
        explainer = Explainer(model, data, threshold=0.2)
    answer = explainer.smallest_change(row)
    assert answer.fact is True
    assert explainer.verdict(row).cut_off == 0.2
    assert_contrasts_work(answer, lambda rows: model.predict_proba(rows)[:, 1] >= 0.2, data, row)


def test_sparse_zeros_are_zeros():
    rng = np.random.default_rng(0)
    data = pd.DataFrame(
        {"city": rng.choice(list("abcdefghijkl"), 500), "n": rng.integers(-2, 3, 500)}
    )
    model = one_hot(forest(depth=None)).fit(data, data.n == 0)
    assert model[0].sparse_output_
    answer = check_row(model, data, {"city": "a", "n": 2}, "trees", ["city"])
    assert changes_of(answer.contrasts[0]) == {"n": 0}


def test_native_categories_between_two_numbers():
    data, _ = applicants()
    data["city"] = pd.Categorical(data.city, ["Zürich", "Paris", "Lyon", "Orléans"])
    model = HistGradientBoostingClassifier(categorical_features="from_dtype", max_iter=10).fit(
        data, data.city.isin(["Lyon", "Zürich"])
    )
    answer = check_row(model, data, {"age": 30, "city": "Paris", "debt": 1.0}, "trees", ["city"])
    assert set(answer.contrasts[0].pairs[0].also) == {"Lyon", "Zürich"}


def test_category_codes_do_not_depend_on_the_rows_asked_about():
    data, _ = applicants()
    data["city"] = pd.Categorical(data.city, ["Zürich", "Paris", "Lyon", "Orléans"])
    explainer = Explainer(lambda rows: rows.city.cat.codes == 2, data)
    answer = explainer.why({"age": 30, "city": "Lyon", "debt": 1.0})
    assert answer.fact is True
    assert set(answer.contrasts[0].pairs[0].also) == {"Zürich", "Paris", "Orléans"}


def test_columns_are_matched_by_name_and_extras_never_reach_the_model():
    data, target = applicants()
    model = one_hot(forest()).fit(data, target)
    upload = data.assign(id=range(500), target=target).iloc[:, ::-1]
    answer = Explainer(model, upload).why(3)
    assert list(answer.scores) == ["age", "city", "debt"]
    assert answer == Explainer(model, data).why(3)


def test_three_changes_with_no_slope_towards_them():
    data = pd.DataFrame([[0] * 10, [1] * 10], columns=list("abcdefghij"))
    explainer = Explainer(lambda rows: rows.a & rows.b & rows.c, data)
    for answer in (explainer.smallest_change(0), explainer.why(0, max_changes=1)):
        assert answer.exact
        assert [changes_of(contrast) for contrast in answer.contrasts] == [{"a": 1, "b": 1, "c": 1}]


@pytest.mark.parametrize("imputed", [True, False])
def test_blanks_stay_blank_unless_filling_one_is_the_change(imputed):
    data, target = applicants()
    data = data.astype({"city": "category"})
    data.loc[::5, "age"] = data.loc[:99, "city"] = np.nan
    model = HistGradientBoostingClassifier(categorical_features="from_dtype", max_iter=10)
    if imputed:
        city = make_pipeline(SimpleImputer(strategy="most_frequent"), OneHotEncoder())
        steps = [("city", city, ["city"]), ("numbers", SimpleImputer(), ["age", "debt"])]
        model = make_pipeline(ColumnTransformer(steps), forest())
    answer = check_row(model.fit(data, target), data, 0, "trees", ["city"])
    assert answer.scores["age"].actual is answer.scores["city"].actual is None
    assert any(pair.actual is None for contrast in answer.contrasts for pair in contrast.pairs)


@pytest.mark.parametrize("handle_unknown", ["ignore", "error"])
def test_an_unseen_category_follows_the_model_and_is_never_proposed(handle_unknown):
    data, target = applicants()
    model = one_hot(forest(), handle_unknown=handle_unknown).fit(data, target)
    data.loc[0, "city"] = "Rome"
    explainer = Explainer(model, data)
    if handle_unknown == "error":
        with pytest.raises(RatherThanError, match=r"(?=.*city)(?=.*Rome)"):
            explainer.why(0)
    else:
        assert_contrasts_work(explainer.why(0), model.predict, data, 0)
    for row in range(1, 20):
        answer = explainer.why(row)
        assert answer.method.name == "trees"
        assert "Rome" not in repr((answer.contrasts, answer.scores))


@pytest.mark.parametrize("labels", [["Car", "Truck", "Bike"], [2, 5, 9]])
def test_each_foil_beats_every_other_class(labels):
    data, _ = applicants()
    model = one_hot(forest()).fit(data, np.array(labels)[(data.age - 18) // 8])
    explainer = Explainer(model, data)
    assert explainer.classes == sorted(labels)
    assert explainer.why(0).foil is None
    for foil in set(labels) - {explainer.verdict(0).label}:
        answer = explainer.why(0, rather_than=foil)
        assert answer.foil == foil
        assert type(answer.fact) is type(answer.contrasts[0].outcome) is type(foil)
        assert_contrasts_work(answer, model.predict, data, 0)


def test_awkward_names():
    names = ["a.b", "{x}", "__init__", "<b>", "cost $", "größe"]
    data = pd.DataFrame(np.random.default_rng(0).integers(0, 3, (500, 6)), columns=names)
    model = forest().fit(data, np.where(data.sum(axis=1) > 6, ">50K", "<=50K"))
    answer = check_row(model, data, 0, "trees")
    assert [score.label for score in answer.scores.values()] == names
    assert {answer.fact, answer.foil} == {">50K", "<=50K"}


def test_a_pipeline_answers_in_the_tables_own_columns_and_units():
    data, target = applicants()
    numbers = make_pipeline(SimpleImputer(), FunctionTransformer(np.log1p), StandardScaler())
    steps = [("numbers", numbers, ["age", "debt"]), ("names", OneHotEncoder(), ["city"])]
    model = make_pipeline(ColumnTransformer(steps), forest()).fit(data, target)
    check_row(model, data, 3, Explainer(model, data).method.name, ["city"])


@pytest.mark.parametrize(
    ("wrapper", "method"),
    [
        (CalibratedClassifierCV(one_hot(forest(3)), cv=2), "bounds"),
        (FixedThresholdClassifier(one_hot(forest(3)), threshold=0.3), "trees"),
        (GridSearchCV(one_hot(forest(3)), {"randomforestclassifier__max_depth": [2, 4]}), "trees"),
    ],
    ids=["calibrated", "fixed threshold", "grid search"],
)
def test_the_outermost_predict_is_flipped_and_codes_stay_codes(wrapper, method):
    data, target = applicants()
    data["city"] = pd.factorize(data.city)[0] * 10
    check_row(wrapper.fit(data, target), data, 3, method, ["city"])


@pytest.mark.parametrize(
    "wrapper",
    [
        FixedThresholdClassifier(forest(), threshold=0.3, pos_label="approved"),
        FixedThresholdClassifier(forest()),
        TunedThresholdClassifierCV(forest(), cv=2),
        TunedThresholdClassifierCV(
            forest(), cv=2, scoring=make_scorer(f1_score, pos_label="approved")
        ),
    ],
    ids=["first class", "default", "tuned", "tuned for the first class"],
)
def test_the_cut_off_shown_is_where_a_wrappers_label_turns(wrapper):
    data, target = applicants()
    data = data[["age", "debt"]]
    cut_off = Explainer(wrapper.fit(data, target), data).verdict(0).cut_off
    second, declined = wrapper.predict_proba(data)[:, 1], wrapper.predict(data) == "declined"
    assert second[~declined].max() <= cut_off <= second[declined].min()


def test_margins_are_not_shown_as_probabilities():
    data, _ = applicants()
    model = one_hot(LinearSVC()).fit(data, (data.age - 18) // 8)
    check_row(model, data, 3, "additive", ["city"])
    verdict = Explainer(model, data).verdict(3)
    assert (verdict.probabilities, verdict.cut_off) == (None, None)


@pytest.mark.parametrize("method", ["trees", "additive"])
def test_more_than_64_columns(method):
    rng = np.random.default_rng(0)
    data = pd.DataFrame(rng.integers(0, 2, (1500, 140))).add_prefix("x")
    model = forest(8, None) if method == "trees" else LogisticRegression()
    model.fit(data, data[["x1", "x63", "x64", "x65", "x129"]].sum(axis=1) > 2)
    explainer = Explainer(model, data)
    first, second = np.triu_indices(140)
    flips = np.eye(140, dtype=int)[first] | np.eye(140, dtype=int)[second]
    needed = set()
    for row in range(4):
        answer = explainer.why(row, max_changes=2, budget=AMPLE)
        versions = pd.DataFrame(flips ^ data.loc[row].to_numpy(), columns=data.columns)
        hit = model.predict(versions) != answer.fact
        sets = {frozenset((f"x{a}", f"x{b}")) for a, b in zip(first[hit], second[hit], strict=True)}
        alone = {name for names in sets if len(names) == 1 for name in names}
        minimal = {names for names in sets if len(names) == 1 or not names & alone}
        assert (answer.exact, answer.method.name) == (True, method)
        assert {frozenset(columns_of(c)) for c in answer.contrasts if len(c.pairs) < 3} == minimal
        assert {name for name, score in answer.scores.items() if score.x_resp == 1} == alone
        needed.update(*minimal)
    assert {"x64", "x129"} <= needed


@pytest.mark.parametrize("kind", ["native", "one-hot forest", "one-hot logistic"])
def test_more_than_64_categories(kind):
    rng = np.random.default_rng(0)
    codes, age = rng.integers(0, 150, 3000), rng.integers(0, 8, 3000)
    data = pd.DataFrame({"age": age, "city": pd.Categorical([f"c{code:03}" for code in codes])})
    model = {
        "native": HistGradientBoostingClassifier(
            categorical_features="from_dtype", max_iter=10, learning_rate=0.5
        ),
        "one-hot forest": one_hot(forest(5, None)),
        "one-hot logistic": one_hot(LogisticRegression(C=10)),
    }[kind].fit(data, rng.integers(0, 8, 150)[codes] + age > 9)
    method = "additive" if "logistic" in kind else "trees"
    for row in ({"age": 0, "city": "c000"}, {"age": 5, "city": "c064"}, {"age": 7, "city": "c149"}):
        check_row(model, data, row, method, ["city"])
