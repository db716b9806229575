"""Sound model files load, and predict as the models that were saved."""

import io
import json
import pickle
import zipfile

import catboost
import joblib
import lightgbm
import numpy as np
import onnx
import pandas as pd
import pytest
import skl2onnx
import skops.io
import xgboost
from skl2onnx.common.data_types import FloatTensorType, StringTensorType
from sklearn import __version__ as sklearn_version
from sklearn import ensemble, linear_model, model_selection, naive_bayes, preprocessing, svm
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.feature_selection import SelectKBest
from sklearn.frozen import FrozenEstimator
from sklearn.impute import SimpleImputer
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.tree import DecisionTreeClassifier

from ratherthan import Explainer
from ratherthan.errors import DataError, ModelError
from ratherthan.files.models import formats, limits, load_path, load_upload, trial, worker
from ratherthan.models.adapters import as_classifier

pytestmark = pytest.mark.filterwarnings("ignore")

RNG = np.random.default_rng(0)
CITIES = ["Lyon", "Orléans", "Paris", "Zürich"]
TABLE = pd.DataFrame(
    {"a": RNG.random(200), "my city": RNG.choice(CITIES, 200), "my col": RNG.random(200) * 9}
)
NATIVE = TABLE.astype({"my city": "category"})
NUMBERS = TABLE[["a", "my col"]]
TWO = ((TABLE["my city"] == "Zürich") | (TABLE["a"] > 0.8)).astype(int)
THREE = TWO + (TABLE["my col"] > 6)
COMMAND = "ratherthan --data TABLE --model FILE"


@pytest.fixture(autouse=True)
def _trial_in_this_process(request, monkeypatch):
    """Spare most tests a new interpreter. Those that ask for `isolated` get the real thing."""
    if "isolated" not in request.fixturenames:
        monkeypatch.setattr(trial, "run", worker.examine)


@pytest.fixture
def isolated():
    return None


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
    return skl2onnx.convert_sklearn(model, initial_types=inputs, options=options or None)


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


def refusal(content, name="model"):
    with pytest.raises(ModelError) as caught:
        load_upload(content, name)
    return str(caught.value)


def with_schema(content, edit):
    changed = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content)) as old, zipfile.ZipFile(changed, "w") as new:
        for name in old.namelist():
            entry = old.read(name)
            new.writestr(name, edit(entry.decode()) if name == "schema.json" else entry)
    return changed.getvalue()


LAST_STEPS = {
    "tree": DecisionTreeClassifier(max_leaf_nodes=5),
    "forest": forest(),
    "extra trees": ensemble.ExtraTreesClassifier(3),
    "boosting": ensemble.GradientBoostingClassifier(n_estimators=3),
    "adaboost": ensemble.AdaBoostClassifier(n_estimators=3),
    "bagging": ensemble.BaggingClassifier(n_estimators=3, max_features=0.5),
    "histogram": ensemble.HistGradientBoostingClassifier(max_iter=3),
    "xgboost": xgb(),
    "lightgbm": lgbm(),
    "catboost": cat(),
    "sgd": linear_model.SGDClassifier(loss="log_loss"),
    "ridge": linear_model.RidgeClassifier(),
    "lda": LinearDiscriminantAnalysis(),
    "bayes": naive_bayes.GaussianNB(),
    "mlp": MLPClassifier((4,), max_iter=5),
    "knn": KNeighborsClassifier(),
    "knn ball": KNeighborsClassifier(algorithm="ball_tree", p=1),
    "svm": svm.SVC(),
    "linear svm": svm.LinearSVC(),
    "reduced": make_pipeline(SelectKBest(k=4), PCA(2), logistic()),
    "grid": model_selection.GridSearchCV(logistic(), {"C": [1, 2]}, cv=2),
    "scored grid": model_selection.GridSearchCV(
        forest(), {"max_depth": [1, 2]}, scoring="f1_macro", cv=model_selection.StratifiedKFold(2)
    ),
    "sigmoid": CalibratedClassifierCV(svm.LinearSVC(), cv=2),
    "isotonic": CalibratedClassifierCV(xgb(), method="isotonic", cv=2),
    "stack": ensemble.StackingClassifier([("f", forest()), ("l", logistic())], cv=2),
    "vote": ensemble.VotingClassifier([("f", forest()), ("l", logistic())], voting="soft"),
}
OTHERS = {
    "fixed": (model_selection.FixedThresholdClassifier(encoded(forest()), threshold=0.2), TABLE),
    "tuned": (model_selection.TunedThresholdClassifierCV(encoded(logistic()), cv=2), TABLE),
    "frozen": (CalibratedClassifierCV(FrozenEstimator(forest().fit(NUMBERS, TWO))), NUMBERS),
    "sparse svm": (encoded(svm.SVC(), threshold=1.0), TABLE),
    "sparse knn": (encoded(KNeighborsClassifier(), threshold=1.0), TABLE),
    "native histogram": (ensemble.HistGradientBoostingClassifier(max_iter=3), NATIVE),
    "native xgboost": (xgb(), NATIVE),
    "native lightgbm": (lgbm(), NATIVE),
    "native catboost": (cat(cat_features=["my city"]), TABLE),
}


