"""A domain holds every real value, whatever the column's unit, scale or type."""

import datetime
import re

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, StandardScaler
from sklearn.tree import DecisionTreeClassifier

from engine.oracles import hostile
from engine.oracles.checks import AMPLE
from engine.oracles.random_models import generator
from ratherthan import Explainer, RatherThanError, Rules
from ratherthan.tables.table import column_of


@pytest.mark.seeds(3)
@pytest.mark.parametrize("kind", [kind for kind in hostile.COLUMNS if kind != "words"])
def test_positions_ascend_and_give_back_the_very_cells(kind, seed):
    rng = generator(kind, seed)
    cells = pd.Series(hostile.COLUMNS[kind](rng))
    column = column_of(cells, special=[])
    pd.testing.assert_series_equal(pd.Series(column.cells(column.positions, None)), cells)
    assert [column.position(column.read(cell)) for cell in cells] == column.positions.tolist()
    around = column.seen[:, None] + np.arange(-1, 2)
    tried = np.union1d(around.clip(0, column.size - 1), rng.integers(column.size, size=200))
    assert (np.diff(column.numbers(tried)) > 0).all()
    assert [column.position(column.value(at)) for at in tried.tolist()] == tried.tolist()


def applicants():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(
        {
            "owner": rng.integers(0, 2, 600),
            "age": rng.integers(18, 70, 600),
            "amount": rng.permutation(600) * 17,
        }
    )
    return table, ((table.owner == 1) & (table.age > 50)) | (table.amount < 900)


def xgboost():
    return pytest.importorskip("xgboost").XGBClassifier(n_estimators=8, max_depth=3, n_jobs=1)


@pytest.mark.parametrize("dtype", ["float64", "float32"])
@pytest.mark.parametrize("scale", [1e-7 / 3, 1 / 3, 1e7 / 3])
def test_an_answer_does_not_depend_on_the_unit(scale, dtype):
    def told(table):
        explainer = Explainer(xgboost().fit(table, target), table)
        answers = [explainer.why(row, budget=AMPLE) for row in range(12)]
        return [
            (
                sorted(
                    (*way.instead, way.breadth) for way in answer.contrasts if len(way.pairs) == 1
                ),
                {frozenset(way.instead) for way in answer.contrasts},
                [score.resp for score in answer.scores.values()],
            )
            for answer in answers
        ]

    table, target = applicants()
    assert told((table.apply(hostile.standardised) * scale).astype(dtype)) == told(table)


@pytest.mark.parametrize("model", [DecisionTreeClassifier, LogisticRegression])
@pytest.mark.parametrize("decimals", [6, 20])
def test_a_column_of_few_computed_values_is_given_only_those(model, decimals):
    table, target = applicants()
    table = table.apply(hostile.standardised).round(decimals)
    explainer = Explainer(model().fit(table, target), table)
    ways = [way for row in range(20) for way in explainer.why(row, budget=AMPLE).contrasts]
    for key in ("owner", "age"):
        given = {way.instead[key] for way in ways if key in way.instead}
        assert set() < given <= set(table[key])


@pytest.mark.parametrize("search", ["trees", "additive", "opaque"])
def test_shown_values_are_short(search):
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"x": rng.normal(size=400), "ratio": np.r_[3e5, rng.random(399)]})
    model = LogisticRegression() if search == "additive" else xgboost()
    model.fit(table, ((table.x > 0.3) & (table.ratio > 0.5)).astype(int))
    explainer = Explainer(model.predict if search == "opaque" else model, table)
    for row in range(1, 7):
        for way in explainer.why(row, budget=AMPLE).contrasts:
            shown = " ".join(f"{pair.instead_text} {pair.range_text}" for pair in way.pairs)
            assert not re.search(r"\d{8}", shown)
            assert model.predict(table.loc[[row]].assign(**way.instead))[0] == way.outcome


def test_a_range_keeps_the_real_values_inside_it_and_may_reach_beyond_them():
    cells = pd.Series(np.log1p([0, 1, 2, 3] * 5))
    column = column_of(cells, limits=[0.5, 2])
    values = column.numbers(np.arange(column.size))
    assert values[:3].tolist() == cells[1:4].tolist()
    assert (values[3], values[-1]) == (1.3863, 2)


def test_infinity_is_a_value_where_the_model_takes_it():
    table = pd.DataFrame({"ratio": [1.5, 2.5, 4.0, np.inf] * 5})
    explainer = Explainer(lambda rows: np.isinf(rows.ratio), table)
    assert explainer.why(0).headline().startswith("Had ratio been infinity rather than 1.5")
    assert explainer.why(3).contrasts[0].instead == {"ratio": 4}
    assert explainer.why(3).to_dict()["contrasts"][0]["actual"] == {"ratio": "inf"}
    ruled = explainer.with_rules(Rules(forbid=["0 * ratio + ratio > 3"]))
    assert ruled.why(3).contrasts[0].instead == {"ratio": 3}


@pytest.mark.filterwarnings("ignore:invalid value encountered")  # scikit-learn sums them first
def test_a_model_that_refuses_infinity_is_explained_on_the_other_rows():
    table = pd.DataFrame({"ratio": [-np.inf, 1.5, 2.5, 4.0, np.inf]})
    explainer = Explainer(DecisionTreeClassifier().fit(table[1:4], [0, 0, 1]), table)
    assert explainer.why(1).contrasts[0].pairs[0].range_text == "3.3 or more"
    assert explainer.nearest(1)[0].row == 3
    with pytest.raises(RatherThanError, match="infinite values in 'ratio'"):
        explainer.why(4)


