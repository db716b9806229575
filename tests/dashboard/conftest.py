import pytest

import ratherthan_datasets
from dashboard.odd_examples import ODD_EXAMPLES
from ratherthan_dashboard import cached, question
from ratherthan_dashboard.panels import header


@pytest.fixture
def odd_examples(monkeypatch):
    """Offer the odd examples beside the real ones."""
    for module in (cached, question, header):
        monkeypatch.setattr(module, "EXAMPLES", {**ratherthan_datasets.EXAMPLES, **ODD_EXAMPLES})
