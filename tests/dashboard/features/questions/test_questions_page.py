import json

import pytest
from streamlit.testing.v1 import AppTest

from dashboard.odd_examples import NAMES, OTHER, OWN
from dashboard.pages import TIMEOUT, run, texts
from ratherthan import Rules
from ratherthan_dashboard.server.launch import APP
from ratherthan_dashboard.work.queries import KINDS
from ratherthan_dashboard.work.question import opening


def questions(**link):
    page = AppTest.from_file(str(APP), default_timeout=TIMEOUT)
    page.query_params.update({"example": "tennis"} | link)
    return run(page.switch_page("app_pages/questions.py"))


def link_of(page):
    return {
        key: each if isinstance(each, str) else each[0] for key, each in page.query_params.items()
    }


def test_it_opens_on_an_answer_whose_witness_leads_to_the_why_page():
    page = questions()
    assert texts(page, "headline") == [
        "Yes. Of the ways to get “No”, at least one makes fewer than three changes."
    ]
    assert texts(page, "change") == ["Humiditynormal → high"]
    assert texts(page, "setting") == ["Outlook: sunny", "Wind: weak"]
    run(page.button(key="open_0").click())
    assert link_of(page)["set.Humidity"] == "high"
    assert texts(page, "question")[:2] == ["Why No rather than", "Yes"]


@pytest.mark.usefixtures("odd_examples")
def test_every_sentence_has_an_answer_and_a_link_and_keeps_odd_names_as_text():
    page = questions(example="awkward")
    for kind in list(KINDS)[1:]:
        run(page.radio(key="ask").set_value(kind))
        (headline,) = texts(page, "headline")
        assert texts(page, "proved")
        assert any(NAMES[0] in change or NAMES[1] in change for change in texts(page, "change"))
        assert texts(page, "change")[0].endswith(f"{OWN} → {OTHER}")
        assert not any(OWN in html.proto.body for html in page.get("html"))
        assert texts(questions(**link_of(page)), "headline") == [headline]


def test_blanks_ask_again():
    page = questions(ask="never", column="Wind")
    assert texts(page, "headline")[0].endswith("changes, every one leaves Wind as it is.")
    run(page.radio(key="among").set_value("all"))
    assert texts(page, "headline")[0].endswith("not every one leaves Wind as it is.")
    assert texts(page, "instead")[-1] == "strong"
    run(page.radio(key="ask").set_value("values"))
    run(page.button(key="remove_0").click())
    assert json.loads(link_of(page)["values"]) == [["Wind", "==", "strong"]]
    run(page.selectbox(key="sign_1").set_value(1))
    assert texts(page, "headline")[0].endswith("has Wind at anything but “strong”.")
    run(page.button(key="add_value").click())
    run(
        page.selectbox(key="value_2").set_value(page.selectbox(key="value_2").options.index("rain"))
    )
    assert texts(page, "headline")[0].startswith("No.")


def test_every_way_changes_a_column_once_the_rules_leave_no_other():
    link = {"ask": "always", "column": "Humidity"}
    assert texts(questions(**link), "headline")[0].endswith("not every one changes Humidity.")
    still = opening("tennis").under(Rules(fixed=["Wind"])).link()
    assert texts(questions(**still, **link), "headline")[0].startswith("Yes.")


def test_the_rules_in_force_bind_the_question():
    calm = Rules(forbid=["Outlook == 'rain' and Wind == 'strong'"])
    link = {"ask": "never", "column": "Wind", "among": "minimal"}
    page = questions(**opening("tennis").under(calm).link(), **link)
    assert texts(page, "headline")[0].startswith("Yes.")
    assert texts(page, "how-sure")[0].startswith("Proved under the rules")


def test_a_number_is_asked_for_with_a_sign():
    page = questions(example="penguins", ask="values", values='[["body_mass", "<=", "3000"]]')
    assert "has the body mass at 3000 g or less" in texts(page, "headline")[0]
    run(page.number_input(key="number_1").set_value(1.0))
    assert texts(page, "headline")[0].startswith("No.")


def test_a_faulty_condition_is_refused_in_place_and_kept():
    page = questions(ask="free", condition="wind == 'strong'")
    assert "did you mean Wind" in texts(page, "problem")[0]
    assert (page.text_input(key="condition").value, texts(page, "headline")) == (
        "wind == 'strong'",
        [],
    )
    run(page.text_input(key="condition").set_value("Wind == 'strong'"))
    assert (texts(page, "problem"), texts(page, "instead")[-1]) == ([], "strong")


@pytest.mark.parametrize(
    "link", [{"ask": "no"}, {"column": "x"}, {"values": "[1]"}, {"fixed": "{"}, {"below": "-1"}]
)
def test_a_link_that_does_not_fit_says_so_and_opens_the_first_question(link):
    page = questions(**link)
    assert "could not be followed" in page.warning[0].value
    assert "fewer than three" in texts(page, "headline")[0]


def test_the_program_is_written_only_when_asked_for():
    page = questions()
    assert not page.code
    run(page.button(key="write_program").click())
    assert "sunny" in page.code[0].value
    assert page.get("download_button")
