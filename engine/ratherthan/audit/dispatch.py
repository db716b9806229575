"""Deal rows out, in this process or to a crew, and yield their lines as they come back."""

import logging
import math
import time
from collections import deque
from collections.abc import Generator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from itertools import islice

from ratherthan.audit.crews import Crew, cluster_crew, local_crew
from ratherthan.audit.lines import Line, Solver
from ratherthan.errors import RatherThanError

Batches = Generator[dict[int, Line]]

# A batch ends after this long, however many of its rows are left, so slow rows hold up no others.
BATCH_SECONDS = 0.5
BATCH_ROWS = 200
# Roughly what a worker takes to import the engine and read the model.
START_SECONDS = 4.0


def on_this_computer(solver: Solver, queue: deque[int], cores: int) -> Batches:
    """Solve rows here, and start workers once enough work is in sight to pay for them."""
    yield _solve_here(solver, queue)  # the first rows load kernels, so their pace would mislead
    began, total = time.monotonic(), len(queue)
    workers = 0
    while queue and workers < 2:
        yield _solve_here(solver, queue)
        seconds_left = (time.monotonic() - began) / (total - len(queue)) * len(queue)
        workers = min(cores, len(queue), int(seconds_left / START_SECONDS))
    if not queue:
        return
    try:
        with local_crew(solver, workers) as crew:
            ready = crew.submit([], 0)
            while queue and not ready.done():
                yield _solve_here(solver, queue)
            yield from _deal(crew, queue)
    except RatherThanError as error:
        logging.getLogger(__name__).warning("%s The audit goes on in one process.", error)
    while queue:
        yield _solve_here(solver, queue)


def on_a_cluster(solver: Solver, queue: deque[int], address: str) -> Batches:
    """Solve every row on a Dask cluster, which hands a lost worker's rows to the others."""
    with cluster_crew(solver, address) as crew:
        yield from _deal(crew, queue)


def _solve_here(solver: Solver, queue: deque[int]) -> dict[int, Line]:
    lines = solver.solve(list(islice(queue, BATCH_ROWS)), BATCH_SECONDS)
    for _ in lines:
        queue.popleft()
    return lines


def _deal(crew: Crew, queue: deque[int]) -> Batches:
    """Keep two batches out for each worker. Rows that come back unsolved rejoin the queue."""
    out: dict[Future[dict[int, Line]], list[int]] = {}
    while queue or out:
        lines: dict[int, Line] = {}
        try:
            room = 2 * max(crew.size(), 1)
            while queue and len(out) < room:
                places = list(islice(queue, min(BATCH_ROWS, math.ceil(len(queue) / room))))
                out[crew.submit(places, BATCH_SECONDS)] = places
                for _ in places:
                    queue.popleft()
            done = wait(out, BATCH_SECONDS, FIRST_COMPLETED).done
            for future in done:
                lines |= future.result()
        except Exception as error:  # a pool or a cluster passes on whatever its processes raise
            queue.extend(place for places in out.values() for place in places)
            cause = f"{type(error).__name__}: {str(error).strip().partition(chr(10))[0]}"
            raise RatherThanError(f"The workers failed with {cause.rstrip('.')}.") from error
        for future in done:
            queue.extendleft(place for place in reversed(out.pop(future)) if place not in lines)
        yield lines
