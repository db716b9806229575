"""Have other processes compile kernels into the cache. `preparing` is what they run."""

import atexit
import subprocess
import sys
from functools import cache

# By search, the job that begins at the end of its kernels while this process begins at the start.
FROM_THE_END = {"trees": "trees, from the end"}


def core_count() -> int:
    """Count the cores that this process may use."""
    from joblib import cpu_count

    return int(cpu_count())


def start(*jobs: str) -> "subprocess.Popen[str]":
    """Start a process that does these jobs in turn."""
    # -P keeps the user's own files in the working folder from being imported.
    command = [sys.executable, "-P", "-m", "ratherthan.preparing", *jobs]
    return subprocess.Popen(command, stdin=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)


@cache
def start_beside(*jobs: str) -> None:
    """Start jobs once, if there is a core for them. Nothing waits for them, or needs them."""
    if core_count() > 1:
        atexit.register(start(*jobs).kill)


def share(search: str) -> None:
    """Share the compiling of a search with a second core."""
    if search in FROM_THE_END:
        start_beside(FROM_THE_END[search])
