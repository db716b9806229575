"""Random causal graphs, and what follows along them, worked out one version of a row at a time.

Random columns are unrelated, so the equations get strong random weights in place of fitted ones.
Only those weights come from the engine.
"""

from dataclasses import dataclass, field
from functools import cache
from unittest.mock import patch

import networkx as nx
import numpy as np
import pandas as pd

from engine.oracles.random_models import Scenario, pick
from engine.oracles.random_rules import _Draw
from engine.oracles.reference import Laws, _typed
from ratherthan import Explainer, Rules
from ratherthan.rules import new_values_read


class WithUnreadColumn(Scenario):
    def predict(self, frame):
        return super().predict(frame.drop(columns="unread"))


def with_unread_column(rng, case):
    values = pick(rng, [["p", "q"], ["p", "q", "r"], [0, 1, 2]])
    data = case.data.assign(unread=np.resize(values, len(case.data)))
    rows = [row | {"unread": values[0]} if isinstance(row, dict) else row for row in case.rows]
    categorical = [*case.categorical, *(["unread"] if values[0] == "p" else [])]
    return WithUnreadColumn(**vars(case) | {"data": data, "rows": rows, "categorical": categorical})


def random_graph(rng, case, kinds):
    """Return an explainer under random arrows and a few other rules, and the same as plain laws."""
    draw, limits = _Draw(rng, case), []
    keys = [key for key in case.data if key != "unread"]
    for kind in sorted((pick(rng, kinds) for _ in range(rng.integers(0, 4))), key="link".__ne__):
        getattr(draw, kind)(key := pick(rng, keys))
        if kind in ("fixed", "direction") and key not in draw.tables["links"]:
            limits.append(draw.laws.bans.pop())
    formulas = Rules(links=draw.tables["links"]).formulas().items()
    graph = nx.DiGraph((n, rule.subject) for rule, each in formulas for n in new_values_read(each))
    graph.add_nodes_from(case.data)
    effects = [key for key in keys if key not in draw.tables["links"]]
    arrows = [("unread", pick(rng, effects))] if "unread" in case.data else []
    graph.add_edges_from(arrows)
    for _ in range(rng.integers(3, 10)):
        cause, effect = pick(rng, keys), pick(rng, effects)
        if not nx.has_path(graph, effect, cause):
            graph.add_edge(cause, effect)
            arrows.append((cause, effect))
    for key in case.categorical:
        if key in effects and rng.random() < 0.4:
            draw.tables["orders"].setdefault(key, draw.values[key][::-1])

    def random_weights(features, observed, classes):
        size = 2.0 if classes else 0.6 * observed.std()
        weights = rng.normal(0, size, (features.shape[1], classes or 1))
        return weights, rng.normal(size=classes or 1)

    rules = Rules(**draw.lists, **draw.tables).with_arrows(arrows)
    with patch("ratherthan.rules.graph.fitting._solve", random_weights):
        explainer = Explainer(case.model, case.data, rules, case.threshold, weights=case.weights)
    laws = FlowingLaws(**vars(draw.laws), limits=limits, graph=graph, case=case)
    for name, equation in explainer.equations.items():
        values = laws.domains.get(name, draw.values[name])
        laws.equations[name] = PlainEquation(explainer, equation, values)
    return explainer, laws


class PlainEquation:
    """The semantics of docs/causal-graphs.md, on single values."""

    def __init__(self, explainer, equation, domain):
        self.equation, self.code = equation, explainer.rulebook.reader.code
        is_numeric = equation.kind == "number"
        self.domain = domain if is_numeric else explainer.columns[equation.column].values
        assert sorted(self.domain) == sorted(domain)

    def added(self, term, value):
        if term.levels is None:
            return term.blank if value is None else term.weights[0] * value
        levels = term.levels.tolist()
        is_known = self.code(value) in levels
        return term.weights[levels.index(self.code(value))] if is_known else term.blank

    def value(self, own, old, new):
        kind, terms, domain = self.equation.kind, self.equation.terms, self.domain
        if own is None or (kind != "number" and own not in domain):
            return own
        before, after = ([*map(self.added, terms, values)] for values in (old, new))
        shift = sum(now - then for now, then in zip(after, before, strict=True))
        if kind == "category":
            chances = np.exp(self.equation.base + sum(before))
            chances = np.minimum(chances / chances.sum(), 1 - 1e-12)
            leads = shift + np.log(chances) / (1 - chances) * [each != own for each in domain]
            return domain[leads.argmax()]
        numbers, start = (
            (domain, own) if kind == "number" else (range(len(domain)), domain.index(own))
        )
        home, end = (
            min(range(len(domain)), key=lambda at, goal=goal: abs(numbers[at] - goal))
            for goal in (start, start + shift[0])
        )
        return own if end == home else domain[end]


@dataclass
class FlowingLaws(Laws):
    """`limits` are bans on what is changed directly. `graph` has the links' arrows too."""

    limits: list = field(default_factory=list)
    equations: dict = field(default_factory=dict)
    graph: nx.DiGraph = None
    case: Scenario = None

    def apply(self, frame, moved, own):
        allowed = Laws(bans=self.limits).apply(frame, moved, own)
        formulas = {name: formula for name, _, formula in self.links}
        for name in nx.topological_sort(self.graph):
            if name in formulas:
                sources = nx.ancestors(self.graph, name)
                allowed &= Laws(links=[(name, sources, formulas[name])]).apply(frame, moved, own)
            elif name in self.equations:
                self._follow(frame, name, moved[name], own)
        return allowed & Laws(bans=self.bans).apply(frame, moved, own)

    def _follow(self, frame, name, is_changed, own):
        equation = self.equations[name]
        causes = equation.equation.causes
        old = [own[cause] for cause in causes]
        value = cache(lambda *new: equation.value(own[name], old, new))
        followed = map(value, *(_plain(frame[cause]) for cause in causes))
        cells = zip(is_changed, _plain(frame[name]), followed, strict=True)
        values = [kept if direct else new for direct, kept, new in cells]
        places = {value: place for place, value in enumerate(dict.fromkeys(values))}
        typed = _typed([*places], self.case.data[name])
        frame[name] = typed.take([places[value] for value in values]).set_axis(frame.index)


def _plain(cells):
    places, distinct = pd.factorize(cells)
    is_narrow = cells.dtype == np.float32
    values = [float(str(each)) for each in distinct.to_numpy()] if is_narrow else distinct.tolist()
    return np.array([*values, None], dtype=object)[places]
