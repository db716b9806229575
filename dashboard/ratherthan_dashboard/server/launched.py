"""What the launcher hands to the pages. Both run in one process, so nothing is loaded twice."""

from __future__ import annotations

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pandas as pd

    from ratherthan import Rules
    from ratherthan_dashboard.server.access import Access


@dataclass(frozen=True, slots=True, eq=False)
class Preloaded:
    """The table and model that the command line or `show` gave. All visitors share them.

    The table is either `data_path` or `frame`. `model` is already loaded, and is None for a table
    alone; `model_path` only names it. `read_options` are keywords for `read_table(data_path)`.
    `steps` are the scalers and encoders that go before the model, each with its file's name.
    `rules` are for that table, or for the `example` to open on, or else await an upload.
    """

    data_path: Path | None = None
    model_path: Path | None = None
    frame: pd.DataFrame | None = None
    model: Any = None
    features: tuple[Hashable, ...] | None = None
    threshold: float | None = None
    rules: Rules | None = None
    example: str | None = None
    read_options: Mapping[str, Any] = field(default_factory=dict)
    steps: tuple[tuple[str, Any], ...] = ()


_preloaded: Preloaded | None = None
_access: Access | None = None


def record(given: Preloaded | None, access: Access | None = None) -> None:
    """Set what this process serves, before its first page is drawn."""
    global _preloaded, _access
    _preloaded, _access = given, access


def preloaded() -> Preloaded | None:
    """Return what the dashboard was started on, or None if it was started bare."""
    return _preloaded


def model_uploads_allowed() -> bool:
    """Whether visitors may upload models. On a network they may not."""
    return _access is None


def admit() -> None:
    """Stop the page unless its visitor gave the token. This repeats the check in `gate`."""
    import streamlit as st

    if _access is not None and not _access.admits(st.context.cookies):
        st.error("This dashboard needs an access token. Reload the page to enter it.")
        st.stop()
