"""Time `actualcauses` in the peers' own Python, on each line of its input: FAMILY SIZE SECONDS.

It gets the equations as straight Python, both row by row and on arrays, and its best exact time
counts: of ISI and of the exhaustive beam search.
"""

import json
import re
import signal
import sys
import time
from contextlib import suppress
from functools import partial

from actualcauses import SCM, BaseNumpyModel, SystemModel
from causal_models import FAMILIES, cpu_seconds

EXACT = [{"ISI": True}, {"ISI": False, "beam_size": -1, "max_steps": -1}]


def function(arguments, lines):
    namespace = {}
    exec(f"def run({arguments}):\n    " + "\n    ".join(lines), namespace)
    return namespace["run"]


def systems(equations, is_true):
    names = list(equations)
    lines = [f"{n} = e[{n!r}] if {n!r} in e else int({text})" for n, text in equations.items()]
    plain = function("self, u, e", ["e = dict(e)", *lines, f"return [{', '.join(names)}]"])
    yield type("Rows", (SystemModel,), {"__call__": plain})(lambda s: s[-1] == is_true, sum)

    def on_arrays(text):
        text = re.sub(r"\b[a-z]\d+", lambda name: f"self[{name[0]!r}]", text)
        if "+" in text:
            return f"0 + {text}"
        return text.replace("not ", "~").replace(" and ", " & ").replace(" or ", " | ")

    lines = [f"self[{name!r}] = {on_arrays(text)}" for name, text in equations.items()]
    arrays = type("Arrays", (BaseNumpyModel,), {"simulate": function("self, u", lines)})
    yield arrays(names, phi=lambda s: (s[:, -1] == is_true).astype(int))


def give_up(*_):
    raise TimeoutError


def best_run(family, size, cap):
    spec, context = FAMILIES[family](int(size))
    equations = {n: e.get("equation") or str(context[n]) for n, e in spec["variables"].items()}
    graph = {name: re.findall(r"\b[a-z]\d+", text) for name, text in equations.items()}
    is_true = next(systems(equations, 1))([], [])[-1]
    best, cap = None, float(cap)
    signal.signal(signal.SIGALRM, give_up)
    for options in EXACT:
        for system in systems(equations, is_true):
            scm = SCM(list(equations), [], [0, 1], [], system, graph)
            with suppress(TimeoutError, MemoryError, RecursionError):
                find = partial(scm.find_causes, **options)
                signal.setitimer(signal.ITIMER_REAL, 0.02 + 1.5 * best["seconds"] if best else cap)
                start = time.process_time()
                find()
                signal.setitimer(signal.ITIMER_REAL, 0)
                if (seconds := time.process_time() - start) < 0.03:
                    seconds = cpu_seconds(find)
                if not best or seconds < best["seconds"]:
                    best = {"seconds": seconds, "causes": sorted(scm.causes_hashable)}
            signal.setitimer(signal.ITIMER_REAL, 0)
    return best


if __name__ == "__main__":
    for line in sys.stdin:
        print(json.dumps(best_run(*line.split())), flush=True)
