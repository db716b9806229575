"""Editing the rules, and every page's answer under them."""

from dataclasses import replace

import pytest

from dashboard.features.compare.test_compare_page import link_of, open_compare
from dashboard.features.data.test_data_page import (
    go,
    headline,
    pick,
    trained,
    upload,
    visit,
    with_table,
)
from dashboard.odd_examples import NAMES, OTHER
from dashboard.own_files import AGE, HOURS, JOB, csv, people, preloaded
from dashboard.pages import (
    open_page,
    press,
    run,
    session_of,
    texts,
    traces,
)
from ratherthan import QuestionError, Rules
from ratherthan_dashboard.features.shared import row_picker
from ratherthan_dashboard.features.shared.top_bar import DATA, RULES, WHY
from ratherthan_dashboard.server import launched
from ratherthan_dashboard.session import loading
from ratherthan_dashboard.work import rule_edits, rules_link
from ratherthan_dashboard.work.question import opening, settings_in
from ratherthan_datasets import EXAMPLES

TENNIS = opening("tennis")
STORM = "Outlook == 'rain' and Wind == 'strong'"


def open_under(question=TENNIS, path=WHY, **keys):
    page = open_page(**question.under(Rules(**keys) if keys else None).link())
    return page if path == WHY else visit(page, path)


def opened(page, line):
    page.session_state[f"values_{line}"] = True
    return run(page)


def in_force(page):
    return session_of(page).question.rules


def tennis_why(rules, row=3):
    return loading.shared_example("tennis", "tree").explainer.with_rules(rules).why(row, "No")


def test_a_combination_from_lists_reaches_the_answer_the_link_and_no_other_visitor(monkeypatch):
    page = pick(pick(open_under(path=RULES), "add_test", "Outlook"), "test_value_0", "rain")
    page = pick(pick(page, "add_test", "Wind"), "test_value_1", "strong")
    page = run(page.button(key="forbid").click())
    assert in_force(page).forbid == (STORM,)
    assert texts(page, "sentence") == ["Never: Outlook is “rain” and Wind is “strong”"]
    assert page.button(key="breaches_0").label == "2 real rows break it"
    copied = link_of(page)

    answers = [open_page(**copied), visit(page, WHY), open_page(example="tennis")]
    assert [len(traces(each, 1)["contrasts"]["x"]) for each in answers[:2]] == [1, 1]
    assert in_force(answers[2]) == TENNIS.rules == loading.shared_example("tennis", "tree").rules

    page = run(
        run(page.selectbox(key="example").select("loan")).selectbox(key="example").select("tennis")
    )
    assert link_of(page) == copied
    monkeypatch.setattr(row_picker, "choose", lambda loaded, rows, key: int(rows[0]))
    page = run(visit(page, RULES).button(key="breaches_0").click())
    assert texts(page, "headline")[0].startswith("This row itself breaks")


@pytest.mark.parametrize(
    ("example", "column"), [("tennis", "Outlook"), ("penguins", "Body mass (g)")]
)
def test_the_builder_starts_from_values_that_leave_the_row_alone(example, column):
    page = pick(open_under(opening(example), RULES), "add_test", column)
    assert in_force(run(page.button(key="forbid").click())).forbid
    assert texts(visit(page, WHY), "headline")[0].startswith("Had ")


def test_a_refused_setting_waits_in_its_field_until_it_fits():
    page = pick(open_under(path=RULES), "direction_0_tennis", "Only up")
    page = run(
        opened(page, "0_tennis").multiselect(key="orders_0_tennis").set_value(["rain", "sunny"])
    )
    assert "leaves out 'overcast'" in texts(page, "problem")[0]
    assert in_force(page) == TENNIS.rules
    assert texts(run(page.button(key="save_rules").click()), "problem")[0].startswith("Not saved")
    # Both arrive in one run.
    page.checkbox(key="protected_1_tennis").check()
    page = run(page.number_input(key="costs_2_tennis").set_value(4))
    page = run(opened(page, "0_tennis").multiselect(key="orders_0_tennis").select("overcast"))
    page = run(page.selectbox(key="group_0_tennis").select("Air"))
    assert not texts(page, "problem")
    assert in_force(page) == replace(
        TENNIS.rules,
        only_up=["Outlook"],
        orders={"Outlook": ["rain", "sunny", "overcast"]},
        protected=["Humidity"],
        costs={"Wind": 4},
        groups={"Air": ["Humidity", "Wind", "Outlook"]},
    )
    page = run(run(page.button(key="undo_rules").click()).button(key="undo_rules").click())
    assert (in_force(page).only_up, in_force(page).protected) == ((), ("Humidity",))


