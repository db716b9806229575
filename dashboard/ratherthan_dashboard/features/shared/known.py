"""What the listener already knows: one control for the Why, Compare and Causal models pages."""

from collections.abc import Callable, Collection, Mapping
from functools import partial

import streamlit as st

from ratherthan_dashboard import text
from ratherthan_dashboard.rendering import markup
from ratherthan_dashboard.session.state import current_session
from ratherthan_dashboard.ui import controls

MOST_TICKS = 10
LABEL_CHARACTERS = 40


def control(
    label: str,
    key: str,
    titles: Mapping[str, str],
    known: Collection[str],
    changed: Callable[[tuple[str, ...]], object],
) -> None:
    """Draw a tick for each of a few names, or a list to search for many."""
    names = [*titles]
    ticked = [name for name in names if name in known]
    if len(names) > MOST_TICKS:
        st.multiselect(
            label,
            names,
            format_func=titles.__getitem__,
            placeholder="Nothing yet",
            **controls.bound(key, ticked, lambda new: changed(tuple(new))),
        )
        return

    def tick(name: str, is_on: bool) -> None:
        changed((*ticked, name) if is_on else tuple(each for each in ticked if each != name))

    box = st.container(gap="xxsmall")
    box.html(markup.element("note", label))
    with box.container(horizontal=True, gap="xsmall", key=f"ticks_{key}"):
        for index, name in enumerate(names):
            st.checkbox(
                text.markdown(text.shorten(titles[name], LABEL_CHARACTERS)),
                **controls.bound(f"{key}_{index}", name in ticked, partial(tick, name)),
            )


def columns(table: str) -> tuple[str, ...]:
    """Return the columns of this table that are ticked as known."""
    return current_session().known_columns.get(table, ())


def column_control(table: str, labels: Mapping[str, str]) -> None:
    """Draw the control for a table's columns. The ticks outlast a row and a page."""
    known = columns(table)

    def changed(ticked: tuple[str, ...]) -> None:
        current_session().known_columns[table] = (
            *(name for name in known if name not in labels),
            *ticked,
        )
        # Other fragments list causes too.
        st.rerun()

    control("Already known, so leave out", "known", labels, known, changed)
