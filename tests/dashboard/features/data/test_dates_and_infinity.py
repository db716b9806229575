"""The pages on a table with dates, unrounded numbers and infinity."""

import numpy as np
import pandas as pd
import pytest

from dashboard.features.data.test_data_page import go, pick, upload, visit, with_table
from dashboard.own_files import csv
from dashboard.pages import (
    press,
    run,
    session_of,
    texts,
    value_of,
)
from ratherthan import Explainer
from ratherthan_dashboard.reports import figures
from ratherthan_dashboard.work.data import upload_state

RANDOM = np.random.default_rng(0)
TABLE = pd.DataFrame(
    {
        "opened": pd.Timestamp("2022-12-31") - pd.to_timedelta(np.arange(0, 600, 10), "D"),
        "score": np.r_[-0.123456789012, RANDOM.normal(size=59)],
        "ratio": np.r_[np.inf, RANDOM.integers(1, 40, 59)],
    }
)


def model(rows, since="2022-01-01"):
    return np.where((rows["opened"] < since) & (rows["ratio"] > 5), "yes", "no")


@pytest.fixture
def page(monkeypatch):
    monkeypatch.setattr(upload_state, "load_upload", lambda *_: model)
    return upload(with_table(csv(TABLE)), "Model file", "model.skops", b"model")


def test_a_row_is_edited_and_its_link_reopens_it(page):
    run(go(page))
    shown = [value_of(page, f"field_{index}") for index in range(3)]
    assert shown == ["2022-12-31", "-0.123456789012", "infinity"]
    assert "holds dates" in texts(press(page, "field_0", "soon"), "problem")[0]
    press(page, "field_0", "2021-06-01")
    press(page, "explain")
    assert session_of(page).question.edits == (("opened", pd.Timestamp("2021-06-01")),)
    assert "2022-01-01 or later rather than 2021-06-01" in texts(run(page), "headline")[0]


def test_ranges_and_conditions_take_dates_and_stay_finite(page):
    run(page.text_input(key="text_least").set_value("2021-09-01"))
    run(page.selectbox(key="column").set_value("ratio"))
    run(page.number_input(key="least").set_value(3))
    visit(run(go(page)), "app_pages/rules.py")
    run(
        pick(page, "add_test", "opened")
        .text_input(key="text_test_number_0")
        .set_value("2022-12-31")
    )
    rules = session_of(run(page.button(key="forbid").click())).question.rules
    assert list(rules.ranges["opened"]) == ["2021-09-01", "2022-12-31"]
    assert list(rules.ranges["ratio"]) == [3, TABLE["ratio"][1:].max()]
    assert rules.forbid == ("opened < '2022-12-31'",)


def test_two_models_are_drawn_along_a_date():
    other = Explainer(lambda rows: model(rows, "2023-06-01"), TABLE)
    drawn = figures(Explainer(model, TABLE).compare(0, 0, other=other))
    assert any(figure.layout.xaxis.type == "date" for figure in drawn.values())
