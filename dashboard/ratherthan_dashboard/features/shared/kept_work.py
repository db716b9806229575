"""Telling a visitor how long their work is kept, and when it is gone."""

import json

import streamlit as st

from ratherthan_dashboard.features.shared import top_bar
from ratherthan_dashboard.rendering import markup
from ratherthan_dashboard.session import visit
from ratherthan_dashboard.session.state import current_session
from ratherthan_dashboard.session.store import IDLE_HOURS, Browser, Loss

KEPT = (
    f"Your work is kept for this browser alone, in memory, until {IDLE_HOURS} hours after you "
    "last use it or until the dashboard stops."
)
CAUSES = {
    Loss.IDLE: f"it was not used for {IDLE_HOURS} hours",
    Loss.NO_ROOM: "the dashboard needed the memory for more recent visitors",
    Loss.RESTART: "the dashboard was restarted",
}


def loss_notice(browser: Browser) -> None:
    """Say why earlier work is gone, until the visitor dismisses that or begins again."""
    work = browser.work
    if work.is_large or work.awaited_file or current_session().opened_work:
        browser.loss = None
    if browser.loss is None:
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        st.warning(
            f"Your earlier work is gone, because {CAUSES[browser.loss]}. That includes uploads, "
            "rules, audits and causal models. If you saved a file, open it under Saved work."
        )
        st.button("Got it", key="loss_seen", on_click=setattr, args=(browser, "loss", None))


def had_work_script(browser: Browser) -> str:
    """Return a script with which the browser notes whether it has work that a restart loses."""
    has_work = browser.loss is not None or not browser.work.is_empty
    cookie = f"{visit.had_work_cookie()}=1; Path=/; SameSite=Lax"
    if not has_work:
        cookie += "; Max-Age=0"
    return f"<script>document.cookie = {json.dumps(cookie)};</script>"


def missing_files() -> None:
    """Stand in for a page whose link is about uploads that this browser does not hold."""
    with st.container(key="card_missing_files"):
        note = (
            "Uploads stay with the browser that gave them. Load the same table and model, with the "
            "same settings, and Explain a row opens this very question."
        )
        st.html(markup.heading("This link is about files that are not loaded here", note))
        with st.container(horizontal=True):
            if st.button("Load the files", type="primary", icon=":material/upload:"):
                st.switch_page(top_bar.DATA)
            if st.button("Look at an example instead"):
                st.switch_page(
                    top_bar.WHY, query_params=current_session().example_question().link()
                )
