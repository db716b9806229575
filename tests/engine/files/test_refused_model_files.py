"""Unsafe, foreign and damaged model files are refused, with the cause."""

import io
import json
import pickle
import zipfile
from types import SimpleNamespace

import joblib
import numpy as np
import onnx
import pytest
import skops.io
import xgboost
from sklearn import __version__ as sklearn_version
from sklearn import ensemble, linear_model, preprocessing, svm
from sklearn.covariance import EllipticEnvelope
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.neighbors import KNeighborsClassifier, LocalOutlierFactor
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.tree import DecisionTreeClassifier

from engine.files.model_samples import (
    NATIVE,
    NUMBERS,
    TABLE,
    TWO,
    cat,
    cbm,
    encoded,
    forest,
    graph,
    lgbm,
    logistic,
    needs_categorical_trees,
    raw,
    xgb,
)
from ratherthan.errors import ModelError
from ratherthan.files.models import formats, limits, load_path, load_upload, trial

pytestmark = pytest.mark.filterwarnings("ignore")

COMMAND = "ratherthan --data TABLE --model FILE"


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
def test_a_missing_class_is_named(content, message, tmp_path):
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


@pytest.mark.parametrize(
    ("saved", "python", "advice"),
    [
        ("1.4.2", (3, 11), "needs 1.5 or later"),
        ("1.99.1", (3, 13), 'here with: pip install "scikit-learn==1.99.1"'),
        ("1.99.1", (3, 11), 'Python 3.12 or later, with: pip install "scikit-learn==1.99.1"'),
        ('1.6.0" other', (3, 11), "no valid version"),
    ],
)
def test_a_version_mismatch_says_what_to_install(saved, python, advice, monkeypatch):
    monkeypatch.setattr(limits, "sys", SimpleNamespace(version_info=python))
    with pytest.raises(ModelError, match=advice):
        limits.check_sklearn_version(saved)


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


def test_an_onnx_regressor_of_several_targets_is_refused():
    line = linear_model.LinearRegression().fit(NUMBERS, NUMBERS)
    assert "several targets" in refusal(graph(line).SerializeToString())


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "is empty"),
        (b"age,income\n1,2\n", "not a model file"),
        (b'{"a": 1}', "not an XGBoost model"),
        (b"PK\x03\x04abc", "cut short"),
        (b"CBM1", "cut short"),
        (b"version https://git-lfs.github.com/spec/v1\n", "git lfs pull"),
        (skops.io.dumps(forest()), "not a fitted model"),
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


def edit_root(model, field, value):
    state = model.tree_.__getstate__()
    state["nodes"] = state["nodes"].copy()
    state["nodes"][field][0] = value
    model.tree_.__setstate__(state)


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
    edit_root(model.estimators_[1], field, value)
    assert message in refusal(skops.io.dumps(model))


def test_damaged_shapes():
    trees = forest().fit(NUMBERS, TWO)
    trees.estimators_[0].n_features_in_ = 99
    boosted = ensemble.GradientBoostingClassifier(n_estimators=2).fit(NUMBERS, TWO)
    boosted.estimators_ = boosted.estimators_.reshape(1, 2)
    histogram = ensemble.HistGradientBoostingClassifier(
        max_iter=2, categorical_features="from_dtype"
    ).fit(NATIVE, TWO)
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


def test_damaged_detectors_and_splines():
    isolation = ensemble.IsolationForest(n_estimators=2).fit(NUMBERS)
    edit_root(isolation.estimators_[0], "feature", 2)
    kernel = svm.OneClassSVM().fit(NUMBERS)
    kernel._dual_coef_ = kernel._dual_coef_[:, :3].copy()
    local = LocalOutlierFactor(novelty=True).fit(NUMBERS)
    local.n_samples_fit_ += 1
    envelope = EllipticEnvelope().fit(NUMBERS)
    envelope.precision_ = np.ones((1, 1))
    splines = make_pipeline(preprocessing.SplineTransformer(), logistic()).fit(NUMBERS, TWO)
    spline = splines[0].bsplines_[0]
    splines[0].bsplines_[0] = spline.construct_fast(spline.t, spline.c, 30)
    for model, message in [
        (isolation, "feature that does not exist"),
        (kernel, "support vectors"),
        (local, "neighbours"),
        (envelope, "covariance"),
        (splines, "knots"),
    ]:
        assert message in refusal(skops.io.dumps(model))


@needs_categorical_trees
@pytest.mark.parametrize(
    ("field", "value", "message"),
    [
        ("split_kind", 7, "categorical features disagree"),
        ("split_kind", 0, "categorical features disagree"),
        ("feature", 0, "categorical features disagree"),
        ("left_cat_bitset", 1 << 9, "category that does not exist"),
    ],
)
def test_damaged_categorical_trees(field, value, message):
    model = DecisionTreeClassifier(categorical_features=["my city"])
    edit_root(model.fit(TABLE, TABLE["my city"] == "Lyon"), field, value)
    assert message in refusal(skops.io.dumps(model))


@needs_categorical_trees
def test_a_forest_may_not_narrow_its_coded_rows():
    model = ensemble.RandomForestClassifier(2, categorical_features=["my city"]).fit(TABLE, TWO)
    model.is_categorical_ = model.is_categorical_[:2]
    assert "miscounts its features" in refusal(skops.io.dumps(model))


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
