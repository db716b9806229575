"""XGBoost, LightGBM and CatBoost get proved answers, in every form in which they arrive."""

import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import ColumnTransformer
from sklearn.impute import SimpleImputer
from sklearn.model_selection import FixedThresholdClassifier, GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import (
    FunctionTransformer,
    MaxAbsScaler,
    OneHotEncoder,
    OrdinalEncoder,
    StandardScaler,
)

from engine.oracles.checks import AMPLE, check_row, check_smallest, check_why
from engine.oracles.reference import Grid, Truth
from engine.samples import applicants, assert_contrasts_work, floats, one_hot
from ratherthan import Explainer, RatherThanError
from ratherthan.models.adapters import as_classifier

pytestmark = pytest.mark.filterwarnings("ignore:X does not have valid feature names")


def xgboost(**options):
    defaults = {"n_estimators": 12, "max_depth": 3, "enable_categorical": True, "n_jobs": 1}
    return pytest.importorskip("xgboost").XGBClassifier(**defaults | options)


def lightgbm(**options):
    defaults = {"n_estimators": 12, "num_leaves": 8, "learning_rate": 0.3, "min_data_per_group": 5}
    return pytest.importorskip("lightgbm").LGBMClassifier(
        **defaults | options, verbose=-1, n_jobs=1
    )


def catboost(**options):
    defaults = {"iterations": 12, "depth": 3, "learning_rate": 0.5, "thread_count": 1}
    return pytest.importorskip("catboost").CatBoostClassifier(
        **defaults | options, verbose=0, allow_writing_files=False
    )


BOOSTERS = [xgboost, lightgbm, catboost]
NATIVE = [xgboost, lightgbm]


def needs_category_lists(booster):
    if booster is xgboost:
        pytest.importorskip("xgboost", minversion="3.1")


def table(classes=2, blanks=False):
    """Return applicants, some with a debt of 0 or less, and unbalanced numbered classes."""
    data, target = applicants()
    target = (target == "approved") * 1
    if classes == 3:
        target[(data.age > 33) & (data.debt > 1)] = 2
    data["debt"] = (data.debt - 0.5).round(1)
    target[data.debt == 0] = 0
    if blanks:
        data.loc[::5, "debt"] = np.nan
        data.loc[::7, "city"] = np.nan
        target[::10] = 1
    return data, target


def compare(model, data, predict=None, method="trees", **options):
    """Check against brute force a row that has any blanks, and one that lies between steps."""
    explainer = Explainer(model, data, **options)
    assert explainer.method.name == method, explainer.method.reason
    between = data.iloc[1].to_dict() | {"age": 28.5, "debt": 0.04}
    made_up = {key: between[key] for key in data}
    for row in (data.iloc[35].to_dict(), made_up):
        grid = Grid(predict or model.predict, data, row, ["city"])
        rivals = [label for label in explainer.classes if label != grid.fact]
        # With several classes, one row asks about any other and the next about each by name.
        for foil in rivals if row is made_up and len(rivals) > 1 else [None]:
            truth = Truth(grid, foil)
            check_why(explainer.why(row, foil, budget=AMPLE), truth, 3, method)
            check_smallest(explainer.smallest_change(row, foil, AMPLE), truth, method)
    return explainer


def flat(model):
    return lambda rows: np.ravel(model.predict(rows))


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("booster", BOOSTERS)
def test_a_pipeline_with_blanks(booster, classes):
    data, target = table(classes, blanks=True)
    steps = [("names", OneHotEncoder(), ["city"]), ("numbers", StandardScaler(), ["age", "debt"])]
    model = make_pipeline(ColumnTransformer(steps, sparse_threshold=0), booster())
    compare(model.fit(data, target), data, flat(model))