@pytest.mark.parametrize("name", [*LAST_STEPS, *OTHERS])
def test_ordinary_pipelines_load_from_skops(name):
    model, table = OTHERS.get(name) or (encoded(LAST_STEPS[name]), TABLE)
    model.fit(table, TWO if name in OTHERS else THREE)
    loaded = load_upload(skops.io.dumps(model), "model.skops")
    assert np.array_equal(loaded.predict(table), model.predict(table))


@pytest.mark.parametrize("kind", ["json", "ubj"])
@pytest.mark.parametrize("target", [TWO, THREE], ids=["two", "three"])
def test_xgboost_stops_early_and_matches_by_name(kind, target):
    model = xgb(n_estimators=20, early_stopping_rounds=3)
    model.fit(NATIVE, target, eval_set=[(NATIVE, target[::-1])], verbose=False)
    assert model.best_iteration + 1 < model.get_booster().num_boosted_rounds()
    loaded = load_upload(raw(model, kind), "model")
    shuffled = TABLE.assign(id=1).iloc[:, ::-1]
    assert np.array_equal(loaded.predict_proba(shuffled), model.predict_proba(NATIVE))
    assert loaded.booster.num_boosted_rounds() == model.best_iteration + 1


@pytest.mark.parametrize(
    "options",
    [
        {"booster": "dart"},
        {"booster": "gblinear"},
        {"tree_method": "exact", "gamma": 5},
        {"objective": "multi:softmax"},
        {"multi_strategy": "multi_output_tree"},
        {"num_parallel_tree": 2},
    ],
    ids=str,
)
def test_xgboost_variants(options):
    model = xgb(enable_categorical=False, **options).fit(NUMBERS, THREE)
    loaded = load_upload(raw(model), "model")
    assert np.array_equal(loaded.predict(NUMBERS), model.predict(NUMBERS))


@pytest.mark.parametrize("make", [xgb, lgbm])
def test_zurich_alone_is_zurich(make):
    model = make(n_estimators=30).fit(NATIVE, TABLE["my city"] == "Zürich")
    booster = model.get_booster() if make is xgb else model.booster_
    for city in CITIES:
        row = TABLE.head(1).assign(**{"my city": pd.Categorical([city])})
        assert as_classifier(booster).predict(row).tolist() == [city == "Zürich"]


