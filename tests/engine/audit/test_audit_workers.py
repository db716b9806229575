"""Real worker processes: joblib's, and those of a Dask cluster on loopback."""

import os
import signal
import threading
from functools import cache
from pathlib import Path

import psutil
import pytest
from pandas.testing import assert_frame_equal

from engine.audit.audited import Watched, above_seven, grid
from ratherthan import Explainer
from ratherthan.audit import dispatch


@cache
def expected():
    return Explainer(above_seven, grid()).audit(n_jobs=1)


@pytest.fixture
def eager(monkeypatch):
    """Start workers for the least work, and let them import this folder."""
    monkeypatch.setattr(dispatch, "START_SECONDS", 1e-6)
    monkeypatch.setattr(dispatch, "BATCH_ROWS", 2)
    monkeypatch.syspath_prepend(Path(__file__).parents[2])


def assert_sent_once_a_worker(model):
    assert {file.read_text() for file in model.folder.glob("sent-*")} == {"x"}


@pytest.mark.slow
def test_workers_give_the_same_lines_and_end_with_the_audit(tmp_path, eager):
    model = Watched(tmp_path)
    assert_frame_equal(Explainer(model, grid()).audit(n_jobs=2), expected())
    workers = model.pids("ran") - {os.getpid()}
    assert workers
    assert_sent_once_a_worker(model)
    assert not any(map(psutil.pid_exists, workers))


def test_a_model_that_cannot_be_sent_is_audited_here(eager, caplog):
    lock = threading.Lock()
    frame = Explainer(lambda rows: lock and above_seven(rows), grid()).audit(n_jobs=2)
    assert_frame_equal(frame, expected())
    assert "cannot be copied" in caplog.text


@pytest.mark.slow
def test_a_cluster_gives_the_same_lines_though_its_worker_is_killed_and_replaced(tmp_path, eager):
    from distributed import LocalCluster

    model, killed = Watched(tmp_path), None
    run = Explainer(model, grid()).start_audit()
    for marker in tmp_path.glob("ran-*"):  # loading has tried the model here
        marker.unlink()
    with LocalCluster(
        n_workers=1,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
        local_directory=tmp_path,
    ) as cluster:
        ours = {nanny.pid for nanny in cluster.workers.values()}
        for progress in run.steps(scheduler=cluster.scheduler_address):
            if killed is None and (busy := model.pids("ran") & ours):
                assert progress.done < progress.total
                os.kill(killed := min(busy), signal.SIGKILL)
        assert not any("ratherthan" in name for name in cluster.scheduler.worker_plugins)
    assert killed
    assert os.getpid() not in model.pids("ran")
    assert_frame_equal(run.frame(), expected())
    assert_sent_once_a_worker(model)
