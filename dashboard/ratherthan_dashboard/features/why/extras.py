"""Draws a card that has a search of its own, once that has ended."""

from collections.abc import Callable
from typing import TypeVar

import streamlit as st

from ratherthan import RatherThanError
from ratherthan_dashboard.rendering import markup
from ratherthan_dashboard.ui import controls
from ratherthan_dashboard.ui.searching import BackgroundSearch

T = TypeVar("T")


def when_found(ask: Callable[[], T], draw: Callable[[T], object], waiting: str = "note") -> None:
    """Search, and draw the result. Only a slow search clears its place first, which costs time."""
    with BackgroundSearch(ask) as search:
        place = st.empty() if search.is_slow() else None
        if place:
            place.html(markup.element(waiting, "Searching."))
        try:
            found = search.result()
        except RatherThanError as error:
            with (place or st).container():
                controls.problem(str(error))
            return
    with (place or st).container(gap="xsmall"):
        draw(found)
