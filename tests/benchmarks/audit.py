"""Time `ratherthan audit` on the Adult example, from the command to the written file.

    python tests/benchmarks/audit.py --rows 32561 325610 --jobs 1 2

Beyond Adult's own rows, each further copy has its ages and hours shuffled, as equal rows would be
solved only once. Memory is the peak of the resident sets, sampled ten times a second.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import joblib
import numpy as np
import pandas as pd
import psutil

from ratherthan.search.warm_up import warm_up
from ratherthan_datasets import EXAMPLES

ADULT = EXAMPLES["adult"]


def table(rows):
    real, random = ADULT.table(), np.random.default_rng(0)
    copies = [real]
    while len(copies) * len(real) < rows:
        copies.append(real.assign(**{c: random.permutation(real[c]) for c in ("age", "hours")}))
    return pd.concat(copies, ignore_index=True).head(rows)


def resident(process):
    with suppress(psutil.NoSuchProcess):
        return process.memory_info().rss / 1e6
    return 0


def measure(folder, jobs):
    """Return the seconds, and the peak megabytes of the command's own process and of them all."""
    files = ["--data", "table.parquet", "--model", "model.joblib", "--out", "audit.parquet"]
    command = [sys.executable, "-m", "ratherthan_dashboard", "audit", *files, "--overwrite"]
    one_thread = os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    began, own, together = time.perf_counter(), 0, 0
    process = psutil.Popen(
        [*command, "--jobs", str(jobs)], cwd=folder, env=one_thread, stdout=subprocess.DEVNULL
    )
    while process.poll() is None:
        with suppress(psutil.NoSuchProcess):
            own = max(own, resident(process))
            together = max(together, sum(map(resident, [process, *process.children()])))
        time.sleep(0.1)
    if process.returncode:
        sys.exit(process.returncode)
    return time.perf_counter() - began, own, together


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--model", choices=ADULT.models, default="forest")
    parser.add_argument("--rows", type=int, nargs="+", default=[32_561])
    parser.add_argument("--jobs", type=int, nargs="+", default=[1, 2])
    options = parser.parse_args()
    warm_up(lambda *_: None)

    print("| Rows | Distinct | Proved | Cores | Seconds | Rows/s | Speed-up | Main MB | All MB |")
    print("|---:" * 9 + "|")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        joblib.dump(ADULT.train(options.model).model, folder / "model.joblib")
        for rows in options.rows:
            data, first = table(rows).drop(columns=ADULT.target), None
            data.to_parquet(folder / "table.parquet")
            for jobs in options.jobs:
                seconds, own, together = measure(folder, jobs)
                first = first or seconds
                proved = pd.read_parquet(folder / "audit.parquet", columns=["exact"])["exact"].sum()
                counts = f"{rows:,} | {len(data.drop_duplicates()):,} | {proved:,} | {jobs}"
                speed = f"{seconds:.1f} | {rows / seconds:.0f} | {first / seconds:.2f}"
                print(f"| {counts} | {speed} | {own:.0f} | {together:.0f} |", flush=True)


if __name__ == "__main__":
    main()
