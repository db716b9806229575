import json
import subprocess
import sys

import joblib
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from dashboard.commands import run
from engine.audit.audited import audited, people
from ratherthan.audit import dispatch

# Dies without warning, as from a power cut, when its third batch is about to be stored.
KILLED = """
import os, signal, sys
from ratherthan.audit import dispatch, journal
from ratherthan_dashboard.cli import main
dispatch.BATCH_ROWS, dispatch.BATCH_SECONDS, update = 4, 60, journal.Journal.update
def dying(self, lines):
    if len(list(self)) == 8:
        self._base.execute("INSERT INTO lines VALUES (59, 'half written', NULL)")
        os.kill(os.getpid(), signal.SIGKILL)
    update(self, lines)
journal.Journal.update = dying
main(sys.argv[1:])
"""


@pytest.fixture
def files(tmp_path, monkeypatch):
    """Stand in a folder with a table and a model. They load without the trial's own process."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("ratherthan.files.models.trial.run", lambda *_: None)
    data, model = people()
    data.assign(case_id=[f"={n}" for n in data.index], status="new").to_csv("t.csv", index=False)
    joblib.dump(model, "m.joblib")
    return "audit", "--data", "t.csv", "--model", "m.joblib"


def scores(frame):
    return frame.filter(regex="^(smallest|x_resp|resp|needed)").astype(float).reset_index(drop=True)


@pytest.mark.parametrize(
    ("name", "read", "first_id"),
    [
        ("o.csv", pd.read_csv, "'="),
        ("o.parquet", pd.read_parquet, "="),
        ("o.xlsx", pd.read_excel, "="),
    ],
)
def test_each_format_holds_the_chosen_rows_with_their_ids(files, tmp_path, name, read, first_id):
    chosen = "--where", "sex == 'm' and age < 24", "--keep", "status"
    status, out, err = run(*files, *chosen, "--out", name, "--json")
    rows = people()[0].query("sex == 'm' and age < 24").index
    written = read(name)
    assert (status, json.loads(out)["rows"]) == (0, len(rows))
    assert f" of {len(rows)} rows" in err
    assert list(written.columns[:5]) == ["row", "case_id", "table:status", "fact", "status"]
    assert written["row"].tolist() == (rows - 100).tolist()
    assert written["case_id"][0] == f"{first_id}{rows[0]}"
    assert_frame_equal(scores(written), scores(audited().loc[rows]))
    assert {file.name for file in tmp_path.iterdir()} == {"t.csv", "m.joblib", name}


@pytest.mark.slow
def test_a_killed_run_resumes_and_only_as_it_began(files, tmp_path, monkeypatch):
    command = *files, "--out", "o.csv", "--jobs", "1"
    script = "from ratherthan.files.models import trial; trial.run = lambda *_: None" + KILLED
    assert subprocess.run([sys.executable, "-c", script, *command]).returncode == -9
    assert not (tmp_path / "o.csv").exists()

    status, _, err = run(*command, "--threshold", "0.3")
    assert (status, "unfinished audit with other settings" in err) == (2, True)
    solved, solve = [], dispatch.RowSolver.solve

    def counting(self, places, seconds):
        solved.extend(lines := solve(self, places, seconds))
        return lines

    monkeypatch.setattr(dispatch.RowSolver, "solve", counting)
    status, out, err = run(*command)
    assert (status, "Resuming after " in err) == (0, True)
    assert "of 60 decisions" in out
    assert solved == (people()[0].drop_duplicates(["age", "city", "debt"]).index[8:] - 100).tolist()
    assert_frame_equal(scores(pd.read_csv("o.csv")), scores(audited()))


def test_two_models_share_each_line(files):
    data, _ = people()
    joblib.dump(other := people(30)[1], "other.joblib")
    second = "--other-model", "other.joblib"
    status, out, _ = run(*files, *second, "--sample", 20, "--out", "o.csv", "--json")
    written = pd.read_csv("o.csv", index_col="row")
    assert written["other:fact"].tolist() == other.predict(data.iloc[written.index]).tolist()
    differing = written.index[written["fact"] != written["other:fact"]].tolist()
    assert (status, json.loads(out)["differing"]) == (0, differing)


def test_a_bad_row_is_named_and_the_rest_are_written(files):
    table = pd.read_csv("t.csv")
    table.loc[2, "city"] = "Atlantis"
    table.head(12).to_csv("t.csv", index=False)
    status, out, err = run(*files, "--out", "o.csv")
    assert (status, "1 that could not be explained" in out) == (0, True)
    assert "Row 2 could not be explained: The model was not trained on 'Atlantis'" in err
    assert pd.read_csv("o.csv")["status"].value_counts().to_dict() == {"ok": 11, "error": 1}


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--out old.csv", "give --overwrite"),
        ("--out t.csv --overwrite", "one of the audit's inputs"),
        ("--out o.txt", "must end in .csv"),
        ("--out nowhere/o.csv", "no folder"),
        ("--out o.csv --where age>99", "No row passes"),
        ("--out o.csv --keep nothing", "no column 'nothing'"),
        ("--out o.csv --outcome maybe", "never gives 'maybe'"),
    ],
)
def test_a_refusal_is_one_line_and_touches_no_file(files, tmp_path, options, cause):
    (tmp_path / "old.csv").write_text("mine")
    before = {file: file.read_bytes() for file in tmp_path.iterdir()}
    status, out, err = run(*files, *options.split())
    assert (status, out) == (2, "")
    assert cause in err.splitlines()[-1]
    assert {file: file.read_bytes() for file in tmp_path.iterdir()} == before
