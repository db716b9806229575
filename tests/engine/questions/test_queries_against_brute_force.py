"""Random queries under random rules agree with brute force. `--seeds 100:200` tries others."""

import numpy as np
import pandas as pd
import pytest

from engine.oracles.checks import AMPLE
from engine.oracles.random_models import generator, pick, scenario
from engine.oracles.random_rules import TESTS, _Draw, random_rules
from engine.oracles.reference import Grid, Laws, Truth
from engine.rules.test_rules_against_brute_force import MIXES
from ratherthan import Explainer
from ratherthan.questions.query import conditional as sought
from ratherthan.questions.query import stream

pytestmark = pytest.mark.filterwarnings("ignore:Found unknown categories")

KINDS = ["random forest", "logistic", "function", "tree"]
AMONG = ("all", "minimal", "minimum")
LISTED = 120


class Asked:
    """One row of a random model under random rules, with the truth about it."""

    def __init__(self, kind, mix, seed, **size):
        case, rng = scenario(kind, seed, **size), generator(seed, kind, mix, "query")
        rules, laws = random_rules(rng, case, MIXES[mix]) if mix in MIXES else (None, Laws())
        self.ask(case, Explainer(case.model, case.data, rules, case.threshold), laws, rng)

    def ask(self, case, explainer, laws, rng):
        self.case, self.explainer, self.rng = case, explainer, rng
        self.row = row = pick(rng, case.rows)
        values = row if isinstance(row, dict) else case.data.iloc[[row]].to_dict("records")[0]
        self.grid = grid = Grid(case.predict, case.data, values, case.categorical, None, laws)
        self.foil = pick(rng, [None, *(label for label in case.classes if label != grid.fact)])
        self.truth = Truth(grid, self.foil)
        self.is_forbidden = not grid.allowed[grid.own]

    def counted(self, among):
        """Mark the counterfactuals that count."""
        grid, hits = self.grid, self.truth.hits
        if among == "minimum":
            return hits & (grid.distance == grid.distance[hits].min(initial=99))
        sets = [sum(1 << grid.names.index(c) for c in each) for each in self.truth.minimal_sets]
        return hits & np.isin(grid.changed, sets) if among == "minimal" else hits

    def condition(self, depth=2):
        """Draw a condition's text, and mark the versions that meet it."""
        rng, grid, kind = self.rng, self.grid, self.rng.random()
        if depth and kind < 0.45:
            word, join = pick(rng, [("and", np.logical_and), ("or", np.logical_or)])
            (one, first), (other, second) = self.condition(depth - 1), self.condition(depth - 1)
            return f"({one}) {word} ({other})", join(first, second)
        if depth and kind < 0.6:
            text, meets = self.condition(depth - 1)
            return f"not ({text})", ~meets
        if rng.random() < 0.25:
            (sign, test), count = pick(rng, list(TESTS.items())), int(rng.integers(1, 5))
            return f"n_changes {sign} {count}", test(grid.distance, count)
        text, test = _Draw(rng, self.case)._test(pick(rng, grid.names))
        own = {axis.name: axis.actual for axis in grid.axes}
        return text, np.asarray(test(grid.frame, own)).reshape(grid.allowed.shape)

    def point(self, version):
        """Find a version in the grid, whose row and label must be the version's own."""
        grid, point = self.grid, self.grid.point(version.changes)
        assert grid.distance[point] == len(version.changes)
        assert grid.classes[grid.codes[point]] == version.outcome
        cells = grid.frame.iloc[np.ravel_multi_index(point, grid.allowed.shape)]
        for name, value in version.row.items():
            assert pd.isna(cells[name]) if value is None else cells[name] == pytest.approx(value)
        return point


def check_queries(asked, count):
    for _ in range(count):
        (text, meets), among = asked.condition(), pick(asked.rng, AMONG)
        counted = asked.counted(among)
        for mode, witnesses in (("some", counted & meets), ("every", counted & ~meets)):
            found = asked.explainer.query(asked.row, text, mode, among, asked.foil, AMPLE)
            if asked.is_forbidden:
                assert (found.holds, found.to_dict()["status"]) == (None, "entity_forbidden")
                return
            assert found.holds == (witnesses.any() == (mode == "some")), (text, mode, among)
            assert found.vacuous == (not counted.any())
            assert (found.witness is not None) == witnesses.any()
            for version in found.shown:
                assert (witnesses if found.has_witness else counted)[asked.point(version)]