def test_categories_that_xgboost_lost_come_from_the_table():
    names = dict(zip(CITIES, ["Казань", "Москва", "Самара", "Тюмень"], strict=True))
    table = TABLE.replace(names).astype({"my city": "category"})
    model = xgb().fit(table, TWO)
    assert np.array_equal(as_classifier(model, table).predict(table), model.predict(table))
    with pytest.raises(DataError, match="only part of the non-ASCII categories of 'my city'"):
        as_classifier(model.get_booster()).predict(table)


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize(
    "options", [{}, {"linear_tree": True}, {"min_child_samples": 150}], ids=str
)
def test_lightgbm_matches_by_name(line_end, options):
    model = lgbm(**options).fit(NATIVE, THREE)
    loaded = load_upload(model.booster_.model_to_string().replace("\n", line_end).encode(), "m.txt")
    if "min_child_samples" not in options:
        assert loaded.categories == {1: CITIES}
    assert np.allclose(loaded.predict_proba(TABLE.iloc[:, ::-1]), model.predict_proba(NATIVE))
    with pytest.raises(DataError, match="needs 'a'"):
        loaded.predict(TABLE.drop(columns="a"))


def test_lightgbm_stops_early():
    stop = [lightgbm.early_stopping(3, verbose=False)]
    options = {"objective": "binary", "verbose": -1}
    data, check = lightgbm.Dataset(NUMBERS, TWO), lightgbm.Dataset(NUMBERS, 1 - TWO)
    booster = lightgbm.train(options, data, 30, [check], callbacks=stop, keep_training_booster=True)
    assert booster.best_iteration < booster.num_trees()
    best = booster.predict(NUMBERS, num_iteration=booster.best_iteration)
    assert np.array_equal(as_classifier(booster).predict_proba(NUMBERS)[:, 1], best)


def test_lightgbm_ordered_categories_are_found_in_the_table():
    table = TABLE.astype({"my city": pd.CategoricalDtype(CITIES[::-1], ordered=True)})
    model = lgbm().fit(table, TWO)
    matched = as_classifier(model.booster_, TABLE)
    assert list(matched.feature_names_in_) == list(TABLE)
    assert np.array_equal(matched.predict_proba(TABLE), model.predict_proba(table))


@pytest.mark.parametrize(
    "options", [{}, {"grow_policy": "Depthwise"}, {"one_hot_max_size": 9}], ids=str
)
def test_catboost_keeps_its_labels_and_names(options):
    model = cat(cat_features=["my city"], **options).fit(TABLE, THREE.map("xyz".__getitem__))
    loaded = load_upload(cbm(model), "model.cbm")
    assert list(loaded.feature_names_in_) == list(TABLE)
    assert loaded.n_features_in_ == 3
    assert np.array_equal(loaded.predict(TABLE), model.predict(TABLE))


@pytest.mark.parametrize("zipmap", [True, False])
def test_onnx_keeps_labels_and_probabilities(zipmap):
    model = forest().fit(NUMBERS.to_numpy(), THREE.map("zyx".__getitem__))
    loaded = load_upload(graph(model, zipmap=zipmap).SerializeToString(), "model.onnx")
    assert list(loaded.classes_) == ["x", "y", "z"]
    assert np.array_equal(loaded.predict(NUMBERS), model.predict(NUMBERS))
    assert np.allclose(loaded.predict_proba(NUMBERS), model.predict_proba(NUMBERS), atol=1e-6)


def test_onnx_margins_are_not_probabilities():
    model = svm.LinearSVC().fit(NUMBERS.to_numpy(), THREE)
    loaded = load_upload(graph(model).SerializeToString(), "model.onnx")
    assert not hasattr(loaded, "predict_proba")
    assert np.array_equal(loaded.predict(NUMBERS), model.predict(NUMBERS))


