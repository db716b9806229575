"""Bertossi's tennis tree and loan, and cases that tell x-Resp, Counter and Resp apart."""

from fractions import Fraction
from itertools import product

import pandas as pd
import pytest
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.tree import DecisionTreeClassifier

from engine.oracles.checks import AMPLE, changes_of
from engine.oracles.reference import Grid, Truth
from ratherthan import Explainer


def plays(day):
    sunny = (day.Outlook == "sunny") & (day.Humidity == "normal")
    return (day.Outlook == "overcast") | sunny | ((day.Outlook == "rain") & (day.Wind == "weak"))


def lends(person):
    return (person.Age >= 25) | ((person.Income >= 80) & (person.Area == "brooklyn"))


# The first value of each column is the row's own.
WEATHER = {
    "Outlook": ["sunny", "overcast", "rain"],
    "Humidity": ["normal", "high"],
    "Wind": ["weak", "strong"],
}
NO_TENNIS = [{"Humidity": "high"}, {"Outlook": "rain", "Wind": "strong"}]

# Model, domains, weights, contrasts, and each column's x-Resp, Counter and Resp.
CASES = {
    "tennis": (plays, WEATHER, None, NO_TENNIS, ["1/2 0 1/6", "1 1/2 1/2", "1/2 0 1/4"]),
    "weighted tennis": (
        plays,
        WEATHER,
        {"Humidity": {"high": 3, "normal": 1}},
        NO_TENNIS,
        ["1/2 0 1/6", "1 3/4 3/4", "1/2 0 1/4"],
    ),
    "loan": (
        lends,
        {"Age": [18, 25], "Income": [70, 80], "Area": ["harlem", "brooklyn"]},
        None,
        [{"Age": 25}, {"Income": 80, "Area": "brooklyn"}],
        ["1 1/2 1/2", "1/2 0 1/4", "1/2 0 1/4"],
    ),
    "responsible yet in no contrast": (
        lambda row: (row.A & row.B) | row.C,
        {"A": [True, False], "B": [False, True], "C": [True, False]},
        None,
        [{"C": False}],
        ["1/3 0 1/6", "0 0 0", "1 1/2 1/2"],
    ),
}


def population(domains):
    return pd.DataFrame(product(*domains.values()), columns=list(domains))


def parsed(scores):
    return [pytest.approx([float(Fraction(part)) for part in line.split()]) for line in scores]


@pytest.mark.parametrize("method", ["opaque", "trees"])
@pytest.mark.parametrize("name", CASES)
def test_engine(name, method):
    model, domains, weights, contrasts, scores = CASES[name]
    data = population(domains)
    if method == "trees":
        model = make_pipeline(OneHotEncoder(), DecisionTreeClassifier()).fit(data, model(data))
    explainer = Explainer(model, data, weights=weights)
    answer = explainer.why(0, budget=AMPLE)
    assert (answer.status, answer.exact, answer.method.name) == ("ok", True, method)
    assert [changes_of(contrast) for contrast in answer.contrasts] == contrasts
    assert [[s.x_resp, s.counter, s.resp] for s in answer.scores.values()] == parsed(scores)
    needed = {column for column, score in answer.scores.items() if score.needed}
    assert needed == {column for contrast in contrasts for column in contrast}
    assert changes_of(explainer.smallest_change(0, budget=AMPLE).contrasts[0]) == contrasts[0]


@pytest.mark.parametrize("name", CASES)
def test_brute_force(name):
    model, domains, weights, contrasts, scores = CASES[name]
    data = population(domains)
    truth = Truth(Grid(model, data, data.iloc[0], list(domains), weights))
    assert truth.minimal_sets == [tuple(contrast) for contrast in contrasts]
    assert [[s.x_resp, s.counter, s.resp] for s in truth.scores.values()] == parsed(scores)
