"""A scaler or encoder that was saved apart from its model gives the labels of the user's script."""

import pickle
import warnings
from itertools import product

import joblib
import numpy as np
import pandas as pd
import pytest
import skops.io
from sklearn.compose import make_column_transformer
from sklearn.decomposition import PCA
from sklearn.impute import SimpleImputer
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import (
    FunctionTransformer,
    LabelEncoder,
    OneHotEncoder,
    OrdinalEncoder,
    StandardScaler,
)
from sklearn.svm import OneClassSVM

from engine.files.model_samples import (
    NATIVE,
    NUMBERS,
    TABLE,
    TWO,
    cat,
    cbm,
    forest,
    graph,
    lgbm,
    logistic,
    raw,
    xgb,
)
from ratherthan import Explainer
from ratherthan.errors import ModelError
from ratherthan.files.models import load_step_path, load_step_upload, load_upload, with_steps
from ratherthan.models.pipelines import Encoding

# Each stage must get column names exactly if it was fitted with them.
pytestmark = pytest.mark.filterwarnings(
    "error:X (has|does not have valid) feature names", "ignore::RuntimeWarning"
)

CITY = ["my city"]
CODED = TABLE.assign(**{"my city": NATIVE["my city"].cat.codes})


def in_place(step, table, columns):
    changed = table.copy()
    changed[columns] = step.fit_transform(table[columns])
    return changed


def dummies(encoder, table):
    cells = encoder.fit_transform(table[CITY]).toarray()
    frame = pd.DataFrame(cells, columns=encoder.get_feature_names_out())
    return pd.concat([table.drop(columns=CITY), frame], axis=1)


def branches(**options):
    return make_column_transformer(
        (OneHotEncoder(), CITY), (StandardScaler(), ["a", "my col"]), **options
    )


# Each script gives the steps that it saves, the raw table, and what the model is fitted on.


def scaled_array():
    return [step := StandardScaler()], CODED, step.fit_transform(CODED)


def scaled_frame():
    return [step := StandardScaler()], CODED, in_place(step, CODED, list(CODED))


def scaled_frame_in_another_order():
    return [step := StandardScaler()], CODED, in_place(step, CODED, list(CODED)[::-1])


def scaled_frame_made_an_array():
    step = StandardScaler().set_output(transform="pandas")
    return [step], CODED, step.fit_transform(CODED).to_numpy()


def arrays_throughout():
    return [step := StandardScaler()], CODED, step.fit_transform(CODED.to_numpy())


def scaled_array_named_afterwards():
    cells = (step := StandardScaler()).fit_transform(CODED.to_numpy())
    return [step], CODED, pd.DataFrame(cells, columns=CODED.columns)


def frame_with_numbered_columns():
    return [step := StandardScaler()], CODED, pd.DataFrame(step.fit_transform(CODED))


def some_scaled():
    return [step := StandardScaler()], CODED, in_place(step, CODED, ["my col", "a"])


def some_dropped_after_scaling():
    scaled = in_place(step := StandardScaler(), CODED, ["my col", "a"])
    return [step], CODED, scaled.drop(columns="my col")


def some_through_a_pipeline():
    step = make_pipeline(SimpleImputer(), FunctionTransformer(np.log1p), StandardScaler())
    return [step], CODED, in_place(step, CODED, ["my col", "a"])


def ordinal():
    return [step := OrdinalEncoder()], TABLE, in_place(step, TABLE, CITY)


def label_encoders():
    codes = (encoder := LabelEncoder()).fit_transform(TABLE["my city"])
    return [{"my city": encoder}], TABLE, TABLE.assign(**{"my city": codes})


def one_hot():
    return [step := OneHotEncoder()], TABLE, dummies(step, TABLE)


def scaled_and_one_hot():
    steps = [StandardScaler(), OneHotEncoder(drop="first")]
    return steps, TABLE, dummies(steps[1], in_place(steps[0], TABLE, ["a", "my col"]))