@pytest.mark.parametrize(
    ("booster", "options"),
    [
        (xgboost, {"missing": 0.0}),
        (xgboost, {"missing": 0.3}),
        (xgboost, {"num_parallel_tree": 3, "subsample": 0.7, "base_score": 0.2}),
        (xgboost, {"tree_method": "exact", "gamma": 4, "enable_categorical": False}),
        (lightgbm, {"zero_as_missing": True}),
        (lightgbm, {"use_missing": False}),
        (lightgbm, {"boosting_type": "rf", "subsample": 0.7, "subsample_freq": 1}),
        (lightgbm, {"boosting_type": "dart", "sigmoid": 0.5}),
        (lightgbm, {"min_split_gain": 1e9}),
        (catboost, {"nan_mode": "Max", "boost_from_average": True}),
        (catboost, {"grow_policy": "Lossguide"}),
        (catboost, {"grow_policy": "Depthwise"}),
    ],
    ids=lambda value: getattr(value, "__name__", None) or "-".join(value),
)
@pytest.mark.parametrize(("classes", "threshold"), [(2, 0.3), (3, None)])
def test_training_options(booster, options, classes, threshold):
    data, target = table(classes, blanks=True)
    data = data[["age", "debt"]]
    options = {k: v for k, v in options.items() if classes == 2 or k != "boost_from_average"}
    model = booster(**options).fit(data, target)
    predict = (lambda rows: model.predict_proba(rows)[:, 1] >= 0.3) if threshold else flat(model)
    compare(model, data, predict, threshold=threshold)


@pytest.mark.parametrize("booster", NATIVE)
@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("form", ["estimator", "bare", "pipeline", "search", "threshold"])
def test_native_categories_given_as_text(booster, classes, form):
    needs_category_lists(booster)
    data, target = table(2 if form == "threshold" else classes, blanks=True)
    cities = pd.CategoricalDtype(["Zürich", "Paris", "Orléans", "Lyon"])
    model = booster()
    if form == "pipeline":
        scale = ColumnTransformer([("age", StandardScaler(), ["age"])], remainder="passthrough")
        model = make_pipeline(scale.set_output(transform="pandas"), model)
    elif form == "search":
        model = GridSearchCV(model, {"n_estimators": [8]}, cv=2)
    elif form == "threshold":
        model = FixedThresholdClassifier(model, threshold=0.7)
    model.fit(data.astype({"city": cities}), target)

    def predict(rows):
        return model.predict(rows.astype({"city": cities}))

    bare = model.get_booster() if form == "bare" and booster is xgboost else None
    bare = model.booster_ if form == "bare" and booster is lightgbm else bare
    compare(bare or model, data, predict)


@pytest.mark.parametrize("booster", NATIVE)
def test_a_category_is_read_alike_alone_and_in_the_table(booster):
    needs_category_lists(booster)
    data, _ = table()
    data["city"] = data.city.astype("category")
    model = booster().fit(data, data.city.isin(["Lyon", "Zürich"]) * 1)
    alone = data[data.city == "Zürich"].astype({"city": str})
    assert set(Explainer(model, alone).predictions()) == {1}


def test_categories_that_lightgbm_is_given_as_codes():
    data, target = table()
    encode = ColumnTransformer([("names", OrdinalEncoder(), ["city"])], remainder="passthrough")
    model = make_pipeline(encode, lightgbm())
    compare(model.fit(data, target, lgbmclassifier__categorical_feature=[0]), data)
    data["city"] = pd.factorize(data.city)[0] * 20
    compare(lightgbm().fit(data, target, categorical_feature=["city"]), data)


@pytest.mark.parametrize("booster", BOOSTERS)
def test_zeros_in_sparse_input(booster):
    rng = np.random.default_rng(0)
    data = pd.DataFrame(
        {"city": rng.choice(list("abcdefghijkl"), 500), "n": rng.integers(-2, 3, 500)}
    )
    model = one_hot(booster()).fit(data, (data.n == 0) * 1)
    assert model[0].sparse_output_
    for row in ({"city": "a", "n": n} for n in (-2, 0, 0.5, 1)):
        check_row(model, data, row, "trees", ["city"])


