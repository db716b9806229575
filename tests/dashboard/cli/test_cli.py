"""The command gives Python's answers, and refuses in one line."""

import json
import subprocess
import sys

import pytest

from dashboard.commands import run, without_record
from ratherthan_datasets import EXAMPLES

TENNIS = ["why", "--example", "tennis", "--row", "3"]


def test_why_prints_the_answer_and_keeps_progress_apart():
    status, out, err = run(*TENNIS)
    example = EXAMPLES["tennis"]
    assert (status, out) == (0, f"{example.explainer(example.train()).why(3)}\n")
    assert "been “high” rather than “normal”" in out
    assert "Searching" in err


def test_json_follows_every_option():
    options = "--example-model tree --row 5 --rather-than Gentoo --max-changes 2 --budget 60"
    status, out, _ = run("why", "--example", "penguins", *options.split(), "--json")
    example = EXAMPLES["penguins"]
    expected = example.explainer(example.train("tree")).why(5, "Gentoo", max_changes=2, budget=60)
    assert (status, without_record(out)) == (0, expected.to_dict())
    assert (expected.foil, expected.max_changes, expected.exact) == ("Gentoo", 2, True)


def test_a_foil_that_already_holds_is_an_answer():
    status, out, _ = run(*TENNIS, "--rather-than", "Yes", "--json")
    assert (status, json.loads(out)["status"]) == (0, "foil_true")


def test_examples_lists_every_model():
    status, out, _ = run("examples")
    assert status == 0
    for name, example in EXAMPLES.items():
        assert f"{name}: " in out
        assert ", ".join(example.models) in out


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["why", "--row", "0"], "--example"),
        (["why", "--example", "tennis"], "--row"),
        (["why", "--example", "golf", "--row", "0"], "golf"),
        ([*TENNIS, "--row", "12"], "0 to 11"),
        ([*TENNIS, "--row", "-1"], "0 to 11"),
        ([*TENNIS, "--row", "first"], "first"),
        ([*TENNIS, "--example-model", "svm"], "tree, rule"),
        ([*TENNIS, "--rather-than", "May\nbe"], "'No', 'Yes'"),
        ([*TENNIS, "--example-model", "rule", "--rather-than", "yes"], "'No', 'Yes'"),
        ([*TENNIS, "--max-changes", "0"], "--max-changes"),
        ([*TENNIS, "--budget", "0"], "--budget"),
        ([*TENNIS, "--budget", "nan"], "--budget"),
        ([*TENNIS, "--colour"], "--colour"),
        (["--no-browser", *TENNIS], "dashboard"),
        (["--threshold", "0.2", *TENNIS], "--threshold after why"),
        ([*TENNIS, "--decimal", ","], "leave out --decimal"),
        (["--threshold", "0.2"], "--data"),
        (["--port", "70000"], "70000"),
        (["how"], "how"),
    ],
)
def test_a_refusal_is_one_line(arguments, cause):
    status, out, err = run(*arguments)
    assert (status, out, len(err.splitlines())) == (2, "", 1)
    assert cause in err


def test_help_loads_no_heavy_library():
    command = [sys.executable, "-X", "importtime", "-m", "ratherthan_dashboard", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "--no-browser" in done.stdout
    assert "click" in imported
    assert not imported & {"numba", "pandas", "sklearn", "streamlit"}
