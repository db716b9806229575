"""What the launcher hands to the pages. Both run in one process, so nothing is loaded twice."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ratherthan import Band
    from ratherthan_dashboard.server.access import Access
    from ratherthan_dashboard.work.data.choices import UploadChoices


@dataclass(frozen=True, slots=True, eq=False)
class Preloaded:
    """What the command line or `show` gave. Every visitor starts from it.

    With an `example` to open on, `choices` holds only the rules for that.
    """

    choices: UploadChoices
    threshold: float | Band | None = None
    example: str | None = None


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
