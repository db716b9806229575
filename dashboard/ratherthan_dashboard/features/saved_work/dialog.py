"""Saving the visitor's work to a file, and opening one. A file that is refused changes nothing."""

from collections.abc import Collection
from dataclasses import replace

import streamlit as st

from ratherthan import DataError, RatherThanError, Rules
from ratherthan.causal import MAX_BYTES, brief
from ratherthan_dashboard import text
from ratherthan_dashboard.features.saved_work import causal, tables
from ratherthan_dashboard.features.saved_work.file import SavedWork
from ratherthan_dashboard.rendering import markup
from ratherthan_dashboard.ui import controls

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
    """Open work whose files have now been loaded, and say how the last opening went."""
    slot = st.container(key="saved_notice")
    name, saved = st.session_state.get("awaited_work", ("", None))
    if saved and tables.awaits_files(saved.table_work):
        files = f"{saved.table_work.table.title} and {saved.table_work.model.title}"
        with slot.container(horizontal=True, vertical_alignment="center"):
            st.info(text.markdown(f"{name} opens once {files} are loaded on Data and model."))
            st.button("Never mind", on_click=st.session_state.pop, args=("awaited_work",))
    elif saved:
        del st.session_state["awaited_work"]
        with slot:
            _try(name, saved, pages)
    for caution in st.session_state.pop("work_cautions", ()):
        slot.warning(text.markdown(caution))
    if opened := st.session_state.pop("work_opened", None):
        st.toast(text.markdown(f"Opened {opened}."))


@st.dialog("Saved work")
def _dialog(pages: Collection[str]) -> None:
    st.html(markup.heading("Save", SAVING))
    page = st.session_state["page"] or tables.FIRST_PAGE
    content = SavedWork(page, tables.capture(), causal.capture()).to_json().encode()
    if is_too_large := len(content) > MAX_BYTES:
        controls.problem("Your causal models are too large for one file. Save each on its page.")
    st.download_button(
        "Save my work",
        content,
        "work.ratherthan.json",
        "application/json",
        key="save_work",
        type="primary",
        icon=":material/download:",
        on_click="ignore",
        disabled=is_too_large,
    )
    st.html(markup.heading("Open", OPENING))
    key = f"open_work_{st.session_state.get('works_opened', 0)}"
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
        st.session_state["works_opened"] = st.session_state.get("works_opened", 0) + 1
        st.switch_page(f"app_pages/{page}.py", query_params=link)


def _restore(name: str, saved: SavedWork) -> tuple[str, dict[str, str]]:
    """Check every part before any is restored. Return the page to show, and its link."""
    of_table, page, link = saved.table_work, saved.page, {}
    waits = of_table is not None and tables.awaits_files(of_table)
    if of_table and waits:
        Rules.from_toml(of_table.rules)
    fitted = tables.fit(of_table) if of_table and not waits else None
    work, cautions = causal.fit(saved.causal_work) if saved.causal_work else (None, [])
    if work:
        st.session_state["causal"] = work
    if fitted:
        fitted.restore()
        cautions += fitted.cautions
        if page not in ("causal", "data"):
            link = fitted.question.link() | dict(fitted.pages.get(page, {}))
    st.session_state["work_cautions"] = cautions
    st.session_state.pop("awaited_work", None)
    if waits:
        st.session_state["awaited_work"] = name, replace(saved, causal_work=None)
        return "causal" if page == "causal" else "data", link
    st.session_state["work_opened"] = name
    return page, link
