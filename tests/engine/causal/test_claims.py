"""Checking a claim agrees with the printed clauses, tried by brute force."""

import json
import pickle
import random

import pytest

from engine.causal import printed, random_cases
from engine.causal.reference import Model, value
from ratherthan import CausalModel, QuestionError

BOTH = [False, True]
ROCKS = CausalModel.from_dict(
    {
        "variables": {
            "ST": {"values": BOTH},
            "BT": {"values": BOTH},
            "BH": {"values": BOTH, "equation": "BT and not ST"},
            "BS": {"values": BOTH, "equation": "ST or BH"},
        }
    }
)
THROWN = {"ST": True, "BT": True}


def small_model(rng):
    names = rng.sample("ABCDE", rng.randint(3, 4))
    variables = {
        n: {"values": rng.choice(random_cases.DOMAINS)} for n in names[: rng.randint(1, 3)]
    }
    for name in names[len(variables) :]:
        variables[name] = random_cases.computed(rng, variables)
    return {"variables": variables}


def random_claim(rng, kind):
    """A model, the arguments of a check, and what the printed clauses say. Premises may fail."""
    spec = small_model(rng)
    model = Model(spec)
    context, world, fact = random_cases.situation(rng, spec)
    if rng.random() < 0.1:
        fact = random_cases.claim(rng, model, world, rng.random() < 0.5)
    names = rng.sample([*world], rng.choice([1, 1, 1, 2, 2, len(world) - 1, len(world)]))

    def mostly(values):
        return {n: values[n] if rng.random() < 0.93 else rng.choice(model.values[n]) for n in names}

    here, x = printed.at(model, context), mostly(world)
    asked = {"context": context, "fact": fact, "claim": x}
    premise = fact
    if kind in ("CC", "CE"):
        last = [*world][-1]
        foils = [f"{last} != {world[last]!r}", random_cases.claim(rng, model, world, False)]
        foil = rng.choice([*foils * 5, fact])
        y = mostly({n: rng.choice([v for v in model.values[n] if v != x[n]] or [x[n]]) for n in x})
        asked |= {"foil": foil, "instead": y}
        premise = f"({fact}) and not ({foil})"
    if kind in ("BC", "BE"):
        others = [random_cases.situation(rng, spec) for _ in range(3)]
        other, theirs, surrogate = max(others, key=lambda o: sum(o[1][n] != x[n] for n in x))
        y = mostly(theirs)
        asked |= {"other_context": other, "surrogate": surrogate, "instead": y}
    accepts = rng.random() < 0.7

    def listener(key, world, premise):
        asked[key] = rng.choice(["True", random_cases.claim(rng, model, world, True)])
        asked["accepts"] = accepts
        return printed.allowed(model, f"({asked[key]}) and ({premise if accepts else True})")

    known = listener("knows", world, premise) if "E" in kind else None
    expected = {
        "AC": lambda: here.ac(fact, x),
        "CC": lambda: printed.cc(here, fact, foil, x, y),
        "BC": lambda: printed.bc(here, printed.at(model, other), fact, surrogate, x, y),
        "EX": lambda: printed.ex(known, fact, x),
        "CE": lambda: printed.ce(model, known, fact, foil, x, y),
        "BE": lambda: printed.be(
            known, listener("other_knows", theirs, surrogate), fact, surrogate, x, y
        ),
    }[kind]()
    return spec, asked, expected


@pytest.mark.seeds(1)
@pytest.mark.parametrize("kind", ["AC", "CC", "BC", "EX", "CE", "BE"])
def test_every_clause_matches_and_its_evidence_is_real(kind, seed):
    rng = random.Random(f"{kind} {seed}")
    for _ in range(12):
        spec, asked, expected = random_claim(rng, kind)
        check, model = CausalModel.from_dict(spec).check_claim(**asked), Model(spec)
        assert [*check.clauses] == [f"{kind}{at + 1}" for at in range(len(expected))]
        assert [clause.holds for clause in check.clauses.values()] == expected, (spec, asked)
        assert check.holds == all(expected)
        for name, clause in check.clauses.items():
            if flip := clause.witness:
                second = name in ("CC3", "CC5", "BC2", "BC4")
                said = asked.get("foil", asked.get("surrogate")) if second else asked["fact"]
                given = asked["other_context" if second and kind == "BC" else "context"]
                given = given | dict(clause.intervention or {})
                assert value(said, model.solve(given))
                assert not value(said, model.solve(given | flip.instead | flip.held))
            if kind != "BE":
                assert all(value(asked["knows"], model.solve(each)) for each in clause.contexts)
    printed.situation.cache_clear()


def test_a_check_reads_as_sentences_and_travels():
    check = ROCKS.check_claim(THROWN, "BS", THROWN)
    assert check.headline() == "As printed, this is not an actual cause: it fails AC3."
    assert check.clauses["AC3"].rival == ("ST",)
    assert "If ST were false, with BH held at false, it would not be so" in str(check)
    assert check.to_frame()["verdict"].tolist() == ["holds", "holds", "fails"]
    assert json.loads(json.dumps(check.to_dict()))["clauses"][1]["witness"]["held"] == {"BH": False}
    assert pickle.loads(pickle.dumps(check)) == check
    assert ">AC3</td>" in check._repr_html_()


def test_a_clause_that_the_time_leaves_open_says_so():
    check = ROCKS.check_claim(THROWN, "BS", {"ST": True}, budget=1e-9)
    assert [clause.holds for clause in check.clauses.values()] == [True, None, None]
    assert (check.holds, check.exact) == (None, False)
    assert check.headline() == "It is undecided whether this is an actual cause."
    assert check.assurance() == "The time ran out before AC2 and AC3 could be decided."
    assert ROCKS.check_claim(THROWN, "BS", {"ST": False}, budget=1e-9).holds is False


def test_contexts_are_not_enumerated():
    inputs = {f"x{at}": {"values": BOTH} for at in range(60)}
    last = {"all": {"values": BOTH, "equation": " and ".join(inputs)}}
    model = CausalModel.from_dict({"variables": inputs | last})
    context = dict.fromkeys(inputs, True)
    check = model.check_claim(context, "x0 or x1", {"x0": True, "x1": True}, knows="True")
    assert check.holds


@pytest.mark.parametrize(
    ("claim", "options", "cause"),
    [
        ({}, {}, "at least one variable"),
        ({"XX": True}, {}, "no variable 'XX'"),
        ({"ST": 3}, {}, "no value 3"),
        (["ST"], {}, "must map variables to values"),
        ({"ST": True}, {"instead": {"ST": False}}, "needs a foil or a surrogate"),
        ({"ST": True}, {"foil": "not BS"}, "a value to each variable"),
        ({"ST": True}, {"surrogate": "BS"}, "go together"),
        ({"ST": True}, {"other_knows": "BS"}, "needs a surrogate"),
        ({"ST": True}, {"foil": "BH", "surrogate": "BS", "other_context": THROWN}, "not both"),
    ],
)
def test_a_malformed_claim_is_refused(claim, options, cause):
    with pytest.raises(QuestionError, match=cause):
        ROCKS.check_claim(THROWN, "BS", claim, **options)
