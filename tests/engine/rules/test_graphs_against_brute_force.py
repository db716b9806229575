"""Under random causal graphs, every question agrees with brute force. `--seeds 0:50` tries more."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from engine.oracles.checks import AMPLE, check_smallest, check_why
from engine.oracles.random_graphs import random_graph, with_unread_column
from engine.oracles.random_models import METHODS, generator, pick, scenario
from engine.oracles.reference import Grid, Truth
from engine.oracles.reference_compare import plain_row
from engine.questions import test_advice_against_brute_force as advice
from engine.questions import test_compare_against_brute_force as compare
from engine.questions import test_queries_against_brute_force as queries
from ratherthan.questions import recheck
from ratherthan.rules.extents import has_room
from ratherthan.rules.row import RowRules
from ratherthan.search.graph import search

pytestmark = pytest.mark.filterwarnings("ignore:Found unknown categories")

KINDS = ["random forest", "logistic", "tree", "neighbours", "histogram boosting"]
MIXES = {
    "limits": ["fixed", "direction", "direction", "range", "cost"],
    "tangles": ["link", "link", "forbid", "forbid", "direction"],
}


@pytest.fixture(autouse=True)
def no_second_try(monkeypatch):
    """A wrong answer must not be hidden by asking again, nor a score by giving up."""
    monkeypatch.setattr(recheck, "DisagreementError", AssertionError)
    monkeypatch.setattr(search, "WORK_TO_SETTLE", 1 << 50)


class Asked(queries.Asked):
    """One row of a random model under a random graph."""

    def __init__(self, seed, purpose, kinds=KINDS, **size):
        kind, mix = kinds[seed % len(kinds)], [*MIXES][(seed + len(purpose)) % 2]
        case, rng = scenario(kind, seed, **size), generator(seed, kind, mix, purpose)
        case = replace(case, weights=None)
        case = with_unread_column(rng, case) if rng.random() < 0.5 and not size else case
        explainer, self.laws = random_graph(rng, case, MIXES[mix])
        assert explainer.method.name == METHODS[kind], explainer.method.reason
        self.ask(case, explainer, self.laws, rng)

    def truths(self):
        """Yield each row that can be proved, with the truth about it."""
        case, explainer = self.case, self.explainer
        for row in case.rows:
            values = plain_row(case.data, row)
            grid = Grid(case.predict, case.data, values, case.categorical, None, self.laws)
            foil = pick(self.rng, [None, *(each for each in case.classes if each != grid.fact)])
            if has_room(RowRules(explainer.rulebook, explainer.table.row(row))):
                yield row, Truth(grid, foil)


def check_follows(changes, applied, grid):
    cells = grid.frame.iloc[[np.ravel_multi_index(grid.point(changes), grid.codes.shape)]]
    for axis in grid.axes:
        true, shown = cells[axis.name].iloc[0], applied.get(axis.name, axis.actual)
        assert pd.isna(true) if shown is None else shown == pytest.approx(true), axis.name


def check_answers(asked):
    explainer, method = asked.explainer, asked.explainer.method.name
    for row, truth in asked.truths():
        depth = int(asked.rng.integers(1, 5))
        answer = explainer.why(row, truth.foil, depth, AMPLE)
        check_why(answer, truth, depth, method)
        check_smallest(explainer.smallest_change(row, truth.foil, AMPLE), truth, method)
        values = explainer.row_values(row)
        for way in answer.contrasts[:4]:
            check_follows(way.instead, way.applied, truth.grid)
            trial = explainer.try_change(values, way.instead)
            assert not trial.broken
            check_follows(way.instead, way.instead | trial.follows, truth.grid)
            if not isinstance(row, dict):
                many = explainer.intervened(asked.case.data, way.instead)
                check_follows(way.instead, explainer.values(many.loc[[row]]), truth.grid)


@pytest.mark.seeds(4)
def test_why(seed):
    check_answers(Asked(seed, "why"))


@pytest.mark.slow
@pytest.mark.seeds(1)
def test_why_in_a_large_domain(seed):
    asked = Asked(seed, "wide", KINDS[:2], large=True)
    del asked.case.rows[:2]
    check_answers(asked)


@pytest.mark.seeds(2)
def test_scores_are_bounded_when_the_search_for_them_gives_up(seed, monkeypatch):
    monkeypatch.setattr(search, "WORK_TO_SETTLE", 3000)
    monkeypatch.setattr(search, "WORK_TO_BOUND", 1500)
    asked = Asked(seed, "bounds")
    for row, truth in asked.truths():
        for name, score in asked.explainer.why(row, truth.foil, 3, AMPLE).scores.items():
            true = truth.scores[name]
            assert score.x_resp <= true.x_resp <= score.x_resp_at_most
            assert true.resp <= score.resp_at_most + 1e-9


@pytest.mark.seeds(2)
def test_advice_and_groups(seed):
    asked = Asked(seed, "advice")
    keys, rules = [key for key in asked.case.data if key != "unread"], asked.explainer.rules
    groups = {f"of {size}": asked.rng.permutation(keys)[:size].tolist() for size in (1, 2)}
    protected = [key for key in keys if asked.rng.random() < 0.15]
    explainer = asked.explainer.with_rules(replace(rules, protected=protected, groups=groups))
    for row, truth in asked.truths():
        grid = truth.grid
        if not grid.allowed[grid.own]:
            continue
        hits = truth.hits & advice.spares_protected(explainer, grid)
        hits &= grid.changed & sum(1 << grid.names.index(key) for key in protected) == 0
        plans = explainer.advise(row, truth.foil, AMPLE, sturdy=False)
        advice.check(plans, grid, hits, advice.efforts(grid, explainer.table))
        sturdy = explainer.advise(row, truth.foil, AMPLE)
        assert sturdy.exact
        assert bool(sturdy.contrasts) == hits.any()
        assert all(hits[grid.point(plan.instead)] for plan in sturdy.contrasts)
        found = explainer.group_scores(row, truth.foil, 3, AMPLE)
        is_free = RowRules(explainer.rulebook, explainer.table.row(row)).is_free
        for score in found.scores.values():
            advice.check_group(score, asked.case, is_free, truth, found.exact, 3)


@pytest.mark.seeds(2)
def test_queries(seed):
    asked = Asked(seed, "query")
    queries.check_queries(asked, 4)
    if not asked.is_forbidden:
        queries.check_listings(asked)
        for index in asked.rng.permutation(len(asked.grid.names))[:2]:
            queries.check_twins(asked, index, asked.grid.names[index])
            queries.check_contingencies(asked, index, asked.grid.names[index])


@pytest.mark.seeds(2)
def test_two_rows(seed):
    asked = Asked(seed, "compare")
    case, explainer = asked.case, asked.explainer
    for row, truth in asked.truths():
        for other in explainer.nearest(row, count=30)[-1:]:
            found = explainer.compare(row, other.row, budget=AMPLE)
            if found.status != "entity_forbidden":
                compare.check_sets(case, found, row, other.row, asked.laws)
                compare.check_causes(
                    found, (truth.grid, compare.grid_of(case, other.row, asked.laws))
                )
        unruled = Grid(case.predict, case.data, plain_row(case.data, row), case.categorical)
        if not (explainer.rules.ranges or explainer.rules.links):
            compare.check_rule(explainer.deciding_rule(row, AMPLE), unruled)
