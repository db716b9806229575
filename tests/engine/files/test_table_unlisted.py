"""Models that do not list their categories get what they were trained on."""

import io

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.ensemble import StackingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder
from sklearn.tree import DecisionTreeClassifier

from ratherthan import Explainer
from ratherthan.files import UnknownValuesError, read_table
from ratherthan.models.adapters import OnnxModel

SPELLINGS = {
    "spaces": [" red", "red ", "blue"],
    "a word for empty": ["None", "red", "blue"],
    "case": ["Red", "red", "RED"],
    "leading zeros": ["01", "02", "03"],
    "whole fractions": ["1.0", "2.0", "3.0"],
    "truths": ["true", "false"],
    "foreign truths": ["WAHR", "FALSCH"],
    "a hard space": ["dark\xa0red", "dark red", "blue"],
    "percentages": ["5%", "10%", "20%"],
    "dates": ["01/02/2024", "02/03/2024", "03/04/2024"],
    "a marker among numbers": ["?", "1", "2"],
}
TRAINED_ON = {"pandas": {}, "text": {"dtype": {"x": str}, "keep_default_na": False}}


def file_of(values, separator=","):
    random = np.random.default_rng(0)
    cells = random.choice(values, 150)
    lines = (f"{n}{separator}{x}\n" for n, x in zip(random.integers(0, 9, 150), cells, strict=True))
    return f"n{separator}x\n" + "".join(lines), (cells == values[0]).astype(int)


def as_text(frame):
    return frame.assign(x=frame["x"].map(str))


def one_hot():
    encoder = OneHotEncoder(handle_unknown="ignore")
    return make_column_transformer((encoder, ["x"]), remainder="passthrough")


class Subclass(Pipeline):
    pass


def trained(kind, frame, labels):
    tree = DecisionTreeClassifier(random_state=0)
    if kind == "stack":
        members = [(name, make_pipeline(one_hot(), tree)) for name in "ab"]
        return StackingClassifier(members, LogisticRegression(), cv=2).fit(frame, labels)
    if kind == "subclass":
        return Subclass([("encode", one_hot()), ("tree", tree)]).fit(frame, labels)
    model = make_pipeline(FunctionTransformer(as_text), one_hot(), tree).fit(frame, labels)
    return model if kind == "custom step" else lambda rows: model.predict(rows)


def labels_of(content, model, **options):
    table = read_table(content, model=model, **options)
    return Explainer(model, table.data, features=table.features).predictions().tolist()


@pytest.mark.parametrize("kind", ["custom step", "function", "stack", "subclass"])
@pytest.mark.parametrize("reading", TRAINED_ON)
@pytest.mark.parametrize("spelling", SPELLINGS)
def test_the_training_file_gets_the_models_own_labels(kind, reading, spelling):
    text, labels = file_of(SPELLINGS[spelling])
    frame = pd.read_csv(io.StringIO(text), **TRAINED_ON[reading])
    model = trained(kind, frame, labels)
    table = read_table(text.encode(), model=model)
    assert getattr(model, "predict", model)(table.data).tolist() == labels.tolist()


def catboost(frame, labels):
    model = pytest.importorskip("catboost").CatBoostClassifier(
        20, cat_features=["x"], verbose=0, allow_writing_files=False, thread_count=1
    )
    return model.fit(frame, labels)


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_catboost_gets_the_text_that_it_hashed(spelling):
    text, labels = file_of(SPELLINGS[spelling])
    model = catboost(pd.read_csv(io.StringIO(text), **TRAINED_ON["text"]), labels)
    assert labels_of(text.encode(), model) == labels.tolist()


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_an_onnx_graph_gets_the_text_that_it_lists(spelling):
    runtime = pytest.importorskip("onnxruntime")
    export = pytest.importorskip("engine.files.to_onnx")
    text, labels = file_of(SPELLINGS[spelling])
    model = make_pipeline(one_hot(), DecisionTreeClassifier(random_state=0))
    model.fit(pd.read_csv(io.StringIO(text), **TRAINED_ON["text"]), labels)
    inputs = [("n", export.FloatTensorType([None, 1])), ("x", export.StringTensorType([None, 1]))]
    graph = export.convert_sklearn(model, initial_types=inputs).SerializeToString()
    adapted = OnnxModel(runtime.InferenceSession(graph), [0, 1], has_probabilities=True)
    assert labels_of(text.encode(), adapted) == labels.tolist()


def test_spaces_go_if_training_skipped_them():
    text, labels = file_of([" red", " green", " blue"])
    frame = pd.read_csv(io.StringIO(text), skipinitialspace=True)
    for model in (catboost(frame, labels), trained("function", frame, labels)):
        assert labels_of(text.encode(), model) == labels.tolist()


@pytest.mark.parametrize("written", ["None", ""])
def test_the_word_that_filled_catboosts_empty_cells_is_asked_for(written):
    text, labels = file_of([written, "red", "green", "blue"])
    model = catboost(pd.read_csv(io.StringIO(text)).fillna("gap"), labels)
    with pytest.raises(UnknownValuesError) as refusal:
        read_table(text.encode(), model=model)
    assert (refusal.value.cause, refusal.value.unknown) == ("empty", (written,))
    assert labels_of(text.encode(), model, mapping={"x": {written: "gap"}}) == labels.tolist()


def test_catboost_notices_a_wrong_code_page():
    text, labels = file_of(["Pełny", "Inny", "Nowy"])
    model = catboost(pd.read_csv(io.StringIO(text)), labels)
    with pytest.raises(UnknownValuesError) as refusal:
        read_table(text.encode("cp1250"), model=model)
    assert refusal.value.cause == "encoding"
    assert labels_of(text.encode("cp1250"), model, encoding="cp1250") == labels.tolist()


def test_a_function_gets_dates_and_amounts_typed_unless_it_parses_them():
    content = b"day;sum\n2024-01-31;1.200,5\n2023-05-01;3,5\n"
    typed = read_table(content, model=lambda rows: (rows["day"].dt.year > 2023) & (rows["sum"] > 9))
    assert typed.data.iloc[0].tolist() == [pd.Timestamp("2024-01-31"), 1200.5]
    parsed = read_table(content, model=lambda rows: rows["day"].str[:4] == "2024")
    assert parsed.data["day"][0] == "2024-01-31"
    assert [column.kind for column in typed.columns] == ["date", "number"]
