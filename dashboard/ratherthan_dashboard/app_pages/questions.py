"""Is there a way that…? Does every way…?"""

import streamlit as st

from ratherthan import RatherThanError
from ratherthan_dashboard import components, query_state, state, text
from ratherthan_dashboard.panels import header, program, query_answer, query_form

st.html(components.ASSETS / "questions.css")

# Everything slow comes first, so that a new question never stands over an old answer.
refusal = None
with st.container(key="notices"):
    question, bench = state.current_question()
    try:
        with st.spinner("Searching through the ways"):
            asked = query_state.current(question, bench)
    except RatherThanError as error:
        refusal = str(error)

header.source(question, bench)
if refusal is not None:
    header.unanswered(question, bench)
    st.error(text.markdown(refusal))
    st.stop()

query_form.subject(asked)
with st.container(key="questions"):
    menu, main = st.columns([1, 3.1])
with menu:
    query_form.menu(asked)
with main:
    query_form.sentence(asked)
    query_answer.show(asked)
    program.show(asked)
query_answer.footer(asked)
