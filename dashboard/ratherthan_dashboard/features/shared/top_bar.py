"""The bar at the top of every page."""

from collections.abc import Sequence

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from ratherthan import Rules
from ratherthan_dashboard.rendering import rule_words
from ratherthan_dashboard.session.state import current_session
from ratherthan_dashboard.streamlit_internals import runtime
from ratherthan_dashboard.ui import tab

WHY = "app_pages/why.py"
COMPARE = "app_pages/compare.py"
RULES = "app_pages/rules.py"
DATA = "app_pages/data.py"


def show(pages: Sequence[st.Page], here: st.Page, script: str) -> DeltaGenerator:
    """Draw the name and the links to the pages. The session carries the question across.

    `script` goes in with the name, where it takes no room.
    """
    state = tab.current()
    bar = st.container(horizontal=True, vertical_alignment="center", gap="xxsmall", key="pages")
    with bar:
        brand = '<div class="rt-brand"><i></i>ratherthan</div>'
        scripts = runtime.TAB_SCRIPT + script
        st.html(brand + scripts, width="content", unsafe_allow_javascript=True)
        for index, page in enumerate(pages):
            key = "page_here" if page is here else f"page_{index}"
            # Not in an `empty`, which would blank the link for a moment at every click.
            container = st.container(key=key, width="content")
            if page.url_path == "rules":
                # What this page said last, until it has read its question.
                count = state.rule_counts.get(current_session().page, 0)
                state.rules_link = _rules_link(container, count)
            else:
                container.page_link(page)
    return bar


def in_force(rules: Rules) -> None:
    """Say, on the link to the Rules page, how many rules this page answers under."""
    state, count = tab.current(), rule_words.count(rules)
    state.rule_counts[current_session().page] = count
    if state.rules_link is not None:
        _rules_link(state.rules_link, count)


def _rules_link(place: DeltaGenerator, count: int) -> DeltaGenerator:
    """Draw the link. What is drawn on the result takes its place."""
    return place.page_link(RULES, label=f"Rules :gray-badge[{count:,}]" if count else "Rules")
