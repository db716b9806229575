from .choosing import choose_rows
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
    "choose_rows",
]
