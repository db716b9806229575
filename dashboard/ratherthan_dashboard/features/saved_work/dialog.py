"""Saving the visitor's work to a file, and opening one. A file that is refused changes nothing."""

from collections.abc import Collection

import streamlit as st

from ratherthan import DataError, RatherThanError, Rules
from ratherthan.causal import MAX_BYTES, brief
from ratherthan.wording import listed
from ratherthan_dashboard import text
from ratherthan_dashboard.features.saved_work import causal, tables
from ratherthan_dashboard.rendering import markup
from ratherthan_dashboard.session.state import current_session
from ratherthan_dashboard.ui import controls, tab
from ratherthan_dashboard.work.saved_file import SavedWork

SAVING = (
    "One file keeps each page's question, the rules and settings of every table, and your causal "
    "models. It holds no table and no classifier; one that was trained here is trained again."
)
OPENING = "Its questions and rules replace yours. Undo, on the Rules page, brings your rules back."


def button(pages: Collection[str]) -> None:
    """Draw the way to the dialog, at the end of the top bar."""
    with st.container(key="pages_end", width="content"):
        if st.button("Saved work", key="saved_work", type="tertiary", icon=":material/save:"):
            _dialog(pages)


def notice(pages: Collection[str]) -> None:
    """Open work whose files have now been loaded, and say once how the last opening went."""
    session = current_session()
    if session.work.awaited_file:
        name, saved = session.work.awaited_file
        if missing := [file for each in saved.tables for file in tables.missing_files(each)]:
            words = f"The work on your files in {name} opens once you load {listed(missing)}"
            with st.container(horizontal=True, vertical_alignment="center"):
                st.info(text.markdown(f"{words} on Data and model."))
                st.button("Never mind", on_click=setattr, args=(session.work, "awaited_file", None))
        else:
            _try(name, saved, pages)
            session.work.awaited_file = None
    cautions, opened = session.opening_cautions, session.opened_work
    session.opening_cautions, session.opened_work = [], None
    for caution in cautions:
        st.warning(text.markdown(caution))
    if opened:
        st.toast(text.markdown(f"Opened {opened}."))


@st.dialog("Saved work")
def _dialog(pages: Collection[str]) -> None:
    st.html(markup.heading("Save", SAVING))
    page = current_session().page
    captured = tables.capture()
    saved = SavedWork(page, next(iter(captured), None), causal.capture(), captured[1:])
    content = saved.to_json().encode()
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
    waiting = [each for each in saved.tables if tables.missing_files(each)]
    for each in waiting:
        Rules.from_toml(each.rules)
    fitted = [tables.fit(each) for each in saved.tables if each not in waiting]
    work, cautions = causal.fit(saved.causal_work) if saved.causal_work else (None, [])
    session, page, link = current_session(), saved.page, {}
    if work:
        causal.restore(work)
    for checked in fitted:
        checked.restore()
        cautions += checked.cautions
    if saved.table_work in waiting:
        page = "causal" if page == "causal" else "data"
    elif fitted and page not in ("causal", "data"):
        link = fitted[-1].question.link() | dict(fitted[-1].pages.get(page, {}))
    session.opening_cautions = cautions
    session.work.awaited_file = (name, SavedWork(saved.page, waiting[-1])) if waiting else None
    session.opened_work = None if waiting else name
    return page, link
