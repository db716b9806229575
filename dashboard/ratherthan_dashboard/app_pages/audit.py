"""Does this happen to everyone?"""

import streamlit as st

from ratherthan_dashboard.features.audit import audit_results, audit_rows, audit_setup
from ratherthan_dashboard.features.compare import second_model
from ratherthan_dashboard.features.shared import header, top_bar
from ratherthan_dashboard.rendering import markup
from ratherthan_dashboard.sections.audit import QUESTION
from ratherthan_dashboard.session import address
from ratherthan_dashboard.ui import components

components.style("audit")
with st.container(key="notices"):
    question, loaded = address.open_question()
    second = second_model.current(question) if audit_setup.wants_second() else None
    plan = audit_setup.plan(question, loaded, second)

if audit := audit_setup.earlier(plan):
    top_bar.in_force(question.rules)
    audit_setup.earlier_notice(audit, question)
    loaded = audit.plan.loaded_models[0]
else:
    with header.source(question, loaded):
        second_model.control(question, second)
    with header.line():
        header.words(QUESTION)
    with st.container(key="audit_setup"):
        audit_setup.choices(plan)
    audit = audit_setup.audit_of(plan)
    if second is None and audit_setup.wants_second():
        second_model.card()
        audit = None
    elif audit is None:
        audit_setup.waiting(question)
if audit:
    audit_results.show(audit)
    audit_rows.show_if_open(audit)
else:
    audit_rows.close()
st.html(markup.table_footer(loaded.explainer.method.describe(), loaded))
components.tap_charts()
