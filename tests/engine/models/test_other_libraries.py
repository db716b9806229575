"""What is particular to scorecards, ensembles, mixing steps, EBMs and CatBoost's categories."""

import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn import decomposition, ensemble, preprocessing
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.tree import DecisionTreeClassifier

from engine.oracles import read_models
from engine.oracles.checks import AMPLE, check_row
from engine.samples import applicants, assert_contrasts_work, floats, one_hot
from ratherthan import Explainer, Rules
from ratherthan.fingerprints import Fingerprints
from ratherthan.models.forms import UnreadableError
from ratherthan.models.insides import catboost_codes
from ratherthan.models.pipelines import Encoding
from ratherthan.models.readers import catboost_splits, read

pytestmark = pytest.mark.filterwarnings("ignore")


def bureau():
    """Amounts of a billion values each, and a code, -1, that only the model knows for one."""
    rng = np.random.default_rng(0)
    data = pd.DataFrame(rng.uniform(-5e6, 5e6, (600, 2)).round(2), columns=["balance", "income"])
    target = (data.sum(axis=1) + rng.normal(0, 1e6, 600) > 0) * 1
    data.loc[target[target == 1].index[:40], "balance"] = -1
    data.loc[::15, "income"] = np.nan
    return data, target


@pytest.mark.slow
def test_a_scorecard_is_proved_at_any_size_and_its_codes_are_never_proposed():
    optbinning, (data, target) = read_models.optbinning(), bureau()
    process = optbinning.BinningProcess(["income", "balance"], special_codes=[-1, -2e9])
    card = optbinning.Scorecard(process, LogisticRegression())
    card.fit(data, target, metric_special="empirical", metric_missing="empirical")
    explainer = Explainer(card, data.assign(outcome=target), threshold=0.3)
    assert (explainer.method.name, list(explainer.columns)) == ("additive", ["income", "balance"])
    assert explainer.special["balance"] == (-1,)
    row = int(card.predict_proba(data)[:, 1].argmin())
    answer = explainer.why(row, budget=AMPLE)
    assert answer.exact
    assert_contrasts_work(answer, lambda rows: card.predict_proba(rows)[:, 1] >= 0.3, data, row)
    assert all(-1 not in way.instead.values() for way in answer.contrasts)
    assert not hasattr(card, "classes_")
    assert "balance" not in explainer.with_rules(Rules(special={"balance": []})).special


def test_a_scorecard_can_end_a_pipeline():
    optbinning, (data, target) = read_models.optbinning(), applicants()
    data, scaler = data[["debt", "age"]], preprocessing.StandardScaler()
    card = optbinning.Scorecard(optbinning.BinningProcess(list(data)), LogisticRegression())
    model = make_pipeline(scaler.set_output(transform="pandas"), card)
    model.fit(data, (target == "approved") * 1)
    answer = Explainer(model, data).why(0, budget=AMPLE)
    assert (answer.exact, answer.status) == (True, "ok")
    assert_contrasts_work(answer, model.predict, data, 0)
    assert not hasattr(model[-1], "classes_")


@pytest.mark.parametrize("container", [pd.DataFrame, np.asarray])
def test_a_binning_takes_the_kind_of_table_that_it_was_fitted_on(container):
    optbinning, (data, target) = read_models.optbinning(), applicants()
    rows = container(data[["debt", "age"]])
    booster = pytest.importorskip("xgboost").XGBClassifier(n_estimators=3, n_jobs=1)
    model = make_pipeline(optbinning.BinningProcess(["debt", "age"]), booster)
    model.fit(rows, (target == "approved") * 1)
    explainer = Explainer(model, data if container is pd.DataFrame else rows)
    assert explainer.method.name == "trees"
    assert explainer.predictions().tolist() == model.predict(rows).tolist()


def test_bins_before_a_linear_model_are_not_listed_value_by_value():
    data, target = bureau()
    data = data.fillna(0)
    model = make_pipeline(preprocessing.KBinsDiscretizer(5), LogisticRegression()).fit(data, target)
    explainer = Explainer(model, data)
    assert explainer.method.name == "additive", explainer.method.reason
    row = int(model.decision_function(data).argmin())
    assert_contrasts_work(explainer.why(row, budget=AMPLE), model.predict, data, row)


