"""Plans and group scores agree with brute force, under random rules, costs and margins."""

from dataclasses import replace
from functools import reduce

import numpy as np
import pytest

from engine.oracles.checks import AMPLE
from engine.oracles.random_models import METHODS, generator, pick, scenario
from engine.oracles.random_rules import random_rules
from engine.oracles.reference import Grid, Truth
from ratherthan import Explainer
from ratherthan.questions.advice.margin import usual_margin
from ratherthan.questions.advice.trends import trends_for, with_clear_effect
from ratherthan.questions.question import ask
from ratherthan.rules.extents import has_room
from ratherthan.rules.row import RowRules
from ratherthan.tables.columns import Ordered

pytestmark = pytest.mark.filterwarnings("ignore:Found unknown categories")

KINDS = ["random forest", "gradient boosting", "native categories", "logistic", "neighbours"]
MIXES = {
    "limits": ["fixed", "direction", "range", "cost", "cost"],
    "tangles": ["link", "link", "forbid", "forbid", "forbid", "direction", "range", "cost"],
}

# Each test must compare this many rows with brute force.
MIN_ROWS = 2
MAX_RULE_DRAWS = 10


def efforts(grid, table):
    """Price every version of the row: shares of rows crossed, or one less a category's share."""
    steps = []
    for axis, column in zip(grid.axes, table.columns, strict=True):
        shares = axis.shares[: len(axis.domain)]
        shares = shares / (shares.sum() or 1)
        step = 1 - shares
        if not axis.categorical:
            ranks = np.cumsum(shares) - shares / 2
            # Where a value outside the domain is placed is the table's business.
            own = ranks[axis.own] if axis.own < len(ranks) else column.own_rank(axis.actual)
            step = np.abs(ranks - own)
        step = np.append(step, 0.0)[: len(axis.values)] * grid.laws.costs.get(axis.name, 1)
        step[axis.own] = 0
        steps.append(step)
    return reduce(np.add.outer, steps)


def clears(case, grid, foil, margin):
    """Say which versions pass the cut-off by the margin, or beat their rivals by it."""
    chances, classes = case.model.predict_proba(grid.frame), case.model.classes_.tolist()
    named = classes.index(grid.fact if foil is None else foil)
    if len(classes) == 2:
        past = chances[:, 1] - (case.threshold or 0.5)
        past = past if (named == 1) != (foil is None) else -past
    else:
        rival = np.delete(chances, named, axis=1).max(axis=1)
        past = (chances[:, named] / (chances[:, named] + rival) - 0.5) * (-1 if foil is None else 1)
    return (past >= margin - 1e-9).reshape(grid.allowed.shape)


def check_tight(plan, grid, hits):
    """No change can be undone, and no number can take a step back towards its own value."""
    for pair in plan.pairs:
        axis, rest = (
            grid.axis(pair.column),
            {k: v for k, v in plan.instead.items() if k != pair.column},
        )
        assert not hits[grid.point(rest)]
        if not axis.categorical and pair.actual is not None:
            low, high = sorted([pair.actual, pair.instead])
            nearer = [value for value in axis.domain if low < value < high]
            assert not any(hits[grid.point(rest | {pair.column: value})] for value in nearer)


def check(advice, grid, hits, prices):
    assert advice.exact
    assert advice.status == ("ok" if hits.any() else "no_counterfactual")
    open_to_next = hits.copy()
    for plan in advice.contrasts:
        point = grid.point(plan.instead)
        assert open_to_next[point]
        assert plan.outcome == grid.label(plan.instead)
        assert plan.effort == pytest.approx(prices[point], abs=1e-9)
        assert plan.effort >= advice.contrasts[0].effort
        check_tight(plan, grid, hits)
        open_to_next &= grid.changed & grid.changed[point] != grid.changed[point]
    if hits.any():
        first, *others = advice.contrasts
        spared = (grid.changed >> grid.names.index(name) & 1 == 0 for name in first.instead)
        next_best = [prices[hits & each].min() for each in spared if (hits & each).any()]
        assert any(pytest.approx(plan.effort) in next_best for plan in others) or not next_best
        assert advice.at_least == advice.contrasts[0].effort
        assert advice.at_least == pytest.approx(prices[hits].min(), abs=1e-8)


def cases(kind, mix, seed, weighted=False, **shape):
    """Yield questions about one model. Rules can rule out every row, so draw more until enough."""
    case, rng = scenario(kind, seed, **shape), generator(seed, kind, mix, "advice")
    case = case if weighted else replace(case, weights=None)
    count = 0
    for _ in range(MAX_RULE_DRAWS):
        for question in cases_under_random_rules(case, kind, mix, rng, case.rows[len(shape) :]):
            count += 1
            yield question
        if count >= MIN_ROWS:
            return


