"""Answers say exactly what was proved, in the user's own words and numbers."""

import datetime
import json
import re
from dataclasses import replace
from html.parser import HTMLParser

import numpy as np
import pandas as pd
import pytest
from sklearn.tree import DecisionTreeClassifier

from ratherthan import Answer, Contrast, Explainer, Interval, Method, Pair, Score, Verdict, Witness
from ratherthan.wording import column_text, share_text, value_text

TERM = Pair("duration", "Loan term (months)", 36, 21, Interval(4, 21, True, False))
SAVINGS = Pair("savings", "Savings", "none", "some", ("much", "some"))
AGE = Pair("age", "Age (years)", None, 30, Interval(30, 41, False, False))


def contrast(*pairs, **fields):
    return replace(Contrast(pairs, "approved", 0.25, (), True), **fields)


def score(pair=TERM, **fields):
    tip = Witness({}, pair.instead)
    alone = Score(pair.column, pair.label, pair.actual, 1.0, 1.0, 0.55, 0.55, 0.55, True, tip, tip)
    return replace(alone, **fields)


def answer(*contrasts, **fields):
    scores = {"duration": score()}
    proved = Answer(
        "ok", "declined", "approved", True, 3, 3, False, contrasts, scores, Method("trees")
    )
    return replace(proved, **fields)


def test_an_outcome_of_several_words_is_quoted():
    long = answer(contrast(TERM, outcome="Renews and expands"), foil="Renews and expands")
    assert long.headline().endswith("the model would have said “Renews and expands”.")
    assert str(long).startswith("Why declined rather than “Renews and expands”?")


@pytest.mark.parametrize(
    ("value", "label", "text"),
    [
        (21.0, "Loan term (months)", "21 months"),
        (1, "Loan term (months)", "1 month"),
        (1, "Delay (ms)", "1 ms"),
        (-2.5, "Balance ($)", "-$2.5"),
        (12, "Rate (%)", "12%"),
        (20_000_001, "id", "20000001"),
        (0.00002, "x", "0.00002"),
        (-0.0, "x", "0"),
        (3, "log(income)", "3"),
        (True, "Owner (verified)", "True"),
        ("low", "Savings (DM)", "low"),
        (None, "Age (years)", "empty"),
    ],
)
def test_values_carry_their_unit(value, label, text):
    assert value_text(value, label) == text


def test_numbers_parse_back_exactly():
    random = np.random.default_rng(0)
    numbers = random.normal(size=2000) * 10.0 ** random.integers(-30, 30, size=2000)
    for number in [*numbers.tolist(), 0.1 + 0.2]:
        assert float(value_text(number)) == number
    assert int(value_text(2**53 + 1)) == 2**53 + 1


@pytest.mark.parametrize(
    ("label", "value", "text"),
    [
        ("Loan term (months)", 3, "the loan term"),
        ("Savings (DM)", "low", "Savings (DM)"),
        ("BMI", 3, "BMI"),
        ("Years in Berlin", 3, "Years in Berlin"),
        ("x_1", 3, "x_1"),
        ("Foreign worker", "yes", "“Foreign worker”"),
    ],
)
def test_columns_are_named_to_fit_a_sentence(label, value, text):
    assert column_text("x_1", label, value) == text


def test_shares_are_not_rounded_to_none_or_all():
    texts = [share_text(share) for share in (0.001, 0.554, 0.999, 1)]
    assert texts == ["under 1%", "55%", "over 99%", "100%"]


@pytest.mark.parametrize(
    ("actual", "also", "text"),
    [
        (36, Interval(4, 21, True, False), "21 months or less"),
        (36, Interval(12, 21, False, False), "12 to 21 months"),
        (6, Interval(21, 72, False, True), "21 months or more"),
        (36, Interval(4, 4, True, False), "4 months"),
        (None, Interval(4, 72, True, True), "4 to 72 months"),
        (2, Interval(4, 21, True, False), "4 to 21 months"),
        (99, Interval(21, 72, False, True), "21 to 72 months"),
    ],
)
def test_a_range_is_open_only_at_the_domains_end(actual, also, text):
    assert replace(TERM, actual=actual, also=also).range_text == text


