"""Ctrl+C stops a search that Python itself cannot interrupt."""

import math
import os
import signal
import socket
import sys
import time
from contextlib import closing

import numba
import pytest

from ratherthan.search.deadline import Deadline, is_raised

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="it cannot send itself Ctrl+C")


def test_ctrl_c_ends_a_kernel_that_would_run_on():
    @numba.njit("void(uint8[::1])", nogil=True)
    def wait_for(flag):
        while not is_raised(flag):
            pass

    # Sent from outside, while the kernel runs.
    sender = f"import os, time; time.sleep(0.2); os.kill({os.getpid()}, {signal.SIGINT.value})"
    with closing(Deadline(time.monotonic() + 30)) as deadline:
        child = os.spawnv(os.P_NOWAIT, sys.executable, [sys.executable, "-c", sender])
        with pytest.raises(KeyboardInterrupt):
            wait_for(deadline.flag)
        assert deadline.remaining() > 0
    os.waitpid(child, 0)


def test_the_wake_up_socket_is_given_back():
    with closing(Deadline(math.inf)), closing(Deadline(math.inf)) as inner:
        inner.postpone(math.inf)
    assert signal.set_wakeup_fd(-1) == -1


def test_an_event_loops_wake_up_socket_is_left_alone():
    reader, writer = socket.socketpair()
    with reader, writer:
        writer.setblocking(False)
        signal.set_wakeup_fd(writer.fileno())
        Deadline(math.inf).close()
        assert signal.set_wakeup_fd(-1) == writer.fileno()
