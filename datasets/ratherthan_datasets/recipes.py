"""Ordinary scikit-learn pipelines, seeded, and sized to train while a page loads."""

from __future__ import annotations

from types import MappingProxyType
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pandas as pd

SEED = 0

TITLES = MappingProxyType(
    {
        "forest": "Random forest",
        "boosting": "Gradient boosting",
        "logistic": "Logistic regression",
        "tree": "Decision tree",
    }
)


def pipeline(model_key: str, inputs: pd.DataFrame) -> Any:
    """Return the unfitted model that `TITLES` lists under this key."""
    from ratherthan import training

    return training.pipeline(model_key, inputs, SEED)


def encoder(inputs: pd.DataFrame) -> Any:
    """Return the unfitted first step of the tree models."""
    from ratherthan import training

    return training.encoder(inputs)


def full_tree() -> Any:
    """Return an unfitted tree that takes every column as categories and fits its rows exactly."""
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import OneHotEncoder
    from sklearn.tree import DecisionTreeClassifier

    return make_pipeline(
        OneHotEncoder(sparse_output=False), DecisionTreeClassifier(random_state=SEED)
    )
