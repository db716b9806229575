"""The tables and models that every contender is given. A workload is named TABLE/MODEL."""

import importlib
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import joblib
import numpy as np
import pandas as pd
import sklearn
from sklearn.base import clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.ensemble import (
    ExtraTreesClassifier,
    GradientBoostingClassifier,
    HistGradientBoostingClassifier,
    RandomForestClassifier,
    StackingClassifier,
    VotingClassifier,
)
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import train_test_split
from sklearn.naive_bayes import GaussianNB
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from ratherthan.training import encoder

CACHE = Path.home() / ".cache" / "ratherthan-benchmarks"
# Of each ten rows, this one is among the model's most confident, so that any prefix has its share.
CONFIDENT_PLACE = 4
MODELS = {
    "tree": DecisionTreeClassifier(max_depth=8, random_state=0),
    "forest": RandomForestClassifier(100, max_depth=8, random_state=0),
    "deep": RandomForestClassifier(100, random_state=0),
    "extra": ExtraTreesClassifier(100, max_depth=8, random_state=0),
    "boosting": GradientBoostingClassifier(n_estimators=100, max_depth=6, random_state=0),
    "linear": LogisticRegression(max_iter=1000),
    "bayes": GaussianNB(var_smoothing=0.1),
    "forest-500": RandomForestClassifier(500, max_depth=8, random_state=0),
}
# The same forest, which ratherthan is then given as a function that returns labels.
MODELS["opaque"] = MODELS["forest"]
FOREST, LINEAR = MODELS["forest"], MODELS["linear"]
BOOSTING = HistGradientBoostingClassifier(max_iter=60, max_depth=4, random_state=0)
MEMBERS = [("forest", FOREST), ("linear", LINEAR), ("boosting", BOOSTING)]
MADE_OF_PARTS = {
    "network": MLPClassifier((64, 32), max_iter=60, random_state=0),
    "calibrated-boosting": CalibratedClassifierCV(BOOSTING),
    "calibrated-forest": CalibratedClassifierCV(FOREST, method="isotonic"),
    "calibrated-linear": CalibratedClassifierCV(LINEAR),
    "vote": VotingClassifier(MEMBERS, voting="soft"),
    "hard-vote": VotingClassifier(MEMBERS),
    "stack": StackingClassifier(MEMBERS, cv=2),
    "polynomial": make_pipeline(PolynomialFeatures(), LINEAR),
    "svm": SVC(),
}
MODELS |= MADE_OF_PARTS
# Imported on use, so that no other workload's memory holds their libraries.
XGBOOST = "xgboost.XGBClassifier"
BOOSTERS = {
    "xgboost": (XGBOOST, {"n_estimators": 100, "max_depth": 6, "n_jobs": 1}),
    "xgboost-2000": (XGBOOST, {"n_estimators": 2000, "learning_rate": 0.015, "n_jobs": 1}),
    "lightgbm": ("lightgbm.LGBMClassifier", {"n_estimators": 100, "n_jobs": 1, "verbose": -1}),
    "catboost": (
        "catboost.CatBoostClassifier",
        {"iterations": 100, "thread_count": 1, "verbose": 0, "allow_writing_files": False},
    ),
}
SCALED = ("linear", "bayes", *MADE_OF_PARTS)


@dataclass(frozen=True)
class Workload:
    """A trained model, its whole table, and the held-out rows to ask about."""

    name: str
    model: Any
    model_file: Path
    inputs: pd.DataFrame
    outcomes: pd.Series
    # The table as the model's imputer fills it, for peers that refuse empty cells.
    filled: pd.DataFrame
    warm_up_row: int
    rows: list[int]

    def labels(self, versions):
        """Return the model's own label for each pair of a row and its changes."""
        rows = [self.inputs.loc[row].to_dict() | changes for row, changes in versions]
        texts = self.inputs.select_dtypes(exclude="number").dtypes.to_dict()
        return self.model.predict(pd.DataFrame(rows).astype(texts)).tolist()

    def foils(self, rows):
        """Return, for each row, the likeliest label other than its own."""
        second = (-self.model.predict_proba(self.inputs.loc[rows])).argsort(kind="stable")[:, 1]
        return dict(zip(rows, self.model.classes_[second].tolist(), strict=True))


def table_file(folder, name):
    return folder / f"{name.partition('/')[0]}.csv"


def load(folder, name, row_count=None, *, confident=0):
    """Train on four fifths of the table. Of the first `confident` rows, a tenth are the surest."""
    file, kind = table_file(folder, name), name.partition("/")[2]
    inputs = pd.read_csv(file, keep_default_na=False, na_values=[""])
    outcomes = inputs.pop(inputs.columns[-1])
    if kind.startswith("xgboost"):
        outcomes = outcomes.astype("category").cat.codes.astype(int)
    seen, held_out = train_test_split(inputs.index, test_size=0.2, random_state=0)
    training = inputs.loc[seen]

    classifier, library = _unfitted(kind)
    model = make_pipeline(encoder(inputs, scaled=kind in SCALED), classifier)
    libraries = sklearn.__version__, library.__version__
    recipe = str(model[0].get_params()), str(model[1].get_params()), libraries, file.read_bytes()
    model_file = CACHE / f"{joblib.hash(recipe)}.joblib"
    if not model_file.exists():
        _store(model.fit(training, outcomes.loc[seen]), model_file)
    model = joblib.load(model_file)

    rows = held_out.tolist()
    if confident:
        places = range(CONFIDENT_PLACE, confident, 10)
        surest = _surest_first(model, inputs.loc[held_out])[: len(places)]
        rows = [row for row in rows if row not in surest]
        for place, row in zip(places, surest, strict=False):
            rows.insert(place, row)
    filled = inputs.fillna({**training.mode().iloc[0], **training.median(numeric_only=True)})
    first = int(seen[0])
    return Workload(name, model, model_file, inputs, outcomes, filled, first, rows[:row_count])


def _unfitted(kind):
    """Return a classifier and its library."""
    if kind in MODELS:
        return clone(MODELS[kind]), sklearn
    path, settings = BOOSTERS[kind]
    module, name = path.split(".")
    library = importlib.import_module(module)
    return getattr(library, name)(**settings), library


def _store(model, file):
    """Write under another name first, so that an interrupted run leaves no half a model."""
    CACHE.mkdir(parents=True, exist_ok=True)
    partial = file.with_suffix(f".{os.getpid()}")
    joblib.dump(model, partial)
    partial.replace(file)


def _surest_first(model, rows):
    """Take turns among the labels, as the surest rows of all would share one."""
    chances = model.predict_proba(rows)
    sure = pd.DataFrame({"label": chances.argmax(1), "chance": chances.max(1)}, rows.index)
    turns = sure.groupby("label")["chance"].rank(method="first", ascending=False)
    return rows.index[np.lexsort((-sure["chance"], turns))].tolist()
