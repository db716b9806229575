"""Reports, their tables and figures, from Python and the command line."""

import io
import json
import re
import runpy
from dataclasses import replace
from functools import cache
from html import unescape
from importlib import metadata
from pathlib import Path

import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from streamlit.testing.v1 import AppTest

from dashboard import pages
from dashboard.commands import run
from dashboard.odd_examples import NAMES, ODD_EXAMPLES, OWN
from dashboard.pages import (
    TIMEOUT,
    downloaded,
    press,
    texts,
    texts_in,
)
from ratherthan import CausalModel, DataError, Explainer, QuestionError, Rules, plan_text
from ratherthan.audit import Summary
from ratherthan.files.writing import csv_bytes
from ratherthan.fingerprints import Fingerprints
from ratherthan_dashboard import reports
from ratherthan_dashboard.cli import loading
from ratherthan_dashboard.features.audit import audit_setup
from ratherthan_dashboard.reports import Basis, document, tables
from ratherthan_dashboard.server.launch import APP
from ratherthan_dashboard.ui import controls

TAG = '</script><img src="x.png">{{ 7 * 7 }}'
PEOPLE = pd.DataFrame(
    {
        "name": [f"person-{number}" for number in range(12)],
        "debt": [51237 + 1009 * number for number in range(12)],
        "age": [20, 60] * 6,
        "town": [f"town-{letter}" for letter in "abcdefghijkl"],
    }
)
RULES = Rules(only_down=["debt"], protected=["age"], labels={"debt": TAG}, costs={"debt": 2})


def lender(rows):
    return ["yes" if ok else "no" for ok in (rows["debt"] < 55000) & (rows["age"] > 30)]


@cache
def lending():
    data = PEOPLE.assign(debt=PEOPLE["debt"].astype("category"))
    return Explainer(
        lambda rows: lender(rows.astype({"debt": int})),
        data,
        Rules(protected=["age"]),
        features=["debt", "age", "town"],
    )


@cache
def linear(threshold=None):
    model = LogisticRegression().fit(PEOPLE[["debt", "age"]], lender(PEOPLE))
    return Explainer(model, PEOPLE, RULES, threshold)


@pytest.fixture(autouse=True)
def without_plotly_js(monkeypatch):
    monkeypatch.setattr(document, "get_plotlyjs", lambda: "")


def body(report):
    return re.search(r"<main>.*</main>", report.html(), re.DOTALL)[0]


def words(report):
    return unescape(re.sub(r"<script.*?</script>|<[^>]+>", " ", body(report)))


def drawings(report):
    return [*map(json.loads, re.findall(r'application/json">(.*?)</script>', body(report)))]


def marks(report):
    html = body(report)
    return len(texts_in(html, "proved")), len(texts_in(html, "unproved"))


def test_a_report_holds_the_answer_and_what_it_rests_on():
    explainer = linear(0.3)
    answer, prints = explainer.why(7, "yes"), Fingerprints.of(explainer)
    report = reports.why_report(Basis(explainer, "loans.csv"), 7, answer)
    expected = [
        *("Why no rather than yes for row 7?", answer.headline(), answer.assurance()),
        *(prints.table, prints.model, prints.rules, "loans.csv", "LogisticRegression"),
        *("30% chance of yes", f"{TAG} only goes down", f"{TAG}: 2"),
        f"ratherthan {metadata.version('ratherthan')}",
        explainer.advise(7, "yes").assurance(),
        *(score.reason for score in answer.reasons),
        *(score.sentence(explainer.labels) for score in answer.reasons),
    ]
    assert [each for each in expected if each not in words(report)] == []
    assert len(drawings(report)) == 2
    assert marks(report) == (2, 0)
    assert reports.why_report(explainer, 7).findings == report.findings


def test_at_most_four_reasons_are_given():
    data = pd.DataFrame([[0] * 6, [1] * 6], columns=[*"abcdef"])
    report = reports.why_report(Explainer(lambda rows: rows.min(axis=1), data), 0)
    assert len(report.reasons) == 4
    assert body(report).count('class="rt-reason"') == 4


@pytest.mark.parametrize("changes", [{}, {"status": "undecided", "contrasts": ()}])
def test_a_bounded_answer_never_reads_as_proved(changes):
    answer = replace(linear().why(7), exact=False, out_of_time=True, proved_to=0, **changes)
    advice = replace(linear().advise(7), exact=False, out_of_time=True)
    report = reports.why_report(linear(), 7, answer, advice=advice)
    assert marks(report) == (0, 2)
    assert "Proved" not in words(report)


