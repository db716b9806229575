"""Measure how well default advice and main reasons outlast retraining, as docs/advice.md describes.

python tests/benchmarks/sturdiness.py FOLDER_OF_CSV_FILES german_credit adult [--shap]
"""

import sys
from pathlib import Path

import joblib
import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestClassifier
from sklearn.pipeline import make_pipeline

from ratherthan import Explainer, Rules
from ratherthan.training import encoder

MOST_ROWS, ASKED, RETRAININGS = 10_000, 30, 5
CACHE = Path.home() / ".cache" / "ratherthan-benchmarks"
ADDED = ("coin", "noise")
# The outcomes that people want, where those are not the commonest.
FAVOURABLE = {"adult": [">50K"], "bank_marketing": ["yes"], "wine_quality": [6, 7, 8, 9]}


def with_noise(table):
    random = np.random.default_rng(0)
    coin, noise = random.integers(2, size=len(table)), random.normal(size=len(table)).round(2)
    return table.assign(coin=coin, noise=noise)


def classifier(kind, seed):
    if kind == "forest":
        return RandomForestClassifier(100, max_depth=8, random_state=seed)
    from xgboost import XGBClassifier

    return XGBClassifier(max_depth=4, learning_rate=0.1, subsample=0.8, random_state=seed, n_jobs=1)


def trainings(inputs, wanted, kind):
    """Fit one model to all the rows, and more to 90% of them."""
    models = []
    for seed in range(RETRAININGS + 1):
        rows = inputs.sample(frac=0.9 if seed else 1, random_state=seed)
        model = make_pipeline(encoder(inputs, scaled=False), classifier(kind, seed))
        models.append(model.fit(rows, wanted[rows.index]))
    return models


def setting(file, kind):
    """Return the table, its models, and held-out rows that the first model refuses."""
    table = pd.read_csv(file, keep_default_na=False, na_values=[""])
    table = table.sample(min(len(table), MOST_ROWS), random_state=0)
    outcomes = table.pop(table.columns[-1])
    wanted = outcomes.isin(FAVOURABLE.get(file.stem, outcomes.mode()[:1])).astype(int)
    inputs, seen = with_noise(table), int(0.75 * len(table))
    models = joblib.Memory(CACHE, verbose=0).cache(trainings)(inputs[:seen], wanted, kind)
    held_out = inputs[seen:]
    return inputs, models, held_out.index[models[0].predict(held_out) == 0][:ASKED]


def advice_figures(inputs, models, rows, **options):
    explainer = Explainer(models[0], inputs)
    advice = {row: explainer.advise(row, plans=1, **options) for row in rows}
    plans = {row: each.contrasts[0].instead for row, each in advice.items() if each.contrasts}
    changed = pd.DataFrame([inputs.loc[row].to_dict() | plan for row, plan in plans.items()])
    return {
        "Survives": np.mean([model.predict(changed.astype(inputs.dtypes)) for model in models[1:]]),
        "Uses noise": np.mean([not plan.keys().isdisjoint(ADDED) for plan in plans.values()]),
        "Steps": np.mean([len(plan) for plan in plans.values()]),
        "Proved": np.mean([each.exact for each in advice.values()]),
        "Gives up": np.mean([bool(each.given_up) for each in advice.values()]),
    }


def reason_figures(inputs, models, rows, *, with_shap=False):
    explainers = [Explainer(model, inputs, Rules(protected=["coin"])) for model in models[:2]]
    answers = {row: explainers[0].why(row) for row in rows}
    rows = rows[models[1].predict(inputs.loc[rows]) == 0]
    pairs = [(answers[row].reasons, explainers[1].why(row).reasons) for row in rows]
    firsts = [[[score.column for score in reasons[:1]] for reasons in pair] for pair in pairs]
    with_added = [any(score.column in ADDED for score in a.reasons) for a in answers.values()]
    figures = {
        "Same first reason": np.mean([one == other != [] for one, other in firsts]),
        "Noise a reason": np.mean(with_added),
        "Coin flagged": np.mean([bool(answer.protected) for answer in answers.values()]),
    }
    if with_shap:
        values = [[each.beside_shap(row).values for each in explainers] for row in rows]
        same = [max(one, key=one.get) == max(other, key=other.get) for one, other in values]
        figures["Same first SHAP"] = np.mean(same)
    return figures


if __name__ == "__main__":
    folder, *names = (word for word in sys.argv[1:] if word != "--shap")
    lines = {}
    for name in names:
        for kind in ("forest", "boosting"):
            given = setting(Path(folder) / f"{name}.csv", kind)
            reasons = reason_figures(*given, with_shap="--shap" in sys.argv)
            lines[name, kind] = advice_figures(*given) | reasons
    figures = pd.DataFrame(lines).T
    figures.loc[("all", "mean"), :] = figures.mean()
    print(figures.round(2).to_string())
