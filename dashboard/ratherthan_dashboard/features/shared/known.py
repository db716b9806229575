"""What the listener already knows: one control for the Why, Compare and Causal models pages."""

from collections.abc import Callable, Collection, Mapping
from functools import partial

import streamlit as st

from ratherthan.wording import listed
from ratherthan_dashboard import text
from ratherthan_dashboard.rendering import markup
from ratherthan_dashboard.session.state import current_session
from ratherthan_dashboard.ui import controls
from ratherthan_dashboard.ui.canvas import Canvas

MOST_TICKS = 10
LABEL_CHARACTERS = 40
OFFER = "Leave out what is already known"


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


def column_ticks(
    canvas: Canvas, table: str, labels: Mapping[str, str], offered: Collection[str]
) -> str:
    """Fold away a tick for each of the `offered` columns. The ticks outlast a row and a page."""
    known = columns(table)

    def tick(name: str, is_on: bool) -> None:
        others = (each for each in columns(table) if each != name)
        current_session().known_columns[table] = (*others, name) if is_on else (*others,)

    ticks = (
        canvas.tick(label, f"known_{index}", name in known, partial(tick, name))
        for index, (name, label) in enumerate(labels.items())
        if name in offered or name in known
    )
    ticked = [labels[name] for name in known if name in labels]
    title = text.html(f"Already known: {listed(ticked)}" if ticked else OFFER)
    summary = markup.tag("summary", "button plain", title, data_icon="checklist")
    return markup.tag("details", "known", summary, markup.box("line", *ticks), key="known")
