from dataclasses import replace

import pytest

from dashboard.odd_examples import HIGH, LOW, NAMES, OTHER
from dashboard.pages import open_page, run, session_of, texts, traces
from ratherthan import Explainer
from ratherthan_dashboard.session import loading, state
from ratherthan_dashboard.work.question import LONG_BUDGET
from ratherthan_datasets import EXAMPLES


def why(example, model, row, foil=None):
    return loading.shared_example(example, model).explainer.why(row, foil)


def test_opens_on_a_declined_applicant_with_the_answer_there():
    page, example = open_page(), EXAMPLES["german-credit"]
    answer = why("german-credit", "forest", example.first_row)
    accuracy = example.train("forest").accuracy

    assert texts(page, "question")[0] == "Why declined rather than approved for"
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
    assert page.button(key="row").label == f"{example.row_noun} {example.first_row}"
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


def test_stepping_to_a_row_that_has_the_foil_drops_the_foil():
    page = open_page(example="penguins", row=0, foil="Chinstrap")
    assert texts(page, "headline")[0].endswith("Chinstrap.")
    page = run(page.button(key="previous").click())
    answer = why("penguins", "forest", 343)
    assert answer.fact == "Chinstrap"
    assert texts(page, "headline") == [answer.headline()]


def test_only_needed_columns_are_in_the_main_chart():
    page = open_page(example="penguins", row=0, foil="Gentoo")
    scores = why("penguins", "forest", 0, "Gentoo").scores
    needed = {column for column, score in scores.items() if score.needed}
    assert needed < set(scores)
    assert {column for (column,) in traces(page, 0)["rows"]["customdata"]} == needed

    page = run(page.button(key="other_bars").click())
    assert {column for (column,) in traces(page, 1)["rows"]["customdata"]} == set(scores) - needed


def test_a_chosen_column_replays_its_witness_on_the_model():
    page = open_page(example="loan")
    session_of(page).answer_view.choice = "Income"
    page = run(page)
    assert texts(page, "subtitle")[0] == "Income: with one other change"
    assert texts(page, "result") == ["declined100%", "declined100%", "approved100%"]
    assert texts(page, "instead")[:2] == ["brooklyn", "80 thousand"]


def test_an_edit_is_rescored_and_can_be_explained_and_undone():
    page = open_page(example="loan", model="rule")
    assert page.button(key="explain").disabled
    page = run(page.number_input(key="field_0_loan").set_value(30.4))
    assert texts(page, "verdict")[-1] == "With 1 change, the model says approved"

    page = run(page.button(key="explain").click())
    edited = {"Age": 30, "Income": 70, "Area": "harlem"}
    assert texts(page, "headline") == [why("loan", "rule", edited, "declined").headline()]
    assert page.button(key="row").label == "edited applicant 0"

    page = run(page.button(key="unedit").click())
    assert texts(page, "headline") == [why("loan", "rule", 0, "approved").headline()]
    assert page.number_input(key="field_0_loan").value == 18


def test_a_draft_does_not_follow_to_the_next_row():
    page = open_page(example="loan", model="rule")
    page = run(page.number_input(key="field_0_loan").set_value(30))
    page = run(page.button(key="next").click())
    assert page.number_input(key="field_0_loan").value == 18
    assert texts(page, "verdict")[-1] == "As it stands declined"


def test_empty_cells_stay_empty_until_filled():
    page = open_page(example="penguins", row=3)
    assert page.number_input(key="field_1_penguins").value is None
    assert page.selectbox(key="field_5_penguins").value is None
    page = run(page.selectbox(key="field_5_penguins").select("male"))
    assert session_of(page).answer_view.draft == {"sex": "male"}


def test_the_row_table_filters_by_prediction_and_by_mistake():
    loaded = loading.shared_example("german-credit", "tree")
    predicted = loaded.explainer.predictions()
    wanted = predicted.index[(predicted == "declined") & (loaded.recorded == "approved")]
    page = run(open_page(model="tree").button(key="row").click())
    page.selectbox(key="predicted_german-credit").select("declined")
    page = run(page.toggle(key="wrong_german-credit").set_value(True))
    assert len(wanted)
    assert page.dataframe[0].value["0"].tolist() == wanted.tolist()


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
    assert page.button(key="row").label == "applicant 0"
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
    assert not page.get("plotly_chart")

    page = run(page.button(key="longer").click())
    assert texts(page, "assurance")[0].startswith("✓")


@pytest.mark.usefixtures("odd_examples")
def test_awkward_names_stay_literal():
    page = open_page(example="awkward", **{f"set.{NAMES[0]}": OTHER})
    assert texts(page, "question")[0] == f"Why {HIGH} rather than {LOW} for"
    assert texts(page, "headline")[0].startswith(f"Had <b> been “<i>own</i>” rather than “{OTHER}”")
    assert texts(page, "column") == ["<b>"] * 3  # the edit, the witness and the plan
    assert "<script>described</script>" in texts(page, "note")


@pytest.mark.usefixtures("odd_examples")
def test_a_wide_table_is_folded_until_asked():
    page = open_page(example="wide", model="logistic")
    assert len(traces(page, 0)["rows"]["y"]) == 10
    assert sum(field.key != "threshold" for field in page.number_input) == 12
    page = run(page.button(key="all_bars").click())
    assert len(traces(page, 0)["rows"]["y"]) == len(why("wide", "logistic", 0).needed) > 40
    page = run(open_page(example="wide", model="logistic").button(key="all_fields").click())
    assert sum(field.key != "threshold" for field in page.number_input) == 60
