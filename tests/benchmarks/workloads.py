"""The tables and models that every contender is given."""

from dataclasses import dataclass
from typing import Any

import pandas as pd
from sklearn.base import clone
from sklearn.ensemble import GradientBoostingClassifier, RandomForestClassifier
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline

from ratherthan_datasets.recipes import encoder

TABLES = ("german_credit", "adult", "spambase")
MODELS = {
    "forest": RandomForestClassifier(n_estimators=100, max_depth=8, random_state=0),
    "deep": RandomForestClassifier(n_estimators=100, random_state=0),
    "boosting": GradientBoostingClassifier(n_estimators=100, max_depth=6, random_state=0),
}
NAMES = [f"{table}/{model}" for table in TABLES for model in MODELS]


@dataclass(frozen=True)
class Workload:
    """A trained model, its whole table, and the held-out rows to ask about."""

    name: str
    model: Any
    inputs: pd.DataFrame
    outcomes: pd.Series
    # The table as the model's imputer fills it, for peers that refuse empty cells.
    filled: pd.DataFrame
    warm_up_row: int
    rows: list[int]

    def label(self, row, changes):
        """Return the model's own label for a row with some values replaced."""
        return self.model.predict(self.inputs.loc[[row]].assign(**changes))[0]

    def foil(self, row):
        """Return the likeliest label other than the row's own."""
        chances = self.model.predict_proba(self.inputs.loc[[row]])[0]
        return self.model.classes_.tolist()[(-chances).argsort(kind="stable")[1]]


def table_file(folder, name):
    return folder / f"{name.partition('/')[0]}.csv"


def load(folder, name, row_count):
    """Train the workload's model on four fifths of its table."""
    inputs = pd.read_csv(table_file(folder, name), keep_default_na=False, na_values=[""])
    outcomes = inputs.pop(inputs.columns[-1])
    seen, held_out = train_test_split(inputs.index, test_size=0.2, random_state=0)
    model = make_pipeline(encoder(inputs), clone(MODELS[name.partition("/")[2]]))
    training = inputs.loc[seen]
    model.fit(training, outcomes.loc[seen])
    fills = {**training.mode().iloc[0], **training.median(numeric_only=True)}
    rows = held_out[:row_count].tolist()
    return Workload(name, model, inputs, outcomes, inputs.fillna(fills), int(seen[0]), rows)
