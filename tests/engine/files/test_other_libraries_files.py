"""MLflow's folders, and imbalanced-learn's and InterpretML's models in skops files."""

import sys

import joblib
import numpy as np
import pytest
import skops.io

from engine.files.model_samples import NUMBERS, TWO, cat, forest, lgbm, xgb
from engine.oracles import read_models
from ratherthan import Explainer, ModelError
from ratherthan.files.models import formats, load_path, load_upload, trial, worker

pytestmark = pytest.mark.filterwarnings("ignore")


@pytest.fixture(autouse=True)
def tried_here(monkeypatch):
    monkeypatch.setattr(trial, "run", worker.examine)


def folder_of(path, description):
    pytest.importorskip("yaml")
    (path / "MLmodel").write_text(description)
    return path


@pytest.mark.slow
@pytest.mark.parametrize(
    ("flavor", "make", "options"),
    [
        ("sklearn", forest, {"serialization_format": "cloudpickle"}),
        ("xgboost", xgb, {}),
        ("lightgbm", lgbm, {}),
        ("catboost", cat, {}),
    ],
)
def test_a_folder_that_mlflow_saved(flavor, make, options, tmp_path, monkeypatch):
    monkeypatch.setenv("MLFLOW_DISABLE_TELEMETRY", "true")
    model, folder = make().fit(NUMBERS, TWO), tmp_path / "model"
    pytest.importorskip(f"mlflow.{flavor}").save_model(
        model, str(folder), pip_requirements=[], **options
    )
    explainer = Explainer(load_path(folder), NUMBERS)
    assert explainer.method.name == "trees"
    assert explainer.predictions().tolist() == model.predict(NUMBERS).tolist()


def test_a_pickle_finds_the_code_that_was_saved_with_it(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    (tmp_path / "code").mkdir()
    (tmp_path / "code/own_lending_rule.py").write_text(
        "class Rule:\n    def predict(self, rows):\n        return [7] * len(rows)\n"
    )
    (tmp_path / "model.pkl").write_bytes(b"cown_lending_rule\nRule\n)R.")
    folder_of(tmp_path, "flavors: {sklearn: {pickled_model: model.pkl, code: code}}")
    assert load_path(tmp_path / "MLmodel").predict([0]) == [7]


@pytest.mark.parametrize(
    ("description", "cause"),
    [
        ("flavors: {sklearn: {pickled_model: model.skops}}", "despite its name"),
        ("flavors: {sklearn: {pickled_model: ../model.pkl}}", "no file inside"),
        ("flavors: {sklearn: {pickled_model: absent.pkl}}", "absent.pkl"),
        ("flavors: {sklearn: 3}", "no file inside"),
        ("flavors: {python_function: {}, pytorch: {}}", "python_function and pytorch"),
        ("flavors: {", "not YAML"),
        ("", "no flavors"),
    ],
)
def test_a_folder_that_cannot_be_read_says_why(description, cause, tmp_path):
    joblib.dump(forest().fit(NUMBERS, TWO), tmp_path / "model.skops")
    with pytest.raises(ModelError, match=cause):
        load_path(folder_of(tmp_path, description))


def test_any_other_folder_is_refused(tmp_path):
    with pytest.raises(ModelError, match="without an MLmodel"):
        load_path(tmp_path)


@pytest.mark.parametrize("kind", ["sampled", "balanced", "ebm"])
def test_an_upload_is_proved(kind):
    case = read_models.scenario(kind, 0)
    explainer = Explainer(load_upload(skops.io.dumps(case.model), "model.skops"), case.data)
    assert explainer.method.name == read_models.FAMILIES[kind][1]
    assert explainer.predictions().tolist() == case.model.predict(case.data).tolist()


def test_damaged_bins_never_reach_native_code():
    model = read_models.ebm(np.random.default_rng(0), NUMBERS, [], TWO)
    model.bins_[0][0] = np.zeros((1000, 0))
    with pytest.raises(ModelError, match="neither rising cuts"):
        worker.examine(formats.SKOPS, skops.io.dumps(model))
