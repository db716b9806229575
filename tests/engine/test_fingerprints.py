import pickle

import pandas as pd
import pytest
from catboost import CatBoostClassifier
from lightgbm import LGBMClassifier
from sklearn.ensemble import HistGradientBoostingClassifier
from xgboost import XGBClassifier

from engine.audit.audited import RULES, explainer, people
from engine.samples import floats, forest
from ratherthan import Explainer, Rules
from ratherthan.fingerprints import Fingerprints, digest

MODELS = {
    "forest": forest,
    "histogram": lambda depth: HistGradientBoostingClassifier(max_iter=depth, random_state=0),
    "xgboost": lambda depth: XGBClassifier(n_estimators=depth),
    "lightgbm": lambda depth: LGBMClassifier(n_estimators=depth, verbose=-1),
}


@pytest.mark.parametrize("make", MODELS.values(), ids=MODELS)
def test_a_model_keeps_its_digest_when_retrained_used_or_reloaded(make):
    data, labels = floats(100, 3)
    model, again, other = (make(size).fit(data, labels == "yes") for size in (2, 2, 3))
    before = digest(model)
    model.predict(data)
    assert before == digest(model) == digest(again) == digest(pickle.loads(pickle.dumps(model)))
    assert before != digest(other)


def test_catboost_keeps_its_digest_when_pickled_or_saved(tmp_path):
    model = CatBoostClassifier(2, verbose=0, allow_writing_files=False, thread_count=1)
    assert digest(model.fit(*floats(100, 3))) == digest(pickle.loads(pickle.dumps(model)))
    model.save_model(path := str(tmp_path / "model.cbm"))
    loaded = CatBoostClassifier().load_model(path)
    assert digest(loaded) == digest(pickle.loads(pickle.dumps(loaded)))


def test_a_function_is_its_code_and_what_it_encloses():
    def above(limit):
        return lambda rows: rows["a"] > limit

    assert digest(above(1)) == digest(above(1)) != digest(above(2))
    assert digest(lambda rows: rows["a"] > 1) != digest(lambda rows: rows["a"] < 1)


def test_each_fingerprint_follows_its_own_part_alone():
    (data, model), prints = people(), Fingerprints.of(explainer())
    stored_otherwise = data.reset_index(drop=True).astype({"age": float, "city": "category"})
    assert Fingerprints.of(Explainer(model, stored_otherwise.assign(sex=0), RULES, 0.3)) == prints
    other = Fingerprints.of(Explainer(model, data.iloc[::-1], Rules()))
    assert (other.table != prints.table, other.rules != prints.rules) == (True, True)
    assert other.model == prints.model


def test_digests_are_those_that_saved_files_hold():
    table = pd.DataFrame({"n": [1.5, None], "t": ["x", None]})
    assert digest(table, {"b", "a", "c"}, {"k": (1, None)})[:12] == "574cd6bc1373"
