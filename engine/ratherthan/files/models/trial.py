"""Load and check a model in another process first, where a crash or a hang costs nothing."""

import json
import os
import subprocess
import sys

from ratherthan.errors import ModelError
from ratherthan.files.models import limits
from ratherthan.files.models.checks import damaged
from ratherthan.files.models.formats import Format
from ratherthan.files.models.roles import Role

PASSED = b"passed"
REFUSED = b"refused: "


def run(kind: Format, content: bytes, role: Role = Role.MODEL) -> bytes:
    """Return what `worker.examine` does, if it finishes within the limits."""
    worker = [sys.executable, "-P", "-m", "ratherthan.files.models.worker"]
    environment = {
        **os.environ,
        "PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path)),
        # Each thread's stack and buffers would count against the memory limit.
        "OMP_NUM_THREADS": "1",
        "OPENBLAS_NUM_THREADS": "1",
    }
    try:
        finished = subprocess.run(
            [*worker, kind.name, role, str(limits.TRIAL_BYTES)],
            input=content,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=environment,
            timeout=limits.TRIAL_SECONDS,
        )
    except subprocess.TimeoutExpired:
        raise ModelError(
            f"The model did not load and predict within {limits.TRIAL_SECONDS:g} seconds. "
            "It is damaged or too large."
        ) from None
    if finished.stdout.startswith(REFUSED):
        cause, command = json.loads(finished.stdout.removeprefix(REFUSED))
        raise ModelError(cause, command=command)
    if not finished.stdout.startswith(PASSED) or finished.returncode:
        raise damaged(f"it crashed the {kind.name} reader (status {finished.returncode})")
    return finished.stdout.removeprefix(PASSED)
