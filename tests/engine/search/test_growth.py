"""The ways in which wide tables and long domains are handled give the plain ways' answers."""

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB

from engine.oracles.checks import AMPLE, changes_of, check_row
from ratherthan import Explainer, Rules
from ratherthan.questions import reserve
from ratherthan.search.additive import terms
from ratherthan.tables import table as tables
from ratherthan.tables.columns import KEEP
from ratherthan.tables.resemblance import MIN_EXPECTED_OVERLAP, Resemblance


def blobs(seed, classes, width, count=120):
    """Return numbers whose centre and spread both depend on the class."""
    rng = np.random.default_rng(seed)
    target = rng.integers(classes, size=count)
    centres, spreads = rng.normal(size=(classes, width)), rng.uniform(0.5, 2, (classes, width))
    numbers = centres[target] + spreads[target] * rng.normal(size=(count, width))
    return pd.DataFrame(numbers).add_prefix("x"), target


@pytest.mark.seeds(2)
@pytest.mark.parametrize("classes", [2, 4])
def test_parabolas_match_brute_force(classes, seed, monkeypatch):
    monkeypatch.setattr(terms, "LISTED_PARABOLA", 3)
    data, target = blobs(seed, classes, 3)
    data = (2 * data).round().assign(x2=data.x2.round(1))
    model = GaussianNB().fit(data, target)
    for row in (0, {"x0": 0.25, "x1": 1.0, "x2": 0.13}):
        check_row(model, data, row, "additive")


def test_naive_bayes_on_many_unrounded_columns_is_proved():
    data, target = blobs(0, 3, 30)
    model = GaussianNB().fit(data, target)
    answer = Explainer(model, data).smallest_change(0, budget=AMPLE)
    assert (answer.method.name, answer.exact) == ("additive", True)
    changed = data.loc[[0]].assign(**changes_of(answer.contrasts[0]))
    assert model.predict(changed)[0] != answer.fact


@pytest.mark.seeds(1)
def test_a_linked_parabola_gives_the_opaque_searchs_answer(seed):
    data, target = blobs(seed, 2, 3)
    data = (2 * data).round().assign(ratio=lambda rows: rows.x0 / (30 + rows.x1))
    model, rules = GaussianNB().fit(data, target), Rules(links={"ratio": "x0 / (30 + x1)"})
    ours, tried = (Explainer(m, data, rules).why(0, budget=AMPLE) for m in (model, model.predict))
    assert (ours.method.name, ours.exact, tried.exact) == ("additive", True, True)
    assert {tuple(changes_of(c)) for c in ours.contrasts} == {
        tuple(changes_of(c)) for c in tried.contrasts
    }
    for name, score in tried.scores.items():
        assert ours.scores[name].resp == pytest.approx(score.resp)


@pytest.mark.parametrize("keys", [list("abcdef"), [5, 4, 3, 2, 1, 0], [0, "b", 2, 3, 4, 5]])
@pytest.mark.parametrize("kept", [slice(None), slice(None, None, 2)])
def test_a_block_of_floats_is_the_same_frame(keys, kept, monkeypatch):
    cells = [
        [0.1, 0.7, None],
        ["x", None, "y"],
        [1e20, 3.3e21, 5e20],
        [1, 2, 4],
        [-2.0, 5.0, 1.0],
        np.float32([0.5, 1.5, 2]),
    ]
    data = pd.DataFrame(dict(zip(keys[kept], cells[kept], strict=True)))
    table = tables.Table(data, categorical={}, weights={})
    sizes = [column.size for column in table.columns]
    points = np.random.default_rng(0).integers(KEEP, sizes, (40, len(sizes)))
    points[0] = KEEP
    rows = [None, table.row(0), table.row(2)]
    plain = [table.frame(points, row) for row in rows]
    monkeypatch.setattr(tables, "MIN_FLOATS_FOR_BLOCK", 1)
    for row, expected in zip(rows, plain, strict=True):
        pd.testing.assert_frame_equal(table.frame(points, row), expected, check_exact=True)


@pytest.mark.seeds(1)
def test_resemblance_names_the_first_pair_that_never_meets(seed):
    rng = np.random.default_rng(seed)
    codes = (rng.integers(4, size=(1500, 1)) + rng.integers(2, size=(1500, 6))) % 5
    table = tables.Table(pd.DataFrame(codes).astype(str), categorical={}, weights={})
    resemblance = Resemblance(table.columns)

    def are_strangers(first, second):
        expected = first.sum() * second.sum() / len(codes)
        return expected >= MIN_EXPECTED_OVERLAP and not (first & second).any()

    for own in codes[:4].repeat(20, axis=0):
        columns, point = sorted(rng.choice(6, 2, replace=False).tolist()), own.copy()
        point[columns] = rng.integers(5, size=2)
        same = (codes == point).T
        others = [other for other in range(6) if other not in columns]
        pairs = [[c, o] for o in others for c in columns if are_strangers(same[c], same[o])]
        expected = [*pairs, []][0] if same[columns].all(axis=0).any() else columns
        assert resemblance.unmatched(own, columns, point[columns].tolist()) == expected


def test_the_search_leaves_time_for_what_it_has_found(monkeypatch):
    data, target = blobs(0, 2, 12)
    model = LogisticRegression().fit(data, target)
    explainer, surest = Explainer(model, data), model.decision_function(data).argmax()
    whole = explainer.why(surest, budget=AMPLE)
    monkeypatch.setattr(reserve, "SECONDS_A_RESULT", AMPLE)
    cut = explainer.why(surest, budget=AMPLE)
    assert (whole.exact, cut.exact, cut.out_of_time) == (True, False, True)
    assert 0 < len(cut.contrasts) < len(whole.contrasts)
