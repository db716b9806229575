"""Take searches, pipelines, wrappers and ensembles apart, without importing their libraries."""

from collections.abc import Collection, Iterator, Sequence
from types import FunctionType, ModuleType
from typing import Any, NamedTuple

import numpy as np

from ratherthan.models.binning import Binning, scorecard_binning

THRESHOLD_WRAPPERS = {"FixedThresholdClassifier", "TunedThresholdClassifierCV"}
CALIBRATED = "CalibratedClassifierCV"
PIPELINES = ("sklearn.Pipeline", "imblearn.Pipeline")
SCORECARD, BINNING = "optbinning.Scorecard", "optbinning.BinningProcess"
TRANSFORMED_TARGET = "TransformedTargetRegressor"
# Each gives all of its input to every one of its `estimators_`.
ENSEMBLES = (
    "VotingClassifier",
    "StackingClassifier",
    "VotingRegressor",
    "StackingRegressor",
    "AdaBoostRegressor",
    "AdaBoostClassifier",
    "OneVsRestClassifier",
    "OneVsOneClassifier",
    "OutputCodeClassifier",
)
# Values that hold no part of a model.
_LEAVES = (str, bytes, int, float, np.generic, type(None), type, ModuleType, FunctionType)


class ModelParts(NamedTuple):
    """A model as transformers, then one estimator; and what surrounds it, outermost first."""

    steps: list[Any]
    estimator: Any
    wrappers: list[Any]


class Member(NamedTuple):
    """A model inside another, and which of that one's inputs it takes.

    None stands for all of them, and a negative number for an input that is none of them.
    """

    model: Any
    inputs: Sequence[int] | None = None


def package_of(part: Any) -> str:
    """Name the top-level package that defines an object's class."""
    return type(part).__module__.partition(".")[0]


def class_name(part: Any) -> str:
    """Name a class by its package, as in `sklearn.SVC`: inner modules move between releases."""
    return f"{package_of(part)}.{type(part).__name__}"


def library_name(step: Any, library: str) -> str:
    """Name an object's class if the library defines it, or else return "".

    A user's subclass may act otherwise than its base, so it has no name here.
    """
    return type(step).__name__ if type(step).__module__.startswith(f"{library}.") else ""


def sklearn_name(step: Any) -> str:
    """Return `library_name` for scikit-learn."""
    return library_name(step, "sklearn")


def inherits(step: Any, *names: str, library: str = "sklearn") -> bool:
    """Say whether `step` is one of a library's named classes, or of a subclass."""
    return any(
        base.__name__ in names and base.__module__.startswith(f"{library}.")
        for base in type(step).__mro__
    )


def is_catboost(estimator: Any) -> bool:
    """Say whether an estimator is CatBoost's, or of a subclass."""
    return inherits(estimator, "CatBoost", library="catboost")


def is_identity(step: Any) -> bool:
    """Say whether a pipeline's step leaves its input alone."""
    if sklearn_name(step) == "FunctionTransformer":
        return step.func is None
    return step is None or (isinstance(step, str) and step == "passthrough")


def wrapped(wrapper: Any) -> Any:
    """Return the model inside a threshold wrapper, or the first inside a calibrated one."""
    if sklearn_name(wrapper) == CALIBRATED:
        return wrapper.calibrated_classifiers_[0].estimator
    return getattr(wrapper, "estimator_", wrapper.estimator)