def cases_under_random_rules(case, kind, mix, rng, rows):
    """Yield the rows that can be compared, under rules that also protect and group columns."""
    rules, laws = random_rules(rng, case, MIXES[mix])
    keys = list(case.data)
    groups = {f"group of {size}": rng.permutation(keys)[:size].tolist() for size in (1, 2, 3)}
    rules = replace(rules, protected=[key for key in keys if rng.random() < 0.15], groups=groups)
    explainer = Explainer(case.model, case.data, rules, case.threshold, weights=case.weights)
    assert explainer.method.name == METHODS[kind], explainer.method.reason
    for row in rows:
        values = row if isinstance(row, dict) else case.data.iloc[[row]].to_dict("records")[0]
        grid = Grid(case.predict, case.data, values, case.categorical, case.weights, laws)
        foil = pick(rng, [None, *(label for label in case.classes if label != grid.fact)])
        if not grid.allowed[grid.own]:
            assert explainer.advise(row).status == "entity_forbidden"
            assert explainer.group_scores(row).status == "entity_forbidden"
        # A link may carry a made-up row beyond every domain, and then nothing is proved.
        elif has_room(RowRules(explainer.rulebook, explainer.table.row(row))):
            yield case, explainer, row, Truth(grid, foil), rng


def spares_protected(explainer, grid):
    spared = np.ones(grid.allowed.shape, dtype=bool)
    for key in explainer.rules.protected:
        cells, own = grid.frame[key], grid.axis(key).actual
        spared &= np.reshape(cells.isna() if own is None else cells == own, spared.shape)
    return spared


def follows_trends(explainer, row, foil, grid, *, clear_only):
    """Say which versions move each column only as its trend rewards."""
    trends = ask(explainer, row, foil, lambda question: trends_for(question, np.inf))
    clear = with_clear_effect(trends) if clear_only else trends
    by_column = []
    for index, (axis, column) in enumerate(zip(grid.axes, explainer.table.columns, strict=True)):
        positions = np.array([column.position(column.read(value)) for value in axis.values])
        if index not in trends:
            allowed = np.ones(len(positions), dtype=bool)
        elif isinstance(column, Ordered):
            own = column.offset(column.read(axis.actual))
            way = trends[index].rewarded_direction(own)
            allowed = (positions - own) * way > 0
            allowed |= bool(way) and axis.actual is None
        else:
            allowed = np.isin(positions, trends[index].rewarded_categories(positions[axis.own]))
        allowed &= index in clear or index not in trends
        allowed[axis.own] = True
        by_column.append(allowed)
    return reduce(np.logical_and.outer, by_column)


@pytest.mark.seeds(1)
@pytest.mark.parametrize("mix", MIXES)
@pytest.mark.parametrize("kind", KINDS)
def test_sturdy_advice_is_the_cheapest_of_the_plans_that_it_says(kind, mix, seed):
    checked = 0
    for case, explainer, row, truth, _ in cases(kind, mix, seed):
        grid, foil = truth.grid, truth.foil
        advice = explainer.advise(row, foil, AMPLE)
        hits = truth.hits & spares_protected(explainer, grid)
        assert advice.exact
        assert advice.status == ("ok" if hits.any() else "no_counterfactual")
        checked += 1
        if not advice.contrasts or advice.orders:
            continue
        if advice.had_to_give_up:
            usual = ask(explainer, row, foil, lambda q: usual_margin(q.model, q.target))
            sturdy = hits & follows_trends(explainer, row, foil, grid, clear_only=True)
            sturdy &= clears(case, grid, foil, usual) if usual else True
            assert not sturdy[grid.distance <= 4].any()
        hits &= clears(case, grid, foil, advice.margin) if advice.margin else True
        if "trends" not in advice.given_up:
            clear_only = "clear effects" not in advice.given_up
            hits &= follows_trends(explainer, row, foil, grid, clear_only=clear_only)
        assert all(hits[grid.point(plan.instead)] for plan in advice.contrasts)
        as_short = hits & (grid.distance <= len(advice.contrasts[0].pairs))
        least = efforts(grid, explainer.table)[as_short].min()
        assert advice.contrasts[0].effort == advice.at_least == pytest.approx(least, abs=1e-8)
    assert checked >= MIN_ROWS


@pytest.mark.seeds(1)
@pytest.mark.parametrize("kind", KINDS)
def test_a_lead_is_positive_where_the_model_gives_the_foil(kind, seed):
    for _, explainer, row, truth, rng in cases(kind, "limits", seed):
        question, table = ask(explainer, row, truth.foil, lambda q: q), explainer.table
        points = rng.integers(
            -1, [column.size for column in table.columns], (200, len(truth.scores))
        )
        leads = explainer.searcher.leads(points, question.row, question.target)
        labels = explainer.classifier.labels(table.frame(points, question.row)).tolist()
        hits, is_clear = np.array([*map(question.target.includes, labels)]), abs(leads) > 1e-6
        assert is_clear.any()
        assert ((leads > 0) == hits)[is_clear].all()


