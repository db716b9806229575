"""From a visitor's own table and model to a question."""

import streamlit as st

from ratherthan_dashboard.features.data import (
    ask_card,
    columns_card,
    mapping_card,
    model_card,
    table_card,
)
from ratherthan_dashboard.session import loading
from ratherthan_dashboard.session.state import current_session

uploads = current_session().uploads
with st.container(key="notices"):
    loading.finish_uploads()

ask_card.title(uploads)
with st.container(key="kept"):
    ask_card.way_back(uploads)
# An open question comes first, where it is seen without scrolling.
with st.container(key="mapping_question"):
    if uploads.misfit is not None:
        mapping_card.show(uploads)
with st.container(key="steps"):
    for column, key, panel in zip(
        st.columns(3), ("table", "model", "ready"), (table_card, model_card, ask_card), strict=True
    ):
        with column.container(key=f"card_{key}", height="stretch"):
            panel.show(uploads)
with st.container(key="mapping"):
    if uploads.misfit is None:
        mapping_card.show(uploads)
if uploads.outline is not None:
    with st.container(key="lower"):
        columns_card.show(uploads, uploads.outline)
