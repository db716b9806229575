"""Why this outcome here, but that one there?"""

import streamlit as st

from ratherthan_dashboard.features.compare import compare_state, compare_view, page, second_model
from ratherthan_dashboard.features.shared import header, live
from ratherthan_dashboard.session import address
from ratherthan_dashboard.ui import components

components.style("compare")

with st.container(key="notices"):
    question, loaded = address.open_question()
    of_models = compare_state.wants_models()
    second = second_model.current(question, loaded) if of_models else None
    awaits_model = of_models and second is None
    pairing = None if awaits_model else compare_state.current_pairing(question, loaded, second)
with header.source(question, loaded, kept=compare_state.mode(of_models)):
    second_model.control(question, second)

component = live.Component()
if pairing is None:
    component.show(page.awaiting(question, loaded))
    second_model.card()
else:
    view = compare_view.view_of(pairing)
    component.show_when_found(view.searches(), lambda: page.draw(view))
    page.send_ahead(component, view, second)
