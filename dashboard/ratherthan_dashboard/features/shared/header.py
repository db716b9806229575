"""Choosing the example, the model and its cut-off."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from ratherthan import Band
from ratherthan_dashboard.features.shared import decision, top_bar
from ratherthan_dashboard.rendering import markup
from ratherthan_dashboard.session import address
from ratherthan_dashboard.session.state import current_session
from ratherthan_dashboard.ui import controls
from ratherthan_dashboard.work.question import LONG_BUDGET, OWN, PageQuestion
from ratherthan_dashboard.work.table_and_model import TableAndModel
from ratherthan_datasets import EXAMPLES

SWITCH = {True: "Changes flow", False: "Columns change alone"}


def source(
    asked: PageQuestion,
    loaded: TableAndModel,
    kept: Mapping[str, str | None] | None = None,
) -> DeltaGenerator:
    """Draw the table, its model, threshold, switch and accuracy. Return the bar, to add to.

    `kept` are the page's own parameters that go along to another table.
    """
    top_bar.in_force(loaded.rules)
    uploads = current_session().uploads
    titles = {OWN: uploads.loaded.table} if uploads.loaded else {}
    titles |= {name: example.title for name, example in EXAMPLES.items()}

    def opened(name: str) -> None:
        address.ask(
            address.resume_own_question()
            if name == OWN
            else current_session().example_question(name),
            kept,
        )

    bar = st.container(horizontal=True, vertical_alignment="center", gap="xsmall", key="source")
    with bar:
        _select("Example", titles, asked.example, opened)
        is_own = asked.example == OWN
        models = {asked.model: loaded.model} if is_own else EXAMPLES[asked.example].models
        _select("Model", models, asked.model, _change_model)
        decision.cut_off(loaded, lambda new: _change(asked, threshold=new))
        _switch(asked, loaded)
        st.html(markup.element("accuracy", decision.standing(loaded)))
    return bar


def line() -> DeltaGenerator:
    """Return the line that holds a question."""
    return st.container(horizontal=True, vertical_alignment="center", gap="xsmall", key="question")


def search_longer(asked: PageQuestion) -> None:
    """Offer the long budget, unless the question has had it."""
    if current_session().budget(asked) < LONG_BUDGET:
        controls.search_longer("longer", partial(address.search_longer, asked))


def words(escaped: str) -> None:
    """Draw a fixed part of the question."""
    st.html(f'<div class="rt-question">{escaped}</div>', width="content")


def _switch(asked: PageQuestion, loaded: TableAndModel) -> None:
    """Draw the choice between the causal graph and none, if the table has one."""

    def switched(flows: bool) -> None:
        latest = current_session().latest(asked)
        # Without the graph, a column that the model does not read has no value to edit.
        edits = tuple(edit for edit in latest.edits if edit[0] not in loaded.explainer.unread)
        address.ask(replace(latest.flowing(flows), edits=edits))

    if asked.rules.causes or asked.illustration:
        st.segmented_control(
            "What a change brings with it",
            [*SWITCH],
            format_func=SWITCH.__getitem__,
            required=True,
            label_visibility="collapsed",
            **controls.bound("changes", bool(loaded.rules.causes), switched),
        )


def _change(asked: PageQuestion, **changes: Any) -> None:
    address.ask(replace(current_session().latest(asked), **changes))


def _change_model(key: str) -> None:
    """Change the model of the table that was chosen last, which may still be loading."""
    latest = current_session().question
    if latest is not None and latest.example != OWN:
        has_it = key in EXAMPLES[latest.example].models
        # A threshold belongs to one model's probabilities, but a line to the table's score.
        line = Band.read(latest.threshold)
        address.ask(replace(latest, model=key, threshold=line) if has_it else latest)


def _select(label: str, titles: Mapping[str, str], chosen: str, ask: Callable[[str], None]) -> None:
    """Draw a select box that follows the URL, and changes it."""
    st.selectbox(
        label,
        list(titles),
        format_func=titles.__getitem__,
        label_visibility="collapsed",
        filter_mode=None,
        width=180,
        **controls.bound_in_view(label.lower(), chosen, ask),
    )
