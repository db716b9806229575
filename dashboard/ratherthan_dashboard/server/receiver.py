"""The process that `show` starts. Objects arrive on standard input; replies leave as JSON lines."""

import json
import os
import pickle
import sys
import threading

import click

from ratherthan import Explainer, ModelError, RatherThanError, errors
from ratherthan.files import match_table
from ratherthan.search import watching
from ratherthan_dashboard.server import launch
from ratherthan_dashboard.server.launched import Preloaded


def main() -> None:
    replies = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)  # whatever the model prints must not pass for a reply

    def reply(**fields: str) -> None:
        print(json.dumps(fields), file=replies, flush=True)

    try:
        given, port, open_browser = _receive()
        threading.Thread(target=_end_with_the_caller, daemon=True).start()
        place = launch.reserve(None, port)
        with watching(lambda _, step: reply(step=step)):
            _check(given)
    except RatherThanError as error:
        kind = next(c.__name__ for c in type(error).__mro__ if c.__module__ == errors.__name__)
        reply(error=kind, message=str(error))
    except click.ClickException as error:
        reply(error="RatherThanError", message=error.message.replace("--port", "port="))
    else:
        launch.serve(place, given, lambda _: reply(url=place.url), open_browser=open_browser)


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
    """Refuse in the caller's terms what would otherwise fail on the page."""
    assert given.frame is not None
    if given.model is None:
        return
    match = match_table(given.frame, given.model, features=given.features, **given.read_options)
    settings = given.rules, given.threshold, match.features or None
    explainer = Explainer(given.model, match.data, *settings, shared_rules=True)
    explainer.verdict(explainer.inputs.iloc[0])


def _end_with_the_caller() -> None:
    """The pipe closes however the caller ends, even if it is killed."""
    os.read(0, 1)
    os._exit(0)


if __name__ == "__main__":
    main()
