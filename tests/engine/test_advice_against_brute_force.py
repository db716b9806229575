"""Plans agree with brute force, under random rules, costs and margins."""

from dataclasses import replace
from functools import reduce

import numpy as np
import pytest

from engine.checks import AMPLE
from engine.random_models import METHODS, generator, pick, scenario
from engine.random_rules import random_rules
from engine.reference import Grid, Truth
from ratherthan import Explainer
from ratherthan.rules.extents import has_room
from ratherthan.rules.row import RowRules

pytestmark = pytest.mark.filterwarnings("ignore:Found unknown categories")

KINDS = ["random forest", "gradient boosting", "native categories", "logistic", "neighbours"]
MIXES = {
    "limits": ["fixed", "direction", "range", "cost", "cost"],
    "tangles": ["link", "link", "forbid", "forbid", "forbid", "direction", "range", "cost"],
}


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
        assert advice.at_least == advice.contrasts[0].effort
        assert advice.at_least == pytest.approx(prices[hits].min(), abs=1e-8)


def compare(kind, mix, seed, **shape):
    case, rng = scenario(kind, seed, **shape), generator(seed, kind, mix, "advice")
    rules, laws = random_rules(rng, case, MIXES[mix])
    rules = replace(rules, protected=[key for key in case.data if rng.random() < 0.15])
    explainer = Explainer(case.model, case.data, rules, case.threshold)
    assert explainer.method.name == METHODS[kind], explainer.method.reason
    for row in case.rows[len(shape) :]:
        values = row if isinstance(row, dict) else case.data.iloc[[row]].to_dict("records")[0]
        grid = Grid(case.predict, case.data, values, case.categorical, None, laws)
        foil = pick(rng, [None, *(label for label in case.classes if label != grid.fact)])
        margin = pick(rng, [0, 0, 0.1, 0.2]) if hasattr(case.model, "predict_proba") else 0
        advice = explainer.advise(row, foil, AMPLE, margin=margin)
        if not grid.allowed[grid.own]:
            assert advice.status == "entity_forbidden"
            continue
        hits = Truth(grid, foil).hits & (clears(case, grid, foil, margin) if margin else True)
        for key in rules.protected:
            cells, own = grid.frame[key], grid.axis(key).actual
            hits &= np.reshape(cells.isna() if own is None else cells == own, hits.shape)
        assert margin or advice.method == explainer.method
        # A link may carry a made-up row beyond every domain, and then nothing is proved.
        if advice.exact or has_room(RowRules(explainer.rulebook, explainer.table.row(row))):
            check(advice, grid, hits, efforts(grid, explainer.table))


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
