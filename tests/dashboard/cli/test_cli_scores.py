"""`--at-least`, `--at-most` and a repeated `--rather-than`."""

import json

import pandas as pd
import pytest

from dashboard.commands import run
from ratherthan_datasets import EXAMPLES

SCORES = ("--example", "credit-score", "--example-model", "linear")
ROW = (*SCORES, "--row", EXAMPLES["credit-score"].first_row)


def answer(*arguments):
    status, out, err = run(*arguments, "--json")
    assert status == 0, err
    return json.loads(out)


def test_a_line_is_the_foil_and_scores_are_numbers():
    told = answer("why", *ROW, "--at-least", 720)
    assert (told["foil"], told["record"]["line"]) == ("at least 720", "at least 720")
    assert told["fact"] == pytest.approx(told["record"]["score"])
    assert told["fact"] < 720 <= min(each["outcome"] for each in told["contrasts"])
    assert answer("why", *ROW, "--at-most", 720)["status"] == "foil_true"
    assert answer("why", *ROW)["foil"] == "at least 700"  # the rules' own
    assert (
        answer("advise", *ROW, "--at-least", 700, "--margin", 15)["contrasts"][0]["outcome"] >= 715
    )


@pytest.mark.parametrize(
    "command",
    [
        ("why",),
        ("advise",),
        ("compare",),
        ("compare", "--other-example-model", "tree"),
        ("query", "--condition", "n_changes < 3"),
        ("program",),
    ],
)
def test_each_command_prints_the_line_in_words(command):
    status, out, err = run(*command, *ROW, "--at-least", 660)
    assert (status, " 660" in out) == (0, True), err


def test_commands_without_a_foil_take_the_line_too(tmp_path):
    rows = answer("compare", *ROW, "--at-least", 720)
    assert rows["fact"] < 720 <= rows["surrogate"]
    models = answer("compare", *ROW, "--other-example-model", "tree", "--at-most", 600)
    assert models["other_record"]["line"] == "at most 600"
    out, report = tmp_path / "audit.csv", tmp_path / "audit.html"
    chosen = "--outcome", "under 650", "--sample", 3, "--jobs", 1, "--no-advice"
    answer("audit", *SCORES, "--at-least", 650, *chosen, "--out", out, "--report", report)
    assert pd.read_csv(out)["fact"].lt(650).tolist() == [True] * 3
    assert "at least 650" in report.read_text()


def test_rather_than_may_be_repeated():
    penguin = "--example", "penguins", "--example-model", "tree", "--row", 115
    told = answer("why", *penguin, "--rather-than", "Gentoo", "--rather-than", "Chinstrap")
    assert told["foil"] == ["Gentoo", "Chinstrap"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ((*ROW, "--at-least", 1, "--at-most", 2), "not both"),
        ((*ROW, "--at-least", "nan"), "finite number"),
        ((*ROW, "--rather-than", 700), "never gives '700'"),
        (("--example", "tennis", "--row", 0, "--at-least", 1), "this one gives labels"),
    ],
)
def test_refusals(arguments, cause):
    status, _, err = run("why", *arguments)
    assert (status, cause in err) == (2, True), err


def test_without_a_line_the_options_are_named(tmp_path):
    (tmp_path / "rules.toml").write_text("version = 1")
    status, _, err = run("why", *ROW, "--rules", tmp_path / "rules.toml")
    assert (status, "Give --at-least NUMBER or --at-most NUMBER." in err) == (2, True)
