"""The row's values that force its outcome, whatever the others are."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from ratherthan import DecidingRule
from ratherthan_dashboard.features.why.extras import when_found
from ratherthan_dashboard.rendering import markup
from ratherthan_dashboard.sections.why import RULE_TITLE
from ratherthan_dashboard.session.state import current_session
from ratherthan_dashboard.work.answers import AnsweredQuestion


def card() -> DeltaGenerator:
    """Draw the card under its title, to `show` the rule in later."""
    place = st.container(key="card_rule")
    place.html(markup.element("title", RULE_TITLE, "h2"))
    return place


def show(case: AnsweredQuestion) -> None:
    """Search for the rule, and draw it."""
    view, row = current_session().extras_of(case.question), case.whole_row

    def draw(rule: DecidingRule) -> None:
        view.rule = rule
        st.html(markup.rule(rule, case.answer))

    when_found(lambda: view.rule or case.bench.explainer.deciding_rule(row), draw)
