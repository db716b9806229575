"""What a model knows of its categories, and which it accepts, however deep the encoder lies."""

import numpy as np
import pandas as pd
import pytest
from sklearn.base import BaseEstimator
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import make_column_transformer
from sklearn.decomposition import PCA
from sklearn.ensemble import BaggingClassifier, StackingClassifier, VotingClassifier
from sklearn.impute import SimpleImputer
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import OneHotEncoder, OrdinalEncoder, TargetEncoder

from engine.models.test_boosters import NATIVE, needs_category_lists
from engine.samples import applicants, forest, one_hot
from ratherthan import Explainer, RatherThanError
from ratherthan.models.classifier import Classifier
from ratherthan.models.pipelines import Encoding

CITIES = {"Lyon", "Orléans", "Paris", "Zürich"}


class OwnPipeline(Pipeline):
    pass


class Sampler(BaseEstimator):
    def fit_resample(self, rows, target):
        return rows, target


def with_terms():
    data, target = applicants()
    return data.assign(
        city=data.city.map(dict(zip(sorted(CITIES), [12, 24, 36, 60], strict=True)))
    ), target


def coded(**options):
    return one_hot(forest(2), [1], **options)


HOLDERS = {
    "vote": lambda: VotingClassifier([("number", forest(2)), ("code", coded())]),
    "stack": lambda: StackingClassifier([("code", coded())], cv=2),
    "stack's last": lambda: StackingClassifier(
        [("number", forest(2))], one_hot(forest(2), [2]), cv=2, passthrough=True
    ),
    "bagging": lambda: BaggingClassifier(coded(), 2, random_state=0),
    "one against the rest": lambda: OneVsRestClassifier(coded()),
    "calibrations": lambda: CalibratedClassifierCV(coded(), cv=2),
    "subclass": lambda: OwnPipeline(coded().steps),
    "subclass as a step": lambda: make_pipeline(OwnPipeline(coded().steps[:1]), forest(2)),
    "beside a mixing step": lambda: make_pipeline(
        make_column_transformer((PCA(1), [0, 2]), remainder="passthrough"), coded()
    ),
}


@pytest.mark.parametrize("holder", HOLDERS)
def test_number_codes_are_seen_inside(holder):
    data, target = with_terms()
    model = HOLDERS[holder]().fit(data, target)
    encoding = Encoding(model, 3)
    assert encoding.categorical == encoding.accepted == {1: {12, 24, 36, 60}}
    explainer = Explainer(model, data)
    is_unread = holder in ("bagging", "one against the rest", "subclass", "subclass as a step")
    assert explainer.method.name == ("opaque" if is_unread else "bounds")
    assert explainer.why(0, max_changes=1).fact == model.predict(data[:1])[0]


def test_a_sampler_is_passed_over():
    data, target = with_terms()
    model = OwnPipeline([("sample", Sampler()), *coded().fit(data, target).steps])
    assert Encoding(model, 3).categorical == {1: {12, 24, 36, 60}}


def test_members_pool_what_they_know_and_accept_only_what_all_do():
    data, target = applicants()
    data.loc[::9, "city"] = np.nan
    model = VotingClassifier([("a", coded()), ("b", coded())]).fit(data, target)
    kept = (data.city != "Lyon").to_numpy()
    model.estimators_[0].fit(data[kept], target[kept])
    encoding = Encoding(model, 3)
    assert encoding.categorical == {1: CITIES | {None}}
    assert encoding.accepted == {1: CITIES - {"Lyon"} | {None}}


@pytest.mark.parametrize("booster", NATIVE)
def test_a_boosters_categories_inside_a_vote(booster):
    needs_category_lists(booster)
    data, target = applicants()
    typed = data.astype({"city": "category"})
    model = VotingClassifier([("a", booster()), ("b", booster())]).fit(typed, target)
    assert Encoding(model, 3, data=data).native == {1: sorted(CITIES)}
    assert (Explainer(model, data).predictions() == model.predict(typed)).all()


@pytest.mark.parametrize(
    "encoder",
    [
        OneHotEncoder(handle_unknown="ignore"),
        OneHotEncoder(handle_unknown="infrequent_if_exist", max_categories=3),
        OrdinalEncoder(handle_unknown="use_encoded_value", unknown_value=-1),
        TargetEncoder(),
    ],
)
def test_a_lenient_encoder_accepts_more_than_it_knows(encoder):
    data, target = applicants()
    encode = make_column_transformer((encoder, ["city"]), remainder="passthrough")
    encoding = Encoding(make_pipeline(encode, forest(2)).fit(data, target), 3)
    assert (encoding.categorical, encoding.accepted) == ({1: CITIES}, {1: None})


@pytest.mark.parametrize(("marker", "values"), [("?", "ab"), ("", "ab"), (-1, [3, 7])])
def test_an_imputers_marker_can_be_the_change(marker, values):
    data = pd.DataFrame({"kind": [marker, *values] * 20})
    impute = SimpleImputer(missing_values=marker, strategy="constant")
    model = make_pipeline(impute, OneHotEncoder(), forest()).fit(data, data.kind == marker)
    assert marker in Encoding(model, 1).categorical[0]
    assert Explainer(model, data).why(1).contrasts[0].instead == {"kind": marker}


class Tidying(Pipeline):
    def predict(self, rows):
        return super().predict(rows.assign(city=rows.city.str.strip()))


def test_a_value_is_left_out_only_if_the_model_itself_refuses_it():
    data, target = applicants()
    model = Tidying(coded().steps).fit(data, target)
    data.loc[:1, "city"] = [" Lyon", "Rome"]
    classifier = Classifier(model, list(data), None, None, data=data)
    assert classifier.encoding.accepted == {1: CITIES | {" Lyon"}}


def test_a_blank_is_given_as_none_where_it_was_in_training():
    cells = pd.Series(["a", "b", None] * 20, dtype=object)
    model = make_pipeline(OneHotEncoder(handle_unknown="ignore"), forest())
    model.fit(cells.to_frame("kind"), cells.isna())
    explainer = Explainer(model, cells.astype("category").to_frame("kind"))
    assert (explainer.predictions() == cells.isna()).all()


def test_an_unfitted_subclass_is_refused():
    with pytest.raises(RatherThanError, match="not fitted"):
        Explainer(OwnPipeline(coded().steps), applicants()[0]).why(0)
