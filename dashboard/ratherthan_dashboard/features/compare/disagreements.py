"""The rows to which two models give different labels, each a click from its explanation."""

from functools import partial

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from ratherthan import RatherThanError
from ratherthan.wording import share_text
from ratherthan_dashboard import text
from ratherthan_dashboard.features.shared import row_picker
from ratherthan_dashboard.rendering import markup
from ratherthan_dashboard.session import address
from ratherthan_dashboard.session.state import current_session
from ratherthan_dashboard.ui import components, controls
from ratherthan_dashboard.work.pairing import ComparedPair, row_part
from ratherthan_dashboard.work.table_and_model import SUGGESTIONS

TITLE = "On which rows do they disagree?"
# Both models are run over a larger table only when the visitor asks.
UNASKED_ROWS = 100_000


def show(pairing: ComparedPair, suggested: DeltaGenerator) -> None:
    """Draw the card, and put the next few rows among the `suggested`."""
    rows = text.count(len(pairing.this.loaded), "row")
    with st.container(key="card_disagreements"):
        if not _is_wanted(pairing):
            st.html(markup.heading(TITLE, f"Both models have to be run on all {rows}."))
            st.button("Find them", key="find", on_click=_want, args=(pairing,))
            return
        try:
            with st.spinner("Asking both models about every row"):
                found = pairing.disagreements()
        except RatherThanError as error:
            st.html(markup.heading(TITLE, f"This needs both answers for every row. {error}"))
            return
        if found.empty:
            st.html(markup.heading(TITLE, f"On none of the {rows}."))
            return
        share = share_text(len(found) / len(pairing.this.loaded))
        st.html(markup.heading(TITLE, f"On {share} of the table."))
        _listing(pairing, found)
    with suggested:
        _suggest(pairing, found)


@st.fragment(key="disagreements")
def _listing(pairing: ComparedPair, found: pd.DataFrame) -> None:
    verdicts = list(zip(pairing.names, (found["fact"], found["surrogate"]), strict=True))
    height = 38 + 35 * min(len(found), 8)
    number = row_picker.choose(pairing.this.loaded, found.index, "disagreements", verdicts, height)
    if number is not None:
        _open(pairing, number)
        components.request_scroll()
        st.rerun()


def _suggest(pairing: ComparedPair, found: pd.DataFrame) -> None:
    """Offer the disagreements around the row, so that clicking the last walks through them all."""
    asked = pairing.this.question
    first = max(min(int(found.index.searchsorted(asked.row)) - 1, len(found) - SUGGESTIONS), 0)
    st.html(markup.element("stage", f"They disagree on {len(found):,}"), width="content")
    for index, number in enumerate(found.index[first : first + SUGGESTIONS].tolist()):
        chosen = pairing.one_row and asked == asked.about(number)
        name, opened = pairing.this.loaded.row_name(number), partial(_open, pairing, number)
        controls.pill(name, "", f"disagreement_{index}", chosen, opened)


def _open(pairing: ComparedPair, number: int) -> None:
    address.ask(
        pairing.this.question.about(number), dict.fromkeys(row_part(current_session().parameters()))
    )


def _is_wanted(pairing: ComparedPair) -> bool:
    is_small = len(pairing.this.loaded) <= UNASKED_ROWS
    return is_small or current_session().scanned_models == _models(pairing)


def _want(pairing: ComparedPair) -> None:
    current_session().scanned_models = _models(pairing)


def _models(pairing: ComparedPair) -> list[object]:
    return [(p.question.model, p.question.threshold) for p in (pairing.this, pairing.other)]
