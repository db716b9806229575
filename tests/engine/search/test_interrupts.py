"""Ctrl+C stops a search that Python itself cannot interrupt.

Signals belong to a whole process, so each test has one of its own.
"""

import signal
import subprocess
import sys
import time

import pytest

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="it cannot send Ctrl+C")

# A shell starts background jobs with Ctrl+C ignored, so the handler is set as in a terminal.
OPENING = """
import math, signal, socket, time
from contextlib import closing
from ratherthan.search.deadline import Deadline, is_raised

signal.signal(signal.SIGINT, signal.default_int_handler)
"""
RUNS_ON = """
import numba

@numba.njit("uint8[::1](uint8[::1])", nogil=True)
def wait_for(flag):
    while not is_raised(flag):
        pass
    return flag.copy()

ends_at = time.monotonic() + 30
try:
    with closing(Deadline(ends_at)) as deadline:
        print("running", flush=True)
        wait_for(deadline.flag)
        time.sleep(30)
except KeyboardInterrupt:
    print("before the deadline" if time.monotonic() < ends_at else "too late")
"""
GIVES_BACK = """
with closing(Deadline(math.inf)), closing(Deadline(math.inf)) as inner:
    inner.postpone(math.inf)
print(signal.set_wakeup_fd(-1))

reader, event_loops = socket.socketpair()
event_loops.setblocking(False)
signal.set_wakeup_fd(event_loops.fileno())
Deadline(math.inf).close()
print(signal.set_wakeup_fd(-1) == event_loops.fileno())
"""


def started(program):
    command = [sys.executable, "-c", OPENING + program]
    return subprocess.Popen(command, stdout=subprocess.PIPE, text=True)


def test_ctrl_c_ends_a_kernel_that_would_run_on():
    with started(RUNS_ON) as process:
        assert process.stdout.readline() == "running\n"
        time.sleep(0.2)
        process.send_signal(signal.SIGINT)
        assert process.stdout.read() == "before the deadline\n"
    assert process.returncode == 0


def test_the_wake_up_socket_is_given_back_and_an_event_loops_is_left_alone():
    with started(GIVES_BACK) as process:
        assert process.stdout.read().split() == ["-1", "True"]