def test_suggestions_are_accepted_one_by_one_or_all_but_the_dismissed():
    page = open_under(opening("german-credit"), RULES, costs={"age": 2})
    assert "Protect Age" in texts(page, "subtitle")
    run(page.button(key="accept_protected_12").click())
    assert (in_force(page).protected, in_force(page).only_up) == (("age",), ())
    assert "Protect Age" not in texts(page, "subtitle")
    run(page.button(key="icon_dismiss_protected_8").click())
    run(page.button(key="accept_all").click())
    assert "age" in in_force(page).only_up
    assert in_force(page).favourable == "approved"
    assert not texts(page, "subtitle")
    assert texts(run(page.button(key="restore").click()), "subtitle") == ["Protect Personal status"]


def test_outcomes_are_named_and_a_column_is_kept_out_of_advice():
    page = run(open_under(path=RULES).text_input(key="outcome_0_tennis").set_value(" stay in "))
    favourable = next(box for box in page.selectbox if box.label == "Favourable")
    run(favourable.set_value(favourable.options.index("stay in")))
    run(page.checkbox(key="not_actionable_2_tennis").check())
    assert (in_force(page).outcomes, in_force(page).favourable) == ({"No": "stay in"}, "No")
    assert "Never advised: Wind" in texts(page, "sentence")
    assert "to get “stay in”" in texts(visit(page, "app_pages/questions.py"), "headline")[0]
    assert set(texts(page, "chip")) == {"stay in", "Yes"}
    run(visit(page, RULES).text_input(key="outcome_0_tennis").set_value(""))
    assert in_force(page).outcomes == {}


def test_a_detected_code_is_named_and_can_be_corrected():
    table = people()
    table.loc[::5, HOURS] = 9999
    page = upload(visit(open_page(), DATA), "Table file", "coded.csv", csv(table))
    page = visit(trained(page, "logistic"), RULES)
    assert texts(page, "codes")[0].startswith("9999 in ")
    line = f"0_{session_of(page).question.table_key}"
    for written, codes in (("9999, never", {}), ("", {HOURS: ()}), ("9999", {HOURS: (9999,)})):
        run(opened(page, line).text_input(key=f"special_{line}").set_value(written))
        assert in_force(page).special == codes
        assert bool(texts(page, "problem")) == ("never" in written)
        assert bool(texts(page, "codes")) == bool(written)


def test_a_bad_condition_or_file_changes_nothing_and_keeps_what_was_typed():
    page = run(open_under(path=RULES, forbid=[STORM]).button(key="icon_edit_rule_0").click())
    page.text_area(key="typed_condition").set_value("Outlok == 'rain'")
    page = run(page.button(key="forbid").click())
    assert "Did you mean 'Outlook'?" in texts(page, "problem")[0]
    assert page.text_area(key="typed_condition").value == "Outlok == 'rain'"
    page = upload(page, "Rules file", "mine.toml", b"fixd = ['Wind']")
    assert "mine.toml: The rules have an unknown key" in texts(page, "problem")[0]
    assert in_force(page).forbid == (STORM,)

    page.text_area(key="typed_condition").set_value("Outlook == 'rain'")
    assert in_force(run(page.button(key="forbid").click())).forbid == ("Outlook == 'rain'",)
    page = upload(page, "Rules file", "mine.toml", b"fixed = ['Wind']")
    assert in_force(page) == Rules(fixed=["Wind"], labels=TENNIS.rules.labels)


def test_one_click_relaxes_the_rule_that_leaves_no_way():
    page = open_under(fixed=["Humidity", "Wind"])
    assert texts(page, "headline") == [tennis_why(in_force(page)).headline()]
    assert "Wind never changes" in texts(page, "sentence")
    page = press(page, "field_1", "high")
    assert texts(page, "caution") == ["The rules forbid this edit. Humidity never changes."]
    page = press(page, "relax_0")
    assert in_force(page).fixed == ("Wind",)
    assert texts(page, "headline") == [tennis_why(Rules(fixed=["Wind"])).headline()]


def test_a_link_is_an_edge_and_is_followed_by_try_it_and_by_copies():
    page = pick(open_under(path=RULES, fixed=["Humidity"]), "linked", "Wind")
    page.text_area(key="typed_formula").set_value("'strong' if Outlook == 'rain' else 'weak'")
    page = run(page.button(key="link").click())
    assert "Wind follows Outlook" in texts(page, "sentence")

    assert len(traces(visit(page, WHY), 1)["links heads"]["x"]) == 1
    page = press(page, "try_best")
    assert texts(page, "followed") == ["Windweak → strong"]
    assert texts(page, "verdict")[-1] == "With 1 change, the model says No"
    assert link_of(press(page, "explain"))["set.Wind"] == "strong"

    page = open_compare(**TENNIS.under(in_force(page)).link(), other_row=8)
    page = press(page, "try_best")
    assert texts(page, "followed") == ["Windweak → strong"]
    assert texts(page, "verdict")[-1] == "With 1 change, the model says No"


