import gc
import io
import json
import os
import threading
from collections import Counter
from dataclasses import replace
from functools import partial
from html import unescape
from pathlib import Path

import pandas as pd
import pytest

from dashboard.pages import (
    listed_rows,
    open_page,
    run,
    session_of,
    texts,
    traces,
)
from engine.audit.audited import RULES, Watched, above_seven, audited, explainer, grid, people
from ratherthan import Explainer, Rules
from ratherthan.audit import Summary, dispatch
from ratherthan.audit.tallies import TIERS
from ratherthan_dashboard.charts import audit as charts
from ratherthan_dashboard.reports import audit_report
from ratherthan_dashboard.sections.audit import conclusion
from ratherthan_dashboard.session import loading
from ratherthan_dashboard.ui import controls
from ratherthan_dashboard.work.audits import Audit, AuditPlan, AuditScope
from ratherthan_dashboard.work.question import opening
from ratherthan_dashboard.work.table_and_model import TableAndModel


def loaded_of(model, inputs, rules=None):
    return TableAndModel(Explainer(model, inputs, rules, shared_rules=True), "T", "M")


def audit_page(**link):
    page = open_page(example="tennis")
    page.switch_page("app_pages/audit.py").query_params.update(link)
    return run(page)


def finish(page):
    session_of(run(page.button(key="run_audit").click())).work.audit.wait(60)
    return run(page)


def test_nothing_runs_until_asked_and_results_stay_with_their_choices():
    page = audit_page(example="tennis", model="tree", outcome="No")
    assert session_of(page).work.audit is None
    tennis = loading.shared_example("tennis", "tree").explainer
    frame = tennis.audit(tennis.predictions() == "No")
    headline = Summary(tennis, frame).headline()
    assert texts(finish(page), "headline") == [headline]
    assert traces(page, 0)["labels"]["text"][0] == "Outlook"
    assert "The rules mark no column as protected." in texts(page, "sentence")
    saved = pd.read_csv(io.BytesIO(session_of(page).work.audit.results().csv()))
    assert saved["row"].tolist() == frame.index.tolist()
    assert saved["x_resp:Wind"].tolist() == frame["x_resp:Wind"].tolist()

    assert not texts(audit_page(example="tennis", model="tree", outcome="No"), "headline")
    assert not texts(run(page.selectbox(key="model").select("rule")), "headline")
    assert texts(run(page.button(key="show_audit").click()), "headline") == [headline]


def test_a_bad_condition_is_explained_and_loses_nothing():
    page = finish(audit_page())
    kept = session_of(page).work.audit
    page.text_input(key="where").input("Wnd == 'weak'")
    assert "did you mean Wind?" in texts(run(page.button(key="run_audit").click()), "problem")[0]
    assert session_of(page).work.audit is kept
    page.text_input(key="where").input("Wind == 'weak'")
    assert " of 6 decisions" in texts(finish(page), "headline")[0]


def test_two_models_stand_side_by_side_and_the_first_is_not_audited_again():
    page = finish(audit_page(example="loan"))
    first = session_of(page).work.audit.runs[0]
    finish(run(page.toggle(key="two").set_value(True)))
    assert session_of(page).work.audit.runs[0] is first
    assert len(texts(page, "headline")) == 2
    run(page.segmented_control(key="counted").set_value("columns"))
    assert traces(page, 0)[TIERS[0]]["x"] == traces(page, 1)[TIERS[0]]["x"]
    saved = pd.read_csv(io.BytesIO(session_of(page).work.audit.results().csv()))
    assert saved["other:fact"].tolist() == saved["fact"].tolist()


