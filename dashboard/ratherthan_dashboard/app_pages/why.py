"""Why this outcome rather than that one?"""

import streamlit as st

from ratherthan_dashboard import cached, components, state
from ratherthan_dashboard.panels import header, reasons, start, summary, what_if

start.compile_searches()

# Everything slow comes first, so that a new question never stands over an old answer.
with st.container(key="notices"):
    question = state.current_question()
    with st.spinner("Searching for the changes that matter"):
        case = cached.case(question, state.budget(question))

header.source(case)
header.question(case)
summary.show(case)
if case.answer.contrasts:
    reasons.pairs_and_bars(case)
with st.container(key="lower"):
    if case.answer.contrasts:
        left, right = st.columns(2)
        with left:
            reasons.graph(case)
    else:
        right = st.container()
    with right:
        what_if.show(case)
summary.footer(case)
components.tap_charts()
if st.session_state.pop("scroll_to_question", False):
    components.scroll_to("source")
