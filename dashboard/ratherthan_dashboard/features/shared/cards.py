"""Draws the sections of an answer on a page."""

from collections.abc import Callable, Sequence
from itertools import groupby
from typing import Any, TypeVar

import plotly.graph_objects as go
import streamlit as st
from markupsafe import Markup, escape

from ratherthan import RatherThanError
from ratherthan_dashboard.rendering import markup
from ratherthan_dashboard.sections.section import Part, Section
from ratherthan_dashboard.ui import controls
from ratherthan_dashboard.ui.searching import BackgroundSearch

T = TypeVar("T")


def heading(section: Section[Part]) -> None:
    """Draw a section's title and note."""
    st.html(markup.heading(section.title, section.note))


def chart(
    section: Section[go.Figure],
    key: str,
    description: str,
    picked: Callable[[Any], object] | None = None,
) -> None:
    """Draw a section of one chart, and any markup under it. `picked` gets a click's data."""
    heading(section)
    parts(section.parts, key, description, picked)


def parts(
    drawn: Sequence[Part],
    key: str = "",
    description: str = "",
    picked: Callable[[Any], object] | None = None,
) -> None:
    """Draw markup and at most one chart. Neighbouring pieces of markup become one element."""
    for is_text, group in groupby(drawn, key=lambda part: isinstance(part, str)):
        if is_text:
            st.html(str(Markup().join(map(escape, group))))
        else:
            (figure,) = group
            controls.chart(figure, key, description, picked)


def when_found(ask: Callable[[], T], draw: Callable[[T], object], waiting: str = "note") -> None:
    """Search, and draw the result. Only a slow search clears its place first, which costs time."""
    with BackgroundSearch(ask) as search:
        container = st.empty() if search.is_slow() else None
        if container:
            container.html(markup.element(waiting, "Searching."))
        try:
            found = search.result()
        except RatherThanError as error:
            with (container or st).container():
                controls.problem(error)
            return
    with (container or st).container(gap="xsmall"):
        draw(found)
