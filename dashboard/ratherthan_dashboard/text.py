"""Keeps users' text literal wherever it is drawn, and words the page's own numbers."""

import re
from html import escape

# Invisible, but it parts the characters that Streamlit would make a link, emoji or arrow of.
JOINER = "\u2060"
_MARKDOWN = re.compile(r"[\\`*_{}\[\]<>#$~|&]|^[-+]|(?<=\d)[.)](?=\s)")
_REWRITTEN = re.compile(r"[:@](?=\S)|[<>~-](?=[=>-])|www(?=\.)", re.IGNORECASE)


def markdown(value: object) -> str:
    """Escape a value for a label, caption or message."""
    parted = _REWRITTEN.sub(rf"\g<0>{JOINER}", " ".join(str(value).split()))
    return _MARKDOWN.sub(r"\\\g<0>", parted)


def html(value: object) -> str:
    """Escape a value for an element or a quoted attribute."""
    return escape(str(value))


def plotly(value: object) -> str:
    """Escape a value for a chart, which reads tags and would read $...$ as mathematics."""
    return escape(str(value), quote=False).replace("$", "&#36;")


def shorten(words: str, width: int) -> str:
    """Cut the middle out of long text: names often differ only at the end."""
    if len(words) <= width:
        return words
    tail = (width - 1) // 3
    return f"{words[: width - 1 - tail].rstrip()}…{words[len(words) - tail :].lstrip()}"


def percent(share: float, apart_from: float | None = None) -> str:
    """Write a share with enough decimals to tell it from a cut-off that it does not equal."""
    for decimals in range(5):
        written = f"{share:.{decimals}%}"
        if apart_from in (None, share) or written != f"{apart_from:.{decimals}%}":
            break
    return written


def count(number: int, noun: str) -> str:
    """Count things whose plural ends in s."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
