"""The Causal models page, without a browser."""

import json

import pytest
from streamlit.testing.v1 import AppTest

from dashboard.pages import run, session_of, texts, traces
from ratherthan import CausalModel
from ratherthan_dashboard.charts import layers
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
        min((b for b in boxes if b[0] == x and b[1] > y), key=lambda b: b[1])[2].replace(
            "<br>", " "
        ): tag
        for x, y, tag in zip(*map(drawn["roles"].get, ("x", "y", "text")), strict=True)
    }


def edit(page, **edits):
    key = session_of(page).causal.draft().key
    page.session_state[key] = {"edited_rows": {}, "added_rows": [], "deleted_rows": []} | edits
    return run(page)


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


def test_an_edit_is_answered_and_a_problem_stands_in_its_row():
    page = edit(causal_page(gallery="fire"), edited_rows={2: {"equation": "L and MD"}})
    assert headline(page) == "Because “Lightning strikes” is true."
    assert select(page, "causal_model").options[0] == "Forest fire, edited"
    assert page.query_params == {}
    edit(page, edited_rows={2: {"equation": "L and wind"}})
    assert [bool(words) for words in page.dataframe[-1].value["problem"]] == [False, False, True]
    assert texts(page, "problem")[0].startswith("Row 3: The equation of 'FF'")
    assert headline(page) == "Because “Lightning strikes” is true."
    pick(pick(page, "causal_model", "Voting"), "causal_model", "Forest fire, edited")
    assert page.dataframe[-1].value["equation"][2] == "L and wind"
    edit(page, added_rows=[{"name": "wind", "values": "true, false"}], deleted_rows=[1])
    assert not texts(page, "problem")
    assert [*session_of(page).causal.model().variables] == ["L", "FF", "wind"]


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
    assert len(drawn["variables"]["x"]) <= layers.MOST_DRAWN
    assert "lit indirect edges" in drawn
    assert (
        roles(page, 1).items()
        >= {"x0 <b>false</b>": "CHANGED", "y149 <b>false</b>": "FOLLOWS"}.items()
    )
    run(page.button(key="all_variables").click())
    assert len(page.dataframe[0].value) == 300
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
