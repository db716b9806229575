"""What a visitor has asked and chosen. The question lives in the URL, the rest in the session."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

import streamlit as st

from ratherthan import QuestionError, RatherThanError
from ratherthan_dashboard import cached, launched, text
from ratherthan_dashboard.bench import Workbench
from ratherthan_dashboard.focus import Choice
from ratherthan_dashboard.own import session
from ratherthan_dashboard.own.desk import Desk
from ratherthan_dashboard.question import OWN, Question, follow, opening, page_part, threshold_in

BUDGET = 10.0
LONG_BUDGET = 60.0
NOT_HERE = (
    "It is about uploaded files, which stay in the browser tab that uploaded them. Load the same "
    "table and model on the Data and model page, with the same settings, to open it here."
)


@dataclass(slots=True)
class View:
    """How one answer is being looked at. A new question starts a new view."""

    question: Question
    choice: Choice | None = None
    more_contrasts: int = 0
    all_bars: bool = False
    other_bars: bool = False
    all_fields: bool = False
    draft: dict[str, Any] = field(default_factory=dict)
    scroll_to_draft: bool = False


def current_question() -> tuple[Question, Workbench]:
    """Read the question from the URL. A link that does not fit says why, and opens what it can."""
    desk, link = session.desk(), st.query_params.to_dict()
    question = _resumed(desk)
    if not link and (question != opening() or _page_links().get(question.table_key)):
        link = question.link() | _page_links().get(question.table_key, {})
        st.query_params.from_dict(link)
    try:
        if link.get("example") != OWN:
            question = opening(link.get("example"))
            question = opening(question.example, link.get("model"))
        elif desk.bench is not None and link.get("model") == desk.name:
            question = Question(OWN, desk.name, 0, threshold=desk.bench.threshold)
        else:
            st.session_state["awaited"] = link
            _page_links()[link.get("model", "")] = page_part(link)
            raise QuestionError(NOT_HERE)
        moved = replace(question, threshold=threshold_in(link))
        explainer, question = _bench(moved, desk).explainer, moved
        question = follow(link, question, explainer)
        _page_links()[question.table_key] = page_part(link)
    except RatherThanError as error:
        warn_of_link(error)
        _page_links().pop(question.table_key, None)
    st.session_state["asked"], st.session_state["seen_work"] = question, desk.name
    return question, _bench(question, desk)


def warn_of_link(error: RatherThanError) -> None:
    """Say why the URL's question is not the one on the page."""
    st.warning(text.markdown(f"This link could not be followed. {error}"))


def own_question(desk: Desk) -> Question:
    """Ask about the visitor's work: a link that was waiting for it, the last question, or row 0."""
    first = Question(OWN, desk.name, 0, threshold=desk.bench.threshold if desk.bench else None)
    awaited = st.session_state.get("awaited", {})
    if desk.bench is not None and awaited.get("model") == desk.name:
        del st.session_state["awaited"]
        with suppress(RatherThanError):
            linked = replace(first, threshold=threshold_in(awaited))
            return follow(awaited, linked, _bench(linked, desk).explainer)
    last: Question = st.session_state.get("asked", first)
    return replace(last, threshold=first.threshold) if last.table_key == desk.name else first


def opens_on_data() -> bool:
    """Say, once, whether the launch gave files that still need a model or a correction."""
    if launched.preloaded() is None or st.query_params or st.session_state.get("arrived"):
        return False
    st.session_state["arrived"] = True
    return session.desk().bench is None


def _resumed(desk: Desk) -> Question:
    """Return the question to open without a link: new work of the visitor's, or else the last."""
    last: Question = st.session_state.get("asked", opening())
    is_new = st.session_state.get("seen_work") != desk.name
    return own_question(desk) if desk.bench and (is_new or last.example == OWN) else last


def _bench(question: Question, desk: Desk) -> Workbench:
    if question.example != OWN:
        return cached.workbench(question.example, question.model, question.threshold)
    with st.spinner("Preparing the search"):
        bench = desk.at(question.threshold)
    if bench is None:
        raise QuestionError(NOT_HERE)
    return bench


def ask(question: Question, changes: Mapping[str, str | None] | None = None) -> None:
    """Make this the page's question from the next run on.

    The page's own parameters stay with their table. `changes` sets some, and None drops one.
    """
    own = {**_page_links().get(question.table_key, {}), **(changes or {})}
    kept = {key: value for key, value in own.items() if value is not None}
    _page_links()[question.table_key] = kept
    st.query_params.from_dict(question.link() | kept)


def page_link() -> dict[str, str]:
    """Return this page's own query parameters, once `current_question` has read the URL."""
    return _page_links().get(st.session_state["asked"].table_key, {})


def _page_links() -> dict[str, dict[str, str]]:
    """Return this page's own parameters by table, which outlast a visit to another page."""
    found: dict[str, dict[str, str]] = st.session_state.setdefault("page_links", {}).setdefault(
        st.session_state.get("page"), {}
    )
    return found


def view(question: Question) -> View:
    """Return the visitor's view of this question's answer."""
    found: View | None = st.session_state.get("view")
    if found is None or found.question != question:
        found = st.session_state["view"] = View(question)
    return found


def budget(question: Question) -> float:
    """Return the seconds that this question may take."""
    return LONG_BUDGET if st.session_state.get("patient") == question else BUDGET


def search_longer(question: Question) -> None:
    """Give a question the long budget. Its contrasts may be numbered anew."""
    ask(question)
    st.session_state["patient"] = question
    st.session_state["view"] = View(question)
