"""Start peers on a workload, and ask them about one row at a time."""

import pickle
import subprocess
import tempfile
import time
from contextlib import ExitStack, contextmanager, suppress
from multiprocessing import Pipe
from pathlib import Path

from timing import Attempt

from peers import PEERS, Job, trees

BENCHMARKS = Path(__file__).parent.parent
# How long past its cap a peer may take to stop by itself.
GRACE_SECONDS = 3


class Worker:
    """One peer's process. `gone` says why it answers no more, and `peak` is its memory."""

    def __init__(self, python, name, job_file, cap):
        self.gone, self.peak, self._cap = None, None, cap
        self._log = job_file.with_name(f"{name}.log")
        self._pipe, theirs = Pipe()
        command = [python, "-m", "peers.worker", PEERS[name].module, job_file, str(theirs.fileno())]
        with theirs, self._log.open("w") as log:
            self._process = subprocess.Popen(
                command, cwd=BENCHMARKS, pass_fds=[theirs.fileno()], stdout=log, stderr=log
            )

    def __call__(self, row):
        """Return its attempt, or None if it has failed."""
        self.send(row)
        seconds = self._cap + GRACE_SECONDS
        return self.receive(seconds, f"stopped after {seconds:g} s on one row")

    def send(self, row):
        # `receive` reports a process that has ended.
        with suppress(OSError):
            self._pipe.send(row)

    def receive(self, seconds, if_silent):
        try:
            if self._pipe.poll(seconds):
                attempt, self.peak = self._pipe.recv()
                return attempt
            self.close(if_silent)
            return Attempt(self._cap)
        except (EOFError, OSError):
            self._process.wait()
            last_words = self._log.read_text().strip().rpartition("\n")[2]
            self.close(f"failed: {last_words[:200]}")
            return None

    def close(self, reason=None):
        self.gone = self.gone or reason
        self._process.kill()
        self._process.wait()
        self._pipe.close()


def job_of(workload, table, foils, cap, *, with_trees):
    classes = workload.model.classes_.tolist()
    return Job(
        workload.model_file,
        workload.filled.to_dict("list"),
        workload.outcomes.tolist(),
        {row: classes.index(foil) for row, foil in foils.items()},
        trees.read(workload.model, table) if with_trees else None,
        cap,
    )


@contextmanager
def started(python, names, job, warm_up_row):
    """Give a `Worker` for each name. They set up side by side, and then lie idle until asked."""
    with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:
        job_file, workers = Path(folder, "job.pickle"), {}
        job_file.write_bytes(pickle.dumps(job))
        for name in names:
            workers[name] = worker = Worker(python, name, job_file, job.cap)
            stack.callback(worker.close)
            worker.send(warm_up_row)
        began = time.monotonic()
        for limit, name in sorted((PEERS[name].seconds_to_start, name) for name in names):
            left = max(began + limit - time.monotonic(), 0)
            workers[name].receive(left, f"not ready in {limit} s")
        yield workers
