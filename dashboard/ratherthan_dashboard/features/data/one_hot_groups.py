"""The groups of 0/1 columns that stand for one category each."""

from collections.abc import Hashable, Mapping, Sequence
from functools import partial

import streamlit as st

from ratherthan.files import TableFile
from ratherthan_dashboard import text
from ratherthan_dashboard.ui import controls, tab
from ratherthan_dashboard.work.data import reading
from ratherthan_dashboard.work.data.upload_state import UploadState

Groups = Mapping[str, Sequence[Hashable]]


def show(uploads: UploadState, table: TableFile) -> None:
    """Draw the groups, to correct, if the model reads any 0/1 columns."""
    groups = uploads.setup.one_hot
    if groups is None:
        groups = uploads.loaded.explainer.one_hot if uploads.loaded and uploads.is_ready else {}
    key, used = reading.keys(table), set(reading.features(uploads.setup, table))
    flags = [
        key[column.name]
        for column in table.columns
        if column.name in used and {*column.common, column.low, column.high} <= {0, 1, None}
        if column.distinct <= 2
    ]
    if len(flags) < 2 and uploads.setup.one_hot is None:
        return
    free = [flag for flag in flags if not any(flag in group for group in groups.values())]
    with st.expander(f"One-hot groups: {len(groups) or 'none'}", key="groups"):
        controls.note("A group changes as one value. Empty a group to part its columns.")
        for index, (name, members) in enumerate(groups.items()):
            st.multiselect(
                text.markdown(name),
                [*members, *free],
                **controls.bound(
                    f"group_{index}", list(members), partial(_set, uploads, groups, name)
                ),
            )
        if len(free) > 1:
            _new_group(uploads, groups, free)
        if uploads.setup.one_hot is not None:
            st.button(
                "Detect them again",
                key="detect_groups",
                type="tertiary",
                on_click=partial(uploads.change, one_hot=None),
            )


def _new_group(uploads: UploadState, groups: Groups, free: list[Hashable]) -> None:
    def add() -> None:
        name, members = tab.widget_value("group_name").strip(), tab.widget_value("group_flags")
        name = name or " / ".join(map(str, members))
        _set(uploads, groups, name, [*groups.get(name, ()), *members])

    with st.form("new_group", clear_on_submit=True, border=False):
        st.multiselect("New group", free, key="group_flags", placeholder="Its 0/1 columns")
        with st.container(horizontal=True, gap="xsmall"):
            st.text_input(
                "Its name", key="group_name", placeholder="Its name", label_visibility="collapsed"
            )
            st.form_submit_button("Add", key="add_group", on_click=add)


def _set(uploads: UploadState, groups: Groups, name: str, members: Sequence[Hashable]) -> None:
    changed = {**groups, name: members}
    uploads.change(one_hot={group: tuple(flags) for group, flags in changed.items() if flags})