def test_both_models_are_compared_under_the_rules():
    link = replace(TENNIS, row=8).under(Rules(forbid=[STORM])).link()
    page = open_compare(**link, compare="models")
    assert texts(page, "headline") == ["Day 8 breaks one rule."]
    assert "breaks" not in texts(press(page, "relax_0"), "headline")[0]


def test_own_files_have_one_home_for_ranges_and_rules_may_read_any_column():
    page = run(trained(with_table(), "logistic").selectbox(key="column").select(HOURS))
    page = visit(run(page.number_input(key="least").set_value(40.0)), RULES)
    key = session_of(page).question.table_key
    assert opened(page, f"0_{key}").number_input(key=f"least_0_{key}").value == 40
    page = run(page.number_input(key=f"greatest_0_{key}").set_value(45.0))
    page = run(page.button(key="type_condition").click())
    person = people()["person_id"][session_of(page).question.row]
    written = f"person_id == '{person}' and changed(`{AGE}`)"
    page.text_area(key="typed_condition").set_value(written)
    page = pick(run(page.button(key="forbid").click()), "linked", AGE)
    page = run(pick(page, "manner", "moves step for step with").button(key="link").click())
    assert in_force(page).links == {AGE: f"actual(`{AGE}`) + `{HOURS}` - actual(`{HOURS}`)"}
    page = visit(run(page.button(key="undo_rules").click()), DATA)
    page = run(page.selectbox(key="column").select(HOURS))
    assert page.number_input(key="greatest").value == 45
    rules = Rules(ranges={HOURS: [40, 45]}, forbid=[written])
    assert texts(go(page), "headline") == headline(kind="logistic", rules=rules)

    other = csv(people().drop(columns="person_id"))
    page = upload(visit(page, DATA), "Table file", "next.csv", other)
    assert "'person_id', which is not a column" in texts(page, "problem")[0]
    assert not run(page.button(key="drop_rules").click()).button(key="go").disabled


def test_a_launchs_rules_are_in_force_and_in_its_links(monkeypatch):
    given = preloaded(example="tennis", rules=Rules(fixed=["Humidity"]))
    monkeypatch.setattr(launched, "_preloaded", given)
    page = open_page()
    assert texts(page, "headline") == [tennis_why(given.choices.rules).headline()]
    monkeypatch.undo()
    assert in_force(open_page(**link_of(page))).fixed == ("Humidity",)


def test_an_edited_row_outlasts_a_range_that_leaves_its_value_out():
    edited = replace(TENNIS, row=5, edits=(("Outlook", "rain"),))
    page = open_under(edited, ranges={"Outlook": ["sunny"]})
    assert session_of(page).question.edits == edited.edits


def test_awkward_names_stay_text(odd_examples):
    page = pick(open_under(opening("awkward"), RULES), "add_test", NAMES[4])
    page = run(pick(page, "test_value_0", OTHER).button(key="forbid").click())
    assert texts(page, "sentence") == [f"Never: {NAMES[4]} is “{OTHER}”"]


@pytest.mark.parametrize("name", EXAMPLES)
def test_a_link_carries_every_set_of_rules(name):
    for rules in (*EXAMPLES[name].rule_sets.values(), Rules(labels={"x": "y"})):
        asked = opening(name).under(rules)
        assert settings_in(asked.link(), opening(name)) == asked


def test_a_link_that_cannot_give_its_rules_says_so(monkeypatch):
    asked = TENNIS.under(Rules(forbid=[STORM]))
    page = open_page(**asked.link() | {"rules": asked.link()["rules"][:-9]})
    assert "cut short" in page.warning[0].value
    monkeypatch.setattr(rules_link, "LONGEST", 10)
    assert settings_in(asked.link(), asked) == asked
    with pytest.raises(QuestionError, match="too long for a link"):
        settings_in(asked.link(), TENNIS)


def test_a_columns_edit_leaves_what_its_fields_cannot_show():
    rules = Rules(fixed=[JOB], only_up=[JOB], groups={"a": [JOB], "b": [AGE, JOB]})
    edited = rule_edits.with_column(rules, JOB, {"costs": 0, "group": None})
    assert edited == replace(rules, costs={JOB: 0}, groups={"b": [AGE, JOB]})
