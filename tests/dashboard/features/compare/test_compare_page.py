from dataclasses import replace

import pandas as pd
import pytest
from streamlit.testing.v1 import AppTest

from dashboard.features.data.test_data_page import pick, trained, upload, visit, with_table
from dashboard.own_files import AGE, HOURS, csv, model, opening_row, people, preloaded
from dashboard.pages import (
    TIMEOUT,
    charts,
    listed_rows,
    open_page,
    part,
    press,
    run,
    texts,
    traces,
)
from ratherthan import Explainer
from ratherthan.training import train
from ratherthan_dashboard.features.compare import compare_view
from ratherthan_dashboard.features.shared.top_bar import COMPARE, DATA, WHY
from ratherthan_dashboard.rendering.compare_markup import texts_of
from ratherthan_dashboard.server import launched
from ratherthan_dashboard.server.launch import APP
from ratherthan_dashboard.session import loading, state
from ratherthan_dashboard.work.data import upload_state
from ratherthan_dashboard.work.question import LONG_BUDGET

TREE, LOGISTIC = "Decision tree", "Logistic regression"


def open_compare(**link):
    page = AppTest.from_file(str(APP), default_timeout=TIMEOUT).switch_page(COMPARE)
    page.query_params.update({key: str(value) for key, value in link.items()})
    return run(page)


def penguins(model="tree", threshold=None):
    return loading.shared_example("penguins", model, threshold).explainer


def link_of(page):
    return {key: "".join(value) for key, value in page.query_params.items()}


def own_models():
    page = visit(trained(with_table()), COMPARE)
    return press(page, "mode_1")


def test_opens_on_the_nearest_row_with_the_other_outcome():
    page, explainer = (
        open_compare(model="forest"),
        loading.shared_example("german-credit", "forest").explainer,
    )
    nearest = explainer.nearest(528)[0].row
    rows, names = explainer.compare(528, nearest), ("applicant 528", f"applicant {nearest}")
    assert texts(page, "question")[:2] == ["Why declined for", "but approved for"]
    assert texts(page, "headline") == [rows.headline(names)]
    assert texts(page, "how-sure") == [rows.assurance()]
    assert texts(page, "proved")
    assert [c for (c,) in traces(page, 0)["rows"]["customdata"]] == [
        d.column for d in rows.decisive
    ]

    second = explainer.nearest(528)[1].row
    page = press(page, "nearest_1")
    assert part(page, "other_row").text == f"applicant {second}"
    page = press(page, "next")
    assert link_of(page) | {"row": "529", "other_row": str(second)} == link_of(page)


def test_copied_differences_are_rescored_in_either_direction():
    page = open_compare(example="penguins", model="tree", row=0, other_row=200)
    rows = penguins().compare(0, 200)
    for key, outcome in (("to_surrogate", rows.surrogate), ("to_fact", rows.fact)):
        page = press(page, key, 0)
        assert texts(page, "verdict")[-1].endswith(f"the model says {outcome}")
    page = press(page, "reset")
    assert texts(page, "verdict")[-1] == f"As it stands {rows.surrogate}"


def test_equal_outcomes_get_shared_and_one_sided_causes():
    page = open_compare(example="penguins", model="tree", row=0, other_row=1)
    rows = penguins().compare(0, 1)
    assert texts(page, "question")[0] == "Why Adelie for both"
    assert texts(page, "headline") == [rows.headline(("penguin 0", "penguin 1"))]
    assert texts(page, "side")[:3] == ["Shared by both", "Only for penguin 0", "Only for penguin 1"]
    assert len(charts(page)) == 1

    page = press(page, "equal_values")
    assert "IslandTorgersenTorgersen" in texts(page, "aligned")


def test_a_typed_row_is_compared_and_its_link_reopens_it():
    page = press(press(open_compare(example="loan", model="rule"), "type_in"), "field_0", "40")
    page = press(page, "typed")
    assert link_of(page)["other_set.Age"] == "40"
    assert texts(page, "headline")[0].endswith("edited applicant 0's age, applicant 0 is approved.")
    assert texts(open_compare(**link_of(page)), "headline") == texts(page, "headline")
    assert "equal in every" in texts(press(page, "other_unedit"), "headline")[0]


def test_two_models_show_both_rules_and_the_rows_on_which_they_disagree():
    page = open_compare(example="penguins", model="tree", row=7)
    page = pick(press(page, "mode_1"), "second_model", LOGISTIC)
    models = penguins().compare(7, other=penguins("logistic"))
    assert texts(page, "headline") == [models.headline((TREE, LOGISTIC))]
    assert texts(page, "setting") == [*models.rule.conditions, *models.other_rule.conditions]
    assert {pair.sentence((TREE, LOGISTIC)) for pair in models.curves} <= set(texts(page, "note"))
    found, listed = penguins().disagreements(penguins("logistic")), listed_rows(page)
    assert listed[[TREE, LOGISTIC]].to_dict("split")["data"] == found.to_numpy().tolist()
    assert listed.index.tolist() == found.index.tolist()


def test_a_large_table_is_searched_for_disagreements_only_when_asked(monkeypatch):
    monkeypatch.setattr(compare_view, "UNASKED_ROWS", 100)
    page = open_compare(example="penguins", model="tree", compare="models", other_model="logistic")
    assert not part(page, "rows")
    page = press(press(page, "find"), "disagreement_0")
    assert int(link_of(page)["row"]) in penguins().disagreements(penguins("logistic")).index


