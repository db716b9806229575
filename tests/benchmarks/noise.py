"""Count how often a column of pure noise, added to German credit, shows up in an answer."""

import numpy as np

from ratherthan import Explainer
from ratherthan.training import KINDS, train
from ratherthan_datasets import EXAMPLES


def appearances(kind, draw, rows=40):
    """Count the held-out rows in which noise is in the headline, a main reason, and needed."""
    example = EXAMPLES["german-credit"]
    data = example.table()
    data["noise"] = np.random.default_rng(draw).normal(size=len(data)).round(2)
    trained = train(data, example.target, kind)
    explainer = Explainer(trained.model, data)
    counts = np.zeros(3, dtype=int)
    for row in trained.held_out[draw * rows :][:rows]:
        answer = explainer.why(row, budget=600)
        counts += [
            "noise" in answer.contrasts[answer.best].instead,
            answer.scores["noise"] in answer.reasons,
            answer.scores["noise"].needed,
        ]
    return counts.tolist()


if __name__ == "__main__":
    print("| Model | In the headline | A main reason | Needed |\n|---|---|---|---|")
    for kind in ("logistic", "forest", "boosting", "tree"):
        totals = np.sum([appearances(kind, draw) for draw in (1, 2, 3)], axis=0)
        print(f"| {KINDS[kind]} | {' | '.join(map(str, totals))} |")
