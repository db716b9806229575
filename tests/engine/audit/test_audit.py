import copy
import threading

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from engine.audit.audited import above_seven, audited, explainer, grid, people
from engine.samples import ESTIMATORS, applicants, one_hot
from ratherthan import DataError, Explainer, QuestionError, Rules
from ratherthan.audit import choose_rows, dispatch, row_results, run
from ratherthan.audit import row_results as lines
from ratherthan.audit import workers as pools
from ratherthan.questions.recheck import collecting, refuted


def assert_equal_to_why(frame, asked, foil=None):
    for row, line in frame.iterrows():
        answer = asked.why(row, foil)
        assert tuple(line.iloc[:3]) == (answer.fact, answer.status, answer.exact)
        sizes = [len(contrast.pairs) for contrast in answer.contrasts]
        assert line["smallest"] == min(sizes) if sizes else pd.isna(line["smallest"])
        for column in asked.labels:
            for name in ("x_resp", "resp", "needed"):
                cell = line[f"{name}:{column}"]
                score = answer.scores.get(column)
                assert cell == getattr(score, name) if score else pd.isna(cell)


def test_the_frame_is_whys_answers_under_the_tables_index():
    frame = audited()
    scores = [f"{s}:{c}" for s in ("x_resp", "resp", "needed") for c in ("age", "city", "debt")]
    assert list(frame.columns[:13]) == ["fact", "status", "exact", "smallest", *scores]
    assert frame.index.equals(people()[0].index)
    assert_equal_to_why(frame.head(25), explainer())


def test_numbered_classes_a_foil_and_rows_in_any_order():
    data, _ = applicants(60)
    labels = np.select([data.age < 25, data.debt < 1], [2, 5], 9)
    asked = Explainer(one_hot(ESTIMATORS["additive"]()).fit(data, labels), data)
    frame = asked.audit([7, 3, 50, 1, 2, 11, 12], rather_than=5)
    assert frame.index.tolist() == [7, 3, 50, 1, 2, 11, 12]
    assert set(frame["status"]) == {"ok", "foil_true"}
    assert_equal_to_why(frame, asked, 5)


def test_one_frame_for_many_rows_keeps_each_rows_blanks_and_odd_values():
    data, labels = applicants(60)
    data.loc[[1, 5], "debt"], data.loc[[2, 5], "city"], data.loc[3, "debt"] = np.nan, None, np.pi
    model, seen = one_hot(ESTIMATORS["additive"]()).fit(data.dropna(), labels[3:]), []
    asked = Explainer(lambda rows: model.predict(rows.fillna({"debt": 0, "city": "Lyon"})), data)
    with collecting() as claims:
        for row in range(8):
            asked.smallest_change(row)
    asked.classifier.outputs, label = (
        lambda rows: seen.append(rows) or label(rows),
        asked.classifier.outputs,
    )
    assert not any(refuted(claims))
    together, apart = pd.concat(seen), pd.concat(claim.frame() for claim in claims)
    assert len(seen) == 1
    assert sorted(together.to_csv(index=False).split()) == sorted(apart.to_csv(index=False).split())


def test_equal_rows_are_solved_once_whatever_their_labels(monkeypatch):
    data = pd.concat([grid().iloc[[0, 63, 20]].assign(c=[None, "x", None])] * 4)
    asked, seen = Explainer(above_seven, data), []
    why = row_results.why
    monkeypatch.setattr(row_results, "why", lambda q, **rest: seen.append(q) or why(q, **rest))
    frame = asked.audit()
    assert len(seen) == 3
    assert_frame_equal(frame, pd.concat([frame.head(3)] * 4))
    assert frame["fact"].head(3).tolist() == ["no", "yes", "no"]


def test_a_bad_row_is_reported_and_stops_no_other():
    data, labels = applicants(60)
    model = one_hot(ESTIMATORS["additive"]()).fit(data, labels)
    data.loc[1, "city"], data.loc[2, "debt"] = "Atlantis", np.nan
    asked = Explainer(model, data)
    frame = asked.audit(range(4))
    assert frame["status"].tolist() == ["ok", "error", "error", "ok"]
    assert "'Atlantis' in 'city'" in frame.loc[1, "error"]
    assert frame.loc[1].drop(["status", "exact", "error"]).isna().all()
    declined = choose_rows(asked, outcome="declined")
    fine = data.drop([1, 2])
    assert set(declined) == {1, 2, *fine.index[model.predict(fine) == "declined"]}


def test_rules_may_read_a_column_that_the_model_does_not():
    data = pd.concat([grid().assign(capped=False), grid().assign(capped=True)], ignore_index=True)
    data = data[data["a"] + data["b"] == 6]
    rules = Rules(forbid=["capped and a + b > 7"], ranges={"a": [0, 7], "b": [0, 7]})
    frame = Explainer(above_seven, data, rules, features=["a", "b"]).audit()
    assert frame["status"].tolist() == ["ok"] * 7 + ["no_counterfactual"] * 7


