import io
from dataclasses import replace

import pandas as pd
import pytest

from dashboard.odd_examples import HIGH, LOW, NAMES, OTHER
from dashboard.pages import (
    charts,
    downloaded,
    joined,
    listed_rows,
    open_page,
    part,
    press,
    run,
    sent,
    texts,
    traces,
    value_of,
)
from ratherthan import Explainer
from ratherthan_dashboard.features.shared.row_list import PAGE_ROWS
from ratherthan_dashboard.session import loading, state
from ratherthan_dashboard.work.question import LONG_BUDGET, opening
from ratherthan_dashboard.work.table_and_model import TableAndModel
from ratherthan_datasets import EXAMPLES


def why(example, model, row, foil=None):
    return loading.shared_example(example, model).explainer.why(row, foil)


def test_opens_on_a_declined_applicant_with_the_answer_there():
    page, example = open_page(example="german-credit"), EXAMPLES["german-credit"]
    answer = why("german-credit", "forest", example.first_row)
    accuracy = example.train("forest").accuracy

    assert texts(page, "question")[:2] == ["Why declined rather than", "approved"]
    assert texts(page, "headline") == [answer.headline()]
    assert texts(page, "how-sure")[0] == answer.assurance()
    assert texts(page, "assurance")[0].startswith("✓")
    assert texts(page, "cut")[0] == "cut-off 50%"
    assert texts(page, "accuracy") == [
        f"{accuracy:.1%} accurate on 250 held-out rows · Tree search"
    ]
    assert example.credit in texts(page, "note")
    assert "not of what happens in the world" in texts(page, "footer")[0]


@pytest.mark.parametrize("name", [name for name in EXAMPLES if name != "german-credit"])
def test_choosing_an_example_opens_its_first_row(name):
    example = EXAMPLES[name]
    page = open_page(example="tennis" if name == "loan" else "loan", row=5)
    page = run(page.selectbox(key="example").select(name))
    answer = why(name, next(iter(example.models)), example.first_row)
    assert part(page, "row").text == f"{example.row_noun} {example.first_row}"
    assert texts(page, "headline") == [answer.headline()]


def test_choosing_a_model_keeps_the_row_and_names_the_search():
    page = open_page(example="penguins", row=200)
    page = run(page.selectbox(key="model").select("logistic"))
    assert texts(page, "headline") == [why("penguins", "logistic", 200).headline()]
    assert texts(page, "accuracy")[0].endswith("Additive search")


def test_the_opaque_search_says_why_it_runs():
    page = open_page(example="tennis", model="rule")
    assert why("tennis", "rule", 3).method.reason in texts(page, "footer")[0]
    assert "This model gives no probabilities." in texts(page, "note")


@pytest.mark.usefixtures("ahead")
@pytest.mark.parametrize(("model", "is_asked"), [("rule", False), ("tree", True)])
def test_an_opaque_model_is_not_asked_about_rows_that_nobody_opened(model, is_asked):
    groups = {each.get("group") for each in sent(open_page(example="tennis", model=model))}
    assert ("next" in groups) == is_asked
    assert "choices" in groups


def test_stepping_to_a_row_that_has_the_foil_drops_the_foil():
    page = open_page(example="penguins", row=0, foil="Chinstrap")
    assert texts(page, "headline")[0].endswith("Chinstrap.")
    page = press(page, "previous")
    answer = why("penguins", "forest", 343)
    assert answer.fact == "Chinstrap"
    assert texts(page, "headline") == [answer.headline()]


def test_only_needed_columns_are_in_the_main_chart():
    page = open_page(example="penguins", row=0, foil="Gentoo")
    scores = why("penguins", "forest", 0, "Gentoo").scores
    needed = {column for column, score in scores.items() if score.needed}
    assert needed < set(scores)
    assert {column for (column,) in traces(page, 0)["rows"]["customdata"]} == needed

    page = press(page, "other_bars")
    assert {column for (column,) in traces(page, 1)["rows"]["customdata"]} == set(scores) - needed


def test_a_chosen_column_replays_its_witness_on_the_model():
    page = open_page(example="loan")
    page = press(page, "bars_chart", "Income")
    assert part(page, "witness").texts("subtitle") == ["Income: with one other change"]
    assert texts(page, "result") == ["declined100%", "declined100%", "approved100%"]
    assert part(page, "witness").texts("instead") == ["brooklyn", "80 thousand"]


