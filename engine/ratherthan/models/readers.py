"""Which reader understands which model."""

from collections.abc import Callable
from typing import Any

from ratherthan.models.forms import LinearScores, TreeEnsemble, UnreadableError
from ratherthan.models.pipelines import sklearn_name
from ratherthan.models.sklearn_linear import read_linear
from ratherthan.models.sklearn_trees import (
    read_forest,
    read_gradient_boosting,
    read_histogram_boosting,
)

READERS: dict[str, Callable[[Any, float | None], TreeEnsemble | LinearScores]] = {
    "DecisionTreeClassifier": read_forest,
    "ExtraTreeClassifier": read_forest,
    "RandomForestClassifier": read_forest,
    "ExtraTreesClassifier": read_forest,
    "GradientBoostingClassifier": read_gradient_boosting,
    "HistGradientBoostingClassifier": read_histogram_boosting,
    "LogisticRegression": read_linear,
    "LogisticRegressionCV": read_linear,
    "LinearDiscriminantAnalysis": read_linear,
    "LinearSVC": read_linear,
    "Perceptron": read_linear,
    "RidgeClassifier": read_linear,
    "RidgeClassifierCV": read_linear,
    "SGDClassifier": read_linear,
}


def read(estimator: Any, threshold: float | None) -> TreeEnsemble | LinearScores:
    """Read a pipeline's last step.

    Raises
    ------
    UnreadableError
        If no reader knows it.
    """
    reader = READERS.get(sklearn_name(estimator))
    if reader is None:
        kind = type(estimator).__name__ if hasattr(estimator, "predict") else "a function"
        raise UnreadableError(f"the inside of {kind} cannot be read")
    return reader(estimator, threshold)