def test_categories_start_with_the_checked_one():
    assert SAVINGS.range_text == "some or much"
    many = replace(SAVINGS, also=("a", "b", "c", "some"))
    assert many.range_text == "some, a or two other values"


def test_the_headline_tells_the_best_contrast():
    assert answer(contrast(TERM), contrast(SAVINGS)).headline() == (
        "Had the loan term been 21 months or less rather than 36, "
        "the model would have said approved."
    )
    assert contrast(SAVINGS, AGE).sentence() == (
        "Had the savings been “some” or “much” rather than “none”, and the age been "
        "between 30 and 41 years rather than empty, the model would have said approved."
    )


def test_a_range_that_spans_several_labels_promises_none_of_them():
    data = pd.DataFrame({"x": range(9)})
    explainer = Explainer(DecisionTreeClassifier().fit(data, [0, 0, 0, 1, 1, 1, 2, 2, 2]), data)
    assert explainer.why(0).headline() == (
        "Had x been 3 or more rather than 0, the model would not have said 0. "
        "The nearest such change gives 1."
    )
    assert explainer.why(0, rather_than=1).headline() == (
        "Had x been between 3 and 5 rather than 0, the model would have said 1."
    )


def test_an_unusual_contrast_names_the_columns():
    odd = contrast(TERM, unlike=("duration", "age"))
    assert odd.unusual
    assert "the loan term and the age" in odd.unlike_sentence({"age": "Age (years)"})
    assert "Unusual" in str(answer(odd))
    assert contrast(TERM).unlike_sentence() == ""


CUT_SHORT = {"exact": False, "out_of_time": True}
ONE, THREE = contrast(TERM), contrast(TERM, SAVINGS, AGE)


@pytest.mark.parametrize(
    ("result", "opening", "detail"),
    [
        (answer(ONE), "Proved:", "no way with up to three changes is missing"),
        (answer(THREE, scores=None, proved_to=2), "Proved:", "no change to fewer columns works"),
        (answer(status="no_counterfactual"), "Proved:", "ruled out"),
        (answer(ONE, **CUT_SHORT), "Partly proved:", "some scores are only bounded"),
        (answer(ONE, **CUT_SHORT, proved_to=2), "Partly proved:", "up to two columns is listed"),
        (answer(THREE, **CUT_SHORT, proved_to=2), "Partly proved:", "others may be missing"),
        (answer(THREE, **CUT_SHORT, proved_to=1), "Best found", "fewer columns may exist"),
        (answer(THREE, exact=False, proved_to=0), "Best found", "Only some values could be tried"),
        (
            answer(status="undecided", **CUT_SHORT, proved_to=2),
            "Nothing found in time:",
            "no change to up to two columns works",
        ),
        (
            answer(status="undecided", exact=False, proved_to=0),
            "Nothing found:",
            "nothing is ruled out",
        ),
    ],
)
def test_the_assurance_claims_only_what_was_proved(result, opening, detail):
    assert result.assurance().startswith(opening)
    assert result.assurance().lower().startswith(result.certainty)
    assert detail in result.assurance()


def test_impossible_not_found_and_already_true_read_differently():
    assert answer(status="no_counterfactual").headline().startswith("No change to this row would")
    assert answer(status="undecided", foil=None).headline() == (
        "The search found no change that makes the model say anything but declined."
    )
    assert "already says approved" in answer(status="foil_true", fact="approved").headline()


@pytest.mark.parametrize(
    ("x_resp", "at_most", "text"),
    [
        (1, 1, "decides alone"),
        (1 / 2, 1 / 2, "with one other change"),
        (1 / 4, 1 / 2, "with at most three other changes"),
        (0, 1 / 4, "not with fewer than three other changes"),
        (0, 1 / 2, "not alone"),
        (0, 1, "not settled"),
        (0, 0, "never decides"),
    ],
)
def test_tiers_tell_witnesses_from_bounds(x_resp, at_most, text):
    assert score(x_resp=x_resp, x_resp_at_most=at_most).tier_text == text


