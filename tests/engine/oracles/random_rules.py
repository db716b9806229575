"""Random rules for a random table: once as the user writes them, and once as plain functions."""

import operator
from collections import defaultdict

import numpy as np
import pandas as pd

from engine.oracles.random_models import pick
from engine.oracles.reference import Laws, domain
from ratherthan import Rules

TESTS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, "==": operator.eq}
# Each keeps the same order of floating-point operations in both forms.
FORMULAS = {
    "{a} + {b}": lambda a, b, was: a + b,
    "2 - {a}": lambda a, b, was: 2 - a,
    "{a} / {b}": lambda a, b, was: a / b,
    "abs({a} - 1) * {b}": lambda a, b, was: abs(a - 1) * b,
    "round(min({a}, {b}) * 1.5)": lambda a, b, was: np.round(np.minimum(a, b) * 1.5),
    "{a} - actual({a}) + actual({own})": lambda a, b, was: a - was[0] + was[1],
    "{b} if {a} > 1 else -{b}": lambda a, b, was: b.where(a > 1, -b),
}


def random_rules(rng, case, kinds):
    """Draw a few rules of the given kinds."""
    draw = _Draw(rng, case)
    # Links come first, as a range means something else on a linked column.
    for kind in sorted((pick(rng, kinds) for _ in range(rng.integers(1, 5))), key="link".__ne__):
        getattr(draw, kind)(pick(rng, list(case.data)))
    return Rules(**draw.lists, **draw.tables), draw.laws


class _Draw:
    def __init__(self, rng, case):
        self.rng, self.case, self.laws = rng, case, Laws()
        self.lists, self.tables = defaultdict(list), defaultdict(dict)
        self.values = {key: domain(case.data[key], key in case.categorical) for key in case.data}
        self.numbers = [key for key in case.data if key not in case.categorical]
        self.read = set()

    def fixed(self, key):
        self.lists["fixed"].append(key)
        self.laws.bans.append(lambda new, old: _differs(new[key], old[key]))

    def direction(self, key):
        kind, test = pick(self.rng, [("only_up", operator.lt), ("only_down", operator.gt)])
        self.lists[kind].append(key)
        place = float
        if key in self.case.categorical:
            shuffled = [self.values[key][i] for i in self.rng.permutation(len(self.values[key]))]
            order = self.tables["orders"].setdefault(key, shuffled)

            def place(value):
                return order.index(value) if value in order else np.nan

        def ban(new, old):
            heights = new[key].astype(object).map(place, na_action="ignore").astype(float)
            return test(heights, np.nan if old[key] is None else place(old[key]))

        self.laws.bans.append(ban)

    def range(self, key):
        if key in self.tables["ranges"] or key in (self.case.weights or {}):
            return
        low, high = sorted(self.rng.integers(len(self.values[key]), size=2))
        inside = self.values[key][low : high + 1]
        self.tables["ranges"][key] = [inside[0], inside[-1]] if key in self.numbers else inside
        if key not in self.tables["links"]:
            self.laws.domains[key] = inside
            return

        def ban(new, old):
            cells = new[key]
            kept = (
                cells.between(inside[0], inside[-1]) if key in self.numbers else cells.isin(inside)
            )
            return _differs(cells, old[key]) & ~kept

        self.laws.bans.append(ban)

    def cost(self, key):
        self.tables["costs"][key] = self.laws.costs[key] = pick(self.rng, [0, 0.5, 3])

    def forbid(self, key):
        keys = [
            key,
            *(pick(self.rng, list(self.values)) for _ in range(pick(self.rng, [0, 1, 1, 2]))),
        ]
        texts, tests = zip(*map(self._test, keys), strict=True)
        self.lists["forbid"].append(" and ".join(texts))
        self.laws.bans.append(lambda new, old: np.all([t(new, old) for t in tests], axis=0))

    def link(self, key):
        links = self.tables["links"]
        others = [other for other in self.numbers if other != key]
        if not others or key in links or key in self.read or self.case.data[key].dtype == bool:
            return
        a, b = pick(self.rng, others), pick(self.rng, others)
        if key in self.numbers:
            text, formula = pick(self.rng, list(FORMULAS.items()))
        else:
            cut, (one, other) = pick(self.rng, self.values[a]), self.values[key][:2]
            text = f"{one!r} if {{a}} > {cut} else {other!r}"

            def formula(a, b, was):
                return pd.Series(np.where(a > cut, one, other))

        read = {a, b} if "{b}" in text else {a}
        self.read |= read
        through = {name: sources for name, sources, _ in self.laws.links}
        sources = {source for name in read for source in through.get(name, [name])}
        links[key] = text.format(a=a, b=b, own=key)

        def computed(new, old):
            was = [np.nan if old[name] is None else old[name] for name in (a, key)]
            return formula(new[a].astype(float), new[b].astype(float), was)

        self.laws.links.append((key, sources, computed))
        self.laws.domains[key] = self.values[key][:1]

    def _test(self, key):
        rng, value = self.rng, pick(self.rng, self.values[key])
        if rng.random() < 0.15:
            return f"changed({key})", lambda new, old: _differs(new[key], old[key])
        if key not in self.numbers:
            listed = [value, pick(rng, self.values[key])]
            if rng.random() < 0.3:
                return f"{key} not in {listed}", lambda new, old: ~new[key].isin(listed)
            return f"{key} in {listed}", lambda new, old: new[key].isin(listed)
        sign, test = pick(rng, list(TESTS.items()))
        other = pick(rng, self.numbers)
        if other == key or sign == "==":
            return f"{key} {sign} {value}", lambda new, old: test(new[key], value)
        gap = value - pick(rng, self.values[other])
        text = f"{key} {sign} {other} + {gap}"
        return text, lambda new, old: test(new[key], new[other] + gap)


def _differs(cells, own):
    return cells.notna() if own is None else cells != own
