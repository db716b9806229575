"""The page's logic that needs no page."""

import pandas as pd
import pytest

from dashboard.pages import texts_in
from ratherthan import Verdict
from ratherthan_dashboard import text
from ratherthan_dashboard.rendering import markup
from ratherthan_dashboard.session import loading
from ratherthan_dashboard.work.focus import best_few
from ratherthan_dashboard.work.question import PageQuestion, follow, opening
from ratherthan_dashboard.work.row_finder import RowFinder


def test_a_link_reopens_the_same_question():
    edits = (("bill_length", 43.1), ("body_mass", 5000), ("island", "Dream"))
    question = PageQuestion("penguins", "tree", 3, "Gentoo", edits)
    explainer = loading.shared_example("penguins", "tree").explainer
    assert (
        follow(question.link(), opening("penguins", "tree"), explainer, explainer.row_values)
        == question
    )


def test_an_edit_to_the_rows_own_value_is_no_edit():
    explainer = loading.shared_example("loan", "rule").explainer
    assert (
        follow({"set.Age": "18.0"}, opening("loan", "rule"), explainer, explainer.row_values).edits
        == ()
    )


@pytest.mark.parametrize(
    ("filters", "rows"),
    [
        ({}, [0, 1, 2, 3]),
        ({"words": "CAR"}, [0, 1]),
        ({"words": "car 36"}, [1]),
        ({"words": "2"}, [2, 0]),
        ({"words": "("}, [3]),
        ({"words": "nan"}, []),
        ({"predicted": 0}, [0, 2]),
        ({"wrong": True}, [2, 3]),
        ({"words": "2", "predicted": 1}, []),
    ],
)
def test_rows_are_found_by_words_prediction_and_mistake(filters, rows):
    values = pd.DataFrame({"use": ["new car", "Car", None, "(tv)"], "term": [2, 36, 360, None]})
    finder = RowFinder(values, lambda: pd.Series([0, 1, 0, 1]), pd.Series([0, 1, 1, 0]))
    assert finder.find(**filters).tolist() == rows


def test_lit_items_take_the_last_places_and_are_never_dropped():
    assert best_few("abcdef", [], 3) == ["a", "b", "c"]
    assert best_few("abcdef", ["f", "a", "z"], 3) == ["a", "b", "f"]
    assert best_few("abcdef", ["f", "e", "d"], 2) == ["d", "e", "f"]


def test_a_probability_beside_the_cut_off_is_not_rounded_onto_it():
    answer = loading.shared_example("loan", "rule").explainer.why(0)
    verdict = Verdict("declined", {"approved": 0.7996, "declined": 0.2004}, 0.2)
    gauge = markup.gauge(verdict, answer, "")
    assert texts_in(gauge, "reading") == ["declined: 20.04%"]
    assert texts_in(gauge, "cut") == ["cut-off 20%"]


def test_shortened_names_keep_both_ends():
    assert text.shorten("Vibration at the main bearing, sensor 12", 22) == "Vibration at t…nsor 12"
    assert text.shorten("Age", 22) == "Age"
