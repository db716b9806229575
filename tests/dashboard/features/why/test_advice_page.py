"""Advice, groups and SHAP, on the Why page and on the command line."""

import json
import sys

import pytest

from dashboard import commands
from dashboard.pages import open_page, run, session_of, texts, texts_in
from ratherthan_dashboard.session import loading
from ratherthan_dashboard.work.question import opening


def german():
    question = opening("german-credit")
    return loading.shared_example(question.example, question.model).explainer, question.row


def plans_on(page):
    bodies = (html.proto.body for html in page.get("html"))
    return [
        texts_in(body, "change") for body in bodies if body.startswith('<div class="rt-changes')
    ]


def as_shown(advice):
    return [
        [f"{pair.name}{pair.actual_text} → {pair.range_text}" for pair in plan.pairs]
        for plan in advice.contrasts
    ]


def test_plans_stand_apart_from_the_causes_and_go_into_the_editor():
    (explainer, row), page = german(), open_page()
    advice = explainer.advise(row)
    assert plans_on(page) == as_shown(advice)
    assert advice.assurance() in texts(page, "how-sure")
    assert texts(page, "caution")[0].startswith("Age is protected, yet changing it alone")
    assert not texts(page, "group") + texts(page, "versus")

    page = run(page.segmented_control(key="margin").set_value(0.1))
    safer = explainer.advise(row, margin=0.1)
    assert plans_on(page) == as_shown(safer) != as_shown(advice)
    page = run(page.button(key="try_plan_1").click())
    assert session_of(page).answer_view.draft == safer.contrasts[1].instead
    assert texts(page, "verdict")[-1].endswith("the model says approved")


@pytest.mark.filterwarnings("ignore::PendingDeprecationWarning")  # in importing shap
def test_other_scores_are_worked_out_on_demand_and_close_with_the_row(monkeypatch):
    page = run(open_page(example="tennis").button(key="groups").click())
    assert [line[:3] for line in texts(page, "group")] == ["Air"]
    with monkeypatch.context() as patch:
        patch.setitem(sys.modules, "shap", None)
        page = run(page.button(key="shap").click())
        assert texts(page, "command") == ["pip install 'ratherthan[shap]'"]
    assert any("Outlook = " in line for line in texts(run(page), "versus"))
    page = run(page.button(key="next").click())
    assert not texts(page, "group") + texts(page, "versus")


@pytest.mark.filterwarnings("ignore::PendingDeprecationWarning")  # in importing shap
def test_the_commands_print_what_python_gives():
    asked = "--example", "tennis", "--row", 0
    question = opening("tennis")
    explainer = loading.shared_example(question.example, question.model).explainer
    for words, result in (
        (["advise", "--plans", 1], explainer.advise(0, plans=1)),
        (["groups"], explainer.group_scores(0)),
        (["shap"], explainer.beside_shap(0)),
    ):
        status, printed, _ = commands.run(*words, *asked, "--json")
        assert (status, json.loads(printed)) == (0, result.to_dict())
    status, printed, refusal = commands.run("advise", *asked, "--margin", 5)
    assert (status, printed) == (2, "")
    assert "margin" in refusal
