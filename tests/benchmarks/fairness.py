"""Time a fairness review of a million generated rows: `python tests/benchmarks/fairness.py`."""

import time

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from ratherthan import Explainer, Rules
from ratherthan.training import train

ROWS, TRAINED_ON, NUMBERS = 1_000_000, 20_000, 8


def applicants():
    """No two rows are equal, so none is asked about only once for several."""
    random = np.random.default_rng(0)
    data = pd.DataFrame(random.normal(size=(ROWS, NUMBERS)).round(3)).add_prefix("x")
    data["sex"] = random.choice(["f", "m"], ROWS)
    data["region"] = random.choice([*"abcde"], ROWS)
    data["x0"] -= (data["sex"] == "f") / 2
    score = data["x0"] + data["x1"] - (data["region"] == "a") / 2 + random.normal(size=ROWS)
    return data.assign(outcome=np.where(score > 0, "approved", "declined"))


def seconds(work, *arguments, **options):
    began = time.process_time()
    result = work(*arguments, **options)
    return result, f"{time.process_time() - began:.1f}"


if __name__ == "__main__":
    threadpool_limits(1)
    data = applicants()
    print("| Model | Its own `predict` | Groups | Rates | Swaps | Proxies |")
    print("|---" * 6 + "|")
    for kind in ("logistic", "boosting", "forest"):
        model = train(data.head(TRAINED_ON), "outcome", kind).model
        own = seconds(model.predict, data.drop(columns="outcome"))[1]
        for column in ("sex", "region"):
            explainer = Explainer(model, data, Rules(favourable="approved"))
            review, rates = seconds(explainer.fairness, column, "outcome")
            later = [seconds(getattr, review, part)[1] for part in ("swaps", "proxies")]
            cells = kind, own, str(data[column].nunique()), rates, *later
            print(f"| {' | '.join(cells)} |", flush=True)
