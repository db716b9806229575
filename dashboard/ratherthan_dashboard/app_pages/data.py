"""From a visitor's own table and model to a question."""

import streamlit as st

from ratherthan_dashboard.features.data import (
    ask_card,
    columns_card,
    mapping_card,
    model_card,
    table_card,
)
from ratherthan_dashboard.session.state import current_session

desk = current_session().uploads
with st.container(key="notices"), st.spinner("Reading the table and preparing the search"):
    desk.refresh()

ask_card.title(desk)
with st.container(key="kept"):
    ask_card.way_back(desk)
# An open question comes first, where it is seen without scrolling.
with st.container(key="mapping_question"):
    if desk.misfit is not None:
        mapping_card.show(desk)
with st.container(key="steps"):
    for column, key, panel in zip(
        st.columns(3), ("table", "model", "ready"), (table_card, model_card, ask_card), strict=True
    ):
        with column.container(key=f"card_{key}", height="stretch"):
            panel.show(desk)
with st.container(key="mapping"):
    if desk.misfit is None:
        mapping_card.show(desk)
if desk.outline is not None:
    with st.container(key="lower"):
        columns_card.show(desk, desk.outline)
