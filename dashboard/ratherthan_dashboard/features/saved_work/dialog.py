"""Saving the visitor's work to a file, and opening one. A file that is refused changes nothing."""

from collections.abc import Collection
from dataclasses import replace

import streamlit as st

from ratherthan import DataError, RatherThanError, Rules
from ratherthan.causal import MAX_BYTES, brief
from ratherthan_dashboard import text
from ratherthan_dashboard.features.saved_work import causal, tables
from ratherthan_dashboard.rendering import markup
from ratherthan_dashboard.session.state import current_session
from ratherthan_dashboard.ui import controls, tab
from ratherthan_dashboard.work.saved_file import SavedWork

SAVING = (
    "One file keeps each page's question, the rules, the settings and your causal models. It names "
    "the table and the classifier, and holds neither."
)
OPENING = "Its question and rules replace yours. Undo, on the Rules page, brings your rules back."


def button(pages: Collection[str]) -> None:
    """Draw the way to the dialog, at the end of the top bar."""
    with st.container(key="pages_end", width="content"):
        if st.button("Saved work", key="saved_work", type="tertiary", icon=":material/save:"):
            _dialog(pages)


def notice(pages: Collection[str]) -> None:
    """Open work whose files have now been loaded, and say once how the last opening went."""
    session, container = current_session(), st.container(key="saved_notice")
    if session.awaited_work:
        name, saved = session.awaited_work
        if saved.table_work and tables.awaits_files(saved.table_work):
            files = f"{saved.table_work.table.title} and {saved.table_work.model.title}"
            with container.container(horizontal=True, vertical_alignment="center"):
                st.info(text.markdown(f"{name} opens once {files} are loaded on Data and model."))
                st.button("Never mind", on_click=setattr, args=(session, "awaited_work", None))
        else:
            session.awaited_work = None
            with container:
                _try(name, saved, pages)
    cautions, opened = session.opening_cautions, session.opened_work
    session.opening_cautions, session.opened_work = [], None
    for caution in cautions:
        container.warning(text.markdown(caution))
    if opened:
        st.toast(text.markdown(f"Opened {opened}."))


@st.dialog("Saved work")
def _dialog(pages: Collection[str]) -> None:
    st.html(markup.heading("Save", SAVING))
    page = current_session().page
    content = SavedWork(page, tables.capture(), causal.capture()).to_json().encode()
    if is_too_large := len(content) > MAX_BYTES:
        controls.problem("Your causal models are too large for one file. Save each on its page.")
    controls.download(
        "Save my work",
        content,
        "work.ratherthan.json",
        "application/json",
        key="save_work",
        type="primary",
        disabled=is_too_large,
    )
    st.html(markup.heading("Open", OPENING))
    key = tab.renewable_key("open_work")
    file = st.file_uploader(
        "Saved work", key=key, max_upload_size=MAX_BYTES // 10**6, label_visibility="collapsed"
    )
    if file is not None:
        _try(file.name, file.getvalue(), pages)


def _try(name: str, given: bytes | SavedWork, pages: Collection[str]) -> None:
    try:
        with st.spinner("Opening"):
            saved = given if isinstance(given, SavedWork) else SavedWork.from_json(given)
            if saved.page not in pages:
                raise DataError(f"There is no page {brief(saved.page)}.")
            page, link = _restore(name, saved)
    except RatherThanError as error:
        controls.problem(f"{name} was not opened, and nothing has changed. {error}")
    else:
        tab.renew("open_work")
        st.switch_page(f"app_pages/{page}.py", query_params=link)


def _restore(name: str, saved: SavedWork) -> tuple[str, dict[str, str]]:
    """Check every part before any is restored. Return the page to show, and its link."""
    of_table, page, link = saved.table_work, saved.page, {}
    waits = of_table is not None and tables.awaits_files(of_table)
    if of_table and waits:
        Rules.from_toml(of_table.rules)
    fitted = tables.fit(of_table) if of_table and not waits else None
    work, cautions = causal.fit(saved.causal_work) if saved.causal_work else (None, [])
    session = current_session()
    if work:
        session.causal = work
    if fitted:
        fitted.restore()
        cautions += fitted.cautions
        if page not in ("causal", "data"):
            link = fitted.question.link() | dict(fitted.pages.get(page, {}))
    session.opening_cautions = cautions
    session.awaited_work = None
    if waits:
        session.awaited_work = name, replace(saved, causal_work=None)
        return "causal" if page == "causal" else "data", link
    session.opened_work = name
    return page, link