def test_an_edit_is_rescored_and_can_be_explained_and_undone():
    page = open_page(example="loan", model="rule")
    assert part(press(page, "explain"), "row").text == "applicant 0"
    page = press(page, "field_0", "30.4")
    assert texts(page, "verdict")[-1] == "With 1 change, the model says approved"

    page = press(page, "explain")
    edited = {"Age": 30, "Income": 70, "Area": "harlem"}
    assert texts(page, "headline") == [why("loan", "rule", edited, "declined").headline()]
    assert part(page, "row").text == "edited applicant 0"

    page = press(page, "unedit")
    assert texts(page, "headline") == [why("loan", "rule", 0, "approved").headline()]
    assert value_of(page, "field_0") == "18"


def test_a_draft_does_not_follow_to_the_next_row():
    page = open_page(example="loan", model="rule")
    page = press(page, "field_0", "30")
    page = press(page, "next")
    assert value_of(page, "field_0") == "18"
    assert texts(page, "verdict")[-1] == "As it stands declined"


def test_empty_cells_stay_empty_until_filled():
    page = open_page(example="penguins", row=3)
    assert value_of(page, "field_1") == ""
    assert value_of(page, "field_5") == "empty"
    page = press(page, "field_5", "male")
    assert part(page, "label_field_5").texts("edited")
    assert value_of(page, "field_5") == "male"


def test_the_row_table_filters_by_prediction_and_by_mistake():
    loaded = loading.shared_example("german-credit", "tree")
    predicted = loaded.explainer.predictions()
    wanted = predicted.index[(predicted == "declined") & (loaded.recorded == "approved")]
    page = press(press(open_page(model="tree"), "row"), "predicted", "declined")
    assert len(wanted)
    assert listed_rows(press(page, "wrong", True)).index.tolist() == wanted[:PAGE_ROWS].tolist()


def test_sorting_covers_every_row_and_a_row_is_found_by_its_name():
    explainer = loading.shared_example("german-credit", "tree").explainer
    page, label = press(open_page(model="tree"), "row"), explainer.labels["amount"]
    sort, amounts = f"rows_sort_{[*listed_rows(page)].index(label)}", explainer.inputs["amount"]
    assert listed_rows(press(page, sort)).index[0] == amounts.idxmin() > PAGE_ROWS
    assert listed_rows(press(page, sort)).index[0] == amounts.idxmax() > PAGE_ROWS
    saved = pd.read_csv(io.BytesIO(downloaded(press(page, "rows_csv"))))
    assert saved[label].tolist() == sorted(amounts, reverse=True)
    assert listed_rows(press(page, "search", "Applicant 236")).index.tolist() == [236]
    assert part(press(page, "rows", 236), "row").text == "applicant 236"
    assert not part(page, "picker")


def test_edits_survive_a_change_of_model_and_the_gauge_follows_the_outcome():
    page = press(open_page(example="penguins", model="tree"), "field_1", "-3")
    page = run(page.selectbox(key="model").select("logistic"))
    assert value_of(page, "field_1") == "-3.0"
    assert "outside the table" in part(page, "draft").texts("caution")[0]
    assert not part(press(page, "field_1", ""), "draft").texts("caution")

    page = press(open_page(model="logistic"), "try_best")
    assert [reading.split(":")[0] for reading in texts(page, "reading")] == ["declined", "approved"]
    assert all(float(each.split()[1][:-1]) > 50 for each in texts(page, "reading"))


def test_the_page_leads_with_a_few_ways_and_gives_outcomes_their_names():
    rules = replace(opening("loan").rules, outcomes={"approved": "<paid>", "declined": "refused"})
    page = open_page(**opening("loan", "rule").under(rules).link())
    assert set(texts(page, "chip")) == {"<paid>", "refused"}

    page, answer = (
        open_page(model="forest"),
        why("german-credit", "forest", EXAMPLES["german-credit"].first_row),
    )
    assert answer.reasons_sentence() in texts(page, "sentence")
    ways = part(page, "pairs").children
    assert tuple(int(way.attributes["data-pick"]) for way in ways) == answer.leading
    assert len(part(press(page, "more_ways"), "pairs").children) > 25
    assert not part(page, "rule")