DAYS = pd.Series(pd.date_range("2020-01-01", periods=300, freq="3D"))
DATE_TYPES = {
    "days": DAYS,
    "seconds": DAYS.astype("datetime64[s]"),
    "times": DAYS + pd.Timedelta(hours=7, minutes=31),
    "zoned": DAYS.dt.tz_localize("Europe/Berlin"),
    "objects": DAYS.dt.date,
    "sentinel": DAYS.astype("datetime64[us]").mask(
        DAYS.index == 299, datetime.datetime(9999, 12, 31)
    ),
    "blanks": DAYS.mask(DAYS.index % 7 == 1),
}


def day_of(rows):
    text = rows.opened.astype(str).str[:10].str.replace("-", "")
    return pd.to_numeric(text, errors="coerce").fillna(0).to_frame()


@pytest.fixture(scope="module")
def dated():
    table = pd.DataFrame({"opened": DAYS})
    model = make_pipeline(FunctionTransformer(day_of), DecisionTreeClassifier())
    return Explainer(model.fit(table, DAYS < "2021-03-10"), table)


@pytest.mark.parametrize("kind", DATE_TYPES)
def test_dates_are_ordered_and_worded_as_dates(dated, kind):
    explainer = Explainer(dated.arguments["model"], pd.DataFrame({"opened": DATE_TYPES[kind]}))
    answer = explainer.why(250)
    (pair,) = answer.contrasts[0].pairs
    last = "2021-03-08" if kind == "objects" else "2021-03-10"
    assert (answer.exact, pair.range_text) == (True, f"{last} or earlier")
    assert answer.to_dict()["contrasts"][0]["instead"] == {"opened": last}
    assert explainer.verdict({"opened": last}).label is True
    assert explainer.advise(250).contrasts[0].instead == answer.contrasts[0].instead
    assert explainer.why({"opened": "2030-01-01"}).contrasts[0].pairs[0].instead == pair.instead


@pytest.mark.parametrize(
    ("keys", "shown"),
    [
        ({"only_up": ["opened"]}, None),
        ({"forbid": ["opened > '2020-06-30' and changed(opened)"]}, "2020-06-30 or earlier"),
        ({"forbid": ["actual(opened) - opened > 400"]}, "2020-12-16 to 2021-03-10"),
        ({"ranges": {"opened": ["2019-01-01", "2020-02-02"]}}, "2019-01-01 to 2020-02-02"),
        ({"ranges": {"opened": [datetime.date(2021, 4, 1), datetime.date(2022, 1, 1)]}}, None),
    ],
)
def test_rules_read_dates(dated, keys, shown):
    rules = Rules.from_toml(Rules(**keys).to_toml())
    explainer = dated.with_rules(rules)
    answer = explainer.why(250)
    assert answer.exact
    assert [way.pairs[0].range_text for way in answer.contrasts] == ([shown] if shown else [])
    assert len(explainer.breaches()) == ("only_up" not in keys)


def test_other_questions_read_dates(dated):
    assert dated.query(250, "opened < '2020-02-01'").holds
    late = dated.query(250, "opened > '2021-03-10'")
    assert not late.holds
    assert "opened after 2021-03-10" in str(late)
    assert "2021-03-10" in dated.program(250).text
    assert dated.audit([250], n_jobs=1).status.tolist() == ["ok"]
    assert "up to 2021-03-10" in dated.compare(0, other=dated).curves[0].sentence()
    with pytest.raises(RatherThanError, match=r"'opened' holds dates.*'soon'"):
        dated.why({"opened": "soon"})
    with pytest.raises(RatherThanError, match=r"'opened' holds dates.*never 5"):
        dated.with_rules(Rules(forbid=["opened < 5"]))


def test_dates_that_a_model_takes_as_categories_are_typed_as_dates():
    table = pd.DataFrame({"cohort": DAYS[:3].repeat(9).to_numpy()})
    encoder = make_column_transformer((OneHotEncoder(), ["cohort"]))
    model = make_pipeline(encoder, LogisticRegression()).fit(table, table.cohort == DAYS[1])
    answer = Explainer(model, table).why({"cohort": "2020-01-01"})
    assert answer.headline().startswith("Had cohort been 2020-01-04 rather than 2020-01-01,")


def test_float32_categories_keep_their_values():
    table = pd.DataFrame({"rate": np.float32([0.1, 0.2, 0.3] * 9)})
    model = make_pipeline(OneHotEncoder(), LogisticRegression()).fit(table, table.rate > 0.25)
    assert Explainer(model, table).why(0).contrasts[0].instead == {"rate": 0.3}


def test_a_float32_table_keeps_its_proofs_on_the_boundary():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(50, 9, (300, 4)).astype("float32")).add_prefix("x")
    model = make_pipeline(StandardScaler(), LogisticRegression()).fit(
        table, table.sum(axis=1) > 210
    )
    explainer = Explainer(model, table)
    answers = [explainer.why(row, budget=AMPLE) for row in range(25)]
    assert {(answer.method.name, answer.exact) for answer in answers} == {("additive", True)}
