"""Questions about causal models: their words, their refusals, their size and their budget."""

import random
from fractions import Fraction

import pytest

from benchmarks.causal_models import FAMILIES
from engine.causal import reference
from engine.causal.test_cases import CASES
from ratherthan import CausalModel, QuestionError, ask
from ratherthan.causal.cases import KINDS, answer
from ratherthan.causal.solvers import minimal_sets

BOOLEAN = [False, True]
ROCKS = CausalModel.from_dict(CASES["outside-rocks-both-throw"]["model"])
BOTH = {"ST": True, "BT": True}


def test_formulas_and_interventions():
    assert ROCKS.holds("BS and not BH", BOTH)
    assert ROCKS.holds("BH", BOTH, {"ST": False})
    assert not ROCKS.holds("BS", BOTH, {"ST": False, "BH": False})
    assert ROCKS.intervene({"ST": 0}).solve({"BT": 1}) == ROCKS.solve(BOTH, {"ST": False})


def test_a_witness_tells_changed_held_and_downstream_variables_apart():
    result = ROCKS.actual_causes(BOTH, "BS", among=ROCKS.inputs)
    (cause,) = result.answers
    flip = cause.witness
    assert (flip.instead, flip.held) == ({"ST": False}, {"BH": False})
    assert flip.downstream == {"SH": False, "BS": False}
    assert result.sentence(cause) == (
        "Because ST is true. If ST were false, with BH held at false, it would not be so."
    )


@pytest.mark.parametrize(
    ("name", "sentence"),
    [
        (
            "miller-6.6-as-stated",
            "It is not so that A1 is true and A2 is false: in fact A1 is true",
        ),
        ("edge-foil-true", "It is already so that O is not “Fly”: in fact O is “Bee”."),
        ("miller-5.5-with-model-3.2", "In the other situation it is not so that O is “Bee”"),
        ("edge-knows-false", "The listener cannot know that L is 8: in fact L is 7."),
        ("edge-no-cause", "Nothing is a cause"),
        ("edge-foil-infeasible", "No change to the other variables would make it so that O is 2"),
        ("edge-no-difference", "No cause that the two situations share differs"),
        ("miller-6.8-nothing-new", "There is nothing new to say"),
        ("miller-5.6-same-outcome", "The two models work out R differently."),
        ("miller-6.8-unknown-precondition", "Whenever P2 is false, A2 is false."),
        ("miller-5.5-annotation-fallback", "Because A is “Bee” there."),
    ],
)
def test_headlines(name, sentence):
    assert answer(CASES[name]).headline().startswith(sentence)


def test_nothing_new_offers_the_causes():
    assert "Because P2 is false rather than true." in str(answer(CASES["miller-6.8-nothing-new"]))


def test_names_and_values_stay_text():
    name, value = "<b>a</b>). #script (python) `", '"). b :- $x$'
    quoted = "`" + name.replace("`", "``") + "`"
    variables = {name: {"values": [value, "x"], "label": "<img src=x>"}}
    variables["out"] = {"values": BOOLEAN, "equation": f"{quoted} == {value!r}"}
    result = CausalModel.from_dict({"variables": variables}).actual_causes({name: value}, "out")
    assert [cause.actual for cause in result.answers] == [{name: value}]
    assert "<img" not in result._repr_html_()


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"context": {"ST": True}}, "no value for the input 'BT'"),
        ({"context": {**BOTH, "SH": True}}, "sets 'SH', which its equation decides"),
        ({"context": {**BOTH, "XT": True}}, "no variable 'XT'"),
        ({"context": {"ST": True, "BT": "yes"}}, r"'BT' has no value 'yes'.*\[False, True\]"),
        ({"fact": "BS == 2"}, "'BS' has no value 2"),
        ({"fact": "bs"}, "The fact: Unknown name 'bs': did you mean BS"),
        ({"knows": "ST ="}, "The knows: Unexpected '='"),
        ({"unknown_equations": "BS"}, "Give a list of variables"),
        ({"unknown_equations": ["ST"]}, "'ST' is an input"),
        ({"budget": 0}, "budget must be a positive"),
    ],
)
def test_bad_questions_are_refused(change, cause):
    with pytest.raises(QuestionError, match=cause):
        ROCKS.explanations(**{"context": BOTH, "fact": "BS", **change})


@pytest.mark.seeds(3)
def test_weighted_votes_in_districts_match_brute_force(seed, monkeypatch):
    monkeypatch.setattr(minimal_sets, "_WIDE_SUM", 1)
    rng = random.Random(seed)
    variables = {name: {"values": rng.choice([BOOLEAN] * 3 + [[-1, 0, 1]])} for name in "ABCDEF"}
    context = {name: rng.choice([1, 1, 0]) for name in variables}
    for name, voters in (("X", "ABC"), ("Y", rng.choice(["DEF", "CDE"])), ("Z", "XYF")):
        total = " + ".join(f"{rng.choice([1, 1, 1, 2, -1])} * {voter}" for voter in voters)
        variables[name] = {"values": BOOLEAN, "equation": f"{total} >= {rng.choice([1, 1.5, 2])}"}
    spec = {"variables": variables}
    world = CausalModel.from_dict(spec).solve(context)
    for kind in ("actual_causes", "responsibility"):
        question = {"kind": kind, "fact": f"Z == {world['Z']}"}
        case = {"model": spec, "context": context, "question": question}
        assert ask(case) == reference.expected(case)


def test_a_landslide_is_proved():
    voters = [f"v{i}" for i in range(101)]
    variables = {name: {"values": BOOLEAN} for name in voters}
    variables["won"] = {"values": BOOLEAN, "equation": " + ".join(voters) + " > 50"}
    context = {name: at < 80 for at, name in enumerate(voters)}
    result = CausalModel.from_dict({"variables": variables}).responsibility(
        context, "won", budget=30
    )
    assert result.exact
    assert [score.degree for score in result.answers] == [Fraction(1, 30)] * 80 + [0] * 21


def test_a_smallest_cause_among_a_thousand_inputs():
    spec, context = FAMILIES["layered_tree"](2047)
    model = CausalModel.from_dict(spec)
    result = model.actual_causes(context, "n0", among=model.inputs, limit=1, budget=60)
    assert (len(result.answers[0].actual), result.proved_to) == (32, 31)
    assert not result.answers[0].witness.world["n0"]
    assert (result.exact, result.out_of_time) == (False, False)
    assert result.assurance().startswith("The limit was reached. Each answer is proved, and none")


@pytest.mark.parametrize("budget", [1e-9, 0.05])
@pytest.mark.parametrize("kind", KINDS)
def test_a_search_that_is_cut_short_claims_nothing_unproved(kind, budget):
    """The causes here are far too many to list."""
    spec, context = FAMILIES["layered_tree"](511)
    case = {"model": spec, "context": context, "question": {"kind": kind, "fact": "n0"}}
    if kind.startswith(("counterfactual", "presupposed")):
        case["question"]["foil"] = "not n0"
    if kind.startswith("bifactual"):
        case["other_context"] = dict.fromkeys(context, False)
        case["question"]["surrogate"] = "not n0"
    result = answer(case, budget)
    assert (result.exact, result.out_of_time) == (False, True)
    assert result.status == "undecided" or (result.status == "ok" and budget > 1e-9)
    assert result.assurance().startswith(("Undecided", "The time ran out"))
    assert result.assurance() in str(result)
    assert ask(case, 1e-9)["exact"] is False