def test_onnx_with_an_input_for_each_column():
    columns = make_column_transformer(
        (preprocessing.OneHotEncoder(), ["my city"]), ("passthrough", ["a", "my col"])
    )
    model = make_pipeline(columns, logistic()).fit(TABLE, TWO)
    inputs = [
        (key, (StringTensorType if key == "my city" else FloatTensorType)([None, 1]))
        for key in TABLE
    ]
    content = skl2onnx.convert_sklearn(model, initial_types=inputs).SerializeToString()
    loaded = load_upload(content, "model.onnx")
    assert np.array_equal(loaded.predict(TABLE.iloc[:, ::-1]), model.predict(TABLE))


def test_an_upload_reaches_an_answer(isolated):
    model = xgb(n_estimators=10).fit(NATIVE, TABLE["my city"] == "Zürich")
    loaded = as_classifier(load_upload(raw(model, "ubj"), "wrong.name"), TABLE)
    assert Explainer(loaded, TABLE).predictions().eq(TABLE["my city"] == "Zürich").all()


# Pickles


class Marker:
    """Creates a file when it is unpickled."""

    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return self.path.touch, ()


@pytest.mark.parametrize("name", ["m.pkl", "m.skops", "m.json", "m"])
def test_an_uploaded_pickle_is_refused_unread(name, tmp_path):
    marker = Marker(tmp_path / "ran")
    contents = [pickle.dumps(marker, protocol) for protocol in range(6)]
    for method in ("zlib", "gzip", "bz2", "xz", "lzma"):
        joblib.dump(marker, packed := io.BytesIO(), compress=method)
        contents.append(packed.getvalue())
    for content in contents:
        assert COMMAND in refusal(content, name)
    assert not marker.path.exists()


def test_a_path_may_be_a_pickle_unless_named_as_safe(tmp_path, isolated):
    model = encoded(forest()).fit(TABLE, TWO)
    joblib.dump(model, tmp_path / "m.joblib", compress=3)
    assert np.array_equal(load_path(tmp_path / "m.joblib").predict(TABLE), model.predict(TABLE))
    with pytest.raises(ModelError, match="despite its name"):
        load_path((tmp_path / "m.joblib").rename(tmp_path / "m.skops"))
    with pytest.raises(ModelError, match=r"Cannot read .*gone"):
        load_path(tmp_path / "gone.pkl")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"c__main__\nMyStep\n.", "needs 'MyStep' from '__main__'"),
        (b"cmy_steps\nMyStep\n.", "needs the module 'my_steps'"),
    ],
)
def test_a_missing_class_is_named(content, message, tmp_path, isolated):
    (tmp_path / "m.pkl").write_bytes(content)
    with pytest.raises(ModelError, match=message):
        load_path(tmp_path / "m.pkl")


@pytest.mark.parametrize("name", ["m.pkl", "m.pkl.gz", "m.skops"])
def test_another_scikit_learn_is_named(name, tmp_path, monkeypatch):
    save = skops.io.dump if name == "m.skops" else joblib.dump
    with monkeypatch.context() as patch:
        patch.setattr("sklearn.base.__version__", "1.2.2")
        save(forest().fit(NUMBERS, TWO), tmp_path / name)
    with pytest.raises(ModelError, match=f"scikit-learn 1.2.2, but {sklearn_version} is"):
        load_path(tmp_path / name)


# Refusals


def test_newer_formats_are_named():
    document = json.loads(raw(xgb().fit(NUMBERS, TWO))) | {"version": [99, 1, 0]}
    assert "saved with XGBoost 99.1" in refusal(json.dumps(document).encode())
    text = lgbm().fit(NUMBERS, TWO).booster_.model_to_string()
    assert "format v9" in refusal(text.replace("version=v4", "version=v9").encode())
    model = graph(logistic().fit(NUMBERS, TWO))
    model.ir_version = 99
    assert "IR version 99" in refusal(model.SerializeToString())


def test_a_missing_extra_is_named(monkeypatch):
    model = lgbm().fit(NUMBERS, TWO)
    contents = [model.booster_.model_to_string().encode(), skops.io.dumps(model)]
    monkeypatch.setattr("importlib.util.find_spec", lambda name: None)
    for content in contents:
        assert 'pip install "ratherthan[lightgbm]"' in refusal(content)


