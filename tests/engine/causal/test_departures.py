"""Each counterexample in docs/causal-models.md, under the name that the page gives it."""

import re
from functools import cache
from itertools import combinations, product
from pathlib import Path

from ratherthan import CausalModel, ask
from ratherthan_datasets.causal_models import MODELS

DOCS = Path(__file__).parents[3] / "docs"
BEE = {"L": 6, "S": True, "E": 5, "C": True, "W": 4}
LAME = {"L": 7, "S": False, "E": 8, "C": False, "W": 0}
BLANK = LAME | {"A": "Unknown"}
IS_BEE, IS_FLY, UNKNOWN, SPIDER = (f"O == {o!r}" for o in ("Bee", "Fly", "Unknown", "Spider"))
GLIMPSE = "E == 8 and not S"
SEES_ALL_BUT_CONDITIONS = "G2 and not G1 and not G3 and A3 and not A1 and not A2"

gallery = cache(lambda key: CausalModel.from_dict(MODELS[key].spec))


def small(equation, outcomes=(0, 1), a=(0, 1)):
    inputs = {"A": {"values": a}, "B": {"values": (0, 1)}}
    outcome = {"O": {"values": outcomes, "equation": equation}}
    return CausalModel.from_dict({"variables": inputs | outcome})


def plan(*true):
    return {name: name in true for name in ("G1", "G2", "G3", "P1", "P2")}


def cited(answer):
    return [dict(item.actual) for item in answer.answers]


def failed(check):
    assert check.exact
    return [name for name, clause in check.clauses.items() if not clause.holds]


def test_self_cause():
    model = gallery("arthropods")
    assert model.check_claim(BEE, IS_BEE, {"O": "Bee"}).holds
    assert model.check_claim(BEE, IS_BEE, {"O": "Bee"}, instead={"O": "Fly"}, foil=IS_FLY).holds
    assert {"O": "Bee"} not in cited(model.actual_causes(BEE, IS_BEE))


def test_needless_change():
    model = small("2 if B == 1 and A != 1 else 0 if A == 0 else 1", (0, 1, 2), a=(0, 1, 2))
    asked = {"context": {"A": 0, "B": 0}, "fact": "O == 0", "foil": "O == 2"}
    assert model.check_claim(**asked, claim={"A": 0}, instead={"A": 2}).holds
    assert [item.instead for item in model.counterfactual_causes(**asked).answers] == [{"B": 1}]


def test_forced_outcome():
    model = small("A", (0, 1, 2))
    asked = {"context": {"A": 0, "B": 0}, "fact": "O == 0", "foil": "O == 2"}
    assert model.check_claim(**asked, claim={"O": 0}, instead={"O": 2}).holds
    assert model.counterfactual_causes(**asked).status == "foil_infeasible"


def test_half_a_fly():
    model = gallery("arthropods")
    for name, new in (("S", False), ("W", 2)):
        pair = {"claim": {name: BEE[name]}, "instead": {name: new}}
        assert model.check_claim(BEE, IS_BEE, **pair, foil=IS_FLY).holds
        assert not model.holds(IS_FLY, BEE, {name: new})
    assert cited(model.counterfactual_causes(BEE, IS_BEE, IS_FLY)) == [{"S": True, "W": 4}]


def test_equal_models():
    model, twin = gallery("arthropods"), CausalModel.from_dict(MODELS["arthropods"].spec)
    asked = (BEE, IS_BEE, BEE | {"S": False, "W": 2}, IS_FLY)
    both = model.bifactual_causes(*asked, other_model=twin)
    assert (both.equations, both.other_equations) == ((), ())
    assert cited(both) == cited(model.bifactual_causes(*asked)) == [{"S": True}, {"W": 4}]


def test_not_sufficient_everywhere():
    model = gallery("arthropods")
    check = model.check_claim(LAME, UNKNOWN, {"L": 7}, knows=GLIMPSE)
    assert failed(check) == ["EX2"]
    assert all(model.holds(UNKNOWN, LAME | {"W": 4, "L": legs}) for legs in (5, 6, 7, 8))
    assert cited(model.explanations(LAME, UNKNOWN, knows=GLIMPSE)) == [{"L": 7}]


