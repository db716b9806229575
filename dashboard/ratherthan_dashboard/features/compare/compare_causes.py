"""The causes of both sides: those that differ, those that they share, and the two graphs."""

from typing import Any

import streamlit as st

from ratherthan_dashboard import text
from ratherthan_dashboard.charts.graph import LINKS_NOTE, links_in
from ratherthan_dashboard.charts.twin_graph import causes_in, twin_figure, twin_graph
from ratherthan_dashboard.features.shared import known
from ratherthan_dashboard.rendering import compare_markup, markup
from ratherthan_dashboard.sections import headings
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
    title = headings.CAUSES.title if pairing.of_models else "Why the same, despite the differences?"
    st.html(markup.heading(title, headings.CAUSES.note))
    table, hidden = pairing.this.question.table_key, 0
    sections = [(markup.element("side", "Shared by both"), both.shared_causes, [False, True])]
    for second, only in ((False, both.only_this), (True, both.only_other)):
        head = compare_markup.side_title(both, second, f"Only for {pairing.names[second]}")
        sections.append((head, only, [second]))
    for head, causes, sides in sections:
        told = known.told(table, causes)
        left = told.left_of(causes)
        _section(head, len(left), compare_markup.causes(both, left[:count], sides))
        known.remark(told)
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
    note = headings.PAIRS.note
    if compared.pairing.of_models:
        note = "Values in a cause on each side that differ, or that only one model reads."
    st.html(markup.heading(headings.PAIRS.title, note))
    causes = [pair.columns for pair in both.causes]
    told = known.told(compared.pairing.this.question.table_key, causes)
    known.remark(told)
    listed = compare_markup.pairs(both, told.left_of(causes)[:count])
    head = compare_markup.aligned_head(compared, compared.pairing.names)
    st.html(
        f'<div class="rt-causes rt-pairs">{head}{listed}</div>'
        if listed
        else markup.element("sentence", "None was found.")
    )
    controls.more(len(told.places[count:]), "pair", view, "more_pairs", MORE)
    if not both.causes_exact:
        controls.note("From causes of up to three values. Larger ones may alter this list.")


def _section(head: str, total: int, listed: str) -> None:
    number = markup.element("note", text.count(total, "cause") if total else "none found")
    st.html(f'<div class="rt-way">{head}{number}</div><div class="rt-causes">{listed}</div>')


def _graph(compared: AnsweredPairing[Any]) -> None:
    both = compared.result
    links = (
        compared.pairing.this.bench.explainer.links | compared.pairing.other.bench.explainer.links
    )
    network, total = twin_graph(both, links), len(both.this.causes) + len(both.other.causes)
    lit = ["the differences"] * bool(both.differences)
    lit += ["causes that the other model lacks"] * compared.pairing.of_models
    note = headings.TWIN_GRAPH.note + f" Lit: {', and '.join(lit)}." * bool(lit)
    if (drawn := len(causes_in(network))) < total:
        note += f" {drawn} of {total:,} causes are drawn."
    note += LINKS_NOTE * bool(links_in(network))
    st.html(markup.heading(headings.TWIN_GRAPH.title, note))
    figure = twin_figure(network, both, compared.pairing.names)
    controls.chart(figure, "graph_chart", "Both causal graphs")
