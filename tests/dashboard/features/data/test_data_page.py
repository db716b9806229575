import io
import pickle

import pandas as pd
import pytest
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeClassifier
from streamlit.testing.v1 import AppTest

from dashboard.own_files import (
    AGE,
    HIGH,
    HOURS,
    IMAGE,
    JOB,
    LOW,
    csv,
    model,
    opening_row,
    people,
    preloaded,
)
from dashboard.pages import (
    TIMEOUT,
    listed_rows,
    open_page,
    part,
    press,
    run,
    session_of,
    texts,
)
from ratherthan import Explainer, Rules
from ratherthan.training import train
from ratherthan_dashboard.features.shared.top_bar import DATA, WHY
from ratherthan_dashboard.server import launched
from ratherthan_dashboard.server.launch import APP
from ratherthan_dashboard.session import loading
from ratherthan_dashboard.work.data import upload_state


def visit(page, path):
    page.query_params.clear()
    return run(page.switch_page(path))


def upload(page, label, name, content):
    (zone,) = [zone for zone in page.file_uploader if zone.label == label]
    return run(zone.upload(name, content))


def with_table(content=None, name="people.csv"):
    page = run(AppTest.from_file(str(APP), default_timeout=TIMEOUT).switch_page(DATA))
    return upload(page, "Table file", name, content or csv(people()))


def pick(page, key, title):
    box = page.selectbox(key=key)
    return run(box.set_value(box.options.index(title)))


def trained(page, kind="tree"):
    page.selectbox(key="model_kind").set_value(kind)
    return run(page.button(key="train").click())


def go(page):
    return run(page.button(key="go").click()).switch_page(WHY)


def headline(steps=0, kind="tree", **options):
    explainer = Explainer(model(kind), people(), **options)
    return [explainer.why(opening_row(explainer) + steps).headline()]


@pytest.fixture
def give_model(monkeypatch):
    """Upload any object, without the seconds that the loader's trial takes."""

    def give(page, fitted, name="model.skops"):
        monkeypatch.setattr(upload_state, "load_upload", lambda *_: fitted)
        return upload(page, "Model file", name, name.encode())

    return give


@pytest.fixture
def launch(monkeypatch):
    def start(**given):
        loading._launch_uploads.clear()
        monkeypatch.setattr(launched, "_preloaded", preloaded(**given))
        return open_page()

    return start


def test_a_table_alone_is_trained_on_and_explained_by_its_ids():
    page = trained(with_table(csv(people(), sep=";", decimal=",")))
    expected = train(people(), "income", "tree")
    assert f"{expected.accuracy:.1%} accurate on 30 held-out rows" in texts(page, "subtitle")
    assert texts(page, "count") == [str(count) for count in expected.confusion.to_numpy().flat]
    assert texts(page, "sentence")[0].startswith("Tree search")

    page = go(page)
    assert texts(page, "headline") == headline()
    assert part(page, "row").text == "person_id 00073"
    assert model().predict(people()[:4]).tolist() == [HIGH, HIGH, HIGH, LOW]


def test_the_rules_say_which_row_is_worth_opening(launch):
    page = launch(table=people(), model=model(), rules=Rules(favourable=LOW))
    assert part(page, "row").text == "person_id 00070"


def test_a_model_is_taken_up_although_the_page_was_left_while_it_was_trained():
    page = with_table()
    session_of(page).uploads.train("tree", [])
    assert texts(visit(page, WHY), "headline") == headline()


def test_uploads_stay_in_their_session_and_a_link_waits_for_the_same_files():
    first = go(trained(with_table()))
    first = press(first, "next")
    link = {key: "".join(value) for key, value in first.query_params.items()}

    second = open_page(**link)
    assert texts(second, "title") == ["This link is about files that are not loaded here"]
    second = visit(second, DATA)
    assert not texts(second, "loaded")

    second = trained(upload(second, "Table file", "people.csv", csv(people(seed=1))))
    second.query_params.update(link)
    assert run(second.switch_page(WHY)).warning
    assert texts(run(first), "headline") == headline(1)

    second = trained(upload(visit(second, DATA), "Table file", "copy.csv", csv(people())))
    assert texts(go(second), "headline") == headline(1)


def test_a_pickle_is_refused_unread_and_the_model_stays(tmp_path):
    class Touches:
        def __reduce__(self):
            return open, (str(tmp_path / "opened"), "w")

    page = upload(trained(with_table()), "Model file", "model.skops", pickle.dumps(Touches()))
    assert texts(page, "problem")[0].endswith("ratherthan --data TABLE --model FILE")
    assert not (tmp_path / "opened").exists()
    assert texts(go(page), "headline") == headline()


