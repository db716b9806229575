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
    from sklearn.pipeline import make_pipeline

    return make_pipeline(encoder(inputs, scaled=model_key == "logistic"), _classifier(model_key))


def encoder(inputs: pd.DataFrame, *, scaled: bool = False) -> Any:
    """Return an unfitted step that fills empty cells and puts numbers before one-hot categories."""
    from sklearn.compose import ColumnTransformer
    from sklearn.impute import SimpleImputer
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import OneHotEncoder, StandardScaler

    def branch(columns: list[str], fill: str, step: Any) -> Any:
        has_empty_cells = inputs[columns].isna().to_numpy().any()
        return make_pipeline(SimpleImputer(strategy=fill), step) if has_empty_cells else step

    numbers = list(inputs.select_dtypes("number").columns)
    categories = [column for column in inputs.columns if column not in numbers]
    scale = StandardScaler() if scaled else "passthrough"
    encode = OneHotEncoder(handle_unknown="ignore", sparse_output=False)
    return ColumnTransformer(
        [
            ("numbers", branch(numbers, "median", scale), numbers),
            ("categories", branch(categories, "most_frequent", encode), categories),
        ]
    )


def full_tree() -> Any:
    """Return an unfitted tree that takes every column as categories and fits its rows exactly."""
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import OneHotEncoder
    from sklearn.tree import DecisionTreeClassifier

    return make_pipeline(
        OneHotEncoder(sparse_output=False), DecisionTreeClassifier(random_state=SEED)
    )


def _classifier(model_key: str) -> Any:
    from sklearn.ensemble import GradientBoostingClassifier, RandomForestClassifier
    from sklearn.linear_model import LogisticRegression
    from sklearn.tree import DecisionTreeClassifier

    return {
        "forest": RandomForestClassifier(n_estimators=100, max_depth=8, random_state=SEED),
        "boosting": GradientBoostingClassifier(
            n_estimators=100, max_depth=4, max_features="sqrt", random_state=SEED
        ),
        "logistic": LogisticRegression(max_iter=1000),
        "tree": DecisionTreeClassifier(max_leaf_nodes=12, random_state=SEED),
    }[model_key]
