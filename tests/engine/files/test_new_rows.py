"""Rows that are explained against another table: reading them, and auditing them."""

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.tree import DecisionTreeClassifier

from ratherthan import DataError, Explainer, QuestionError, Rules
from ratherthan.audit import choose_rows
from ratherthan.files import OptionError, UnknownValuesError, ValueMap, read_rows, read_table

RANDOM = np.random.default_rng(0)
PAST = pd.DataFrame(
    {
        "customer": [f"C{number:03}" for number in range(80)],
        "income": RANDOM.integers(1000, 9000, 80) / 1000,
        "age": RANDOM.integers(20, 70, 80),
        "city": RANDOM.choice(["Zürich", "Bern", "007"], 80),
        "branch": RANDOM.choice([1, 2, 3], 80),
        "rate": [f"{each / 10}%" for each in RANDOM.integers(1, 9, 80)],
        "opened": pd.date_range("2020-01-05", periods=80, freq="9D").strftime("%d/%m/%Y"),
    }
)
READ = ["income", "age", "city", "branch", "rate"]
ENCODE = make_column_transformer(
    (OneHotEncoder(handle_unknown="ignore"), ["city", "branch"]), remainder="passthrough"
)
TRAINED_ON = PAST[READ].assign(rate=PAST["rate"].str[:-1].astype(float) / 100)
OUTCOMES = np.where((PAST["income"] > 4) & (PAST["age"] > 30) | (PAST["city"] == "007"), "a", "b")
MODEL = make_pipeline(ENCODE, DecisionTreeClassifier(random_state=0)).fit(TRAINED_ON, OUTCOMES)
REFERENCE = read_table(
    PAST.to_csv(index=False).encode(),
    model=MODEL,
    mapping=ValueMap(percent={"rate": "fraction"}),
)
RULES = Rules(protected=["age"], forbid=["opened < '2019-01-01' and income > 5"])
HEADER = "CUSTOMER,Income,Age,City,Branch,Rate,Opened"
LINES = [
    "N1,1.234,25,007,1,0.5%,01/02/2021",
    "N2,3,,bern,02,45%,13/02/2018",
    "N3,900.5,99,Basel,7,0.1%,",
    "N4,2.5,45.5,ZÜRICH,,NA,2021-03-04",
    "N1,1.234,25,007,1,0.5%,01/02/2021",
]


def read(*lines, header=HEADER, encoding="utf-8", **options):
    content = "\n".join([header, *lines]).encode(encoding)
    return read_rows(content, REFERENCE, model=MODEL, **options)


@pytest.fixture(scope="module")
def explainer():
    return Explainer(MODEL, REFERENCE.data, RULES)


def test_rows_get_the_references_names_types_and_spellings():
    new = read(*LINES)
    assert (new.id_column, list(new.data)) == ("customer", list(PAST))
    assert new.data.iloc[0].tolist() == [
        "N1",
        1.234,
        25,
        "007",
        1,
        0.005,
        pd.Timestamp("2021-02-01"),
    ]
    assert new.data["city"].tolist() == ["007", "Bern", "Basel", "Zürich", "007"]
    assert "No row of the reference has 'Basel' in 'city'." in new.notes


@pytest.mark.parametrize("number", range(4))
def test_a_rows_answer_does_not_depend_on_its_batch(explainer, number):
    batch, alone = read(*LINES).data, read(LINES[number]).data
    answer = explainer.why(alone)
    assert answer.to_dict() == explainer.why(batch.iloc[[number]]).to_dict()
    lines = [
        explainer.audit(rows, n_jobs=1).loc[[label]].astype(object).reset_index(drop=True)
        for rows, label in ((alone, 0), (batch, number), (batch[::-1], number))
    ]
    for line in lines[1:]:
        pd.testing.assert_frame_equal(line, lines[0])
    assert (lines[0]["fact"][0], lines[0]["status"][0]) == (answer.fact, answer.status)
    assert lines[0]["resp:income"][0] == answer.scores["income"].resp


