"""Choosing what to compare: two rows or two models, and the second row."""

from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from ratherthan_dashboard import text
from ratherthan_dashboard.features.compare import compare_state
from ratherthan_dashboard.features.shared import header
from ratherthan_dashboard.features.why import what_if
from ratherthan_dashboard.rendering import markup
from ratherthan_dashboard.rendering.compare_markup import outcomes
from ratherthan_dashboard.session.state import current_session
from ratherthan_dashboard.ui import controls
from ratherthan_dashboard.work.pairing import AnsweredPairing, ComparedPair, ComparisonSide
from ratherthan_dashboard.work.question import PageQuestion
from ratherthan_dashboard.work.table_and_model import TableAndModel

MODES = {False: "Two rows", True: "Two models"}


def show(compared: AnsweredPairing[Any]) -> DeltaGenerator:
    """Draw the question, and the ways to a second row. Return the place for suggested rows."""
    pairing, both = compared.pairing, compared.result
    fact, surrogate = (
        markup.outcome(label, outcomes(both)) for label in (both.fact, both.surrogate)
    )
    with header.line():
        if pairing.of_models:
            first, second = (text.html(text.shorten(name, 24)) for name in pairing.names)
            joint = "and by" if both.same_outcome else f"but {surrogate} by"
            if pairing.one_row:
                _rows(pairing, f"Why {fact} by {first} {joint} {second} for", "")
            else:
                _rows(pairing, f"Why {fact} by {first} for", f"{joint} {second} for")
        elif both.same_outcome:
            _rows(pairing, f"Why {fact} for both", "and")
        else:
            _rows(pairing, f"Why {fact} for", f"but {surrogate} for")
        header.words("?")
        _steps(pairing.this.question, pairing.this.loaded)
    _edits(pairing)
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", key="suggested"):
        suggested = st.container(
            horizontal=True, vertical_alignment="center", gap="xsmall", width="content", key="pills"
        )
        if pairing.of_models:
            _second_row(pairing)
        else:
            with suggested:
                _suggestions(pairing)
        if st.button("Type one in", key="type_in", type="tertiary", icon=":material/edit:"):
            _typed(compared)
    return suggested


def unanswered(pairing: ComparedPair) -> None:
    """Draw the way to other rows, when these have no answer."""
    with header.line():
        _rows(pairing, "No answer for", "and")
        _steps(pairing.this.question, pairing.this.loaded)
    _edits(pairing)


def awaiting(asked: PageQuestion, loaded: TableAndModel) -> None:
    """Head the page while there is no second model."""
    with header.line():
        header.words("Load or train a second model, to compare on")
        header.row(asked, loaded)
        _steps(asked, loaded)


def _rows(pairing: ComparedPair, opening: str, joint: str) -> None:
    this, other = pairing.this, pairing.other
    header.words(opening)
    header.row(this.question, this.loaded)
    if not pairing.one_row:
        header.words(joint)
        header.row(other.question, other.loaded, "other_row", _ask_other(pairing))


def _edits(pairing: ComparedPair) -> None:
    header.edits(pairing.this.question, pairing.this.loaded)
    if not pairing.one_row:
        other = pairing.other
        header.edits(other.question, other.loaded, "other_unedit", _ask_other(pairing))


def _steps(asked: PageQuestion, loaded: TableAndModel) -> None:
    with st.container(
        horizontal=True,
        horizontal_alignment="right",
        gap="xsmall",
        vertical_alignment="center",
        key="modes",
    ):
        st.segmented_control(
            "What to compare",
            list(MODES),
            format_func=MODES.__getitem__,
            required=True,
            label_visibility="collapsed",
            **controls.bound(
                "mode", compare_state.wants_models(), partial(compare_state.ask_about_models, asked)
            ),
        )
        header.steps(asked, loaded)


def _suggestions(pairing: ComparedPair) -> None:
    """Offer the nearest real rows that have another outcome."""
    this, neighbours = pairing.this, pairing.this.nearest()
    outcomes = {str(neighbour.outcome) for neighbour in neighbours}
    title = f"Nearest {text.shorten(min(outcomes), 24)}" if len(outcomes) == 1 else "Nearest others"
    title = title if neighbours else "No row with another outcome was found"
    st.html(markup.element("stage", title), width="content")
    for index, neighbour in enumerate(neighbours):
        other = pairing.other.question.about(neighbour.number)
        controls.pill(
            this.loaded.row_name(neighbour.number),
            text.count(neighbour.differences, "difference"),
            f"nearest_{index}",
            other == pairing.other.question,
            partial(_ask_other(pairing), other),
        )


def _second_row(pairing: ComparedPair) -> None:
    """Let the second model have a row of its own, as for one case at two dates."""
    if pairing.one_row:
        other, offer = pairing.other, "Another row for the second model"
        header.row(other.question, other.loaded, "own_row", _ask_other(pairing), offer)
    else:
        st.button(
            "The same row for both",
            key="same_row",
            type="tertiary",
            icon=":material/undo:",
            on_click=_ask_other(pairing),
            args=(None,),
        )


@st.dialog("Type in the second row", width="large")
def _typed(compared: AnsweredPairing[Any]) -> None:
    pairing = compared.pairing
    this, other = pairing.this.question, pairing.other
    edits = other.loaded.edits(this.row, this.edits, {})
    starts = [
        ComparisonSide(replace(other.question, row=this.row, edits=edits), other.loaded),
        other,
    ]
    index = 0
    if starts[0] != other:
        names = [text.markdown(text.shorten(name, 44)) for name in pairing.row_names]
        index = st.radio(
            "Start from", (0, 1), format_func=names.__getitem__, horizontal=True, key="start"
        )
    controls.note("For the same case at another date, change the values that have moved since.")
    start, loaded = starts[index].question, other.loaded
    draft = current_session().comparison_view_of(pairing).drafts.setdefault(start, {})
    with st.container(key="typed_draft"):
        scored = what_if.verdict(start, loaded, draft, outcomes(compared.result))
    what_if.fields(start, loaded, draft, other.values)
    if st.button(
        "Compare with this row", key="typed", type="primary", disabled=not (scored and draft)
    ):
        _ask_other(pairing)(replace(start, edits=loaded.edits(start.row, start.edits, draft)))
        st.rerun()


def _ask_other(pairing: ComparedPair) -> "partial[None]":
    return partial(compare_state.ask_other, pairing.this.question)
