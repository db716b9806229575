"""The model's name, variables and equations as fields to edit, and its file."""

import re
from functools import partial

import streamlit as st

from ratherthan_dashboard import text
from ratherthan_dashboard.features.shared import saving
from ratherthan_dashboard.rendering import markup
from ratherthan_dashboard.session.state import current_session
from ratherthan_dashboard.ui import components, controls
from ratherthan_dashboard.work.causal.causal_work import CausalWork
from ratherthan_dashboard.work.causal.sheet import Draft, SheetView, VariableRow

NOTE = (
    "Edit any field, and the answer follows. A variable without an equation is an input. An "
    "equation may use names, arithmetic, comparisons, “and”, “or”, “not”, min, max, abs, round "
    "and “a if condition else b”."
)
HEADS = {
    "name": "As equations write it",
    "label": "As sentences write it",
    "values": "Parted by commas",
    "equation": "Empty for an input",
}
FIRST_LINES = 12
# A longer equation gets a field of several lines.
LINE_CHARACTERS = 70


def show(work: CausalWork) -> None:
    """Draw the variables, with a problem under the one that has it, and ways to save and load."""
    draft, view = work.draft(), current_session().view(SheetView)
    with st.container(key="card_editor"):
        st.html(markup.heading("What are the variables and equations?", NOTE))
        with st.container(horizontal=True, vertical_alignment="bottom"):
            title = work.titles()[draft.model]
            named = controls.bound("model_name", title, partial(work.rename, draft))
            st.text_input("Name of the model", width=320, **named)
            words = _search(draft)
        heads = (
            f'<span title="{text.html(tip)}">{head.title()}</span>' for head, tip in HEADS.items()
        )
        st.html(f'<div class="rt-stage rt-variable-heads">{"".join(heads)}</div>')
        found = draft.matching(words)
        shown = dict.fromkeys(found[: FIRST_LINES + view.more_lines])
        at_fault = draft.problem.row if draft.problem else None
        with st.container(gap="xxsmall"):
            for number in draft.rows:
                if number in shown or number in (at_fault, draft.added):
                    with st.container(gap="xxsmall", key=f"variable_{number}"):
                        _line(work, draft, number)
        with st.container(key="editor_problem"):
            if draft.problem and at_fault is None:
                _problem(work, draft)
        with st.container(horizontal=True):
            st.button(
                "Add a variable",
                key="add_variable",
                type="tertiary",
                icon=":material/add:",
                on_click=work.edit,
                args=(draft, draft.add),
            )
            controls.more(len(found) - len(shown), "variable", view, "more_lines", FIRST_LINES)
        _files(work, draft)
        if view.wants_scroll:
            view.wants_scroll = False
            components.scroll_to("card_editor")


def _search(draft: Draft) -> str:
    if len(draft.rows) <= FIRST_LINES:
        return ""
    return st.text_input(
        "Find a variable", icon=":material/search:", key="find_variable", width=220
    )


def _line(work: CausalWork, draft: Draft, number: int) -> None:
    row = draft.rows[number]

    def typed(part: str, words: str) -> None:
        work.edit(draft, partial(draft.put, number, part, words))

    with st.container(key=f"variable_line_{number}"):
        for part, words in zip(VariableRow._fields, row, strict=True):
            is_long = part == "equation" and (len(words) > LINE_CHARACTERS or "\n" in words)
            field = partial(st.text_area, height="content") if is_long else st.text_input
            key = f"{'long_' if is_long else ''}{part}_{number}"
            field(
                f"{part.title()} of variable {number + 1}",
                label_visibility="collapsed",
                placeholder="None: an input" if part == "equation" else part.title(),
                **controls.bound(key, words, partial(typed, part)),
            )
        remove = partial(work.edit, draft, partial(draft.remove, number))
        controls.icon(f"Remove variable {number + 1}", f"drop_variable_{number}", "close", remove)
    if draft.problem and draft.problem.row == number:
        _problem(work, draft)


def _problem(work: CausalWork, draft: Draft) -> None:
    assert draft.problem is not None
    with st.container(horizontal=True, vertical_alignment="center"):
        controls.problem(
            f"{draft.problem.words} The answer is for the last model that had no problem."
        )
        st.button("Go back to it", key="discard_draft", on_click=work.discard, args=(draft,))


def _files(work: CausalWork, draft: Draft) -> None:
    def file() -> saving.TextFile:
        title = work.titles()[draft.model]
        stem = "-".join(re.findall(r"\w+", title.lower())) or "model"
        return saving.TextFile(
            f"{stem}.json", "application/json", work.model().named(title).to_json()
        )

    with st.container(horizontal=True, vertical_alignment="center", key="files"):
        with st.container(width="content", gap=None):
            is_refused = saving.button("Save the model", "save", file, is_ready=not draft.problem)
        st.html(markup.element("note", "or load one:"), width="content")
        controls.upload("A causal model", "causal_file", "Checking the model", partial(_load, work))
    controls.problem(
        "Not saved: mend the problem above first." if is_refused else work.load_problem
    )


def _load(work: CausalWork, name: str, content: bytes) -> None:
    work.load(name, content)
    if work.load_problem is None:
        components.request_scroll()
