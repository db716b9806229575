"""`show` serves objects in memory, and its process lasts just as long as it should."""

import os
import signal
import threading

import pandas as pd
import pytest

from dashboard.commands import ask, free_port, python
from ratherthan import DataError, ModelError
from ratherthan_dashboard import show
from ratherthan_dashboard.server import launch

DATA = pd.DataFrame({"income": [10, 20, 30, 40]})
SCRIPT = """
import pandas as pd
from limits import LEAST
from ratherthan_dashboard import show

class Rule:
    def predict(self, rows):
        print("a talkative model", flush=True)
        return rows["income"] >= LEAST

show(Rule(), pd.DataFrame({{"income": [10, 20, 30, 40]}}), port={port}, open_browser=False)
"""


@pytest.mark.slow
@pytest.mark.skipif(os.name != "posix", reason="sends signals")
@pytest.mark.parametrize("ending", ["SIGINT", "SIGKILL"])
def test_a_scripts_dashboard_lasts_until_the_script_is_stopped(tmp_path, ending):
    port = free_port()
    (tmp_path / "limits.py").write_text("LEAST = 25")
    (tmp_path / "script.py").write_text(SCRIPT.format(port=port))
    with python(tmp_path / "script.py") as script:
        assert any("Ctrl+C" in line for line in script.stdout)
        assert ask(port, "/_stcore/health")[0] == 200
        script.send_signal(getattr(signal, ending))
        said, _ = script.communicate(timeout=60)  # ends once the dashboard's output closes too
    assert (script.returncode, said) == (0 if ending == "SIGINT" else -signal.SIGKILL, "")


@pytest.mark.slow
def test_the_handle_closes_the_dashboard():
    port = free_port()
    with show(None, DATA, port=port, open_browser=False) as dashboard:
        assert dashboard.url == f"http://127.0.0.1:{port}"
        assert ask(port)[0] == 200
    dashboard.close()
    assert "closed" in repr(dashboard)
    assert launch.reserve(None, port).port == port


def test_refusals_are_raised_in_the_caller():
    lock = threading.Lock()
    with pytest.raises(ModelError, match=r"cannot be copied.*lock"):
        show(lambda rows: lock and rows, DATA)
    with pytest.raises(DataError, match="not a list"):
        show(None, [1, 2])
    with pytest.raises(DataError, match="'age', which the table lacks"):
        show(lambda rows: rows["age"] > 1, DATA, features=["age"], port=free_port())