def test_a_score_tells_its_witness_or_its_bound():
    tip = Witness({"age": 30}, 21)
    helped = score(x_resp=0.5, x_resp_at_most=0.5, resp=0.2, witness=tip, resp_witness=tip)
    assert helped.sentence({"age": "Age (years)"}) == (
        "Having the age at 30 years is not enough, but then changing the loan term from 36 months "
        "to 21 months tips the decision. By weight, at least 40% of its values would do so."
    )
    bounded = score(x_resp=0, x_resp_at_most=0.25, resp=0, witness=None, resp_witness=None)
    assert "alone or after up to two other changes. With more, it might." in bounded.sentence()
    assert "whatever else changes" in replace(bounded, x_resp_at_most=0).sentence()


def test_needed_columns_come_by_tier_then_resp():
    scores = {
        "helped": score(column="helped", x_resp=0.5, resp=0.5),
        "noise": score(column="noise", x_resp=0.5, resp=0.5, needed=False),
        "weak": score(column="weak", resp=0.1),
        "strong": score(column="strong", resp=0.4),
    }
    needed = answer(ONE, scores=scores).needed
    assert [each.column for each in needed] == ["strong", "weak", "helped"]


def test_to_dict_is_plain_json():
    day = datetime.date(2020, 1, 2)
    dated = Pair("day", "day", np.int64(3), day, (day,))
    described = answer(contrast(TERM, AGE), contrast(dated)).to_dict()
    assert json.loads(json.dumps(described, allow_nan=False)) == described
    first, second = described["contrasts"]
    assert first["actual"] == {"duration": 36, "age": None}
    assert first["instead"] == {"duration": 21, "age": 30}
    assert first["ranges"]["duration"]["from_least"] is True
    assert (second["actual"], second["instead"]) == ({"day": 3}, {"day": "2020-01-02"})
    assert described["scores"]["duration"]["witness"] == {"contingency": {}, "value": 21}
    assert "scores" not in answer(ONE, scores=None).to_dict()


def test_frames_keep_values_as_they_are():
    frame = answer(contrast(TERM, AGE), ONE).to_frame()
    assert frame["contrast"].tolist() == [0, 0, 1]
    assert [repr(value) for value in frame["actual"]] == ["36", "None", "36"]
    assert list(answer(status="undecided").to_frame().columns) == list(frame.columns)
    assert answer(ONE).scores_frame().loc["duration", "resp"] == 0.55


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.text = set(), ""
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)

    def handle_data(self, data):
        self.text += data


def test_notebooks_show_names_literally():
    name = "<img src=x> & $a$"
    pair = Pair(name, name, "<b>", "<i>", ("<i>",))
    result = answer(contrast(pair, outcome="<u>"), scores={name: score(pair)})
    for shown in (result, result.contrasts[0], result.needed[0]):
        html = shown._repr_html_()
        page = Page(html)
        assert "table" in page.tags
        assert not page.tags & {"img", "b", "i", "u"}
        assert name in page.text
        assert not re.search(r"\$[^<]*\$", html)


def test_long_answers_fold_and_say_so():
    result = answer(*[ONE] * 40)
    assert "and 35 more" in str(result)
    assert "30 more" in result._repr_html_()
    assert "40 contrasts" in repr(result)
    assert len(repr(result)) < 150


def test_a_verdict_sets_the_second_class_against_the_cut_off():
    verdict = Verdict("no", {"no": 0.9, "yes": 0.1}, 0.2)
    assert "probability of yes is 0.1, against a cut-off of 0.2" in str(verdict)
    assert verdict.to_frame()["chosen"].tolist() == [True, False]
    assert str(Verdict("no", None, None)) == "The model says no."
