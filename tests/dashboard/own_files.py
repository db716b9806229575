"""A small table with awkward names, its files, and models of it."""

from functools import cache

import numpy as np
import pandas as pd

from ratherthan import Rules
from ratherthan.training import to_skops, train
from ratherthan_dashboard.server.launched import Preloaded
from ratherthan_dashboard.work.data.choices import GivenModel, GivenTable, UploadChoices

LOW, HIGH = "<=50K", ">50K"
HOURS, AGE, JOB, IMAGE = "a.b", "$x$", "<b>", "![x](y.png)"


def people(rows=120, seed=0):
    random = np.random.default_rng(seed)
    table = pd.DataFrame(
        {
            "person_id": [f"{number:05}" for number in range(70, 70 + rows)],
            HOURS: random.integers(20, 121, rows) / 2,
            AGE: random.integers(18, 70, rows),
            JOB: random.choice(["*clerk*", IMAGE, "None"], rows),
        }
    )
    earns = table[HOURS] + table[AGE] / 2 + 15 * (table[JOB] == IMAGE) > 62
    return table.assign(income=np.where(earns, HIGH, LOW))


def csv(table, **options):
    return table.to_csv(index=False, **options).encode()


@cache
def model(kind="tree"):
    return train(people(), "income", kind).model


def opening_row(explainer):
    """The row that opens first: the first that does not get the higher income."""
    return explainer.predictions().tolist().index(LOW)


@cache
def model_file(kind="tree"):
    return to_skops(model(kind))


def preloaded(table=None, model=None, rules=None, **others):
    choices = UploadChoices(
        None if table is None else GivenTable.at_launch(table),
        model=None if model is None else GivenModel.at_launch(model),
        rules=rules or Rules(),
    )
    return Preloaded(choices, **others)