def one_hot_then_all_scaled():
    steps = [OneHotEncoder(), StandardScaler()]
    return steps, TABLE, steps[1].fit_transform(dummies(steps[0], TABLE))


def sparse_branches():
    return [step := branches(sparse_threshold=1)], TABLE, step.fit_transform(TABLE)


def sparse_branches_made_dense():
    return [step := branches(sparse_threshold=1)], TABLE, step.fit_transform(TABLE).toarray()


def branches_named_without_prefixes():
    cells = (step := branches()).fit_transform(TABLE)
    names = [name.partition("__")[2] for name in step.get_feature_names_out()]
    return [step], TABLE, pd.DataFrame(cells, columns=names)


SCRIPTS = [
    scaled_array,
    scaled_frame,
    scaled_frame_in_another_order,
    scaled_frame_made_an_array,
    arrays_throughout,
    scaled_array_named_afterwards,
    frame_with_numbered_columns,
    some_scaled,
    some_dropped_after_scaling,
    some_through_a_pipeline,
    ordinal,
    label_encoders,
    one_hot,
    scaled_and_one_hot,
    one_hot_then_all_scaled,
    sparse_branches,
    sparse_branches_made_dense,
    branches_named_without_prefixes,
]
MODELS = {
    "logistic": (logistic, skops.io.dumps),
    "xgboost": (xgb, skops.io.dumps),
    "xgboost file": (xgb, raw),
    "lightgbm file": (lgbm, lambda model: model.booster_.model_to_string().encode()),
    "catboost file": (cat, cbm),
}


def joined(steps, content, table):
    loaded = [load_step_upload(skops.io.dumps(step), "step.skops") for step in steps]
    return with_steps(loaded, load_upload(content, "model"), table)


@pytest.mark.parametrize(
    ("script", "kind"),
    [
        *product(SCRIPTS, ["logistic", "xgboost file"]),
        *product(
            [
                one_hot_then_all_scaled,
                scaled_and_one_hot,
                sparse_branches,
                sparse_branches_made_dense,
            ],
            ["xgboost", "lightgbm file", "catboost file"],
        ),
    ],
)
def test_the_pipeline_predicts_as_the_script_does(script, kind):
    steps, table, prepared = script()
    make, save = MODELS[kind]
    model = make().fit(prepared, TWO)
    pipeline = joined(steps, save(model), table)
    assert type(pipeline) is Pipeline
    is_named = hasattr(pipeline, "feature_names_in_")
    rows = table[pipeline.feature_names_in_] if is_named else table.to_numpy()
    with warnings.catch_warnings(action="ignore"):
        expected = model.predict_proba(prepared)
    assert np.allclose(pipeline.predict_proba(rows), expected)
    assert np.allclose(pickle.loads(pickle.dumps(pipeline)).predict_proba(rows), expected)
    assert len(Encoding(pipeline, table.shape[1]).features()) == prepared.shape[1]


@pytest.mark.parametrize("kind", ["logistic", "xgboost file", "lightgbm file"])
@pytest.mark.parametrize("script", [scaled_array, scaled_and_one_hot, sparse_branches])
def test_answers_are_proved_in_the_tables_own_units(script, kind):
    steps, table, prepared = script()
    make, save = MODELS[kind]
    model = make().fit(prepared, TWO)
    pipeline = joined(steps, save(model), table)
    answer = Explainer(pipeline, table).why(0)
    assert answer.exact
    assert answer.method.name != "opaque"
    changed = table.head(1).assign(**answer.contrasts[0].instead)
    assert pipeline.predict(changed)[0] != answer.fact


@pytest.mark.parametrize(
    ("model", "table"), [(xgb(), NATIVE), (lgbm(), NATIVE), (cat(cat_features=CITY), TABLE)]
)
def test_a_boosters_categories_pass_a_scaler_by(model, table):
    prepared = in_place(scaler := StandardScaler(), table, ["a", "my col"])
    model.fit(prepared, TWO)
    explainer = Explainer(with_steps([scaler], model, TABLE), TABLE)
    assert explainer.predictions().tolist() == model.predict(prepared).tolist()


