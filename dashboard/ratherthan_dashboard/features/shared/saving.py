"""A Save button whose file has what was typed just before the click.

A download button fetches its file without waiting for the field that the click leaves. A plain
button's run starts with that field's callback, so the file is made then and sent to the browser.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple
from uuid import uuid4

import streamlit as st

from ratherthan_dashboard.session.state import current_session
from ratherthan_dashboard.ui import components


class TextFile(NamedTuple):
    name: str
    mime: str
    content: str


@dataclass(slots=True)
class _Saving:
    pressed: str | None = None  # a button's key
    sent: tuple[str, dict[str, str]] | None = None  # that key, and the script's data


def button(label: str, key: str, make: Callable[[], TextFile], *, is_ready: bool = True) -> bool:
    """Draw the button, and return whether it was pressed while the work was not ready to save."""
    state = current_session().view(_Saving)
    st.button(
        label, key=key, icon=":material/download:", on_click=setattr, args=(state, "pressed", key)
    )
    was_pressed = state.pressed == key
    if was_pressed:
        state.pressed = None
        state.sent = (key, {"id": uuid4().hex, **make()._asdict()}) if is_ready else None
    # It stays on the page, as a quick second run would replace it before the browser saw it.
    if state.sent and state.sent[0] == key:
        components.mount("save_typed", key=f"script_{key}", data=state.sent[1])
    return was_pressed and not is_ready
