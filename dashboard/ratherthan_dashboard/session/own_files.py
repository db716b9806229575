"""Each visitor's desk. It lives in the session alone, so no cache or link leads to another's."""

import copy
from pathlib import Path

import streamlit as st

from ratherthan import Rules
from ratherthan.fingerprints import digest
from ratherthan_dashboard.server import launched
from ratherthan_dashboard.work.data.choices import (
    GivenModel,
    GivenTable,
    ReadOptions,
    UploadChoices,
)
from ratherthan_dashboard.work.data.upload_state import UploadState


def desk() -> UploadState:
    """Return this visitor's desk, which starts with whatever the launch was given."""
    if "desk" not in st.session_state:
        given = launched.preloaded()
        start = _launch_desk(id(given), given) if given and not given.example else UploadState()
        st.session_state["desk"] = copy.copy(start)
    found: UploadState = st.session_state["desk"]
    return found


def forget() -> None:
    """Drop this visitor's files and choices."""
    work = ("desk", "asked", "seen_work", "page_links", "rules_history", "ruled", "audit")
    for key in (*work, "view", "compare_view", "rules_views", "audit_view"):
        st.session_state.pop(key, None)


@st.cache_resource(max_entries=1, show_spinner="Reading the table and the model")
def _launch_desk(identity: int, _given: launched.Preloaded) -> UploadState:
    """Build the launch's work once, for every visitor to start from."""
    table = model = None
    if _given.data_path is not None:
        path = Path(_given.data_path)
        table = GivenTable(path.name, digest("launch", path), path)
    elif _given.frame is not None:
        table = GivenTable("Your DataFrame", digest("launch"), _given.frame)
    if _given.model is not None:
        name = getattr(_given.model, "__name__", type(_given.model).__name__)
        name = Path(_given.model_path).name if _given.model_path else name
        model = GivenModel(name, digest("launch", name), _given.model)
    reading = ReadOptions(**_given.read_options)
    steps = tuple(
        GivenModel(name, digest("launch", place, name), step)
        for place, (name, step) in enumerate(_given.steps)
    )
    rules = _given.rules or Rules()
    setup = UploadChoices(
        table, reading, rules=rules, model=model, features=_given.features, steps=steps
    )
    start = UploadState(setup, _given.threshold)
    start.refresh()
    return start
