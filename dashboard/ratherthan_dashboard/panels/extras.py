"""What has been worked out beside the Why page's answer. It goes when the answer does."""

from dataclasses import dataclass, field

import streamlit as st

from ratherthan import Advice, BesideShap, GroupScores
from ratherthan_dashboard.cached import Case
from ratherthan_dashboard.question import Question


@dataclass(slots=True)
class Extras:
    """One question's plans, by margin, and the scores that were asked for."""

    question: Question
    advice: dict[float, Advice] = field(default_factory=dict)
    is_patient: bool = False
    shows_groups: bool = False
    groups: GroupScores | None = None
    shows_shap: bool = False
    shap: BesideShap | None = None

    def search_longer(self) -> None:
        self.advice, self.is_patient = {}, True


def extras(case: Case) -> Extras:
    """Return the visitor's extras for this question."""
    found: Extras | None = st.session_state.get("extras")
    if found is None or found.question != case.question:
        found = st.session_state["extras"] = Extras(case.question)
    return found
