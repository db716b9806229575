"""Draws the sections of an answer: on a canvas, or as Streamlit's own elements."""

from collections.abc import Callable, Sequence
from itertools import groupby
from typing import Any, TypeVar
from urllib.parse import urlencode

import plotly.graph_objects as go
import streamlit as st
from markupsafe import Markup, escape

from ratherthan_dashboard import text
from ratherthan_dashboard.rendering import markup
from ratherthan_dashboard.rendering.markup import box, tag
from ratherthan_dashboard.sections.section import Panel, Part, Section
from ratherthan_dashboard.ui import controls
from ratherthan_dashboard.ui.canvas import Canvas
from ratherthan_dashboard.work.searches import Search

T = TypeVar("T")


def card(name: str, title: str, note: str, *inner: str) -> str:
    """Set markup as a card under a heading."""
    return box("card", box("", markup.heading(title, note)), *inner, key=f"card_{name}")


def fold(key: str, label: str, *inner: str) -> str:
    """Fold markup away behind a label. The browser opens it, and keeps it open from row to row."""
    summary = tag(
        "summary", "button plain", text.html(label), key=f"open_{key}", data_icon="expand_more"
    )
    return tag("details", "fold", summary, box("stack", *inner), key=key)


def section(
    canvas: Canvas, name: str, shown: Section[Part], *after: str, action: str | None = None
) -> str:
    """Set a section as a card, with markup `after` it. `action` gets the clicks on its chart."""
    drawn = drawn_parts(canvas, shown.parts, name, shown.title, action)
    return card(name, shown.title, shown.note, *drawn, *after)


def drawn_parts(
    canvas: Canvas, shown: Sequence[Part], name: str, title: str, action: str | None = None
) -> list[str]:
    """Set text, panels and charts. Each panel holds at most one chart, and so does the rest."""
    drawn = []
    for index, part in enumerate(shown):
        if isinstance(part, Panel):
            inner = drawn_parts(canvas, part.parts, f"{name}_{index}", title, action)
            drawn.append(box("panel", *inner))
        elif isinstance(part, go.Figure):
            drawn.append(canvas.chart(part, f"{name}_chart", f"Chart: {title}", action))
        else:
            drawn.append(
                str(part) if isinstance(part, Markup) else markup.element("sentence", part)
            )
    return drawn


def when_found(search: Search[T], draw: Callable[[T], str]) -> str:
    """Draw what a search found, or say that it was refused or is still going."""
    if search.result is not None:
        return draw(search.result)
    return markup.problem(search.refusal) if search.refusal else markup.awaited("Searching.")


def copy_link(link: dict[str, str]) -> str:
    """Set a button that copies the address of this page with these query parameters."""
    return tag(
        "button",
        "button",
        "Copy link",
        key="copy_link",
        data_icon="link",
        data_link=urlencode(link),
    )


def heading(shown: Section[Part]) -> None:
    """Draw a section's title and note."""
    st.html(markup.heading(shown.title, shown.note))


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
