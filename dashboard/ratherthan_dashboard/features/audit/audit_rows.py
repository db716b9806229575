"""The rows behind a bar. A click on one opens its own page."""

from dataclasses import dataclass, replace
from typing import Any

import pandas as pd
import streamlit as st

from ratherthan_dashboard import text
from ratherthan_dashboard.features.shared import row_picker, top_bar
from ratherthan_dashboard.work.audits import Audit
from ratherthan_dashboard.work.pairing import MODE, MODEL, MODELS, THRESHOLD


@dataclass(frozen=True, slots=True)
class Listing:
    """Rows to list, under a title, with these columns before their values."""

    title: str
    rows: "pd.Index[Any]"
    columns: row_picker.Verdicts
    of_second: bool = False


@dataclass(slots=True)
class AuditView:
    """How the audit is being looked at."""

    listing: Listing | None = None
    # A chart remembers its last click, and would ignore the same one again: so it gets a new key.
    turn: int = 0
    grouped: bool = False
    all_columns: bool = False
    all_contrasts: bool = False
    cost_column: str | None = None
    cost_fact: Any = None


def view() -> AuditView:
    """Return the visitor's view of their audit."""
    found: AuditView = st.session_state.setdefault("audit_view", AuditView())
    return found


def open_listing(listing: Listing) -> None:
    """List rows from the next run on."""
    view().listing = listing
    st.rerun()


def details(frame: pd.DataFrame, rows: "pd.Index[Any]") -> row_picker.Verdicts:
    """Choose the audit's columns that say something about these rows."""
    lines = frame.loc[rows]
    columns = [("Model says", lines["fact"]), ("Way out", lines["contrast"])]
    if not lines["exact"].all():
        columns.insert(1, ("Proved", lines["exact"].map({True: "yes", False: "no"})))
    columns.append(("Problem", lines["error"]))
    return [(title, cells) for title, cells in columns if cells.notna().any()]


def show_if_open(audit: Audit) -> None:
    """Draw the open listing, in a dialog that outlasts the page's own refreshes."""
    if (listing := view().listing) is not None:
        title = text.markdown(text.shorten(listing.title, 120))
        st.dialog(title, width="large", on_dismiss=close)(_rows)(audit, listing)


def close() -> None:
    """Forget the listing."""
    view().listing = None
    view().turn += 1


def _rows(audit: Audit, listing: Listing) -> None:
    plan = audit.plan
    bench = plan.benches[listing.of_second]
    row = row_picker.choose(bench, listing.rows, "audit_rows", listing.columns)
    if row is None:
        return
    close()
    link = replace(plan.question.about(row), foil=plan.scope.foil).link()
    if listing.of_second:
        second = {key: plan.link[key] for key in (MODEL, THRESHOLD) if key in plan.link}
        st.switch_page(top_bar.COMPARE, query_params=link | second | {MODE: MODELS})
    st.switch_page(top_bar.WHY, query_params=link)
