"""Open the dashboard on objects in memory. It runs in a process of its own: see `receiver`."""

from __future__ import annotations

import atexit
import json
import os
import subprocess
import sys
from collections.abc import Hashable, Mapping, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any, Self

from ratherthan_dashboard.server.launched import Preloaded

if TYPE_CHECKING:
    import pandas as pd

    from ratherthan import Band, Rules
    from ratherthan.files import MappingOption

STOP_SECONDS = 5


class Dashboard:
    """A running dashboard at `url`. Leaving a `with` block closes it."""

    def __init__(self, url: str, process: subprocess.Popen[bytes]) -> None:
        self.url = url
        self._process = process
        atexit.register(self._at_exit)

    def wait(self) -> None:
        """Keep the dashboard open until Ctrl+C, then close it."""
        with suppress(KeyboardInterrupt):
            print(f"Keeping {self.url} open (Ctrl+C stops it).", file=sys.stderr, flush=True)
            self._process.wait()
        self.close()

    def close(self) -> None:
        """Stop the dashboard and free its port."""
        atexit.unregister(self._at_exit)
        _stop(self._process)

    def _at_exit(self) -> None:
        # A prompt or a notebook that is being left, or a script that failed, should just end.
        if hasattr(sys, "ps1") or hasattr(sys, "last_value"):
            self.close()
        else:
            self.wait()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<Dashboard at {self.url}{'' if self._process.poll() is None else ', closed'}>"


def show(
    model: Any,
    data: pd.DataFrame,
    *,
    rules: Rules | None = None,
    features: Sequence[Hashable] | None = None,
    threshold: float | None = None,
    line: Band | None = None,
    labels: Mapping[str, str] | None = None,
    mapping: MappingOption = None,
    port: int | None = None,
    open_browser: bool = True,
    rows_a_call: int | None = None,
    rows_a_question: int | None = None,
) -> Dashboard:
    """Open the dashboard on copies of `model` and `data`, and return once it is ready.

    A script that ends with the dashboard open waits for Ctrl+C.

    Parameters
    ----------
    model
        Anything with `predict`, a function from a DataFrame to labels or scores, or None to train
        one.
    data
        The table.
    rules, features, threshold, line
        As for `Explainer`. Each visitor starts from these rules, and may edit their own copy.
    labels
        `{column: readable label}`, for columns that the rules give none.
    mapping
        As for `match_table`.
    port
        The default is the first free one from 8501.
    open_browser
        Whether to open the dashboard in the default browser.
    rows_a_call, rows_a_question
        As for `Explainer`.

    Returns
    -------
    Dashboard
        Its `url`, with `wait` and `close`. Leaving a `with` block closes it.

    Raises
    ------
    RatherThanError
        If the model cannot be copied or does not fit the table, or the port is busy.

    Examples
    --------
    >>> import pandas as pd
    >>> table = pd.DataFrame({"income": [10, 90], "approved": ["no", "yes"]})
    >>> with show(None, table, open_browser=False) as dashboard:
    ...     dashboard.url.startswith("http://127.0.0.1:")
    True
    """
    import pandas as pd

    import ratherthan
    from ratherthan import DataError, RatherThanError, Rules
    from ratherthan.files import as_value_map
    from ratherthan_dashboard.work.data.choices import (
        GivenModel,
        GivenTable,
        ReadOptions,
        UploadChoices,
    )
    from ratherthan_dashboard.work.rules_link import labelled

    if not isinstance(data, pd.DataFrame):
        raise DataError(f"data must be a DataFrame, not a {type(data).__name__}.")
    if isinstance(features, str):
        raise DataError(f"features is a list of columns; write [{features!r}].")
    if not isinstance(rules, Rules | None):
        raise DataError(f"rules must be a Rules object, not a {type(rules).__name__}.")
    if port is not None and not (isinstance(port, int) and 0 < port < 2**16):
        raise RatherThanError(f"port must be a whole number from 1 to 65535, not {port!r}.")
    caps = {"rows_a_call": rows_a_call, "rows_a_question": rows_a_question}
    choices = UploadChoices(
        GivenTable.at_launch(data),
        ReadOptions(mapping=None if mapping is None else as_value_map(mapping)),
        rules=labelled(rules or Rules(), Rules(labels=labels or {}).labels),
        model=None if model is None else GivenModel.at_launch(model, "", **caps),
        features=None if features is None else tuple(features),
    )
    payload = _serialise((Preloaded(choices, line or threshold), port, open_browser))
    process = _start()
    try:
        reply = _send(process, payload)
        if "error" in reply:
            raise getattr(ratherthan, reply["error"])(reply["message"])
    except BaseException:
        _stop(process)
        raise
    print(f"The dashboard is at {reply['url']}", file=sys.stderr, flush=True)
    return Dashboard(reply["url"], process)


def _serialise(contents: object) -> bytes:
    # Unlike pickle, this copies the functions and classes of a script or notebook.
    import cloudpickle  # type: ignore[import-untyped]

    from ratherthan import ModelError

    try:
        return bytes(cloudpickle.dumps(contents))
    except Exception as error:  # an object may refuse in any way it likes
        raise ModelError(
            f"The model and table cannot be copied to the dashboard's process: {error}. "
            "Open any file, lock or connection inside the function that uses it."
        ) from error


def _start() -> subprocess.Popen[bytes]:
    return subprocess.Popen(
        [sys.executable, "-P", "-m", "ratherthan_dashboard.server.receiver"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env={**os.environ, "PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))},
        # Interrupting some other cell of a notebook must not stop the dashboard.
        start_new_session=True,
        creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
    )


def _send(process: subprocess.Popen[bytes], payload: bytes) -> dict[str, str]:
    """Send the payload, relay progress, and return the final reply: an address or an error."""
    from ratherthan_dashboard import terminal

    assert process.stdin
    assert process.stdout
    with suppress(BrokenPipeError):  # it stopped reading, and its reply says why
        process.stdin.write(payload)
        process.stdin.flush()
    with terminal.progress():
        for line in process.stdout:
            reply: dict[str, str] = json.loads(line)
            if "step" not in reply:
                return reply
            terminal.show_step(reply["step"])
    message = f"The dashboard stopped while starting, with status {process.wait()}."
    return {"error": "RatherThanError", "message": message}


def _stop(process: subprocess.Popen[bytes]) -> None:
    with suppress(BrokenPipeError), process:
        process.terminate()
        with suppress(subprocess.TimeoutExpired, KeyboardInterrupt):
            process.wait(STOP_SECONDS)
        process.kill()
