import pytest

from ratherthan.files.models import trial, worker


@pytest.fixture(autouse=True)
def _trial_in_this_process(request, monkeypatch):
    """Spare most tests a new interpreter. Those that ask for `isolated` get the real thing."""
    if "isolated" not in request.fixturenames:
        monkeypatch.setattr(trial, "run", worker.examine)


@pytest.fixture
def isolated():
    return None