def test_an_audit_tells_who_gets_what_and_leads_to_the_review(monkeypatch):
    data, model = people()
    inputs = data.drop(columns="sex").reset_index(drop=True)
    loaded = loaded_of(model, inputs, rules=replace(RULES, protected=["age"]))
    monkeypatch.setattr(loading, "shared_example", lambda *_: loaded)
    page = finish(audit_page())
    review = loaded.explainer.fairness("age")
    assert review.headline() in texts(page, "sentence")
    assert any("proxies" in note for note in texts(page, "note"))
    report = audit_report(*session_of(page).work.audit.results().summaries).html()
    assert all(title in report for title in (review.swaps.title, review.proxies.title))
    grouped = traces(run(page.segmented_control(key="counted").set_value("groups")), 0)["labels"][
        "text"
    ]
    assert sorted(grouped) == ["Age", "circumstances"]
    assert texts(run(page.button(key="open_fairness").click()), "headline") == [review.headline()]


@pytest.mark.slow
def test_several_worker_processes_give_the_page_what_one_process_does(tmp_path, monkeypatch):
    monkeypatch.setattr(dispatch, "START_SECONDS", 1e-6)
    monkeypatch.setattr(dispatch, "BATCH_ROWS", 2)
    monkeypatch.setattr("joblib.cpu_count", lambda: 2)
    monkeypatch.syspath_prepend(Path(__file__).parents[3])
    alone, model = Explainer(above_seven, grid()), Watched(tmp_path)
    loaded, frame = loaded_of(model, grid()), alone.audit(n_jobs=1)
    monkeypatch.setattr(loading, "shared_example", lambda *_: loaded)
    page = finish(audit_page())
    assert len(model.pids("sent") - {os.getpid()}) == 2
    assert model.pids("ran") - {os.getpid()}
    assert texts(page, "headline") == [Summary(alone, frame).headline()]
    saved = pd.read_csv(io.BytesIO(session_of(page).work.audit.results().csv()))
    assert saved["contrast"].tolist() == frame["contrast"].tolist()


def test_failed_and_unproved_rows_are_counted_apart_listed_and_reported(monkeypatch):
    def refusing(rows):
        if rows["c0"].hasnans:
            raise ValueError("c0 is empty")
        return (rows.sum(axis=1) > 5_000_000).map({True: "yes", False: "no"})

    # Only the first rows are one change from "yes", and the columns are too wide to try in full.
    inputs = pd.DataFrame({f"c{n}": [999_999.5, 999_999.0, 0.5, 0.0, 1.0, 1.0] for n in range(9)})
    inputs.loc[:1, "c5":], inputs.loc[4:, "c0"] = 0.0, None
    inputs.loc[3, "c5":] = [999_999.0, 999_998.5, 999_998.0, 999_997.5]
    loaded = loaded_of(refusing, inputs)
    monkeypatch.setattr(
        loaded.explainer, "start_audit", partial(loaded.explainer.start_audit, budget=0.1)
    )
    monkeypatch.setattr(loading, "shared_example", lambda *_: loaded)
    page = finish(audit_page())
    (summary,) = session_of(page).work.audit.results().summaries
    assert summary.unproved
    apart = f"Counted apart: {summary.unproved} not proved and 2 that could not be explained."
    assert apart in texts(page, "how-sure")[0]
    assert not texts(page, "proved")
    failed = listed_rows(run(page.button(key="list_error_0").click()))
    assert failed.index.tolist() == [4, 5]
    assert failed["Problem"].str.contains("c0").all()
    unproved = listed_rows(run(page.button(key="list_not_proved_0").click()))
    assert unproved["Proved"].tolist() == ["no"] * summary.unproved
    assert apart in audit_report(summary).html()


def test_every_bar_leads_to_the_rows_that_it_counts_and_names_stay_text():
    summary = Summary(explainer(), audited())
    tally = summary.columns.assign(label="<b>$x$")
    figure = charts.tally_bars(tally, summary.proved, charts.TIER_COLOURS)
    drawn = {trace["name"]: trace for trace in json.loads(figure.to_json())["data"]}
    assert drawn["labels"]["text"][0] == "&lt;b&gt;&#36;x&#36;"
    for (key,), length in zip(drawn[TIERS[0]]["customdata"], drawn[TIERS[0]]["x"], strict=True):
        alone = audited().index[audited()[f"x_resp:{json.loads(key)[0]}"] == 1]
        assert charts.picked(tally, key)[1].equals(alone)
        assert length * summary.proved == pytest.approx(len(alone))
    for (key,) in drawn["rows"]["customdata"]:
        needed = audited().index[audited()[f"needed:{json.loads(key)[0]}"]]
        assert sorted(charts.picked(tally, key)[1]) == list(needed)