@pytest.mark.parametrize("booster", NATIVE)
@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.filterwarnings("ignore:The argument 'eval_set'")
def test_early_stopping_from_a_pickle_and_from_the_librarys_own_file(booster, classes, tmp_path):
    data, target = table(classes)
    data = data[["age", "debt"]]
    model = booster(n_estimators=200, learning_rate=0.8, early_stopping_rounds=10)
    model.fit(data[:200], target[:200], eval_set=[(data[200:], target[200:])])
    compare(pickle.loads(pickle.dumps(model)), data, model.predict)
    bare = model.get_booster() if booster is xgboost else model.booster_
    assert bare.best_iteration < 100
    (model if booster is xgboost else bare).save_model(tmp_path / "model.json")
    compare(as_classifier(type(bare)(model_file=tmp_path / "model.json")), data, model.predict)


@pytest.mark.parametrize("objective", ["binary:logistic", "binary:logitraw", "binary:hinge"])
def test_xgboosts_booster_and_classifier_each_predict_in_their_own_way(objective, tmp_path):
    library = pytest.importorskip("xgboost")
    data, target = table()
    data["city"] = data.city.str[0].astype("category")
    target[::4] = 1 - target[::4]
    model = xgboost(
        n_estimators=99, learning_rate=0.6, early_stopping_rounds=30, objective=objective
    )
    model.fit(data[:200], target[:200], eval_set=[(data[200:], target[200:])], verbose=False)
    model.save_model(tmp_path / "model.json")
    loaded = library.Booster(model_file=tmp_path / "model.json")
    output = loaded.predict(library.DMatrix(data, enable_categorical=True))
    own = output > (0 if objective == "binary:logitraw" else 0.5)
    assert (own != model.predict(data)).any()
    for bare in (loaded, model.get_booster()):
        assert (Explainer(bare, data).predictions() == own).all()
    for whole in (model, as_classifier(loaded)):
        explainer = Explainer(whole, data)
        assert (explainer.predictions() == model.predict(data)).all()
        chances = explainer.classifier.probabilities(data)[:, 1]
        assert ((chances > explainer.cut_off) == model.predict(data)).all()


@pytest.mark.slow
@pytest.mark.parametrize(
    "step",
    [
        SimpleImputer(strategy="constant", fill_value=0),
        SimpleImputer(missing_values=2, strategy="constant", fill_value=0),
        make_pipeline(SimpleImputer(strategy="median"), MaxAbsScaler()),
        make_pipeline(SimpleImputer(strategy="median"), FunctionTransformer(np.rint)),
    ],
    ids=["blank", "marker", "scaled", "rounded"],
)
def test_xgboost_tells_a_stored_zero_from_an_absent_cell(step):
    rng = np.random.default_rng(0)
    odd = 2 if getattr(step, "missing_values", None) == 2 else np.nan
    values = [-1, -0.5, 0, 0, 0, 1, odd]
    data = pd.DataFrame(
        {"city": rng.choice(list("abcdefghijkl"), 500), "n": rng.choice(values, 500)}
    )
    model = make_pipeline(one_hot(step), xgboost()).fit(data, data.n.isin([0, 1]) * 1)
    assert list(model.predict(pd.DataFrame({"city": "a", "n": [0, odd]}))) == [1, 0]
    for n in values:
        check_row(model, data, {"city": "a", "n": n}, "trees", ["city"])


@pytest.mark.parametrize("form", ["estimator", "bare", "pipeline"])
@pytest.mark.parametrize("zones", [3, 6])
def test_lightgbms_category_lists_find_their_columns(form, zones):
    rng = np.random.default_rng(0)
    data = pd.DataFrame(
        {
            "flag": rng.integers(0, 2, 500),
            "zone": rng.integers(0, zones, 500),
            "grade": rng.integers(1, 4, 500),
            "size": rng.choice(["S", "M", "L"], 500),
        }
    )
    sizes = pd.CategoricalDtype(["S", "M", "L"], ordered=True)
    typed = data.astype({"grade": pd.CategoricalDtype(ordered=True), "size": sizes})
    target = ((data.zone == 1) + data.flag + data.grade + typed["size"].cat.codes > 3) * 1
    model = lightgbm().fit(typed, target, categorical_feature=["zone"])
    given = {"estimator": model, "bare": model.booster_, "pipeline": make_pipeline(model)}[form]
    explainer = Explainer(given, data)
    assert explainer.method.name == "trees"
    assert (explainer.predictions() == model.predict(typed)).all()


