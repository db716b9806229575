"""The columns that a visitor has ticked as already known."""

from collections.abc import Hashable

import streamlit as st


def by_table() -> dict[Hashable, tuple[str, ...]]:
    """Return this visitor's ticks, to read or change."""
    found: dict[Hashable, tuple[str, ...]] = st.session_state.setdefault("known_columns", {})
    return found