@pytest.mark.parametrize("ending", ["cancelled", "forgotten"])
def test_work_stops_when_it_is_no_longer_wanted(ending, monkeypatch):
    monkeypatch.setattr(dispatch, "BATCH_ROWS", 1)
    monkeypatch.setattr(dispatch, "START_SECONDS", 1e9)
    go, entered = threading.Event(), threading.Event()

    def waiting(rows):
        if threading.current_thread().name == "audit":
            entered.set()
            go.wait(60)
        return above_seven(rows)

    audit = Audit(
        AuditPlan(opening(), {}, AuditScope(), (loaded_of(waiting, grid().head(10)),), ("key",))
    )
    audit.start()
    (started,), thread = audit.runs, audit._thread
    assert entered.wait(60)
    if ending == "forgotten":
        del audit
        gc.collect()
    else:
        audit.cancel()
    go.set()
    thread.join(60)
    assert started.progress.done == 1
    if ending != "forgotten":
        # The row that was under way is in neither what is shown nor what is downloaded.
        assert audit.results().summaries[0].frame.empty
        assert pd.read_csv(io.BytesIO(audit.results().csv())).empty
        audit.start()
        audit.wait(60)
        assert audit.results().is_done


def test_an_audit_under_earlier_rules_is_shown_and_the_rules_stay():
    page = finish(audit_page(**opening("tennis").under(Rules(fixed=["Outlook"])).link()))
    headline = texts(page, "headline")
    later = opening("tennis").under(Rules(fixed=["Wind"]))
    page.query_params.update(later.link())
    assert not texts(run(page), "headline")
    assert texts(run(page.button(key="show_audit").click()), "headline") == headline
    assert "earlier audit of Play tennis with Decision tree under other rules" in str(
        texts(page, "sentence")
    )
    assert not texts(run(page.button(key="leave_earlier").click()), "headline")
    assert session_of(page).question == later


def test_only_a_whole_audit_that_proved_something_gets_a_tick():
    loaded = loading.shared_example("tennis", "tree").explainer
    proved = Summary(loaded, loaded.audit(range(3), n_jobs=1))
    moot = Summary(loaded, loaded.audit(loaded.predictions() == "No", "No", n_jobs=1))
    assert moot.proved == 0
    ticks = [conclusion(*given).proved for given in [(proved, 3), (proved, 4), (moot, 0)]]
    assert ticks == [True, False, False]


def test_outcomes_go_by_the_rules_words():
    named = opening("tennis").under(Rules(outcomes={"Yes": "play", "No": "stay in"}))
    page = finish(audit_page(**named.link()))
    assert page.selectbox(key="outcome").options == ["All", "Only stay in", "Only play"]
    assert {"play", "stay in"} <= set(texts(page, "key"))
    assert {"Yes", "No"}.isdisjoint(texts(page, "key"))


def test_the_page_and_its_report_count_the_main_reasons_of_the_why_page(monkeypatch):
    offered = {}
    monkeypatch.setattr(
        controls, "download", lambda label, build, *_, **__: offered.update({label: build})
    )
    asked = opening("tennis").under(Rules(favourable="Yes"))
    page = finish(audit_page(**asked.link()))
    tennis = loading.shared_example("tennis", "tree").explainer.with_rules(asked.rules)
    refused = tennis.predictions().loc[lambda labels: labels == "No"].index
    counts = Counter(score.name for row in refused for score in tennis.why(row).reasons)
    drawn = traces(page, 0)
    shown = zip(drawn["labels"]["text"], drawn["figures"]["text"], strict=True)
    assert dict(shown) == {name: f"{n} ({n / len(refused):.0%})" for name, n in counts.items()}
    report = unescape(offered["Report"]().decode())
    assert texts(page, "headline")[0] in report
    assert f"A main reason in {max(counts.values())} of {len(refused)} proved" in report