def check_listings(asked):
    for among in AMONG:
        text, meets = asked.condition(1) if asked.rng.random() < 0.7 else (None, True)
        wanted, question = asked.counted(among) & meets, (asked.row, text, among, asked.foil, AMPLE)
        listed = asked.explainer.counterfactuals(*question).first(LISTED)
        points = list(map(asked.point, listed.versions))
        assert all(wanted[point] for point in points)
        assert len(set(points)) == len(points) == min(wanted.sum(), LISTED)
        assert listed.complete == (wanted.sum() < LISTED)
        sizes = [asked.grid.distance[point] for point in points]
        assert sizes == np.sort(asked.grid.distance[wanted])[:LISTED].tolist()
        each = asked.explainer.counterfactuals(*question, one_per_set=True)
        sets = [asked.grid.changed[asked.point(version)] for version in each]
        assert sorted(sets) == np.unique(asked.grid.changed[wanted]).tolist()
        assert each.complete


def check_twins(asked, index, name):
    for among in AMONG:
        counted = asked.counted(among)
        found = asked.explainer.twins(asked.row, name, among, asked.foil, AMPLE)
        assert found.holds == (counted.sum(axis=index) > 1).any(), (name, among)
        if found.holds:
            one, other = map(asked.point, found.shown)
            assert counted[one] & counted[other]
            assert np.flatnonzero(np.subtract(one, other)).tolist() == [index]


def check_contingencies(asked, index, name):
    grid, hits, own = asked.grid, asked.truth.hits, asked.grid.own[index]
    tips = (grid.allowed & ~hits).take(own, index) & hits.any(axis=index)
    sets = np.unique(grid.changed.take(own, index)[tips]).tolist()
    minimal = [each for each in sets if not any(o != each and o & each == o for o in sets)]
    fewest = min((each.bit_count() for each in sets), default=0)
    depth = int(asked.rng.integers(1, len(grid.names) + 1))
    found = asked.explainer.contingencies(asked.row, name, asked.foil, depth, AMPLE)

    def masks(listed):
        return sorted(sum(1 << grid.names.index(c) for c in each.columns) for each in listed)

    assert found.exact
    assert masks(found.minimal) == [m for m in minimal if m.bit_count() < max(depth, fewest + 1)]
    assert masks(found.minimum) == [each for each in minimal if each.bit_count() == fewest]
    assert masks(found.minimal) == minimal or not found.complete
    for each in found.minimal:
        before = grid.point({pair.column: pair.instead for pair in each.first})
        assert hits[asked.point(each.version)] & grid.allowed[before] & ~hits[before]


@pytest.mark.seeds(2)
@pytest.mark.parametrize("kind", KINDS)
def test_small_domain(kind, seed, monkeypatch):
    mix = ["none", *MIXES][(seed + KINDS.index(kind)) % 4]
    monkeypatch.setattr(stream, "FEW_POINTS", 20 if kind != "function" else 4096)
    monkeypatch.setattr(sought, "FEW_SETS", 2)
    asked = Asked(kind, mix, seed)
    check_queries(asked, 6)
    if not asked.is_forbidden:
        check_listings(asked)
        for index in asked.rng.permutation(len(asked.grid.names))[:2]:
            check_twins(asked, index, asked.grid.names[index])
            check_contingencies(asked, index, asked.grid.names[index])


@pytest.mark.seeds(1)
@pytest.mark.parametrize(
    ("kind", "mix", "size"),
    [
        ("histogram boosting", "conditions", "large"),
        ("other linear", "links", "large"),
        ("random forest", "none", "wide"),
        ("logistic", "limits", "wide"),
    ],
)
def test_large_domain(kind, mix, size, seed):
    asked = Asked(kind, mix, seed, **{size: True})
    check_queries(asked, 6)
    if not asked.is_forbidden:
        check_contingencies(asked, 0, asked.grid.names[0])
