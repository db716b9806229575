"""Hide a forest behind a function that gives labels only, and seek the smallest change.

    python tests/benchmarks/opaque.py --data DIR --peers PEERS/bin/python

The tree search on the same forest gives the true size. DiCE and NICE get the forest's
probabilities, which they need. See peers-requirements.txt for their environment.
The exit status is 1 if the model rejects one of our changes, or a proof is wrong.
"""

import argparse
import statistics
import sys
from pathlib import Path

import peers
import workloads
from checks import works
from report import milliseconds, table
from threadpoolctl import threadpool_limits
from timing import each_row, timed

from ratherthan import Explainer

TUNED_ON = ("adult", "german_credit", "heart_disease", "penguins", "spambase", "wine_quality")
KEPT_ASIDE = ("credit_default", "mushroom")
PEERS = {"dice": "DiCE", "nice": "NICE"}
CLOCK = "process_time"


def changes_of(answer):
    return {pair.column: pair.instead for each in answer.contrasts[:1] for pair in each.pairs}


def measure(workload, python, cap):
    """Return a record for each row. A size is None where no change that works was found."""
    model, rows = workload.model, workload.rows
    trees = Explainer(model, workload.inputs)
    hidden = Explainer(lambda frame: model.predict(frame), workload.inputs)
    if (trees.method.name, hidden.method.name) != ("trees", "opaque"):
        raise SystemExit(f"{workload.name} got the wrong searches")

    def ours(row):
        foil = workload.foil(row)
        return timed(lambda: hidden.smallest_change(row, foil), CLOCK)

    answers = each_row(ours, [workload.warm_up_row, *rows])
    runs = {"ours": [run._replace(result=changes_of(run.result)) for run in answers]}
    if python:
        runs |= peers.measure(workload, trees.table, python, cap, tuple(PEERS), CLOCK)
    records = []
    for number, row in enumerate(rows):
        truth = trees.smallest_change(row, workload.foil(row), budget=cap)
        results = {name: each[number].result for name, each in runs.items()}
        sizes = {name: len(r) if works(workload, row, r) else None for name, r in results.items()}
        true, exact = len(changes_of(truth)) or None, answers[number].result.exact
        rejected = bool(results["ours"]) and not sizes["ours"]
        records.append(
            {
                "sizes": sizes | ({"true": true} if truth.exact else {}),
                "seconds": {name: each[number].seconds for name, each in runs.items()},
                "exact": exact,
                "fault": rejected or (exact and truth.exact and sizes["ours"] != true),
            }
        )
    return records


def line_of(records):
    sizes = [record["sizes"] for record in records]
    known = [size for size in sizes if "true" in size]

    def median(name):
        return milliseconds(statistics.median(record["seconds"][name] for record in records))

    def against(name):
        both = [size for size in sizes if size["ours"] and size.get(name)]
        means = (statistics.mean(size[key] for size in both) for key in ("ours", name))
        return "{:.2f} / {:.2f} ({})".format(*means, len(both)) if both else "none"

    line = {
        "True size": f"{sum(size['ours'] == size['true'] for size in known)}/{len(known)}",
        "Found": f"{sum(bool(size['ours']) for size in sizes)}/{len(sizes)}",
        "Proved": sum(record["exact"] for record in records),
        "Changes: ours / true": against("true"),
    }
    rivals = {name: title for name, title in PEERS.items() if name in sizes[0]}
    line |= {f"Ours / {title}": against(name) for name, title in rivals.items()}
    return line | {f"{title} ms": median(n) for n, title in {"ours": "Our", **rivals}.items()}


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    tables = TUNED_ON + KEPT_ASIDE
    parser.add_argument("--data", type=Path, required=True, help="holds TABLE.csv, target last")
    parser.add_argument("--peers", metavar="PYTHON", help="the Python that has the peers")
    parser.add_argument("--only", nargs="+", choices=tables, default=tables, metavar="TABLE")
    parser.add_argument("--rows", type=int, default=12, help="held-out rows a table (12)")
    parser.add_argument("--cap", type=float, default=5.0, help="seconds for a true size (5)")
    options = parser.parse_args()
    if options.rows < 1 or not options.cap > 0:
        parser.error("--rows and --cap must be above 0")
    for name in options.only:
        if not (file := workloads.table_file(options.data, name)).is_file():
            parser.error(f"{file} is missing")

    lines, faults = {}, []
    for title, names in (("Tuned on", TUNED_ON), ("Kept aside", KEPT_ASIDE)):
        group = []
        for name in (name for name in names if name in options.only):
            workload = workloads.load(options.data, f"{name}/forest", options.rows)
            records = measure(workload, options.peers, options.cap)
            rows = zip(workload.rows, records, strict=True)
            faults += [f"FAULT: {name}, row {row}" for row, record in rows if record["fault"]]
            lines[name] = line_of(records)
            print(name, *lines[name].values(), sep=" | ", file=sys.stderr)
            group += records
        if group:
            lines[f"**{title}**"] = line_of(group)
    print("Mean changes over the (rows) that both solve; median CPU milliseconds on one thread.")
    print("", table(lines), "", *faults, sep="\n")
    return 1 if faults else 0


if __name__ == "__main__":
    with threadpool_limits(1):
        sys.exit(main())
