"""Time `ratherthan audit` on the Adult example, from the command to the written file."""

import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import joblib
import pandas as pd
import psutil
from parts import Section, Target
from report import table

from ratherthan_datasets import EXAMPLES

ADULT = EXAMPLES["adult"]
# Models, rows and cores. The first three are compared for the targets.
RUNS = (
    ("tree", 3256, 1),
    ("tree", 32_561, 1),
    ("tree", 32_561, 2),
    ("forest", 4000, 1),
    ("forest", 4000, 2),
)
SPEED_UP, LINEAR, FLAT = 1.7, 1.15, 1.15
METHOD = (
    "`ratherthan audit` on the first rows of Adult with no rules, by the clock, from the command "
    "to the written file. *Start* is the part of that before the first row, which no second core "
    "shares. Equal rows are solved once. Memory is the peak resident size of the command's own "
    "process, and of it and its workers together."
)


class Run(NamedTuple):
    seconds: float
    start: float
    own_mb: float
    all_mb: float
    distinct: int
    lines: pd.DataFrame

    @property
    def pace(self):
        return (self.seconds - self.start) / self.distinct


def resident(process):
    with suppress(psutil.NoSuchProcess):
        return process.memory_info().rss / 1e6
    return 0


def audit(folder, model, data, cores):
    data.to_parquet(folder / "table.parquet")
    files = ["--data", "table.parquet", "--model", f"{model}.joblib", "--out", "audit.parquet"]
    command = [sys.executable, "-m", "ratherthan_dashboard", "audit", *files, "--overwrite"]
    began, start, own, together = time.perf_counter(), 0, 0, 0
    process = psutil.Popen([*command, f"--jobs={cores}"], cwd=folder, stdout=subprocess.DEVNULL)
    while process.poll() is None:
        with suppress(psutil.NoSuchProcess):
            own = max(own, resident(process))
            together = max(together, sum(map(resident, [process, *process.children()])))
        if not start and (folder / "audit.parquet.partial").exists():
            start = time.perf_counter() - began
        time.sleep(0.2)
    seconds = time.perf_counter() - began
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command)
    lines = pd.read_parquet(folder / "audit.parquet")
    return Run(seconds, start, own, together, len(data.drop_duplicates()), lines)


def targets(small, large, shared):
    speed_up, slower = large.seconds / shared.seconds, large.pace / small.pace
    growth = large.own_mb / small.own_mb
    return (
        Target("Audit on 2 cores", "1.7x one core", f"{speed_up:.2f}x", speed_up >= SPEED_UP),
        Target("Audit, 10x the rows", "linear time", f"{slower:.2f}x a row", slower <= LINEAR),
        Target("Audit, 10x the rows", "flat memory", f"{growth:.2f}x", growth <= FLAT),
    )


def measure(options):
    data, runs, lines, faults = ADULT.table().drop(columns=ADULT.target), {}, {}, []
    with tempfile.TemporaryDirectory() as name:
        for model, count, cores in RUNS[: 3 if options.quick else None]:
            if not (file := Path(name, f"{model}.joblib")).exists():
                joblib.dump(ADULT.train(model).model, file)
            rows = data.head(count // 100 if options.quick else count)
            run = runs[model, count, cores] = audit(Path(name), model, rows, cores)
            alone = runs[model, count, 1]
            if not run.lines.equals(alone.lines) or run.lines["error"].count():
                faults.append(f"The {model}'s audit on {cores} cores has wrong or failed rows.")
            lines[f"{model}, {len(rows):,} rows, {cores} core{'s' * (cores > 1)}"] = {
                "Proved": f"{run.lines['exact'].mean():.0%}",
                "Seconds": f"{run.seconds:.1f}",
                "Start": f"{run.start:.1f}",
                "Rows/s": f"{len(rows) / run.seconds:,.0f}",
                "Speed-up": f"{alone.seconds / run.seconds:.2f}x",
                "After the start": f"{alone.pace / run.pace:.2f}x",
                "Own MB": f"{run.own_mb:.0f}",
                "All MB": f"{run.all_mb:.0f}",
            }
    markdown = f"{METHOD}\n\n{table(lines, first='Audit')}"
    return Section(markdown, targets(*[*runs.values()][:3]), tuple(faults))