def test_a_forbidden_row_is_not_marked_as_proved():
    explainer = linear().with_rules(Rules(forbid=["age > 50"]))
    assert marks(reports.why_report(explainer, 7)) == (0, 1)
    for other in (None, explainer):
        both = explainer.compare(7, 1, other=other)
        assert marks(reports.compare_report(explainer, both, other)) == (0, 1)


def test_an_unfinished_or_bounded_audit_says_so():
    frame = linear().audit([0, 1, 7], n_jobs=1)
    assert marks(reports.audit_report(Summary(linear(), frame))) == (1, 0)
    unfinished = reports.audit_report(Summary(linear(), frame), planned=12)
    assert marks(unfinished) == (0, 1)
    assert "only 3 of 12 rows are done" in words(unfinished)
    assert marks(reports.audit_report(Summary(linear(), frame.assign(exact=False)))) == (0, 1)


def test_no_row_is_in_the_file_that_is_not_on_the_page():
    explainer = lending()
    twin = Explainer(**explainer.arguments)
    kinds = {
        "why": reports.why_report(explainer, 7),
        "rows": reports.compare_report(explainer, explainer.compare(7, 1)),
        "models": reports.compare_report(explainer, explainer.compare(7, other=twin), twin),
        "audit": reports.audit_report(Summary(explainer, explainer.audit(n_jobs=1))),
    }
    for kind, report in kinds.items():
        traces = [trace for drawing in drawings(report) for trace in drawing["data"]]
        assert traces
        assert not any("hovertext" in trace or "customdata" in trace for trace in traces)
        seen = words(report) + json.dumps([trace.get("text") for trace in traces])
        values = [*PEOPLE["town"], *map(str, PEOPLE["debt"])]
        held = [value for value in values if re.search(rf"\b{value}\b", body(report))]
        assert [value for value in held if value not in seen] == [], kind
        assert "person-" not in report.html()
        assert ("town-h" in held) == (kind != "audit")
        assert "town-k" not in held


def test_users_text_stays_text():
    example = ODD_EXAMPLES["awkward"]
    explainer = example.explainer(example.train())
    basis = Basis(explainer, TAG, TAG, {TAG: TAG})
    spec = {"a": {"label": TAG, "values": [TAG, "b"]}}
    spec["b"] = {"values": [True, False], "equation": f"a == {TAG!r}"}
    model = CausalModel.from_dict({"variables": spec})
    summary = Summary(explainer, explainer.audit([0, 1], n_jobs=1))
    both = explainer.compare(0, other=explainer)
    built = [
        reports.why_report(basis, 0, name=TAG),
        reports.compare_report(basis, explainer.compare(0, 1), names=(TAG, "B")),
        reports.compare_report(basis, explainer.compare(3, 1), names=(TAG, "B")),
        reports.compare_report(basis, both, basis, names=(TAG, "B"), rows=TAG),
        reports.audit_report(summary, summary, bases=[basis] * 2, scope={TAG: TAG}),
        reports.causal_report(
            model.actual_causes({"a": TAG}, "b"),
            model.responsibility({"a": TAG}, "b"),
            titles=(TAG, TAG),
        ),
    ]
    for report in built:
        assert TAG in words(report)
        assert not re.search("<img|<i>own", report.html())
        assert not re.search("<img|<i>", json.dumps(drawings(report)))
    assert [name for name in (*NAMES, OWN) if name not in words(built[0])] == []


def test_an_answer_about_something_else_is_refused():
    explainer = linear()
    with pytest.raises(QuestionError, match="another row"):
        reports.why_report(explainer, 9, explainer.why(7))
    with pytest.raises(QuestionError, match="from why"):
        reports.why_report(explainer, 7, explainer.smallest_change(7))
    with pytest.raises(QuestionError, match="second explainer"):
        reports.compare_report(explainer, explainer.compare(7, other=linear(0.3)))


def test_saving_replaces_a_report_and_nothing_else(tmp_path):
    path, own = tmp_path / "why.html", tmp_path / "own.html"
    own.write_text("<p>mine</p>")
    for row in (7, 9):
        reports.why_report(linear(), row).save(path)
    assert "for row 9?" in path.read_text(encoding="utf-8")
    with pytest.raises(DataError, match="is not a report"):
        reports.why_report(linear(), 7).save(own)
    assert own.read_text() == "<p>mine</p>"


