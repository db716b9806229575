import numpy as np
import pandas as pd
import pytest
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import make_column_transformer
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.tree import DecisionTreeClassifier

from ratherthan import Explainer
from ratherthan.errors import DataError
from ratherthan.files import match_table, read_table
from ratherthan.models.adapters import as_classifier

RNG = np.random.default_rng(0)
CITIES = ["Paris", "NA", "Lyon", "Orléans", "Zürich"]
TRAIN = pd.DataFrame(
    {
        "my age": RNG.integers(18, 80, 200),
        "city": RNG.choice(CITIES, 200),
        "grade": RNG.choice([3, 1, 2], 200),
    }
)
LABELS = ((TRAIN["city"].isin(["Paris", "Zürich"]) ^ (TRAIN["grade"] == 2)) * 1).rename("won")
NATIVE = TRAIN.astype(
    {"city": pd.CategoricalDtype(CITIES), "grade": pd.CategoricalDtype([3, 1, 2])}
)


def csv(frame):
    return frame.to_csv(index=False).encode()


def untidy():
    """The training table reversed, respelled, and with an id and the target."""
    frame = TRAIN.assign(id=range(200), won=LABELS, grade=TRAIN["grade"] * 1.0).iloc[:, ::-1]
    frame["city"] = frame["city"].replace({"Paris": " PARIS "})
    return frame.rename(columns={"my age": "My Age", "city": "CITY"})


def encoded(frame=TRAIN, columns=("city", "grade")):
    steps = make_column_transformer((OneHotEncoder(), list(columns)), remainder="passthrough")
    return make_pipeline(steps, DecisionTreeClassifier(random_state=0)).fit(frame, LABELS)


def fitted(name):
    if name == "xgboost":
        model = pytest.importorskip(name).XGBClassifier(n_estimators=5, enable_categorical=True)
    elif name == "lightgbm":
        model = pytest.importorskip(name).LGBMClassifier(n_estimators=5, verbose=-1, n_jobs=1)
    elif name == "catboost":
        model = pytest.importorskip(name).CatBoostClassifier(
            5, cat_features=["city", "grade"], verbose=0, allow_writing_files=False
        )
    elif name == "histogram":
        model = HistGradientBoostingClassifier(max_iter=5, categorical_features="from_dtype")
    elif name == "calibrated":
        return CalibratedClassifierCV(encoded(), cv=2).fit(TRAIN, LABELS)
    elif name == "searched":
        return GridSearchCV(encoded(), {}, cv=2).fit(TRAIN, LABELS)
    else:
        return encoded()
    return model.fit(NATIVE, LABELS)


@pytest.mark.parametrize(
    "name", ["pipeline", "calibrated", "searched", "histogram", "xgboost", "lightgbm", "catboost"]
)
def test_an_untidy_file_predicts_as_the_training_table(name):
    model = fitted(name)
    frame = untidy()
    if name == "catboost":  # it keeps no spellings to correct by
        frame["CITY"] = TRAIN["city"]
    table = read_table(csv(frame), model=model)
    expected = model.predict_proba(NATIVE)
    assert np.array_equal(model.predict_proba(table.data[list(table.features)]), expected)
    assert (table.target, table.id_column) == ("won", "id")
    assert table.renamed["CITY"] == "city"
    match = match_table(frame, model)
    assert np.array_equal(model.predict_proba(match.data[list(match.features)]), expected)


@pytest.mark.parametrize("name", ["xgboost", "lightgbm"])
def test_native_categories_get_the_full_training_list(name):
    model = fitted(name)
    booster = model.get_booster() if name == "xgboost" else model.booster_
    rows = (TRAIN["city"] == "Zürich") & (TRAIN["grade"] == 1)
    for given in (model, booster, as_classifier(booster)):
        data = read_table(csv(TRAIN[rows]), model=given).data
        assert list(data["city"].cat.categories) == CITIES
        assert list(data["grade"].cat.categories) == [3, 1, 2]
        assert np.array_equal(model.predict_proba(data), model.predict_proba(NATIVE)[rows])


def test_a_wrapped_booster_gets_pandas_categories_too():
    model = CalibratedClassifierCV(fitted("xgboost"), cv=2).fit(NATIVE, LABELS)
    data = read_table(csv(TRAIN), model=model).data
    assert np.array_equal(model.predict_proba(data), model.predict_proba(NATIVE))


def test_lightgbm_ordered_categories():
    ordered = NATIVE.astype({"city": pd.CategoricalDtype(CITIES, ordered=True)})
    model = fitted("lightgbm").fit(ordered, LABELS)
    data = read_table(csv(TRAIN), model=model).data
    assert np.array_equal(model.predict_proba(data), model.predict_proba(ordered))


def test_lightgbm_lists_find_their_columns_among_numbers():
    frame = TRAIN.drop(columns="city").assign(area=np.arange(200) % 7)
    frame["grade"] = pd.Categorical(frame["grade"], ordered=True)
    labels = (frame["area"] % 3 == 0) & (frame["grade"] > 1)
    model = fitted("lightgbm").fit(frame, labels, categorical_feature=["area"])
    data = read_table(csv(frame), model=model).data
    assert np.array_equal(model.predict_proba(data), model.predict_proba(frame))


