"""The model to compare with: another of an example's, or one that the visitor loads or trains."""

from dataclasses import replace

import streamlit as st

from ratherthan import QuestionError, RatherThanError
from ratherthan_dashboard import text
from ratherthan_dashboard.features.data import mapping_card, model_card
from ratherthan_dashboard.features.shared import decision
from ratherthan_dashboard.rendering import markup
from ratherthan_dashboard.session import address, loading
from ratherthan_dashboard.session.state import current_session
from ratherthan_dashboard.ui import controls
from ratherthan_dashboard.work.pairing import MODEL, THRESHOLD, SecondModel
from ratherthan_dashboard.work.question import OWN, PageQuestion, models_of, opening, threshold_in
from ratherthan_dashboard.work.table_and_model import TableAndModel

TITLE = "Second model"
NOT_HERE = "Its second model is not loaded in this browser. Load or train the same one to open it."


def current(asked: PageQuestion, first: TableAndModel) -> SecondModel | None:
    """Prepare the URL's second model, or the last one. None if the visitor has yet to give one."""
    if asked.example == OWN:
        _refresh_own(asked)
    try:
        return _linked(asked, first, current_session().parameters())
    except RatherThanError as error:
        address.warn_of_link(error)
        return _linked(asked, first, {})


def control(asked: PageQuestion, second: SecondModel | None) -> None:
    """Draw the second model and its cut-off, in the bar that `header.source` returns."""
    if second is None:
        return

    def ask(**link: str | None) -> None:
        address.ask(current_session().latest(asked), second.link() | link)

    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", width="content"):
        st.html(markup.element("subtitle", "against"), width="content")
        if asked.example == OWN:
            title = text.markdown(text.shorten(second.loaded.model, 28))
            with st.popover(title, key="second_model"), st.container(width=420, gap="xsmall"):
                _loader()
        else:
            controls.choose(
                TITLE,
                "second_model",
                _others(asked),
                second.key,
                lambda key: ask(other_model=key, other_threshold=None),
                label_visibility="collapsed",
                filter_mode=None,
                width=180,
            )
        if not second.loaded.explainer.gives_scores:
            decision.cut_off(
                second.loaded,
                lambda new: ask(other_threshold=None if new is None else str(new)),
                key=THRESHOLD,
            )
    st.html(markup.element("accuracy", decision.standing(second.loaded)))


def card() -> None:
    """Draw the way to load or train a second model, where `current` gave none."""
    with st.container(key="card_second_model"):
        _loader()


def _loader() -> None:
    uploads = current_session().uploads.second()
    model_card.show(uploads, TITLE)
    controls.problem(uploads.problems.get("search"))
    mapping_card.show(uploads)


def _linked(asked: PageQuestion, first: TableAndModel, link: dict[str, str]) -> SecondModel | None:
    """Prepare the second model that a link names; for an example, any other if it names none.

    Two scores share the first model's line.
    """
    line = first.explainer.line
    if asked.example == OWN:
        uploads = current_session().uploads.second()
        if link.get(MODEL, uploads.name) != uploads.name:
            raise QuestionError(NOT_HERE)
        loaded = uploads.at(line or threshold_in(link, THRESHOLD))
        return (
            None if loaded is None else SecondModel(uploads.name, loading.switched(loaded, asked))
        )
    others = _others(asked)
    key = link.get(MODEL, current_session().second_models.get(asked.example))
    if key is None or key == asked.model:
        # Choosing the second model as the first leaves its place to another, at its own cut-off.
        key, link = next(iter(others)), {}
    key = opening(asked.example, key).model
    loaded = loading.prepare_example(
        replace(asked, model=key, threshold=line or threshold_in(link, THRESHOLD))
    )
    current_session().second_models[asked.example] = key
    return SecondModel(key, loaded)


def _others(asked: PageQuestion) -> dict[str, str]:
    return {key: title for key, title in models_of(asked.example).items() if key != asked.model}


def _refresh_own(asked: PageQuestion) -> None:
    """Prepare what the visitor loaded or trained, and point the URL at it if it is new."""
    uploads = current_session().uploads.second()
    before = uploads.name
    with st.spinner("Preparing the second model"):
        uploads.refresh()
    if uploads.name not in (before, current_session().parameters().get(MODEL)):
        address.ask(asked, {MODEL: uploads.name, THRESHOLD: None})
