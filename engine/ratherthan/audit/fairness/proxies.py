"""What carries the gap: each column's Shapley share of it, from the model's own labels.

A column is a proxy if its credit is clear, and if it differs between the groups.
"""

from __future__ import annotations

from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ratherthan.arrays import Ints
from ratherthan.audit.fairness.effects import Effects
from ratherthan.audit.fairness.rates import FAVOURABLE, Rates
from ratherthan.audit.fairness.subject import Subject
from ratherthan.audit.groups import groups_of, is_quantity
from ratherthan.audit.shapley import Pairs
from ratherthan.audit.shares import Share, critical_value, share_texts
from ratherthan.tables.columns import plain
from ratherthan.wording import share_text, value_text

LEAST_SHARE = 0.05
# Over all columns, the chance that one which is alike in both groups is taken to differ.
FALSE_ALARM = 0.001
MOST_TOLD = 3


class Carrier(NamedTuple):
    """A column's part of the gap, with its interval, as shares of a group's rows.

    `share` is that part over the whole gap. `role` is "proxy", "itself" for a column under review,
    or "narrows". `difference` tells how the groups differ in the column.
    """

    column: str
    label: str
    role: str
    part: float
    low: float
    high: float
    share: float
    difference: str


class Proxies:
    """The `carriers` of the gap between a review's two groups, the strongest first.

    `effects` has the swaps under the causal graph, if there is one.
    """

    title = "What carries the gap?"

    def __init__(self, rates: Rates) -> None:
        self._rates, self.carriers = rates, list[Carrier]()
        self.effects = Effects(rates) if rates.subject.model.rules.causes else None
        if rates.pair and rates.has_gap:
            low, high = (rates.shares[FAVOURABLE][name].value for name in rates.pair)
            self.gap = high - low
            self.carriers = _carriers(rates.subject, rates.pair, self.gap)

    @property
    def names(self) -> list[str]:
        """The columns, other than those under review, that widen the gap."""
        return [each.column for each in self.carriers if each.role == "proxy"]

    def sentences(self) -> list[str]:
        """Name the strongest carriers and how the groups differ in each, then any effects."""
        return [*self._carried(), *(self.effects.sentences() if self.effects else ())]

    def limits(self) -> str:
        """Say what the figures do not show."""
        told = (
            "Shares are estimates of how the model turns differences between two groups into a "
            "gap. They do not show why the groups differ, whether a column is a legitimate ground, "
            "or what a model trained without it would do."
        )
        return f"{told} {self.effects.limits()}".rstrip() if self.effects else told

    def _carried(self) -> list[str]:
        if (pair := self._rates.pair) is None:
            return ["No two groups are large enough to look for a gap."]
        if not self._rates.has_gap:
            return ["No clear gap was found in who gets what, so no column is named."]
        gap = f"the {100 * self.gap:.{0 if self.gap >= 0.02 else 1}f}-point gap"
        gap += f" between “{pair[0]}” and “{pair[1]}”"
        told = list[str]()
        for each in [each for each in self.carriers if each.part > 0][:MOST_TOLD]:
            share = "all or more" if each.share > 0.995 else f"about {share_text(each.share)}"
            carries = f"carries {share} of {'it' if told else gap}"
            is_itself = each.role == "itself"
            ending = f"itself {carries}." if is_itself else f"{carries}: {each.difference}."
            told.append(f"{each.label} {ending}")
        if not self.names:
            which, what = ("other", "it") if told else ("single", gap)
            told.append(f"No {which} column clearly carries {what}.")
        return told


def _carriers(subject: Subject, pair: tuple[str, str], gap: float) -> list[Carrier]:
    decisions, names = subject.decisions, list(subject.model.columns)
    starts, ends = (np.flatnonzero(subject.marks(group)) for group in pair)
    pairs = Pairs(starts, ends, names)
    credits = pairs.credits(decisions, partial(decisions.gives, subject.favourable.label))
    carriers = []
    for name, part, error in pairs.estimates(credits):
        if abs(part) <= critical_value(len(names)) * error or abs(part) < LEAST_SHARE * gap:
            continue
        role, difference = "itself", ""
        if name not in subject.columns:
            cells = subject.decisions.cells(name)
            if _chance_alike(cells, pairs.drawn) > FALSE_ALARM / len(names):
                continue
            role, difference = "proxy" if part > 0 else "narrows", _difference(subject, name, pair)
        reach, label = critical_value() * error, subject.decisions.label(name)
        figures = part, part - reach, part + reach, part / gap
        carriers.append(Carrier(name, label, role, *figures, difference))
    return sorted(carriers, key=lambda each: -each.part)


def _chance_alike(cells: pd.Series[Any], drawn: list[Ints]) -> float:
    """Test that two groups hold a column's values alike, by chi-squared and Kolmogorov-Smirnov."""
    from scipy import stats

    both = cells.iloc[np.concatenate(drawn)]
    codes, sides = groups_of(both, most=50).codes, np.repeat([0, 1], [len(rows) for rows in drawn])
    chances = [stats.chi2_contingency(pd.crosstab(sides, codes)).pvalue]
    ranks = [both.rank()[sides == side].dropna() for side in (0, 1)] if is_quantity(both) else []
    if ranks and all(map(len, ranks)):
        chances.append(stats.ks_2samp(*ranks, method="asymp").pvalue)
    return float(min(chances) * len(chances))


def _difference(subject: Subject, name: str, pair: tuple[str, str]) -> str:
    """Tell the groups' averages, or else the value in whose share they differ most."""
    cells, label = subject.decisions.cells(name), subject.model.labels[name]
    column = subject.model.columns[name]
    if pd.api.types.is_any_real_numeric_dtype(cells.dtype) and cells.nunique() > 2:
        quantities = cells.mask(cells.isin([*column.codes, np.inf, -np.inf]))
        means = [quantities[subject.marks(group)].mean() for group in pair]
        rounded = [float(f"{mean:.3g}") for mean in means]
        if np.isfinite(rounded).all() and rounded[0] != rounded[1]:
            first, second = (value_text(plain(mean), label) for mean in rounded)
            return f"it averages {first} against {second}"
    groups = groups_of(cells, most=50)
    sides = [groups[subject.marks(group)].value_counts() for group in pair]
    gaps = sides[0] / sides[0].sum() - sides[1] / sides[1].sum()
    value = str(gaps.abs().round(9).idxmax())
    first, second = share_texts(Share(int(side[value]), int(side.sum())) for side in sides)
    return f"it is “{value}” for {first} against {second}"
