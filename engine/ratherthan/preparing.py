"""Compile the kernels ahead of any question, in several processes.

numba compiles one kernel at a time in a process, and caches it on disk for all the others. Each
*job* asks a tiny model the questions that reach one group of kernels.
"""

import math
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import ExitStack, closing
from typing import Any

from ratherthan.errors import RatherThanError
from ratherthan.search import other_cores

# By title, a kind of model and a question. The slowest come first, so that the cores end together.
JOBS = {
    "trees": ("trees", "why"),
    "trees under a causal graph": ("trees", "graph"),
    "models made of parts": ("bounds", "all"),
    "advice from trees": ("trees", "advice"),
    "additive models": ("additive", "all"),
}
HALVES = {other_cores.FROM_THE_END["trees"]: ("trees", "from the end")}
# What follows the first of all searches on the dashboard's opening screen.
AFTER_TREES = ("trees under a causal graph", "advice from trees")


def prepare() -> Iterator[str]:
    """Compile every search that is not yet in the cache, on all cores.

    Yields
    ------
    str
        The title of each search, once it is ready.

    Raises
    ------
    RatherThanError
        If one cannot be compiled.
    """
    with ThreadPoolExecutor(other_cores.core_count()) as pool, ExitStack() as running:
        running.callback(pool.shutdown, wait=False, cancel_futures=True)

        def finish(title: str) -> str:
            process = other_cores.start(title)
            running.callback(process.kill)
            complaint = process.communicate()[1].strip().rpartition("\n")[2]
            if process.returncode:
                raise RatherThanError(f"The search for {title} did not compile: {complaint}")
            return title

        for done in as_completed([pool.submit(finish, title) for title in JOBS]):
            yield done.result()


def prepare_beside_trees() -> None:
    """While this process compiles the search for trees, have another core do what comes next."""
    other_cores.start_beside(*AFTER_TREES)


def _tiny_model(kind: str) -> tuple[Any, Any]:
    import numpy as np
    import pandas as pd
    from sklearn.ensemble import RandomForestClassifier
    from sklearn.linear_model import LogisticRegression
    from sklearn.neural_network import MLPClassifier

    table = pd.DataFrame(np.random.default_rng(0).integers(9, size=(80, 5)), columns=list("abcde"))
    table["b"] += table["a"]
    models = {
        "trees": RandomForestClassifier(5, random_state=0),
        "additive": LogisticRegression(),
        "bounds": MLPClassifier(3, solver="lbfgs", random_state=0),
    }
    return models[kind].fit(table, table.sum(axis=1) > 24), table


def _run(kind: str, question: str) -> None:
    from ratherthan.explainer import Explainer
    from ratherthan.rules import Rules
    from ratherthan.search.choose import choose_searcher
    from ratherthan.search.compiled import CompiledSearcher
    from ratherthan.search.deadline import Deadline

    # Loading in the usual way would first compile all that `why` needs, which is another job.
    plain = Explainer(*_tiny_model(kind), opaque=True)
    flowing = plain.with_rules(Rules(causes={"b": ["a"]}))
    plain, flowing = (
        each.searched_by(choose_searcher(each.classifier, each.table, each.table_labels))
        for each in (plain, flowing)
    )
    if question in ("why", "all"):
        plain.searcher.warm_up(for_links=True)
        plain.compare(0, 1)
    if question == "from the end":
        assert isinstance(plain.searcher, CompiledSearcher)
        with closing(Deadline(math.inf)) as deadline:
            for step in reversed(plain.searcher.warm_up_steps(deadline, for_links=False)):
                step()
    if question in ("graph", "all"):
        flowing.searcher.warm_up_graph(flowing.rulebook)
    if question in ("advice", "all"):
        plain.advise(0)


if __name__ == "__main__":
    other_cores.FROM_THE_END.clear()  # the process that started this one shares out the work
    for job in sys.argv[1:]:
        _run(*(JOBS | HALVES)[job])
