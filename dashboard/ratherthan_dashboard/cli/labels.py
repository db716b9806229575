"""Labels as they are typed: for `--rather-than` and `--outcome`, and for `--classes`."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import click

if TYPE_CHECKING:
    from ratherthan import Outcomes


def find_label(written: str | None, labels: Sequence[Any], outcomes: Outcomes) -> Any:
    """Find the label that was typed, as itself or by its words, which may be in any case."""
    from ratherthan.files import fold

    if written is None:
        return None
    named = {label: words for label in labels if (words := outcomes.words(label)) != str(label)}
    found = _spelled(written, labels)
    found = found or [label for label, words in named.items() if words == written]
    found = found or [label for label, words in named.items() if fold(words) == fold(written)]
    if not found:
        choices = (f"{each!r} ({named[each]})" if each in named else repr(each) for each in labels)
        raise click.UsageError(
            f"The model never gives {written!r}; choose from {', '.join(choices)}."
        )
    return found[0]


def typed_classes(written: Sequence[str], values: Sequence[Any]) -> tuple[Any, ...]:
    """Read `--classes` as the target's `values` if they are those, or else as numbers or text."""
    found = [_spelled(text, values) for text in written]
    if all(found):
        return tuple(labels[0] for labels in found)
    are_numbers = all(re.fullmatch(r"0|-?[1-9][0-9]*", text) for text in written)
    return tuple(map(int, written)) if are_numbers else tuple(written)


def _spelled(written: str, labels: Sequence[Any]) -> list[Any]:
    """List the labels that a text spells. Only numbers and booleans have several spellings."""
    from ratherthan.files import fold

    exact = [label for label in labels if str(label) == written]
    return exact or [
        each for each in labels if not isinstance(each, str) and fold(each) == fold(written)
    ]
