"""Advice, groups and SHAP, on the Why page and on the command line."""

import sys
from html import unescape

import pytest

from dashboard import commands
from dashboard.pages import (
    downloaded,
    open_page,
    part,
    press,
    texts,
)
from ratherthan_dashboard.session import loading
from ratherthan_dashboard.work.question import opening


def german():
    question = opening("german-credit")
    return loading.shared_example(question.example, question.model).explainer, question.row


def plans_on(page):
    plans = (
        node
        for node in part(page, "card_advice").walk()
        if node.attributes.get("class") == "rt-plan"
    )
    return [plan.texts("change") for plan in plans]


def as_shown(advice):
    return [
        [f"{pair.name}{pair.actual_text} → {pair.range_text}" for pair in plan.pairs]
        for plan in advice.contrasts
    ]


def test_plans_stand_apart_from_the_causes_and_go_into_the_editor():
    (explainer, row), page = german(), open_page(example="german-credit")
    advice = explainer.advise(row)
    assert plans_on(page) == as_shown(advice)
    assert part(page, "card_advice").texts("how-sure") == [advice.assurance()]
    assert texts(page, "caution")[0].startswith("Age is protected, yet changing it alone")
    assert not texts(page, "group") + texts(page, "versus")

    page, barely = press(page, "margin_2"), explainer.advise(row, margin=0.0)
    assert plans_on(page) == as_shown(barely) != as_shown(advice)
    assert len(part(page, "other_plans").texts("plan")) == len(barely.contrasts) - 1 > 0
    assert plans_on(
        open_page(**{key: "".join(value) for key, value in page.query_params.items()})
    ) == as_shown(barely)
    report = downloaded(press(page, "download_report")).decode()
    assert barely.assurance() in unescape(report)
    edited = part(press(page, "try_plan_0"), "fields").texts("edited")
    assert len(edited) == len(barely.contrasts[0].pairs)
    assert texts(page, "verdict")[-1].endswith("the model says approved")


@pytest.mark.filterwarnings("ignore::PendingDeprecationWarning")  # in importing shap
def test_other_scores_are_worked_out_on_demand_and_close_with_the_row(monkeypatch):
    page = press(open_page(example="tennis"), "shows_groups")
    assert [line[:3] for line in texts(page, "group")] == ["Air"]
    with monkeypatch.context() as patch:
        patch.setitem(sys.modules, "shap", None)
        page = press(page, "shows_shap")
        assert texts(page, "command") == ["pip install 'ratherthan[shap]'"]
    page = press(page, "next")
    assert not texts(page, "group") + texts(page, "versus")
    assert any("Outlook = " in line for line in texts(press(page, "shows_shap"), "versus"))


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
        assert (status, commands.without_record(printed)) == (0, result.to_dict())
    status, printed, refusal = commands.run("advise", *asked, "--margin", 5)
    assert (status, printed) == (2, "")
    assert "margin" in refusal
