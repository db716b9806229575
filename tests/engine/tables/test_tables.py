"""Domains, and the many ways in which a table can store its values."""

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import HistGradientBoostingClassifier

from engine.oracles.checks import changes_of, check_row
from engine.samples import ESTIMATORS, applicants, forest, one_hot
from ratherthan import Explainer
from ratherthan.tables.table import column_of


@pytest.mark.parametrize(
    ("cells", "first", "second", "last"),
    [
        ([3, -2, 7], -2, -1, 7),
        ([3.0, np.nan, 7.0], 3, 4, 7),
        ([19.99, 0.07, 5.5], 0.07, 0.08, 19.99),
        (np.float32([0.1, 0.7]), 0.1, 0.2, 0.7),
        ([1 / 3, 2 / 3], 1 / 3, 0.333334, 2 / 3),
        ([1e9 / 3, 2e9 / 3], 1e9 / 3, 333_334_000, 2e9 / 3),
        ([1e-9 / 3, 2e-9 / 3], 1e-9 / 3, 3.33334e-10, 2e-9 / 3),
        ([1 / 3, 2 / 3, 1 / 3, 2 / 3, 1], 1 / 3, 2 / 3, 1),
        ([1.5, np.inf, 2.5], 1.5, 1.6, np.inf),
        ([0.1, 0.1 + 0.2, 0.7], 0.1, 0.2, 0.7),
        ([1, 2, 3, 4, 5, 9, 10 / 3], 1, 2, 9),
        ([0, 5, 1e30], 0, 1, 1e30),
        ([0, 10**15], 0, 1, 10**15),
    ],
)
def test_numbers_keep_their_own_precision(cells, first, second, last):
    column = column_of(pd.Series(cells))
    assert [column.value(p) for p in (0, 1, column.size - 1)] == [first, second, last]
    assert [column.position(value) for value in (first, second, last)] == [0, 1, column.size - 1]


@pytest.mark.parametrize("method", ESTIMATORS)
@pytest.mark.parametrize(
    "types",
    [
        {"city": "category"},
        {"city": pd.CategoricalDtype(["Zürich", "Unused", "Paris", "Lyon", "Orléans"])},
        {"city": object, "age": object, "debt": object},
        {"city": "string", "age": "Int64", "debt": "Float64"},
        {"age": "uint8", "debt": "float32"},
        {"age": "float32", "debt": "Float32"},
    ],
    ids=lambda types: " ".join(map(str, types.values())),
)
def test_storage_types(types, method):
    data, target = applicants()
    data = data.astype(types)
    model = one_hot(ESTIMATORS[method]()).fit(data, target)
    answer = check_row(model, data, 3, method, ["city"])
    assert [type(score.actual) for score in answer.scores.values()] == [int, str, float]
    for contrast in answer.contrasts:
        assert all(type(pair.instead) is type(pair.actual) for pair in contrast.pairs)


