import pytest
from streamlit import config

import ratherthan_datasets
from dashboard.odd_examples import ODD_EXAMPLES
from ratherthan_dashboard.features.compare import page as compare_page
from ratherthan_dashboard.features.shared import header, live
from ratherthan_dashboard.features.why import page as why_page
from ratherthan_dashboard.session import loading
from ratherthan_dashboard.work import question


@pytest.fixture(autouse=True)
def _quick_reruns(monkeypatch):
    """Spare each AppTest a scan of every installed package, and each rerun a full collection."""
    monkeypatch.setattr("streamlit.components.v2.manifest_scanner.scan_component_manifests", list)
    config.set_option("runner.postScriptGC", False)


@pytest.fixture(autouse=True)
def _nothing_ahead(request, monkeypatch):
    """Only a browser uses what is drawn ahead, so a test that reads it asks for `ahead`."""
    if "ahead" not in request.fixturenames:
        for page in (why_page, compare_page):
            monkeypatch.setattr(page, "send_ahead", lambda *_: None)


@pytest.fixture
def ahead(monkeypatch):
    """Let the pages draw ahead, however slow the machine."""
    monkeypatch.setattr(live, "AHEAD", 60)


@pytest.fixture
def odd_examples(monkeypatch):
    """Offer the odd examples beside the real ones."""
    for module in (loading, question, header):
        monkeypatch.setattr(module, "EXAMPLES", {**ratherthan_datasets.EXAMPLES, **ODD_EXAMPLES})
