"""While an example's search is compiled, show a way that its model has confirmed."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from threading import Thread

import streamlit as st

from ratherthan import RatherThanError, prepare_beside_trees
from ratherthan.search import watching
from ratherthan_dashboard import text
from ratherthan_dashboard.features.why import summary
from ratherthan_dashboard.rendering import markup
from ratherthan_dashboard.rendering.markup import box
from ratherthan_dashboard.session import address, loading
from ratherthan_dashboard.session.state import current_session
from ratherthan_dashboard.streamlit_internals import runtime
from ratherthan_dashboard.work import answers
from ratherthan_dashboard.work.former_words import current_link
from ratherthan_dashboard.work.question import OWN, settings_in

# Seconds for which compiling gives way, as it would slow the search for a first way many times.
HEAD_START = 3.0
AWAITED = "The other ways, their proof and the advice will take this card's place."


@contextmanager
def first_way() -> Iterator[None]:
    """Answer the link's question through `predict`, if anything within has to be compiled."""
    container, link = st.empty(), current_link(st.query_params.to_dict())
    link = link or address.resume_question().link()

    def draw() -> None:
        with suppress(RatherThanError):  # the page itself says what is wrong with a link
            container.html(_card(link))

    drawing = runtime.allow_drawing(Thread(target=draw, daemon=True))

    def begin(_share: float, _words: str) -> None:
        if drawing.ident is None and link.get("example") != OWN:
            drawing.start()
            drawing.join(HEAD_START)
            prepare_beside_trees()

    try:
        with watching(begin):
            yield
    finally:
        if drawing.ident is not None:
            drawing.join()
            container.empty()


def _card(link: dict[str, str]) -> str:
    opening = current_session().example_question(link.get("example"), link.get("model"))
    question = settings_in(link, opening)
    loaded = loading.opaque_example(question)
    case = answers.first_answer(loaded.follow(link, question), loaded)
    answer, row = case.answer, loaded.row_name(case.question.row, case.question.edits)
    title = f"Why {markup.outcome(answer.fact, answer)} for {text.html(row)}?"
    card = summary.first(case, answers.FIRST_BUDGET, AWAITED)
    return box("live", box("page", box("question", title), card))
