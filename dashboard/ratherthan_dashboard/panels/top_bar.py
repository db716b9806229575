"""The bar at the top of every page."""

from collections.abc import Iterator
from contextlib import contextmanager

import streamlit as st

WHY = "app_pages/why.py"
DATA = "app_pages/data.py"
PAGES = {WHY: "Why?", DATA: "Data and model"}


@contextmanager
def around(here: str) -> Iterator[None]:
    """Draw the name, then the page's own controls, then the links to the pages."""
    with st.container(horizontal=True, vertical_alignment="center", key="source"):
        st.html('<div class="rt-brand"><i></i>ratherthan</div>', width="content")
        yield
        with st.container(horizontal=True, gap="xxsmall", width="content", key="pages"):
            for place, (page, title) in enumerate(PAGES.items()):
                key = "page_here" if page == here else f"page_{place}"
                st.container(key=key, width="content").page_link(page, label=title)
