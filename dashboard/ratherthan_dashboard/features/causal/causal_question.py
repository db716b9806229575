"""Choosing a causal model and building a question about it, with nothing to type."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from ratherthan import CausalModel, RatherThanError
from ratherthan_dashboard import text
from ratherthan_dashboard.features.shared import header
from ratherthan_dashboard.rendering import markup
from ratherthan_dashboard.session.state import current_session
from ratherthan_dashboard.ui import controls
from ratherthan_dashboard.work.causal.causal_work import CausalWork
from ratherthan_dashboard.work.causal.inquiry import BUT, RATHER, WHY, InquirySide
from ratherthan_dashboard.work.causal.sheet import SheetView
from ratherthan_dashboard.work.causal.statements import (
    Statement,
    VariableTest,
    World,
    signs_of,
    titles_of,
    values_of,
)
from ratherthan_datasets.gallery import GALLERY

FORMS = {WHY: "Why?", RATHER: "Rather than", BUT: "Two cases"}
FIRST_INPUTS = 12
LABEL_CHARACTERS = 40
STATEMENT_CHARACTERS = 72
EXAMPLES = dict(
    sorted(
        (key, source)
        for source, questions in GALLERY.items()
        for key in questions
        if key.replace(".", "").isdigit()
    )
)

_choose = partial(controls.choose_renewed, label_visibility="collapsed")


def source(work: CausalWork) -> None:
    """Draw the models, their ready questions, and a button for each example of the paper."""
    titles = {key: each for key, each in work.titles().items() if key in GALLERY or key in work.own}
    opened = work.ready if work.opened else None
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", key="source"):
        _choose("Model", "causal_model", titles, work.source, work.open, width=210)
        if questions := GALLERY.get(work.source):
            ready: dict[str | None, str] = {} if opened else {None: "Your own question"}
            ready |= {key: each.title for key, each in questions.items()}
            reopen = partial(work.open, work.source)
            _choose("Ready question", "ready", ready, opened, reopen, width=310, filter_mode=None)
        st.button(
            "New model", key="new_model", icon=":material/add:", on_click=_start_model, args=(work,)
        )
        with st.container(horizontal=True, vertical_alignment="center", gap="xxsmall", key="paper"):
            st.html(markup.element("stage", "Miller's examples"), width="content")
            for number, model in EXAMPLES.items():
                is_chosen = opened is not None and opened.startswith(number)
                st.button(
                    number,
                    key=f"example_{number}_chosen" if is_chosen else f"example_{number}",
                    help=GALLERY[model][number].title,
                    on_click=work.open,
                    args=(model, number),
                )


def show(work: CausalWork) -> None:
    """Draw the question as a sentence whose parts can be changed.

    `here` is the case that is asked about, and `there` a second one to set beside it, if any.
    """
    asked, model = work.asked, work.model()
    here, there = asked.here, asked.there
    world = model.solve(here.context)
    with header.line():
        header.words("Why")
        _statement(
            "fact",
            model,
            world,
            here.statement,
            lambda new: work.change(here=replace(here, statement=new)),
            partial(find_case_button, work, "find_here", False),
        )
        if asked.foil:
            header.words("rather than")
            _statement("contrast", model, world, asked.foil, lambda new: work.change(foil=new))
        header.words("in")
        with st.popover("this case", key="case"):
            _context(work, "context", here, partial(_change_inputs, work))
        if there:
            other = work.model(there.model)
            header.words("and" if there.statement == here.statement else "but")
            _statement(
                "contrast",
                other,
                other.solve(there.context),
                there.statement,
                lambda new: work.change(there=replace(there, statement=new)),
                partial(find_case_button, work, "find_there", True),
            )
            header.words("in")
            with st.popover("that case", key="other_case"):
                _other_case(work, there)
        header.words("?")
        with st.container(horizontal=True, horizontal_alignment="right", key="forms"):
            st.segmented_control(
                "Form of the question",
                FORMS,
                format_func=FORMS.__getitem__,
                required=True,
                label_visibility="collapsed",
                **controls.bound("form", asked.form, partial(_change_form, work)),
            )


def _change_form(work: CausalWork, form: str) -> None:
    """Start a foil, or a second case, from the first way in which the inputs can undo the fact."""
    here, model = work.asked.here, work.model()
    foil = there = None
    if form != WHY:
        there = InquirySide(here.model, here.context, here.statement)
        # A question that the engine refuses says why when it is asked.
        with suppress(RatherThanError):
            fact = here.statement.text()
            ways = model.actual_causes(here.context, fact, among=model.inputs, limit=1, budget=1)
            there = there.moved(model, ways.answers[0].witness.instead if ways.answers else {})
    if there and form == RATHER:
        foil, there = there.statement if there.statement != here.statement else Statement(), None
    work.change(foil=foil, there=there)


def _change_inputs(work: CausalWork, changes: World) -> None:
    work.ask(work.asked.with_here(work.asked.here.moved(work.model(), changes), work.model))


def _start_model(work: CausalWork) -> None:
    work.start_model()
    current_session().view(SheetView).wants_scroll = True


def find_case_button(work: CausalWork, key: str, is_there: bool) -> None:
    """Draw the button that looks for inputs under which one side's statement is true."""
    label = "Find a case where this is so"
    st.button(label, key=key, type="primary", on_click=_find_case, args=(work, is_there))


