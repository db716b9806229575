"""Every kind of question agrees with brute force. `--seeds 100:200` tries other models."""

import json
import random

import pytest

from engine.causal import reference
from engine.causal.random_cases import condition, random_case, random_model
from ratherthan import CausalModel, language
from ratherthan.causal.cases import KINDS, answer, ask
from ratherthan.causal.solvers import by_circuit, direct, minimal_sets, witnesses


def as_text(result):
    """Python takes True for 1, and a case must not."""
    return json.dumps(result, sort_keys=True)


@pytest.mark.seeds(2)
@pytest.mark.parametrize("kind", KINDS)
def test_answers_match(kind, seed):
    rng = random.Random(f"{kind} {seed}")
    for _ in range(12):
        case = random_case(rng, kind)
        assert as_text(ask(case)) == as_text(reference.expected(case)), case


@pytest.mark.seeds(1)
@pytest.mark.parametrize(
    ("module", "setting", "value"),
    [
        (witnesses, "_FEW_SETTINGS", 0),
        (by_circuit, "_FEW_TIES", 0),
        (minimal_sets, "_TRIAL_PASSES", -1),
        (minimal_sets, "_SMALLEST_FIRST_SHARE", 0),
        (minimal_sets, "_WIDE_SUM", 1),
    ],
)
def test_the_solver_alone_and_out_of_order_gives_the_same(
    module, setting, value, seed, monkeypatch
):
    monkeypatch.setattr(direct, "MOST_TRACING_STEPS", 0)
    monkeypatch.setattr(direct, "HOLDING_STEPS", -1000)
    monkeypatch.setattr(module, setting, value)
    rng = random.Random(seed)
    for _ in range(30):
        case = random_case(rng, rng.choice(["actual_causes", "counterfactual_causes"]))
        assert as_text(ask(case)) == as_text(reference.expected(case)), case


def network(rng, size):
    """Gates whose paths part and meet again, so that many witnesses hold something."""
    names = rng.sample([f"n{number}" for number in range(size)], size)
    variables = {name: {"values": [False, True]} for name in names}
    for at, name in enumerate(names[2:], 2):
        one, other = (rng.choice(["", "not "]) + each for each in rng.sample(names[:at][-4:], 2))
        variables[name]["equation"] = f"{one} {rng.choice(['and', 'or'])} {other}"
    model = CausalModel.from_dict({"variables": variables})
    context = {name: rng.random() < 0.5 for name in names[:2]}
    return model, context, f"{names[-1]} == {model.solve(context)[names[-1]]}"


@pytest.mark.seeds(1)
def test_the_solver_agrees_on_larger_models_wherever_it_takes_over(seed, monkeypatch):
    rng = random.Random(seed)
    for _ in range(15):
        model, context, fact = network(rng, rng.randint(8, 20))
        expected = model.actual_causes(context, fact)
        with monkeypatch.context() as patch:
            patch.setattr(direct, "MOST_TRACING_STEPS", rng.randrange(12))
            patch.setattr(direct, "HOLDING_STEPS", -1000)
            assert model.actual_causes(context, fact).to_dict() == expected.to_dict()


@pytest.mark.seeds(1)
def test_bounds_hold_when_the_smallest_are_given_up(seed, monkeypatch):
    rng = random.Random(seed)
    for _ in range(30):
        case = random_case(rng, "responsibility")
        truth = {score.variable: score.degree for score in answer(case).answers}
        with monkeypatch.context() as patch:
            patch.setattr(minimal_sets, "_SMALLEST_FIRST_SHARE", 0)
            patch.setattr(direct, "MOST_TRACING_STEPS", 0)
            for score in answer(case).answers:
                assert score.degree <= truth[score.variable] <= score.at_most, case


@pytest.mark.seeds(1)
@pytest.mark.parametrize("kind", ["actual_causes", "counterfactual_causes"])
def test_witnesses_show_their_worlds_and_limits_keep_the_smallest(kind, seed):
    rng = random.Random(f"{kind} {seed}")
    for _ in range(25):
        case = random_case(rng, kind)
        result, model = answer(case), reference.Model(case["model"])
        sizes = [len(item.names) for item in result.answers]
        assert sizes == sorted(sizes)
        for item in result.answers:
            flip = item.witness
            assert flip.world == model.solve({**case["context"], **flip.instead, **flip.held})
            assert not language.holds(result.question.fact, flip.world)
        case["question"]["limit"] = 2
        first = answer(case)
        assert [len(item.names) for item in first.answers] == sizes[:2]
        assert sum(size <= first.proved_to for size in sizes) <= len(first.answers)


@pytest.mark.seeds(1)
def test_the_nearest_context_changes_the_fewest_inputs(seed):
    rng, statuses = random.Random(seed), set()
    for _ in range(60):
        spec = random_model(rng)
        model, plain = CausalModel.from_dict(spec), reference.Model(spec)
        contexts, statement = plain.settings(model.inputs), condition(rng, plain.values, 1)
        start = rng.choice(contexts)
        working = [each for each in contexts if reference.value(statement, plain.solve(each))]
        found = model.find_context(statement, start)
        statuses.add(found.status)
        assert found.status == ("ok" if working else "impossible")
        if working:
            fewest = min(sum(each[name] != start[name] for name in start) for each in working)
            assert found.context in working
            assert (found.context, len(found.changes)) == (start | found.changes, fewest)
    assert statuses == {"ok", "impossible"}
    assert model.find_context(statement, start, budget=1e-9).status == "undecided"
