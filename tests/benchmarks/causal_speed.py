"""Time causes in generated causal models, alone and against `actualcauses`. CPU time, one thread.

python tests/benchmarks/causal_speed.py scale
python tests/benchmarks/causal_speed.py peer PEERS_PYTHON
"""

import json
import statistics
import subprocess
import sys
from functools import partial
from pathlib import Path

from causal_models import FAMILIES
from timing import timed

from ratherthan import CausalModel

SIZES = (10, 80, 800, 8000)
PEER_SIZES = (10, 20, 40, 80, 200, 800)
PEER_SECONDS = 2
AMPLE = 60


def prepared(family, size):
    """The model's load time, and the question of why its last variable is as it is."""
    spec, context = FAMILIES[family](size)
    seconds, model, _ = timed(partial(CausalModel.from_dict, spec), "process_time")
    last, value = model.solve(context).popitem()
    return seconds, model, partial(model.actual_causes, context, f"{last} == {value}", budget=AMPLE)


def scale():
    print("| Family | Variables | Load ms | A smallest cause ms | Among the inputs ms (size) |")
    for family in FAMILIES:
        for size in SIZES:
            load, model, causes = prepared(family, size)
            cells = []
            for among in (None, model.inputs):
                seconds, found, _ = timed(partial(causes, among=among, limit=1), "process_time")
                smallest = len(found.answers[0].actual) if found.answers else 0
                is_proved = found.exact or found.proved_to + 1 == smallest
                cells.append(
                    f"{seconds * 1000:.1f} ({smallest}{'' if is_proved else ', unproved'})"
                )
            print(f"| {family} | {size} | {load * 1000:.1f} | {' | '.join(cells)} |", flush=True)


def peer(python):
    print("| Family | Variables | Causes | ratherthan ms | actualcauses ms | Ratio | Same causes |")
    ratios = []
    for family in FAMILIES:
        for size in PEER_SIZES:
            worker = Path(__file__).with_name("causal_peer.py")
            command = [python, worker, family, str(size), str(PEER_SECONDS)]
            if not (theirs := json.loads(subprocess.check_output(command))):
                break
            seconds, ours, _ = timed(prepared(family, size)[2], "process_time")
            same = sorted(sorted(cause.actual) for cause in ours.answers) == theirs["causes"]
            ratios.append(theirs["seconds"] / seconds)
            times = f"{seconds * 1000:.2f} | {theirs['seconds'] * 1000:.2f} | {ratios[-1]:.1f}"
            print(f"| {family} | {size} | {len(ours.answers)} | {times} | {same} |", flush=True)
    print(f"Geometric mean {statistics.geometric_mean(ratios):.1f}, least {min(ratios):.1f}")


if __name__ == "__main__":
    {"scale": scale, "peer": peer}[sys.argv[1]](*sys.argv[2:])
