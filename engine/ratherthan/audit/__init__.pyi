from .choosing import choose_rows
from .run import OTHER, AuditRun, Progress
from .sentences import PROXIES
from .summary import Summary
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
