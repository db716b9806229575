"""A select box for a popover, or one whose options change."""

from collections.abc import Callable, Mapping
from typing import Any

import streamlit as st

from ratherthan_dashboard.ui import controls


def choose(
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
    boxes, offered = st.session_state.setdefault("renewed", {}), hash(tuple(titles.values()))
    turn, shown = boxes.get(key, (0, (offered, chosen)))
    turn += shown != (offered, chosen)
    boxes[key] = turn, (offered, chosen)

    def report(value: Any) -> None:
        boxes[key] = turn, (offered, value)
        changed(value)

    controls.choose(label, f"{key}-{turn}", titles, chosen, report, **options)
