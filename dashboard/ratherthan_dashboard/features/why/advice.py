"""What it would take to get the foil: the easiest plans, kept apart from the causes."""

from functools import partial

import streamlit as st

from ratherthan import Advice, Explainer
from ratherthan.wording import listed, split_label, value_text
from ratherthan_dashboard.features.shared import cards
from ratherthan_dashboard.features.why import what_if
from ratherthan_dashboard.rendering import advice_markup, markup
from ratherthan_dashboard.session.state import current_session
from ratherthan_dashboard.session.views import Extras
from ratherthan_dashboard.ui import controls
from ratherthan_dashboard.work.answers import AnsweredQuestion
from ratherthan_dashboard.work.question import LONG_BUDGET

MARGINS = {0.0: "barely", 0.05: "by 5 points", 0.1: "by 10 points"}
# Most plans are proved in a twentieth of this.
BUDGET = 2.0


def is_due(case: AnsweredQuestion) -> bool:
    """Say whether a plan may exist. If not, the headline has said why."""
    return case.answer.status in ("ok", "undecided")


@st.fragment(key="advice")
def show(case: AnsweredQuestion) -> None:
    """Search for the plans, and draw them."""
    explainer, view = case.loaded.explainer, current_session().extras_of(case.question)
    foil = "another outcome" if case.answer.foil is None else value_text(case.answer.foil)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.html(markup.heading(f"Advice: what would it take to get {foil}?", _note(explainer)))
        margin = _margin(case)
    row = case.whole_row
    budget = LONG_BUDGET if view.is_patient else BUDGET

    def search() -> Advice:
        kept = view.advice.get(margin)
        return kept or explainer.advise(row, case.answer.foil, budget, margin=margin)

    def draw(advice: Advice) -> None:
        view.advice[margin] = advice
        _plans(case, advice, view)

    cards.when_found(search, draw, "note rt-awaited")


def _note(explainer: Explainer) -> str:
    note = "Not causes, but plans: the least effort first, however many values change."
    if names := [
        split_label(explainer.labels[c])[0]
        for c in explainer.labels
        if c in explainer.rules.protected
    ]:
        note += f" Protected, so never in a plan: {listed(names)}."
    return note


def _margin(case: AnsweredQuestion) -> float:
    """Draw the choice of margin, which stays from row to row, if the model has one to measure."""
    chances = case.verdict.probabilities
    if chances is None or (len(chances) == 2 and case.verdict.cut_off is None):
        return 0.0
    margin = current_session().advice_margin
    label = "Pass the cut-off" if len(chances) == 2 else "Win"
    keep = partial(setattr, current_session(), "advice_margin")
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", width="content"):
        tooltip = "A plan with a margin survives small changes."
        st.html(f'<div class="rt-note" title="{tooltip}">{label}</div>', width="content")
        st.segmented_control(
            label,
            list(MARGINS),
            format_func=MARGINS.__getitem__,
            required=True,
            label_visibility="collapsed",
            **controls.bound("margin", margin, keep),
        )
    return margin


def _plans(case: AnsweredQuestion, advice: Advice, view: Extras) -> None:
    if not advice.contrasts:
        st.html(markup.element("sentence", advice.headline()))
    with st.container(key="plans"):
        for index, plan in enumerate(advice.contrasts):
            with st.container(key=f"plan_{index}", gap="xsmall"):
                with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
                    st.html(advice_markup.plan_title(advice, index))
                    what_if.try_button(case, plan.applied, f"try_plan_{index}")
                st.html(advice_markup.plan_steps(advice, index))
    with st.container(horizontal=True, vertical_alignment="center"):
        st.html(markup.assurance(advice.assurance(), advice.exact, bool(advice.contrasts)))
        if advice.out_of_time and not advice.exact and not view.is_patient:
            controls.search_longer("advise_longer", view.search_longer)