@pytest.mark.parametrize(
    "step",
    [
        decomposition.IncrementalPCA(2),
        decomposition.FastICA(2, random_state=0),
        decomposition.FactorAnalysis(2),
        make_pipeline(decomposition.PCA(2), preprocessing.MinMaxScaler(), decomposition.PCA(1)),
    ],
    ids=["incremental", "independent", "factors", "twice"],
)
def test_affine_steps_before_a_linear_model(step):
    data, target = applicants()
    data["age"] += 10**6  # far from the origin, where a slope is easily lost in the offset
    check_row(
        one_hot(make_pipeline(step, LogisticRegression())).fit(data, target),
        data,
        3,
        "additive",
        ["city"],
    )


def test_a_bend_after_mixing_is_no_sum():
    data, target = floats(width=3)
    steps = decomposition.PCA(2), preprocessing.MinMaxScaler(clip=True), LogisticRegression()
    with pytest.raises(UnreadableError, match="PCA"):
        Encoding(make_pipeline(*steps).fit(data, target), 3).features()


def test_a_bag_of_other_models_is_no_forest():
    data, target = floats(width=3)
    model = ensemble.BaggingClassifier(LogisticRegression(), 2).fit(data, target)
    with pytest.raises(UnreadableError, match="not plain trees"):
        read(Encoding(model, 3), None, None)


def test_a_bagged_tree_may_lack_a_class():
    data, target = applicants()
    data, target = data[["age", "debt"]], np.where(data.index < 3, "absent", target)
    model = ensemble.BaggingClassifier(
        make_pipeline(DecisionTreeClassifier()), 8, max_samples=40, random_state=0
    )
    model.fit(data, target)
    assert min(len(member.classes_) for member in model.estimators_) == 2
    check_row(model, data, 3, "trees")


def combining_catboost():
    rng = np.random.default_rng(0)
    data = pd.DataFrame({key: rng.choice(list("pqrs"), 400) for key in "abc"})
    data["amount"] = rng.integers(0, 9, 400)
    target = (data.a == data.b) ^ ((data.c < "r") & (data.amount > 3))
    model = pytest.importorskip("catboost").CatBoostClassifier(
        **{"iterations": 15, "depth": 4, "learning_rate": 0.8, "max_ctr_complexity": 3},
        **{"cat_features": list("abc"), "thread_count": 1},
        **{"verbose": 0, "allow_writing_files": False},
    )
    return model.fit(data, target * 1), data


def test_catboost_knows_categories_that_the_table_lacks():
    model, data = combining_catboost()
    tables = catboost_codes.CatBoostCodes(model).statistics.values()
    assert max(len(table.elements) for table in tables) > 1
    table = data[data.a != "p"].reset_index(drop=True)
    for value in ("p", "never seen"):
        row = {"a": value, "b": "p", "c": "s", "amount": 2}
        check_row(model, table, row, "trees", list("abc"))


def test_catboost_with_too_many_combinations_says_what_would_help(monkeypatch):
    monkeypatch.setattr(catboost_splits, "MOST_NODES", 100)
    with pytest.raises(UnreadableError, match="max_ctr_complexity=1"):
        read(Encoding(combining_catboost()[0], 4), None, None)


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["scorecard", "ebm", "catboost", "onnx trees"])
def test_a_model_reaches_a_worker_whole_and_keeps_its_fingerprint(kind):
    case = read_models.scenario(kind, 1)
    explainer = Explainer(pickle.loads(pickle.dumps(case.model)), case.data)  # as from a file
    before = Fingerprints.of(explainer)
    answer = explainer.why(case.rows[1], budget=AMPLE)
    sent = pickle.loads(pickle.dumps(explainer))
    assert sent.why(case.rows[1], budget=AMPLE).contrasts == answer.contrasts
    assert sent.method == explainer.method
    assert Fingerprints.of(explainer) == before == Fingerprints.of(sent)
