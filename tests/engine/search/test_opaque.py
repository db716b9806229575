"""The opaque search where it must sample, against brute force."""

import time

import numpy as np
import pandas as pd
import pytest

from engine.oracles.checks import AMPLE, NOISE, changes_of, check_contrast, columns_of
from engine.oracles.reference import Grid, Truth
from ratherthan import Explainer
from ratherthan.search.opaque import grids, trials

SIZES = {"a": 60, "b": 25, "c": 9, "d": 4}


def shrink_limits(monkeypatch, proved):
    """Make a domain that brute force can list too large for the search."""
    for name, rows in {"PROVED_ROWS": proved, "COARSE_ROWS": 40, "PROBE_ROWS": 20}.items():
        monkeypatch.setattr(grids, name, rows)


def bumpy_case(seed):
    """Return a table, and a model that is a rough function of every column."""
    rng = np.random.default_rng(seed)
    data = pd.DataFrame({name: rng.integers(size, size=200) for name, size in SIZES.items()})
    data["kind"] = rng.choice(list("xyz"), 200)
    effects = {name: rng.normal(size=n).cumsum() / n**0.5 for name, n in SIZES.items()}

    def score(frame):
        total = sum(effects[name][frame[name].to_numpy(int)] for name in SIZES)
        return total + 0.4 * ((frame["kind"] == "x") ^ (frame["c"] > 4)).to_numpy()

    cut = np.quantile(score(data), 0.9)
    return data, lambda frame: np.where(score(frame) > cut, "yes", "no")


def check_sampled(answer, truth):
    grid, smallest = truth.grid, len(truth.minimal_sets[0])
    assert answer.status == "ok"
    assert not answer.exact or len(answer.contrasts[0].pairs) == smallest
    shown = {columns_of(contrast) for contrast in answer.contrasts}
    assert {s for s in truth.minimal_sets if len(s) <= answer.proved_to} <= shown
    for contrast in answer.contrasts:
        assert truth.hits[grid.point(changes_of(contrast))]
        assert not contrast.minimal or columns_of(contrast) in truth.minimal_sets
        assert contrast.minimal == (len(contrast.pairs) <= answer.proved_to + 1)
        box = [[axis.own] for axis in grid.axes]
        for pair in contrast.pairs:
            axis, also = grid.axis(pair.column), pair.also
            values = also if axis.categorical else range(also.low, also.high + 1)
            box[grid.names.index(pair.column)] = [axis.domain.index(value) for value in values]
        assert truth.hits[np.ix_(*box)].all()


@pytest.mark.parametrize("proved", [50, 120])
@pytest.mark.parametrize("seed", range(4))
def test_sampled_answers_claim_only_what_is_true(monkeypatch, seed, proved):
    shrink_limits(monkeypatch, proved)
    data, model = bumpy_case(seed)
    explainer = Explainer(model, data)
    for row in range(3):
        truth = Truth(Grid(model, data, data.loc[row].to_dict(), ["kind"]))
        why = explainer.why(row, budget=AMPLE)
        smallest = explainer.smallest_change(row, budget=AMPLE)
        check_sampled(why, truth)
        check_sampled(smallest, truth)
        assert (why.exact, why.proved_to) == (False, int(proved > 100))
        size = len(smallest.contrasts[0].pairs)
        assert size == len(truth.minimal_sets[0])
        assert smallest.exact == (size <= why.proved_to + 1)
        for name, score in why.scores.items():
            true = truth.scores[name]
            assert score.counter <= true.counter + NOISE
            assert score.x_resp - NOISE <= true.x_resp <= score.x_resp_at_most + NOISE
            assert true.resp <= score.resp_at_most + NOISE
            if witness := score.resp_witness:
                share = truth.line(witness.contingency, name) @ truth.grid.axis(name).weights
                assert score.resp <= share / (1 + len(witness.contingency)) + NOISE


def test_a_lone_value_that_samples_miss_beats_a_hunted_pair():
    data = pd.DataFrame({"amount": [0, 15_000], "a": [0, 1], "b": [0, 1]})

    def model(frame):
        return (frame["amount"] == 7_919) | (frame["a"] + frame["b"] == 2)

    answer = Explainer(model, data).smallest_change(0, budget=AMPLE)
    assert answer.exact
    check_contrast(answer.contrasts[0], Truth(Grid(model, data, data.loc[0].to_dict())))
    assert changes_of(answer.contrasts[0]) == {"amount": 7_919}


def test_an_early_hit_spares_the_domain_and_is_still_tight():
    data, asked = pd.DataFrame({"amount": [0, 150_000], "a": [0, 1]}), []

    def model(frame):
        asked.append(len(frame))
        return (frame["amount"] == 1_237) | (frame["amount"] > 5_000)

    answer = Explainer(model, data).smallest_change(0, budget=AMPLE)
    assert answer.exact
    assert changes_of(answer.contrasts[0]) == {"amount": 1_237}
    assert sum(asked) < 15_000


def wide_table():
    rng = np.random.default_rng(0)
    data = pd.DataFrame(rng.integers(1_000, size=(300, 30))).add_prefix("x")
    data.loc[0] = 0
    return data


def test_the_genetic_search_finds_six_strong_columns_among_thirty_and_repeats_itself(monkeypatch):
    data, weights = wide_table(), np.where(np.arange(30) % 5, 1, 3)
    explainer = Explainer(lambda frame: frame.to_numpy() @ weights > 16_500, data)
    first = explainer.smallest_change(0, budget=AMPLE)
    monkeypatch.setattr(trials, "CELLS_A_CALL", 5_000)
    second = explainer.smallest_change(0, budget=AMPLE)
    assert columns_of(first.contrasts[0]) == tuple(data.columns[::5])
    assert not first.exact
    assert not first.contrasts[0].minimal
    assert first.contrasts == second.contrasts


def test_a_hit_survives_the_end_of_the_budget(monkeypatch):
    spent, clock = [], time.monotonic

    def model(frame):
        spent.append(len(frame))
        return frame.to_numpy().sum(axis=1) > 9_000

    explainer = Explainer(model, wide_table())
    spent.clear()
    # A row costs a second, so time runs out just after the hunt's first hits.
    monkeypatch.setattr(time, "monotonic", lambda: clock() + sum(spent))
    answer = explainer.smallest_change(0, budget=2_500)
    assert (answer.status, answer.exact, answer.out_of_time) == ("ok", False, True)
    assert sum(changes_of(answer.contrasts[0]).values()) > 9_000
