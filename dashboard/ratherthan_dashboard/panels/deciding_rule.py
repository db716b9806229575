"""The row's values that force its outcome, whatever the others are."""

import streamlit as st

from ratherthan_dashboard import markup
from ratherthan_dashboard.cached import Case


def show(case: Case) -> None:
    """Search for the rule, and draw it."""
    st.html(markup.element("title", "Which values settle it?", "h2"))
    slot = st.empty()
    slot.html(markup.element("note", "Searching."))
    slot.html(markup.rule(case.bench.rule(case.question.row, case.question.edits), case.answer))
