"""Time ratherthan beside its peers, and print a report in Markdown. It needs Linux.

    python -m venv PEERS
    PEERS/bin/pip install -r tests/benchmarks/peers-requirements.txt
    python tests/benchmarks/run.py --data DIR --peers PEERS/bin/python --results results.json

peers-requirements.txt says what else they need, and dashboards-requirements.txt is for a second
environment, given as --dashboard-peers.

A step is a workload or another part, as listed in plan.py. Steps that the results file already
holds are kept, so the same command resumes a run; a bare --only just reprints the report. Trained
models are kept in ~/.cache/ratherthan-benchmarks. The exit status is 1 if any answer is wrong or
any step fails.
"""

import argparse
import importlib
import json
import os
import platform
import shutil
import sys
import time
import traceback
from concurrent.futures import ProcessPoolExecutor
from importlib.metadata import version
from multiprocessing import get_context
from pathlib import Path

import plan
import sections
import targets
from parts import Options

STEPS = [*plan.WORKLOADS, *plan.PARTS]
ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
METHOD = """\
{machine}.

Times are wall-clock milliseconds on one thread, as median / 95th percentile, over {rows} held-out
rows a workload. Every tenth row is one of the model's most confident, and the foil is its second
likeliest class. A workload of hard rows takes half as many, from the next rows that need four
changes or more. Models have 100 trees unless named otherwise: forests of depth 8, `deep` of any
depth, and XGBoost of depth 6. The tables kept aside had no part in tuning.

Contenders take turns on each row, and a call of under 10 ms counts as the median of up to five.
Training and set-up are not timed. Our budget and each peer's cap are {budget:g} s a row, and a
capped row counts as that. A peer leaves a workload once it has used its allowance of seconds, or
sooner if it was never the first to a proof. Ratios are of medians, on the rows that both tried.

| Peer | Runs as |
| --- | --- |
| Veritas | A loop over sets of columns by size, on trees pruned to each set. |
| clingo | A program in Bertossi's style, grounded once for each foil. The row is assumed. |
| treecf | Its exact search, with no weight on distance. Two classes only. |
| DiCE | Its random method with the clean-up off, which is its fastest. |
| NICE | Its search for sparsity. |

The first three search the same values as we do. All get the table with its empty cells filled."""


def program(name):
    if not (found := shutil.which(name)):
        raise argparse.ArgumentTypeError(f"{name} is not a program")
    # Not resolved, as a virtual environment's Python is a link that leads out of it.
    return os.path.abspath(found)


def read_arguments(arguments):
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("--data", type=Path, required=True, metavar="DIR", help="holds TABLE.csv, target last")
    add("--peers", type=program, metavar="PYTHON", help="has the peers; without it, none run")
    add("--dashboard-peers", type=program, metavar="PYTHON", help="the same for the browser's")
    add("--results", type=Path, metavar="FILE", help="raw results, in JSON; saved after each step")
    add("--only", nargs="*", metavar="TEXT", help="run anew the steps whose names hold any TEXT")
    add("--rows", type=int, default=50, help="held-out rows a workload (50)")
    add("--budget", type=float, default=2.0, help="seconds a row, for us and for each peer (2)")
    add("--quick", action="store_true", help="only try each step: two rows, and the least sizes")
    given = parser.parse_args(arguments)

    if given.rows < 1 or not given.budget > 0:
        parser.error("--rows and --budget must be above 0")
    for text in given.only or ():
        if not any(text in step for step in STEPS):
            parser.error(f"no step matches {text!r}; choose from {', '.join(STEPS)}")
    texts = [""] if given.only is None else given.only
    given.steps = [step for step in STEPS if any(text in step for text in texts)]
    for step in given.steps:
        file = given.data / f"{step.partition('/')[0]}.csv"
        if step in plan.WORKLOADS and not file.is_file():
            parser.error(f"{file} is missing")

    given.settings = {
        "rows": 2 if given.quick else given.rows,
        "budget": given.budget,
        "quick": given.quick,
        "peers": bool(given.peers),
    }
    given.done = {}
    if given.results and given.results.exists():
        stored = json.loads(given.results.read_text())
        if stored["settings"] != given.settings:
            parser.error(f"{given.results} is of a run with other settings: {stored['settings']}")
        given.done = stored["steps"]
    if given.only is None:
        given.steps = [step for step in STEPS if "seconds" not in given.done.get(step, {})]
    return given


