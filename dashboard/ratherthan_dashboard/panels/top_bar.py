"""The bar at the top of every page."""

from collections.abc import Sequence

import streamlit as st

WHY = "app_pages/why.py"
COMPARE = "app_pages/compare.py"
DATA = "app_pages/data.py"


def show(pages: Sequence[st.Page], here: st.Page) -> None:
    """Draw the name and the links to the pages. The session carries the question across."""
    st.session_state["page"] = here.url_path
    with st.container(horizontal=True, vertical_alignment="center", gap="xxsmall", key="pages"):
        st.html('<div class="rt-brand"><i></i>ratherthan</div>', width="content")
        for place, page in enumerate(pages):
            key = "page_here" if page is here else f"page_{place}"
            st.container(key=key, width="content").page_link(page)
