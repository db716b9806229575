"""The process that `show` starts. Objects arrive on standard input; replies leave as JSON lines."""

import json
import os
import pickle
import sys
import threading

import click

from ratherthan import DataError, ModelError, QuestionError, RatherThanError
from ratherthan.search import watching
from ratherthan_dashboard.server import launch
from ratherthan_dashboard.server.launched import Preloaded
from ratherthan_dashboard.work.data import reading

# The classes of error that `show` raises again in the caller's process, the most specific first.
ERRORS = (DataError, ModelError, QuestionError, RatherThanError)


def main() -> None:
    replies = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)  # whatever the model prints must not pass for a reply

    def reply(**fields: str) -> None:
        print(json.dumps(fields), file=replies, flush=True)

    try:
        given, port, open_browser = _receive()
        threading.Thread(target=_exit_with_caller, daemon=True).start()
        endpoint = launch.reserve(None, port)
        with watching(lambda _, step: reply(step=step)):
            _check(given)
    except RatherThanError as error:
        kind = next(each for each in ERRORS if isinstance(error, each))
        reply(error=kind.__name__, message=str(error))
    except launch.PortError as error:
        reply(error="RatherThanError", message=f"{error.problem} Choose another with port=.")
    except click.ClickException as error:
        reply(error="RatherThanError", message=error.message)
    else:
        launch.serve(endpoint, given, lambda _: reply(url=endpoint.url), open_browser=open_browser)


def _receive() -> tuple[Preloaded, int | None, bool]:
    try:
        # Only the caller holds the other end of this pipe.
        given, port, open_browser = pickle.load(sys.stdin.buffer)
    except Exception as error:  # rebuilding an object runs its own code
        raise ModelError(
            f"The model and table cannot be rebuilt in the dashboard's process: {error}."
        ) from error
    return given, port, open_browser


def _check(given: Preloaded) -> None:
    """Raise any error in the model or the table now, so that `show` reports it and not the page."""
    choices, table, model = given.choices, given.choices.table, given.choices.model
    if table and model:
        typed = reading.read(table, choices.reading, model.model, choices.features)
        reading.prepare(choices, table, typed, model, given.threshold).verdict(0, ())


def _exit_with_caller() -> None:
    """Exit when standard input closes, which it does even if the caller is killed."""
    os.read(0, 1)
    os._exit(0)


if __name__ == "__main__":
    main()
