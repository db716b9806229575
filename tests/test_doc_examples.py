"""Every example in the README and the docs runs as written, and shows its real output."""

import doctest
import json
import re
import runpy
import shlex
from functools import cache
from unittest.mock import create_autospec

import joblib
import numpy as np
import pandas as pd
import pytest
from sklearn.preprocessing import StandardScaler

import ratherthan_dashboard
from dashboard.commands import run
from manual import PAGES, README, blocks, name_of, read
from ratherthan import CausalModel, Rules
from ratherthan.causal.cases import KINDS
from ratherthan.files import ValueMap
from ratherthan.files.models import trial, worker
from ratherthan.training import to_skops, train


def scripts(page):
    return [block for block in blocks(page, "python") if not block.startswith(">>>")]


def commands(page):
    """Return the questions that a page types, but for those with a placeholder in capitals."""
    typed = re.findall(r"^ratherthan (.+)", "".join(blocks(page, "sh")), re.MULTILINE)
    inline = re.findall(r"`ratherthan (\w+ --example [^`A-Z]+)`", read(page))
    return typed + inline


@cache
def session(page):
    """Run a page's `>>>` lines, and return the names that they define."""
    lines = doctest.DocTestParser().get_doctest(read(page), {}, page, page, 0)
    outcome = doctest.DocTestRunner().run(lines, clear_globs=False)
    assert (outcome.attempted > 0, outcome.failed) == (True, 0)
    return lines.globs


@cache
def loans():
    table = pd.DataFrame({"age": np.arange(20, 60), "debt": np.arange(40) % 7})
    table["outcome"] = np.where(table["age"] > 30 + 3 * table["debt"], "approved", "declined")
    return table, train(table, "outcome", "tree").model


@pytest.fixture
def readers_own(tmp_path, monkeypatch):
    """Stand in a folder with the files that the examples take for the reader's own."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(trial, "run", worker.examine)
    table, model = loans()
    for name in ("loans.csv", "applicants.csv"):
        table.to_csv(name, index=False)
    (tmp_path / "model.skops").write_bytes(to_skops(model))
    table.assign(job="clerk", city="Leeds").to_csv("new.csv", index=False)
    ValueMap(keep_unknown=["city"]).save("mapping.toml")
    joblib.dump(StandardScaler().fit(table[["age", "debt"]]), "scaler.joblib")
    return {"model": model, "table": table, "data": table}


@pytest.mark.parametrize("page", [name_of(page) for page in PAGES if "\n>>> " in read(page)])
def test_a_session_shows_real_output(page):
    session(page)


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "console")], ids=name_of)
def test_a_terminal_shows_real_output(page):
    for block in blocks(page, "console"):
        command, shown = block.split("\n", 1)
        assert run(*shlex.split(command.removeprefix("$ ratherthan")))[:2] == (0, shown)


@pytest.mark.parametrize("command", [command for page in PAGES for command in commands(page)])
def test_a_command_answers_and_writes_its_files(command, readers_own, tmp_path):
    words = shlex.split(command)
    if "--scheduler" in words:  # the reader's own cluster, so only the options are read
        assert run(*words, "--help")[0] == 0
        return
    status, out, err = run(*words, *["--sample", 2] * (words[0] == "audit"))
    assert (status, bool(out)) == (0, True), err
    for name in re.findall(r"--(?:out|report) (\S+)", command):
        assert (tmp_path / name).stat().st_size


@pytest.mark.parametrize("page", [page for page in PAGES if scripts(page)], ids=name_of)
def test_a_script_runs(page, readers_own, tmp_path, monkeypatch, capsys):
    # A real one would open the developer's browser.
    monkeypatch.setattr(ratherthan_dashboard, "show", create_autospec(ratherthan_dashboard.show))
    for code in scripts(page):
        (tmp_path / "example.py").write_text(code, encoding="utf-8")
        runpy.run_path("example.py", readers_own)
    if page == README:
        question, headline, *_ = capsys.readouterr().out.splitlines()
        assert question == "Why declined rather than approved?"
        assert re.fullmatch("Had .+ rather than .+, the model would have said approved.", headline)


def test_the_notebook_gives_the_answer_that_the_tutorial_and_the_readme_show(tmp_path, monkeypatch):
    cells = json.loads(read("docs/tutorial.ipynb"))["cells"]
    code = [cell for cell in cells if cell["cell_type"] == "code"]
    assert not any(cell["outputs"] for cell in code)
    monkeypatch.chdir(tmp_path)
    script = "\n".join("".join(cell["source"]) for cell in code)
    (tmp_path / "notebook.py").write_text(script, encoding="utf-8")
    names = runpy.run_path("notebook.py")
    assert (names["answer"].certainty, names["advice"].certainty) == ("proved", "proved")
    assert blocks("docs/tutorial.md", "python")[0] in script
    for page in (README, "docs/tutorial.md", tmp_path / "report.html"):
        assert names["answer"].headline() in read(page), page


def test_the_json_shown_is_the_answers_own():
    (shown,) = blocks("docs/command-line.md", "json")
    assert json.loads(shown) == session("docs/command-line.md")["answer"].to_dict()


def test_the_rules_file_shown_loads():
    (content,) = blocks("docs/rules.md", "toml")
    assert Rules.from_toml(content).links


def test_the_causal_model_shown_is_as_it_would_be_saved_and_every_kind_is_described():
    (shown,) = blocks("docs/causal-models.md", "json")
    assert CausalModel.from_json(shown).to_json() == shown
    assert [kind for kind in KINDS if f"`{kind}`" not in read("docs/causal-models.md")] == []
