"""Choosing the example, the model, the row and the foil."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from ratherthan import Method
from ratherthan_dashboard import markup, state, text
from ratherthan_dashboard.bench import Workbench
from ratherthan_dashboard.cached import Case
from ratherthan_dashboard.own import session
from ratherthan_dashboard.panels import decision, row_picker
from ratherthan_dashboard.question import OWN, Question, opening
from ratherthan_datasets import EXAMPLES


def source(asked: Question, bench: Workbench, method: Method | None = None) -> DeltaGenerator:
    """Draw the table, its model and threshold, and its accuracy. Return the bar, to add to."""
    desk = session.desk()
    titles = {OWN: desk.bench.source.title} if desk.bench else {}
    titles |= {name: example.title for name, example in EXAMPLES.items()}

    def opened(name: str) -> Question:
        return state.own_question(desk) if name == OWN else opening(name)

    bar = st.container(horizontal=True, vertical_alignment="center", gap="xsmall", key="source")
    with bar:
        _select("Example", titles, asked.example, opened, width=180)
        is_own = asked.example == OWN
        models = (
            {asked.model: bench.source.model_title} if is_own else EXAMPLES[asked.example].models
        )
        # A threshold belongs to one model's probabilities.
        fresh = replace(asked, threshold=None)
        _select("Model", models, asked.model, lambda key: replace(fresh, model=key), width=180)
        decision.cut_off(bench, lambda new: state.ask(replace(asked, threshold=new)))
        st.html(markup.element("accuracy", decision.standing(bench, method)))
    return bar


def unanswered(asked: Question, bench: Workbench) -> None:
    """Draw the way to another row, when this one has no answer."""
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", key="question"):
        _words("No answer for")
        _row(asked, bench, "")
    if asked.edits:
        _edits(asked, bench)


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
        _row(asked, case.bench, "?")
    if asked.edits:
        _edits(asked, case.bench)


def _row(asked: Question, bench: Workbench, closing: str) -> None:
    name = text.markdown(
        "edited " * bool(asked.edits) + text.shorten(bench.row_name(asked.row), 44)
    )
    st.button(
        name,
        key="row",
        icon=":material/expand_more:",
        icon_position="right",
        on_click=row_picker.open_picker,
    )
    _words(closing)
    with st.container(horizontal=True, horizontal_alignment="right", gap="xsmall", key="steps"):
        for label, icon, step in (("Previous", "left", -1), ("Next", "right", 1)):
            st.button(
                label,
                key=label.lower(),
                icon=f":material/chevron_{icon}:",
                icon_position="left" if step < 0 else "right",
                on_click=state.ask,
                args=(asked.about((asked.row + step) % len(bench)),),
            )
    row_picker.show_if_open(asked, bench)


def _edits(asked: Question, bench: Workbench) -> None:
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