@pytest.mark.parametrize("method", ESTIMATORS)
@pytest.mark.parametrize("dtype", [bool, "boolean", object])
def test_flags_stay_flags(dtype, method):
    data = pd.DataFrame({"owner": [True, False] * 20, "age": np.arange(40) // 4})
    target = data.owner.copy()
    data = data.astype({"owner": dtype})
    answer = check_row(ESTIMATORS[method]().fit(data, target), data, 0, method, ["owner"])
    assert answer.fact is True
    assert answer.contrasts[0].pairs[0].instead is False


@pytest.mark.parametrize("method", ESTIMATORS)
@pytest.mark.parametrize("blank", [None, np.nan])
def test_the_tables_own_kind_of_blank_reaches_the_model(blank, method):
    data, target = applicants()
    data["city"] = pd.Series([blank if c == "Lyon" else c for c in data.city], dtype=object)
    model = one_hot(ESTIMATORS[method]()).fit(data, target)
    answer = check_row(model, data, int(data.city.isna().idxmax()), method, ["city"])
    assert answer.scores["city"].actual is None


def test_nullable_types_with_blanks():
    data, target = applicants()
    data = data.astype({"age": "Int64", "debt": "Float64", "city": "category"})
    data.loc[::5, ["age", "city"]] = pd.NA
    model = HistGradientBoostingClassifier(max_iter=10, categorical_features="from_dtype")
    model.fit(data, target)
    for row in (0, 1, {"age": 20.5, "city": "Rome", "debt": None}):
        check_row(model, data, row, "trees", ["city"])


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("method", ESTIMATORS)
def test_a_model_fitted_on_an_array_takes_features_in_order(method):
    data, target = applicants()
    model = ESTIMATORS[method]().fit(data[["debt", "age"]].to_numpy(), target)
    named = ESTIMATORS[method]().fit(data[["debt", "age"]], target)
    expected = check_row(named, data[["debt", "age"]], 3, method)
    assert Explainer(model, data, features=["debt", "age"]).why(3) == expected


@pytest.mark.parametrize("method", ESTIMATORS)
def test_numbered_columns(method):
    data, target = applicants()
    data = data.set_axis([0, 1, 2], axis=1)
    model = one_hot(ESTIMATORS[method](), [1]).fit(data, target)
    answer = check_row(model, data, 3, method, [1])
    assert list(answer.scores) == ["0", "1", "2"]
    assert Explainer(model, data).why(data.loc[3]) == answer


def test_a_row_is_a_label_a_mapping_or_a_series():
    data, target = applicants()
    model = one_hot(forest()).fit(data, target)
    expected = Explainer(model, data).why(3)
    explainer = Explainer(model, data.rename(index="case {}".format).iloc[::-1])
    for row in ("case 3", data.loc[3], data.loc[3].to_dict() | {"id": 7}):
        assert explainer.why(row) == expected
    assert explainer.predictions().to_dict() == {
        f"case {number}": label for number, label in enumerate(model.predict(data))
    }


def test_a_series_that_widened_its_values_is_still_the_same_row():
    data = pd.DataFrame({"code": [1, 4, 7] * 10, "rate": np.float32(np.arange(30) / 10)})
    explainer = Explainer(one_hot(forest(), ["code"]).fit(data, data.rate > 1), data)
    assert repr(explainer.table.row(data.loc[1]).values) == "(4, 0.1)"


@pytest.mark.parametrize("method", ESTIMATORS)
def test_a_constant_column_is_never_a_reason(method):
    data, target = applicants()
    data = data.assign(city="Lyon", debt=0.5)
    answer = check_row(one_hot(ESTIMATORS[method]()).fit(data, target), data, 3, method, ["city"])
    assert [list(changes_of(contrast)) for contrast in answer.contrasts] == [["age"]]


def test_a_column_of_blanks_is_left_alone():
    data, target = applicants()
    data = data.assign(debt=np.nan)
    answer = check_row(one_hot(forest()).fit(data, target), data, 3, "trees", ["city", "debt"])
    assert answer.scores["debt"].x_resp == 0


def test_the_table_is_not_altered():
    data, target = applicants()
    before = data.copy()
    Explainer(one_hot(forest()).fit(data, target), data).why(3)
    pd.testing.assert_frame_equal(data, before)


def test_a_change_that_no_real_row_resembles_is_marked():
    rng = np.random.default_rng(0)
    age = rng.integers(18, 70, 600)
    data = pd.DataFrame({"age": age, "retired": age > 60, "owner": rng.random(600) < 0.5})
    explainer = Explainer(lambda rows: rows.retired | rows.owner, data)
    young, older = (
        {
            contrast.pairs[0].column: set(contrast.unlike)
            for contrast in explainer.why(
                {"age": years, "retired": False, "owner": False}
            ).contrasts
        }
        for years in (20, 60)
    )
    assert young == {"retired": {"retired", "age"}, "owner": set()}
    assert older == {"retired": set(), "owner": set()}
