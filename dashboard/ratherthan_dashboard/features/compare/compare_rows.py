"""Two rows: their differences as switches, the sets that decide, and each difference's part."""

from collections.abc import Iterable
from functools import partial
from typing import Any

import streamlit as st

from ratherthan import Comparison
from ratherthan_dashboard import text
from ratherthan_dashboard.features.compare import compare_causes
from ratherthan_dashboard.features.shared import cards, known
from ratherthan_dashboard.features.why import what_if
from ratherthan_dashboard.features.why.reasons import FIRST_BARS, MORE_CONTRASTS
from ratherthan_dashboard.rendering import compare_markup, markup
from ratherthan_dashboard.sections import compare as sections
from ratherthan_dashboard.session.state import current_session
from ratherthan_dashboard.ui import components, controls
from ratherthan_dashboard.work.pairing import AnsweredPairing, ComparedPair

# This many bars fit under the sets; more get a line of their own.
BARS_BESIDE = 3


def try_button(pairing: ComparedPair, columns: Iterable[str], reverse: bool) -> None:
    """Draw a button that switches on these differences, and no others."""
    st.button(
        "Try it",
        key="try_best",
        type="primary",
        icon=":material/tune:",
        on_click=_copy,
        args=(pairing, columns, reverse),
    )


@st.fragment(key="rows")
def show(compared: AnsweredPairing[Comparison]) -> None:
    """Draw the cards that a switch or a set lights."""
    both = compared.result
    with st.container(key="upper"):
        left, right = st.columns(2)
    with left.container(key="card_differences", height="stretch"):
        _differences(compared)
    if both.same_outcome:
        with right.container(key="card_causes", height="stretch"):
            compare_causes.by_side(compared)
    elif both.to_surrogate or both.to_fact:
        is_short = len(both.decisive) <= BARS_BESIDE
        with right.container(key="card_sets", height="content" if is_short else "stretch"):
            _sets(compared)
        with (right.container if is_short else st.container)(key="card_bars", height="stretch"):
            _bars(compared)


def equal_values(compared: AnsweredPairing[Any]) -> None:
    """Draw the values that the rows share, folded away."""
    both, view = compared.result, current_session().comparison_view_of(compared.pairing)
    if equal := sections.equal_columns(both):
        label, shown = text.count(len(equal), "equal value"), view.equal_values
        controls.fold(label, "equal_values", view, "equal_values", not shown, up=shown)
        if shown:
            st.html(f'<div class="rt-list">{compare_markup.aligned(both, equal)}</div>')


def _differences(compared: AnsweredPairing[Comparison]) -> None:
    pairing, both = compared.pairing, compared.result
    view, order = current_session().comparison_view_of(pairing), list(both.differences)
    note = "Switch on any differences to copy them across, and see what the model says."
    st.html(markup.heading("How do the two differ?", note if order else "In nothing."))
    decisive = [each.column for each in both.decisive]
    links = pairing.this.loaded.explainer.links
    rest = [column for column in order if column not in decisive and column not in both.held]
    held = [column for column in both.held if column not in links]
    linked = [column for column in both.held if column in links]
    switches = partial(compare_markup.switches, both, on=view.copied, reverse=view.reverse)
    parts = [compare_markup.aligned_head(both, pairing.names), switches(decisive)]
    if decisive and rest:
        parts.append(markup.element("stage", sections.no_part_title(both)))
    parts.append(switches(rest))
    if held:
        parts += [markup.element("stage", sections.HELD), switches(held)]
    if linked:
        parts.append(markup.element("stage", "Follow from other values, by your links"))
        parts.append(compare_markup.aligned(both, linked))
    components.pick_list(
        "".join(parts), key="differences", on_pick=lambda index: _switch(pairing, order[index])
    )
    equal_values(compared)
    if order:
        with st.container(key="draft", gap="xsmall"):
            _mixture(compared)


def _mixture(compared: AnsweredPairing[Comparison]) -> None:
    pairing, view = compared.pairing, current_session().comparison_view_of(compared.pairing)
    names = [text.markdown(f"Copy into {text.shorten(name, 22)}") for name in pairing.names]
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        st.segmented_control(
            "Direction",
            (False, True),
            format_func=names.__getitem__,
            required=True,
            label_visibility="collapsed",
            **controls.bound("direction", view.reverse, partial(setattr, view, "reverse")),
        )
        st.space("stretch")
        st.button(
            "Reset",
            key="reset",
            disabled=not view.copied,
            on_click=setattr,
            args=(view, "copied", frozenset()),
        )
    into = pairing.other if view.reverse else pairing.this
    mixture = compared.result.mixture(view.copied, view.reverse)
    draft = {column: mixture[column] for column in view.copied}
    what_if.verdict(into.question, into.loaded, draft, compare_markup.outcomes(compared.result))


def _sets(compared: AnsweredPairing[Comparison]) -> None:
    pairing, both = compared.pairing, compared.result
    view = current_session().comparison_view_of(pairing)
    table, chosen = pairing.this.question.table_key, (view.copied, view.reverse)
    section = sections.decisive_sets(
        both, pairing.names, view.more_sets, known.columns(table), chosen
    )
    st.html(markup.heading(section.title, f"{section.note} Click one to try it."))
    for reverse, panel in zip((False, True), section.parts, strict=True):
        cards.parts(panel.parts[:1])
        components.pick_list(
            str(panel.parts[1]),
            key="to_fact" if reverse else "to_surrogate",
            on_pick=partial(_copy_set, compared, reverse),
        )
    controls.more(section.unlisted, "way", view, "more_sets", MORE_CONTRASTS)
    known.column_control(table, {column: both.labels[column] for column in both.differences})


def _bars(compared: AnsweredPairing[Comparison]) -> None:
    pairing, both = compared.pairing, compared.result
    view, total = current_session().comparison_view_of(pairing), len(both.decisive)
    section = sections.row_bars(
        both, pairing.names, total if view.all_bars else FIRST_BARS, view.copied
    )
    cards.chart(
        section, "bars_chart", "Responsibility of each difference", partial(_switch, pairing)
    )
    controls.all_or_few(total, FIRST_BARS, "difference", view, "all_bars")
    if both.no_part:
        cards.parts(sections.named_columns(both, sections.no_part_title(both), both.no_part))


def _switch(pairing: ComparedPair, column: str) -> None:
    current_session().comparison_view_of(pairing).copied ^= {column}


def _copy_set(compared: AnsweredPairing[Comparison], reverse: bool, index: int) -> None:
    both = compared.result
    _copy(compared.pairing, (both.to_fact if reverse else both.to_surrogate)[index], reverse)


def _copy(pairing: ComparedPair, columns: Iterable[str], reverse: bool) -> None:
    view = current_session().comparison_view_of(pairing)
    view.copied, view.reverse = frozenset(columns), reverse
    st.rerun("rows")