def test_regressors_are_refused():
    line = linear_model.LinearRegression().fit(NUMBERS, TWO)
    quiet = {"verbose": 0, "allow_writing_files": False}
    for content in [
        skops.io.dumps(line),
        graph(line).SerializeToString(),
        raw(xgboost.XGBRegressor(n_estimators=2).fit(NUMBERS, TWO)),
        lightgbm.LGBMRegressor(verbose=-1).fit(NUMBERS, TWO).booster_.model_to_string().encode(),
        cbm(catboost.CatBoostRegressor(iterations=2, **quiet).fit(NUMBERS, TWO)),
    ]:
        assert "Only classifiers" in refusal(content)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "is empty"),
        (b"age,income\n1,2\n", "not a model file"),
        (b'{"a": 1}', "not an XGBoost model"),
        (b"PK\x03\x04abc", "cut short"),
        (b"CBM1", "cut short"),
        (b"version https://git-lfs.github.com/spec/v1\n", "git lfs pull"),
        (skops.io.dumps(forest()), "not a fitted classifier"),
        (skops.io.dumps({"a": 1}), "needs a predict method"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_other_files_are_named_for_what_they_are(content, message):
    assert message in refusal(content)


@pytest.mark.parametrize(
    ("step", "name"),
    [
        (CountVectorizer(input="filename"), "CountVectorizer"),
        (preprocessing.FunctionTransformer(np.loadtxt), "loadtxt"),
        (preprocessing.FunctionTransformer(xgboost.Booster), "Booster"),
    ],
)
def test_nothing_that_reads_files_is_allowed(step, name):
    message = refusal(skops.io.dumps(make_pipeline(step, logistic())))
    assert name in message
    assert COMMAND in message


def test_onnx_external_data_is_refused():
    model = graph(MLPClassifier((2,), max_iter=1).fit(NUMBERS, TWO))
    weights = model.graph.initializer[0]
    weights.data_location = onnx.TensorProto.EXTERNAL
    weights.external_data.add(key="location", value="weights.bin")
    assert "other files" in refusal(model.SerializeToString())


def test_limits(monkeypatch):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("schema.json", b" " * 3_000_000)
    monkeypatch.setattr(limits, "MAX_BYTES", 2_000_000)
    assert "Unpacked, the model takes 3 MB; the limit is 2 MB" in refusal(packed.getvalue())
    assert "file takes 3 MB" in refusal(b" " * 3_000_000)

    assert limits.MAX_TREES >= 2000
    monkeypatch.setattr(limits, "MAX_TREES", 2)
    boosted, trees = xgb().fit(NUMBERS, TWO), forest().fit(NUMBERS, TWO)
    for content in [skops.io.dumps(trees), graph(trees).SerializeToString()]:
        assert "3 trees; the limit is 2" in refusal(content)
    monkeypatch.setattr(trial, "run", None)  # these are refused before any trial
    text = lgbm().fit(NUMBERS, TWO).booster_.model_to_string().encode()
    for content in [raw(boosted), raw(boosted, "ubj"), text, cbm(cat().fit(NUMBERS, TWO))]:
        assert "4 trees; the limit is 2" in refusal(content)


# Damage


@pytest.mark.parametrize(
    ("field", "value", "message"),
    [
        ("left_child", 10**6, "node that does not exist"),
        ("right_child", -5, "node that does not exist"),
        ("left_child", 0, "cycle"),
        ("feature", 2, "feature that does not exist"),
    ],
)
def test_damaged_forests(field, value, message):
    model = forest().fit(NUMBERS, TWO)
    tree = model.estimators_[1].tree_
    state = tree.__getstate__()
    state["nodes"] = state["nodes"].copy()
    state["nodes"][field][0] = value
    tree.__setstate__(state)
    assert message in refusal(skops.io.dumps(model))


def test_damaged_shapes():
    trees = forest().fit(NUMBERS, TWO)
    trees.estimators_[0].n_features_in_ = 99
    boosted = ensemble.GradientBoostingClassifier(n_estimators=2).fit(NUMBERS, TWO)
    boosted.estimators_ = boosted.estimators_.reshape(1, 2)
    histogram = ensemble.HistGradientBoostingClassifier(max_iter=2).fit(NATIVE, TWO)
    histogram._predictors[0][0].nodes["bitset_idx"] = 50
    kernel = svm.SVC().fit(NUMBERS, TWO)
    kernel._dual_coef_ = kernel._dual_coef_[:, :3].copy()
    near = KNeighborsClassifier().fit(NUMBERS, TWO)
    near._y[0] = 70
    shadowed = forest().fit(NUMBERS, TWO)
    shadowed._validate_X_predict = np.log1p
    for model, message in [
        (trees, "disagree on the features"),
        (boosted, "differ in number"),
        (histogram, "bitset"),
        (kernel, "support vectors"),
        (near, "neighbours"),
        (shadowed, "replaces the method"),
    ]:
        assert message in refusal(skops.io.dumps(model))


def test_damaged_xgboost_trees(isolated):
    document = json.loads(raw(xgb().fit(NUMBERS, TWO)))
    document["learner"]["gradient_booster"]["model"]["trees"][0]["split_indices"][0] = 10**6
    assert "feature that does not exist" in refusal(json.dumps(document).encode())


@pytest.mark.parametrize(
    ("key", "value", "message"),
    [
        ("left_child", "999", "node that does not exist"),
        ("left_child", "-999", "node that does not exist"),
        ("left_child", "0", "cycle"),
        ("split_feature", "3", "feature that does not exist"),
        ("num_cat", "0", "bitset"),
        ("num_leaves", "99", "wrong length"),
        ("num_class", "3", "differ in number"),
    ],
)
def test_damaged_lightgbm_trees(key, value, message):
    head, _, tail = lgbm().fit(NATIVE, TWO).booster_.model_to_string().partition(f"\n{key}=")
    rest = tail[len(tail.split()[0]) :]
    assert message in refusal(f"{head}\n{key}={value}{rest}".encode())


def test_damaged_catboost_splits():
    from ratherthan.files.models import catboost_files

    content = bytearray(cbm(cat().fit(NUMBERS, TWO)))
    start, _ = catboost_files._trees(bytes(content))._span(catboost_files._Field.SPLITS)
    content[start + 2] = 9
    assert "feature that does not exist" in refusal(bytes(content))


def test_damaged_onnx_trees():
    model = graph(forest().fit(NUMBERS, TWO))
    links = next(a for a in model.graph.node[0].attribute if a.name == "nodes_truenodeids")
    links.ints[0] = 0
    assert "cycle" in refusal(model.SerializeToString())


def test_a_skops_node_cannot_call_what_it_may_only_restore():
    content = skops.io.dumps(xgb().fit(NUMBERS, TWO))
    called = with_schema(
        content, lambda text: text.replace("ObjectNode", "ConstructorFromReduceNode")
    )
    assert "may not contain" in refusal(called)


@pytest.mark.parametrize(
    ("content", "limit", "message"),
    [
        (b"cos\nabort\n(tR.", {}, "crashed"),
        (b"ctime\nsleep\n(I30\ntR.", {"TRIAL_SECONDS": 0.5}, "within 0.5 seconds"),
        (b"cbuiltins\nbytes\n(I9000000000\ntR.", {}, "more memory"),
    ],
    ids=["crash", "hang", "memory"],
)
def test_the_trial_survives(content, limit, message, monkeypatch, isolated):
    for name, value in limit.items():
        monkeypatch.setattr(limits, name, value)
    with pytest.raises(ModelError, match=message):
        trial.run(formats.PICKLE, content)
