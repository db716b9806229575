"""Why this outcome rather than that one?"""

import streamlit as st

from ratherthan_dashboard.features.shared import header, live, top_bar
from ratherthan_dashboard.features.why import first_run, page, why_view
from ratherthan_dashboard.session import address
from ratherthan_dashboard.ui import components

components.style("advice")
components.style("why")

address.send_newcomer_to_data(top_bar.DATA)
with first_run.first_way(), st.container(key="notices"):
    question, loaded = address.open_question()
header.source(question, loaded)

view, component = why_view.view_of(question, loaded), live.Component()
component.show_when_found(view.searches(), lambda: page.draw(view))
page.send_ahead(component, view)