def prepare(steps, options):
    """Train the models and compile the kernels, so that no step's time or memory holds either."""
    import workloads

    from ratherthan_datasets import EXAMPLES

    for name in {*steps, *map(plan.SECOND_MODELS.get, steps)} - {*plan.PARTS, None}:
        workloads.load(options.data, name.removesuffix(plan.HARD_SUFFIX))
    example = EXAMPLES["german-credit"]
    for kind in () if options.quick else ("tree", "logistic"):
        explainer = example.explainer(example.train(kind))
        explainer.why(0)
        explainer.advise(0)
        explainer.compare(0, explainer.nearest(0)[0].row)


def measure(step, options, settings):
    began = time.perf_counter()
    if step in plan.PARTS:
        result = importlib.import_module(step).measure(options)._asdict()
    else:
        import contest

        result = contest.measure(step, options, settings["rows"], settings["budget"])
    return result | {"seconds": time.perf_counter() - began}


def in_own_process(function, *arguments):
    with ProcessPoolExecutor(1, get_context("spawn"), _start_process) as pool:
        return pool.submit(function, *arguments).result()


def _start_process():
    # Standard output is for the report alone.
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    os.environ.update(ONE_THREAD)
    # Or every start would compile the libraries' Python again, which flatters a first run.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)


def report(done, settings):
    finished = {step: done[step] for step in STEPS if "seconds" in done.get(step, {})}
    results = {step: each for step, each in finished.items() if step in plan.WORKLOADS}
    parts = {plan.PARTS[step]: each for step, each in finished.items() if step in plan.PARTS}
    libraries = ", ".join(f"{name} {version(name)}" for name in ("scikit-learn", "numba"))
    machine = (
        f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores, "
        f"Python {platform.python_version()}, {libraries}"
    )
    verdict = "\n".join(f"- FAULT: {fault}" for each in done.values() for fault in each["faults"])
    verdict = verdict or "The model confirms every change of ours, and all proved sizes agree."
    if missing := len(STEPS) - len(finished):
        verdict += f"\n\nThis report lacks {missing} of the {len(STEPS)} steps."
    others = [target for part in parts.values() for target in part["targets"]]
    texts = {
        "Targets": f"{targets.summary(results, settings['budget'], others)}\n\n{verdict}",
        "Method": METHOD.format(machine=machine, **settings),
        **sections.of_workloads(results, settings["budget"]),
        **{heading: part["markdown"].strip() for heading, part in parts.items()},
    }
    return "\n\n".join(f"## {heading}\n\n{text}" for heading, text in texts.items())


def main(arguments=None):
    given = read_arguments(arguments)
    options = Options(given.data.resolve(), given.peers, given.quick, given.dashboard_peers)
    done, began = given.done, time.monotonic()
    if given.steps:
        in_own_process(prepare, given.steps, options)
    for step in given.steps:
        print(f"{(time.monotonic() - began) / 60:4.1f} min: {step}", file=sys.stderr, flush=True)
        try:
            done[step] = in_own_process(measure, step, options, given.settings)
        except (Exception, SystemExit) as error:
            traceback.print_exc()
            done[step] = {"faults": [f"{step} failed: {error!r}"]}
        if given.results:
            # Parts may give numpy's numbers.
            stored = {"settings": given.settings, "steps": done}
            given.results.write_text(json.dumps(stored, default=lambda value: value.item()))
    print(report(done, given.settings))
    return int(any(each["faults"] for each in done.values()))


if __name__ == "__main__":
    sys.exit(main())
