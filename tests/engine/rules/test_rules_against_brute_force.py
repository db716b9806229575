"""Under random rules, every search agrees with brute force. `--seeds 100:200` tries others."""

import time
from contextlib import closing

import numpy as np
import pytest

from engine.oracles.checks import AMPLE, check_smallest, check_why
from engine.oracles.random_models import METHODS, generator, pick, scenario
from engine.oracles.random_rules import random_rules
from engine.oracles.reference import Grid, Truth
from ratherthan import Explainer
from ratherthan.questions.question import Question
from ratherthan.questions.why.relax import has_way
from ratherthan.search.constrained import parts
from ratherthan.search.deadline import Deadline
from ratherthan.search.guess import guess

pytestmark = pytest.mark.filterwarnings("ignore:Found unknown categories")

KINDS = ["tree", "random forest", "histogram boosting", "logistic", "other linear", "neighbours"]
MIXES = {
    "limits": ["fixed", "direction", "direction", "range", "cost"],
    "conditions": ["forbid"] * 6 + ["fixed", "direction", "range"],
    "links": ["link"] * 7 + ["forbid", "forbid", "fixed", "direction", "range", "cost"],
}


def cases(kind, mix, seed, large=False):
    case, rng = scenario(kind, seed, large=large), generator(seed, kind, mix)
    rules, laws = random_rules(rng, case, MIXES[mix])
    explainer = Explainer(case.model, case.data, rules, case.threshold, weights=case.weights)
    assert explainer.method.name == METHODS[kind], explainer.method.reason
    for row in case.rows[large:]:
        values = row if isinstance(row, dict) else case.data.iloc[[row]].to_dict("records")[0]
        grid = Grid(case.predict, case.data, values, case.categorical, case.weights, laws)
        foil = pick(rng, [None, *(label for label in case.classes if label != grid.fact)])
        yield explainer, row, Truth(grid, foil), rng


def compare(kind, mix, seed, large=False):
    for explainer, row, truth, rng in cases(kind, mix, seed, large):
        depth, method = int(rng.integers(1, 5)), METHODS[kind]
        check_why(explainer.why(row, truth.foil, depth, AMPLE), truth, depth, method)
        check_smallest(explainer.smallest_change(row, truth.foil, AMPLE), truth, method)


@pytest.mark.seeds(1)
@pytest.mark.parametrize("mix", MIXES)
@pytest.mark.parametrize("kind", KINDS)
def test_small_domain(kind, mix, seed):
    compare(kind, mix, seed)


@pytest.mark.seeds(1)
@pytest.mark.parametrize("mix", MIXES)
@pytest.mark.parametrize("kind", ["random forest", "logistic"])
def test_large_domain(kind, mix, seed):
    compare(kind, mix, seed, large=True)


@pytest.mark.seeds(2)
@pytest.mark.parametrize("kind", ["random forest", "logistic"])
def test_links_from_columns_too_large_to_list(kind, seed, monkeypatch):
    monkeypatch.setattr(parts, "CHEAP_LINK_SIZE", 0)
    monkeypatch.setattr(parts, "MAX_LINK_SIZE", 3)
    monkeypatch.setattr("ratherthan.search.constrained.contingencies.FEW_POINTS", 12)
    compare(kind, "links", seed)


@pytest.mark.seeds(1)
@pytest.mark.parametrize("mix", MIXES)
@pytest.mark.parametrize("kind", ["random forest", "logistic", "neighbours"])
def test_a_required_condition_is_met_by_exactly_the_sets_that_can(kind, mix, seed):
    for explainer, row, truth, rng in cases(kind, mix, seed):
        grid, table = truth.grid, explainer.table
        linked = [name for name, _, _ in grid.laws.links]
        name = pick(rng, [name for name in grid.names if name not in linked])
        bit = 1 << grid.names.index(name)
        condition, meets = pick(
            rng,
            [
                (f"changed({name})", grid.changed & bit > 0),
                (f"not changed({name})", grid.changed & bit == 0),
                ("n_changes > 2", grid.distance > 2),
            ],
        )
        model = explainer.searched_by(explainer.searcher)
        model._obey(explainer.rulebook.requiring(condition))
        wanted, question = truth.hits & meets, Question.about(model, table.row(row), truth.foil)

        def mask(change, wanted=wanted, grid=grid, table=table):
            pairs = zip(*change, strict=True)
            point = grid.point({table.columns[c].name: table.columns[c].value(p) for c, p in pairs})
            assert wanted[point]
            return grid.changed[point]

        with closing(Deadline(time.monotonic() + AMPLE)) as deadline:
            search, found = question.start(deadline), []
            for size in range(1, len(model.searched_columns) + 1):
                for sets in search.candidates(size, model.searched_columns):
                    found += map(mask, search.reach(sets, minimise_effort=False))
            assert has_way(question, deadline) == wanted.any()
            columns = model.searched_columns
            assert wanted.any() or search.proves(len(columns))
            assert all(map(mask, guess(search, table, question.row)))
            if search.searches_all_sizes:
                change = search.any_change(columns)
                assert mask(change) if wanted.any() else change is None
        searched = sum(1 << column for column in model.searched_columns)
        expected = [each for each in np.unique(grid.changed[wanted]) if not each & ~searched]
        assert sorted(found) == expected
