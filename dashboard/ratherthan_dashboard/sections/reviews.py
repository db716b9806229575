"""What the sections of a fairness review and of the mistakes share: tables of shares, and rows."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

import pandas as pd
from markupsafe import Markup

from ratherthan import Outcomes
from ratherthan.audit import Share
from ratherthan.wording import share_text
from ratherthan_dashboard import text
from ratherthan_dashboard.rendering.markup import box, element, tag
from ratherthan_dashboard.sections.section import Part, styled
from ratherthan_dashboard.work.row_finder import ExtraColumns


class Listed(NamedTuple):
    """The rows behind a figure, and any columns to list them with."""

    rows: "pd.Index[Any]"
    columns: ExtraColumns | None = None


# Sets a figure's words, given a title for its rows and the way to find them.
Link = Callable[[str, str, Callable[[], Listed]], str]


class Answered(NamedTuple):
    """One part's question, its answer in words, the figures behind that, and their limits."""

    title: str
    sentences: Sequence[str]
    figures: Sequence[Part]
    limits: str

    def parts(self) -> list[Part]:
        """Lay it out from top to bottom, as a report does."""
        return [*self.sentences, *self.figures, limits(self.limits)]


def unlinked(words: str, _title: str, _rows: Callable[[], Listed]) -> str:
    """Set a figure as plain text, for a report."""
    return text.html(words)


def limits(words: str) -> Markup:
    """Set what some figures do not show."""
    return styled("note rt-limits", words)


def table(headings: Sequence[str], lines: Iterable[Sequence[str]], style: str = "") -> Markup:
    """Set lines of markup, each headed by its first cell. Without lines there is no table."""
    head = (tag("th", "", text.html(heading), scope="col") for heading in headings)
    body = [
        tag("tr", "", tag("th", "", first, scope="row"), *(tag("td", "", cell) for cell in cells))
        for first, *cells in lines
    ]
    whole = tag("table", "", tag("thead", "", tag("tr", "", *head)), tag("tbody", "", *body))
    return Markup(box(f"figures {style}", whole, tabindex=0) if body else "")


def bar(value: float, ends: tuple[float, float], *, faint: bool = False) -> str:
    """Draw a share as a bar, with a line over its interval."""
    at, low, high = (f"{min(max(each, 0), 1):.1%}" for each in (value, *ends))
    style = f"--at:{at};--low:{low};--high:{high}"
    return box("bar faint" if faint else "bar", style=style, aria_hidden="true")


def share_cell(share: Share, figure: str, remark: str, *, faint: bool = False) -> str:
    """Set a share's `figure`, which is markup, and a remark over its bar."""
    if not share.total:
        return element("note", "no rows")
    words = box("reading-line", figure, element("note", remark, "span"))
    return words + bar(share.value, share.interval(), faint=faint)


def counted_cell(share: Share, figure: str | None = None, *, faint: bool = False) -> str:
    """Set a share with its counts."""
    figure = figure or text.html(share_text(share.value))
    return share_cell(share, figure, f"{share.count:,} of {share.total:,}", faint=faint)


def in_words(outcomes: Outcomes, labels: "pd.Series[Any]") -> "pd.Series[Any]":
    """Word a column of a model's labels."""
    return labels.map({label: outcomes.words(label) for label in labels.dropna().unique().tolist()})
