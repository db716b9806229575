"""Time `advise` beside `why`, in CPU seconds: `python tests/benchmarks/advice.py DATA_FOLDER`."""

import statistics
import sys
from functools import partial
from pathlib import Path

import workloads
from timing import timed

from ratherthan import Explainer

ROWS = 10


def main(folder, names):
    print("| Workload | `why`, ms | One plan | Three plans | Slowest | Proved cheapest |")
    print("|---|---|---|---|---|---|")
    for name in names:
        workload = workloads.load(folder, name, ROWS)
        explainer = Explainer(workload.model, workload.inputs)
        explainer.advise(workload.warm_up_row, plans=1)
        calls = explainer.why, partial(explainer.advise, plans=1), explainer.advise
        runs = [
            [timed(partial(call, row), "process_time") for row in workload.rows] for call in calls
        ]
        seconds = [statistics.median(run.seconds for run in each) for each in runs]
        seconds.append(max(run.seconds for run in runs[-1]))
        proved = sum(run.result.exact for run in runs[-1])
        times = " | ".join(f"{each * 1000:.0f}" for each in seconds)
        print(f"| {name} | {times} | {proved} of {ROWS} |", flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:] or workloads.NAMES)
