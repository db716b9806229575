"""Causes in generated causal models: beside `actualcauses`, at scale, and by the command."""

import gc
import json
import statistics
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import clingo  # noqa: F401, so that no question's time includes importing it
from causal_models import FAMILIES, KEPT_ASIDE, cpu_seconds
from parts import Section, Target
from report import Ratio, milliseconds, table

from ratherthan import CausalModel

PEER_SIZES, PEER_SECONDS = (10, 20, 40, 80, 200, 400), 0.5
TREE_SHAPED = ("random_tree", "layered_tree", "and_tree", "chain")
NEAR_LINEAR, BUDGET, AMPLE = 20, 1.0, 60


def prepared(family, size):
    """A model, its context, and the fact that its last variable is as it is."""
    spec, context = FAMILIES[family](size)
    model = CausalModel.from_dict(spec)
    last, value = model.solve(context).popitem()
    return model, context, f"{last} == {value}"


def once(call, clock=time.process_time):
    gc.collect()
    start = clock()
    result = call()
    return clock() - start, result


def beside_peer(python, sizes, faults):
    """Yield each model that the peer finishes: our first time, our later time, and its time."""
    command = [python, Path(__file__).with_name("causal_peer.py")]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, text=True, **pipes) as peer:
        for family in FAMILIES:
            for size in sizes:
                print(family, size, PEER_SECONDS, file=peer.stdin, flush=True)
                if not (theirs := json.loads(peer.stdout.readline())):
                    break
                model, *question = prepared(family, size)
                first, ours = once(ask := partial(model.actual_causes, *question))
                if sorted(sorted(cause.actual) for cause in ours.answers) != theirs["causes"]:
                    faults.append(f"actualcauses finds other causes in {family} of {size}.")
                yield family, size, first, cpu_seconds(ask), theirs["seconds"]


def peer_part(python, sizes, faults):
    lines, ratios, firsts = {}, [], []
    for family, size, first, later, theirs in beside_peer(python, sizes, faults):
        name = family + " (kept aside)" * (FAMILIES[family] in KEPT_ASIDE)
        cells = lines.setdefault(name, {str(each): "" for each in sizes})
        cells[str(size)] = f"{later * 1000:.2f} ({theirs / later:,.1f}x)"
        ratios.append(theirs / later)
        firsts.append(theirs / first)
    mean, met = statistics.geometric_mean, sum(ratio >= 2 for ratio in ratios)
    text = (
        "CPU milliseconds to every actual cause, by the number of variables, and how many times "
        "as long `actualcauses` takes in its best exact mode. It gets the equations and the fact "
        f"as compiled Python. A cell is empty from where it needs over {PEER_SECONDS} s. Both are "
        "medians of repeated calls on a loaded model. Our first question also prepares the "
        f"equations: by that one, the geometric mean is {mean(firsts):.1f}x.\n\n"
        + table(lines, first="Model")
    )
    figure = f"{met} of {len(ratios)} models; least {min(ratios):.1f}x, mean {mean(ratios):.1f}x"
    return text, Target("Causal models", "2x actualcauses on each", figure, met == len(ratios))


def smallest(model, context, fact, faults):
    """Seconds to a proved smallest cause, and then to one among the inputs."""
    ask = partial(model.actual_causes, context, fact, limit=1, budget=AMPLE)
    seconds, answers = once(lambda: [ask(among=among) for among in (None, model.inputs)])
    if any(answer.out_of_time for answer in answers):
        faults.append(
            f"No smallest cause of {fact} was proved in {len(model.variables)} variables."
        )
    return seconds


def by_command(model, context, fact):
    question = {"kind": "actual_causes", "fact": fact, "limit": 1}
    case = {"model": model.to_dict(), "context": context, "question": question}
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "case.json")).write_text(json.dumps(case))
        command = [sys.executable, "-m", "ratherthan_dashboard", "ask", path]
        return once(partial(subprocess.check_output, command), time.perf_counter)[0]


def scale_part(size, faults):
    lines, growth, longest = {}, [], 0
    for family in (*TREE_SHAPED, "throwers", "vote"):
        small = smallest(*prepared(family, size // 10), faults)
        load, (model, *question) = once(partial(prepared, family, size))
        large = smallest(model, *question, faults)
        scores = partial(model.responsibility, *question, budget=BUDGET)
        longest = max(longest, spent := once(scores, time.perf_counter)[0])
        growth += [large / small] * (family in TREE_SHAPED)
        lines[family] = {
            f"{size // 10:,}": milliseconds(small),
            f"{size:,}": milliseconds(large),
            "Growth": Ratio(large / small),
            "Loading": milliseconds(load),
            "Responsibility": milliseconds(spent),
        }
    commands = [by_command(*prepared("layered_tree", each)) for each in (10, size)]
    text = (
        "CPU milliseconds to a proved smallest cause and then to one among the inputs, on a newly "
        f"loaded model. The last two columns are of the larger: responsibility has {BUDGET:.0f} s, "
        f"and is timed by the clock.\n\n{table(lines, first='Model')}\n\n`ratherthan ask` takes "
        f"{commands[0]:.1f} s from start to end for a smallest cause in a layered tree of 10 "
        f"variables, and {commands[1]:.1f} s in one of {size:,}."
    )
    linear, kept = max(growth) <= NEAR_LINEAR, longest <= 1.1 * BUDGET
    goal = f"near-linear: at most {NEAR_LINEAR}x"
    return text, (
        Target("Causal trees, 10x the variables", goal, f"at worst {max(growth):.0f}x", linear),
        Target("Causal budget", "within 1.1x", f"at worst {longest / BUDGET:.2f}x", kept),
    )


def measure(options):
    faults = []
    text, targets = scale_part(200 if options.quick else 8000, faults)
    if options.peers:
        more, target = peer_part(options.peers, PEER_SIZES[: 1 if options.quick else None], faults)
        text, targets = f"{more}\n\n{text}", (target, *targets)
    return Section(text, targets, tuple(faults))