def test_the_tables_own_rows_as_a_frame_get_their_own_lines(explainer):
    as_new = explainer.audit(REFERENCE.data[:6], n_jobs=1)
    pd.testing.assert_frame_equal(
        as_new, explainer.audit(range(6), n_jobs=1), check_categorical=False
    )


def test_a_batch_that_would_give_a_cell_another_reading_is_not_followed(explainer):
    lines = LINES[0].replace("0.5%", "1%"), 'N2,"3,5",30,Bern,1,1%,02/13/2021'
    with pytest.raises(OptionError, match="line 2 reads two ways"):
        read(*lines)
    with pytest.raises(DataError, match="lack 'opened'"):
        explainer.audit(read(*lines, decimal=",").data)
    told = read(*lines, decimal=",", day_first=False).data
    assert (told["income"][0], told["opened"][0]) == (1234, pd.Timestamp("2021-01-02"))


def test_another_kind_of_export_takes_nothing_from_the_references_spelling():
    header = HEADER.replace(",", ";")
    assert read("N1;1,5;25;Bern;1;0,5%;13.02.2021", header=header).data["income"][0] == 1.5
    with pytest.raises(OptionError, match="may be about 1 or may be 1234"):
        read("N1;1.234;25;Bern;1;1%;13.02.2021", header=header)


@pytest.mark.parametrize("cities", [["Z?rich"], ["ZH", "BE"]])
def test_values_that_look_misread_are_refused(cities):
    lines = [f"N1,2,25,{city},1,1%," for city in cities]
    with pytest.raises(UnknownValuesError):
        read(*lines)
    assert read(*lines, mapping={"city": {cities[0]: "Zürich"}}).data["city"][0] == "Zürich"


def test_only_the_columns_that_are_read_are_needed(explainer):
    rows = read("2,25,Bern,1,1%", header="income,age,city,branch,rate").data
    assert explainer.with_rules(None).audit(rows, n_jobs=1)["status"].tolist() == ["ok"]
    with pytest.raises(DataError, match="lack 'opened'"):
        explainer.audit(rows)
    with pytest.raises(DataError, match="needs 'rate'"):
        read("2,25,Bern,1", header="income,age,city,branch")


def test_one_hot_rows_are_grouped_and_a_bad_one_stops_no_other():
    table = pd.get_dummies(PAST[["age", "city"]], dtype=int)
    model = DecisionTreeClassifier(random_state=0).fit(table, OUTCOMES)
    explainer, rows = Explainer(model, table, Rules(protected=["city"])), table[:3].copy()
    rows.iloc[1, 1:] = 1
    frame = explainer.audit(rows, n_jobs=1)
    assert (frame["status"] == "error").tolist() == [False, True, False]
    assert frame["group:city"].tolist() == [PAST["city"][0], "empty", PAST["city"][2]]


def test_new_rows_are_chosen_by_date_and_outcome(explainer):
    rows = read(*LINES).data
    assert choose_rows(explainer, rows=rows, where="opened >= '2021-02-01'").tolist() == [0, 3, 4]
    assert choose_rows(explainer, where="opened + 1 < 0 or opened < '2020-01-20'").tolist() == [
        0,
        1,
    ]
    facts = explainer.audit(rows, n_jobs=1)["fact"]
    assert choose_rows(explainer, rows=rows, outcome="a").tolist() == [*facts.index[facts == "a"]]
    with pytest.raises(QuestionError, match="holds dates"):
        choose_rows(explainer, where="opened > 2020")


@pytest.mark.parametrize(
    ("where", "labels"),
    [("city > 'Zürich'", [0, 1, 4]), ("'Bern' >= city", [1, 3]), ("city < 'Zürich'", [])],
)
def test_new_rows_are_chosen_by_an_ordered_category(explainer, where, labels):
    ordered = explainer.with_rules(Rules(orders={"city": ["Zürich", "Bern", "007"]}))
    assert choose_rows(ordered, rows=read(*LINES).data, where=where).tolist() == labels
