"""Choosing the example, the model, the row and the foil."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, Literal

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from ratherthan import Method
from ratherthan_dashboard import text
from ratherthan_dashboard.features.shared import decision, row_picker, top_bar
from ratherthan_dashboard.rendering import markup
from ratherthan_dashboard.session import address
from ratherthan_dashboard.session.state import current_session
from ratherthan_dashboard.ui import controls
from ratherthan_dashboard.work.answers import AnsweredQuestion
from ratherthan_dashboard.work.question import LONG_BUDGET, OWN, PageQuestion
from ratherthan_dashboard.work.table_and_model import TableAndModel
from ratherthan_datasets import EXAMPLES

Ask = Callable[[PageQuestion], None]


def source(
    asked: PageQuestion,
    loaded: TableAndModel,
    method: Method | None = None,
    kept: Mapping[str, str | None] | None = None,
) -> DeltaGenerator:
    """Draw the table, its model and threshold, and its accuracy. Return the bar, to add to.

    `kept` are the page's own parameters that go along to another table.
    """
    top_bar.in_force(asked.rules)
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
        # A threshold belongs to one model's probabilities.
        _select(
            "Model",
            models,
            asked.model,
            lambda key: _change(asked, model=key, threshold=None),
        )
        decision.cut_off(loaded, lambda new: _change(asked, threshold=new))
        st.html(markup.element("accuracy", decision.standing(loaded, method)))
    return bar


def line() -> DeltaGenerator:
    """Return the line that holds a question."""
    return st.container(horizontal=True, vertical_alignment="center", gap="xsmall", key="question")


def unanswered(asked: PageQuestion, loaded: TableAndModel) -> None:
    """Draw the way to another row, when this one has no answer."""
    with line():
        words("No answer for")
        row(asked, loaded)
        steps(asked, loaded)
    edits(asked, loaded)


def question(case: AnsweredQuestion) -> None:
    """Draw the question as a sentence whose parts can be changed."""
    asked, answer = case.question, case.answer
    foils = [label for label in case.loaded.explainer.classes if label != answer.fact]
    opening_words = f"Why {markup.outcome(answer.fact, answer)} rather than"
    with line():
        if len(foils) == 1:
            words(f"{opening_words} {markup.outcome(foils[0], answer)} for")
        else:
            words(opening_words)
            foil(asked, foils, asked.foil)
            words("for")
        row(asked, case.loaded)
        words("?")
        steps(asked, case.loaded)
    edits(asked, case.loaded)


def foil(asked: PageQuestion, foils: Sequence[Any], chosen: Any) -> None:
    """Draw the choice among several foils, wide enough to read the chosen one."""
    titles = {None: "anything else"} | {label: str(label) for label in foils}
    controls.choose(
        "Outcome to ask about",
        "foil",
        titles,
        chosen,
        lambda new: _change(asked, foil=new),
        label_visibility="collapsed",
        filter_mode=None,
        width=min(max(60 + 12 * len(titles[chosen]), 200), 480),
    )


def row(
    asked: PageQuestion,
    loaded: TableAndModel,
    key: str = "row",
    ask: Ask = address.ask,
    offer: str = "",
) -> None:
    """Draw the row's name, or the words of an `offer`, which opens the table to choose another."""
    name = offer or text.markdown(text.shorten(loaded.row_name(asked.row, asked.edits), 44))
    kind: Literal["tertiary", "secondary"] = "tertiary" if offer else "secondary"

    def picked(number: int) -> None:
        ask((current_session().latest(asked) if ask is address.ask else asked).about(number))

    st.button(
        name,
        key=key,
        type=kind,
        icon=":material/expand_more:",
        icon_position="right",
        on_click=row_picker.dialog,
        args=(asked.table_key, loaded, picked),
    )


def steps(asked: PageQuestion, loaded: TableAndModel) -> None:
    """Draw the buttons to the rows before and after this one."""

    def move(step: int) -> None:
        latest = current_session().latest(asked)
        address.ask(latest.about((latest.row + step) % len(loaded)))

    with st.container(horizontal=True, horizontal_alignment="right", gap="xsmall", key="steps"):
        for label, icon, step in (("Previous", "left", -1), ("Next", "right", 1)):
            st.button(
                label,
                key=label.lower(),
                icon=f":material/chevron_{icon}:",
                icon_position="left" if step < 0 else "right",
                on_click=move,
                args=(step,),
            )


def edits(
    asked: PageQuestion, loaded: TableAndModel, key: str = "unedit", ask: Ask = address.ask
) -> None:
    """Draw how the row was edited, if it was, and the way back."""
    if not asked.edits:
        return
    labels, links = loaded.explainer.labels, loaded.explainer.rules.links
    changed = markup.changes(dict(asked.edits), loaded.values(asked.row), labels, links)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.html(f'<div class="rt-edits">{markup.element("stage", "Edited")}{changed}</div>')
        st.button(
            "Back to the real row",
            key=key,
            type="tertiary",
            icon=":material/undo:",
            on_click=ask,
            args=(asked.about(asked.row),),
        )


def search_longer(asked: PageQuestion) -> None:
    """Offer the long budget, unless the question has had it."""
    if current_session().budget(asked) < LONG_BUDGET:
        controls.search_longer("longer", partial(address.search_longer, asked))


def words(escaped: str) -> None:
    """Draw a fixed part of the question."""
    st.html(f'<div class="rt-question">{escaped}</div>', width="content")


def _change(asked: PageQuestion, **changes: Any) -> None:
    address.ask(replace(current_session().latest(asked), **changes))


def _select(label: str, titles: Mapping[str, str], chosen: str, ask: Callable[[str], None]) -> None:
    """Draw a select box that follows the URL, and changes it."""
    st.selectbox(
        label,
        list(titles),
        format_func=titles.__getitem__,
        label_visibility="collapsed",
        filter_mode=None,
        width=180,
        **controls.bound(label.lower(), chosen, ask),
    )
