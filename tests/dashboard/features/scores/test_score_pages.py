"""The pages with a model that gives scores, and with a foil of several labels."""

import numpy as np
import pandas as pd
import pytest
from sklearn.tree import DecisionTreeClassifier

from dashboard.features.data.test_data_page import go, trained, upload, with_table
from dashboard.features.saved_work.test_saved_work import open_work, save  # noqa: F401
from dashboard.own_files import AGE, HOURS, csv, people, preloaded
from dashboard.pages import open_page, part, press, run, session_of, texts, value_of
from ratherthan import at_least, at_most
from ratherthan.training import to_skops, train
from ratherthan_dashboard.server import launched
from ratherthan_dashboard.session import loading
from ratherthan_datasets import EXAMPLES

pytestmark = pytest.mark.slow
EXAMPLE = EXAMPLES["credit-score"]
LINK = {"example": EXAMPLE.name, "model": "linear", "row": EXAMPLE.first_row}


def asked(page):
    return session_of(page).question


def test_the_line_is_typed_in_the_question_and_kept_in_the_link_and_saved_work(save):  # noqa: F811
    explainer, page = EXAMPLE.explainer(EXAMPLE.train("linear")), open_page(**LINK)
    assert texts(page, "headline") == [explainer.why(EXAMPLE.first_row).headline()]
    assert value_of(page, "line") == "700"
    assert texts(page, "end")[:2] == ["under 700", "at least 700"]

    page = press(page, "line", "720.5")
    headline = explainer.why(EXAMPLE.first_row, at_least(720.5)).headline()
    assert texts(page, "headline") == [headline]
    assert asked(page).link()["threshold"] == "at least 720.5"
    assert asked(press(page, "line", "")).threshold == at_least(720.5)
    assert texts(open_page(**asked(page).link()), "headline") == [headline]
    assert asked(open_work(open_page(), save(page))).threshold == at_least(720.5)


@pytest.mark.parametrize(
    ("name", "link"),
    [
        ("compare", {}),
        ("compare", {"compare": "models", "other_model": "tree"}),
        ("questions", {}),
        ("rules", {}),
        ("audit", {}),
    ],
)
def test_every_page_takes_the_line(name, link):
    page = open_page(**LINK, threshold=at_most(690))
    page.query_params.update(link)
    page = run(page.switch_page(f"app_pages/{name}.py"))
    assert not page.warning
    assert "690" in " ".join(
        [*texts(page, "page"), *map(str, page.selectbox), *texts(page, "headline")]
    )


def test_a_regressor_is_trained_or_uploaded_on_the_data_page():
    table = people().assign(income=lambda rows: 400 * rows[HOURS] + 55.5 * rows[AGE])
    page = with_table(csv(table))
    assert "Linear regression" in page.selectbox(key="model_kind").options
    page = trained(page, "linear")
    assert texts(page, "subtitle")[-1].startswith("Off by ")
    assert "at least" in texts(run(go(page)), "page")[0]

    model = train(table, "income", "tree").model
    page = upload(with_table(csv(table)), "Model file", "model.skops", to_skops(model))
    loaded = session_of(page).uploads.loaded
    assert loaded.recorded.name == "income"
    assert loaded.error == pytest.approx(np.abs(model.predict(table) - table["income"]).mean())


def test_several_outcomes_are_chosen_in_the_question(monkeypatch):
    table = pd.DataFrame({"marks": range(0, 100, 2)})
    model = DecisionTreeClassifier().fit(table, np.array([*"DCBA"])[table.marks // 25])
    given = preloaded(table, model)
    monkeypatch.setattr(launched, "preloaded", lambda: given)
    loading._launch_uploads.clear()
    page = open_page()
    assert part(page, "more_foils") is None
    page = press(press(page, "foil", "A"), "more_foils", "B")
    assert "would have said A or B" in texts(page, "headline")[0]
    link = asked(page).link()
    assert (link["foil"], link["foil.2"]) == ("A", "B")
    assert asked(open_page(**link | {"row": "30"})).foil == ("A", "B")
    assert "would have said A." in texts(open_page(**link | {"row": "30"}), "headline")[0]
    assert asked(press(page, "foil_1", "nothing more")).foil == "A"
