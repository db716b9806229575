"""Training on tables as they are."""

import numpy as np
import pandas as pd
import pytest

from ratherthan import Explainer, training
from ratherthan.errors import DataError, ModelError
from ratherthan.files.models import load_upload, trial, worker
from ratherthan.training import KINDS, to_skops, train

ROWS = 240


@pytest.fixture
def messy():
    rng = np.random.default_rng(0)
    blank = rng.random(ROWS) < 0.15
    income = rng.integers(10, 90, ROWS)
    colours = pd.Series(rng.choice(["red", "NA", "<b>"], ROWS))
    truths = pd.Series(rng.random(ROWS) < 0.5)
    table = pd.DataFrame(
        {
            "id": np.arange(ROWS),
            "income": income,
            "age": pd.Series(rng.integers(18, 80, ROWS), dtype="Int64").mask(blank),
            "colour": colours.mask(blank),
            "grade": pd.Categorical(rng.integers(1, 4, ROWS)),
            "shade": colours.mask(blank).astype("category"),
            "member": truths,
            "owner": truths.astype("boolean").mask(blank),
            "answered": truths.astype(object).mask(blank),
            "region": colours.astype(object).where(~blank, None),
            "town": [f"town {number}" for number in rng.integers(0, 70, ROWS)],
            "comment": [f"said thing number {number}" for number in range(ROWS)],
            "joined": pd.date_range("2020-01-01", periods=ROWS),
            "constant": 1,
            "nothing": np.nan,
            "outcome": np.where(income > 50, "approved", "declined"),
        }
    )
    return table.set_axis(table.index + 1000)


@pytest.mark.parametrize("kind", KINDS)
def test_every_kind_learns_and_survives_a_download(kind, messy, monkeypatch):
    trained = train(messy, "outcome", kind)
    held_out = messy.loc[trained.held_out]
    predicted = trained.model.predict(held_out[list(trained.features)])
    assert len(held_out) == ROWS / 4
    assert trained.accuracy == (predicted == held_out["outcome"]).mean() > 0.8
    assert (trained.confusion.to_numpy() == pd.crosstab(held_out["outcome"], predicted)).all(
        axis=None
    )

    monkeypatch.setattr(trial, "run", worker.examine)
    loaded = load_upload(to_skops(trained.model), "model.skops")
    assert np.array_equal(loaded.predict(held_out[list(trained.features)]), predicted)


def test_what_is_left_out_is_named(messy):
    messy.loc[messy.index[:3], "outcome"] = None
    trained = train(messy, "outcome", "tree")
    left_out = ["id", "comment", "joined", "constant", "nothing"]
    assert [key for key in messy if key not in trained.features] == [*left_out, "outcome"]
    assert trained.notes[0] == "Left out 3 row(s) in which 'outcome' is empty."
    assert [note.split("'")[1] for note in trained.notes[1:]] == left_out


def test_a_trained_model_gets_proved_answers(messy):
    answer = Explainer(train(messy, "outcome", "logistic").model, messy).smallest_change(1000)
    assert answer.certainty == "proved"


@pytest.mark.parametrize(
    "cells",
    [
        pd.array(["a", "b", None], dtype="string"),
        np.array(["a", 1, 2.5], dtype=object),
        np.array([1, 2.5, None], dtype=object),
        pd.Categorical([1, 2, None]),
        pd.array([1.5, 2.5, None], dtype="Float64"),
        pd.array([1, 2, 3], dtype="Int64"),
        pd.array(["a", "b", None], dtype="large_string[pyarrow]"),
        pd.cut([1, 5, 9], 3),
    ],
    ids=lambda cells: str(cells.dtype),
)
def test_unusual_types(cells, monkeypatch):
    table = pd.DataFrame({"x": pd.Series(cells).repeat(10), "y": np.repeat([1, 0, 0], 10)})
    trained = train(table, "y", "tree")
    monkeypatch.setattr(trial, "run", worker.examine)
    assert trained.accuracy == 1
    loaded = load_upload(to_skops(trained.model), "model.skops")
    assert Explainer(loaded, table.reset_index()).predictions().tolist() == table["y"].tolist()


def test_many_categories_are_capped(messy):
    trained = train(messy, "outcome", "tree", features=["comment", "income"])
    assert trained.model[-1].n_features_in_ == training.MAX_CATEGORIES + 1


def test_rare_classes_are_always_learnt(messy):
    messy.loc[messy.index[:3], "outcome"] = ["lone", "pair", "pair"]
    trained = train(messy, "outcome", "boosting", features=["income"])
    assert list(trained.confusion) == ["approved", "declined", "lone", "pair"]
    assert 1000 not in trained.held_out
    assert "single row: 'lone'" in trained.notes[0]


@pytest.mark.parametrize(
    ("pair", "classes"),
    [([0.0, 1.0], [0, 1]), ([True, False], [False, True]), ([0.5, 1.5], ["0.5", "1.5"])],
)
def test_targets_keep_their_labels(pair, classes):
    table = pd.DataFrame({7: range(21), 0: [*pair * 10, None]})
    assert str(train(table, 0, "tree").model.classes_.tolist()) == str(classes)


def test_the_seed_decides_the_split(messy):
    first, again, other = (train(messy, "outcome", "tree", seed=seed) for seed in (1, 1, 2))
    assert first.held_out.equals(again.held_out)
    assert not first.held_out.equals(other.held_out)


def test_large_tables_are_sampled(messy, monkeypatch):
    monkeypatch.setattr(training, "MAX_TRAINING_ROWS", 60)
    trained = train(messy, "outcome", "tree", features=["income"])
    assert trained.model[-1].tree_.n_node_samples[0] == 60
    assert trained.notes == ("Trained on a sample of 60 of the 240 rows.",)


@pytest.mark.parametrize("kind", training.SCORE_KINDS)
def test_a_target_of_many_numbers_trains_a_regressor(messy, kind):
    trained = train(messy, "income", kind)
    unseen = messy.loc[trained.held_out]
    error = (trained.model.predict(unseen) - unseen["income"]).abs().mean()
    assert (trained.error, trained.accuracy) == (pytest.approx(error), None)
    with pytest.raises(ModelError, match="no model 'bayes' for scores"):
        train(messy, "income", "bayes")


@pytest.mark.parametrize(
    ("target", "features", "message"),
    [
        ("missing", None, "no column 'missing'"),
        ("constant", None, "always 1"),
        ("ratio", None, "'ratio' cannot be the target: it holds an infinite"),
        ("joined", None, "too many to be classes"),
        ("nothing", None, "needs 8 rows"),
        ("outcome", ["outcome"], "is the target"),
        ("outcome", ["age", "age"], "more than once"),
        ("outcome", ["joined"], "'joined' cannot be a feature: it holds dates"),
        ("outcome", ["ratio"], "'ratio' cannot be a feature: it holds an infinite"),
        ("outcome", ["constant"], "No column is left"),
        ("outcome", [], "No column is left"),
    ],
)
def test_refusals(messy, target, features, message):
    with pytest.raises(DataError, match=message):
        train(messy.assign(ratio=1 / messy["id"]), target, "tree", features)


def test_an_unknown_kind_lists_the_choices(messy):
    with pytest.raises(ModelError, match="choose from forest, boosting"):
        train(messy, "outcome", "svm")
