"""Is there a way that…? Does every way…?"""

import streamlit as st

from ratherthan import RatherThanError
from ratherthan_dashboard import text
from ratherthan_dashboard.features.questions import program, query_answer, query_form, query_state
from ratherthan_dashboard.features.shared import header, question_line
from ratherthan_dashboard.session import address
from ratherthan_dashboard.session.state import current_session
from ratherthan_dashboard.ui import components

components.style("questions")

# Everything slow comes first, so that a new question never stands over an old answer.
refusal = None
with st.container(key="notices"):
    question, loaded = address.open_question()
    current_session().open_query(question)
    try:
        with st.spinner("Searching through the ways"):
            asked = query_state.open_query(question, loaded)
    except RatherThanError as error:
        refusal = str(error)

header.source(question, loaded)
if refusal is not None:
    question_line.show_unanswered(question, loaded)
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
