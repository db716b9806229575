"""The pairs, the bars and the graph. A choice in any of them lights the other two."""

from collections.abc import Mapping
from functools import partial
from itertools import accumulate
from typing import Any

import streamlit as st

from ratherthan import Score
from ratherthan_dashboard import text
from ratherthan_dashboard.charts.bars import not_needed, responsibility_bars
from ratherthan_dashboard.features.shared import cards, known
from ratherthan_dashboard.features.why import what_if
from ratherthan_dashboard.rendering import markup
from ratherthan_dashboard.sections import why as sections
from ratherthan_dashboard.sections.section import remark
from ratherthan_dashboard.session.state import current_session
from ratherthan_dashboard.ui import components, controls
from ratherthan_dashboard.work.answers import AnsweredQuestion
from ratherthan_dashboard.work.focus import Choice, Focus, best_few, focus_on
from ratherthan_dashboard.work.known import TrimmedCauses, trim

FIRST_CONTRASTS = 6
FIRST_LINES = 9
MORE_CONTRASTS = 25
FIRST_BARS = 10


@st.fragment(key="reasons")
def pairs_and_bars(case: AnsweredQuestion) -> None:
    """Draw the contrasts, the chosen one's witness, and the scores."""
    focus = _focus(case)
    with st.container(key="upper"):
        left, right = st.columns(2)
    with left.container(key="card_pairs", height="stretch"):
        _pairs(case, focus)
        _witness(case, focus)
        known.column_control(case.question.table_key, case.answer.labels)
    with right.container(key="card_bars", height="stretch"):
        _bars(case, focus)


@st.fragment(key="graph")
def graph(case: AnsweredQuestion) -> None:
    """Draw the causal graph."""
    section = sections.graph(case.answer, _focus(case), case.loaded.explainer.links)
    with st.container(key="card_graph", height="stretch"):
        cards.chart(section, "graph_chart", "Causal graph", partial(_choose, case))


def _pairs(case: AnsweredQuestion, focus: Focus) -> None:
    view, trimmed = current_session().view_of(case.question), _trimmed(case)
    lines = accumulate(
        len(case.answer.contrasts[at].pairs) for at in trimmed.indices[:FIRST_CONTRASTS]
    )
    first = max(sum(line <= FIRST_LINES for line in lines), 2)
    indices = best_few(trimmed.indices, focus.contrasts[:2], first + view.more_contrasts)
    section = sections.ways(case.answer, indices, focus, trimmed.hidden)
    cards.heading(section)
    if trimmed.note:
        cards.parts([remark(trimmed)])
    components.pick_list("".join(section.parts), key="pairs", on_pick=partial(_choose, case))
    controls.more(
        len(trimmed.indices) - len(indices), "way", view, "more_contrasts", MORE_CONTRASTS
    )


def _witness(case: AnsweredQuestion, focus: Focus) -> None:
    """Replay the choice on the model itself, step by step."""
    labels = case.loaded.explainer.labels
    stages: dict[str, Mapping[str, Any]] = {}
    if isinstance(focus.choice, int):
        contrast = case.answer.contrasts[focus.choice]
        title = f"Way {focus.choice + 1}, run on the model"
        # The best contrast's sentence is already the headline.
        words = contrast.sentence() if focus.choice != case.answer.best else ""
        sentence = f"{words} {contrast.unlike_sentence(labels)}".strip()
        stages["Change"] = contrast.instead
    else:
        score = _scores(case)[focus.choice]
        title, sentence = f"{score.name}: {score.tier_text}", score.sentence(labels)
        if witness := score.witness:
            if witness.contingency:
                stages["First"] = witness.contingency
            stages["Then" if stages else "Change"] = {score.column: witness.value}
    steps = case.replay(stages)
    rows = [("Start", markup.element("note", "The row as it stands"), case.verdict)]
    for step in steps:
        listed = markup.changes({**step.changes, **step.follows}, case.values, labels, step.follows)
        rows.append((step.name, listed, step.verdict))
    with st.container(key="witness", gap="xsmall"):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.html(markup.element("subtitle", title))
            if steps:
                what_if.try_button(case, steps[-1].so_far, "try_chosen")
        replay = markup.steps(rows, case.answer) if steps else ""
        st.html(markup.element("sentence", sentence) + replay)


def _bars(case: AnsweredQuestion, focus: Focus) -> None:
    view, needed = current_session().view_of(case.question), len(case.answer.needed)
    section = sections.bars(
        case.answer, needed if view.all_bars else FIRST_BARS, focus, focus.columns
    )
    cards.chart(
        section, "bars_chart", "Responsibility of the needed values", partial(_choose, case)
    )
    controls.all_or_few(needed, FIRST_BARS, "value", view, "all_bars")
    if others := not_needed(case.answer):
        label = f"{text.count(len(others), 'other value')}, not needed in any of these ways"
        controls.fold(label, "other_bars", view, "other_bars", not view.other_bars, view.other_bars)
        if view.other_bars:
            note = "Hatched: not ruled out."
            if case.answer.exact:
                note = (
                    f"Within {text.count(case.answer.max_changes, 'change')}, these could only "
                    f"tip a decision already on the edge. {note}"
                )
            st.html(markup.element("note", note))
            figure = responsibility_bars(others, focus.columns)
            controls.chart(
                figure, "others_chart", "Responsibility of the other values", partial(_choose, case)
            )


def _choose(case: AnsweredQuestion, choice: Choice) -> None:
    current_session().view_of(case.question).choice = choice
    st.rerun(["reasons", "graph"])


def _focus(case: AnsweredQuestion) -> Focus:
    choice, indices = current_session().view_of(case.question).choice, _trimmed(case).indices
    if choice is None and case.answer.best not in indices:
        choice = indices[0]
    return focus_on(case.answer, choice)


def _trimmed(case: AnsweredQuestion) -> TrimmedCauses:
    return trim(
        [way.instead for way in case.answer.contrasts], known.columns(case.question.table_key)
    )


def _scores(case: AnsweredQuestion) -> Mapping[str, Score]:
    return case.answer.scores or {}
