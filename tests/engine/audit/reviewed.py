"""Applicants whose group shifts their postcode score, and models that do or do not read it."""

import numpy as np
import pandas as pd

from ratherthan import Explainer, Rules

RULES = Rules(favourable="approved", protected=["group"])


def population(seed=0, count=2000, shift=0.8):
    """`hobby` differs between the groups and is never used; `income` is used and does not."""
    random = np.random.default_rng(seed)
    is_b = random.random(count) < 0.4
    data = pd.DataFrame(
        {
            "group": np.where(is_b, "b", "a"),
            "income": random.normal(size=count).round(1),
            "postcode": (random.normal(size=count) - shift * is_b).round(1),
            "hobby": np.where(random.random(count) < 0.2 + 0.6 * is_b, "golf", "chess"),
            "age": random.integers(18, 80, count),
        }
    )
    repaid = data["income"] + random.normal(size=count) > 0
    return data.assign(truth=np.where(repaid, "approved", "declined"))


def blind(rows):
    return np.where(2 * rows["income"] + rows["postcode"] > 0, "approved", "declined")


def biased(rows):
    """Counts against b, but for the oldest."""
    penalty = (rows["group"] == "b") * np.where(rows["age"] > 72, -1, 1)
    return blind(rows.assign(income=rows["income"] - penalty / 2))


def explaining(model, data, rules=RULES):
    features = ["income", "postcode", "hobby", "age", *(["group"] if model is biased else [])]
    return Explainer(model, data, rules, features=features)
