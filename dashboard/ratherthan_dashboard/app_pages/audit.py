"""Does this happen to everyone?"""

import streamlit as st

from ratherthan_dashboard import cards, components, markup, state
from ratherthan_dashboard.panels import (
    audit_results,
    audit_rows,
    audit_setup,
    decision,
    header,
    second_model,
)

st.html(components.ASSETS / "audit.css")
with st.container(key="notices"):
    question, bench = state.current_question()
    second = second_model.current(question) if audit_setup.wants_second() else None
    plan = audit_setup.plan(question, bench, second)

with header.source(question, bench):
    second_model.control(question, second)
with header.line():
    header.words(cards.AUDIT)
with st.container(key="audit_setup"):
    audit_setup.choices(plan)
if second is None and audit_setup.wants_second():
    second_model.card()
elif audit := audit_setup.audit_of(plan):
    audit_results.show(audit)
    audit_rows.show_if_open(audit)
else:
    audit_rows.close()
    audit_setup.waiting(question)
st.html(markup.footer(decision.search(bench.explainer.method), bench.source.notes))
components.tap_charts()