def test_everything_must_be_cited():
    model = gallery("arthropods")
    asked = {"context": LAME, "fact": UNKNOWN, "foil": SPIDER, "knows": GLIMPSE}
    assert failed(model.check_claim(**asked, claim={"L": 7}, instead={"L": 8})) == ["CE2"]
    odd = {"L": 8, "S": True, "E": 2, "C": True, "W": 2, "O": "Spider"}
    assert model.check_claim(**asked, claim=LAME | {"O": "Unknown"}, instead=odd).holds
    assert cited(model.counterfactual_explanations(**asked)) == [{"L": 7}]


def test_doubt_on_one_side():
    model = gallery("arthropods")
    asked = {"context": LAME, "fact": UNKNOWN, "other_context": LAME | {"L": 8}}
    asked |= {"surrogate": SPIDER, "knows": "True"}
    assert failed(model.check_claim(**asked, claim={"L": 7}, instead={"L": 8})) == ["BE2", "BE4"]
    assert cited(model.bifactual_explanations(**asked)) == [{"L": 7}]
    asked = {"context": plan("G3", "P1"), "fact": "A1", "other_context": plan("G3", "P2")}
    asked |= {"surrogate": "A2", "knows": "True"}
    pair = {"claim": {"P1": True, "P2": False}, "instead": {"P1": False, "P2": True}}
    assert "BE2" in failed(gallery("planner").check_claim(**asked, **pair))
    found = gallery("planner").bifactual_explanations(**asked)
    assert cited(found) == [{"P1": True}, {"P2": False}]


def test_rules_alone():
    model, knows = gallery("annotated"), " and ".join(f"{n} == {v!r}" for n, v in BLANK.items())
    assert "EX4" in failed(model.check_claim(BLANK, "V == 'Pass'", {"L": 7}, knows=knows))
    found = model.counterfactual_explanations(
        BLANK, "V == 'Pass'", "V == 'Fail'", knows=knows, unknown_equations=["V"]
    )
    assert (found.status, found.answers) == ("ok", ())
    assert [rule.condition for rule in found.rules] in (
        [{"A": "Unknown"}, {"O": "Unknown"}],
        [{"O": "Unknown"}, {"A": "Unknown"}],
    )


def test_five_eyes():
    assert gallery("arthropods").check_claim(BEE, IS_BEE, {"E": 5}).holds


def test_annotation_cannot_reach_the_output():
    short = BEE | {"L": 5}
    asked = (short, UNKNOWN, short | {"A": "Bee"}, IS_BEE)
    compare = gallery("arthropods").bifactual_causes
    assert compare(*asked, other_model=gallery("annotated")).status == "surrogate_false"
    found = compare(*asked, other_model=gallery("fallback"))
    assert ([item.other for item in found.answers], found.equations) == ([{"A": "Bee"}], ("O",))


def test_knowing_the_annotation():
    def told(knows):
        asked = (BLANK, "V == 'Pass'")
        return cited(gallery("annotated").explanations(*asked, knows=f"{GLIMPSE} and {knows}"))

    assert told("A == 'Unknown'") == [{"L": 7}, {"O": "Unknown"}]
    assert told(UNKNOWN) == [{"A": "Unknown"}]


def test_agreement_passes():
    model = gallery("annotated")
    assert model.holds("V == 'Pass'", BLANK, {"L": 8, "A": "Spider"})
    assert model.holds("V == 'Pass'", BLANK, {"O": "Bee", "A": "Bee"})
    found = model.counterfactual_causes(BLANK, "V == 'Pass'", "V == 'Fail'").answers
    assert {item.witness.world["A"] == item.witness.world["O"] for item in found} == {False}


