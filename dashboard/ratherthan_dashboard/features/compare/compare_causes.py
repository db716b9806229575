"""The causes of both sides: those that differ, those that they share, and the two graphs."""

from typing import Any

import streamlit as st

from ratherthan_dashboard.features.shared import cards, known
from ratherthan_dashboard.sections import compare as sections
from ratherthan_dashboard.session.state import current_session
from ratherthan_dashboard.ui import controls
from ratherthan_dashboard.work.pairing import AnsweredPairing

FIRST_PAIRS = 7
FIRST_CAUSES = 3
MORE = 20


def by_side(compared: AnsweredPairing[Any]) -> None:
    """Draw the causes that both sides have, and those that only one has."""
    pairing, both = compared.pairing, compared.result
    view = current_session().comparison_view_of(pairing)
    table = pairing.this.question.table_key
    count = FIRST_CAUSES + view.more_causes
    section = sections.causes(both, pairing.names, count, known.columns(table))
    cards.heading(section)
    for panel in section.parts:
        cards.parts(panel.parts)
    controls.more(section.unlisted, "cause", view, "more_causes", MORE)
    known.column_control(table, both.labels)


@st.fragment(key="causes")
def pairs_and_graph(compared: AnsweredPairing[Any]) -> None:
    """Draw Miller's pairs beside the two graphs, if either side has a cause."""
    both = compared.result
    if not (both.this.causes or both.other.causes):
        return
    with st.container(key="lower"):
        if both.causes or (both.differences and not both.same_outcome):
            left, right = st.columns([1, 1.6])
            with left.container(key="card_pairs", height="stretch"):
                _pairs(compared)
        else:
            right = st.container()
        with right.container(key="card_graph", height="stretch"):
            _graph(compared)


def _pairs(compared: AnsweredPairing[Any]) -> None:
    pairing, view = compared.pairing, current_session().comparison_view_of(compared.pairing)
    ticked = known.columns(pairing.this.question.table_key)
    section = sections.pairs(compared.result, pairing.names, FIRST_PAIRS + view.more_pairs, ticked)
    cards.heading(section)
    cards.parts(section.parts)
    controls.more(section.unlisted, "pair", view, "more_pairs", MORE)


def _graph(compared: AnsweredPairing[Any]) -> None:
    pairing = compared.pairing
    links = pairing.this.loaded.explainer.links | pairing.other.loaded.explainer.links
    cards.chart(
        sections.graphs(compared.result, pairing.names, links), "graph_chart", "Both causal graphs"
    )
