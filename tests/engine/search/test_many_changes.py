"""The search for large changes agrees with brute force, and guesses well when cut short."""

import time
from contextlib import closing
from itertools import combinations, product

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier

from engine.oracles.checks import AMPLE, changes_of, check_smallest, check_why
from engine.oracles.random_models import generator
from engine.oracles.reference import Grid, Laws, Truth
from engine.rules import test_rules_against_brute_force as ruled
from engine.search import test_against_brute_force as plain
from ratherthan import Explainer, Rules
from ratherthan.search.deadline import Deadline, OutOfTimeError
from ratherthan.search.interface import Target
from ratherthan.search.trees import search as trees
from ratherthan.search.trees.many_changes import search, sets

pytestmark = pytest.mark.filterwarnings("ignore:Found unknown categories")

MODELS = {
    "forest": RandomForestClassifier(12, random_state=0),
    "boosting": HistGradientBoostingClassifier(max_iter=12, learning_rate=0.5, min_samples_leaf=4),
}


def far_from_the_top(kind, seed, classes=2, spare=0):
    """Fit a model whose last class takes high values in most columns; row 0 has none."""
    rng = generator(kind, seed, classes)
    data = pd.DataFrame(rng.integers(0, 3, (900, 8)), columns=list("abcdefgh"))
    data.iloc[0] = 0
    signal = data @ rng.uniform(0.7, 1.3, 8) + rng.normal(size=len(data)) / 2
    labels = np.digitize(signal, np.quantile(signal, np.linspace(0, 0.8, classes)[1:]))
    for index in range(spare):
        data.insert(4, f"spare{index}", 0)
    return MODELS[kind].fit(data, labels), data


def truth_of(model, data, laws=None):
    used = data[list("abcdefgh")]

    def predict(frame):
        return model.predict(frame.reindex(columns=data.columns, fill_value=0))

    truth = Truth(Grid(predict, used, used.iloc[0].to_dict(), laws=laws), model.classes_[-1])
    assert len(truth.minimal_sets[0]) >= 4
    return truth


@pytest.mark.seeds(1)
@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("kind", MODELS)
def test_rows_that_need_four_changes_or_more(kind, classes, seed, monkeypatch):
    monkeypatch.setattr(trees, "MANY", 4)
    model, data = far_from_the_top(kind, seed, classes)
    explainer, truth = Explainer(model, data), truth_of(model, data)
    check_why(explainer.why(0, truth.foil, 3, AMPLE), truth, 3, "trees")
    check_smallest(explainer.smallest_change(0, truth.foil, AMPLE), truth, "trees")


@pytest.mark.seeds(1)
def test_many_columns_and_little_room(seed, monkeypatch):
    monkeypatch.setattr(trees, "MANY", 4)
    for name, value in {"MAX_CACHED_RANGES": 0, "FIRST_LEVELS": 1, "FIRST_COPIES": 1}.items():
        monkeypatch.setattr(sets, name, value)
    model, data = far_from_the_top("forest", seed, spare=62)
    answer, truth = Explainer(model, data).why(0, budget=AMPLE), truth_of(model, data)
    least = [each for each in truth.minimal_sets if len(each) == len(truth.minimal_sets[0])]
    assert sorted(tuple(changes_of(each)) for each in answer.contrasts) == sorted(least)


@pytest.fixture
def every_size_is_large(monkeypatch):
    monkeypatch.setattr(trees, "MANY", 1)
    monkeypatch.setattr(trees, "MANY_WITH_RIVALS", 1)
    # The swaps must not spare the proof its work.
    monkeypatch.setattr(search, "swaps", lambda *_: iter(()))


@pytest.mark.seeds(2)
@pytest.mark.usefixtures("every_size_is_large")
@pytest.mark.parametrize("kind", ["random forest", "native categories"])
def test_ties_categories_and_empty_cells(kind, seed):
    plain.compare(kind, seed, large=False)


@pytest.mark.seeds(1)
@pytest.mark.usefixtures("every_size_is_large")
@pytest.mark.parametrize("mix", ruled.MIXES)
def test_under_rules(mix, seed):
    ruled.compare("random forest", mix, seed)


@pytest.mark.seeds(1)
@pytest.mark.parametrize("classes", [2, 3])
def test_a_size_asked_out_of_turn_lists_each_set_that_hits_once(classes, seed):
    model, data = far_from_the_top("forest", seed, classes)
    explainer, truth = Explainer(model, data), truth_of(model, data)
    size, names = len(truth.minimal_sets[0]) + 1, truth.grid.names
    with closing(Deadline(time.monotonic() + AMPLE)) as deadline:
        found = explainer.searcher.start(explainer.table.row(0), Target(truth.foil), deadline)
        listed = [tuple(each) for batch in found.candidates(size, range(8)) for each in batch]
    assert len(listed) == len(set(listed))
    for columns in combinations(range(8), size):
        if any({names[c] for c in columns}.issuperset(each) for each in truth.minimal_sets):
            assert columns in listed


def test_swaps_leap_into_a_pocket_that_no_one_move_approaches():
    data = pd.DataFrame(product(range(3), repeat=6), columns=list("abcdef"))
    model = RandomForestClassifier(3, bootstrap=False, random_state=0).fit(
        data, data.sum(axis=1) > 11
    )
    explainer = Explainer(model, data)
    with closing(Deadline(time.monotonic() + AMPLE)) as deadline:
        found = explainer.searcher.start(explainer.table.row(0), Target(True), deadline)
        assert found.greedy_change(range(6)).change is None
        assert found.local_search(range(6), 6) == [(tuple(range(6)), (2,) * 6)]


def test_a_hard_row_has_a_change_in_hand_when_no_time_is_left_to_guess(monkeypatch):
    def cut_short(self, size, *asked):
        if size == 4:
            monkeypatch.setattr(Deadline, "check", out_of_time)
            raise OutOfTimeError
        return candidates(self, size, *asked)

    def out_of_time(_):
        raise OutOfTimeError

    candidates = trees.TreeSearch.candidates
    monkeypatch.setattr(trees.TreeSearch, "candidates", cut_short)
    model, data = far_from_the_top("forest", 0)
    answer, truth = Explainer(model, data).why(0, budget=AMPLE), truth_of(model, data)
    assert truth.hits[truth.grid.point(changes_of(answer.contrasts[0]))]
    assert (answer.out_of_time, answer.proved_to) == (True, 3)


@pytest.mark.parametrize("question", ["why", "smallest_change"])
@pytest.mark.parametrize("has_rules", [False, True])
def test_a_proof_cut_short_leaves_a_smallest_change_and_a_floor(question, has_rules, monkeypatch):
    def cut_short(self, size, *asked):
        if size == 3:
            raise OutOfTimeError
        return candidates(self, size, *asked)

    candidates = trees.TreeSearch.candidates
    monkeypatch.setattr(trees.TreeSearch, "candidates", cut_short)
    model, data = far_from_the_top("forest", 0)
    rules, laws = None, None
    if has_rules:
        rules = Rules(fixed=["a"], forbid=["b > 0"])
        laws = Laws(bans=[lambda new, _: (new["a"] != 0) | (new["b"] > 0)])
    answer = getattr(Explainer(model, data, rules), question)(0, budget=AMPLE)
    truth = truth_of(model, data, laws)
    changes = changes_of(answer.contrasts[0])
    assert truth.hits[truth.grid.point(changes)]
    assert len(changes) == len(truth.minimal_sets[0])
    assert answer.certainty == "best found"
    assert "At least three changes are needed." in answer.assurance()
