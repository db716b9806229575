"""The commands under a causal graph."""

import json
from pathlib import Path

import joblib
import numpy as np
import pandas as pd
import pytest
from sklearn.tree import DecisionTreeClassifier

from dashboard.commands import run
from ratherthan import Rules

FILES = "--data", "table.csv", "--model", "model.joblib", "--causes", "graph.dot"


@pytest.fixture(autouse=True)
def _files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    table = pd.DataFrame({"salary": range(10, 70), "coin": np.arange(60) % 2})
    table["savings"] = 2 * table.salary
    table.to_csv("table.csv", index=False)
    model = DecisionTreeClassifier().fit(table[["savings"]], table.savings >= 100)
    joblib.dump(model, "model.joblib")
    Path("graph.dot").write_text("digraph { salary -> {savings coin} }")


def test_changes_flow_and_a_poor_fit_is_noted():
    status, out, err = run("why", *FILES, "--row", 0, "--json")
    applied = [way["instead"] | way.get("follows", {}) for way in json.loads(out)["contrasts"]]
    assert (status, {"salary": 50, "savings": 100} in applied) == (0, True)
    assert "Poor fit" in err


def test_the_graph_is_shown_and_saved_but_never_over_a_file():
    status, out, _ = run("graph", *FILES, "--out", "saved.graphml")
    assert (status, "When salary rises by 1, savings rises by 2." in out) == (0, True)
    assert len(Rules().with_graph(Path("saved.graphml").read_bytes()).arrows) == 2
    assert json.loads(run("graph", *FILES, "--json")[1])["equations"]["coin"]["poor"]
    assert run("graph", *FILES, "--out", "graph.dot")[0] == 2


def test_a_cycle_is_refused_with_its_file_and_its_columns():
    Path("graph.dot").write_text("digraph { salary -> savings -> salary }")
    status, _, err = run("why", *FILES, "--row", 0)
    assert (status, "graph.dot: The causes form a cycle: " in err) == (2, True)
