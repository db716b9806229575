"""Small audits, and models that tell in which process they ran."""

import os
import time
from functools import cache

import numpy as np
import pandas as pd

from engine.samples import applicants, forest, one_hot
from ratherthan import Explainer, Rules

RULES = Rules(
    protected=["age", "sex"],
    groups={"circumstances": ["city", "debt"]},
    labels={"age": "Age (years)"},
)


@cache
def people(count=60):
    """Return applicants with a column that the model does not read, and their model."""
    data, _ = applicants(count)
    approved = (data.debt < 0.5) | (data.age > 28) & data.city.isin(["Lyon", "Paris"])
    model = one_hot(forest(5, 4)).fit(data, np.where(approved, "approved", "declined"))
    return data.assign(sex=np.resize(["f", "m"], count)).set_axis(data.index + 100), model


@cache
def explainer():
    data, model = people()
    return Explainer(model, data, RULES)


@cache
def audited():
    return explainer().audit(n_jobs=1)


def grid():
    return pd.DataFrame([(a, b) for a in range(8) for b in range(8)], columns=["a", "b"])


def above_seven(rows):
    return np.where(rows["a"] + rows["b"] > 7, "yes", "no")


class Watched:
    """Leaves a file for each process that unpickles or runs it. Only its own is slow."""

    def __init__(self, folder):
        self.folder, self.home = folder, os.getpid()

    def __setstate__(self, state):
        vars(self).update(state)
        with open(self.folder / f"sent-{os.getpid()}", "a") as log:
            log.write("x")

    def predict(self, rows):
        (self.folder / f"ran-{os.getpid()}").touch()
        if os.getpid() == self.home:
            time.sleep(0.2)
        return above_seven(rows)

    def pids(self, kind):
        return {int(file.name.partition("-")[2]) for file in self.folder.glob(f"{kind}-*")}
