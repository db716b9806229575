"""A searchable table in which to choose the row."""

from typing import Any

import pandas as pd
import streamlit as st

from ratherthan_dashboard import state, text
from ratherthan_dashboard.cached import Case, Workbench

MOST_ROWS = 1000


def open_picker() -> None:
    """Open the table in the run that follows."""
    st.session_state["picking"] = True


def show_if_open(case: Case) -> None:
    """Draw the table in a dialog, if it was just asked for."""
    if st.session_state.pop("picking", False):
        _dialog(case)


@st.dialog("Choose a row", width="large")
def _dialog(case: Case) -> None:
    bench, example = case.bench, case.question.example
    with st.container(horizontal=True, vertical_alignment="bottom"):
        words = st.text_input(
            "Search",
            placeholder="A row number, or values that the row holds",
            icon=":material/search:",
            key=f"search_{example}",
            live=True,
            persist_state="session",
        )
        predicted = st.selectbox(
            "Model says",
            bench.explainer.classes,
            index=None,
            placeholder="anything",
            key=f"predicted_{example}",
            width=200,
            persist_state="session",
        )
        wrong = st.toggle("Model was wrong", key=f"wrong_{example}", persist_state="session")
    found = bench.finder.find(words or "", predicted, wrong)
    if found.empty:
        st.info("No row matches. Try fewer words, or clear a filter.")
        return
    shown = found[:MOST_ROWS]
    frame, columns = _listing(bench, shown)
    chosen = st.dataframe(
        frame,
        column_config=columns,
        hide_index=True,
        height=420,
        on_select="rerun",
        selection_mode=["single-row", "single-cell"],
        placeholder="empty",
    ).selection
    counted = f"{len(found):,} of {text.count(len(bench.table), 'row')}."
    first = f" The first {MOST_ROWS:,} are listed." * (len(found) > MOST_ROWS)
    st.caption(f"{counted}{first} Click a row to explain it.")
    if places := [*chosen.rows, *(place for place, _ in chosen.cells)]:
        state.ask(case.question.about(int(shown[places[0]])))
        st.rerun()


def _listing(bench: Workbench, rows: "pd.Index[Any]") -> tuple[pd.DataFrame, dict[str, Any]]:
    """Columns go by number, since a user's column may be called "Row" too."""
    finder, labels = bench.finder, bench.explainer.labels
    listed = [
        ("Row", rows.to_series()),
        ("Model says", finder.predicted.loc[rows]),
        ("Recorded", finder.recorded.loc[rows]),
        ("Held out", rows.to_series().isin(bench.trained.held_out).map({True: "yes", False: "no"})),
        *((labels[str(key)], cells) for key, cells in finder.values.loc[rows].items()),
    ]
    frame = pd.DataFrame({str(place): cells for place, (_, cells) in enumerate(listed)})
    columns = {
        str(place): st.column_config.Column(label, pinned=place < 2)
        for place, (label, _) in enumerate(listed)
    }
    return frame, columns
