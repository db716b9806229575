"""The benchmark command runs, and its checks catch wrong answers. No time is judged here."""

import subprocess
import sys
from pathlib import Path

import pytest

from ratherthan import Explainer
from ratherthan_datasets import EXAMPLES

FOLDER = Path(__file__).parent


@pytest.fixture
def data(tmp_path):
    EXAMPLES["german-credit"].table().to_csv(tmp_path / "german_credit.csv", index=False)
    return tmp_path


def run(*arguments):
    command = [sys.executable, FOLDER / "run.py", "--ours-only", *arguments]
    return subprocess.run(command, capture_output=True, text=True)


def test_it_prints_a_line_in_each_table_for_the_chosen_workload(data):
    done = run("--data", data, "--only", "credit/forest", "--rows", "2")
    assert done.returncode == 0, done.stderr
    names = [line.split()[1] for line in done.stdout.splitlines() if line.startswith("| german")]
    assert names == ["german_credit/forest"] * 3
    assert "the proved sizes agree" in done.stdout


def test_it_names_a_missing_table(data):
    done = run("--data", data)
    assert done.returncode == 2
    assert "adult.csv is missing" in done.stderr


def test_the_checks_catch_a_false_answer_and_a_needlessly_long_one(data, monkeypatch):
    monkeypatch.syspath_prepend(FOLDER)
    import checks
    import ours
    import workloads
    from timing import Timed

    workload = workloads.load(data, "german_credit/forest", 1)
    explainer = Explainer(workload.model, workload.inputs)
    runs = ours.measure(workload, explainer, cap=120)
    [row], smallest = workload.rows, runs["search"][0].result
    unchanged = workload.inputs.loc[row].to_dict()

    def faults(veritas):
        return list(checks.faults(workload, runs | {"veritas": [veritas]}))

    assert faults(Timed(1, smallest)) == []
    assert faults(Timed(1, capped=True)) == []
    [fault] = faults(Timed(1, {column: unchanged[column] for column in smallest}))
    assert "the model rejects veritas" in fault
    [fault] = faults(Timed(1, unchanged | smallest))
    assert "sizes differ" in fault
    [fault] = faults(Timed(1, None))
    assert "sizes differ" in fault
