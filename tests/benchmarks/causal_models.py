"""Generated Boolean causal models, each with a context. The last variable is asked about."""

import random
import statistics
import time


def cpu_seconds(call):
    """The median of as many runs as fit in 30 ms. Many calls take under 0.1 ms."""
    runs = []
    while sum(runs) < 0.03:
        start = time.process_time()
        call()
        runs.append(time.process_time() - start)
    return statistics.median(runs)


def spec(equations):
    """Variables must come parents first. An input's equation is None."""
    entry = {"values": [False, True]}
    return {"variables": {n: entry | ({"equation": e} if e else {}) for n, e in equations.items()}}


def inputs(equations):
    return [name for name, equation in equations.items() if not equation]


def tree(size, sign, chance):
    """A binary tree whose root is n0; `sign` gives each gate's, and `chance` each true leaf's."""
    rng, gates = random.Random(size), (size - 1) // 2
    equations = {
        f"n{i}": f"n{2 * i + 1} {sign(rng, i)} n{2 * i + 2}" if i < gates else None
        for i in reversed(range(2 * gates + 1))
    }
    return spec(equations), {name: rng.random() < chance for name in inputs(equations)}


def random_tree(size):
    return tree(size, lambda rng, _: rng.choice(["and", "or"]), 0.5)


def layered_tree(size):
    """And and or by turns, all true: a cause among the inputs has about √size of them."""
    return tree(size, lambda _, i: "and" if (i + 1).bit_length() % 2 == 0 else "or", 1)


def and_tree(size):
    """Every variable is a cause alone."""
    return tree(size, lambda *_: "and", 1)


def chain(size):
    equations = {"n0": None} | {f"n{i}": f"not n{i - 1}" for i in range(1, size)}
    return spec(equations), {"n0": True}


def throwers(size):
    """Everybody throws, and each would hit if nobody before them had: witnesses must hold."""
    count = max(size // 3, 2)
    equations = {f"t{i}": None for i in range(count)} | {"s0": "t0"}
    for i in range(1, count):
        equations |= {f"h{i}": f"t{i} and not s{i - 1}", f"s{i}": f"s{i - 1} or h{i}"}
    return spec(equations), dict.fromkeys(inputs(equations), True)


def vote(size):
    """Won with two votes to spare."""
    voters, needed = [f"v{i}" for i in range(size - 1)], size // 2
    equations = dict.fromkeys(voters) | {"won": f"{' + '.join(voters)} >= {needed}"}
    return spec(equations), {name: at < needed + 2 for at, name in enumerate(voters)}


def network(size):
    """Each gate reads two of the 30 variables before it, so paths part and meet again."""
    rng = random.Random(size)
    equations = {f"n{i}": None for i in range(max(size // 4, 3))}
    for i in range(len(equations), size):
        one, other = (f"{rng.choice(['', 'not '])}{n}" for n in rng.sample([*equations][-30:], 2))
        equations[f"n{i}"] = f"{one} {rng.choice(['and', 'or'])} {other}"
    return spec(equations), {name: rng.random() < 0.5 for name in inputs(equations)}


def checklist(size):
    """One equation reads every input."""
    items = [f"c{i}" for i in range(size - 1)]
    return spec(dict.fromkeys(items) | {"passed": " and ".join(items)}), dict.fromkeys(items, True)


def relays(size):
    """Each stage passes the signal on by its main line, or else by a standby."""
    equations = {"r0": None}
    for i in range(1, max(size // 4, 2) + 1):
        equations |= {f"w{i}": None, f"m{i}": f"r{i - 1} and w{i}"}
        equations |= {f"b{i}": f"r{i - 1} and not m{i}", f"r{i}": f"m{i} or b{i}"}
    return spec(equations), dict.fromkeys(inputs(equations), True)


def mesh(size):
    """Each gate is a majority of three of the 12 variables before it, or a switch between two."""
    rng = random.Random(size)
    equations = {f"n{i}": None for i in range(max(size // 3, 3))}
    for i in range(len(equations), size):
        a, b, c = rng.sample([*equations][-12:], 3)
        forms = f"{a} + {b} + {c} > 1", f"{a} and {b} or not {a} and {c}", f"{a} and ({b} or {c})"
        equations[f"n{i}"] = rng.choice(forms)
    return spec(equations), {name: rng.random() < 0.7 for name in inputs(equations)}


TUNED_ON = random_tree, layered_tree, and_tree, chain, throwers, vote, network, checklist
KEPT_ASIDE = relays, mesh
FAMILIES = {family.__name__: family for family in (*TUNED_ON, *KEPT_ASIDE)}
