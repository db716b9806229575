"""Rules in one click: what the table suggests, each with its evidence."""

from dataclasses import dataclass
from functools import partial

import streamlit as st

from ratherthan import Rules, Suggestion
from ratherthan_dashboard import text
from ratherthan_dashboard.features.rules.editor import RulesEditor
from ratherthan_dashboard.features.shared import suggested
from ratherthan_dashboard.rendering import markup
from ratherthan_dashboard.session.state import current_session
from ratherthan_dashboard.ui import controls

FIRST_SHOWN = 6
NOTE = "Guessed from the table's names and values. None is in force until you accept it."


@dataclass(slots=True)
class _Unfolded:
    all_suggestions: bool = False


def show(editor: RulesEditor) -> None:
    """Draw the card, unless nothing is left to suggest."""
    table_key, view = editor.question.table_key, current_session().view(_Unfolded)
    pending = suggested.pending(editor.loaded, table_key)
    if pending:
        with st.container(key="card_suggested"):
            with st.container(horizontal=True, vertical_alignment="center"):
                st.html(markup.heading("Suggested rules", NOTE))
                if len(pending) > 1:
                    label, accept = (
                        f"Accept all {len(pending):,}",
                        partial(_accept, editor, pending.rules),
                    )
                    st.button(label, key="accept_all", type="primary", on_click=accept)
            with st.container(key="suggestions"):
                for each in pending if view.all_suggestions else pending[:FIRST_SHOWN]:
                    _line(editor, each)
            controls.all_or_few(len(pending), FIRST_SHOWN, "suggestion", view, "all_suggestions")
    if dismissed := len(suggested.offered(editor.loaded)) - len(pending):
        label = f"Show {text.count(dismissed, 'dismissed suggestion')}"
        st.button(
            label, key="restore", type="tertiary", on_click=suggested.restore, args=(table_key,)
        )


def _line(editor: RulesEditor, suggestion: Suggestion) -> None:
    # The key outlasts a change of place, so a second click cannot accept the next suggestion.
    columns = [*editor.loaded.explainer.labels]
    place = columns.index(suggestion.column) if suggestion.column in columns else suggestion.column
    key = f"{suggestion.kind}_{place}"
    with st.container(horizontal=True, gap="xxsmall", wrap=False, key=f"suggestion_{key}"):
        st.html(
            markup.element("subtitle", suggestion.title)
            + markup.element("note", suggestion.evidence)
        )
        st.button("Accept", key=f"accept_{key}", on_click=_accept, args=(editor, suggestion.rules))
        dismiss = partial(suggested.dismiss, suggestion, editor.question.table_key)
        controls.icon("Dismiss", f"dismiss_{key}", "close", dismiss)


def _accept(editor: RulesEditor, added: Rules) -> None:
    editor.change("file", lambda rules: rules.merged(added))
