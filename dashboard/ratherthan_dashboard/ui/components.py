"""The few things that Streamlit's own widgets cannot do. Scripts are fixed; data never runs."""

from collections.abc import Callable, Mapping
from functools import cache
from pathlib import Path
from typing import Any

import streamlit as st

from ratherthan_dashboard.streamlit_internals import styles
from ratherthan_dashboard.ui import tab

ASSETS = Path(__file__).parents[1] / "assets"


def style(name: str) -> None:
    """Apply one of the style sheets under assets/ to the page."""
    st.html(f"<style>{styles.read_sheet(ASSETS / f'{name}.css')}</style>")


def pick_list(markup: str, *, key: str, on_pick: Callable[[int], None]) -> None:
    """Draw escaped markup, and report the `data-pick` number of the button that is clicked."""

    def picked() -> None:
        if (number := tab.widget_value(key).get("picked")) is not None:
            on_pick(int(number))

    mount("pick_list", key=key, data=markup, on_picked_change=picked)


def copy_link(link: Mapping[str, str]) -> None:
    """Draw a button that copies the address of this page with these query parameters."""
    mount("copy_link", key="copy_link", data=dict(link), width="content")


def scroll_to(key: str) -> None:
    """Bring the container with this key into view."""
    # Only new data makes the script run again.
    tab.renew("scroll")
    turn = tab.renewable_key("scroll")
    mount("scroll_to", key=f"script_scroll_to_{key}", data={"key": key, "turn": turn})


def request_scroll() -> None:
    """Ask for the question to be brought into view on the page's next run."""
    tab.current().wants_scroll = True


def scroll_if_requested() -> None:
    """Bring the question into view, if `request_scroll` asked for that."""
    state = tab.current()
    if state.wants_scroll:
        state.wants_scroll = False
        scroll_to("source")


def tap_charts() -> None:
    """Let a finger choose a point in a chart, and scroll past one."""
    mount("tap_charts", key="script_tap_charts")


def mount(name: str, **options: Any) -> None:
    """Run one of the scripts under assets/ in the page."""
    # Components belong to a server, which a module can outlive; registering again is free.
    st.components.v2.component(f"ratherthan_{name}", js=_script(name), isolate_styles=False)(
        **options
    )


@cache
def _script(name: str) -> str:
    return (ASSETS / f"{name}.js").read_text(encoding="utf-8")
