"""Every model of every real table trains repeatably and answers about its first row."""

import pytest

from ratherthan import RatherThanError
from ratherthan_datasets import EXAMPLES

# German credit is noisy: its small tree scores below the 70% of approving everyone.
LEAST_ACCURACY = {"german-credit": 0.65, "adult": 0.83, "penguins": 0.93, "breast-cancer": 0.92}
PENGUINS = EXAMPLES["penguins"]
MODELS = [(name, key) for name in LEAST_ACCURACY for key in EXAMPLES[name].models]


def train(name, key):
    return EXAMPLES[name].train(key)


@pytest.mark.parametrize(("name", "key"), MODELS)
def test_accuracy_is_measured_on_the_held_out_quarter(name, key):
    example, trained = EXAMPLES[name], train(name, key)
    table = example.table()
    held_out = table.loc[trained.held_out]
    right = trained.model.predict(held_out) == held_out[example.target]
    assert len(held_out) == pytest.approx(len(table) / 4, abs=1)
    assert trained.accuracy == pytest.approx(right.mean())
    assert trained.accuracy > LEAST_ACCURACY[name]


def test_a_model_never_sees_its_held_out_rows():
    trained = train("german-credit", "tree")
    assert trained.model[-1].tree_.n_node_samples[0] == 1000 - len(trained.held_out)


@pytest.mark.parametrize(("name", "key"), MODELS)
def test_the_first_row_gets_a_proved_answer_that_the_model_confirms(name, key):
    example, trained = EXAMPLES[name], train(name, key)
    row = example.table().loc[[example.first_row]]
    answer = example.explainer(trained).why(example.first_row, budget=120)

    assert example.first_row in trained.held_out
    assert (answer.status, answer.proved_to) == ("ok", 3)
    assert answer.exact or key == "network"  # whose scores may be ranges
    assert answer.method.name == {"logistic": "additive", "network": "bounds"}.get(key, "trees")
    assert answer.fact == row[example.target].item()
    assert {column: score.label for column, score in answer.scores.items()} == example.labels
    for contrast in answer.contrasts[:5]:
        changed = row.assign(**contrast.applied)
        assert trained.model.predict(changed)[0] == contrast.outcome != answer.fact


@pytest.mark.parametrize(
    ("name", "fact", "foil", "column"),
    [
        ("german-credit", "declined", "approved", "duration"),
        ("adult", "50K or less", "over 50K", "hours"),
        ("penguins", "Adelie", "Gentoo", "flipper_length"),
        ("breast-cancer", "malignant", "benign", "mean_concave_points"),
    ],
)
def test_an_example_opens_on_one_ordinary_change(name, fact, foil, column):
    example = EXAMPLES[name]
    answer = example.explainer(train(name, "forest")).why(example.first_row, budget=120)
    best = answer.contrasts[0]
    assert (answer.fact, best.outcome, best.unlike) == (fact, foil, ())
    assert [pair.column for pair in best.pairs] == [column]


def test_german_credits_advice_is_what_a_loan_officer_could_give():
    example, trained = EXAMPLES["german-credit"], train("german-credit", "forest")
    explainer = example.explainer(trained)
    decisions = explainer.predictions(trained.held_out)
    for row in decisions.index[decisions == "declined"][:3]:
        for step in explainer.advise(row, budget=120, plans=1).contrasts[0].pairs:
            assert step.column in ("duration", "amount", "checking", "savings", "other_plans")
            assert isinstance(step.instead, str) or step.instead < step.actual


def test_the_first_penguin_has_other_reasons_against_another_species():
    example = EXAMPLES["penguins"]
    explainer = example.explainer(train("penguins", "forest"))
    best = explainer.why(example.first_row, "Chinstrap", budget=120).contrasts[0]
    assert "island" in [pair.column for pair in best.pairs]


@pytest.mark.parametrize("key", EXAMPLES["penguins"].models)
def test_a_penguin_with_no_measurements_gets_an_answer(key):
    example = EXAMPLES["penguins"]
    assert example.table().loc[3].isna().sum() == 5
    answer = example.explainer(train("penguins", key)).why(3, budget=120)
    assert (answer.status, answer.exact) == ("ok", True)
    assert answer.scores["bill_length"].actual is None


@pytest.mark.parametrize("key", EXAMPLES["german-credit"].models)
def test_training_again_gives_the_same_model(key):
    example = EXAMPLES["german-credit"]
    first, again = example.train(key).model, example.train.afresh(example, key).model
    assert (first.predict_proba(example.table()) == again.predict_proba(example.table())).all()


def test_the_default_model_is_the_forest():
    assert type(PENGUINS.train.afresh(PENGUINS).model[-1]).__name__ == "RandomForestClassifier"


def test_an_unknown_model_is_refused_with_the_choices():
    with pytest.raises(RatherThanError, match="no model 'svm'; choose from forest, boosting"):
        EXAMPLES["penguins"].train("svm")


@pytest.mark.parametrize("key", EXAMPLES["credit-score"].models)
def test_the_scores_example_opens_short_of_its_line_with_advice_that_a_customer_could_take(key):
    example, trained = EXAMPLES["credit-score"], train("credit-score", key)
    table, explainer = example.table(), example.explainer(trained)
    held_out = table.loc[trained.held_out]
    assert table["score"].sum() == 1_423_253  # the same table on every machine
    assert trained.error == pytest.approx(
        abs(trained.model.predict(held_out) - held_out["score"]).mean()
    )
    assert trained.error < table["score"].std() / 2
    answer = explainer.why(example.first_row, budget=120)
    assert (answer.label, answer.foil, answer.exact) == ("under 700", "at least 700", True)
    for step in explainer.advise(example.first_row, budget=120, plans=1).contrasts[0].pairs:
        assert step.column == "payment" or (step.instead > step.actual) == (step.column == "income")
        assert step.column in ("card_use", "loan_debt", "checks", "payment", "income")
