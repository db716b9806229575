"""The rows behind a bar. A click on one opens its own page."""

from dataclasses import replace
from typing import Any

import pandas as pd
import streamlit as st

from ratherthan.audit import Summary
from ratherthan_dashboard import text
from ratherthan_dashboard.features.audit import audit_setup
from ratherthan_dashboard.features.audit.audit_view import RowListing, current_view
from ratherthan_dashboard.features.shared import row_picker, top_bar
from ratherthan_dashboard.sections.reviews import in_words
from ratherthan_dashboard.ui import controls
from ratherthan_dashboard.work.audits import Audit
from ratherthan_dashboard.work.pairing import MODE, MODEL, MODELS, THRESHOLD
from ratherthan_dashboard.work.row_finder import ExtraColumns


def open_listing(listing: RowListing) -> None:
    """List rows from the next run on."""
    current_view().listing = listing
    st.rerun()


def details(summary: Summary, rows: "pd.Index[Any]") -> ExtraColumns:
    """Choose the audit's columns that say something about these rows."""
    records = summary.frame.loc[rows]
    each_row = records.filter(regex=r"^reason_\d$").itertuples(index=False)
    reasons = pd.Series(["; ".join(filter(pd.notna, told)) or None for told in each_row], rows)
    columns = [
        ("Model says", in_words(summary.explainer.outcomes, records.get("score", records["fact"]))),
        ("Main reasons", reasons),
        ("Way out", records["contrast"]),
    ]
    if not records["exact"].all():
        columns.insert(1, ("Proved", records["exact"].map({True: "yes", False: "no"})))
    columns.append(("Problem", records["error"]))
    return [(title, cells) for title, cells in columns if cells.notna().any()]


def show_if_open(audit: Audit) -> None:
    """Draw the open listing, in a dialog that outlasts the page's own refreshes."""
    if (listing := current_view().listing) is not None:
        title = text.markdown(text.shorten(listing.title, 120))
        st.dialog(title, width="large", on_dismiss=close)(_rows)(audit, listing)


def close() -> None:
    """Forget the listing."""
    current_view().listing = None
    current_view().turn += 1


def _rows(audit: Audit, listing: RowListing) -> None:
    plan = audit.plan
    loaded = plan.loaded_models[listing.of_second]
    row = row_picker.choose(loaded, listing.rows, "audit_rows", listing.columns)
    if not audit_setup.has_model(audit):
        controls.note("The model has been replaced since this audit, so its rows do not open.")
        return
    if row is None:
        return
    close()
    link = replace(plan.question.about(row), foil=plan.scope.foil).link()
    if listing.of_second:
        second = {key: plan.link[key] for key in (MODEL, THRESHOLD) if key in plan.link}
        st.switch_page(top_bar.COMPARE, query_params=link | second | {MODE: MODELS})
    st.switch_page(top_bar.WHY, query_params=link)
