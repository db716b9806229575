"""What the listener already knows: one control for the Why, Compare and Causal models pages."""

from collections.abc import Callable, Collection, Mapping, Sequence
from functools import partial
from typing import NamedTuple

import streamlit as st

from ratherthan.causal import news
from ratherthan_dashboard import text
from ratherthan_dashboard.rendering import markup
from ratherthan_dashboard.session.state import current_session
from ratherthan_dashboard.ui import controls

MOST_TICKS = 10
LABEL_CHARACTERS = 40
TRIMMED = "Known values are left out, and so is whatever adds nothing new."
NOTHING_NEW = "Nothing new is left: every value in this list is known already."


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


class TrimmedCauses(NamedTuple):
    """The indices of the causes to list, the columns to leave out of them, and a note on that."""

    indices: list[int]
    hidden: frozenset[str] = frozenset()
    note: str = ""

    def left_of(self, causes: Sequence[Sequence[str]]) -> list[list[str]]:
        """Return what is left of the causes to list."""
        return [[name for name in causes[at] if name not in self.hidden] for at in self.indices]


def trim(table: str, causes: Sequence[Collection[str]]) -> TrimmedCauses:
    """Trim causes by this table's known columns. If nothing is left, offer them whole."""
    known, everything = (
        frozenset(current_session().known_columns.get(table, ())),
        [*range(len(causes))],
    )
    if all(known.isdisjoint(cause) for cause in causes):
        return TrimmedCauses(everything)
    if left := news(causes, known):
        return TrimmedCauses([each.place for each in left], known, TRIMMED)
    return TrimmedCauses(everything, note=NOTHING_NEW)


def remark(trimmed: TrimmedCauses) -> None:
    """Say how a list was trimmed, if it was."""
    if trimmed.note:
        st.html(markup.element("loaded rt-sentence", trimmed.note))


def column_control(table: str, labels: Mapping[str, str]) -> None:
    """Draw the control for a table's columns. The ticks outlast a row and a page."""
    known = current_session().known_columns.get(table, ())

    def changed(ticked: tuple[str, ...]) -> None:
        current_session().known_columns[table] = (
            *(name for name in known if name not in labels),
            *ticked,
        )
        # Other fragments list causes too.
        st.rerun()

    control("Already known, so leave out", "known", labels, known, changed)
