from .choosing import choose_rows
from .decisions import as_labels, favourable_of
from .fairness.effects import Effects
from .fairness.proxies import Proxies
from .fairness.rates import Rates
from .fairness.review import Fairness
from .fairness.swaps import Swap, Swaps, SwapTable
from .fairness.way_out import WayOut
from .mistakes.cases import Cases
from .mistakes.flips import Flip, Flips
from .mistakes.marks import Mark
from .mistakes.wrong import Mistakes, Wrong
from .new_rows import cells_of, inputs_of
from .run import OTHER, AuditRun, Progress
from .shares import Share
from .summary import PROXIES, Summary
from .tallies import NOT_PROVED, TIERS

__all__ = [
    "NOT_PROVED",
    "OTHER",
    "PROXIES",
    "TIERS",
    "AuditRun",
    "Cases",
    "Effects",
    "Fairness",
    "Flip",
    "Flips",
    "Mark",
    "Mistakes",
    "Progress",
    "Proxies",
    "Rates",
    "Share",
    "Summary",
    "Swap",
    "SwapTable",
    "Swaps",
    "WayOut",
    "Wrong",
    "as_labels",
    "cells_of",
    "choose_rows",
    "favourable_of",
    "inputs_of",
]
