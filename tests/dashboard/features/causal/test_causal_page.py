"""The Causal models page, without a browser."""

import json

import pytest
from streamlit.testing.v1 import AppTest

from dashboard.pages import run, session_of, texts, traces
from ratherthan import CausalModel
from ratherthan_dashboard.charts import worlds
from ratherthan_dashboard.server.launch import APP
from ratherthan_dashboard.work.causal import causal_work
from ratherthan_dashboard.work.causal.sheet import read_values, values_text
from ratherthan_datasets.causal_models import MODELS

BOTH = [False, True]


def causal_page(**link):
    page = AppTest.from_file(str(APP), default_timeout=60).switch_page("app_pages/causal.py")
    page.query_params.update(link)
    return run(page)


def select(page, key):
    return next(box for box in page.selectbox if box.key.startswith(f"{key}-"))


def pick(page, key, words):
    box = select(page, key)
    return run(box.set_value(box.options.index(words)))


def headline(page):
    return texts(page, "headline")[0]


def roles(page, chart):
    """Each marked variable's label and value, with the word above it."""
    drawn = traces(page, chart)
    boxes = [
        box
        for name in ("labels", "changed labels")
        for box in zip(*map(drawn[name].get, ("x", "y", "text")), strict=True)
    ]
    return {
        min((b for b in boxes if b[0] == round(x) and b[1] > y), key=lambda b: b[1])[2].replace(
            "<br>", " "
        ): tag
        for x, y, tag in zip(*map(drawn["roles"].get, ("x", "y", "text")), strict=True)
    }


def edit(page, **fields):
    for key, words in fields.items():
        page.text_input(key=key).set_value(words)
    return run(page)


def press(page, key):
    return run(page.button(key=key).click())


def load(page, content, name="mine.json"):
    content = content if isinstance(content, bytes) else json.dumps(content).encode()
    return run(page.file_uploader[0].upload(name, content))


def test_changed_held_and_downstream_are_told_apart():
    page = causal_page(gallery="rocks")
    assert roles(page, 0) == {"Suzy throws <b>true</b>": "CAUSE"}
    assert roles(page, 1) == {
        "Suzy throws <b>false</b>": "CHANGED",
        "Billy hits <b>false</b>": "HELD",
        "Suzy hits <b>false</b>": "FOLLOWS",
        "Bottle shatters <b>false</b>": "FOLLOWS",
    }
    assert traces(page, 2)["degree"]["x"] == [0.5, 0.5]
    run(page.button(key="check").click())
    assert texts(page, "ruling") == ["As printed, this is an actual cause."]
    run(page.multiselect(key="claimed").set_value(["BT"]))
    assert texts(page, "ruling") == []
    run(page.button(key="check").click())
    assert texts(page, "ruling") == ["As printed, this is not an actual cause: it fails AC2."]


def test_a_question_is_built_by_choosing_and_its_link_reopens_it():
    page = pick(causal_page(), "contrast_value_0", "Beetle")
    assert "the number of eyes is 5 rather than 2" in headline(page)
    pick(page, "context_0", "7")
    assert "the number of legs is 7 rather than 6" in headline(page)
    assert session_of(page).causal.asked.here.statement.text() == "O == 'Unknown'"
    link = session_of(page).causal.link()
    assert headline(causal_page(**link)) == headline(page)
    run(page.button(key="fact_add").click())
    assert len(session_of(page).causal.asked.here.statement.tests) == 2
    run(page.button(key="fact_remove_1").click())
    run(page.button_group(key="form").set_value("but"))
    assert texts(page, "world") == ["Here", "There"]
    assert " here but " in headline(page)
    run(page.button_group(key="tested").set_value("there"))
    assert texts(page, "world") == ["What happened there", "What would have happened"]


def test_ticks_shrink_the_explanation_to_nothing():
    page = run(causal_page().button(key="example_5.2").click())
    assert headline(page) == "Because the number of legs is 7 and the annotation is “Unknown”."
    run(page.checkbox(key="known_here_5").check())
    assert headline(page) == "Because the number of legs is 7."
    assert roles(page, 0)["Annotation <b>Unknown</b>"] == "KNOWN"
    run(page.checkbox(key="known_here_0").check())
    assert headline(page).startswith("There is nothing new to say")
    run(page.checkbox(key="lacks_here_1").check())
    assert headline(page).startswith("Whenever the ")


def test_a_false_premise_says_what_is_so_and_offers_it():
    page = causal_page(gallery="planner", question="6.6-printed")
    assert "in fact “Action 1 is chosen” is true and “Action 2 is chosen” is true" in headline(page)
    assert not texts(page, "proved")
    assert headline(run(page.button(key="ask_actual").click())).startswith("Because")


def test_an_answer_that_ran_out_of_time_says_so_and_can_search_longer(monkeypatch):
    monkeypatch.setattr(causal_work, "BUDGET", 1e-9)
    page = causal_page(gallery="voting")
    assert headline(page) == "Nothing was found in the time allowed."
    assert [words[:9] for words in texts(page, "how-sure")] == ["Undecided"] * 2
    assert texts(run(page.button(key="longer").click()), "how-sure")[0].startswith("Proved")


@pytest.mark.parametrize(
    "link",
    [
        {"gallery": "nothing"},
        {"gallery": "fire", "question": "9.9"},
        {"gallery": "fire", "asked": '{"here": {"model": "own-1"}}'},
    ],
)
def test_a_link_that_does_not_fit_says_so(link):
    page = causal_page(**link)
    assert page.warning[0].value.startswith("This link could not be followed.")
    assert headline(page).startswith("Because")


