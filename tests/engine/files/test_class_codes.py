"""Naming the classes of a model whose file keeps only codes."""

import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.tree import DecisionTreeClassifier

from ratherthan import Explainer, ModelError
from ratherthan.files import match_classes, read_table
from ratherthan.fingerprints import Fingerprints
from ratherthan.models.adapters import as_classifier

lightgbm, xgboost = map(pytest.importorskip, ("lightgbm", "xgboost"))

RANDOM = np.random.default_rng(0)
INPUTS = pd.DataFrame(RANDOM.integers(0, 50, (300, 2)), columns=["income", "debt"])
SCORE = INPUTS["income"] - INPUTS["debt"] + RANDOM.normal(0, 4, 300)
THREE, TWO = np.digitize(SCORE, [-10, 10]), np.digitize(SCORE, [0])


def from_file(codes, library=xgboost, **settings):
    """Return what loading the booster's own file gives."""
    if library is xgboost:
        model = xgboost.XGBClassifier(n_estimators=8, max_depth=3, n_jobs=1, **settings)
        return as_classifier(model.fit(INPUTS, codes).get_booster())
    model = lightgbm.LGBMClassifier(n_estimators=8, n_jobs=1, verbose=-1)
    return as_classifier(model.fit(INPUTS, codes).booster_)


@pytest.mark.parametrize("library", [xgboost, lightgbm])
@pytest.mark.parametrize("names", [(1, 2, 3), ("low", "medium", "high"), (0, 1, 2)])
def test_answers_give_the_targets_own_labels(library, names):
    model, table = from_file(THREE, library), INPUTS.assign(grade=np.array(names)[THREE])
    explainer = Explainer(model, table)
    assert (explainer.class_match.target, tuple(explainer.classes)) == ("grade", names)
    assert explainer.predictions().tolist() == [names[code] for code in model.predict(INPUTS)]
    row = int(SCORE.idxmin())
    answer = explainer.why(row, rather_than=names[2])
    assert (answer.fact, answer.exact, answer.method.name) == (names[0], True, "trees")
    plans = explainer.advise(row, names[2], margin=0.02).contrasts
    for contrast in (*answer.contrasts, *plans):
        assert model.predict(INPUTS.loc[[row]].assign(**contrast.instead)).tolist() == [2]
        assert contrast.outcome == names[2]


def test_a_rare_outcome_that_the_model_never_gives_is_matched_against_sorted_order():
    rare = (SCORE > 30).to_numpy() & (np.arange(300) % 3 == 0)
    model = from_file(rare.astype(int), min_child_weight=2)
    assert not model.predict(INPUTS).any()
    match = match_classes(model, INPUTS.assign(risk=np.where(rare, "bad", "good")))
    assert match.classes == ("good", "bad")
    assert "0 is 'good' and 1 is 'bad'" in match.sentence()


def test_the_column_that_the_model_predicts_is_found_among_others():
    table = INPUTS.assign(paid=np.where(TWO, "yes", "no"), sex=RANDOM.choice(["f", "m"], 300))
    table.loc[3, "paid"] = None
    assert match_classes(from_file(TWO), table).classes == ("no", "yes")


def test_a_column_that_only_goes_with_the_outcome_is_not_taken_for_it():
    owns = np.where(SCORE + RANDOM.normal(0, 60, 300) > 0, "owns", "rents")
    match = match_classes(from_file(TWO), INPUTS.assign(home=owns))
    assert (match.classes, match.is_matched, match.target) == ((0, 1), False, None)


@pytest.mark.parametrize(
    ("target", "shown", "said"),
    [
        (np.arange(300) % 3 + 1, ("code 0", "code 1", "code 2"), "do not show which code"),
        (np.array(["a", "b", "c"])[np.arange(300) % 3], (0, 1, 2), "do not show which code"),
        (np.where(THREE < 2, THREE + 1, np.nan), ("code 0", "code 1", "code 2"), "holds 1, 2 for"),
    ],
)
def test_without_evidence_nothing_is_guessed(target, shown, said):
    match = match_classes(from_file(THREE), INPUTS.assign(target=target))
    assert (match.classes, match.is_matched, said in match.sentence()) == (shown, False, True)


def test_given_classes_are_a_setting_that_copies_keep():
    model, table = from_file(TWO), INPUTS.assign(paid=np.where(TWO, "yes", "no"))
    named = Explainer(model, table, threshold=0.4, classes=["B", "A"])
    second = model.predict_proba(INPUTS)[:, 1] >= 0.4
    copied = pickle.loads(pickle.dumps(named))
    assert copied.predictions().tolist() == np.where(second, "A", "B").tolist()
    assert Fingerprints.of(named) == Fingerprints.of(Explainer(model, INPUTS))


@pytest.mark.parametrize("classes", [["a"], ["a", "a"], "ab", {0: "a", 1: "b"}, ["a", None]])
def test_classes_that_do_not_fit_are_refused(classes):
    with pytest.raises(ModelError, match="has 2 classes"):
        Explainer(from_file(TWO), INPUTS, classes=classes)


def test_a_model_in_hand_keeps_its_own_labels():
    table = INPUTS.assign(paid=np.where(TWO, "yes", "no"))
    assert match_classes(DecisionTreeClassifier().fit(INPUTS, TWO), table) is None
    model = xgboost.XGBClassifier(n_estimators=2, n_jobs=1).fit(INPUTS, TWO)
    assert Explainer(model, table).classes == [0, 1]


@pytest.mark.parametrize(
    ("header", "target"),
    [
        ("id,repaid,size,job", "repaid"),
        ("id,sex,size,job", "job"),
        ("id,owner,size,was_approved", "was_approved"),
    ],
)
def test_a_target_is_guessed_at_either_end(header, target):
    lines = [f"{n},{'ab'[n % 2]},{n / 7},{'xyz'[n % 3]}" for n in range(30)]
    assert read_table("\n".join([header, *lines]).encode()).target == target
