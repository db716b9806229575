"""Join scalers and encoders that were saved apart from a model to it, as one pipeline."""

import copy
from collections.abc import Sequence
from functools import partial
from typing import Any

import joblib
import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.compose import ColumnTransformer
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import FunctionTransformer

from ratherthan.errors import ModelError
from ratherthan.files.models import roles, step_columns
from ratherthan.models.adapters import Adapter, XGBoostModel, as_classifier, booster_of
from ratherthan.models.forms import UnreadableError
from ratherthan.models.input_columns import ColumnNames, fitted_columns
from ratherthan.models.pipelines import Encoding
from ratherthan.models.wrappers import all_parts, class_name, take_apart

SPARSE_SWITCHES = {
    "sklearn.OneHotEncoder": "sparse_output",
    "sklearn.ColumnTransformer": "sparse_output_",
}


def join(steps: Sequence[Any], model: Any, table: pd.DataFrame | None) -> Any:
    """Return a pipeline of copies of `steps`, then `model`."""
    roles.check_not_a_step(model)
    model = as_classifier(model, table, as_saved=False)
    steps = [roles.as_step(step) for step in steps]
    if not steps:
        return model
    if not hasattr(model, "predict"):
        raise ModelError(f"Steps need a model with a predict method; got a {type(model).__name__}.")
    _check_each_is_used_once(steps, model)
    stages = [_in_pipeline_form(model)]
    # The model says which columns it wants, so the wiring is worked out from the end.
    wanted = fitted_columns(model)
    for step in reversed(copy.deepcopy(steps)):
        stages = [*_stages_giving(wanted, step), *stages]
        wanted = fitted_columns(stages[0])
    return _with_density_of_training(make_pipeline(*stages))


def _check_each_is_used_once(steps: list[Any], model: Any) -> None:
    for index, step in enumerate(steps):
        same_kind = (
            part for part in all_parts([model, *steps[:index]]) if type(part) is type(step)
        )
        if any(joblib.hash(other) == joblib.hash(step) for other in same_kind):
            raise ModelError(
                f"This {type(step).__name__} is already part of the model or of an earlier step, "
                "and would be applied twice. Leave it out."
            )


def _stages_giving(wanted: ColumnNames, step: Any) -> list[Any]:
    """Return `step` with whatever it takes to turn its output into the `wanted` columns."""
    step_columns.complete_names(step, wanted)
    taken, given = fitted_columns(step), step_columns.given_by(step)
    indices = step_columns.output_indices(wanted, given, step)
    if wanted.names is None:
        _set_output(step, "default")
        return [step]
    width = given.width or len(wanted.names)
    rest = [name for name, index in zip(wanted.names, indices, strict=True) if index is None]
    order = [
        width + rest.index(name) if index is None else index
        for name, index in zip(wanted.names, indices, strict=True)
    ]
    arrange = _arrangement(order, width + len(rest), wanted.names)
    if not rest:
        return [step, arrange]
    assert taken.names is not None  # `output_indices` passes columns only around a step with names
    # The table's columns are listed as the model lists them, each encoded one where it starts.
    columns: list[str] = []
    for name, index in zip(wanted.names, indices, strict=True):
        if index is None or name in taken.names:
            columns.append(name)
        else:
            columns += [each for each in taken.names if each not in wanted.names]
    columns = list(dict.fromkeys([*columns, *taken.names]))
    return [_beside(step, taken.names, width, rest, columns), arrange]


def _beside(step: Any, taken: list[str], width: int, rest: list[str], columns: list[str]) -> Any:
    """Return a fitted transformer that gives the step's output, then the `rest` as they are."""
    # Fitting would fit the step anew, so a placeholder of its width is fitted in its place.
    names = [f"x{index}" for index in range(width)]
    placeholder = FunctionTransformer(
        lambda rows: pd.DataFrame(0.0, rows.index, names), feature_names_out=partial(_names, names)
    )
    both = ColumnTransformer([("step", placeholder, taken), ("rest", "passthrough", rest)])
    # A frame keeps the types of the columns that pass through.
    both.set_output(transform="pandas").fit(pd.DataFrame(0.0, [0], columns))
    _set_output(step, "pandas")
    both.transformers[0] = both.transformers_[0] = ("step", step, taken)
    return both


