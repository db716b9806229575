"""The causes of both sides: those that differ, those that they share, and the two graphs."""

from typing import Any

import streamlit as st
from markupsafe import Markup

from ratherthan_dashboard import text
from ratherthan_dashboard.features.shared import cards, known
from ratherthan_dashboard.rendering import compare_markup, markup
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
    count = FIRST_CAUSES + view.more_causes
    title = sections.CAUSES_TITLE if pairing.of_models else "Why the same, despite the differences?"
    st.html(markup.heading(title, sections.CAUSES_NOTE))
    table, hidden = pairing.this.question.table_key, 0
    for title, causes, sides in sections.cause_lists(both, pairing.names):
        is_shared = len(sides) > 1
        head = (
            markup.element("side", title)
            if is_shared
            else compare_markup.side_title(both, sides[0], title)
        )
        trimmed = known.trim(table, causes)
        left = trimmed.left_of(causes)
        _section(head, len(left), compare_markup.causes(both, left[:count], sides))
        known.remark(trimmed)
        hidden += len(left[count:])
    controls.more(hidden, "cause", view, "more_causes", MORE)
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
    both, view = compared.result, current_session().comparison_view_of(compared.pairing)
    count = FIRST_PAIRS + view.more_pairs
    st.html(markup.heading(sections.PAIRS_TITLE, sections.pairs_note(both)))
    causes = [pair.columns for pair in both.causes]
    trimmed = known.trim(compared.pairing.this.question.table_key, causes)
    known.remark(trimmed)
    listed = compare_markup.pairs(both, trimmed.left_of(causes)[:count])
    head = compare_markup.aligned_head(compared, compared.pairing.names)
    st.html(
        f'<div class="rt-causes rt-pairs">{head}{listed}</div>'
        if listed
        else markup.element("sentence", "None was found.")
    )
    controls.more(len(trimmed.indices[count:]), "pair", view, "more_pairs", MORE)
    if not both.causes_exact:
        controls.note(sections.PAIRS_NOT_EXACT)


def _section(head: str, total: int, listed: str) -> None:
    heading = sections.list_heading(
        Markup(head), text.count(total, "cause") if total else "none found"
    )
    st.html(f'{heading}<div class="rt-causes">{listed}</div>')


def _graph(compared: AnsweredPairing[Any]) -> None:
    pairing = compared.pairing
    links = pairing.this.loaded.explainer.links | pairing.other.loaded.explainer.links
    cards.chart(
        sections.graphs(compared.result, pairing.names, links), "graph_chart", "Both causal graphs"
    )
