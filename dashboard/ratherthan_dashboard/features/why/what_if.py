"""The row's own values, editable and rescored at once."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from typing import Any

import streamlit as st

from ratherthan import RatherThanError, Rule
from ratherthan.tables import Categories, Column, Numbers
from ratherthan.wording import rounded_text, value_text
from ratherthan_dashboard import text
from ratherthan_dashboard.rendering import markup
from ratherthan_dashboard.session import address
from ratherthan_dashboard.session.state import current_session
from ratherthan_dashboard.session.views import AnswerView
from ratherthan_dashboard.ui import components, controls, tab, value_fields
from ratherthan_dashboard.work.answers import AnsweredQuestion
from ratherthan_dashboard.work.focus import best_few
from ratherthan_dashboard.work.question import PageQuestion
from ratherthan_dashboard.work.table_and_model import TableAndModel

FIRST_FIELDS = 12


def try_button(
    case: AnsweredQuestion, changes: Mapping[str, Any], key: str, primary: bool = False
) -> None:
    """Draw a button that puts `changes`, and nothing else, into the editor."""

    def load() -> None:
        view = current_session().view_of(case.question)
        links = case.loaded.explainer.rules.links
        view.draft = {name: new for name, new in changes.items() if name not in links}
        view.scroll_to_draft = True
        st.rerun("what_if")

    st.button(
        "Try it",
        key=key,
        type="primary" if primary else "tertiary",
        icon=":material/tune:",
        on_click=load,
    )


@st.fragment(key="what_if")
def show(case: AnsweredQuestion) -> None:
    """Draw the editor, the values that matter first, under the verdict on its contents."""
    view = current_session().view_of(case.question)
    reasons = (column for contrast in case.answer.contrasts for column in contrast.applied)
    order = list(dict.fromkeys([*reasons, *case.values]))
    shown = order if view.all_fields else best_few(order, list(view.draft), FIRST_FIELDS)
    with st.container(key="card_what_if", height="stretch"):
        st.html(
            markup.heading(
                "What if the values were different?", "Edit any value to see what the model says."
            )
        )
        with st.container(key="draft"):
            scored = verdict(case.question, case.loaded, view.draft, case.answer)
        fields(case.question, case.loaded, view.draft, shown)
        with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
            _actions(case, view, scored)
            if len(order) > FIRST_FIELDS:
                st.space("stretch")
                label = "Fewer" if view.all_fields else f"All {len(order)} values"
                controls.fold(
                    label, "all_fields", view, "all_fields", not view.all_fields, view.all_fields
                )
        if view.scroll_to_draft:
            view.scroll_to_draft = False
            components.scroll_to("card_what_if")


def verdict(
    asked: PageQuestion, loaded: TableAndModel, draft: Mapping[str, Any], outcomes: markup.Outcomes
) -> bool:
    """Draw the verdict on a draft of the question's row, and say whether the model gave one."""
    links = loaded.explainer.rules.links
    draft = {name: new for name, new in draft.items() if name not in links}
    try:
        trial = loaded.trial(asked.row, asked.edits, draft)
        given = loaded.verdict(asked.row, loaded.edits(asked.row, asked.edits, draft))
    except RatherThanError as error:
        st.error(text.markdown(error))
        return False
    title = f"With {text.count(len(draft), 'change')}, the model says" if draft else "As it stands"
    values, labels = loaded.values(asked.row, asked.edits), loaded.explainer.labels
    st.html(
        markup.gauge(given, outcomes, title)
        + markup.followed(trial.follows, values, labels)
        + (markup.forbidden(trial.broken, asked.rules) if draft else "")
    )
    return True


def fields(
    asked: PageQuestion, loaded: TableAndModel, draft: dict[str, Any], shown: Iterable[str]
) -> None:
    """Draw a field for each column shown. `draft` holds what differs from the question's row."""
    columns = {column.name: column for column in loaded.explainer.columns.values()}
    values, explainer = loaded.values(asked.row, asked.edits), loaded.explainer
    links = {rule.subject: rule for rule in explainer.rules.limiting if rule.kind == "links"}
    follows = loaded.trial(asked.row, asked.edits, draft).follows if links else {}
    with st.container(key="fields"):
        for name in shown:
            # Another table's field of the same number may be another kind of widget.
            key = f"field_{list(columns).index(name)}_{asked.table_key}"
            if name in links:
                value = follows.get(name, values[name])
                _linked_field(links[name], explainer.labels[name], value, f"linked_{key}")
            else:
                _field(columns[name], explainer.labels[name], values[name], draft, key)


def _actions(case: AnsweredQuestion, view: AnswerView, scored: bool) -> None:
    ready = scored and bool(view.draft)
    if st.button("Explain the edited row", key="explain", type="primary", disabled=not ready):
        address.ask(replace(case.question, edits=case.edits(view.draft)))
        components.request_scroll()
        st.rerun()
    st.button("Reset", key="reset", disabled=not view.draft, on_click=view.draft.clear)


def _linked_field(link: Rule, label: str, value: Any, key: str) -> None:
    tab.set_widget_value(key, rounded_text(value, ""))
    st.text_input(
        text.markdown(label),
        key=key,
        disabled=True,
        icon=":material/link:",
        help=text.markdown(f"By your rules, {link}."),
    )


def _field(column: Column, label: str, own: Any, draft: dict[str, Any], key: str) -> None:
    value = draft.get(column.name, own)

    def put(new: Any) -> None:
        # A filled cell is never emptied, so clearing a field restores it.
        if new is None or new == own:
            draft.pop(column.name, None)
        else:
            draft[column.name] = new

    label = text.markdown(label)
    label = f":blue[**{label}**]" if column.name in draft else label
    blank = value_text(None)
    if isinstance(column, Categories):
        options = list(dict.fromkeys([*column.values, *([] if own is None else [own])]))
        index, bound = None if own is None else 0, controls.bound(key, value, put)
        st.selectbox(label, options, index, value_text, placeholder=blank, **bound)
    elif isinstance(column, Numbers) and not _meets_infinity(column, own, value):
        _number_field(column, label, own, value, put, key)
    else:
        value_fields.as_text(label, key, column, value, put, placeholder=blank)


def _meets_infinity(column: Numbers, *values: Any) -> bool:
    ends = column.value(0), column.value(column.size - 1)
    return any(map(value_fields.is_infinite, (*values, *ends)))


def _number_field(
    column: Numbers, label: str, own: Any, value: Any, put: Callable[[Any], None], key: str
) -> None:
    decimals = max(column.decimals, 0)
    is_rounded = column.has_even_steps and (value is None or round(value, decimals) == value)

    def typed(new: float | None) -> None:
        # Score the number that the field shows, not the longer one that was typed.
        put(column.read(round(new, decimals) if is_rounded and new is not None else new))

    st.number_input(
        label,
        value=None if own is None else "min",
        step=10.0**-column.decimals,
        format=f"%.{decimals}f" if is_rounded else value_fields.EXACT,
        placeholder=value_text(None),
        **controls.bound(key, None if value is None else float(value), typed),
    )
