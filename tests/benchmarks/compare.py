"""Time a comparison of two rows against the two `why` calls on the same rows.

    python tests/benchmarks/compare.py --data DIR

Each held-out row is compared with the nearest row that has another outcome, and with a random
one that has. The exit status is 1 if a median comparison costs more than its `why` calls.
"""

import argparse
import statistics
import sys
from pathlib import Path

import workloads
from report import Ratio, milliseconds, table
from threadpoolctl import threadpool_limits
from timing import timed

from ratherthan import Explainer

CLOCK = "process_time"


def measure(explainer, row, other):
    """Return the differences, whether all is proved, and the seconds of both ways of asking."""
    compared = timed(lambda: explainer.compare(row, other), CLOCK)
    explained = timed(lambda: (explainer.why(row), explainer.why(other)), CLOCK)
    found = compared.result
    return len(found.differences), found.exact, compared.seconds, explained.seconds


def lines(workload):
    """Yield a name and a line of the report for each kind of second row."""
    explainer = Explainer(workload.model, workload.inputs)
    labels = explainer.predictions()
    explainer.compare(workload.warm_up_row, explainer.nearest(workload.warm_up_row)[0].row)
    seconds = {
        "nearest": lambda row: explainer.nearest(row)[0].row,
        "random": lambda row: labels[labels != labels[row]].sample(random_state=row).index[0],
    }
    for kind, second in seconds.items():
        runs = [measure(explainer, row, second(row)) for row in workload.rows]
        differences, exact, ours, whys = zip(*runs, strict=True)
        ratios = [one / two for one, two in zip(ours, whys, strict=True)]
        yield (
            f"{workload.name}, {kind}",
            {
                "Differences": f"{statistics.median(differences):g}",
                "Exact": f"{sum(exact)}/{len(runs)}",
                "compare": milliseconds(statistics.median(ours)),
                "Two why": milliseconds(statistics.median(whys)),
                "Median ratio": Ratio(statistics.median(ratios)),
                "Worst ratio": Ratio(max(ratios)),
            },
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--data", type=Path, required=True, help="the folder of CSV tables")
    parser.add_argument("--workloads", nargs="+", default=workloads.NAMES)
    parser.add_argument("--rows", type=int, default=10)
    given = parser.parse_args()
    with threadpool_limits(1):
        loaded = (workloads.load(given.data, name, given.rows) for name in given.workloads)
        report = dict(line for each in loaded for line in lines(each))
    print(table(report))
    return int(any(line["Median ratio"].value > 1 for line in report.values()))


if __name__ == "__main__":
    sys.exit(main())
