from .choosing import choose_rows
from .new_rows import cells_of, inputs_of
from .run import OTHER, AuditRun, Progress
from .summary import PROXIES, Summary
from .tallies import NOT_PROVED, TIERS

__all__ = [
    "NOT_PROVED",
    "OTHER",
    "PROXIES",
    "TIERS",
    "AuditRun",
    "Progress",
    "Summary",
    "cells_of",
    "choose_rows",
    "inputs_of",
]
