"""The answer about a causal model: its sentence, its findings, the listener and the bars."""

from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from ratherthan.causal import CausalAnswer, some
from ratherthan_dashboard import text
from ratherthan_dashboard.features.causal.causal_question import find_case_button
from ratherthan_dashboard.features.shared import cards, downloads, known
from ratherthan_dashboard.rendering import markup
from ratherthan_dashboard.sections import causal as sections
from ratherthan_dashboard.sections.why import BARS_TITLE
from ratherthan_dashboard.ui import components, controls, searching
from ratherthan_dashboard.work.causal.causal_work import CausalWork
from ratherthan_dashboard.work.causal.inquiry import KINDS, InquirySide
from ratherthan_dashboard.work.causal.statements import Statement, titles_of
from ratherthan_dashboard.work.causal.world_views import Item, findings
from ratherthan_dashboard.work.focus import best_few
from ratherthan_datasets.causal_models import MODELS

FIRST_FINDINGS = 5
FIRST_BARS = 8
MORE = 25


def chosen(work: CausalWork, answer: CausalAnswer[Any]) -> Item | None:
    """Return the finding or the bar that the visitor is looking at."""
    choice, items = work.view.choice, findings(answer)
    if not isinstance(choice, int):
        return choice
    return items[min(choice, len(items) - 1)] if items else None


def summary(work: CausalWork, answer: CausalAnswer[Any]) -> None:
    """Draw the sentence beside the model's story."""
    with st.container(key="card_answer"):
        words, about = st.columns([2.1, 1], gap="medium", vertical_alignment="center")
        found = work.view.found
        remark = markup.element("note rt-found", found) if found else ""
        words.html(sections.conclusion(answer).page_markup() + remark)
        with words.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
            if answer.status in ("fact_false", "surrogate_false"):
                if not found or found.status != "impossible":
                    find_case_button(work, "find_case", answer.status == "surrogate_false")
                label = "Ask about what did happen"
                st.button(label, key="ask_actual", on_click=_ask_actual, args=(work,))
            if link := work.link():
                components.copy_link(link)
            downloads.causal(work, answer)
            if answer.out_of_time:
                _search_longer(work, "longer")
        about.html(f'<div class="rt-story">{_story(work)}</div>')


def _story(work: CausalWork) -> str:
    model, key = work.model(), work.asked.here.model
    story = (
        MODELS[key].story
        if key in MODELS
        else f"{text.count(len(model.variables), 'variable')}, {len(model.inputs):,} of them "
        "inputs. Save it below to keep it as a file."
    )
    sentences = markup.element("stage", work.titles()[key]) + markup.element("note", story)
    if (opened := work.opened) and opened.note:
        sentences += markup.element("stage", "Against the paper") + markup.element(
            "note", opened.note
        )
    return sentences


def _ask_actual(work: CausalWork) -> None:
    def actual(setting: InquirySide) -> InquirySide:
        world, statement = work.model(setting.model).solve(setting.context), setting.statement
        if statement.holds(world):
            return setting
        return replace(setting, statement=Statement.of(world, statement.names))

    here, foil, there = work.asked.here, work.asked.foil, work.asked.there
    if foil and foil.holds(work.model().solve(here.context)):
        foil = here.statement
    work.change(here=actual(here), foil=foil, there=actual(there) if there else None)


def _search_longer(work: CausalWork, key: str) -> None:
    if not work.view.patient:
        controls.search_longer(key, partial(setattr, work.view, "patient", True))


def causes(work: CausalWork, answer: CausalAnswer[Any]) -> None:
    """List the findings, to choose from."""
    asked, view, items = work.asked, work.view, findings(answer)
    lit = [view.choice] if items and isinstance(view.choice, int) else []
    indices = best_few(range(len(items)), lit, FIRST_FINDINGS + view.more_answers)
    section = sections.findings_list(answer, indices, view.choice)
    with st.container(key="card_pairs"):
        cards.heading(section)
        if items:
            components.pick_list(
                "".join(section.parts),
                key="findings",
                on_pick=partial(setattr, view, "choice"),
            )
            controls.more(len(items) - len(indices), "answer", view, "more_answers", MORE)
        if len(kinds := KINDS[asked.form]) > 1 and items and not asked.listener:
            controls.choose_renewed(
                "What to list",
                "kind",
                kinds,
                asked.kind,
                lambda kind: work.change(kind=kind),
                label_visibility="collapsed",
                filter_mode=None,
                width=250,
            )


def listener(work: CausalWork) -> None:
    """Draw the ticks for what the listener knows, and for the equations that they lack."""
    asked = work.asked
    sides = {"here": asked.here, "there": asked.there} if asked.there else {"here": asked.here}

    def tell(side: str, part: str, names: tuple[str, ...]) -> None:
        changed: dict[str, Any] = {part: names}
        work.change(listener=True, **{side: replace(sides[side], **changed)})

    with st.container(key="card_listener"):
        st.html(markup.element("title", "What does the listener know?", "h2"))
        st.toggle(
            "Leave out what they know or can work out",
            **controls.bound("listener", asked.listener, lambda on: work.change(listener=on)),
        )
        for side, setting in sides.items():
            model, where = work.model(setting.model), f" {side}" if asked.there else ""
            titles = titles_of(model, model.variables)
            ticked = setting.known if asked.listener else ()
            label = f"Already known{where}"
            known.control(label, f"known_{side}", titles, ticked, partial(tell, side, "known"))
            computed = {n: title for n, title in titles.items() if n not in setting.context}
            if asked.listener and computed:
                label, lacks = (
                    f"Does not know the equation{where} for",
                    partial(tell, side, "lacks"),
                )
                known.control(label, f"lacks_{side}", computed, setting.lacks, lacks)


def bars(work: CausalWork, item: Item | None) -> None:
    """Search for the degrees of responsibility, and draw them."""
    view = work.view
    note = f"For the fact in this case. {sections.SCALE_NOTE}"
    st.html(markup.heading(BARS_TITLE, note))
    with st.spinner("Weighing the causes"):
        answer = searching.run(work.responsibility)
    scores = sections.responsible(answer)
    lit = item.names if item else ()
    shown = best_few([*scores], lit[:FIRST_BARS], FIRST_BARS + view.more_bars)
    if answer.status != "ok":
        st.html(markup.element("sentence", answer.headline()))
    elif shown:
        figure = sections.bars_figure(answer, shown, lit)
        controls.chart(
            figure,
            "bars_chart",
            "Degrees of responsibility",
            lambda name: setattr(view, "choice", scores[name]) if scores[name].witness else None,
        )
        controls.more(len(scores) - len(shown), "value", view, "more_bars", MORE)
        if idle := [score.label for score in answer.answers if not score.at_most]:
            controls.note(f"In no cause: {some(idle)}.")
    if not answer.exact:
        st.html(markup.assurance(answer.assurance(), False, answer.status == "ok"))
        _search_longer(work, "longer_bars")


def footer() -> None:
    """Say what the answers rest on."""
    notes = {
        "Reading this": sections.BY_THE_EQUATIONS,
        "Definitions": "Miller, Contrastive explanation: a structural-model approach, on Halpern "
        "and Pearl's modified actual causes. Variables that the question names are never cited.",
        "Responsibility": "Halpern's degree, which counts held variables too. It is not the x-Resp "
        "of the Why page.",
    }
    st.html(markup.footer(notes))
