"""Time `why` under each kind of rule, as a ratio to the same question without rules.

Run: python tests/benchmarks/rules.py [ROWS]
"""

import statistics
import sys

from timing import timed

from ratherthan import Explainer, Rules
from ratherthan.training import train
from ratherthan_datasets import EXAMPLES

MODELS = ("forest", "boosting", "logistic")
KINDS = {
    "fixed": Rules(fixed=["purpose", "personal_status", "foreign_worker"]),
    "directions": Rules(only_up=["age", "residence_level"], only_down=["amount"]),
    "ranges": Rules(ranges={"duration": [6, 48], "age": [21, 65]}),
    "forbid, constants": Rules(
        forbid=["duration > 48 and amount < 3000", "housing == 'owned' and age < 21"]
    ),
    "forbid, two columns": Rules(forbid=["amount > 800 * duration"]),
    "link, one column": Rules(links={"instalment": "amount / actual(duration)"}),
    "link, two columns": Rules(links={"instalment": "amount / duration"}),
}


def main(row_count=20):
    example = EXAMPLES["german-credit"]
    table = example.table()
    table.insert(0, "instalment", (table.amount / table.duration).round(2))
    print("| Model | Rules | Median ratio | Total ratio | Worst row | Exact |\n" + "|---" * 6 + "|")
    for name in MODELS:
        trained = train(table, example.target, name)
        free = Explainer(trained.model, table)
        rows = trained.held_out[:row_count]
        for kind, rules in KINDS.items():
            ruled = free.with_rules(rules)
            ruled.why(rows[0])
            pairs = [[_why(each, row) for each in (free, ruled)] for row in rows]
            pairs = [pair for pair in pairs if pair[1].result.status != "entity_forbidden"]
            ratios = [under.seconds / plain.seconds for plain, under in pairs]
            plain, under = (sum(run.seconds for run in runs) for runs in zip(*pairs, strict=True))
            exact = sum(under.result.exact for _, under in pairs)
            print(
                f"| {name}, {1000 * plain / len(pairs):.0f} ms | {kind} "
                f"| {statistics.median(ratios):.2f} | {under / plain:.2f} | {max(ratios):.1f} "
                f"| {exact} of {len(pairs)} |",
                flush=True,
            )


def _why(explainer, row):
    return timed(lambda: explainer.why(row), "process_time")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
