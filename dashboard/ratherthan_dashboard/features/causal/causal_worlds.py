"""Two worlds side by side, as graphs and as a table."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import networkx as nx
import pandas as pd
import streamlit as st

from ratherthan.causal import CausalAnswer, CausalResponsibility, Cause, Difference
from ratherthan_dashboard import text
from ratherthan_dashboard.charts.worlds import layouts
from ratherthan_dashboard.features.shared import cards
from ratherthan_dashboard.rendering import markup
from ratherthan_dashboard.rendering.causal_markup import key
from ratherthan_dashboard.sections import causal as sections
from ratherthan_dashboard.sections.why import GRAPH_TITLE
from ratherthan_dashboard.ui import controls
from ratherthan_dashboard.work.causal.causal_work import CausalWork
from ratherthan_dashboard.work.causal.statements import name_of, value_of
from ratherthan_dashboard.work.causal.world_views import (
    EQUATION,
    HERE,
    THERE,
    Item,
    WorldView,
    worlds_to_show,
)

VIEWS = {"": "Both cases", HERE: "Undo it here", THERE: "Undo it there"}
NARROW_LAYERS = 4
MOST_EQUATIONS = 5


def is_deep(work: CausalWork) -> bool:
    """Say whether two graphs need the page's whole width."""
    sides = filter(None, (work.asked.here, work.asked.there))
    graphs = (work.model(side.model).graph for side in sides)
    return any(len([*nx.topological_generations(graph)]) > NARROW_LAYERS for graph in graphs)


def show(work: CausalWork, answer: CausalAnswer[Any], item: Item | None) -> None:
    """Draw the chosen finding's worlds; with none, what happened."""
    shown = worlds_to_show(answer, item, work.view.tested)
    laid_out = layouts(shown)
    with st.container(key="card_worlds", height="stretch"):
        st.html(markup.heading(GRAPH_TITLE, _sentence(answer, item, work.view.tested)))
        if isinstance(item, Difference):
            _views(work, item)
        with st.container(key="deep_worlds" if is_deep(work) else "worlds"):
            columns = st.columns(len(shown), gap="medium")
        panels = sections.world_panels(shown, laid_out)
        for at, (column, world_view, panel) in enumerate(zip(columns, shown, panels, strict=True)):
            with column:
                cards.parts(panel.parts, f"world_chart_{at}", world_view.title)
                controls.notes(_equations(world_view))
        if any(world_view.roles for world_view in shown):
            st.html(key(shown))
        drawn, total = sections.variable_counts(shown, laid_out)
        if drawn < total:
            _table(work, shown, drawn)


def _sentence(answer: CausalAnswer[Any], item: Item | None, tested: str | None) -> str:
    """Say what the witness on show does."""
    question = answer.question
    if isinstance(item, Difference):
        flip = {HERE: item.witness, THERE: item.other_witness}.get(tested or "")
        item = Cause(flip.actual, flip) if flip else None
    if item is None:
        return sections.WORLDS_NOTE
    if isinstance(item, CausalResponsibility):
        # A degree is of the fact alone, so its witness need not reach the foil.
        answer = replace(answer, question=replace(question, foil=None))
    return answer.sentence(item).removeprefix(str(item)).strip()


def _equations(world_view: WorldView) -> list[str]:
    """Write out the equations that the other model does not share."""
    names = [name for name, role in world_view.roles.items() if role == EQUATION][:MOST_EQUATIONS]
    return [
        text.shorten(f"{name} = {world_view.model.variables[name].equation}", 110) for name in names
    ]


def _views(work: CausalWork, item: Difference) -> None:
    witnesses = {HERE: item.witness, THERE: item.other_witness}
    offered = ["", *(where for where, witness in witnesses.items() if witness)]
    tested = work.view.tested if work.view.tested in offered else ""
    st.segmented_control(
        "Worlds to show",
        offered,
        format_func=VIEWS.__getitem__,
        required=True,
        label_visibility="collapsed",
        **controls.bound("tested", tested, partial(setattr, work.view, "tested")),
    )


def _table(work: CausalWork, shown: Sequence[WorldView], drawn: int) -> None:
    """List every variable, the marked ones first."""
    roles = {name: role for world_view in shown for name, role in world_view.roles.items()}
    models = {name: world_view.model for world_view in reversed(shown) for name in world_view.world}
    controls.note(
        f"The {drawn} most telling of {len(models):,} variables are drawn. "
        "A dashed line runs through others."
    )
    is_open = work.all_variables
    controls.fold("Every variable", "all_variables", work, "all_variables", not is_open, is_open)
    if is_open:
        names = [*dict.fromkeys([*roles, *models])]
        values = {
            world_view.title: [
                value_of(world_view.model, name, world_view.world[name])
                if name in world_view.world
                else ""
                for name in names
            ]
            for world_view in shown
        }
        labels, parts = [name_of(models[n], n) for n in names], [roles.get(n, "") for n in names]
        st.dataframe(pd.DataFrame({"Variable": labels, **values, "Part": parts}), hide_index=True)
