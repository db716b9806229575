"""Bad input is refused with a message that names the cause."""

from itertools import count

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import IsolationForest, RandomForestClassifier
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.neighbors import LocalOutlierFactor
from sklearn.svm import LinearSVC

from engine.samples import applicants, forest, one_hot
from ratherthan import Explainer, RatherThanError, Rules

DATA, TARGET = applicants()
NUMBERS = DATA[["age", "debt"]]
MODEL = one_hot(LogisticRegression(max_iter=1000)).fit(DATA, TARGET)
CALLS = count()
ROW = {"age": 30, "city": "Lyon", "debt": 1.0}


def broken(rows):
    raise ZeroDivisionError("no luck")


def is_young(rows):
    return rows.age < 25


SETUPS = {
    "no model": ({"model": "model.pkl"}, "predict"),
    "a class": ({"model": RandomForestClassifier}, "fitted RandomForestClassifier"),
    "unfitted": ({"model": forest()}, "fit"),
    "unfitted pipeline": ({"model": one_hot(forest())}, "fit"),
    "regressor": ({"model": LinearRegression().fit(NUMBERS, DATA.age)}, "gives a score"),
    "two targets": ({"model": forest(1).fit(NUMBERS, np.c_[TARGET, TARGET])}, "several targets"),
    "one class": ({"model": forest(1).fit(NUMBERS, ["yes"] * 500)}, "one class only"),
    "model raises": ({"model": broken}, "ZeroDivisionError: no luck"),
    "too few labels": ({"model": lambda rows: "approved"}, "one label a row"),
    "margins": ({"model": MODEL.decision_function}, "gives a score"),
    "two numbers a row": ({"model": lambda rows: rows[["age", "debt"]]}, "one label a row"),
    "unfitted detector": ({"model": IsolationForest()}, "fit"),
    "detector of its own rows": ({"model": LocalOutlierFactor().fit(NUMBERS)}, "novelty=True"),
    "random model": ({"model": lambda rows: np.full(len(rows), next(CALLS))}, "must not be random"),
    "not a table": ({"data": "people.csv"}, "DataFrame"),
    "no rows": ({"data": DATA.iloc[:0]}, "no rows|empty"),
    "missing column": ({"data": DATA.drop(columns="debt")}, "'debt'"),
    "repeated column": ({"data": DATA[["age", "age", "city", "debt"]]}, "'age'.*more than once"),
    "compound cells": ({"data": DATA.assign(city=[["Lyon"]] * 500)}, "'city'"),
    "text for numbers": ({"data": DATA.assign(debt="plenty")}, "debt|plenty"),
    "unnamed columns": ({"model": forest(1).fit(NUMBERS.to_numpy(), TARGET)}, "features="),
    "unknown feature": ({"model": is_young, "features": ["height"]}, "'height'"),
    "features as text": ({"model": is_young, "features": "age"}, "list"),
    "no features": ({"model": is_young, "features": []}, "no columns"),
    "threshold too high": ({"threshold": 1.5}, "threshold.*1.5"),
    "threshold as text": ({"threshold": "0.5"}, "threshold"),
    "threshold not a number": ({"threshold": np.nan}, "threshold"),
    "threshold on margins": (
        {"model": LinearSVC().fit(NUMBERS, TARGET), "threshold": 0.3},
        "predict_proba",
    ),
    "threshold on four classes": (
        {"model": forest(1).fit(NUMBERS, DATA.city), "threshold": 0.3},
        "two classes",
    ),
    "weights as a list": ({"weights": [1, 2]}, "weights"),
    "a column's weights as a list": ({"weights": {"age": [1, 2]}}, "weights.*'age'"),
    "weights of no column": ({"weights": {"height": {1: 1}}}, "'height'"),
    "weights of no value": ({"weights": {"city": {"Rome": 1}}}, "'Rome'"),
    "negative weight": ({"weights": {"city": {"Lyon": -1}}}, "'Lyon'"),
    "infinite weight": ({"weights": {"age": {20: np.inf}}}, "'age'"),
    "rules as a mapping": ({"rules": {"labels": {}}}, "Rules"),
    "label of no column": ({"rules": Rules(labels={"height": "Height"})}, "'height'"),
}

QUESTIONS = {
    "unknown row": ({"row": 500}, "no row 500"),
    "row as a list": ({"row": [30, "Lyon", 1.0]}, "list"),
    "row as a table": ({"row": DATA.iloc[:2]}, "DataFrame"),
    "row lacks a column": ({"row": {"age": 30, "city": "Lyon"}}, "'debt'"),
    "text for a number": ({"row": ROW | {"age": "old"}}, "'age'.*'old'"),
    "infinite number": ({"row": ROW | {"debt": np.inf}}, "'debt'"),
    "enormous number": ({"row": ROW | {"age": 10**400}}, "'age'"),
    "several values": ({"row": ROW | {"city": ["Lyon", "Paris"]}}, "'city'"),
    "unknown category": ({"row": ROW | {"city": "Rome"}}, "(?=.*city)(?=.*Rome)"),
    "blank that the model refuses": ({"row": ROW | {"debt": None}}, "debt"),
    "unknown foil": ({"rather_than": "deferred"}, "(?=.*deferred)(?=.*approved)"),
    "an unknown one of several": ({"rather_than": ["approved", "maybe"]}, "maybe"),
    "negative budget": ({"budget": -1}, "budget"),
    "budget as text": ({"budget": "10"}, "budget"),
    "budget not a number": ({"budget": np.nan}, "budget"),
}


@pytest.fixture(scope="module")
def explainer():
    return Explainer(MODEL, DATA)


@pytest.mark.parametrize("name", SETUPS)
def test_setup(name):
    arguments, cause = SETUPS[name]
    with pytest.raises(RatherThanError, match=cause):
        Explainer(**{"model": MODEL, "data": DATA} | arguments).why(0)


@pytest.mark.parametrize("question", ["why", "smallest_change"])
@pytest.mark.parametrize("name", QUESTIONS)
def test_question(explainer, name, question):
    arguments, cause = QUESTIONS[name]
    with pytest.raises(RatherThanError, match=cause):
        getattr(explainer, question)(**{"row": 0} | arguments)


@pytest.mark.parametrize("max_changes", [0, -1, 1.5, "3", None])
def test_max_changes(explainer, max_changes):
    with pytest.raises(RatherThanError, match="max_changes"):
        explainer.why(0, max_changes=max_changes)


def test_a_label_that_several_rows_share():
    with pytest.raises(RatherThanError, match="Several rows are labelled 0"):
        Explainer(MODEL, pd.concat([DATA, DATA])).why(0)
