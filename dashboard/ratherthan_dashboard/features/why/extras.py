"""What has been worked out beside the Why page's answer. It goes when the answer does."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TypeVar

import streamlit as st

from ratherthan import Advice, BesideShap, DecidingRule, GroupScores, RatherThanError
from ratherthan_dashboard.rendering import markup
from ratherthan_dashboard.session.cached import AnsweredQuestion
from ratherthan_dashboard.ui import controls
from ratherthan_dashboard.ui.searching import BackgroundSearch
from ratherthan_dashboard.work.question import Question

T = TypeVar("T")


@dataclass(slots=True)
class Extras:
    """One question's plans, by margin, its deciding rule, and the scores that were asked for."""

    question: Question
    advice: dict[float, Advice] = field(default_factory=dict)
    is_patient: bool = False
    rule: DecidingRule | None = None
    shows_groups: bool = False
    groups: GroupScores | None = None
    shows_shap: bool = False
    shap: BesideShap | None = None

    def search_longer(self) -> None:
        self.advice, self.is_patient = {}, True


def extras(case: AnsweredQuestion) -> Extras:
    """Return the visitor's extras for this question."""
    found: Extras | None = st.session_state.get("extras")
    if found is None or found.question != case.question:
        found = st.session_state["extras"] = Extras(case.question)
    return found


def when_found(ask: Callable[[], T], draw: Callable[[T], object], waiting: str = "note") -> None:
    """Search, and draw the result. Only a slow search clears its place first, which costs time."""
    with BackgroundSearch(ask) as search:
        place = st.empty() if search.is_slow() else None
        if place:
            place.html(markup.element(waiting, "Searching."))
        try:
            found = search.result()
        except RatherThanError as error:
            with (place or st).container():
                controls.problem(str(error))
            return
    with (place or st).container(gap="xsmall"):
        draw(found)
