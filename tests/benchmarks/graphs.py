"""Time `why` under causal graphs against the same rows without one, as docs/causal-graphs.md does.

python tests/benchmarks/graphs.py FOLDER_OF_CSV_FILES forest xgboost linear
"""

import itertools
import sys
from pathlib import Path

import pandas as pd
import workloads
from timing import timed

from ratherthan import Explainer, Rules

ROWS = 20
MONTHS = ("apr", "may", "jun", "jul", "aug", "sep")
STEPS = list(itertools.pairwise(MONTHS))
# A bill brings the next month's payment, and the limit bounds the last bill.
SIX = [*((f"bill_{a}", f"payment_{b}") for a, b in STEPS), ("credit_limit", "bill_sep")]
# Bills and arrears carry over too, so that one change can move 13 other columns.
TWENTY = [
    *SIX,
    *((f"bill_{a}", f"bill_{b}") for a, b in STEPS),
    *((f"repayment_status_{a}", f"repayment_status_{b}") for a, b in STEPS),
    ("credit_limit", "bill_apr"),
    ("age", "credit_limit"),
    ("education", "credit_limit"),
    ("age", "marriage"),
]
GRAPHS = {0: [], 6: SIX, 20: TWENTY}


def measure(workload):
    """Return a line for each row and graph. Times are the process's own, so others' load is out."""
    lines = []
    for count, arrows in GRAPHS.items():
        explainer = Explainer(workload.model, workload.inputs, Rules().with_arrows(arrows))
        explainer.why(workload.warm_up_row, max_changes=1)
        for row in workload.rows:
            seconds, answer = timed(lambda: explainer.why(row, budget=30), "process_time")  # noqa: B023
            lines.append((count, row, seconds, answer.proved_to >= 3, answer.exact))
    return pd.DataFrame(lines, columns=["arrows", "row", "seconds", "proved", "exact"])


def summary(lines):
    alone = lines[lines["arrows"] == 0].set_index("row")["seconds"]
    lines = lines.assign(ratio=lines["seconds"] / lines["row"].map(alone))
    lines["met"] = lines["proved"] & (lines["ratio"] <= 10)
    return lines.groupby("arrows").agg(
        median_ms=("seconds", lambda seconds: 1000 * seconds.median()),
        median_ratio=("ratio", "median"),
        worst_ratio=("ratio", "max"),
        proved_to_3=("proved", "sum"),
        within_10x=("met", "sum"),
        scores_exact=("exact", "sum"),
    )


if __name__ == "__main__":
    folder, *kinds = sys.argv[1:]
    for kind in kinds:
        workload = workloads.load(Path(folder), f"credit_default/{kind}", ROWS)
        print(f"{kind}, {ROWS} rows\n{summary(measure(workload)).round(1).to_string()}\n")
