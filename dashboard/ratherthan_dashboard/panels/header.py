"""Choosing the example, the model, the row and the foil."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

import streamlit as st

from ratherthan_dashboard import markup, state, text
from ratherthan_dashboard.cached import Case
from ratherthan_dashboard.panels import row_picker
from ratherthan_dashboard.question import Question, opening
from ratherthan_datasets import EXAMPLES


def source(case: Case) -> None:
    """Draw the top bar: the example, its model and how often that is right."""
    asked, trained = case.question, case.bench.trained
    with st.container(horizontal=True, vertical_alignment="center", key="source"):
        st.html('<div class="rt-brand"><i></i>ratherthan</div>', width="content")
        titles = {name: example.title for name, example in EXAMPLES.items()}
        _select("Example", titles, asked.example, opening, width=180)
        models = case.bench.example.models
        _select("Model", models, asked.model, lambda key: replace(asked, model=key), width=180)
        if trained.accuracy is None:
            accuracy = "A textbook model: no rows are held out"
        else:
            held_out = text.count(len(trained.held_out), "held-out row")
            accuracy = f"{trained.accuracy:.1%} accurate on {held_out}"
        search = f"{case.answer.method.name.removesuffix('s').capitalize()} search"
        st.html(markup.element("accuracy", f"{accuracy} · {search}"), width="content")


def question(case: Case) -> None:
    """Draw the question as a sentence whose parts can be changed."""
    asked, answer = case.question, case.answer
    foils = [label for label in case.bench.explainer.classes if label != answer.fact]
    opening_words = f"Why {markup.outcome(answer.fact, answer)} rather than"
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", key="question"):
        if len(foils) == 1:
            _words(f"{opening_words} {markup.outcome(foils[0], answer)} for")
        else:
            _words(opening_words)
            # By place, since a select box takes None for no choice.
            options = [None, *foils]
            names = dict(enumerate(["anything else", *map(str, foils)]))
            chosen = options.index(asked.foil)
            _select("Foil", names, chosen, lambda at: replace(asked, foil=options[at]), width=190)
            _words("for")
        _row(case)
    if asked.edits:
        _edits(case)


def _row(case: Case) -> None:
    asked, noun = case.question, case.bench.example.row_noun
    name = text.markdown(f"{'edited ' * bool(asked.edits)}{noun} {asked.row}")
    st.button(
        name,
        key="row",
        icon=":material/expand_more:",
        icon_position="right",
        on_click=row_picker.open_picker,
    )
    _words("?")
    with st.container(horizontal=True, horizontal_alignment="right", gap="xsmall", key="steps"):
        for label, icon, step in (("Previous", "left", -1), ("Next", "right", 1)):
            st.button(
                label,
                key=label.lower(),
                icon=f":material/chevron_{icon}:",
                icon_position="left" if step < 0 else "right",
                on_click=state.ask,
                args=(asked.about((asked.row + step) % len(case.bench.table)),),
            )
    row_picker.show_if_open(case)


def _edits(case: Case) -> None:
    asked, bench = case.question, case.bench
    changed = markup.changes(dict(asked.edits), bench.values(asked.row), bench.explainer.labels)
    with st.container(horizontal=True, vertical_alignment="center", key="edits"):
        st.html(f'<div class="rt-edits">{markup.element("stage", "Edited")}{changed}</div>')
        st.button(
            "Back to the real row",
            key="unedit",
            type="tertiary",
            icon=":material/undo:",
            on_click=state.ask,
            args=(asked.about(asked.row),),
        )


def _words(words: str) -> None:
    st.html(f'<div class="rt-question">{words}</div>', width="content")


def _select(
    label: str, titles: Mapping[Any, str], chosen: Any, ask: Callable[[Any], Question], width: int
) -> None:
    """Draw a select box that follows the URL, and changes it."""
    key = label.lower()
    st.session_state[key] = chosen
    st.selectbox(
        label,
        list(titles),
        format_func=titles.__getitem__,
        key=key,
        on_change=lambda: state.ask(ask(st.session_state[key])),
        label_visibility="collapsed",
        filter_mode=None,
        width=width,
    )
