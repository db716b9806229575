"""Take searches, pipelines and wrappers apart."""

from typing import Any, NamedTuple

THRESHOLD_WRAPPERS = {"FixedThresholdClassifier", "TunedThresholdClassifierCV"}
CALIBRATED = "CalibratedClassifierCV"


class Parts(NamedTuple):
    """A model as transformers, then one estimator; and what surrounds it, outermost first."""

    steps: list[Any]
    estimator: Any
    wrappers: list[Any]


def library_name(step: Any, library: str) -> str:
    """Name a library's class without importing it. A subclass may act otherwise, so has none."""
    return type(step).__name__ if type(step).__module__.startswith(f"{library}.") else ""


def sklearn_name(step: Any) -> str:
    """Name a scikit-learn class."""
    return library_name(step, "sklearn")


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


def take_apart(model: Any) -> Parts:
    """Go inwards for as long as there is a single model to go to."""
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
    if name != "Pipeline":
        return Parts([], model, [])
    parts = [take_apart(step) for _, step in model.steps if not is_identity(step)]
    steps = [step for part in parts for step in (*part.steps, part.estimator)]
    return Parts(steps[:-1], steps[-1], parts[-1].wrappers) if parts else Parts([], None, [])