def take_apart(model: Any) -> ModelParts:
    """Unwrap searches, pipelines and wrappers until one estimator, or an ensemble, is left."""
    name = sklearn_name(model)
    if name == "FrozenEstimator":
        return take_apart(model.estimator)
    if name and hasattr(model, "best_estimator_"):
        return take_apart(model.best_estimator_)
    if name in THRESHOLD_WRAPPERS or (
        name == CALIBRATED and len(model.calibrated_classifiers_) == 1
    ):
        inner = take_apart(wrapped(model))
        return inner._replace(wrappers=[model, *inner.wrappers])
    if class_name(model) == SCORECARD and model._is_fitted:
        inner = take_apart(model.estimator_)
        return inner._replace(steps=[scorecard_binning(model), *inner.steps])
    if name == TRANSFORMED_TARGET and hasattr(model, "regressor_"):
        inner = take_apart(model.regressor_)
        return inner._replace(wrappers=[model, *inner.wrappers])
    if class_name(model) not in PIPELINES:
        return ModelParts([], model, [])
    parts = list(map(take_apart, predicting_steps(model)))
    if not parts:
        return ModelParts([], None, [])
    steps = [step for part in parts for step in (*part.steps, part.estimator)]
    return ModelParts(list(map(_with_columns, steps, steps[1:])), steps[-1], parts[-1].wrappers)


def _with_columns(step: Any, following: Any) -> Any:
    """Let a binning name its columns, unless the next step shows that it was given an array."""
    if class_name(step) != BINNING:
        return step
    names = getattr(following, "feature_names_in_", getattr(following, "feature_names_", ()))
    had_array = hasattr(following, "n_features_in_") and {*step.variable_names}.isdisjoint(names)
    return Binning(step, is_named=not had_array)


def predicting_steps(pipeline: Any) -> list[Any]:
    """List the steps that act at prediction. imbalanced-learn's samplers act only in training."""
    steps = [step for _, step in pipeline.steps if not is_identity(step)]
    if class_name(pipeline) == "sklearn.Pipeline":
        return steps
    return [step for step in steps if not hasattr(step, "fit_resample")]


def first_step(model: Any) -> Any:
    """Return the transformer or estimator that receives a model's input."""
    steps, estimator, _ = take_apart(model)
    first = steps[0] if steps else estimator
    # `take_apart` leaves a subclass of Pipeline whole.
    if inherits(first, "Pipeline") and (inner := predicting_steps(first)):
        return first_step(inner[0])
    return first


def members_of(model: Any) -> list[Member]:
    """List the fitted models inside one that `take_apart` stops at, such as a vote."""
    if inherits(model, CALIBRATED):
        return [Member(fold.estimator) for fold in model.calibrated_classifiers_]
    if inherits(model, *THRESHOLD_WRAPPERS):
        return [Member(wrapped(model))]
    if inherits(model, "BaggingClassifier", "BaggingRegressor"):
        return list(map(Member, model.estimators_, model.estimators_features_))
    if inherits(model, "RFE"):
        return [Member(model.estimator_, model.get_support(indices=True))]
    if inherits(model, "SelfTrainingClassifier"):
        fitted = vars(model)
        return [Member(fitted.get("estimator_", fitted.get("base_estimator_")))]
    if not inherits(model, *ENSEMBLES):
        return [Member(model.best_estimator_)] if hasattr(model, "best_estimator_") else []
    members = [Member(member) for member in model.estimators_]
    if getattr(model, "passthrough", False):
        # A stack's last model takes the members' scores, then the inputs.
        scores = sum(model._n_feature_outs)
        width = getattr(model.final_estimator_, "n_features_in_", scores)
        members.append(Member(model.final_estimator_, range(-scores, width - scores)))
    return members


def all_parts(model: Any, *, skip: Collection[str] = ()) -> Iterator[Any]:
    """Yield `model` and all that it holds, once each, except under the attributes in `skip`."""
    seen = set()
    waiting = [model]
    while waiting:
        part = waiting.pop()
        if isinstance(part, _LEAVES) or id(part) in seen:
            continue
        seen.add(id(part))
        if isinstance(part, dict):
            waiting.extend(part.values())
        elif isinstance(part, list | tuple | set):
            waiting.extend(part)
        elif isinstance(part, np.ndarray):
            waiting.extend(part.flat if part.dtype == object else ())
        else:
            yield part
            held = getattr(part, "__dict__", {})
            waiting.extend(value for name, value in held.items() if name not in skip)
