"""What a visitor has asked and chosen. The question lives in the URL, the rest in the session."""

from dataclasses import dataclass, field
from typing import Any

import streamlit as st

from ratherthan import RatherThanError
from ratherthan_dashboard import cached, text
from ratherthan_dashboard.focus import Choice
from ratherthan_dashboard.question import Question, follow, opening

BUDGET = 10.0
LONG_BUDGET = 60.0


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


def current_question() -> Question:
    """Read the question from the URL. A link that does not fit says why, and opens what it can."""
    link = st.query_params.to_dict()
    question = opening()
    try:
        question = opening(link.get("example"))
        question = opening(question.example, link.get("model"))
        explainer = cached.workbench(question.example, question.model).explainer
        question = follow(link, question, explainer)
    except RatherThanError as error:
        st.warning(text.markdown(f"This link could not be followed. {error}"))
    return question


def ask(question: Question) -> None:
    """Make this the page's question from the next run on."""
    st.query_params.from_dict(question.link())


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
