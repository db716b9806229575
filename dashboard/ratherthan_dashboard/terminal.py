"""Write to a terminal, which would obey any control characters in users' text."""

import re
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import fields, is_dataclass, replace
from typing import Any

import click

from ratherthan.search import watching

CLEAR_LINE = "\r\x1b[K"
# Controls, line separators, and the marks that reverse the text after them.
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


def literal(value: Any) -> Any:
    """Spell out the control characters in a text, or in every text that a result holds."""
    if isinstance(value, str) and _CONTROL.search(value):  # a band stays a band
        return _CONTROL.sub(lambda found: ascii(found[0])[1:-1], value)
    if is_dataclass(value) and not isinstance(value, type):
        return replace(value, **{f.name: literal(getattr(value, f.name)) for f in fields(value)})
    if isinstance(value, Mapping):
        return {literal(key): literal(item) for key, item in value.items()}
    if type(value) in (tuple, list, frozenset):
        return type(value)(map(literal, value))
    return value


def say(message: str) -> None:
    """Put one lasting line on standard error."""
    clear = CLEAR_LINE if sys.stderr.isatty() else ""
    click.echo(clear + literal(message), err=True)


def status(step: str) -> None:
    """Show a step in a terminal only, so that in a log a refusal after it is the only line."""
    if sys.stderr.isatty():
        click.echo(CLEAR_LINE + step, err=True, nl=False)


def show_step(step: str) -> None:
    """Show a step on standard error: in a terminal over the last one, in a log below it."""
    if sys.stderr.isatty():
        status(step)
    else:
        say(step)


@contextmanager
def progress() -> Iterator[None]:
    """Report any compiling as a step too, and clear the last step at the end."""
    try:
        with watching(lambda _, step: show_step(step)):
            yield
    finally:
        status("")
