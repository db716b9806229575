"""Hand a workload to the peers' own Python, and read back their timings and answers."""

import json
import os
import pickle
import subprocess
import tempfile
from pathlib import Path

from timing import Timed

WORKER = Path(__file__).with_name("peer_worker.py")
ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")


def measure(workload, table, python, cap, names=("dice", "veritas"), clock="perf_counter"):
    """Return each peer's timings by its name, one a row. Results map columns to new values."""
    rows = [workload.warm_up_row, *workload.rows]
    # Plain lists, as the two environments' pandas may store text differently.
    job = {
        "model": workload.model,
        "inputs": workload.filled.to_dict("list"),
        "outcomes": workload.outcomes.tolist(),
        "domains": {column.name: domain_of(column) for column in table.columns},
        "rows": rows,
        "foils": {row: workload.model.classes_.tolist().index(workload.foil(row)) for row in rows},
        "cap": cap,
        "peers": names,
        "clock": clock,
    }
    with tempfile.TemporaryDirectory() as folder:
        job_file, result_file = Path(folder, "job.pickle"), Path(folder, "results.json")
        job_file.write_bytes(pickle.dumps(job))
        worker = subprocess.run(
            [python, WORKER, job_file, result_file],
            env=os.environ | ONE_THREAD,
            capture_output=True,
            text=True,
        )
        if worker.returncode:
            raise SystemExit(f"The peers failed on {workload.name}:\n{worker.stderr[-2000:]}")
        results = json.loads(result_file.read_text())
    return {peer: [Timed(*run) for run in runs] for peer, runs in results.items()}


def domain_of(column):
    """Describe the values that ratherthan may give a column, so that Veritas gets the same."""
    if column.is_numeric:
        return {"least": column.value(0), "decimals": column.decimals, "size": column.size}
    return {"values": column.values}
