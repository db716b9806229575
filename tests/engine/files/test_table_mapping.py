"""Values that a model does not know, percentages, and the map that settles both."""

import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, OneHotEncoder, StandardScaler

from ratherthan import DataError
from ratherthan.files import (
    PercentScaleError,
    UnknownValuesError,
    ValueMap,
    match_table,
    read_table,
)

RNG = np.random.default_rng(0)
TOWNS = ["Gdynia", "Płock", "Łeba"]
WORDS = pd.DataFrame({"Town": RNG.choice(TOWNS, 120), "age": RNG.integers(18, 80, 120)})
CODES = WORDS.assign(Town=WORDS["Town"].map(TOWNS.index))
LABELS = WORDS["Town"] == "Płock"


def csv(frame, encoding="utf-8"):
    return frame.to_csv(index=False).encode(encoding)


def forest():
    return RandomForestClassifier(5, random_state=0)


def encoded(frame):
    steps = make_column_transformer((OneHotEncoder(), ["Town"]), remainder="passthrough")
    return make_pipeline(steps, forest()).fit(frame, LABELS)


@pytest.mark.parametrize(
    ("model", "trained_on", "given", "cause"),
    [
        (encoded(WORDS), WORDS, csv(WORDS, "cp1250"), "encoding"),
        (encoded(WORDS), WORDS, csv(CODES), "codes for words"),
        (encoded(CODES), CODES, csv(WORDS), "words for codes"),
        (forest().fit(CODES, LABELS), CODES, csv(WORDS), "words for codes"),
    ],
    ids=["code page", "codes", "words for an encoder", "words for a forest"],
)
def test_the_cause_is_named_and_the_suggested_map_restores_the_table(
    model, trained_on, given, cause
):
    with pytest.raises(UnknownValuesError) as refusal:
        read_table(given, model=model)
    error = pickle.loads(pickle.dumps(refusal.value))
    assert (error.column, error.cause) == ("Town", cause)
    assert set(error.suggested) == set(error.unknown)
    mapping = ValueMap.from_toml(ValueMap({"town": error.suggested}).to_toml())
    table = read_table(given, model=model, mapping=mapping)
    pd.testing.assert_frame_equal(table.data, trained_on)
    match = match_table(read_table(given).data, model, mapping=mapping)
    pd.testing.assert_frame_equal(match.data, trained_on)


@pytest.mark.parametrize(
    ("mapping", "value"),
    [
        ({"Town": {"Opole": "Opole"}}, "Opole"),
        (ValueMap(keep_unknown=["Town"]), "Opole"),
        ({"Town": {"Opole": None}}, "empty"),
        ({"Town": {"Opole": "Płock"}}, "Płock"),
    ],
)
def test_new_rows_with_a_new_category_have_a_way_on(mapping, value):
    rows, model = WORDS.head(2).assign(Town=["Opole", "Gdynia"]), encoded(WORDS)
    with pytest.raises(UnknownValuesError) as refusal:
        match_table(rows, model)
    assert (refusal.value.unknown, refusal.value.absent) == (("Opole",), ("Płock", "Łeba"))
    table = read_table(csv(rows), model=model, mapping=mapping)
    assert table.data["Town"].fillna("empty").tolist() == [value, "Gdynia"]
    assert any("Opole" in note for note in table.notes)


def test_an_ordered_column_keeps_its_order_in_the_models_spelling():
    order = ["łeba", "gdynia", "płock"]
    rows = WORDS.assign(Town=pd.Categorical(WORDS["Town"].str.lower(), order, ordered=True))
    column = read_table(rows.to_parquet(), model=encoded(WORDS)).data["Town"]
    assert column.dtype == pd.CategoricalDtype(["Łeba", "Gdynia", "Płock"], ordered=True)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("version = 2", "has version 2"),
        ("fixed = ['age']", "no key 'fixed'"),
        ("[values]\nTown = 'x'", "by column"),
        ("[values.Town]\n1.5 = 'x'", "quotation marks"),
        ("[percent]\nage = 'yes'", "points"),
        ("[values.Twon]\na = 'b'", "If 'Town' is 'Twon'"),
        ("[values.Town]\nGdynia = 'Gdansk'", "'Gdansk', which the model does not know"),
        ("values = ", "not TOML"),
    ],
)
def test_a_faulty_map_is_refused(content, message):
    with pytest.raises(DataError, match=message):
        read_table(csv(WORDS), model=encoded(WORDS), mapping=ValueMap.from_toml(content))


def test_a_map_is_saved_with_its_version(tmp_path):
    mapping = ValueMap({"a": {1.0: "x", None: 2}}, ["b"], {"c": "fraction"})
    mapping.save(path := tmp_path / "mapping.toml")
    assert path.read_text().startswith("version = 1\n")
    assert ValueMap.load(path) == mapping


RATES = {
    "narrow": RNG.uniform(5, 25, 120),
    "wide": RNG.uniform(0, 100, 120),
    "small": RNG.uniform(0.1, 0.9, 120),
    "long tail": RNG.lognormal(1, 1, 120),
}


@pytest.mark.parametrize("rates", RATES)
@pytest.mark.parametrize("divisor", [1, 100])
@pytest.mark.parametrize(
    "steps",
    [[forest()], [StandardScaler(), LogisticRegression()], [MinMaxScaler(), forest()]],
    ids=["trees", "standardised", "min-max"],
)
def test_the_model_settles_the_scale_of_percentages(steps, divisor, rates):
    points = RATES[rates].round(2)
    frame = CODES.assign(rate=points / divisor)
    model = make_pipeline(*steps).fit(frame, points > np.median(points))
    written = CODES.assign(rate=[f"{rate}%" for rate in points])
    for data in (read_table(csv(written), model=model).data, match_table(written, model).data):
        assert np.allclose(data["rate"], frame["rate"])


def test_an_open_scale_is_asked_for():
    model = LogisticRegression().fit(pd.DataFrame({"rate": [0.1, 0.9]}), [0, 1])
    with pytest.raises(PercentScaleError) as refusal:
        read_table(b"rate\n14.3%\n", model=model)
    assert refusal.value.column == "rate"
    mapping = ValueMap(percent={"rate": "fraction"})
    assert read_table(b"rate\n14.3%\n", model=model, mapping=mapping).data["rate"][0] == 0.143
