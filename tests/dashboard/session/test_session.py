"""A visitor's work has one owner, and Streamlit's internals have one folder."""

import copy
import re
from dataclasses import fields
from pathlib import Path

import pytest

import ratherthan_dashboard
from ratherthan_dashboard.session.state import Session
from ratherthan_dashboard.streamlit_internals.styles import read_sheet
from ratherthan_dashboard.work.question import opening
from ratherthan_dashboard.work.recent import Recent

PACKAGE = Path(ratherthan_dashboard.__file__).parent


def files_with(pattern):
    paths = (path for path in PACKAGE.rglob("*") if path.suffix in (".py", ".css", ".js"))
    return {
        path.relative_to(PACKAGE).as_posix()
        for path in paths
        if re.search(pattern, path.read_text(encoding="utf-8"))
    }


def test_reading_a_session_changes_nothing():
    session, first, other = Session(), opening("tennis"), opening("loan")
    session.open_question(first)

    def contents():
        parts = session, session.work, session.place
        held = {each.name: getattr(part, each.name) for part in parts for each in fields(part)}
        return {name: copy.copy(v) if isinstance(v, dict) else v for name, v in held.items()}

    before = contents()
    for read in (
        session.budget,
        session.latest,
        session.parameters,
        session.parameters_by_page,
        session.earlier_rules,
        session.query_view_of,
    ):
        read(other)
    session.example_question("loan")
    session.last_own_question()
    assert contents() == before


def test_the_result_that_was_used_longest_ago_is_dropped():
    recent = Recent(2)
    for key in "abac":
        recent.get(key, key.upper)
    assert recent.values() == ["A", "C"]
    assert recent.get("a", pytest.fail) == "A"


def test_only_the_session_and_the_widgets_use_streamlits_state():
    assert files_with(r"session_state") == {
        "session/state.py",
        "ui/tab.py",
        "streamlit_internals/callbacks.py",
        "streamlit_internals/runtime.py",
    }


def test_streamlits_internals_are_in_one_folder():
    users = files_with(r"data-testid|\.st[A-Z]|streamlit\.runtime|sys\.argv =")
    assert {name.split("/")[0] for name in users} == {"streamlit_internals"}
    for sheet in (PACKAGE / "assets").glob("*.css"):
        assert ":--" not in read_sheet(sheet)
