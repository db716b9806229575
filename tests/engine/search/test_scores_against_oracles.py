"""Questions about a score pass both oracles, on its line too. `--seeds 100:200` tries others."""

from dataclasses import replace

import numpy as np
import pytest

from engine.oracles import hostile, real_values
from engine.oracles.checks import AMPLE, check_smallest, check_why
from engine.oracles.random_models import generator, scenario
from engine.oracles.reference import Grid, Truth
from engine.oracles.regressors import FAMILIES, refitted, some_line
from engine.oracles.ruled import check_under_rules, provable_rows, with_rules
from ratherthan import Explainer, Rules

pytestmark = [
    pytest.mark.filterwarnings("ignore:Found unknown categories"),
    pytest.mark.filterwarnings("ignore:X does not have valid feature names"),
]


def sums_in_order(kind):
    """Whether the library's own sum is repeated to the last digit, so that a tie can be asked."""
    return "linear" not in kind and kind not in ("catboost", "neighbours")


@pytest.mark.seeds(1)
@pytest.mark.parametrize("kind", FAMILIES)
def test_against_brute_force(kind, seed):
    _, method, like, _ = FAMILIES[kind]
    case, rng = (
        scenario(like, seed, large=seed % 5 == 4 and method != "opaque"),
        generator(kind, seed),
    )
    model = refitted(rng, kind, case.model, case.data)
    explainer = Explainer(model, case.data, weights=case.weights)
    for row in case.rows:
        values = row if isinstance(row, dict) else case.data.iloc[[row]].to_dict("records")[0]
        scores = Grid(model.predict, case.data, values, case.categorical)
        band, sides = some_line(
            rng, model, scores.classes, scores.fact, on_a_score=sums_in_order(kind)
        )
        grid = Grid(sides, case.data, values, case.categorical, case.weights)
        truth, depth = Truth(grid, band), int(rng.integers(1, 4))
        answer = explainer.why(row, band, depth, AMPLE)
        check_why(answer, truth, depth, method)
        check_smallest(explainer.smallest_change(row, band, AMPLE), truth, method)
        assert answer.fact == pytest.approx(scores.fact)
        for contrast in answer.contrasts:
            assert contrast.outcome == pytest.approx(scores.label(contrast.instead))


@pytest.mark.seeds(1)
@pytest.mark.parametrize("flows", [False, True])
@pytest.mark.parametrize("kind", ["xgboost", "linear"])
def test_under_rules_and_graphs(kind, flows, seed):
    _, method, like, _ = FAMILIES[kind]
    case, rng = scenario(like, seed), generator(kind, seed, flows)
    model = refitted(rng, kind, case.model, case.data)
    case = replace(case, model=model, threshold=None, weights=None)
    (explainer, laws), scores = with_rules(rng, case, flows=flows), model.predict(case.data)
    for row, values in provable_rows(case, explainer):
        band, sides = some_line(rng, model, scores, explainer.verdict(row).score, on_a_score=False)
        truth = Truth(Grid(sides, case.data, values, case.categorical, None, laws), band)
        check_under_rules(explainer.why(row, band, 3, AMPLE), truth, method)


@pytest.mark.seeds(1)
@pytest.mark.parametrize("kind", [kind for kind in FAMILIES if kind != "neighbours"])
def test_against_real_values(kind, seed):
    _, method, _, like = FAMILIES[kind]
    (classifier, table, rows), rng = hostile.scenario(like, seed), generator(kind, seed)
    model = refitted(rng, kind, classifier, table)
    explainer = Explainer(
        model, table, Rules(special={"sentinel": []} if "sentinel" in table else {})
    )
    scores = np.ravel(model.predict(table))
    for row in rows[:2]:
        band, sides = some_line(rng, model, scores, scores[row], on_a_score=sums_in_order(kind))
        answers, faults = real_values.faults(explainer.against(band), sides, table, row, rng, AMPLE)
        assert faults == []
        assert [answer.method.name for answer in answers] == [method] * 3
