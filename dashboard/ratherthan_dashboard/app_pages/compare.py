"""Why this outcome here, but that one there?"""

import streamlit as st

from ratherthan import RatherThanError
from ratherthan_dashboard import text
from ratherthan_dashboard.features.compare import (
    compare_answer,
    compare_causes,
    compare_models,
    compare_question,
    compare_rows,
    compare_state,
    disagreements,
    second_model,
)
from ratherthan_dashboard.features.shared import header
from ratherthan_dashboard.session import address
from ratherthan_dashboard.session.state import current_session
from ratherthan_dashboard.ui import components, searching

components.style("compare")

# Everything slow comes first, so that a new question never stands over an old answer.
refusal = None
with st.container(key="notices"):
    question, loaded = address.open_question()
    of_models = compare_state.wants_models()
    second = second_model.current(question) if of_models else None
    awaits_model = of_models and second is None
    if not awaits_model:
        with st.spinner("Comparing the two"):
            pairing = compare_state.current_pairing(question, loaded, second)
            current_session().open_comparison(pairing)
            budget = current_session().budget(question)
            try:
                compared = searching.run(lambda: pairing.answer(budget))
            except RatherThanError as error:
                refusal = str(error)

with header.source(question, loaded, kept=compare_state.mode(of_models)):
    second_model.control(question, second)
if awaits_model:
    compare_question.awaiting(question, loaded)
    second_model.card()
    st.stop()
if refusal is not None:
    compare_question.unanswered(pairing)
    st.error(text.markdown(refusal))
    st.stop()

suggested = compare_question.show(compared)
compare_answer.show(compared)
if of_models:
    compare_models.show(compared)
else:
    compare_rows.show(compared)
compare_causes.pairs_and_graph(compared)
last = st.container()
compare_answer.footer(compared)
components.tap_charts()
components.scroll_if_requested()
if of_models:
    # Last, as it asks both models about every row.
    with last:
        disagreements.show(pairing, suggested)