def test_a_lightgbm_list_that_two_columns_could_own_is_refused():
    data = pd.DataFrame(np.random.default_rng(0).integers(0, 3, (500, 2)), columns=["a", "b"])
    typed = data.assign(b=pd.Categorical(data.b, [2, 0, 1], ordered=True))
    model = lightgbm().fit(typed, (data.a > data.b) * 1)
    with pytest.raises(RatherThanError, match="'a' or 'b'"):
        Explainer(model, data)
    assert (Explainer(model, typed).predictions() == model.predict(typed)).all()


def test_lightgbm_reads_a_tiny_number_as_zero():
    data = pd.DataFrame({"p": np.resize([0, 1e-40, -1e-40, -1, 1], 500)})
    model = lightgbm(zero_as_missing=True).fit(data, (data.p.abs() < 1) * 1)
    explainer = Explainer(model, data)
    assert explainer.method.name == "trees"
    rows = [explainer.read_row(row) for row in range(5)]
    assert [explainer.searcher.label(row) for row in rows] == list(model.predict(data[:5]))


def test_lightgbm_rounds_an_array_of_whole_numbers():
    values = np.resize(np.arange(2**26, 2**26 + 40), (600, 1))
    model = lightgbm().fit(values, (values.ravel() % 40 > 17) * 1)
    explainer = Explainer(model, pd.DataFrame(values))
    assert explainer.method.name == "trees"
    assert (explainer.predictions() == model.predict(values)).all()


def test_catboost_from_its_own_file_with_its_own_cut_off(tmp_path):
    data, target = table()
    data = data[["age", "debt"]]
    model = catboost().fit(data, np.array(["no", "yes"])[target])
    model.set_probability_threshold(0.8)
    model.save_model(str(tmp_path / "model.cbm"))
    loaded = type(model)().load_model(str(tmp_path / "model.cbm"))
    assert compare(loaded, data, model.predict).verdict(0).cut_off == 0.8


@pytest.mark.parametrize("wrap", [lambda model: model, make_pipeline, CalibratedClassifierCV])
def test_lightgbm_columns_are_matched_by_name(wrap):
    data, target = table()
    data = data[["age", "debt"]].set_axis(["a", "my col"], axis=1)
    model = wrap(lightgbm()).fit(data, target)
    upload = data[["my col", "a"]].assign(id=range(500), target=target)
    explainer = Explainer(model, upload)
    assert list(explainer.labels) == ["a", "my col"]
    assert (explainer.predictions() == model.predict(data)).all()
    with pytest.raises(RatherThanError, match="'a'"):
        Explainer(model, upload.drop(columns="a"))


@pytest.mark.parametrize("booster", BOOSTERS)
def test_rounding_never_undoes_a_flip(booster):
    data, target = floats()
    model = booster(**{"iterations" if booster is catboost else "n_estimators": 40})
    explainer = Explainer(model.fit(data, (target == "yes") * 1), data)
    for row in range(30):
        answer = explainer.smallest_change(row, budget=AMPLE)
        assert (answer.method.name, answer.exact) == ("trees", True)
        assert_contrasts_work(answer, model.predict, data, row)


