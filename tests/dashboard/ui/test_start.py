"""Nobody waits for what they do not need, and the waits that remain are shown."""

import gc
import subprocess
import sys
import tomllib
from concurrent import futures

import pytest
from streamlit.testing.v1 import AppTest

from ratherthan.files.limits import MAX_BYTES
from ratherthan.search import progress
from ratherthan_dashboard.features.why import first_run
from ratherthan_dashboard.server import launch, libraries
from ratherthan_dashboard.ui import start

COMPILING = """
import streamlit as st
from ratherthan.search import progress
from ratherthan_dashboard.ui import start

@st.cache_resource
def compiled():
    for done in range(2):
        progress.tell("cheapest", done, 2)

compiled.clear()
with start.compiling():
    compiled()
    compiled()
    st.stop()
"""


def test_the_page_starts_drawing_before_the_heavy_libraries_are_in():
    modules = "ratherthan, ratherthan_dashboard.server.gate, ratherthan_dashboard.ui.start"
    script = f"import sys, {modules}; print(*{{'pandas', 'numba', 'networkx'}} & {{*sys.modules}})"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "\n"


def test_the_libraries_load_in_the_background():
    with libraries.loading_for_pages():
        futures.wait(libraries.pending())
        assert not libraries.pending()
    assert set(libraries.FOR_PAGES) <= set(sys.modules)
    assert gc.isenabled()


def test_a_bar_follows_the_compiling_and_goes_however_the_page_ends(monkeypatch):
    shown = []
    bar = type("Bar", (), {"progress": lambda _, *step: shown.append(step)})()
    monkeypatch.setattr(start.st, "progress", lambda *step: bar.progress(*step) or bar)
    monkeypatch.setattr(progress, "_steps", {})
    page = AppTest.from_string(COMPILING, default_timeout=60).run()
    assert not page.exception
    assert not page.caption
    assert shown == [
        (share, f"Compiling the search for advice ({share:.0%})") for share in (0, 0.5)
    ]


FIRST_RUN = """
import streamlit as st
from ratherthan.search import progress
from ratherthan_dashboard.features.why import first_run
from ratherthan_dashboard.session import visit

visit.begin_run("why")
with first_run.first_way():
    for done in range(st.session_state["steps"]):
        progress.tell("trees", done, 2)
"""


@pytest.mark.parametrize(("steps", "row", "count"), [(0, "3", 0), (2, "3", 1), (2, "99", 0)])
def test_the_links_row_gets_a_first_way_only_while_compiling(monkeypatch, steps, row, count):
    cards, card = [], first_run._card
    monkeypatch.setattr(first_run, "_card", lambda link: cards.append(card(link)) or cards[0])
    monkeypatch.setattr(first_run, "prepare_beside_trees", lambda: None)
    monkeypatch.setattr(progress, "_steps", {})
    page = AppTest.from_string(FIRST_RUN, default_timeout=60)
    page.session_state["steps"] = steps
    page.query_params.update(example="tennis", row=row)
    assert not page.run().exception
    assert not page.get("html")
    assert len(cards) == count
    for shown in cards:
        assert "day 3?" in shown
        assert "First way found" in shown
        assert "the model would have said No" in shown


def test_every_file_that_the_reader_takes_can_be_uploaded():
    settings = tomllib.loads((launch.APP.parent / ".streamlit/config.toml").read_text())
    assert settings["server"]["maxUploadSize"] * 10**6 == pytest.approx(MAX_BYTES)