@pytest.mark.parametrize(
    ("content", "cause"), [(b"%PDF-1.7", "PDF"), (b"p,q\n1,a\n2,b\n", "does not fit the table")]
)
def test_a_failed_table_leaves_the_work_in_place(content, cause):
    page = upload(trained(with_table()), "Table file", "other.csv", content)
    assert cause in texts(page, "problem")[0]
    assert page.button(key="go").disabled
    assert texts(visit(page, WHY), "headline") == headline()

    page = run(visit(page, DATA).button(key="go_back").click())
    assert not texts(page, "problem")
    assert texts(page, "subtitle")[:2] == ["people.csv", "Decision tree"]


def test_the_options_stay_after_an_error_and_mend_it():
    page = with_table(b"size;day;odd\n1.234;01/02/2024;1\n2.500;03/04/2024;2\n")
    assert "'size'" in texts(page, "problem")[0]
    page = pick(page, "decimal", "Comma: 1.234,5")
    assert "'day'" in texts(page, "problem")[0]
    page = pick(page, "day_first", "Day first")
    page = pick(run(page.selectbox(key="column").select("odd")), "kind", "category")
    assert page.dataframe[0].value["Kind"].tolist() == ["number", "date", "category"]
    assert page.dataframe[1].value.iloc[0].tolist()[:2] == [1234, pd.Timestamp("2024-02-01")]


def test_another_sheet_can_be_chosen():
    book = io.BytesIO()
    with pd.ExcelWriter(book) as writer:
        people(30).to_excel(writer, sheet_name="all", index=False)
        people(12).to_excel(writer, sheet_name="<b>few", index=False)
    page = pick(with_table(book.getvalue(), "people.xlsx"), "sheet", "<b>few")
    assert "12 rows · 5 columns" in texts(page, "note")


def test_corrected_domains_bound_the_answer():
    page = run(trained(with_table(), "logistic").selectbox(key="column").select(HOURS))
    page = run(page.number_input(key="least").set_value(70.0))
    assert "[least, greatest]" in texts(page, "problem")[0]
    page = run(page.number_input(key="least").set_value(40.0))
    page = run(page.number_input(key="greatest").set_value(45.0))
    page = run(page.selectbox(key="column").select(JOB))
    page = run(page.multiselect(key="allowed").select(IMAGE))
    bounded = headline(kind="logistic", rules=Rules(ranges={HOURS: [40, 45], JOB: [IMAGE]}))
    assert texts(go(page), "headline") == bounded != headline(kind="logistic")


def test_the_threshold_reaches_the_matrix_and_the_answer_and_comes_back():
    page = trained(with_table(), "logistic")
    before = texts(page, "count")
    page = run(page.number_input(key="threshold").set_value(95.0))
    assert texts(page, "count") != before
    page = go(page)
    assert texts(page, "headline") == headline(kind="logistic", threshold=0.95)
    assert texts(page, "cut")[0] == "needs over 5%"

    page = run(page.number_input(key="threshold_0.95").set_value(20.0))
    page = visit(page, DATA)
    assert page.number_input(key="threshold").value == 20
    assert texts(run(page.button(key="own_threshold").click()), "count") == before


def test_an_id_that_starts_with_a_letter_names_its_row_alone():
    table = people().assign(person_id=[f"AC-{number}" for number in range(120)])
    assert part(go(trained(with_table(csv(table)))), "row").text == "AC-3"


def test_an_example_takes_a_threshold_for_this_visitor_alone():
    page = open_page(model="logistic")
    page = run(page.number_input(key="threshold_0.5").set_value(99.0))
    assert texts(page, "question")[:2] == ["Why approved rather than", "declined"]
    assert texts(open_page(model="logistic"), "cut")[0] == "cut-off 50%"
    assert "two classes" in open_page(example="penguins", threshold=0.3).warning[0].value


def test_a_model_without_names_or_probabilities_on_a_table_without_a_target(give_model):
    table = people()
    fitted = LinearSVC().fit(table[[AGE, HOURS]].to_numpy(), table["income"])
    page = give_model(with_table(csv(table[[HOURS, AGE]].assign(p=table.index / 7))), fitted)
    assert "takes 2 columns and names none" in texts(page, "problem")[0]
    page = go(run(page.multiselect(key="features").set_value([AGE, HOURS])))
    answer = Explainer(fitted, table, features=[AGE, HOURS]).why(0)
    assert texts(page, "headline") == [answer.headline()]
    assert "This model gives no probabilities." in texts(page, "note")

    page = press(page, "row")
    assert not part(page, "wrong")
    assert listed_rows(page).shape == (50, 4)