def _find_case(work: CausalWork, is_there: bool) -> None:
    # A statement that the engine refuses says why when it is asked about.
    with suppress(RatherThanError):
        work.find_case(is_there)


def _other_case(work: CausalWork, there: InquirySide) -> None:
    controls.choose_renewed(
        "Under the model",
        "other_causal_model",
        work.titles(),
        there.model,
        lambda key: work.change(there=replace(there, model=key)),
    )
    model = work.model(there.model)
    _context(work, "other_context", there, lambda new: work.change(there=there.moved(model, new)))


def _context(
    work: CausalWork, key: str, setting: InquirySide, changed: Callable[[World], None]
) -> None:
    """Draw a field for each input; of many, for those that were looked up last and the first."""
    model = work.model(setting.model)
    titles = titles_of(model, model.inputs)
    shown = [*titles]
    if len(titles) > FIRST_INPUTS:
        offered: dict[str | None, str] = {None: f"Choose among {len(titles):,} inputs"}
        offered.update(titles.items())
        controls.choose_renewed(
            "Find an input", f"{key}_find", offered, None, partial(work.pinned.insert, 0)
        )
        shown = [*dict.fromkeys(n for n in (*work.pinned, *titles) if n in titles)][:FIRST_INPUTS]

    def set_input(name: str, value: Any) -> None:
        changed({name: value})

    with st.container(key=f"inputs_{key}"):
        for name in shown:
            controls.choose_renewed(
                text.markdown(text.shorten(titles[name], LABEL_CHARACTERS)),
                f"{key}_{model.places[name]}",
                values_of(model, name),
                setting.context[name],
                partial(set_input, name),
            )


def _statement(
    key: str,
    model: CausalModel,
    world: World,
    statement: Statement,
    changed: Callable[[Statement], None],
    if_false: Callable[[], None] | None = None,
) -> None:
    """Draw a statement, which opens into a line for each test, and what `if_false` draws."""
    tests, titles = statement.tests, titles_of(model, model.variables)

    def put(index: int, *new: VariableTest) -> None:
        changed(replace(statement, tests=(*tests[:index], *new, *tests[index + 1 :])))

    def name_at(index: int, name: str) -> None:
        put(index, VariableTest(name, "==", world[name]))

    def part_at(index: int, part: str, value: Any) -> None:
        put(index, tests[index]._replace(**{part: value}))

    label = text.markdown(text.shorten(statement.words(model), STATEMENT_CHARACTERS))
    with st.popover(label, key=key):
        for at, (name, sign, value) in enumerate(tests):
            with st.container(horizontal=True, gap="xsmall", key=f"test_{key}_{at}"):
                _choose(
                    "Variable", f"{key}_name_{at}", titles, name, partial(name_at, at), width=230
                )
                signs, values = signs_of(model.variables[name]), values_of(model, name)
                _choose(
                    "Test",
                    f"{key}_sign_{at}",
                    signs,
                    sign,
                    partial(part_at, at, "sign"),
                    width=130,
                )
                _choose(
                    "Value",
                    f"{key}_value_{at}",
                    values,
                    value,
                    partial(part_at, at, "value"),
                    width=150,
                )
                if len(tests) > 1:
                    st.button(
                        "Remove",
                        key=f"{key}_remove_{at}",
                        type="tertiary",
                        on_click=put,
                        args=(at,),
                    )
        with st.container(horizontal=True, vertical_alignment="center"):
            unused = next((n for n in reversed(model.ranks) if n not in statement.names), name)
            st.button(
                "Add a condition",
                key=f"{key}_add",
                type="tertiary",
                icon=":material/add:",
                on_click=name_at,
                args=(len(tests), unused),
            )
            if len(tests) > 1:
                joints = {False: "All must hold", True: "One is enough"}
                _choose(
                    "Joined",
                    f"{key}_either",
                    joints,
                    statement.either,
                    lambda either: changed(replace(statement, either=either)),
                    width=170,
                )
            if if_false and not statement.holds(world):
                if_false()
