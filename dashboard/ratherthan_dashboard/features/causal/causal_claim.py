"""Building a claim, and testing it against the definitions as the paper prints them."""

from functools import partial
from typing import Any

import streamlit as st

from ratherthan import RatherThanError
from ratherthan.causal import CausalAnswer, CausalContrast, Difference
from ratherthan_dashboard import text
from ratherthan_dashboard.rendering import markup
from ratherthan_dashboard.rendering.causal_markup import clauses
from ratherthan_dashboard.session import state
from ratherthan_dashboard.ui import controls, searching, tab
from ratherthan_dashboard.work.causal import departures, inquiry
from ratherthan_dashboard.work.causal.causal_work import CausalWork
from ratherthan_dashboard.work.causal.statements import titles_of, values_of
from ratherthan_dashboard.work.causal.world_views import Item, findings
from ratherthan_dashboard.work.question import LONG_BUDGET

Halves = tuple[dict[str, Any], dict[str, Any]]

MOST_FIELDS = 12
READINGS = {False: "As a cause", True: "As an explanation"}
NOTE = (
    "Test any cause or explanation against Miller's definitions as printed, clause by clause. "
    "These are stricter in places than the repaired ones that the answers above follow."
)


@st.fragment
def show(work: CausalWork, answer: CausalAnswer[Any], item: Item | None) -> None:
    """Draw the claim, which starts as the chosen finding, beside the verdict on it."""
    view = work.view
    # A contrast may span several actual causes, and a pair of Miller's never does.
    names = item.causal[:1] if isinstance(item, CausalContrast) else item.names if item else ()
    halves = view.claim or _filled(work, answer, names, ({}, _second(item)))
    with st.container(key="card_claim"):
        st.html(markup.heading("Does a claim hold?", NOTE))
        left, right = st.columns([1, 1.6], gap="medium")
        with left:
            _fields(work, answer, halves)
            with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
                explain = partial(setattr, view, "explains")
                controls.choose_renewed(
                    "Test it",
                    "explains",
                    READINGS,
                    view.explains,
                    explain,
                    label_visibility="collapsed",
                    filter_mode=None,
                    width=190,
                )
                pressed = st.button("Check", key="check", type="primary", disabled=not halves[0])
            if view.explains:
                controls.note("The listener has the ticked values, the outcome and every equation.")
        with right.container(key="ruling"):
            _ruling(work, halves, pressed, _whose(work, answer, halves))


def _ruling(work: CausalWork, halves: Halves, pressed: bool, whose: str) -> None:
    view, is_patient = work.view, bool(tab.widget_value("check_longer"))
    claim = repr((halves, view.explains))
    if pressed or is_patient:
        budget = LONG_BUDGET if is_patient else state.BUDGET
        try:
            with st.spinner("Testing each clause"):
                check = searching.run(
                    lambda: inquiry.check(work.asked, work.model, *halves, view.explains, budget)
                )
        except RatherThanError as error:
            controls.problem(str(error))
            return
        view.checked = claim, check
    if view.checked is None or view.checked[0] != claim:
        controls.note("Press Check to see each clause, with its witness or why it fails.")
        return
    why = departures.reasons(view.checked[1]) if whose else []
    plainly = f"This is {whose}, and that answer stands. {' '.join(why)}" if why else ""
    st.html(clauses(view.checked[1], plainly))
    if not view.checked[1].exact and not is_patient:
        st.button(f"Check for {LONG_BUDGET:.0f} seconds", key="check_longer")


def _whose(work: CausalWork, answer: CausalAnswer[Any], halves: Halves) -> str:
    """Say whether a claim is one of the page's answers, or part of one; "" if it is neither."""
    names = halves[0].keys()
    holding = [
        item
        for item in findings(answer)
        if names <= set(item.names)
        and halves == _filled(work, answer, tuple(names), ({}, _second(item)))
    ]
    if any(len(item.names) == len(names) for item in holding):
        return "the page's own answer"
    # The claim starts as one pair of a contrast, but a part of a plain cause is the visitor's.
    return "part of the page's own answer" if holding and halves[1] else ""


def _second(item: Item | None) -> dict[str, Any]:
    if isinstance(item, Difference):
        return dict(item.other)
    if isinstance(item, CausalContrast):
        return dict(item.instead)
    return dict(item.witness.instead) if item and item.witness else {}


def _citable(answer: CausalAnswer[Any]) -> list[str]:
    return [name for name in answer.world if name in (answer.other_world or answer.world)]


def _filled(
    work: CausalWork, answer: CausalAnswer[Any], names: tuple[str, ...], old: Halves
) -> Halves:
    """Give these variables the values that they had in the claim, or else the likeliest."""
    first = {
        name: old[0].get(name, answer.world[name]) for name in _citable(answer) if name in names
    }
    if work.asked.form == inquiry.WHY:
        return first, {}

    def second(name: str) -> Any:
        if answer.other_world:
            return answer.other_world[name]
        values = work.model().variables[name].domain
        return next((value for value in values if value != first[name]), first[name])

    return first, {name: old[1].get(name, second(name)) for name in first}


def _fields(work: CausalWork, answer: CausalAnswer[Any], halves: Halves) -> None:
    model, there = work.model(), work.asked.there
    titles = titles_of(model, _citable(answer))

    def cite(names: list[str]) -> None:
        work.view.claim = _filled(work, answer, tuple(names), halves)

    def put(half: int, name: str, value: Any) -> None:
        halves[half][name] = value
        work.view.claim = halves

    st.multiselect(
        "Because of",
        [*titles],
        format_func=titles.__getitem__,
        placeholder="Choose variables",
        **controls.bound("claimed", [*halves[0]], cite),
    )
    for name in [*halves[0]][:MOST_FIELDS]:
        index, title = model.places[name], text.markdown(text.shorten(titles[name], 28))
        with st.container(horizontal=True, gap="xsmall", key=f"claim_line_{index}"):
            values = values_of(model, name)
            controls.choose_renewed(
                title, f"claim_{index}", values, halves[0][name], partial(put, 0, name)
            )
            if halves[1]:
                values = values_of(work.model(there.model), name) if there else values
                label = "but there" if there else "rather than"
                changed = partial(put, 1, name)
                controls.choose_renewed(label, f"instead_{index}", values, halves[1][name], changed)
    if hidden := len(halves[0]) - min(len(halves[0]), MOST_FIELDS):
        controls.note(f"And {text.count(hidden, 'more variable')}, as in this case.")
