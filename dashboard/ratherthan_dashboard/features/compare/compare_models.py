"""Two models: how responsible each finds the values, and how they differ here."""

import streamlit as st

from ratherthan import ModelComparison
from ratherthan_dashboard import text
from ratherthan_dashboard.charts.mirrored import needed_by_either
from ratherthan_dashboard.features.compare import compare_causes, compare_rows
from ratherthan_dashboard.features.shared import cards
from ratherthan_dashboard.features.why.reasons import FIRST_BARS
from ratherthan_dashboard.rendering import compare_markup, markup
from ratherthan_dashboard.sections import compare as sections
from ratherthan_dashboard.session.state import current_session
from ratherthan_dashboard.ui import controls
from ratherthan_dashboard.work.pairing import AnsweredPairing


def show(compared: AnsweredPairing[ModelComparison]) -> None:
    """Draw what each model is given, where it turns, what it finds responsible, and its rule."""
    both = compared.result
    if both.differences or both.columns_only_this or both.columns_only_other:
        with st.container(key="card_inputs"):
            _inputs(compared)
    if both.curves:
        with st.container(key="card_curves"):
            _curves(compared)
    _reasons(compared)
    with st.container(key="card_rules"):
        _rules(compared)


@st.fragment(key="models")
def _reasons(compared: AnsweredPairing[ModelComparison]) -> None:
    with st.container(key="upper"):
        left, right = st.columns(2)
    with left.container(key="card_bars", height="stretch"):
        _bars(compared)
    with right.container(key="card_causes", height="stretch"):
        compare_causes.by_side(compared)


def _curves(compared: AnsweredPairing[ModelComparison]) -> None:
    names, both = compared.pairing.names, compared.result
    section, legend = sections.curves(both, names), "".join(sections.side_titles(both, names))
    heading = markup.heading(section.title, section.note)
    st.html(f'<div class="rt-legend"><div>{heading}</div>{legend}</div>')
    with st.container(key="curves"):
        for index, panel in enumerate(section.parts):
            with st.container(gap="xxsmall"):
                cards.parts(panel.parts, f"curve_{index}", "Both models' scores along a column")


def _bars(compared: AnsweredPairing[ModelComparison]) -> None:
    both, names = compared.result, compared.pairing.names
    view, needed = (
        current_session().comparison_view_of(compared.pairing),
        len(needed_by_either(both)),
    )
    answers = (both.answer, both.other_answer)
    reasons = [score.column for answer in answers for score in answer.reasons]
    section = sections.model_bars(both, names, needed if view.all_bars else FIRST_BARS, reasons)
    cards.heading(section)
    for name, answer in zip(names, answers, strict=True):
        if not answer.contrasts:
            controls.note(f"{name}: {answer.headline()}")
    cards.parts(section.parts, "bars_chart", "Responsibility of each value, for each model")
    controls.all_or_few(needed, FIRST_BARS, "value", view, "all_bars")


def _rules(compared: AnsweredPairing[ModelComparison]) -> None:
    section = sections.deciding_rules(compared.result, compared.pairing.names)
    cards.heading(section)
    for panel, column in zip(section.parts, st.columns(2, gap="large"), strict=True):
        with column:
            cards.parts(panel.parts)


def _inputs(compared: AnsweredPairing[ModelComparison]) -> None:
    both, names = compared.result, compared.pairing.names
    unshared = (both.columns_only_this, both.columns_only_other)
    shared = len(both.this.values) - len(both.columns_only_this)
    same = "" if any(unshared) else "the same "
    note = f"Both read {same}{text.count(shared, 'column')}."
    st.html(markup.heading("What does each model see?", note))
    for second in (False, True):
        if only := [compare_markup.name_of(both, column) for column in unshared[second]]:
            title = compare_markup.side_title(both, second, f"Only {names[second]} reads")
            st.html(title + markup.settings(only))
    if both.differences:
        listed = compare_markup.aligned(both, both.differences)
        st.html(f'<div class="rt-list">{compare_markup.aligned_head(both, names)}{listed}</div>')
        compare_rows.equal_values(compared)
