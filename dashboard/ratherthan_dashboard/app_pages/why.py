"""Why this outcome rather than that one?"""

import streamlit as st

from ratherthan import RatherThanError
from ratherthan_dashboard import cached, components, state, text
from ratherthan_dashboard.panels import (
    advice,
    deciding_rule,
    header,
    other_scores,
    reasons,
    summary,
    top_bar,
    what_if,
)

st.html(components.ASSETS / "advice.css")

if state.opens_on_data():
    st.switch_page(top_bar.DATA)

# Everything slow comes first, so that a new question never stands over an old answer.
refusal = None
with st.container(key="notices"):
    question, bench = state.current_question()
    try:
        with st.spinner("Searching for the changes that matter"):
            case = cached.case(question, bench, state.budget(question))
    except RatherThanError as error:
        refusal = str(error)

if refusal is not None:
    # The model may refuse one row, say for an empty cell, and take the next.
    header.source(question, bench, bench.explainer.method)
    header.unanswered(question, bench)
    st.error(text.markdown(refusal))
    st.stop()

header.source(case.question, bench, case.answer.method)
header.question(case)
summary.show(case)
if case.answer.contrasts:
    reasons.pairs_and_bars(case)
advice_card = st.container(key="card_advice") if advice.is_due(case) else None
with st.container(key="lower"):
    if case.answer.contrasts:
        left, right = st.columns(2)
        with left:
            reasons.graph(case)
    else:
        right = st.container()
    with right:
        what_if.show(case)
rule_card = st.container(key="card_rule")
if case.answer.scores:
    with st.container(key="card_scores"):
        other_scores.show(case)
summary.footer(case)
components.tap_charts()
if st.session_state.pop("scroll_to_question", False):
    components.scroll_to("source")
# Last, as these have searches of their own that nothing else should wait for.
if advice_card is not None:
    with advice_card:
        advice.show(case)
with rule_card:
    deciding_rule.show(case)
