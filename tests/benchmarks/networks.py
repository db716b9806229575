"""Time the search by bounds, as docs/speed.md does. Times are each process's own.

python tests/benchmarks/networks.py FOLDER_OF_CSV_FILES provers [PYTHON_WITH_MARABOUPY]
python tests/benchmarks/networks.py FOLDER_OF_CSV_FILES german_credit/network adult/vote ...
"""

import json
import math
import subprocess
import sys
import tempfile
from contextlib import closing
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import workloads
from sklearn.pipeline import make_pipeline
from timing import timed

from ratherthan import Explainer
from ratherthan.questions.question import Question
from ratherthan.questions.why.contrast_search import ContrastSearch
from ratherthan.search.deadline import Deadline
from ratherthan.search.searcher import Searcher

ROWS, CAP, MOST_TRAINING_ROWS = 10, 5.0, 4000


def load(folder, name, *, numbers_only=False):
    """Return an explainer of a model with two classes, and rows that it was not trained on."""
    inputs = pd.read_csv(workloads.table_file(folder, name), keep_default_na=False, na_values=[""])
    outcomes = inputs.pop(inputs.columns[-1])
    inputs = inputs.select_dtypes("number") if numbers_only else inputs
    order = np.random.default_rng(0).permutation(len(inputs)).tolist()
    seen = order[ROWS:][:MOST_TRAINING_ROWS]
    classifier = workloads.MADE_OF_PARTS[name.partition("/")[2]]
    model = make_pipeline(workloads.encoder(inputs, scaled=True), classifier)
    model.fit(inputs.loc[seen], (outcomes == outcomes.mode()[0])[seen])
    return Explainer(model, inputs), order[:ROWS]


def search_only(explainer, row, max_changes):
    """Return the columns of a smallest change or, with `max_changes`, of every contrast."""
    question = Question.about(explainer, explainer.read_row(row))
    columns = explainer.searched_columns

    def search():
        with closing(Deadline(math.inf)) as deadline:
            # A new object, as the searcher would remember the old one's values.
            fresh = replace(question, row=replace(question.row))
            found = ContrastSearch(fresh.start(deadline), columns, explainer.table, fresh.row)
            if not max_changes:
                return found.smallest().columns
            found.search(max_changes, only_one=False)
            return found.found

    return timed(search, "process_time")


def beside_provers(folder, table, pythons):
    """Give every prover the same 64-32 network on a table's numbers, and the same rows."""
    explainer, rows = load(folder, f"{table}/network", numbers_only=True)
    (scale, network), inputs = explainer.arguments["model"], explainer.inputs
    ends = pd.DataFrame(
        {k: [c.value(0), c.value(c.size - 1)] for k, c in explainer.columns.items()}
    )
    ours = [search_only(explainer, row, 0) for row in rows]
    seconds, sizes = np.array([run.seconds for run in ours]), [len(run.result) for run in ours]
    every = np.median([search_only(explainer, row, 3).seconds for row in rows])
    print(f"{table}: smallest change {1000 * np.median(seconds):.2f} ms, of sizes {sizes}")
    print(f"  every contrast to size 3, with its ranges: {1000 * every:.0f} ms")
    with tempfile.NamedTemporaryFile(suffix=".npz") as file:
        np.savez(
            file.name,
            depth=len(network.coefs_),
            rows=scale.transform(inputs.loc[rows]),
            signs=np.where(explainer.predictions(pd.Index(rows)), -1, 1),
            **dict(zip(("low", "high"), scale.transform(ends), strict=True)),
            **{f"w{depth}": each for depth, each in enumerate(network.coefs_)},
            **{f"b{depth}": each for depth, each in enumerate(network.intercepts_)},
        )
        for name, python in pythons.items():
            script = Path(__file__).parent / "peers" / "network_provers.py"
            output = subprocess.check_output([python, script, name, file.name, str(CAP)], text=True)
            taken, found, proved = zip(*json.loads(output.splitlines()[-1]), strict=True)
            agree = sum(p and a == b for p, a, b in zip(proved, found, sizes, strict=True))
            print(
                f"  {name}: {1000 * np.median(taken):.0f} ms, {sum(proved)} of {len(rows)} proved, "
                f"{agree} of the same size; {np.exp(np.log(taken / seconds).mean()):.0f}x ours"
            )


def beside_opaque(folder, name):
    """Ask `why` and `advise` by bounds, and of the same model from outside."""
    explainer, rows = load(folder, name)
    outside = explainer.searched_by(Searcher(explainer.classifier, explainer.table))
    for each in (explainer, outside):
        whys = [timed(partial(each.why, row), "process_time", 1e-9) for row in rows]
        plans = [timed(partial(each.advise, row), "process_time", 1e-9) for row in rows[:3]]
        median = 1000 * np.median([run.seconds for run in whys])
        efforts = [round(way.effort, 2) for run in plans for way in run.result.contrasts[:1]]
        print(
            f"{name}, {each.method.name}: why {median:.0f} ms, "
            f"{sum(run.result.proved_to >= 3 for run in whys)} of {len(rows)} proved to size 3, "
            f"{sum(run.result.exact for run in whys)} with exact scores, "
            f"{sum(len(run.result.contrasts) for run in whys)} contrasts; "
            f"advice {[round(run.seconds, 1) for run in plans]} s, "
            f"{sum(run.result.exact for run in plans)} of 3 proved, "
            f"efforts {efforts}",
            flush=True,
        )


if __name__ == "__main__":
    folder, *names = sys.argv[1:]
    if names[0] == "provers":
        for table in ("wine_quality", "credit_default"):
            pythons = dict(zip(("highs", "marabou"), [sys.executable, *names[1:]], strict=False))
            beside_provers(Path(folder), table, pythons)
    else:
        for name in names:
            beside_opaque(Path(folder), name)