def _arrangement(order: list[int], width: int, names: list[str]) -> Any:
    """Return a fitted transformer that picks columns by position and gives them `names`."""
    rename = FunctionTransformer(feature_names_out=partial(_names, names))
    arrange = ColumnTransformer([("arrange", rename, order)], verbose_feature_names_out=False)
    return arrange.set_output(transform="pandas").fit(np.zeros((1, width)))


def _names(names: list[str], *_: Any) -> list[str]:
    return names


def _set_output(step: Any, container: str) -> None:
    # Earlier steps of a pipeline keep giving what the later ones were fitted on.
    last = take_apart(step).estimator
    if hasattr(last, "set_output") and hasattr(last, "get_feature_names_out"):
        last.set_output(transform=container)


def _with_density_of_training(pipeline: Pipeline) -> Pipeline:
    """Make sparse output dense, which some models need and all but XGBoost read alike."""
    steps, model, _ = take_apart(pipeline)
    if _gives_sparse(steps) and _zeros_were_absent(pipeline):
        if not isinstance(model, XGBoostModel):
            return pipeline
        # A bare booster's adapter makes its input dense, so is told what a zero meant.
        model.missing = 0.0
    for part in all_parts([step for _, step in pipeline.steps[:-1]]):
        if switch := SPARSE_SWITCHES.get(class_name(part)):
            setattr(part, switch, False)
    return pipeline


def _gives_sparse(steps: list[Any]) -> bool:
    for step in reversed(steps):
        if switch := SPARSE_SWITCHES.get(class_name(step)):
            return bool(getattr(step, switch))
        if class_name(step) in ("sklearn.PCA", "sklearn.TruncatedSVD"):
            break
    return False


def _zeros_were_absent(pipeline: Pipeline) -> bool:
    """Say whether XGBoost was fitted on the sparse output, where it takes a zero for missing.

    People often make that output dense first. Only then does a tree compare a one-hot feature
    with a number that separates 0 from 1.
    """
    booster = booster_of(take_apart(pipeline).estimator)
    if not isinstance(booster, XGBoostModel) or hasattr(booster, "feature_names_in_"):
        return False
    encoding = Encoding(pipeline, pipeline.n_features_in_)
    try:
        sources = pd.Series(encoding.sources())
    except UnreadableError:
        return True
    one_hot = sources.index[sources.duplicated(keep=False) & sources.isin(encoding.categorical)]
    nodes = booster.booster.trees_to_dataframe()
    thresholds = nodes["Split"][nodes["Feature"].isin([f"f{index}" for index in one_hot])]
    return thresholds.empty or not thresholds.between(0, 1, inclusive="right").all()


class _FittedClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """The methods that a pipeline looks for in its last step, besides those that predict."""

    def fit(self, *_: Any) -> None:
        raise ModelError("A model that was read from a booster or ONNX file cannot be fitted anew.")

    def __sklearn_is_fitted__(self) -> bool:
        return True


def _in_pipeline_form(model: Any) -> Any:
    """Return a copy of an adapter that a pipeline accepts as its last step.

    The added methods are part of the pipeline's fingerprint, which saved work stores. Moving them
    to `Adapter` would make that work report a different model.
    """
    if not isinstance(model, Adapter):
        return model
    model, fitted = copy.copy(model), _FittedClassifier()
    for name in ("fit", "__sklearn_is_fitted__", "__sklearn_tags__"):
        if hasattr(fitted, name):
            setattr(model, name, getattr(fitted, name))
    return model
