"""Tell a model from a step, such as a scaler or an encoder, that was saved beside one."""

from enum import StrEnum
from typing import Any

import pandas as pd

from ratherthan.errors import ModelError
from ratherthan.models.requirements import is_fitted
from ratherthan.models.wrappers import class_name, package_of, take_apart


class Role(StrEnum):
    """What a file was given as."""

    MODEL = "model"
    STEP = "step"


# How to open a trusted pickle in each role.
COMMANDS = {
    Role.MODEL: "ratherthan --data TABLE --model FILE",
    Role.STEP: "ratherthan --data TABLE --model MODEL --step FILE",
}


def check_not_a_step(model: Any) -> None:
    """Refuse a transformer that was given as the model."""
    if _is_label_encoders(model) or (hasattr(model, "transform") and not hasattr(model, "predict")):
        raise ModelError(
            f"This {type(model).__name__} is a scaler, encoder or other preparing step, not a "
            "model. Give it beside the classifier that was trained on its output."
        )


def as_step(step: Any) -> Any:
    """Return a fitted transformer. Label encoders, by column name, become one ordinal encoder."""
    kind = type(step).__name__
    if _is_label_encoders(step):
        return _ordinal_encoder(step)
    if class_name(step) in ("sklearn.LabelEncoder", "sklearn.LabelBinarizer"):
        raise ModelError(
            f"A {kind} does not record which column it encodes. Save a dict of label encoders by "
            "column name, or an OrdinalEncoder that was fitted on a data frame."
        )
    # Discriminant analysis is the one classifier that is commonly used to reduce columns.
    if hasattr(step, "predict") and class_name(step) != "sklearn.LinearDiscriminantAnalysis":
        raise ModelError(f"This {kind} is a model, not a scaler or encoder. Give it as the model.")
    if not hasattr(step, "transform"):
        raise ModelError(f"A scaler or encoder needs a transform method; got a {kind}.")
    earlier, last, _ = take_apart(step)
    for part in (*earlier, last):
        if package_of(part) == "sklearn" and not is_fitted(part):
            raise ModelError(f"This {kind} is not fitted. Save it after calling fit.")
    return step


def _is_label_encoders(saved: Any) -> bool:
    return (
        isinstance(saved, dict)
        and bool(saved)
        and all(isinstance(name, str) for name in saved)
        and all(class_name(each) == "sklearn.LabelEncoder" for each in saved.values())
        and all(hasattr(each, "classes_") for each in saved.values())
    )


def _ordinal_encoder(encoders: dict[str, Any]) -> Any:
    from sklearn.preprocessing import OrdinalEncoder

    first_row = pd.DataFrame({name: each.classes_[:1] for name, each in encoders.items()})
    return OrdinalEncoder(categories=[each.classes_ for each in encoders.values()]).fit(first_row)
