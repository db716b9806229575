"""The row's values that force its outcome, whatever the others are."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from ratherthan import DecidingRule
from ratherthan_dashboard import cards, markup
from ratherthan_dashboard.cached import Case
from ratherthan_dashboard.panels.extras import extras, when_found


def card() -> DeltaGenerator:
    """Draw the card under its title, to `show` the rule in later."""
    place = st.container(key="card_rule")
    place.html(markup.element("title", cards.RULE.title, "h2"))
    return place


def show(case: Case) -> None:
    """Search for the rule, and draw it."""
    view, row = extras(case), case.bench.case(case.question.row, case.question.edits)

    def draw(rule: DecidingRule) -> None:
        view.rule = rule
        st.html(markup.rule(rule, case.answer))

    when_found(lambda: view.rule or case.bench.explainer.deciding_rule(row), draw)