def test_goal_three():
    model, asked = gallery("planner"), ("A1 and not A2", "not A1 and A2")
    assert model.counterfactual_causes(plan("G1", "G3", "P1", "P2"), *asked).status == "fact_false"
    found = cited(model.counterfactual_causes(plan("G1", "P1", "P2"), *asked))
    assert {"G1": True, "G2": False} in found
    assert len(found) > 1


def test_one_condition_stays_open():
    model = gallery("planner")
    conditions = [(), ("P1",), ("P2",), ("P1", "P2")]
    allowed = [c for c in conditions if model.holds(SEES_ALL_BUT_CONDITIONS, plan("G2", *c))]
    assert allowed == [(), ("P1",)]
    asked = {"context": plan("G2"), "fact": "A3", "foil": "A2", "knows": SEES_ALL_BUT_CONDITIONS}
    assert model.counterfactual_explanations(**asked).status == "nothing_new"
    (rule,) = model.counterfactual_explanations(**asked, unknown_equations=["A2"]).rules
    assert (rule.condition, rule.outcome) == ({"P2": False}, {"A2": False})


def test_theorem_1():
    model, context = small("A != B"), {"A": 0, "B": 0}
    for name in "AB":
        assert model.check_claim(
            context, "A == B", {name: 0}, instead={name: 1}, foil="A != B"
        ).holds
    assert model.holds("A == B", context, {"A": 1, "B": 1})
    found = model.counterfactual_causes(context, "O == 0", "O == 1").answers
    assert [model.holds("O == 1", context, item.instead) for item in found] == [True, True]


def test_theorem_2():
    model, there = small("2 if B == 0 else 1 - A", (0, 1, 2)), {"A": 0, "B": 0}
    assert cited(model.bifactual_causes({"A": 1, "B": 1}, "O == 0", there, "O == 2")) == [{"B": 1}]
    assert model.solve(there, {"B": 1})["O"] == 1


def test_theorem_3():
    first, second, here = small("A"), small("B"), {"A": 1, "B": 1}
    found = first.bifactual_causes(here, "O == 1", {"A": 0, "B": 0}, "O == 0", other_model=second)
    assert (found.answers, found.other_equations) == ((), ("O",))
    assert second.solve(here)["O"] == 1


def test_theorems_4_and_5():
    model, both, new = gallery("arthropods"), {"S": True, "W": 4}, {"S": False, "W": 2}
    assert cited(model.presupposed_causes(BEE, IS_BEE, IS_FLY)) == [both]
    assert "CC1" in failed(model.check_claim(BEE, IS_BEE, both, instead=new, foil=IS_FLY))
    fly = {"other_context": BEE | new, "surrogate": IS_FLY}
    assert "BC1" in failed(model.check_claim(BEE, IS_BEE, both, instead=new, **fly))


def test_theorems_6_and_7():
    model, asked = small("A"), {"context": {"A": 0, "B": 0}, "fact": "O == 0", "knows": "True"}
    pair = {"claim": dict.fromkeys("ABO", 0), "instead": dict.fromkeys("ABO", 1)}
    assert model.check_claim(**asked, **pair, foil="O == 1").holds
    assert model.check_claim(**asked, **pair, other_context={"A": 1, "B": 1}, surrogate="O").holds
    # The alternative definitions start from part of a plain explanation, and there is none.
    for names in (names for size in (1, 2, 3) for names in combinations("ABO", size)):
        for values in product((0, 1), repeat=len(names)):
            claim = dict(zip(names, values, strict=True))
            assert model.check_claim(**asked, claim=claim).holds is False


def test_the_page_names_every_test_above_and_no_other():
    named = re.findall(r"`(test_\w+)`", (DOCS / "causal-models.md").read_text(encoding="utf-8"))
    written = [name for name in globals() if name.startswith("test_")]
    assert named == written[:-2]


def test_a_case_can_ask_about_a_claim():
    question = {"kind": "check_claim", "fact": IS_BEE, "claim": {"L": 6}}
    assert ask({"model": MODELS["arthropods"].spec, "context": BEE, "question": question})["holds"]