@pytest.mark.parametrize("name", ["pipeline", "histogram", "xgboost", "lightgbm"])
def test_the_explainer_takes_the_result(name):
    table = read_table(csv(untidy()), model=(model := fitted(name)))
    assert Explainer(model, table.data).predictions().tolist() == model.predict(NATIVE).tolist()


@pytest.mark.parametrize(
    ("trained", "written", "expected"),
    [
        (["1", "2"], ["1", "2.0"], ["1", "2"]),
        (["01", "02"], ["1", "2"], ["01", "02"]),
        ([1.5, 2.0], ["1,5", "2"], [1.5, 2.0]),
        ([True, False], ["TRUE", "no"], [True, False]),
        (["True", "False"], ["TRUE", "false"], ["True", "False"]),
        ([" Private", " ?"], ["Private", " ?"], [" Private", " ?"]),
        (["a", "A"], ["A", "a"], ["A", "a"]),
        (["None", "b"], ["None", "b"], ["None", "b"]),
        ([np.nan, "b"], ["NA", "b"], [np.nan, "b"]),
        (["a", "b"], ["a", "b", "D"], ["a", "b", "D"]),
        ([" a", "a"], [" a", "a"], [" a", "a"]),
        (["1.1", "1.10"], ["1.10", "1.1"], ["1.10", "1.1"]),
        (["1.1", "1.2"], ["1.1", "1.2", "1.10"], ["1.1", "1.2", "1.10"]),
        ([1.1, 1.2], ["1.10", "1.20"], [1.1, 1.2]),
        (["none", np.nan], ["none", "None"], ["none", np.nan]),
        (["none", "b"], ["None", "b"], ["none", "b"]),
        ([True, False], ["VRAI", "FAUX"], [True, False]),
        (["39%", "5%"], ["39%", "5%"], ["39%", "5%"]),
        ([0.143, 0.05], ["14,3%", "5%"], [0.143, 0.05]),
        ([14.3, 5], ["14,3%", "5%"], [14.3, 5]),
    ],
)
def test_values_take_the_encoders_spelling(trained, written, expected):
    model = encoded(pd.DataFrame({"x": trained * 100, "n": 1}), ["x"])
    text = "x;n\n" + "".join(f"{value};1\n" for value in written)
    column = read_table(text.encode(), model=model).data["x"]
    pd.testing.assert_series_equal(column, pd.Series(expected, name="x"))


def test_numbers_as_text_and_the_callers_table_is_untouched():
    model = make_pipeline(SimpleImputer(), LogisticRegression()).fit(TRAIN[["my age"]], LABELS)
    data = pd.DataFrame({"MY_AGE": [" 31", "n/a", "040"]}, index=list("abc"))
    match = match_table(data, model)
    assert match.data["my age"].fillna(-1).to_dict() == {"a": 31, "b": -1, "c": 40}
    assert data["MY_AGE"].tolist() == [" 31", "n/a", "040"]
    with pytest.raises(DataError, match="'old' on row 'b' is not a number"):
        match_table(data.replace("n/a", "old"), model)


@pytest.mark.parametrize(
    ("frame", "message"),
    [
        (TRAIN.drop(columns="city"), "needs 'city', which the table lacks"),
        (TRAIN.rename(columns={"city": "citi"}), "If 'citi' is 'city'"),
        (untidy().assign(City="x"), "could be 'CITY' or 'City'"),
        (TRAIN.assign(city=TRAIN["grade"]), "not trained on .* in 'city'; it knows 'Lyon'"),
    ],
)
def test_mismatches_are_named(frame, message):
    with pytest.raises(DataError, match=message):
        read_table(csv(frame), model=encoded())


def test_unseen_values_and_unclear_spare_columns_are_noted():
    frame = TRAIN.head(3).assign(city=["Lyon", "Rome", "Lyon"], seen="01/02/2024")
    table = read_table(csv(frame), model=encoded(), mapping={"city": {"Rome": "Rome"}})
    assert table.data["seen"][0] == "01/02/2024"
    assert "Kept 'seen'" in table.notes[0]
    assert table.notes[1] == "The model was not trained on 'Rome' in 'city'."


def test_a_model_without_names_gets_all_but_the_id_and_target():
    model = LogisticRegression().fit(TRAIN[["my age", "grade"]].to_numpy(), LABELS)
    frame = TRAIN.assign(id=range(200), won=LABELS)
    assert read_table(csv(frame.drop(columns="city")), model=model).features == ("my age", "grade")
    with pytest.raises(DataError, match="takes 2 columns and names none"):
        read_table(csv(frame), model=model)
    chosen = read_table(csv(frame), model=model, features=["grade", "my age"])
    assert chosen.features == ("grade", "my age")


def test_a_function_leaves_the_table_alone():
    table = read_table(csv(TRAIN), model=lambda rows: rows["grade"] > 1)
    assert table.features is None
    pd.testing.assert_frame_equal(table.data, TRAIN)