def test_one_call_to_the_model_checks_many_rows_and_catches_a_faulty_copy(monkeypatch):
    monkeypatch.setattr(dispatch, "BATCH_SECONDS", 60)
    data, model = people()
    model = copy.deepcopy(model)
    asked, calls = Explainer(model, data), []

    def changed(rows):
        calls.append(len(rows))
        return np.where(rows["age"] > limit, "declined", type(model).predict(model, rows))

    model.predict, limit = changed, 99
    before = asked.audit(data.index[:12])
    assert len(calls) == 1
    limit = 33
    after = asked.audit(data.index[:12])
    assert not after.equals(before)
    assert_equal_to_why(after, asked)


def test_a_run_can_be_read_cancelled_and_taken_up_again(monkeypatch):
    monkeypatch.setattr(dispatch, "BATCH_ROWS", 10)
    monkeypatch.setattr(run, "PART_ROWS", 7)
    started = explainer().start_audit(audited().index[:25])
    assert started.frame().empty
    for progress in started.steps(1):
        assert progress.seconds_left > 0
        break
    assert 0 < progress.done < progress.total == 25
    assert_frame_equal(started.frame(), audited().head(progress.done))
    assert [each.done for each in started.steps(1)][-1] == 25
    assert_frame_equal(started.frame(), audited().head(25))


def test_this_process_takes_a_share_beside_the_workers(monkeypatch):
    expected, counts, threads = audited(), [], set()
    solve = lines.RowSolver.solve

    def one_worker(solver, count):
        counts.append(count)
        return pools.own_thread(solver)

    def watched(solver, places, seconds):
        threads.add(threading.get_ident())
        return solve(solver, places, seconds)

    monkeypatch.setattr(dispatch, "local_workers", one_worker)
    monkeypatch.setattr(dispatch, "START_SECONDS", 1e-6)
    monkeypatch.setattr(dispatch, "BATCH_ROWS", 2)
    monkeypatch.setattr(lines.RowSolver, "solve", watched)
    assert_frame_equal(explainer().audit(expected.index[:20], n_jobs=2), expected.head(20))
    assert counts == [1]
    assert len(threads - {threading.get_ident()}) == 2


def test_a_small_audit_starts_no_workers(monkeypatch):
    monkeypatch.setattr(dispatch, "local_workers", None)
    assert len(explainer().audit([100, 101], n_jobs=8)) == 2


def test_a_journal_resumes_only_its_own_audit(tmp_path, monkeypatch):
    monkeypatch.setattr(dispatch, "BATCH_ROWS", 4)
    path, rows = tmp_path / "journal", audited().index[:10]
    first = explainer().start_audit(rows)
    journal = first.keep_in(path)
    next(first.steps(1))
    with pytest.raises(DataError, match="another audit is using it"):
        explainer().start_audit(rows).keep_in(path)
    journal.close()

    data, model = people()
    given = explainer().arguments
    others = {
        "another table": {"data": data.assign(debt=data["debt"].iloc[::-1].to_numpy())},
        "another model": {"model": people(61)[1]},
        "other rules": {"rules": Rules(protected=["age"])},
        "other settings": {"threshold": 0.4},
    }
    for cause, change in others.items():
        with pytest.raises(DataError, match=f"unfinished audit with {cause}"):
            Explainer(**given | change).start_audit(rows).keep_in(path)
    with pytest.raises(DataError, match="other settings"):
        explainer().start_audit(rows, max_changes=2).keep_in(path)
    with pytest.raises(DataError, match="another choice of rows"):
        explainer().start_audit(rows[1:]).keep_in(path)

    second = Explainer(model, data.copy(), given["rules"]).start_audit(rows)
    journal = second.keep_in(path)
    assert second.progress.done == first.progress.done > 0
    list(second.steps(1))
    assert_frame_equal(second.frame(), audited().head(10))
    journal.close()


def test_another_kind_of_file_is_no_journal_and_is_left_alone(tmp_path):
    (path := tmp_path / "notes").write_text("My own notes. " * 20)
    with pytest.raises(DataError, match="Cannot keep progress"):
        explainer().start_audit().keep_in(path)
    assert path.read_text() == "My own notes. " * 20


def test_rows_are_chosen_by_condition_outcome_and_sample():
    data, model = people()
    wanted = data.index[(data.age < 30) & (data.sex == "f") & (model.predict(data) == "declined")]
    filters = {"where": "age < 30 and sex == 'f'", "outcome": "declined"}
    assert choose_rows(explainer(), **filters).equals(wanted)
    sample = choose_rows(explainer(), **filters, sample=3)
    assert len(set(sample) & set(wanted)) == 3
    assert sample.equals(choose_rows(explainer(), **filters, sample=3))
    assert explainer().start_audit(data.age < 0).frame().columns.equals(audited().columns)
    with pytest.raises(QuestionError, match="No row has 'F' in 'sex'"):
        choose_rows(explainer(), where="sex == 'F'")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"rows": [100, 3]}, "no row 3"),
        ({"rows": 100}, "list of index labels"),
        ({"rows": [True, False]}, "one truth for each row"),
        ({"rather_than": "maybe"}, "never gives"),
        ({"budget": 0}, "positive number"),
        ({"max_changes": 0}, "whole number"),
        ({"n_jobs": 0}, "number of cores"),
    ],
)
def test_a_bad_question_is_refused_at_once(options, cause):
    with pytest.raises(QuestionError, match=cause):
        explainer().audit(**options)