def test_choosing_the_target_corrects_the_guess_at_a_models_columns(give_model):
    table = people().assign(income=lambda rows: (rows["income"] == HIGH).astype(int))
    table = table[["income", AGE]].assign(night=(table[HOURS] > 40).astype(int))
    fitted = DecisionTreeClassifier().fit(table[[AGE, "night"]].to_numpy(), table["income"])
    page = pick(give_model(with_table(csv(table)), fitted), "target", "income")
    assert page.multiselect(key="features").value == [AGE, "night"]


def test_one_hot_groups_are_shown_and_can_be_corrected(give_model):
    table = pd.get_dummies(people(), columns=[JOB], dtype=int).drop(columns="person_id")
    inputs = table.drop(columns="income")
    fitted = DecisionTreeClassifier(random_state=0).fit(inputs, table["income"])
    flags = list(inputs.columns[2:])
    page = give_model(with_table(csv(table)), fitted)
    assert page.multiselect(key="group_0").value == flags

    page = run(page.multiselect(key="group_0").set_value([]))
    assert session_of(page).uploads.loaded.explainer.one_hot == {}
    page.multiselect(key="group_flags").set_value(flags[:2])
    page.text_input(key="group_name").set_value("work")
    page = run(page.button(key="add_group").click())
    assert session_of(page).uploads.loaded.explainer.one_hot == {"work": flags[:2]}


def test_a_row_that_the_model_refuses_leaves_the_others_in_reach(give_model):
    table = people()
    table.loc[0, HOURS] = None
    page = give_model(with_table(csv(table)), model("logistic"))
    page = page.button(key="go").click().run().switch_page(WHY)
    assert "empty cells" in texts(page, "problem")[0]
    assert texts(press(page, "next"), "headline")


def test_the_row_table_pages_and_finds_ids():
    page = go(trained(with_table()))
    finder = session_of(page).uploads.loaded.finder
    assert finder.find("00075").tolist() == [5]
    listed = listed_rows(press(press(page, "row"), "rows_page", "3"))
    assert listed["person_id"].tolist() == people()["person_id"][100:].tolist()
    assert listed["Model says"].tolist() == model().predict(people()[100:]).tolist()


def test_a_shared_server_trains_but_takes_no_model_files(monkeypatch):
    monkeypatch.setattr(launched, "model_uploads_allowed", lambda: False)
    page = trained(with_table())
    assert [zone.label for zone in page.file_uploader] == ["Table file", "New rows"]
    assert not page.button(key="go").disabled


def test_a_launch_on_a_table_alone_opens_on_training(launch, tmp_path):
    (tmp_path / "people.csv").write_bytes(csv(people()))
    page = launch(table=tmp_path / "people.csv")
    assert texts(page, "subtitle") == ["people.csv"]
    assert texts(go(trained(page.switch_page(DATA))), "headline") == headline()
    assert open_page().button(key="go").disabled


def test_a_launch_on_objects_opens_on_the_answer(launch):
    frame = people().drop(columns="person_id").set_axis([f"n{n}" for n in range(120)])
    rules = Rules(labels={AGE: "Age"})
    page = launch(table=frame, model=model("logistic"), threshold=0.8, rules=rules)
    assert texts(page, "headline") == headline(kind="logistic", threshold=0.8, rules=rules)
    first = opening_row(Explainer(model("logistic"), people(), threshold=0.8))
    assert part(page, "row").text == f"row n{first}"
    assert not texts(visit(page, DATA), "problem")


def test_a_launch_on_a_function_says_why_its_search_is_opaque(launch):
    def rule(rows):
        return (rows[AGE] > 40).map({True: HIGH, False: LOW})

    page = visit(launch(table=people()[[AGE, JOB]], model=rule), DATA)
    reason = Explainer(rule, people()[[AGE, JOB]]).method.reason
    assert reason in texts(page, "sentence")[0]


def test_unknown_values_are_mapped_cleared_and_loaded_from_a_file(give_model):
    renamed = people().replace({JOB: {IMAGE: "artist"}})
    page = give_model(with_table(csv(renamed)), model())
    assert page.button(key="go").disabled
    (box,) = [box for box in page.selectbox if box.label == "artist"]
    box.set_value(box.options.index(IMAGE))
    run(page.button(key="map").click())
    saved = session_of(page).uploads.setup.reading.mapping.to_toml()
    assert run(page.button(key="clear_mapping").click()).button(key="go").disabled
    assert "not TOML" in texts(upload(page, "Mapping file", "map.toml", b"="), "problem")[0]
    upload(page, "Mapping file", "map.toml", saved.encode())
    assert texts(go(page), "headline") == headline()
