"""Share rows out, in this process or among workers, and yield their results as they come."""

import logging
import math
import threading
import time
from collections import deque
from collections.abc import Generator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import ExitStack
from itertools import islice

from ratherthan.audit.row_results import RowResult, RowSolver
from ratherthan.audit.workers import WorkerPool, cluster_workers, local_workers, own_thread
from ratherthan.errors import RatherThanError

Batches = Generator[dict[int, RowResult]]

# A batch ends after this long, however many of its rows are left, so slow rows hold up no others.
BATCH_SECONDS = 0.5
BATCH_ROWS = 500
# Roughly what a worker takes to import the engine and read the model.
START_SECONDS = 4.0
# No row is much quicker, so a long audit need not be timed before its workers start.
QUICKEST_ROW_SECONDS = 0.001


def on_this_computer(solver: RowSolver, queue: deque[int], cores: int) -> Batches:
    """Solve rows here, and start workers once enough work is in sight to pay for them."""
    workers = cores if len(queue) * QUICKEST_ROW_SECONDS >= cores * START_SECONDS else 0
    if workers < 2:
        yield _solve_here(solver, queue)  # the first rows load kernels, so their pace would mislead
    began, total = time.monotonic(), len(queue)
    while queue and workers < 2:
        yield _solve_here(solver, queue)
        seconds_left = (time.monotonic() - began) / (total - len(queue)) * len(queue)
        workers = min(cores, len(queue), int(seconds_left / START_SECONDS))
    if not queue:
        return
    # This process is one of the workers, unless it serves pages too, or the search is all calls to
    # a model whose own threads would fight the others.
    takes_part = (
        threading.current_thread() is threading.main_thread()
        and not solver.explainer.searcher.asks_the_model
    )
    try:
        with ExitStack() as held:
            pools = [
                held.enter_context(local_workers(solver, workers - 1 if takes_part else workers))
            ]
            ready = pools[0].submit([], 0)
            while queue and not ready.done():
                yield _solve_here(solver, queue)
            if takes_part:
                pools.append(held.enter_context(own_thread(solver)))
            yield from _share_out(pools, queue)
    except RatherThanError as error:
        logging.getLogger(__name__).warning("%s The audit goes on in one process.", error)
    while queue:
        yield _solve_here(solver, queue)


def on_a_cluster(solver: RowSolver, queue: deque[int], address: str) -> Batches:
    """Solve every row on a Dask cluster, which hands a lost worker's rows to the others."""
    with cluster_workers(solver, address) as pool:
        yield from _share_out([pool], queue)


def _solve_here(solver: RowSolver, queue: deque[int]) -> dict[int, RowResult]:
    lines = solver.solve(list(islice(queue, BATCH_ROWS)), BATCH_SECONDS)
    for _ in lines:
        queue.popleft()
    return lines


def _share_out(pools: Sequence[WorkerPool], queue: deque[int]) -> Batches:
    """Keep two batches out for each worker. Rows that come back unsolved rejoin the queue."""
    running: dict[Future[dict[int, RowResult]], tuple[WorkerPool, list[int]]] = {}
    while queue or running:
        lines: dict[int, RowResult] = {}
        try:
            capacities = {pool: 2 * max(pool.size(), 1) for pool in pools}
            for pool, capacity in capacities.items():
                while queue and sum(busy is pool for busy, _ in running.values()) < capacity:
                    share = math.ceil(len(queue) / sum(capacities.values()))
                    places = list(islice(queue, min(BATCH_ROWS, share)))
                    running[pool.submit(places, BATCH_SECONDS)] = pool, places
                    for _ in places:
                        queue.popleft()
            done = wait(running, BATCH_SECONDS, FIRST_COMPLETED).done
            for future in done:
                lines |= future.result()
        except Exception as error:  # a pool or a cluster passes on whatever its processes raise
            queue.extend(place for _, places in running.values() for place in places)
            cause = f"{type(error).__name__}: {str(error).strip().partition(chr(10))[0]}"
            raise RatherThanError(f"The workers failed with {cause.rstrip('.')}.") from error
        for future in done:
            queue.extendleft(
                place for place in reversed(running.pop(future)[1]) if place not in lines
            )
        yield lines