def test_an_edit_is_answered_and_a_problem_waits_in_its_field():
    page = edit(causal_page(gallery="fire"), equation_2="L and MD", label_0="A storm")
    assert headline(page) == "Because “A storm” is true."
    assert select(page, "causal_model").options[:2] == [
        "Forest fire, edited",
        "Arthropod classifier",
    ]
    assert page.query_params == {}
    edit(page, equation_2="L and wind")
    assert texts(page, "problem")[0].startswith("The equation of 'FF'")
    assert headline(page) == "Because “A storm” is true."
    assert texts(press(page, "save"), "problem")[-1].startswith("Not saved")
    pick(pick(page, "causal_model", "Voting"), "causal_model", "Forest fire, edited")
    assert page.text_input(key="equation_2").value == "L and wind"
    edit(press(press(page, "icon_drop_variable_1"), "add_variable"), name_3="wind")
    assert not texts(page, "problem")
    assert [*session_of(page).causal.model().variables] == ["L", "FF", "wind"]
    press(edit(page, equation_2="("), "discard_draft")
    assert page.text_input(key="equation_1").value == "L and wind"


def test_a_new_model_is_named_and_a_files_name_outranks_its_own():
    page = edit(press(causal_page(), "new_model"), model_name="Voting", equation_2="a or b")
    assert headline(page) == "Because a is true and b is true."
    named = session_of(page).causal.model().named("Doors").to_json().encode()
    assert select(load(page, named), "causal_model").options[:2] == ["Voting (2)", "Doors"]


def test_a_case_is_found_in_which_the_fact_is_so():
    page = press(pick(causal_page(), "fact_value_0", "Spider"), "find_case")
    work = session_of(page).causal
    assert work.asked.here.context == {"L": 8, "S": False, "E": 8, "C": False, "W": 0}
    assert "the number of legs becomes 8" in texts(page, "found")[0]
    press(pick(page, "fact_value_0", "Fly"), "find_here")
    assert (work.asked.foil.text(), headline(page)[:7]) == ("O == 'Spider'", "Because")
    press(
        pick(pick(press(page, "fact_add"), "fact_name_1", "Number of legs"), "fact_value_1", "7"),
        "find_case",
    )
    assert texts(page, "found")[0].startswith("Whatever the inputs, it is never so")


def test_the_rejection_of_the_pages_own_answer_is_put_in_plain_words():
    page = press(causal_page(gallery="annotated", question="6.1-annotation"), "check")
    assert texts(page, "ruling") == ["As printed, this is not an actual cause: it fails AC2."]
    assert "own answer, and that answer stands. It is only part of" in texts(page, "caution")[0]
    run(page.multiselect(key="claimed").set_value(["W"]))
    assert not texts(press(page, "check"), "caution")


def test_a_saved_model_loads_and_a_failed_load_loses_nothing():
    saved = CausalModel.from_dict(MODELS["orders"].spec).to_json().encode()
    page = load(causal_page(), saved)
    work, before = session_of(page).causal, headline(page)
    assert work.model().to_json().encode() == saved
    load(page, {"variables": {"a": {"values": BOTH, "equation": "a"}}}, "loop.json")
    assert texts(page, "problem")[0].startswith("loop.json was not loaded. 'a' depends on itself")
    assert (headline(page), work.model().to_json().encode()) == (before, saved)


def test_odd_names_stay_text():
    odd = "<img src=x> *$a$*"
    variables = {
        odd: {"values": [odd, "it's"]},
        "b": {"values": BOTH, "equation": f"`{odd}` == {odd!r}"},
    }
    page = load(causal_page(), {"variables": variables})
    assert odd in headline(page)
    assert not any("<img" in each.proto.body for each in page.get("html"))
    assert "<img" not in json.dumps(traces(page, 0))


def test_a_model_of_hundreds_of_variables_shows_its_telling_part():
    variables = {f"x{at}": {"values": [True, False]} for at in range(150)}
    for at in range(150):
        before = f"y{at - 1}" if at else "True"
        variables[f"y{at}"] = {"values": BOTH, "equation": f"{before} and x{at}"}
    page = load(causal_page(), {"variables": variables})
    drawn = traces(page, 1)
    assert len(drawn["variables"]["x"]) <= worlds.LIMITS.drawn
    assert "lit indirect edges" in drawn
    assert (
        roles(page, 1).items()
        >= {"x0 <b>false</b>": "CHANGED", "y149 <b>false</b>": "FOLLOWS"}.items()
    )
    run(page.button(key="all_variables").click())
    assert len(page.dataframe[0].value) == 300
    assert edit(page, find_variable="Y149").text_input(key="equation_299").value == "y148 and x149"
    pick(pick(page, "context_find", "x140"), "context_140", "false")
    assert headline(page) == "Because x140 is false."


@pytest.mark.parametrize(
    "values",
    [
        [False, True],
        [-1, 0.5, 1e-9],
        ["a b", "1", "true", "a, b", "", " x", '"', "it's", "\n", "1e5"],
    ],
)
def test_values_survive_the_editor(values):
    assert json.dumps(read_values(values_text(values))) == json.dumps(values)


def test_a_quick_second_action_with_the_old_address_keeps_the_edited_model():
    page = causal_page(gallery="rocks")
    old_address = dict(page.query_params)
    edit(page, model_name="Near miss")
    page.query_params.update(old_address)
    assert run(page).text_input(key="model_name").value == "Near miss"
    assert page.query_params == {}
