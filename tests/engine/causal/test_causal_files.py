"""Causal models are stored whole, and ill-formed ones are refused with the variable named."""

import copy
import json
import pickle
import random

import pytest

from engine.causal.random_cases import random_case
from ratherthan import CausalModel, CausalModelError, DataError, RatherThanError, ask
from ratherthan.causal.cases import KINDS

BOOLEAN = [False, True]
# As the first release wrote it. It must open unchanged in every later one.
VERSION_1 = """{
  "version": 1,
  "variables": {
    "größe": {"label": "Size (cm)", "values": [1, 2.5]},
    "is wet": {"values": [false, true]},
    "sold": {"values": ["yes", "no"], "equation": "'no' if `is wet` or größe < 2 else 'yes'"}
  }
}
"""


def test_a_file_is_written_back_as_it_was(tmp_path):
    path = tmp_path / "model.json"
    CausalModel.from_json(VERSION_1).save(path)
    assert path.read_text(encoding="utf-8") == VERSION_1
    model = pickle.loads(pickle.dumps(CausalModel.load(path)))
    assert model.to_dict() == json.loads(VERSION_1)
    assert model.solve({"größe": 2.5, "is wet": False})["sold"] == "yes"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_files_as_windows_saves_them(encoding):
    content = VERSION_1.replace("\n", "\r\n").encode(encoding)
    assert CausalModel.from_json(content).to_json() == VERSION_1


@pytest.mark.parametrize(
    ("entry", "cause"),
    [
        ({"values": BOOLEAN, "equation": "B"}, "'X' depends on itself: 'X' -> 'B' -> 'X'"),
        ({"values": BOOLEAN, "equation": "X"}, "'X' depends on itself"),
        ({"values": BOOLEAN, "equation": "A > Z"}, "equation of 'X': Unknown name 'Z'"),
        ({"values": BOOLEAN, "equation": "T == 'wet'"}, "'X': 'T' has no value 'wet'"),
        ({"values": BOOLEAN, "equation": "A +"}, "equation of 'X': The expression ends early"),
        ({"values": BOOLEAN, "equation": "(" * 999}, "equation of 'X'.* nested more than"),
        ({"values": BOOLEAN, "equation": True}, "'X': An expression must be text"),
        ({"values": [0, 1, 2], "equation": "A + 1"}, "'X' gives 3 when A is 2, but its values"),
        ({"values": [1, 2], "equation": "2 / A"}, "'X' gives no value when A is 0"),
        ({"values": [1], "equation": "A > 0"}, "'X' gives False when A is 0"),
        ({"values": BOOLEAN, "equation": "N * N > 5"}, "'X' combines more than 500,000"),
        ({"values": []}, "'X' needs 'values'"),
        ({"values": "ab"}, "'X' needs 'values'"),
        ({"values": [1, True]}, "'X' lists True twice"),
        ({"values": [float("nan")]}, "'X' lists None"),
        ({"values": [[1]]}, r"'X' lists \[1\]"),
        ({"values": range(10_001)}, "'X' has more than 10,000 values"),
        ({"values": BOOLEAN, "Equation": "A"}, "'X' has the unknown key 'Equation'"),
        ({"values": BOOLEAN, "label": 3}, "label of 'X' must be text"),
        ([0, 1], "'X' must be an object"),
    ],
)
def test_refusals_name_the_variable(entry, cause):
    variables = {
        "A": {"values": [0, 1, 2]},
        "N": {"values": range(1000)},
        "T": {"values": ["dry", "damp"]},
        "X": entry,
        "B": {"values": BOOLEAN, "equation": "X == 1"},
    }
    with pytest.raises(CausalModelError, match=cause) as refusal:
        CausalModel.from_dict({"variables": variables})
    assert refusal.value.variable == "X"


def test_values_that_an_equation_cannot_reach_need_no_place_in_its_domain():
    variables = {"A": {"values": [0, 1, 2]}, "X": {"values": [0, 1, 2]}}
    variables["X"]["equation"] = "2 / A if A > 0 else A - A"
    assert CausalModel.from_dict({"variables": variables}).solve({"A": 2}) == {"A": 2, "X": 1}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "not JSON"),
        ('{"variables": {"A": {"values": [1],}}}', "not JSON.*line 1 column 3"),
        ("[" * 100_000, "nested too deeply"),
        (" " * 10_000_001, "larger than 10 MB"),
        ('{"variables": {"A": {"values": [1]}, "A": {"values": [2]}}}', "gives 'A' twice"),
        ('{"version": 2, "variables": {}}', "version 2; this release reads version 1"),
        ('{"variables": {}}', "needs 'variables'"),
        ('{"model": {}}', "unknown key 'model'"),
        ("[]", "is an object with 'variables'"),
    ],
    ids=lambda value: value[:20],
)
def test_unreadable_files(content, cause):
    with pytest.raises(RatherThanError, match=cause):
        CausalModel.from_json(content)


def test_missing_files_and_folders(tmp_path):
    with pytest.raises(DataError, match=r"Cannot read .*absent\.json"):
        CausalModel.load(tmp_path / "absent.json")
    with pytest.raises(DataError, match="Cannot write"):
        CausalModel.from_json(VERSION_1).save(tmp_path / "absent" / "model.json")


ODD = [None, True, 0, -1, 0.5, 10**30, float("inf"), "", "A", "not A", "a", "\ud800", "1 / 0"]
ODD += [[], {}, [[]], [None], ["A"], ["A", "A"], [0, "a", 0.5], {"A": 1}, {"values": [1]}, *KINDS]


def damage(rng, node):
    """Extend, replace, drop or respell one part, anywhere in a nest of lists and objects."""
    key = rng.choice(list(node) if isinstance(node, dict) else range(len(node)))
    part, draw = node[key], rng.random()
    if isinstance(part, list) and draw < 0.5:
        part.append(rng.choice([-1, 0.25, 3, "z"]))
    elif part and isinstance(part, dict | list) and draw < 0.85:
        damage(rng, part)
    elif part and isinstance(part, str) and draw < 0.5:
        at = rng.randrange(len(part))
        node[key] = part[:at] + rng.choice(["", *"AB01'(-/ "]) + part[at + 1 :]
    elif rng.random() < 0.2:
        del node[key]
    else:
        node[key] = copy.deepcopy(
            rng.choice([*ODD, *(node.values() if isinstance(node, dict) else node)])
        )


@pytest.mark.seeds(2)
def test_damaged_cases_are_answered_or_refused(seed):
    rng, outcomes = random.Random(seed), set()
    for _ in range(150):
        case = copy.deepcopy(random_case(rng, rng.choice(KINDS)))
        case["question"] = rng.choice(
            [case["question"]] * 9
            + [{"kind": "classifier_scores", "fact": case["question"]["fact"]}]
        )
        damage(rng, rng.choice([case, case["model"]["variables"]]))
        try:
            outcomes.add(ask(case)["status"])
        except RatherThanError:
            outcomes.add("refused")
            continue
        model = CausalModel.from_dict(case["model"])
        assert CausalModel.from_json(model.to_json().encode()).to_dict() == model.to_dict()
    assert {"ok", "refused"} <= outcomes


def test_a_name_is_kept_by_the_file_and_by_an_intervention():
    plain = CausalModel.from_json(VERSION_1)
    model = CausalModel.from_json(plain.named('The "größe" model').to_json())
    assert (plain.name, model.intervene({"sold": "no"}).name) == ("", 'The "größe" model')
    assert model.named("").to_json() == VERSION_1
    with pytest.raises(CausalModelError, match="name must be text"):
        CausalModel.from_dict(model.to_dict() | {"name": 3})
