"""Compare the effects of linear equations with DoWhy's, in an environment that has both.

python tests/benchmarks/graph_peer.py FOLDER_OF_CSV_FILES
"""

import itertools
import sys
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
from dowhy import gcm

from ratherthan import Explainer, Rules

MONTHS = list(itertools.pairwise(("apr", "may", "jun", "jul", "aug", "sep")))
CREDIT = [
    *((f"bill_{a}", f"{kind}_{b}") for a, b in MONTHS for kind in ("bill", "payment")),
    *((cause, "credit_limit") for cause in ("age", "education")),
    ("credit_limit", "bill_apr"),
]


def generated():
    random = np.random.default_rng(0)
    a, b, c, d = random.normal(size=(4, 5000))
    b += 2 * a
    c += 0.5 * a - 1.5 * b
    return pd.DataFrame({"a": a, "b": b, "c": c, "d": d + 0.7 * c})


def compare(table, arrows, changes):
    """Print the greatest difference, over the rows whose effects stay within the table's range."""
    graph = nx.DiGraph(arrows)
    table = table[list(graph)]
    theirs = gcm.InvertibleStructuralCausalModel(graph)
    for name in graph:
        mechanism = gcm.AdditiveNoiseModel(gcm.ml.create_linear_regressor())
        theirs.set_causal_mechanism(
            name, mechanism if graph.in_degree(name) else gcm.EmpiricalDistribution()
        )
    gcm.fit(theirs, table)
    rules = Rules(causes=graph, special={name: [] for name in table.select_dtypes("number")})
    ours = Explainer(lambda rows: np.zeros(len(rows), int), table, rules)
    for change in changes:
        setters = {name: lambda _, value=value: value for name, value in change.items()}
        expected = gcm.counterfactual_samples(theirs, setters, observed_data=table)
        found, effects = ours.intervened(table, change), list(ours.equations)
        expected, least, most = expected[effects].astype(float), table.min(), table.max()
        inside = ((expected >= least[effects]) & (expected <= most[effects])).all(axis=1)
        gaps = (found[effects] - expected)[inside].abs().max()
        share = (gaps / (most[effects] - least[effects])).max()
        print(f"{change}: {inside.sum()} rows, at most {gaps.max():.2g}, or {share:.1g} of a range")


if __name__ == "__main__":
    gcm.config.disable_progress_bars()
    arrows = [("a", "b"), ("a", "c"), ("b", "c"), ("c", "d")]
    compare(generated(), arrows, [{"a": 1.0}, {"b": -2.0}, {"a": 1.0, "c": 0.5}])
    credit = pd.read_csv(Path(sys.argv[1]) / "credit_default.csv")
    compare(credit, CREDIT, [{"age": 50}, {"education": "university"}, {"bill_jun": 40_000}])