def test_a_report_states_the_rules_that_shaped_its_advice():
    rules = Rules(not_actionable=["age"], outcomes={"yes": "granted"}, favourable="yes")
    report = words(reports.why_report(linear().with_rules(rules), 7))
    assert re.search(r"Never advised\s*age\s*Favourable\s*granted", report, re.IGNORECASE)


def test_a_notice_gives_the_reasons_and_the_plans_and_nothing_technical(tmp_path):
    rules = Rules(labels={"debt": TAG}, outcomes={"no": "refused"}, favourable="yes")
    explainer = linear().with_rules(rules)
    notice = reports.notice(explainer, 7, name=TAG)
    answer, advice = explainer.why(7), explainer.advise(7)
    assert answer.reasons
    assert advice.contrasts
    said = [TAG, "refused", *(score.reason for score in answer.reasons)]
    said += [plan_text(plan)[1:] for plan in advice.contrasts]
    assert [each for each in said if each not in words(notice)] == []
    assert not re.search("(?i)model|proved|cut-off|resp|probab|%|fingerprint", words(notice))
    assert not re.search("<img|<script", notice.html())
    for row in (7, 1):
        reports.notice(explainer, row).save(tmp_path / "notice.html")
    assert "reason" not in words(reports.notice(explainer, 1))

    none = explainer.with_rules(replace(rules, fixed=["debt", "age"]))
    assert "none would have" in words(reports.notice(none, 7))
    unsettled = replace(advice, status="undecided", contrasts=(), exact=False)
    assert "there may be one" in words(reports.notice(explainer, 7, advice=unsettled))


def deciding_by(column, **rules):
    def decide(rows):
        return rows[column].map({20: "declined", 60: "approved"})

    return Explainer(decide, PEOPLE[["age"]].set_axis([column], axis=1), Rules(**rules))


def test_a_row_that_is_plainly_favoured_is_not_asked_how_to_be_declined():
    explainer = deciding_by("x")
    assert "what would it take to get approved" in words(reports.why_report(explainer, 0))
    favoured = words(reports.why_report(explainer, 1))
    assert "needs no advice" in favoured
    assert "what would it take" not in favoured


def test_a_notice_is_refused_if_a_protected_column_is_a_main_reason():
    for explainer in (deciding_by("age"), deciding_by("x", protected=["x"])):
        with pytest.raises(QuestionError, match="which the law may protect"):
            reports.notice(explainer, 0)
    lawful = reports.notice(deciding_by("age", not_actionable=["age"]), 0)
    assert (len(lawful.reasons), lawful.plans) == (1, [])


def test_a_notice_offers_no_plan_that_changes_a_personal_trait_or_the_past():
    explainer = deciding_by("x")
    assert reports.notice(explainer, 0).plans
    advice = replace(explainer.advise(0), given_up=("traits",))
    assert not reports.notice(explainer, 0, advice=advice).plans
    assert not reports.notice(deciding_by("credit_history"), 0).plans


def test_a_notice_never_takes_the_wanted_outcome_for_a_refusal():
    assert "against you" not in words(reports.notice(deciding_by("x"), 1))
    with pytest.raises(QuestionError, match="which outcome the person wants"):
        reports.notice(linear(), 7)


def test_the_commands_budget_limits_the_advice_of_a_report_and_a_notice(tmp_path, monkeypatch):
    budgets, advise = [], Explainer.advise

    def noted(explainer, row, foil, budget):
        budgets.append(budget)
        return advise(explainer, row, foil, budget)

    monkeypatch.setattr(Explainer, "advise", noted)
    files = "--report", tmp_path / "r.html", "--notice", tmp_path / "n.html"
    asked = "--example", "tennis", "--row", 3, "--rather-than", "No", "--budget", 77
    Rules().save(rules := tmp_path / "rules.toml")
    assert (run("why", *asked, *files, "--rules", rules)[0], budgets) == (0, [77, 77])


def test_figures_are_named_and_valid():
    explainer = linear()
    model = CausalModel.from_dict(
        {"variables": {"a": {"values": [0, 1]}, "b": {"values": [0, 1], "equation": "a"}}}
    )
    expected = [
        (explainer.why(7), {"bars", "graph"}),
        (explainer.compare(7, 1), {"bars", "graph"}),
        (explainer.compare(7, other=linear(0.3)), {"bars", "graph", "curve:debt"}),
        (model.responsibility({"a": 1}, "b == 1"), {"world", "other world", "bars"}),
        (Summary(explainer, explainer.audit(n_jobs=1)), {"columns", "distances", "cost:age:no"}),
    ]
    for result, names in expected:
        assert names <= reports.figures(result).keys()
    with pytest.raises(QuestionError, match="no figures of a DataFrame"):
        reports.figures(PEOPLE)


