"""Groups of columns, and SHAP. Each takes a second or so, and is worked out only when opened."""

import streamlit as st

from ratherthan import BesideShap, GroupScores, RatherThanError
from ratherthan_dashboard.features.why import what_if
from ratherthan_dashboard.rendering import advice_markup, markup
from ratherthan_dashboard.session.state import current_session
from ratherthan_dashboard.ui import controls, searching
from ratherthan_dashboard.work.answers import AnsweredQuestion


@st.fragment(key="other_scores")
def show(case: AnsweredQuestion) -> None:
    """Draw the two folds, and whichever is open."""
    explainer, view = case.bench.explainer, current_session().extras_of(case.question)
    row = case.whole_row
    foil, budget = case.answer.foil, current_session().budget(case.question)
    st.html(markup.element("title", "What do other scores say?", "h2"))
    try:
        if explainer.rules.groups:
            is_open, label = view.shows_groups, "Groups of values, each taken as one cause"
            controls.fold(label, "groups", view, "shows_groups", not is_open, is_open)
            if is_open:
                with st.spinner("Scoring the groups"):
                    view.groups = view.groups or searching.run(
                        lambda: explainer.group_scores(row, foil, budget=budget)
                    )
                _groups(case, view.groups)
        is_open = view.shows_shap
        controls.fold(
            "SHAP beside responsibility", "shap", view, "shows_shap", not is_open, is_open
        )
        if is_open:
            with st.spinner("Running SHAP"):
                view.shap = view.shap or searching.run(
                    lambda: explainer.beside_shap(row, foil, budget=budget)
                )
            _shap(view.shap)
    except RatherThanError as error:
        controls.problem(str(error))


def _groups(case: AnsweredQuestion, groups: GroupScores) -> None:
    controls.note("A group's values change together, so its score is not the sum of theirs.")
    for place, score in enumerate(groups.ranked):
        with st.container(key=f"group_{place}", horizontal=True, vertical_alignment="center"):
            st.html(advice_markup.group(score))
            if witness := score.witness:
                changes = {**witness.contingency, **witness.values}
                what_if.try_button(case, changes, f"try_group_{place}")
    st.html(markup.assurance(groups.assurance(), groups.exact))


def _shap(both: BesideShap) -> None:
    st.html(
        markup.element("subtitle", both.headline())
        + "".join(markup.element("caution", each.sentence) for each in both.disagreements)
    )
    st.html(advice_markup.beside_shap(both))
    controls.note(
        "SHAP shares out how this row's probability differs from the average row's. "
        "Responsibility asks what would change the decision. "
        + "These SHAP values are estimates, from a sample."
        * both.sampled
    )
