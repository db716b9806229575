"""How an audit is being looked at."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from ratherthan_dashboard.session.state import current_session
from ratherthan_dashboard.work.row_finder import ExtraColumns


@dataclass(frozen=True, slots=True)
class RowListing:
    """Rows to list, under a title, with these columns before their values."""

    title: str
    rows: "pd.Index[Any]"
    columns: ExtraColumns
    of_second: bool = False


@dataclass(slots=True)
class AuditView:
    """What is listed, chosen and unfolded."""

    listing: RowListing | None = None
    # A chart remembers its last click, and would ignore the same one again: so it gets a new key.
    turn: int = 0
    tally: str = "reasons"  # the one in the first card
    all_columns: bool = False
    all_contrasts: bool = False


def current_view() -> AuditView:
    """Return this tab's view."""
    return current_session().view(AuditView)
