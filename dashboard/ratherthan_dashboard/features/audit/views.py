"""The Audit page's views, and the card that leads from an audit to the fairness review."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import streamlit as st

from ratherthan_dashboard.features.audit.audit_sides import ModelResults, in_columns
from ratherthan_dashboard.features.shared import header
from ratherthan_dashboard.rendering import markup
from ratherthan_dashboard.sections import audit, fairness, mistakes
from ratherthan_dashboard.session import address
from ratherthan_dashboard.session.state import current_session
from ratherthan_dashboard.ui import controls
from ratherthan_dashboard.work.question import PageQuestion
from ratherthan_dashboard.work.recent import Recent

VIEW = "view"
REASONS, FAIRNESS, MISTAKES, FLIPS = "reasons", "fairness", "mistakes", "flips"
# Each view's name and question.
VIEWS = {
    REASONS: ("Reasons", audit.QUESTION),
    FAIRNESS: ("Fairness", fairness.QUESTION),
    MISTAKES: ("Mistakes", mistakes.MISTAKES),
    FLIPS: ("Second model", mistakes.FLIPS),
}


@dataclass(slots=True)
class KeptRates:
    """`Summary.fairness` by explainer. It is of the whole table, so alike in every audit."""

    told: Recent[list[str]] = field(default_factory=lambda: Recent(2))


def current() -> str:
    """Return the view that the link asks for."""
    view = current_session().parameters().get(VIEW, REASONS)
    return view if view in VIEWS else REASONS


def line(question: PageQuestion) -> None:
    """Draw the view's question, and the way to the others."""
    with header.line():
        header.words(VIEWS[current()][1])
        st.segmented_control(
            "View",
            list(VIEWS),
            format_func=lambda view: VIEWS[view][0],
            required=True,
            label_visibility="collapsed",
            **controls.bound("audit_view", current(), lambda view: _open(question, view)),
        )


def fairness_card(question: PageQuestion, sides: Sequence[ModelResults]) -> None:
    """Say who gets what by each protected column."""
    kept = current_session().view(KeptRates).told
    with st.container(key="card_audit_fairness"):
        st.html(markup.heading(fairness.QUESTION, "In the whole table, whatever rows are audited."))
        for side in in_columns(sides):
            *told, caution = kept.get(side.summary.explainer, side.summary.fairness)
            st.html("".join(markup.element("sentence", sentence) for sentence in told))
        controls.note(caution)
        if st.button("Open the fairness review", key="open_fairness"):
            _open(question, FAIRNESS)
            st.rerun()


def _open(question: PageQuestion, view: str) -> None:
    address.ask(current_session().latest(question), {VIEW: None if view == REASONS else view})