@pytest.mark.parametrize("booster", BOOSTERS)
@pytest.mark.parametrize("values", [[0.1, 0.2], range(20_000_000, 20_000_012)])
def test_values_on_and_beside_a_threshold(booster, values):
    data = pd.DataFrame({"x": np.resize(values, 600)})
    model = booster().fit(data, (data.x > np.median(values)) * 1)
    explainer = Explainer(model, data)
    centres = np.array([*values, np.median(values)])
    for kind in (np.float32, np.float64):
        for towards in (-np.inf, centres, np.inf):
            for x in np.nextafter(centres.astype(kind), kind(towards)).tolist():
                answer = explainer.smallest_change({"x": x})
                assert answer.method.name == "trees"
                assert answer.fact == model.predict(pd.DataFrame({"x": [x]}))[0]


@pytest.mark.parametrize("classes", [2, 3])
def test_xgboosts_float32_sums_are_replayed_to_the_last_bit(classes):
    data, target = table(classes)
    data = data[["age", "debt"]]
    model = xgboost(n_estimators=150, learning_rate=0.1).fit(data, target)
    explainer = Explainer(model, data)
    theirs = model.predict(data, output_margin=True).reshape(len(data), -1)
    ours = explainer.searcher.scores(explainer.table.sample)
    assert (ours[:, -theirs.shape[1] :] == theirs).all()


def test_a_threshold_equal_to_a_rows_probability_is_met_exactly():
    data, target = table()
    data = data[["age", "debt"]]
    model = xgboost(n_estimators=60).fit(data, target)
    shares = np.unique(model.predict_proba(data)[:, 1]).astype(float)
    for share in shares[len(shares) // 5 :: len(shares) // 5]:
        for threshold in (share, np.nextafter(share, 1)):

            def predict(rows, threshold=threshold):
                return model.predict_proba(rows)[:, 1].astype(float) >= threshold

            explainer = compare(model, data, predict, threshold=threshold)
            scores = explainer.searcher.scores(explainer.table.sample)
            assert (explainer.searcher.decision.labels(scores) == predict(data)).all()


@pytest.mark.parametrize(
    ("booster", "options", "reason"),
    [
        (xgboost, {"objective": "binary:hinge"}, "hinge"),
        (lightgbm, {"linear_tree": True}, "linear models"),
    ],
)
def test_what_cannot_be_read_is_searched_from_outside(booster, options, reason):
    data, target = table()
    data = data[["age", "debt"]]
    model = booster(**options).fit(data, target)
    assert reason in check_row(model, data, 3, "opaque").method.reason


@pytest.mark.parametrize("booster", BOOSTERS)
def test_an_unfitted_booster_is_refused(booster):
    with pytest.raises(RatherThanError, match="fit first"):
        Explainer(as_classifier(booster()), table()[0])


@pytest.mark.parametrize("booster", NATIVE)
def test_an_adapter_pickles_with_its_categories(booster):
    needs_category_lists(booster)
    data, target = table()
    typed = data.astype({"city": "category"})
    model = booster().fit(typed, target)
    twin = pickle.loads(pickle.dumps(as_classifier(model, data)))
    assert (twin.predict(data) == model.predict(typed)).all()


@pytest.mark.parametrize("booster", BOOSTERS)
def test_a_subclass_keeps_its_own_predict(booster):
    data, target = table()
    data = data[["age", "debt"]]
    model = booster().fit(data, target)

    class Cautious(type(model)):
        def predict(self, rows):
            return (self.predict_proba(rows)[:, 1] > 0.9) * 1

    model.__class__ = Cautious
    check_row(model, data, 3, "opaque")


def test_xgboost_without_category_lists_takes_only_its_codes():
    data = pd.DataFrame({"term": np.resize([0, 1, 2, 3], 200)})
    model = xgboost(feature_types=["c"], max_cat_to_onehot=9).fit(data.to_numpy(), data.term % 2)
    model.get_booster().feature_names = ["term"]
    assert (Explainer(model, data).predictions() == data.term % 2).all()
    months = data * 12 + 12
    with pytest.raises(RatherThanError, match="'term'"):
        Explainer(model, months)
    assert (Explainer(model, months.astype("category")).predictions() == data.term % 2).all()
