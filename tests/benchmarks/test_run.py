"""The benchmark command runs, and its checks catch wrong answers. No time is judged here."""

import importlib
import json
import sys
from pathlib import Path

import pytest

from ratherthan_datasets import EXAMPLES


@pytest.fixture
def load(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parent)
    return importlib.import_module


def result(seconds=1.0, size=2, *, proved=True, works=True):
    return {"seconds": seconds, "proved": proved, "size": size, "works": works}


def test_it_races_clingo_and_rebuilds_its_report(load, tmp_path, monkeypatch, capsys):
    run, plan, workloads = map(load, ("run", "plan", "workloads"))
    monkeypatch.setattr(run, "in_own_process", lambda function, *given: function(*given))
    monkeypatch.setattr(workloads, "CACHE", tmp_path)
    monkeypatch.setitem(
        workloads.MODELS, "forest", workloads.RandomForestClassifier(3, random_state=0)
    )
    monkeypatch.setitem(plan.WORKLOADS, "penguins/forest", plan.Entry(plan.CLASSES, ("clingo",)))
    EXAMPLES["penguins"].table().to_csv(tmp_path / "penguins.csv", index=False)
    file = tmp_path / "results.json"
    command = f"--data {tmp_path} --results {file} --peers {sys.executable} --quick --only".split()

    assert run.main([*command, "penguins"]) == 0
    report = capsys.readouterr().out
    assert "| penguins/forest |" in report
    assert "all proved sizes agree" in report
    rows = json.loads(file.read_text())["steps"]["penguins/forest"]["rows"].values()
    assert [row["clingo"]["works"] and row["why"]["works"] for row in rows] == [True, True]
    assert run.main(command) == 0
    assert capsys.readouterr().out == report


def test_it_names_a_missing_table(load, tmp_path, capsys):
    with pytest.raises(SystemExit):
        load("run").main(["--data", str(tmp_path)])
    assert "adult.csv is missing" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("peer", "theirs", "fault"),
    [
        ("Veritas", result(), None),
        ("Veritas", result(size=0, proved=False, works=False), None),
        ("DiCE", result(size=1, proved=False, works=False), None),
        ("Veritas", result(works=False), "the model rejects"),
        ("Veritas", result(size=3), "sizes differ"),
        ("Veritas", result(size=0, works=False), "sizes differ"),
        ("DiCE", result(size=1, proved=False), "beats the proved"),
    ],
)
def test_the_checks_catch_false_and_needlessly_long_answers(load, peer, theirs, fault):
    faults = list(load("checks").faults("name", {0: {"search": result(), peer: theirs}}))
    assert [fault in line for line in faults] == [True] * bool(fault)


def test_a_peer_is_compared_only_on_the_rows_that_it_tried(load):
    figures = load("figures")
    rows = [
        {"search": result(1), "Veritas": result(8), "clingo": result(2, proved=False)},
        {"search": result(9), "Veritas": result(7)},
        {"search": result(0.1)},
    ]
    assert figures.lead(rows) == 1.5
    assert figures.lost(rows) == [rows[1]]
