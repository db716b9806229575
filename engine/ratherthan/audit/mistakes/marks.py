"""What sets some decisions apart from others like them: the groups in which they gather."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd

from ratherthan.arrays import Bools
from ratherthan.audit.decisions import Decisions
from ratherthan.audit.groups import groups_of
from ratherthan.audit.shares import Share

FEWEST_ROWS = 20
MOST_CATEGORIES = 12


class Mark(NamedTuple):
    """A column's group in which a clearly greater share of decisions is marked than `elsewhere`."""

    column: str
    label: str
    group: str
    inside: Share
    elsewhere: Share
    is_protected: bool


def column_groups(*models: Decisions) -> dict[str, pd.Categorical[str]]:
    """Group the rows by each column that some model reads, and by each protected one."""
    owners = {
        name: decisions
        for decisions in models[::-1]
        for name in (*decisions.model.columns, *decisions.protected)
    }
    return {name: groups_of(of.cells(name), most=MOST_CATEGORIES) for name, of in owners.items()}


def find_marks(
    decisions: Decisions, groups: Mapping[str, pd.Categorical[str]], marked: Bools, among: Bools
) -> list[Mark]:
    """Return each column's clearest mark, if it has one; the clearest first."""
    comparisons = sum(len(each.categories) for each in groups.values())
    count, total, found = int(marked.sum()), int(among.sum()), []
    for name, each in groups.items():
        counts, totals = (
            np.bincount(each.codes[rows], minlength=len(each.categories)).tolist()
            for rows in (marked, among)
        )
        for group, inside in zip(each.categories, map(Share, counts, totals), strict=True):
            rest = Share(count - inside.count, total - inside.total)
            if min(inside.total, rest.total) >= FEWEST_ROWS:
                about = name, decisions.label(name), group
                mark = Mark(*about, inside, rest, name in decisions.protected)
                found.append((inside.least_lead(rest, comparisons), mark))
    clearest: dict[str, Mark] = {}
    for lead, mark in sorted(found, key=lambda each: -each[0]):
        if lead > 0:
            clearest.setdefault(mark.column, mark)
    return list(clearest.values())
