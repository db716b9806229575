"""Why this outcome, in a model whose equations are written out?"""

import streamlit as st

from ratherthan import RatherThanError
from ratherthan_dashboard.features.causal import (
    causal_answer,
    causal_claim,
    causal_editor,
    causal_question,
    causal_worlds,
)
from ratherthan_dashboard.session import address
from ratherthan_dashboard.ui import components, controls, searching

components.style("causal")

# The search comes first, so that a new question never stands over an old answer.
refusal = None
with st.container(key="notices"), st.spinner("Searching for causes"):
    work = address.open_causal_work()
    work.refit()
    try:
        answer = searching.run(work.answer)
    except RatherThanError as error:
        refusal = str(error)

causal_question.source(work)
causal_question.show(work)
# The editor keeps its place whatever stands above it, so that a field keeps the cursor.
above, below = st.container(), st.container()
if refusal is not None:
    with above:
        controls.problem(refusal)
        causal_answer.listener(work)
    with below:
        causal_editor.show(work)
    st.stop()

chosen, is_deep = causal_answer.chosen(work, answer), causal_worlds.is_deep(work)
with above:
    causal_answer.summary(work, answer)
    left, right = st.container(key="upper").columns(2 if is_deep else [1, 2.1])
    with left:
        causal_answer.causes(work, answer)
    with right if is_deep else left:
        causal_answer.listener(work)
    with st.container() if is_deep else right:
        causal_worlds.show(work, answer, chosen)
    left, right = st.container(key="lower").columns([1, 2.1])
bars_card = left.container(key="card_bars", height="stretch")
with right:
    causal_claim.show(work, answer, chosen)
with below:
    causal_editor.show(work)
causal_answer.footer()
components.tap_charts()
components.scroll_if_requested()
# Last, as it has a search of its own that nothing else should wait for.
with bars_card:
    causal_answer.bars(work, chosen)
