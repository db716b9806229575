"""Widgets that show a value kept elsewhere and report a new one, and messages in plain text."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

import plotly.graph_objects as go
import streamlit as st

from ratherthan import RatherThanError, Rules
from ratherthan_dashboard import text
from ratherthan_dashboard.rendering import markup
from ratherthan_dashboard.streamlit_internals import callbacks
from ratherthan_dashboard.ui import tab
from ratherthan_dashboard.work.question import LONG_BUDGET


def bound(key: str, value: Any, changed: Callable[[Any], object]) -> dict[str, Any]:
    """Return the arguments that make a widget show `value`, and hand a new one to `changed`."""
    tab.set_widget_value(key, value)

    @callbacks.uninterrupted()
    def report() -> None:
        changed(tab.widget_value(key))

    return {"key": key, "on_change": report}


def bound_in_view(key: str, value: Any, changed: Callable[[Any], object]) -> dict[str, Any]:
    """Do as `bound`, for a widget that is always on the page, and that shows its own choice.

    To send that choice back would undo any that the visitor has made since.
    """
    just_chosen = tab.current().just_chosen
    if key not in just_chosen or tab.widget_value(key) != value:
        tab.set_widget_value(key, value)
    just_chosen.discard(key)

    @callbacks.uninterrupted()
    def report() -> None:
        just_chosen.add(key)
        changed(tab.widget_value(key))

    return {"key": key, "on_change": report}


def choose(
    label: str,
    key: str,
    titles: Mapping[Any, str],
    chosen: Any,
    changed: Callable[[Any], object],
    **options: Any,
) -> None:
    """Draw a select box over any values. It holds indices, since it takes None for no choice."""
    values, names = list(titles), list(titles.values())
    st.selectbox(
        label,
        range(len(values)),
        format_func=names.__getitem__,
        **bound(key, values.index(chosen), lambda index: changed(values[index])),
        **options,
    )


def choose_renewed(
    label: str,
    key: str,
    titles: Mapping[Any, str],
    chosen: Any,
    changed: Callable[[Any], object],
    **options: Any,
) -> None:
    """Draw a select box, and a new one whenever anything but the visitor changes it.

    A box in a closed popover never hears of a new value, and would report its old one as a choice.
    """
    state, offered = tab.current(), hash(tuple(titles.values()))
    if state.shown_choices.get(key, (offered, chosen)) != (offered, chosen):
        tab.renew(key)
    state.shown_choices[key] = offered, chosen

    def report(value: Any) -> None:
        state.shown_choices[key] = offered, value
        changed(value)

    choose(label, f"{key}-{state.renewals[key]}", titles, chosen, report, **options)


def fold(label: str, key: str, view: object, field: str, value: object, up: bool = False) -> None:
    """Draw a button that sets one field of a view, to show more or less."""
    st.button(
        label,
        key=key,
        type="tertiary",
        icon=":material/expand_less:" if up else ":material/expand_more:",
        on_click=setattr,
        args=(view, field, value),
    )


def icon(label: str, key: str, name: str, clicked: Callable[[], Any]) -> None:
    """Draw a button that shows only an icon. Its label is left for screen readers."""
    st.button(
        label, key=f"icon_{key}", type="tertiary", icon=f":material/{name}:", on_click=clicked
    )


def more(hidden: int, noun: str, view: object, field: str, step: int) -> None:
    """Draw the buttons that lengthen a list by `step`, and shorten it again."""
    extra = getattr(view, field)
    if hidden or extra:
        with st.container(horizontal=True):
            if hidden:
                fold(text.count(hidden, f"more {noun}"), f"more_{noun}s", view, field, extra + step)
            if extra:
                fold("Fewer", f"fewer_{noun}s", view, field, 0, up=True)


def all_or_few(total: int, few: int, noun: str, view: object, field: str) -> None:
    """Draw the button that switches between the first few things and all of them."""
    if total > few:
        whole = getattr(view, field)
        label = "Fewer" if whole else text.count(total - few, f"more {noun}")
        fold(label, field, view, field, not whole, up=whole)


def chart(
    figure: go.Figure, key: str, description: str, picked: Callable[[Any], object] | None = None
) -> None:
    """Draw a chart, and hand the `customdata` of a point that is clicked to `picked`."""

    def clicked() -> None:
        points = tab.widget_value(key).selection.points
        if picked and points and "customdata" in points[0]:
            picked(points[0]["customdata"][0])

    st.plotly_chart(
        figure,
        key=key,
        on_select=clicked if picked else "ignore",
        selection_mode="points",
        config={"displayModeBar": False, "doubleClick": False},
        alt=description,
    )


def upload(
    label: str,
    key: str,
    busy: str,
    take: Callable[[str, bytes], object],
    megabytes: int | None = None,
) -> None:
    """Draw a drop zone that hands its file on and then empties, so that no copy is left in it."""
    file = st.file_uploader(
        label, key=tab.renewable_key(key), label_visibility="collapsed", max_upload_size=megabytes
    )
    if file is not None:
        with st.spinner(busy):
            take(file.name, file.getvalue())
            tab.renew(key)
        st.rerun()


def download(
    label: str, content: str | bytes | Callable[[], str | bytes], name: str, mime: str, **look: Any
) -> None:
    """Draw a button that downloads a file. A function is called for it only at the click."""
    st.download_button(
        label, content, name, mime, icon=":material/download:", on_click="ignore", **look
    )


def search_longer(key: str, clicked: Callable[[], None]) -> None:
    """Draw a button that offers the long budget."""
    st.button(f"Search for {LONG_BUDGET:.0f} seconds", key=key, on_click=clicked)


def save_rules(rules: Rules, label: str) -> None:
    """Draw a button that downloads rules as the file that `--rules` reads."""
    download(label, rules.to_toml(), "rules.toml", "application/toml", key="save_rules")


def problem(words: str | RatherThanError | None) -> None:
    """Draw a refusal. It is HTML rather than Markdown, so that a command in it can be copied."""
    if words:
        st.html(markup.problem(words))


def note(words: str) -> None:
    """Draw a line of small print."""
    st.html(markup.element("note", words))


def notes(lines: Iterable[str]) -> None:
    """List remarks, if there are any."""
    if items := "".join(markup.element("remark", line, "li") for line in lines):
        st.html(f'<ul class="rt-remarks">{items}</ul>')


def step(number: int, title: str, note: str, done: bool) -> None:
    """Head the card of a step."""
    mark = (
        markup.element("proved", "✓", "span") if done else markup.element("number", number, "span")
    )
    st.html(
        f'<div class="rt-step-title">{mark}{markup.element("title", title, "h2")}</div>'
        + markup.element("note", note)
    )


def file_label(name: str, detail: str) -> None:
    """Name the file or model that a card is about."""
    lines = markup.element("subtitle", name) + markup.element("note", detail)
    st.html(f'<div class="rt-loaded">{lines}</div>')
