"""An exported program has the engine's counterfactuals as its answer sets."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from sklearn.naive_bayes import GaussianNB
from sklearn.tree import DecisionTreeClassifier

from dashboard.commands import run
from engine.rules.test_rules_against_brute_force import MIXES, cases
from ratherthan import Explainer, QuestionError, Rules
from ratherthan.questions.program import classifier, options
from ratherthan_datasets import EXAMPLES

pytestmark = pytest.mark.filterwarnings("ignore:Found unknown categories")

CALM = Rules(forbid=["Outlook == 'rain' and Wind == 'strong'"])
KINDS = ["tree", "histogram boosting", "logistic", "neighbours"]


def tennis(model="tree", rules=None):
    return EXAMPLES["tennis"].explainer(EXAMPLES["tennis"].train(model)).with_rules(rules)


def changes(program, text=None, **settings):
    found = program.solve(text, limit=100_000, budget=600, **settings)
    assert found.complete
    return [answer.changes for answer in found.answers]


def askable(kind, mix, seed, large=False):
    for explainer, row, truth, _ in cases(kind, mix, seed, large):
        if truth.grid.allowed[truth.grid.own]:
            yield explainer.program(row, truth.foil), truth


@pytest.mark.seeds(1)
@pytest.mark.parametrize("mix", MIXES)
@pytest.mark.parametrize("kind", KINDS)
def test_the_answer_sets_are_all_the_counterfactuals(kind, mix, seed):
    for program, truth in askable(kind, mix, seed):
        grid = truth.grid
        points = [grid.point(each) for each in changes(program, minimum=False)]
        assert sorted(points) == list(map(tuple, np.argwhere(truth.hits).tolist()))
        fewest = truth.hits & (grid.distance == grid.distance[truth.hits].min(initial=99))
        assert len(changes(program)) == fewest.sum()


@pytest.mark.seeds(2)
def test_one_value_of_each_stretch_keeps_the_smallest_sets(seed, monkeypatch):
    monkeypatch.setattr(options, "MOST_VALUES", 2)
    for program, truth in askable("random forest", "limits", seed, large=True):
        found = changes(program)
        assert not program.thinned
        assert all(truth.hits[truth.grid.point(each)] for each in found)
        size = min(map(len, truth.minimal_sets), default=0)
        smallest = {frozenset(each) for each in truth.minimal_sets if len(each) == size}
        assert set(map(frozenset, found)) == smallest


@pytest.mark.parametrize("model", ["tree", "rule"])
def test_tennis_with_and_without_the_slides_constraint(model):
    humid, stormy = {"Humidity": "high"}, {"Outlook": "rain", "Wind": "strong"}
    program, calm = tennis(model).program(3), tennis(model, CALM).program(3)
    assert program.is_external == (model == "rule")
    assert changes(program) == changes(calm) == [humid]
    assert stormy in changes(program, minimum=False)
    assert changes(calm, minimum=False) == [humid, humid | {"Wind": "strong"}]
    assert ':- value("Outlook", "rain"), value("Wind", "strong").' in calm.text
    assert changes(program, program.text + ':- changed("Humidity").') == [stormy]


def test_a_saved_program_runs_in_clingo_alone(tmp_path):
    tennis().program(3).save(tmp_path / "day.lp")
    command = [sys.executable, "-m", "clingo", tmp_path / "day.lp", "0", "--opt-mode=optN"]
    done = subprocess.run([*command, "--quiet=1"], capture_output=True, text=True, check=False)
    assert done.stderr == ""
    assert done.stdout.count("change(") == done.stdout.count('change("Humidity","high")') == 1


def test_naive_bayes_is_written_out_and_says_which_columns_are_thinned():
    data = pd.DataFrame({"a": np.arange(400) / 4, "b": np.arange(400) % 7})
    explainer = Explainer(GaussianNB().fit(data, data["a"] + 9 * data["b"] > 70), data)
    program = explainer.program(0)
    assert (program.is_external, program.thinned) == (False, ("a",))
    assert "Only some values of a" in program.text
    found = changes(program)
    assert {len(each) for each in found} == {len(explainer.smallest_change(0).contrasts[0].pairs)}
    assert all(explainer.verdict({"a": 0, "b": 0} | each).label for each in found)


def test_a_model_that_whole_numbers_distort_is_called_instead(monkeypatch):
    monkeypatch.setattr(classifier.Points, "labels", lambda _, picks: np.zeros(len(picks), int))
    program = tennis().program(3)
    assert program.is_external
    assert changes(program) == [{"Humidity": "high"}]


def test_users_text_stays_text():
    name, odd = (
        'a").\n:- not b. %*',
        ['x"\\', "y\n#script (python)\x00", "y\\n#script (python)\\x00"],
    )
    data = pd.DataFrame({name: odd})
    rules = Rules(forbid=[f"actual(`b`) == {odd[1]!r}"])
    explainer = Explainer(lambda rows: rows[name], data.assign(b=odd), rules, features=[name])
    found = explainer.program(0).solve().answers
    assert {(each.changes[name], each.label) for each in found} == {(o, o) for o in odd[1:]}


@pytest.mark.parametrize("shown", ["#show change/2.", ""])
def test_an_answer_set_that_the_model_refutes_is_left_out(shown):
    program = tennis().program(3)
    text = program.text.replace("#show change/2.", shown)
    assert changes(program, text) == [{"Humidity": "high"}]
    # The tree's leaf for these values says Yes, and the edit turns every leaf to No.
    found = program.solve(text.replace('label("Yes")', 'label("No")') + ":- n_changes(0).")
    assert [each.changes for each in found.answers] == [{"Humidity": "high"}]
    assert (found.refuted, found.complete) == (3, False)
    assert "the model refutes three others" in str(found)


def test_answer_sets_say_which_columns_were_offered_in_part():
    data = pd.DataFrame({"n": range(1000)})
    found = Explainer(lambda rows: rows["n"] == 501, data).program(0).solve()
    assert (found.answers, found.thinned) == ((), ("n",))
    assert "only some values of n" in str(found)


def test_refusals_name_their_cause():
    with pytest.raises(QuestionError, match="already says Yes"):
        tennis().program(3, "Yes")
    with pytest.raises(QuestionError, match="itself breaks"):
        tennis(rules=CALM).program(8)
    with pytest.raises(QuestionError, match=r"clingo refused the program: .*syntax error"):
        tennis().program(3).solve("changed(")
    with pytest.raises(QuestionError, match="positive number of seconds, not nan"):
        tennis().program(3).solve(budget=float("nan"))
    wide = pd.DataFrame(np.eye(20, dtype=int)).add_prefix("c")
    with pytest.raises(QuestionError, match="Fix columns"):
        Explainer(lambda rows: rows.sum(axis=1) > 1, wide).program(0)
    huge = pd.DataFrame({"t": [0, 10**12]})
    with pytest.raises(QuestionError, match="'t' have more digits"):
        Explainer(DecisionTreeClassifier().fit(huge, [0, 1]), huge).program(0)


def test_the_command_prints_a_program_and_runs_an_edited_copy(tmp_path):
    asked = ["program", "--example", "tennis", "--example-model", "rule", "--row", "3"]
    status, text, _ = run(*asked)
    assert (status, text) == (0, tennis("rule").program(3).text)
    (tmp_path / "day.lp").write_text(text + ':- changed("Humidity").\n', encoding="utf-8")
    status, out, _ = run(*asked, "--solve", str(tmp_path / "day.lp"))
    assert out.splitlines() == [
        'change("Outlook","rain") change("Wind","strong") label("No")',
        "One answer set; the program has no more.",
    ]
    assert run(*asked, "--all")[0] == run(*asked, "--out", tmp_path / "day.lp")[0] == 2
    assert run(*asked, "--out", tmp_path / "new.lp")[:2] == (0, "")
    assert (tmp_path / "new.lp").read_text(encoding="utf-8") == text
