"""Two models: how responsible each finds the values, and how they differ here."""

import streamlit as st

from ratherthan import ModelComparison
from ratherthan_dashboard import text
from ratherthan_dashboard.charts.curves import curves_figure, hidden_categories
from ratherthan_dashboard.charts.mirrored import model_bars, needed_by_either
from ratherthan_dashboard.features.compare import compare_causes, compare_rows
from ratherthan_dashboard.features.why.reasons import FIRST_BARS
from ratherthan_dashboard.rendering import compare_markup, markup
from ratherthan_dashboard.sections import headings
from ratherthan_dashboard.session.state import current_session
from ratherthan_dashboard.ui import controls
from ratherthan_dashboard.work.focus import best_few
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
    legend = "".join(compare_markup.side_title(both, s, names[s]) for s in (False, True))
    heading = markup.heading(*headings.curves(both))
    st.html(f'<div class="rt-legend"><div>{heading}</div>{legend}</div>')
    with st.container(key="curves"):
        for place, pair in enumerate(both.curves):
            with st.container(gap="xxsmall"):
                st.html(markup.element("subtitle", pair.label))
                figure = curves_figure(pair, names, both.same_outcome)
                controls.chart(figure, f"curve_{place}", "Both models' scores along a column")
                hidden = hidden_categories(pair)
                rest = f" Not drawn: {text.count(hidden, 'other value')}." * bool(hidden)
                controls.note(pair.sentence(names) + rest)


def _bars(compared: AnsweredPairing[ModelComparison]) -> None:
    both, view = compared.result, current_session().comparison_view_of(compared.pairing)
    needed = needed_by_either(both)
    answers = (both.answer, both.other_answer)
    kept = [score.column for answer in answers for score in answer.reasons]
    note = headings.BARS.note
    if any(s.resp_at_most > s.resp + 1e-9 for answer in answers for s in answer.needed):
        note += headings.NOT_RULED_OUT
    st.html(markup.heading(headings.BARS.title, note))
    for name, answer in zip(compared.pairing.names, answers, strict=True):
        if not answer.contrasts:
            controls.note(f"{name}: {answer.headline()}")
    if needed:
        shown = needed if view.all_bars else best_few(needed, kept, FIRST_BARS)
        figure = model_bars(both, shown, compared.pairing.names)
        controls.chart(figure, "bars_chart", "Responsibility of each value, for each model")
        controls.all_or_few(len(needed), FIRST_BARS, "value", view, "all_bars")


def _rules(compared: AnsweredPairing[ModelComparison]) -> None:
    both = compared.result
    st.html(markup.heading(*headings.RULE))
    rules = (both.rule, both.other_rule)
    for second, column in zip((False, True), st.columns(2, gap="large"), strict=True):
        own = set(rules[second].conditions) - set(rules[not second].conditions)
        title = compare_markup.side_title(both, second, compared.pairing.names[second])
        column.html(title + markup.rule(rules[second], compared, own))


def _inputs(compared: AnsweredPairing[ModelComparison]) -> None:
    both, names = compared.result, compared.pairing.names
    unshared = (both.columns_only_this, both.columns_only_other)
    shared = len(both.this.values) - len(both.columns_only_this)
    note = f"Both read {'the same ' * (not any(unshared))}{text.count(shared, 'column')}."
    st.html(markup.heading("What does each model see?", note))
    for second in (False, True):
        if only := [compare_markup.name_of(both, column) for column in unshared[second]]:
            title = compare_markup.side_title(both, second, f"Only {names[second]} reads")
            st.html(title + markup.settings(only))
    if both.differences:
        listed = compare_markup.aligned(both, both.differences)
        st.html(
            f'<div class="rt-list">{compare_markup.aligned_head(compared, names)}{listed}</div>'
        )
        compare_rows.equal_values(compared)
