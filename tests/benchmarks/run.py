"""Time ratherthan beside DiCE and Veritas: one thread, one after another, in one run.

    python -m venv PEERS
    PEERS/bin/pip install -r tests/benchmarks/peers-requirements.txt scikit-learn==VERSION
    python tests/benchmarks/run.py --data DIR --peers PEERS/bin/python

VERSION is this environment's. Markdown goes to standard output and progress to standard error.
The exit status is 1 if the model rejects a proved answer, or two answers contradict each other.
"""

import argparse
import os
import platform
import shutil
import sys
from importlib.metadata import version
from pathlib import Path

import checks
import ours
import peers
import report
import workloads
from threadpoolctl import threadpool_limits

from ratherthan import Explainer


def read_options():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument(
        "--data",
        type=Path,
        required=True,
        metavar="DIR",
        help="holds german_credit.csv, adult.csv and spambase.csv, each with the target last",
    )
    rivals = parser.add_mutually_exclusive_group(required=True)
    rivals.add_argument("--peers", metavar="PYTHON", help="the Python that has the peers")
    rivals.add_argument("--ours-only", action="store_true", help="leave the peers out")
    parser.add_argument(
        "--only",
        nargs="+",
        action="extend",
        metavar="TEXT",
        help="keep workloads whose name holds one of these, such as adult, deep or spambase/forest",
    )
    parser.add_argument("--rows", type=int, default=10, help="held-out rows a workload (10)")
    parser.add_argument(
        "--cap", type=float, default=3.0, help="seconds a row for our search and for Veritas (3)"
    )
    options = parser.parse_args()

    if options.rows < 1 or not options.cap > 0:
        parser.error("--rows and --cap must be above 0")
    if options.peers and not shutil.which(options.peers):
        parser.error(f"{options.peers} is not a program")
    filters = options.only or [""]
    for text in filters:
        if not any(text in name for name in workloads.NAMES):
            parser.error(f"no workload matches {text!r}; choose from {', '.join(workloads.NAMES)}")
    options.names = [name for name in workloads.NAMES if any(text in name for text in filters)]
    for name in options.names:
        if not (file := workloads.table_file(options.data, name)).is_file():
            parser.error(f"{file} is missing")
    return options


def conditions(options):
    libraries = ", ".join(f"{name} {version(name)}" for name in ("scikit-learn", "numba"))
    return (
        f"Wall-clock milliseconds on one thread: the median over the first {options.rows} held-out "
        f"rows, unless marked. A capped row was stopped at {options.cap:g} s and counts as that. "
        "Training and each tool's one-off set-up are not timed.\n\n"
        f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores, "
        f"Python {platform.python_version()}, {libraries}."
    )


def main():
    options = read_options()
    lines, faults = {}, []
    for number, name in enumerate(options.names, start=1):
        print(f"[{number}/{len(options.names)}] {name}", file=sys.stderr)
        workload = workloads.load(options.data, name, options.rows)
        explainer = Explainer(workload.model, workload.inputs)
        if explainer.method.name != "trees":
            faults.append(f"{name}: the tree search did not run: {explainer.method.reason}")
        runs = ours.measure(workload, explainer, options.cap)
        if options.peers:
            runs |= peers.measure(workload, explainer.table, options.peers, options.cap)
        faults += checks.faults(workload, runs)
        lines[name] = report.lines_of(workload, runs)

    verdict = "\n".join(f"- FAULT: {fault}" for fault in faults) or (
        "The model confirms every proved smallest change, and the proved sizes agree on every row."
    )
    print(conditions(options), report.tables(lines), verdict, sep="\n\n")
    return 1 if faults else 0


if __name__ == "__main__":
    with threadpool_limits(1):
        sys.exit(main())
