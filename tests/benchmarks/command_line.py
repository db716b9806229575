"""Time each question as a command, from its start to its exit, on a user's own files."""

import json
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import memory
import workloads
from parts import Section
from report import Ratio, megabytes, number, table

WORKLOAD = "german_credit/forest"
ROUNDS = 3
AUDITED = 20
FLOOR = "Floor: load both files, and `predict` one row"
PREDICT = "import joblib, pandas; joblib.load({!r}).predict(pandas.read_csv({!r})[:1])"
GRAPH = "digraph { age -> housing; age -> employed_since; credit_amount -> duration_months }"
EITHER = {"values": [False, True]}
FIRE = {
    "model": {"variables": {"L": EITHER, "M": EITHER, "F": EITHER | {"equation": "L or M"}}},
    "context": {"L": True, "M": True},
    "question": {"kind": "responsibility", "fact": "F"},
}


def measure(options):
    workload = workloads.load(options.data, WORKLOAD, 1 if options.quick else ROUNDS)
    data, model = str(workloads.table_file(options.data, WORKLOAD)), str(workload.model_file)
    labels, runs = workload.model.predict(workload.inputs), {}
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "case.json").write_text(json.dumps(FIRE))
        Path(folder, "causes.dot").write_text(GRAPH)
        for row in workload.rows:
            other_row = (labels != labels[row]).argmax()
            commands = {FLOOR: ["-c", PREDICT.format(model, data)]}
            for name, arguments in _questions(data, model, row, other_row).items():
                commands[name] = ["-m", "ratherthan_dashboard", *map(str, arguments)]
            for name, arguments in commands.items():
                runs.setdefault(name, []).append(_run(arguments, folder))

    floor = statistics.median(seconds for seconds, *_ in runs[FLOOR])
    lines, faults = {}, []
    for name, each in runs.items():
        seconds, peaks, errors = zip(*each, strict=True)
        lines[name] = {
            "Median, s": number(statistics.median(seconds)),
            "Worst, s": number(max(seconds)),
            "÷ floor": Ratio(statistics.median(seconds) / floor),
            "Peak MB": megabytes(max(peaks)),
        }
        faults += [f"{name}: {error}" for error in set(errors) if error]
    method = f"From start to exit, on {WORKLOAD} as files, over {len(workload.rows)} rows."
    return Section(f"{method}\n\n{table(lines, 'Command')}", faults=tuple(faults))


def _questions(data, model, row, other_row):
    files = "--data", data, "--model", model
    asked = *files, "--row", row
    audit = "--sample", AUDITED, "--jobs", 1, "--out", "audit.csv", "--overwrite"
    return {
        "`why`": ["why", *asked],
        "`why --max-changes 1`": ["why", *asked, "--max-changes", 1],
        "`advise`": ["advise", *asked],
        "`compare`": ["compare", *asked, "--other-row", other_row],
        "`query`": ["query", *asked, "--condition", "changed(age)", "--among", "minimum"],
        "`why`, under a graph of 3 arrows": ["why", *asked, "--causes", "causes.dot"],
        "`why`, a score of the example": ["why", "--example", "credit-score", "--row", row],
        "`fairness`": ["fairness", *files, "--column", "foreign_worker", "--favourable", "good"],
        f"`audit`, {AUDITED} rows": ["audit", *files, *audit],
        "`ask`, a small causal model": ["ask", "case.json"],
    }


def _run(arguments, folder):
    """Return Python's seconds and peak memory, and its last words if it failed."""
    log, began, peak = Path(folder, "log"), time.perf_counter(), 0
    with log.open("w") as stream:
        process = subprocess.Popen(
            [sys.executable, *arguments], cwd=folder, stdout=stream, stderr=stream
        )
    while process.poll() is None:
        peak = max(peak, memory.peak(process.pid))
        time.sleep(0.01)
    error = process.returncode and f"exit status {process.returncode}: {log.read_text()[-200:]}"
    return time.perf_counter() - began, peak, error
