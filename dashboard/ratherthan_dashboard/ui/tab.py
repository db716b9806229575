"""What the widgets of one browser tab remember. None of it is a visitor's work."""

import secrets
from collections import Counter
from dataclasses import dataclass, field
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator


@dataclass(slots=True)
class TabState:
    """The widgets' bookkeeping, which may be lost at any reload."""

    key: str = field(default_factory=secrets.token_hex)
    # Streamlit resets a widget only when its key changes, so some keys end in a count.
    renewals: Counter[str] = field(default_factory=Counter)
    shown_choices: dict[str, object] = field(default_factory=dict)  # by a select box's key
    field_problems: dict[str, str] = field(default_factory=dict)  # by a text field's key
    just_chosen: set[str] = field(default_factory=set)  # keys of widgets not drawn since a change
    wants_scroll: bool = False
    rules_link: DeltaGenerator | None = None  # its place in the top bar
    rule_counts: dict[str, int] = field(default_factory=dict)  # what that link said, by page


def current() -> TabState:
    """Return this tab's state."""
    state: TabState = st.session_state.setdefault("tab", TabState())
    return state


def widget_value(key: str) -> Any:
    """Return what a widget holds, or None if it is not on the page."""
    return st.session_state.get(key)


def set_widget_value(key: str, value: Any) -> None:
    """Give a widget the value to show, before it is drawn."""
    st.session_state[key] = value


def renewable_key(name: str) -> str:
    """Return the key of a widget that `renew` can replace by a fresh one."""
    return f"{name}_{current().renewals[name]}"


def renew(name: str) -> None:
    """Replace a widget by a fresh one, from its next drawing on."""
    current().renewals[name] += 1
