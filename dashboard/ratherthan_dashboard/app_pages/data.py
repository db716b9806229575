"""From a visitor's own table and model to a question."""

import streamlit as st

from ratherthan_dashboard.own import session
from ratherthan_dashboard.panels import own_columns, own_mapping, own_model, own_ready, own_table

desk = session.desk()
with st.container(key="notices"), st.spinner("Reading the table and preparing the search"):
    desk.refresh()

own_ready.title(desk)
with st.container(key="kept"):
    own_ready.way_back(desk)
# An open question comes first, where it is seen without scrolling.
with st.container(key="mapping_question"):
    if desk.misfit is not None:
        own_mapping.show(desk)
with st.container(key="steps"):
    for column, key, panel in zip(
        st.columns(3), ("table", "model", "ready"), (own_table, own_model, own_ready), strict=True
    ):
        with column.container(key=f"card_{key}", height="stretch"):
            panel.show(desk)
with st.container(key="mapping"):
    if desk.misfit is None:
        own_mapping.show(desk)
if desk.outline is not None:
    with st.container(key="lower"):
        own_columns.show(desk, desk.outline)
