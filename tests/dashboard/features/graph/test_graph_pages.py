"""A table's causal graph on the Rules, Why and Compare pages, and the switch that sets it aside."""

import html
import re
from itertools import pairwise
from pathlib import Path

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import pytest
from sklearn.linear_model import LogisticRegression

from dashboard.features.compare.test_compare_page import link_of, open_compare
from dashboard.features.data.test_data_page import pick, upload, visit
from dashboard.features.saved_work.test_saved_work import open_work
from dashboard.own_files import preloaded
from dashboard.pages import (
    charts,
    listed_rows,
    open_page,
    part,
    press,
    run,
    session_of,
    texts,
    value_of,
)
from ratherthan import Explainer, Rules
from ratherthan_dashboard.charts.columns import OUTCOME, ColumnGraph, Lighting
from ratherthan_dashboard.features.shared.top_bar import RULES, WHY
from ratherthan_dashboard.reports import compare_report, why_report
from ratherthan_dashboard.server import launched
from ratherthan_dashboard.session import loading
from ratherthan_dashboard.work.question import opening, settings_in
from ratherthan_dashboard.work.saved_file import SavedWork
from ratherthan_datasets import EXAMPLES

GRADE = "<b>grade"
SAVING, EARNING = ("salary", "savings"), (GRADE, "salary")
# Salary 75 and savings 25, and the same person four grades up.
ROW, PROMOTED = 0, 4


def applicants():
    """Savings rise by 0.3 of salary, which follows a grade that the model does not read."""
    grade = np.tile(np.roll(np.arange(1, 11), -3), 6)
    salary = 55 + 5 * grade
    savings = salary * 3 / 10 + np.repeat([2.5, -2.5, 5, -5, 0, 0], 10)
    noise = np.random.default_rng(0).integers(0, 9, 60)
    table = pd.DataFrame({"salary": salary, "savings": savings, GRADE: grade, "noise": noise})
    return table.assign(decision=np.where(salary + 5 * savings >= 225, "approved", "declined"))


def lender():
    """Approve once salary + 5 x savings reaches 225."""
    model = LogisticRegression().fit(applicants()[[*SAVING]], ["approved", "declined"] * 30)
    model.coef_, model.intercept_ = np.array([[-1.0, -5.0]]), np.array([224.9])
    return model


@pytest.fixture
def launch(monkeypatch):
    def start(*arrows):
        loading._launch_uploads.clear()
        given = preloaded(applicants(), lender(), Rules().with_arrows(arrows))
        monkeypatch.setattr(launched, "_preloaded", given)
        return open_page()

    return start


def boxes(drawn):
    """Return each box's words, with the tag above it."""
    found = {}
    for name in ("labels", "changed labels"):
        for x, y, words in zip(*map(drawn[name].get, ("x", "y", "text")), strict=True):
            found[x, y] = html.unescape(re.sub("<.*?>", "", words.replace("<br>", " ")))
    tagged = dict.fromkeys(found.values(), "")
    for x, y, tag in zip(*map(drawn["roles"].get, ("x", "y", "text")), strict=True):
        tagged[found[min(at for at in found if at[0] == round(x) and at[1] > y)]] = tag
    return tagged


def whole_graph(page):
    return boxes([chart for chart in charts(page) if "variables" in chart][-1])


def switch(page, flows):
    return run(page.button_group(key="changes").set_value(flows))


def arrows(page):
    return session_of(page).question.rules_in_force.arrows


def add_arrow(page, cause, effect):
    page = pick(pick(page, "arrow_cause", cause), "arrow_effect", effect)
    return run(page.button(key="add_arrow").click())


def test_a_way_is_lit_along_its_paths_and_the_editor_obeys_the_graph(launch):
    page = launch(SAVING, EARNING)
    lit = whole_graph(press(page, "graph_chart", GRADE))
    assert lit == {
        f"{GRADE} 4 → 6": "CHANGED",
        "salary 75 → 85": "FOLLOWS",
        "savings 25 → 28": "FOLLOWS",
        "The model says declined → approved": "",
    }
    assert texts(page, "route")[0].startswith("It works only through salary and savings")
    assert "your assumption" in part(page, "card_graph").text

    press(page, "field_0", "85")
    assert (value_of(page, "field_1"), part(page, "draft").texts("chip")) == ("28.0", ["approved"])
    press(page, "field_1", "26")
    assert part(page, "draft").texts("chip") == ["declined"]
    assert GRADE in listed_rows(press(page, "row"))


def test_the_switch_is_kept_in_the_link_and_in_saved_work(launch, monkeypatch):
    page = launch(SAVING)
    flowing = part(page, "pairs").text
    assert "75 → 85" in flowing
    alone = part(switch(page, False), "pairs").text
    assert "75 → 85" not in alone
    assert (link_of(page)["changes"], texts(page, "route")) == ("alone", [])
    assert part(open_page(**link_of(page)), "pairs").text == alone
    assert "no answer uses these arrows" in "".join(texts(visit(page, RULES), "note"))

    written, to_json = [], SavedWork.to_json
    monkeypatch.setattr(SavedWork, "to_json", lambda work: written.append(to_json(work)) or "")
    run(visit(page, WHY).button(key="saved_work").click())
    page = open_work(launch(), written[-1].encode())
    assert part(page, "pairs").text == alone
    assert part(switch(page, True), "pairs").text == flowing


