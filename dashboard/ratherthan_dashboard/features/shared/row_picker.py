"""A searchable table in which to choose the row."""

import math
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from ratherthan import RatherThanError
from ratherthan_dashboard import text
from ratherthan_dashboard.features.shared import downloads
from ratherthan_dashboard.ui import tab
from ratherthan_dashboard.work.row_finder import ExtraColumns
from ratherthan_dashboard.work.table_and_model import TableAndModel

PAGE_ROWS = 500
LONG_NAME = 28


def dialog(table: str, loaded: TableAndModel, pick: Callable[[int], object]) -> None:
    """From a callback, ask for the table in a dialog. The row that is clicked goes to `pick`."""
    tab.current().requested_dialog = partial(_dialog, table, loaded, pick)


def open_dialog() -> None:
    """Open the dialog that was asked for, ahead of the page, so that no search holds it up."""
    state = tab.current()
    requested, state.requested_dialog = state.requested_dialog, None
    state.has_dialog = requested is not None
    if requested:
        requested()


# The page runs again afterwards, as a slow search stops under a dialog.
@st.dialog("Choose a row", width="large", on_dismiss="rerun")
def _dialog(table: str, loaded: TableAndModel, pick: Callable[[int], object]) -> None:
    filters = _filters(table, loaded)
    try:
        with st.spinner("Looking through the table"):
            found = loaded.finder.find(*filters)
    except RatherThanError as error:
        st.error(text.markdown(f"This filter needs the model's answer for every row. {error}"))
        return
    if found.empty:
        st.info("No row matches. Try fewer words, or clear a filter.")
        return
    if (number := choose(loaded, found, "rows")) is not None:
        pick(number)
        st.rerun()


def choose(
    loaded: TableAndModel,
    found: "pd.Index[Any]",
    key: str,
    verdicts: ExtraColumns | None = None,
    height: int = 420,
) -> int | None:
    """List rows by the page, and return one that is clicked. `verdicts` replace the model's."""
    listing = st.container()
    with st.container(horizontal=True, vertical_alignment="bottom"):
        caption, page = st.container(), 1
        if (pages := math.ceil(len(found) / PAGE_ROWS)) > 1:
            page = st.number_input(
                f"Page (1 to {pages:,})", 1, pages, key=f"{key}_page_{len(found)}", width=150
            )
        downloads.rows(key, lambda: _titled(*_listing(loaded, found, verdicts)))
    start = (page - 1) * PAGE_ROWS
    shown = found[start : start + PAGE_ROWS]
    frame, columns = _listing(loaded, shown, verdicts)
    # A table keeps its selection, so a new one takes its place after each click.
    chosen = listing.dataframe(
        frame,
        column_config=columns,
        hide_index=True,
        height=height,
        key=tab.renewable_key(key),
        on_select="rerun",
        selection_mode=["single-row", "single-cell"],
        placeholder="empty",
    ).selection
    counted = f"{text.count(len(loaded), 'row')}."
    if len(found) < len(loaded):
        counted = f"{len(found):,} of {counted}"
    if pages > 1:
        counted += f" Listing {start + 1:,} to {start + len(shown):,}."
    caption.caption(f"{counted} Click a row to open it.")
    if not (indices := [*chosen.rows, *(index for index, _ in chosen.cells)]):
        return None
    tab.renew(key)
    return int(shown[indices[0]])


def _filters(table: str, loaded: TableAndModel) -> tuple[str, Any, bool]:
    named = "A row number" if loaded.ids is None else "An id"
    with st.container(horizontal=True, vertical_alignment="bottom"):
        words = st.text_input(
            "Search",
            placeholder=f"{named}, or values that the row holds",
            icon=":material/search:",
            key=f"search_{table}",
            live=True,
            persist_state="session",
        )
        predicted = st.selectbox(
            "Model says",
            loaded.explainer.classes,
            index=None,
            placeholder="anything",
            key=f"predicted_{table}",
            width=200,
            persist_state="session",
        )
        wrong = loaded.outcomes is not None and st.toggle(
            "Model was wrong", key=f"wrong_{table}", persist_state="session"
        )
    return words or "", predicted, wrong


def _titled(frame: pd.DataFrame, columns: dict[str, Any]) -> pd.DataFrame:
    return frame.set_axis([column["label"] for column in columns.values()], axis="columns")


def _listing(
    loaded: TableAndModel, rows: "pd.Index[Any]", verdicts: ExtraColumns | None
) -> tuple[pd.DataFrame, dict[str, Any]]:
    """Columns go by number, since a user's column may be called "Row" too."""
    labels = loaded.explainer.labels
    listed = [("Row", rows.to_series())]
    if loaded.ids is not None:
        listed = [(str(loaded.ids.name or "Row"), loaded.ids.loc[rows].astype("str"))]
    if verdicts is not None:
        listed += [(title, given.loc[rows]) for title, given in verdicts]
    else:
        # A row that the model refuses says why when it is opened.
        with suppress(RatherThanError):
            listed.append(("Model says", loaded.explainer.predictions(rows)))
    if loaded.recorded is not None:
        listed.append(("Recorded", loaded.recorded.loc[rows]))
    if loaded.held_out is not None:
        held_out = rows.to_series().isin(loaded.held_out)
        listed.append(("Held out", held_out.map({True: "yes", False: "no"})))
    values = loaded.explainer.inputs.loc[rows]
    listed += [(labels[str(key)], cells) for key, cells in values.items()]
    frame = pd.DataFrame({str(index): cells for index, (_, cells) in enumerate(listed)})
    return frame, {str(at): _column(label, at == 0) for at, (label, _) in enumerate(listed)}


def _column(label: str, pinned: bool) -> Any:
    """A long name would push the other columns out of sight, so it is cut and has a tooltip."""
    if len(label) > LONG_NAME:
        return st.column_config.Column(label, width=200, help=text.markdown(label), pinned=pinned)
    return st.column_config.Column(label, pinned=pinned)
