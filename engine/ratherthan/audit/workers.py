"""Other processes that solve rows: this computer's, through joblib, or a Dask cluster's.

Each worker is sent the model and the table once. After that only row numbers and lines travel.
"""

from __future__ import annotations

import gc
import os
import pickle
import signal
import sys
import threading
import time
import uuid
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass, fields
from functools import partial
from itertools import chain
from multiprocessing import resource_tracker
from typing import Any

from ratherthan.audit.row_results import RowResult, RowSolver
from ratherthan.errors import ModelError, RatherThanError
from ratherthan.search.cancelling import CancelToken

CLUSTER_WAIT_SECONDS = 20
# The processes fill the cores, so a model's own threads would only fight them.
ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")

# In a worker: each running audit's parcel, until its first rows make a solver of it.
_held: dict[str, bytes | RowSolver] = {}
_unpacking = threading.Lock()


@dataclass(frozen=True, slots=True)
class WorkerPool:
    """Workers that hold one solver.

    `submit` has one of them do `Solver.solve`, and `size` counts the rows that they solve at once.
    """

    submit: Callable[[Sequence[int], float], Future[dict[int, RowResult]]]
    size: Callable[[], int]


@contextmanager
def own_thread(solver: RowSolver) -> Iterator[WorkerPool]:
    """Solve in a thread of this process, so that a slow row here keeps no other pool waiting."""
    token, pool = CancelToken(), ThreadPoolExecutor(1)
    try:
        yield WorkerPool(
            lambda *job: pool.submit(token.run, partial(solver.solve, *job)), lambda: 1
        )
    finally:
        token.cancel()
        pool.shutdown(cancel_futures=True)


@contextmanager
def local_workers(solver: RowSolver, count: int) -> Iterator[WorkerPool]:
    """Start processes on this computer, and kill them on leaving.

    The pool is the audit's own. `joblib.Parallel` shares one between all callers, so cancelling
    one visitor's audit would end another's.
    """
    from joblib.externals.loky import ProcessPoolExecutor

    key = uuid.uuid4().hex
    # Wrapped once more, so that the workers import the engine side by side, and not one by one
    # while this process waits for each to finish reading.
    settle = pickle.dumps(_Call(_settle, (key, _pack(solver), os.getpid())))
    pool = ProcessPoolExecutor(count, initializer=pickle.loads, initargs=(settle,), env=ONE_THREAD)
    try:
        # Ctrl+C reaches no other thread. Here it could leave a process that the pool never kills.
        with ThreadPoolExecutor(1) as starter:
            starter.submit(_start, pool)
        yield WorkerPool(partial(pool.submit, _solve, key), lambda: count)
    finally:
        pool.shutdown(kill_workers=True)


@contextmanager
def cluster_workers(solver: RowSolver, address: str) -> Iterator[WorkerPool]:
    """Lend the solver to a Dask cluster's workers, also to those that join later.

    Raises
    ------
    RatherThanError
        If Dask is not installed, or the cluster cannot be reached or has no worker.
    """
    try:
        from distributed import Client, WorkerPlugin
    except ImportError:
        raise RatherThanError(
            "A cluster needs Dask; run:", command="pip install 'ratherthan[dask]'"
        ) from None

    key, parcel = f"ratherthan-{uuid.uuid4().hex}", _pack(solver)

    class Delivery(WorkerPlugin):
        def setup(self, worker: object) -> None:
            _hold(key, parcel)

        def teardown(self, worker: object) -> None:
            _drop(key)

    try:
        client: Any = Client(address, set_as_default=False, timeout=CLUSTER_WAIT_SECONDS)  # type: ignore[no-untyped-call]
    except (OSError, ValueError) as error:
        raise RatherThanError(f"No Dask scheduler answers at {address!r}: {error}") from None
    with client:
        try:
            client.wait_for_workers(1, timeout=CLUSTER_WAIT_SECONDS)
            client.register_plugin(Delivery(), name=key)
        except TimeoutError:
            raise RatherThanError(f"The Dask cluster at {address!r} has no workers.") from None
        except Exception as error:  # the cluster passes on whatever its own processes raise
            raise RatherThanError(
                f"The Dask cluster could not take the model. Its scheduler and workers need this "
                f"version of ratherthan. {type(error).__name__}: {error}"
            ) from error
        try:
            submit = partial(client.get_executor(pure=False).submit, _solve, key)
            yield WorkerPool(submit, lambda: sum(client.nthreads().values()))
        finally:
            with suppress(Exception):  # the scheduler may be gone
                client.unregister_worker_plugin(key)


def _start(pool: Executor) -> None:
    """Start a pool's processes. They inherit this thread's deafness, and so ignore Ctrl+C."""
    if sys.platform != "win32":
        resource_tracker.ensure_running()  # on starting, it would lift the mask
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    pool.submit(int)


def _pack(solver: RowSolver) -> bytes:
    # Unlike pickle, this copies the functions and classes of a script or notebook.
    import cloudpickle  # type: ignore[import-untyped]

    explainer, *settings, new_rows = (getattr(solver, field.name) for field in fields(solver))
    arguments = explainer.arguments
    settings.append(None if new_rows is None else solver.inputs)
    # Columns on which no answer depends stay here, but for their names, which rules may use.
    read = [*solver.inputs, *explainer.rules.orders, *chain(*explainer.one_hot.values())]
    data = arguments["data"]
    arguments["data"] = data.loc[:, data.columns.isin(read)].reindex(columns=data.columns)
    try:
        return bytes(cloudpickle.dumps((type(explainer), arguments, settings)))
    except Exception as error:  # an object may refuse in any way it likes
        raise ModelError(f"The model cannot be copied to other processes: {error}.") from error


@dataclass(frozen=True, slots=True)
class _Call:
    """Calls a function where it is unpickled."""

    function: Callable[..., None]
    arguments: tuple[Any, ...]

    def __reduce__(self) -> tuple[Any, ...]:
        return self.function, self.arguments


def _settle(key: str, parcel: bytes, parent: int) -> None:
    """Ready a local worker. It ends if its parent is killed."""

    def follow_parent() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    threading.Thread(target=follow_parent, daemon=True).start()
    gc.freeze()  # or else each full collection would walk all the libraries' objects
    _hold(key, parcel)


def _hold(key: str, parcel: bytes) -> None:
    _held[key] = parcel


def _drop(key: str) -> None:
    _held.pop(key, None)


def _solve(key: str, places: Sequence[int], seconds: float) -> dict[int, RowResult]:
    with _unpacking:
        if isinstance(solver := _held[key], bytes):
            kind, arguments, settings = pickle.loads(solver)
            solver = _held[key] = RowSolver(kind(**arguments), *settings)
    return solver.solve(places, seconds)