def test_tables_are_whole_and_hold_no_formula():
    data = pd.DataFrame({"=a": ["=1+1", "@b"], "b": [0, 1]})
    explainer = Explainer(lambda rows: (rows["=a"] == "@b").astype(int), data)
    offered = tables.of_answer(explainer.why(0)) | tables.of_comparison(explainer.compare(0, 1))
    read = {title: pd.read_csv(io.BytesIO(csv_bytes(made()))) for title, made in offered.items()}
    assert read["Ways"].loc[0, ["contrast", "column", "instead"]].tolist() == [1, "'=a", "'@b"]
    assert read["Decisive sets"]["direction"].tolist() == ["to_surrogate", "to_fact"]
    for frame in read.values():
        assert frame["column"][0] == "'=a"


@pytest.mark.parametrize(
    ("name", "link", "shown"),
    [
        ("why", {"row": "3", "set.Wind": "strong"}, "Wind is strong, not weak"),
        ("compare", {"row": "3", "other_row": "0"}, "for day 0"),
        ("compare", {"compare": "models"}, "Decision tree against Plain function"),
        ("causal", {}, "The equations"),
        ("audit", {"outcome": "Yes"}, "All rows where the model says Yes"),
    ],
)
def test_a_page_builds_its_downloads_only_when_asked(name, link, shown, monkeypatch):
    offered = {}
    with monkeypatch.context() as drawing:
        drawing.setattr(
            controls, "download", lambda label, build, *_, **__: offered.update({label: build})
        )
        drawing.setattr(document.Report, "__init__", lambda *_, **__: pytest.fail("It was built."))
        drawing.setattr(audit_setup, "FIRST_WAIT", TIMEOUT)
        page = AppTest.from_file(str(APP), default_timeout=TIMEOUT)
        page.switch_page(f"app_pages/{name}.py").query_params.update(example="tennis", **link)
        pages.run(page)
        if name == "audit":
            pages.run(page.button(key="run_audit").click())
    if name in ("why", "compare"):
        keys = {
            "Report": "download_report",
            "CSV": f"download_{'scores' if name == 'why' else 'causes'}",
        }
        offered = {
            label: lambda key=key: downloaded(press(page, key)) for label, key in keys.items()
        }
    html = unescape(offered.pop("Report")().decode())
    assert texts(page, "headline")[0] in html
    assert shown in html
    assert offered
    assert all(len(pd.read_csv(io.BytesIO(build())).columns) > 1 for build in offered.values())


TENNIS = ("--example", "tennis")


@pytest.mark.parametrize(
    ("arguments", "shown"),
    [
        (("why", "--row", 3), "for row 3?"),
        (("compare", "--row", 3, "--other-row", 0), "for row 0"),
        (("compare", "--row", 3, "--other-example-model", "rule"), " against "),
        (("audit", "--out", "a.csv", "--jobs", 1, "--sample", 4), "A random sample (seed 0)"),
    ],
)
def test_a_command_writes_a_report_beside_its_output(arguments, shown, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    status, out, err = run(*arguments, *TENNIS, "--json", "--report", "r.html")
    html = unescape((tmp_path / "r.html").read_text(encoding="utf-8"))
    assert (status, err.splitlines().count("Wrote the report to r.html.")) == (0, 1)
    assert json.loads(out)["assurance"] in html
    assert shown in html


@pytest.mark.parametrize(
    ("name", "cause"), [("r.pdf", "ends in .html"), ("no/r.html", "no folder"), (".", "directory")]
)
def test_a_bad_path_is_refused_before_any_work(name, cause, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(loading, "_open_example", lambda *_: pytest.fail("It began."))
    for command in (("why", "--row", 0), ("compare", "--row", 0), ("audit", "--out", "a.csv")):
        status, out, err = run(*command, *TENNIS, "--report", name)
        assert (status, out, len(err.splitlines())) == (2, "", 1)
        assert cause in err


def test_the_manuals_python_runs(tmp_path, monkeypatch):
    manual = (Path(__file__).parents[3] / "docs" / "reports.md").read_text(encoding="utf-8")
    monkeypatch.chdir(tmp_path)
    Path("manual.py").write_text(re.search("```python(.*?)```", manual, re.DOTALL)[1])
    assert runpy.run_path("manual.py")["bars"].data
    assert len([*tmp_path.glob("*.html")]) == 3