def test_an_onnx_graph_takes_a_scaler():
    prepared = (scaler := StandardScaler()).fit_transform(NUMBERS)
    model = forest().fit(prepared, TWO)
    pipeline = joined([scaler], graph(model).SerializeToString(), NUMBERS)
    assert Explainer(pipeline, NUMBERS).predictions().tolist() == model.predict(prepared).tolist()


def test_an_anomaly_detector_takes_a_scaler():
    prepared = (scaler := StandardScaler()).fit_transform(NUMBERS)
    model = OneClassSVM().fit(prepared)
    pipeline = joined([scaler], skops.io.dumps(model), NUMBERS)
    assert Explainer(pipeline, NUMBERS).predictions().tolist() == model.predict(prepared).tolist()


def test_components_may_have_names_of_the_users_own():
    prepared = pd.DataFrame((step := PCA(2)).fit_transform(CODED), columns=["PC1", "PC2"])
    model = forest().fit(prepared, TWO)
    assert np.array_equal(with_steps([step], model).predict(CODED), model.predict(prepared))


def test_the_steps_are_left_as_they_were():
    (encoder,), table, prepared = sparse_branches_made_dense()
    before = joblib.hash(encoder)
    model = GaussianNB().fit(prepared, TWO)
    assert np.array_equal(with_steps([encoder], model).predict(table), model.predict(prepared))
    assert joblib.hash(encoder) == before


def test_steps_that_do_not_fit_are_refused():
    named, unnamed = logistic().fit(CODED, TWO), logistic().fit(CODED.to_numpy(), TWO)
    scaler = StandardScaler().fit(NUMBERS)
    whole = make_pipeline(StandardScaler(), logistic()).fit(NUMBERS, TWO)
    for steps, model, message in [
        ([scaler], unnamed, "gives 2 columns, but the model takes 3. The model was fitted without"),
        ([StandardScaler().fit(NUMBERS.to_numpy())], named, "StandardScaler was fitted without"),
        ([StandardScaler().fit(CODED.add_prefix("other "))], named, "share no column"),
        ([scaler], whole, "applied twice"),
        ([scaler, scaler], named, "applied twice"),
        ([named], named, "is a model, not a scaler"),
        ([scaler], named.predict, "with a predict method"),
        ([scaler], scaler, "preparing step, not a model"),
    ]:
        with pytest.raises(ModelError, match=message):
            with_steps(steps, model)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (skops.io.dumps(forest().fit(NUMBERS, TWO)), "RandomForestClassifier is a model"),
        (raw(xgb().fit(NUMBERS, TWO)), "XGBoost file can only be given as the model"),
        (skops.io.dumps(StandardScaler()), "not fitted"),
        (skops.io.dumps(LabelEncoder().fit(TWO)), "which column"),
        (skops.io.dumps([1]), "needs a transform method"),
        (skops.io.dumps(FunctionTransformer(np.loadtxt)), "may not contain"),
        (pickle.dumps(StandardScaler().fit(NUMBERS)), "was not read"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_other_files_are_not_steps(content, message):
    with pytest.raises(ModelError, match=message):
        load_step_upload(content, "step")


def test_a_step_is_not_a_model():
    steps = make_pipeline(SimpleImputer(), StandardScaler()).fit(NUMBERS)
    with pytest.raises(ModelError, match="Pipeline is a scaler, encoder or other preparing step"):
        load_upload(skops.io.dumps(steps), "model.skops")


@pytest.mark.slow
def test_a_path_may_be_a_pickled_step(tmp_path, isolated):
    joblib.dump(scaler := StandardScaler().fit(NUMBERS), tmp_path / "scaler.pkl")
    assert np.array_equal(load_step_path(tmp_path / "scaler.pkl").mean_, scaler.mean_)