def compare(kind, mix, seed, **shape):
    checked = 0
    for case, explainer, row, truth, rng in cases(kind, mix, seed, **shape):
        grid, foil = truth.grid, truth.foil
        margin = pick(rng, [0, 0, 0.1, 0.2]) if hasattr(case.model, "predict_proba") else 0
        advice = explainer.advise(row, foil, AMPLE, margin=margin, sturdy=False)
        hits = truth.hits & (clears(case, grid, foil, margin) if margin else True)
        hits &= spares_protected(explainer, grid)
        assert margin or advice.method == explainer.method
        check(advice, grid, hits, efforts(grid, explainer.table))
        checked += 1
    assert checked >= MIN_ROWS


def group_weights(case, grid, members):
    """Weigh the members' combinations by the rows that have them, or by the user's weights."""
    weights = np.zeros([len(axis.values) if axis.name in members else 1 for axis in grid.axes])
    counted = [key for key in members if key not in (case.weights or {})]
    for values in case.data.to_dict("records"):
        if all(values[key] is not None and values[key] in grid.axis(key).values for key in counted):
            place = [
                a.values.index(values[a.name]) if a.name in counted else slice(None)
                for a in grid.axes
            ]
            weights[tuple(place)] += 1
    for key in set(members) - set(counted):
        weights *= grid.axis(key).weights.reshape([-1 if name == key else 1 for name in grid.names])
    return weights


def check_group(score, case, is_free, truth, exact, depth):
    grid = truth.grid
    members = [name for name in score.actual if is_free[grid.names.index(name)]]
    axes = tuple(map(grid.names.index, members))
    own = tuple(grid.own[at] if at in axes else slice(None) for at in range(len(grid.axes)))
    weights, sizes = group_weights(case, grid, members), grid.distance[own] + 1
    tips = grid.allowed[own] & ~truth.hits[own] & truth.hits.any(axis=axes)
    shares = (truth.hits * weights).sum(axis=axes) / np.maximum(
        (grid.allowed * weights).sum(axis=axes), 1e-300
    )
    weighty = tips & (shares > 0)
    x_size, size = (np.min(sizes * 1.0, where=found, initial=np.inf) for found in (tips, weighty))
    resp = np.max(shares, where=weighty & (sizes == size), initial=0) / size
    assert score.x_resp <= 1 / x_size <= score.x_resp_at_most
    assert resp <= score.resp_at_most + 1e-9
    assert score.counter == pytest.approx(resp * (size == 1))
    if exact:
        assert score.x_resp == (x_size <= depth) / x_size
        assert score.resp == pytest.approx((size <= depth) * resp)
    for witness in filter(None, (score.witness, score.resp_witness)):
        before = grid.point(witness.contingency)
        assert grid.allowed[before]
        assert not truth.hits[before]
        assert truth.hits[grid.point(witness.contingency | witness.values)]
        assert set(witness.values) <= set(members)
        assert grid.distance[before] == len(set(witness.contingency) - set(members))


@pytest.mark.seeds(1)
@pytest.mark.parametrize("mix", MIXES)
@pytest.mark.parametrize("kind", KINDS)
def test_small_domain(kind, mix, seed):
    compare(kind, mix, seed)


@pytest.mark.seeds(1)
@pytest.mark.parametrize("shape", ["large", "wide"])
@pytest.mark.parametrize(("kind", "mix"), [("random forest", "tangles"), ("logistic", "limits")])
def test_large_domain(kind, mix, shape, seed):
    compare(kind, mix, seed, **{shape: True})


def compare_groups(kind, mix, seed, **shape):
    checked = 0
    for case, explainer, row, truth, rng in cases(kind, mix, seed, weighted=True, **shape):
        depth = int(rng.integers(1, 5))
        found = explainer.group_scores(row, truth.foil, depth, AMPLE)
        assert found.exact or shape
        is_free = RowRules(explainer.rulebook, explainer.table.row(row)).is_free
        for score in found.scores.values():
            check_group(score, case, is_free, truth, found.exact, depth)
        if found.scores:
            checked += 1
    assert checked >= MIN_ROWS


@pytest.mark.seeds(1)
@pytest.mark.parametrize("mix", MIXES)
@pytest.mark.parametrize("kind", ["random forest", "logistic", "neighbours"])
def test_groups(kind, mix, seed):
    compare_groups(kind, mix, seed)


@pytest.mark.seeds(1)
@pytest.mark.parametrize("kind", ["tree", "logistic"])
def test_groups_with_too_many_values_to_try_are_bounded(kind, seed, monkeypatch):
    monkeypatch.setattr("ratherthan.questions.groups.contingencies.PROVED_ROWS", 5)
    compare_groups(kind, "limits", seed, large=False)
