"""Other libraries' models agree with both oracles. `--seeds 100:200` tries more."""

from types import SimpleNamespace

import pytest

from engine.oracles import read_models, real_values
from engine.oracles.checks import AMPLE, check_smallest, check_why
from engine.oracles.random_graphs import random_graph
from engine.oracles.random_models import generator, pick
from engine.oracles.read_models import FAMILIES, SCORING
from engine.oracles.reference import Grid, Truth
from engine.oracles.reference_compare import plain_row
from engine.oracles.regressors import some_line
from engine.questions import test_advice_against_brute_force as advice
from engine.questions import test_compare_against_brute_force as compare
from engine.rules import test_graphs_against_brute_force as graphs
from engine.search.test_against_real_values import without_codes
from ratherthan import Explainer
from ratherthan.questions import recheck
from ratherthan.search.graph import search

pytestmark = [pytest.mark.filterwarnings("ignore"), pytest.mark.slow]


@pytest.fixture(autouse=True)
def no_second_try(monkeypatch):
    """A wrong answer must not be hidden by asking again, nor a score by giving up."""
    monkeypatch.setattr(recheck, "DisagreementError", AssertionError)
    monkeypatch.setattr(search, "WORK_TO_SETTLE", 1 << 50)


class UnderAGraph(graphs.Asked):
    def __init__(self, case, rng):
        explainer, self.laws = random_graph(rng, case, pick(rng, list(graphs.MIXES.values())))
        self.ask(case, explainer, self.laws, rng)


@pytest.mark.seeds(1)
@pytest.mark.parametrize("kind", FAMILIES)
def test_every_question_against_brute_force(kind, seed):
    case, method, rng = read_models.scenario(kind, seed), FAMILIES[kind][1], generator(kind, seed)
    explainer = Explainer(case.model, case.data, threshold=case.threshold)
    assert explainer.method.name == method, explainer.method.reason
    for row in case.rows[1:]:
        grid = compare.grid_of(case, row)
        truth = Truth(grid, pick(rng, [None, *(c for c in case.classes if c != grid.fact)]))
        check_why(explainer.why(row, truth.foil, 3, AMPLE), truth, 3, method)
        check_smallest(explainer.smallest_change(row, truth.foil, AMPLE), truth, method)
    plans = explainer.advise(row, truth.foil, AMPLE, sturdy=False)
    advice.check(plans, grid, truth.hits, advice.efforts(grid, explainer.table))
    for other in explainer.nearest(row, count=30)[-1:]:
        compare.check_sets(case, explainer.compare(row, other.row, budget=AMPLE), row, other.row)
    audited = explainer.audit(rows=case.rows[:2], n_jobs=1)
    assert audited["exact"].all()

    if (seed + len(kind)) % 3 == 0:  # the slowest part, so each seed takes a third of the kinds
        asked = UnderAGraph(case, rng)
        assert asked.explainer.method.name == method
        graphs.check_answers(asked)


@pytest.mark.seeds(1)
@pytest.mark.parametrize("kind", FAMILIES)
def test_no_proof_is_false_on_real_values(kind, seed, monkeypatch):
    monkeypatch.undo()  # a sum in float32 may round either way, and is then asked again
    model, table, rows = read_models.hostile_scenario(kind, seed)
    explainer = Explainer(model, table, without_codes(table))
    assert explainer.method.name == FAMILIES[kind][1], explainer.method.reason
    for row in rows[seed % 2 :][:1]:
        rng = generator(kind, seed, row)
        answers, faults = real_values.faults(explainer, model.predict, table, row, rng, AMPLE)
        assert faults == []
        assert {answer.method.name for answer in answers} == {FAMILIES[kind][1]}


@pytest.mark.seeds(1)
@pytest.mark.parametrize("kind", SCORING)
def test_scores_against_both_oracles(kind, seed, monkeypatch):
    case, method, rng = read_models.scenario(kind, seed), SCORING[kind][1], generator(kind, seed)

    def line_for(model, scores, own):
        called = SimpleNamespace(predict=getattr(model, "predict", model))
        # Trees are added up in the library's own order, so a tie with the line can be asked.
        return some_line(rng, called, scores, own, on_a_score=method == "trees")

    explainer, predict = (
        Explainer(case.model, case.data),
        getattr(case.model, "predict", case.model),
    )
    for row in case.rows[1:]:
        values = plain_row(case.data, row)
        scores = Grid(predict, case.data, values, case.categorical)
        band, sides = line_for(case.model, scores.classes, scores.fact)
        truth = Truth(Grid(sides, case.data, values, case.categorical), band)
        check_why(explainer.why(row, band, 3, AMPLE), truth, 3, method)

    monkeypatch.undo()
    model, table, (row, *_) = read_models.hostile_scenario(kind, seed)
    scores = getattr(model, "predict", model)(table)
    band, sides = line_for(model, scores, scores[row])
    explainer = Explainer(model, table, without_codes(table)).against(band)
    answers, faults = real_values.faults(explainer, sides, table, row, rng, AMPLE)
    assert faults == []
    assert {answer.method.name for answer in answers} == {method}, answers[0].method.reason