def test_pages_keep_the_question_and_each_its_own_part_of_the_link():
    link = {"example": "loan", "model": "rule", "row": "2", "other_row": "5"}
    link |= {"compare": "models", "other_model": "tree", "other_threshold": "0.3"}
    page = open_compare(**link)
    assert {"cut-off 30%", "needs over 70%"} & set(texts(page, "cut"))
    assert part(page, "other_row").text == "applicant 5"
    page = visit(page, WHY)
    assert link_of(page) == {"example": "loan", "model": "rule", "row": "2"}
    assert link_of(visit(visit(page, DATA), COMPARE)) == link
    moved = link_of(run(page.selectbox(key="example").select("tennis")))
    assert moved == {"example": "tennis", "model": "tree", "row": "3", "compare": "models"}


@pytest.mark.parametrize(
    ("link", "cause"),
    [
        ({"other_row": "8"}, "no row 8"),
        ({"other_row": "1", "other_set.Height": "2"}, "no column 'Height'"),
        ({"compare": "models", "other_model": "oracle"}, "no model 'oracle'"),
        ({"compare": "models", "other_model": "rule", "other_threshold": "x"}, "is a number"),
    ],
)
def test_a_bad_link_names_its_fault_and_opens_what_it_can(link, cause):
    page = open_compare(example="loan", **link)
    assert cause in page.warning[0].value.replace("\\", "")
    assert texts(page, "headline")


def test_a_second_model_may_read_other_columns_and_outlasts_a_failed_load(monkeypatch):
    page = own_models()
    assert not texts(page, "headline")
    page.multiselect(key="left_out").set_value([AGE])
    page = trained(page, "logistic")
    second = train(people().drop(columns=AGE), "income", "logistic").model
    first = Explainer(model(), people())
    models = first.compare(opening_row(first), other=Explainer(second, people()))
    assert texts(page, "headline") == [models.headline((TREE, LOGISTIC))]
    assert f"Only {TREE} reads" in texts(page, "side")
    assert AGE in texts(page, "setting")

    page = upload(page, "Model file", "junk.skops", b"junk")
    assert "not a model file" in texts(page, "problem")[0]
    stranger = train(people().rename(columns={HOURS: "height"}), "income", "tree").model
    monkeypatch.setattr(upload_state, "load_upload", lambda *_: stranger)
    page = upload(page, "Model file", "stranger.skops", b"stranger")
    assert "does not fit the table" in texts(page, "problem")[0]
    stranger = train(people().assign(income=[0, 1] * 60), "income", "tree").model
    page = upload(page, "Model file", "numbered.skops", b"numbered")
    assert "This model says 0, 1, and the first says" in texts(page, "problem")[0]
    assert texts(page, "headline") == [models.headline((TREE, LOGISTIC))]


def test_visitors_of_one_launch_keep_their_second_models_apart(monkeypatch):
    given = preloaded(people(), model())
    monkeypatch.setattr(launched, "_preloaded", given)
    monkeypatch.setattr(launched, "model_uploads_allowed", lambda: False)
    first = press(open_compare(), "mode_1")
    assert not first.file_uploader
    first = trained(first, "logistic")
    assert texts(first, "headline")

    second = open_compare(**link_of(first))
    assert "not loaded in this browser" in second.warning[0].value
    assert not texts(second, "headline")
    assert texts(trained(second, "logistic"), "headline") == texts(first, "headline")


def test_a_second_model_follows_to_a_new_table():
    page = trained(own_models(), "logistic")
    other = people(40, seed=1)
    page = visit(upload(visit(page, DATA), "Table file", "new.csv", csv(other)), COMPARE)
    page = press(page, "mode_1")
    models = Explainer(model(), other).compare(0, other=Explainer(model("logistic"), other))
    assert texts(page, "headline") == [models.headline((TREE, LOGISTIC))]


def test_a_bounded_answer_is_not_shown_as_proved_and_can_go_on(monkeypatch):
    finished = Explainer.compare

    def slow(self, row, other_row, budget):
        rows = finished(self, row, other_row, budget=budget)
        unfinished = {"exact": False, "out_of_time": True, "to_fact_proved_to": -1}
        return replace(rows, **unfinished) if budget < LONG_BUDGET else rows

    monkeypatch.setattr(Explainer, "compare", slow)
    monkeypatch.setattr(state, "BUDGET", 0.5)
    page = open_compare(example="penguins", model="tree", row=0, other_row=200)
    assert not texts(page, "proved")
    assert "In no set that was found" in texts(page, "stage")
    page = press(page, "longer")
    assert texts(page, "proved")
    assert "Play no part" in texts(page, "stage")


def test_the_why_page_shows_the_deciding_rule_and_leads_here():
    page = open_page(example="tennis", row=5)
    rule = loading.shared_example("tennis", "tree").explainer.deciding_rule(5)
    assert texts(page, "setting") == list(rule.conditions)
    page = press(page, "compare")
    assert part(page, "row").text == "day 5"
    assert part(page, "other_row")


def test_long_decimals_are_short_unless_the_two_would_then_read_alike():
    table = pd.DataFrame({"a": [1 / 3, 2 / 3], "b": [1 / 7, 1 / 7 + 1e-9]})
    rows = Explainer(lambda rows: (rows["a"] > 0.5).astype(int), table).compare(0, 1)
    assert texts_of(rows, "a") == ("about 0.333333", "about 0.666667")
    assert [*map(float, texts_of(rows, "b"))] == table["b"].tolist()
