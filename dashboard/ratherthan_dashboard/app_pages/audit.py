"""Does this happen to everyone?"""

import streamlit as st

from ratherthan_dashboard.features.audit import (
    audit_results,
    audit_rows,
    audit_setup,
    mistakes_view,
    views,
)
from ratherthan_dashboard.features.audit.fairness_view import FairnessView
from ratherthan_dashboard.features.compare import second_model
from ratherthan_dashboard.features.shared import header, top_bar
from ratherthan_dashboard.rendering import markup
from ratherthan_dashboard.session import address
from ratherthan_dashboard.ui import components

components.style("audit")
with st.container(key="notices"):
    question, loaded = address.open_question()
    view = views.current()
    wants_second = view == views.FLIPS or (view == views.REASONS and audit_setup.wants_second())
    second = second_model.current(question, loaded) if wants_second else None
    plan = audit_setup.plan(question, loaded, second)

if audit := audit_setup.earlier(plan) if view == views.REASONS else None:
    top_bar.in_force(question.rules)
    audit_setup.earlier_notice(audit, question)
    loaded = audit.plan.loaded_models[0]
else:
    with header.source(question, loaded, {views.VIEW: None if view == views.REASONS else view}):
        second_model.control(question, second)
    views.line(question)
    if view == views.REASONS:
        with st.container(key="audit_setup"):
            audit_setup.choices(plan)
    if wants_second and second is None:
        second_model.card()
    elif view == views.FAIRNESS:
        FairnessView(question, loaded).show()
    elif view == views.MISTAKES:
        mistakes_view.show_mistakes(question, loaded)
    elif second and view == views.FLIPS:
        mistakes_view.show_flips(question, loaded, second)
    elif (audit := audit_setup.audit_of(plan)) is None:
        audit_setup.waiting(question)
if audit:
    audit_results.show(audit)
    audit_rows.show_if_open(audit)
else:
    audit_rows.close()
st.html(markup.table_footer(loaded.explainer.method.describe(), loaded))
components.tap_charts()