def test_arrows_are_added_refused_by_name_removed_and_loaded(launch):
    page = launch()
    assert "suggested rule" in part(page, "see_suggestions").text
    assert arrows(visit(page, RULES)) == ()
    assert page.button(key="accept_arrow_1_0").label == "savings → salary"
    assert arrows(run(page.button(key="accept_arrow_0_1").click())) == (SAVING,)
    assert "When salary rises by 1, savings rises by 0.3." in texts(page, "sentence")
    assert not texts(page, "caution")

    (refusal,) = texts(add_arrow(page, "savings", "salary"), "problem")
    assert refusal.startswith("savings → salary was not added. The causes form a cycle")
    assert texts(add_arrow(page, "salary", "noise"), "caution")[0].startswith("Poor fit")
    assert arrows(run(page.button(key="drop_arrow_0_3").click())) == (SAVING,)

    upload(page, "Graph file", "typo.dot", b"digraph { salry -> savings }")
    assert "'salry', which is not a column" in texts(page, "problem")[0]
    graph = Rules().with_arrows([EARNING]).to_graphml()
    assert arrows(upload(page, "Graph file", "mine.graphml", graph.encode())) == (EARNING,)
    assert arrows(run(page.button(key="undo_rules").click())) == (SAVING,)


def test_two_rows_tell_a_source_from_what_follows_and_light_what_is_copied(launch):
    link = link_of(launch(SAVING))
    page = open_compare(**link, other_row=PROMOTED)
    assert whole_graph(page) == {
        "salary 75 but 95": "SOURCE",
        "savings 25 but 31": "FOLLOWS",
        "The model says declined but approved": "",
    }
    assert whole_graph(press(page, "graph_chart", "salary")) == {
        "salary 75 → 95": "CHANGED",
        "savings 25 → 31": "FOLLOWS",
        "The model says declined → approved": "",
    }


def test_reports_draw_the_graph_and_state_its_equations():
    explainer = Explainer(lender(), applicants(), Rules().with_arrows([SAVING, EARNING]))
    rows = compare_report(explainer, explainer.compare(ROW, PROMOTED))
    other = explainer.with_rules(explainer.rules)
    models = compare_report(explainer, explainer.compare(ROW, ROW, other=other), other)
    for report, count in ((why_report(explainer, ROW), 1), (rows, 1), (models, 2)):
        drawn = [section for section in report.sections if "your assumption" in section.note]
        assert len(drawn) == count
        go.Figure(drawn[0].parts[0].to_dict())
        assert "savings rises by 0.3" in report.html()
        assert GRADE not in report.html()


@pytest.mark.slow
def test_the_opening_screen_has_the_illustration_and_released_work_has_not():
    page = open_page()
    assert "illustration" in part(page, "card_graph").text
    assert "FOLLOWS" in whole_graph(page).values()
    assert "given the graph" in texts(page, "how-sure")[0]
    released = {key: value for key, value in link_of(page).items() if key != "changes"}
    plain = loading.shared_example("german-credit", "forest").explainer.why(int(released["row"]))
    assert texts(open_page(**released), "headline") == [plain.headline()]

    saved = (Path(__file__).parents[1] / "saved_work" / "former-words.json").read_bytes()
    asked = session_of(open_work(page, saved)).question
    assert (asked.example, asked.rules_in_force.arrows) == ("german-credit", ())


@pytest.mark.parametrize("name", ["german-credit", "adult"])
def test_an_illustration_is_in_force_only_while_it_is_asked_for(name):
    plain, given = opening(name), EXAMPLES[name].arrows
    flowing = plain.flowing(True)
    assert (plain.rules_in_force.arrows, flowing.rules_in_force.arrows) == ((), given)
    assert flowing.redrawn(flowing.drawn_rules) == flowing

    fewer = flowing.redrawn(flowing.drawn_rules.with_arrows(given[1:]))
    own = plain.redrawn(plain.rules.with_arrows(given[:1]))
    assert (fewer.rules_in_force.arrows, own.rules_in_force.arrows) == (given[1:], given[:1])
    # Undo restores the rules alone, and a rules file replaces all that is in force.
    assert (fewer.under(plain.rules), own.under(plain.rules)) == (flowing, plain)
    assert flowing.redrawn(plain.rules) == plain
    for asked in (plain, flowing, fewer, own.flowing(False)):
        assert settings_in(asked.link(), flowing) == asked


@pytest.mark.parametrize("seed", range(3))
def test_thirty_columns_are_drawn_apart_and_what_is_lit_is_never_left_out(seed):
    random, names = np.random.default_rng(seed), [f"column {at}" for at in range(30)]
    table = pd.DataFrame(random.integers(0, 4, (40, 30)), columns=names)
    pairs = [(names[random.integers(at)], names[at]) for at in range(5, 30)]
    rules = Rules().with_arrows(pairs)
    graph = ColumnGraph(Explainer(lambda rows: rows.sum(axis=1) > 45, table, rules))
    for cause, effect in pairs[::6]:
        layout = graph.layout([cause, effect], names)
        assert {cause, effect, OUTCOME} <= {*layout.names}
        assert (cause, effect) in layout.routes
    drawn = {name: graph.box(name, table.iloc[0]) for name in names}
    lighting = Lighting(drawn | {OUTCOME: drawn[names[0]]})
    shapes = graph.figure(layout, lighting, 1000).data[0]
    assert len(shapes.y) > 25
    spans = sorted(zip(shapes.base, shapes.y, shapes.width, strict=True))
    for (x, y, size), (next_x, next_y, next_size) in pairwise(spans):
        assert x != next_x or next_y - y > (size + next_size) / 2