@pytest.mark.usefixtures("ahead")
def test_what_is_drawn_ahead_is_what_the_click_would_draw():
    def drawn(group):
        (data,) = (each for each in sent(page) if each.get("group") == group)
        return {
            each["value"]: (
                joined(data, each["markup"]),
                {key: joined(data, parts) for key, parts in each["figures"].items()},
            )
            for each in data["drawings"]
        }

    page = open_page(example="penguins", model="tree")
    following, choices = drawn("next"), drawn("choices")
    assert {type(choice) for choice in choices} == {int, str}
    for choice in (*[*choices][:2], [*choices][-1]):
        press(page, "bars_chart", choice)
        (markup, figures), (whole, shown) = choices[choice], drawn(None)[None]
        assert figures == shown
        assert all(card in whole for card in markup.split('<div class="rt-card"'))
    press(page, "next")
    assert drawn(None) == following


@pytest.mark.parametrize(
    ("link", "cause"),
    [
        ({"example": "loan", "model": "oracle"}, "no model 'oracle'"),
        ({"example": "loan", "row": "8"}, "no row 8"),
        ({"example": "loan", "row": "first"}, "whole number"),
        ({"example": "loan", "foil": "maybe"}, "no outcome 'maybe'"),
        ({"example": "loan", "set.Height": "2"}, "no column 'Height'"),
        ({"example": "loan", "model": "rule", "set.Age": "old"}, "holds numbers"),
        ({"example": "loan", "model": "rule", "set.Age": "inf"}, "finite"),
        ({"example": "loan", "set.Area": "soho"}, "no Area value 'soho'"),
    ],
)
def test_a_bad_link_names_its_fault_and_opens_the_example(link, cause):
    page = open_page(**link)
    assert cause in page.warning[0].value.replace("\\", "")
    assert part(page, "row").text == "applicant 0"
    assert texts(page, "headline")[0].endswith("would have said approved.")


def test_an_unfinished_search_is_not_shown_as_proved_and_can_go_on(monkeypatch):
    finished = Explainer.why

    def slow(self, row, rather_than, budget):
        answer = finished(self, row, rather_than, budget=budget)
        unfinished = {"exact": False, "out_of_time": True, "proved_to": 0, "contrasts": ()}
        hurried = budget < LONG_BUDGET
        return replace(answer, status="undecided", **unfinished) if hurried else answer

    monkeypatch.setattr(Explainer, "why", slow)
    monkeypatch.setattr(state, "BUDGET", 0.5)
    page = open_page(example="tennis")
    assert texts(page, "how-sure")[0].startswith("Nothing found in time")
    assert texts(page, "assurance")[0].startswith("?")
    assert not charts(page)

    page = press(page, "longer")
    assert texts(page, "assurance")[0].startswith("✓")


@pytest.mark.usefixtures("odd_examples")
def test_awkward_names_stay_literal():
    page = open_page(example="awkward", **{f"set.{NAMES[0]}": OTHER})
    assert texts(page, "question")[:2] == [f"Why {HIGH} rather than", LOW]
    assert texts(page, "headline")[0].startswith(f"Had <b> been “<i>own</i>” rather than “{OTHER}”")
    assert texts(page, "column") == ["<b>"] * 4  # the edit, the way, the witness and the plan
    assert "<script>described</script>" in texts(page, "note")


@pytest.mark.usefixtures("odd_examples")
def test_a_wide_table_is_folded_until_asked():
    page = open_page(example="wide", model="logistic")
    assert len(traces(page, 0)["rows"]["y"]) == 10
    assert len(texts(page, "field")) == 12
    page = press(page, "all_bars")
    assert len(traces(page, 0)["rows"]["y"]) == len(why("wide", "logistic", 0).needed) > 40
    page = press(page, "all_fields")
    assert len(texts(page, "field")) == 60


def test_a_code_is_mentioned_and_is_not_taken_for_a_value_outside_the_table(monkeypatch):
    table = pd.DataFrame({"days": [999] * 60 + [*range(20)] * 3, "size": [*range(120)]})
    explainer = Explainer(lambda rows: ((rows["days"] < 9) | (rows["size"] > 99)) * 1, table)
    monkeypatch.setattr(loading, "shared_example", lambda *_: TableAndModel(explainer))
    page = open_page(example="loan", row=0)
    assert "999" in explainer.special.sentence()
    assert explainer.special.sentence() in texts(page, "how-sure")[0]
    assert value_of(page, "field_0") == "999"
    page = press(open_page(example="loan", row=70), "field_0", "999")
    assert value_of(page, "field_0") == "999"
    assert not part(page, "draft").texts("caution")
    assert part(press(page, "field_0", "500"), "draft").texts("caution")
