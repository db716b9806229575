"""The search by bounds agrees with both oracles. `--seeds 100:200` tries other models."""

import pytest

from engine.models import test_read_against_oracles as read
from engine.oracles import hostile, part_models, read_models, real_values
from engine.oracles.part_models import FAMILIES
from engine.oracles.random_models import generator
from engine.questions import test_advice_against_brute_force as advice
from engine.questions import test_queries_against_brute_force as queries
from engine.rules import test_graphs_against_brute_force as graphs
from engine.rules import test_rules_against_brute_force as rules
from engine.search import test_against_brute_force as plain
from engine.search import test_scores_against_oracles as scores
from engine.search.test_against_real_values import without_codes
from ratherthan import Explainer
from ratherthan.questions import recheck
from ratherthan.search.bounds import search

pytestmark = [pytest.mark.filterwarnings("ignore"), pytest.mark.slow]

KINDS = list(FAMILIES)
# What a search has not proved by then it does not claim, so the checks hold however busy it is.
BUDGET = 0.3


@pytest.fixture
def _models_of_parts():
    with part_models.in_place_of_the_usual():
        yield


@pytest.fixture
def _no_second_try(monkeypatch):
    """A wrong answer must not be hidden by asking again, nor a score by giving up."""
    monkeypatch.setattr(recheck, "DisagreementError", AssertionError)
    monkeypatch.setattr(search, "WORK_TO_SETTLE", 1 << 50)


@pytest.mark.seeds(1)
@pytest.mark.usefixtures("_models_of_parts", "_no_second_try")
class TestAgainstBruteForce:
    @pytest.mark.parametrize("kind", KINDS)
    def test_small_domain(self, kind, seed):
        plain.compare(kind, seed, large=False)

    def test_large_domain(self, seed):
        plain.compare(KINDS[seed % len(KINDS)], seed, large=True)

    @pytest.mark.parametrize("mix", rules.MIXES)
    def test_rules(self, mix, seed):
        rules.compare(KINDS[(seed + 3 * [*rules.MIXES].index(mix)) % len(KINDS)], mix, seed)

    @pytest.mark.parametrize("kind", KINDS)
    def test_graphs_with_rules(self, kind, seed):
        graphs.check_answers(graphs.Asked(seed, kind, [kind]))

    def test_a_follower_of_trees_whose_own_value_has_no_position(self, seed):
        graphs.check_answers(graphs.Asked(5, "soft vote", ["soft vote"]))

    @pytest.mark.parametrize("mix", advice.MIXES)
    def test_advice_and_groups(self, mix, seed, monkeypatch):
        # The oracle measures a margin from 0.5.
        monkeypatch.setattr(part_models, "with_cut_off", lambda _, model, __: model)
        kind = KINDS[(seed + 4 * (mix == "limits")) % len(KINDS)]
        advice.compare(kind, mix, seed)
        advice.compare_groups(kind, mix, seed)

    def test_queries(self, seed):
        asked = graphs.Asked(seed, "query", KINDS)
        queries.check_queries(asked, 4)
        if not asked.is_forbidden:
            queries.check_listings(asked)
            queries.check_twins(asked, 0, asked.grid.names[0])
            for index, name in enumerate(asked.grid.names):
                queries.check_contingencies(asked, index, name)


@pytest.mark.seeds(2)
@pytest.mark.usefixtures("_models_of_parts")
def test_scores_are_bounded_when_the_search_for_them_gives_up(seed, monkeypatch):
    monkeypatch.setattr(search, "WORK_TO_SETTLE", 0)
    monkeypatch.setattr(search, "WORK_TO_BOUND", 40_000)
    for explainer, row, truth, _ in rules.cases("network", "limits", seed):
        for name, score in (explainer.why(row, truth.foil, 3, 600).scores or {}).items():
            true = truth.scores[name]
            assert score.x_resp <= true.x_resp <= score.x_resp_at_most
            assert true.resp <= score.resp_at_most + 1e-9


@pytest.mark.seeds(1)
@pytest.mark.usefixtures("_no_second_try")
@pytest.mark.parametrize("kind", part_models.REGRESSORS)
def test_a_score_against_a_line(kind, seed, monkeypatch):
    family = part_models.REGRESSORS[kind], "bounds", "other linear", "ridge"
    monkeypatch.setitem(scores.FAMILIES, kind, family)
    monkeypatch.setattr(scores, "sums_in_order", lambda _: False)
    scores.test_against_brute_force(kind, seed)


@pytest.mark.seeds(1)
def test_a_network_in_onnx(seed, monkeypatch):
    def exported(rng, *table):
        return read_models.exported(part_models.network(rng), rng, *table)

    monkeypatch.setitem(read_models.FAMILIES, "onnx network", (exported, "bounds"))
    monkeypatch.setattr(search, "WORK_TO_SETTLE", 1 << 50)
    read.test_every_question_against_brute_force("onnx network", seed)
    monkeypatch.setattr(search, "WORK_TO_SETTLE", 0)
    model, table, rows = read_models.hostile_scenario("onnx network", seed)
    explainer, rng = Explainer(model, table, without_codes(table)), generator(seed)
    assert explainer.method.name == "bounds", explainer.method.reason
    assert real_values.faults(explainer, model.predict, table, rows[0], rng, BUDGET)[1] == []


@pytest.mark.seeds(1)
@pytest.mark.usefixtures("_models_of_parts")
@pytest.mark.parametrize("kind", KINDS)
def test_no_proof_is_false_on_real_values(kind, seed):
    model, table, rows = hostile.scenario(kind, seed)
    explainer = Explainer(model, table, without_codes(table))
    assert explainer.method.name == "bounds", explainer.method.reason
    for row in rows[:1]:
        rng = generator(kind, seed, row)
        answers, faults = real_values.faults(explainer, model.predict, table, row, rng, BUDGET)
        assert faults == []
        assert {answer.method.name for answer in answers} == {"bounds"}
