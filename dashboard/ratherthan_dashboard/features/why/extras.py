"""The cards at the foot of the Why page: the deciding rule, groups of columns, and SHAP.

The last two take a second or so, and are worked out only when opened.
"""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from ratherthan import BesideShap, DecidingRule, GroupScores, RatherThanError
from ratherthan_dashboard.features.shared import cards
from ratherthan_dashboard.features.why import what_if
from ratherthan_dashboard.rendering import advice_markup, markup
from ratherthan_dashboard.sections.why import RULE_TITLE
from ratherthan_dashboard.session.state import current_session
from ratherthan_dashboard.ui import controls, searching
from ratherthan_dashboard.work.answers import AnsweredQuestion


def rule_card() -> DeltaGenerator:
    """Draw the deciding rule's card under its title, for `show_rule` to fill later."""
    container = st.container(key="card_rule")
    container.html(markup.element("title", RULE_TITLE, "h2"))
    return container


def show_rule(case: AnsweredQuestion) -> None:
    """Search for the values that force the row's outcome, and draw them."""
    view, row = current_session().extras_of(case.question), case.whole_row

    def draw(rule: DecidingRule) -> None:
        view.rule = rule
        st.html(markup.rule(rule, case.answer))

    cards.when_found(lambda: view.rule or case.loaded.explainer.deciding_rule(row), draw)


@st.fragment(key="other_scores")
def show_scores(case: AnsweredQuestion) -> None:
    """Draw the two folds, and whichever is open."""
    explainer, view = case.loaded.explainer, current_session().extras_of(case.question)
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
        controls.problem(error)


def _groups(case: AnsweredQuestion, groups: GroupScores) -> None:
    controls.note("A group's values change together, so its score is not the sum of theirs.")
    for index, score in enumerate(groups.ranked):
        with st.container(key=f"group_{index}", horizontal=True, vertical_alignment="center"):
            st.html(advice_markup.group(score))
            if witness := score.witness:
                changes = {**witness.contingency, **witness.values}
                what_if.try_button(case, changes, f"try_group_{index}")
    st.html(markup.assurance(groups.assurance(), groups.exact))


def _shap(both: BesideShap) -> None:
    st.html(
        markup.element("subtitle", both.headline())
        + "".join(markup.element("caution", each.sentence) for each in both.disagreements)
    )
    st.html(advice_markup.beside_shap(both))
    note = (
        "SHAP shares out how this row's probability differs from the average row's. "
        "Responsibility asks what would change the decision. "
    )
    if both.sampled:
        note += "These SHAP values are estimates, from a sample."
    controls.note(note)
