"""What a section is made of. A page draws one as a card, and a report under a heading.

A builder's `printed` is true for a report, whose reader can neither hover nor unfold a list.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Generic, Self, TypeAlias, TypeVar

import plotly.graph_objects as go
from markupsafe import Markup

from ratherthan import Answer
from ratherthan_dashboard.rendering import markup
from ratherthan_dashboard.work.known import TrimmedCauses


@dataclass(frozen=True, slots=True)
class TextTable:
    """Lines of text, each headed by its first cell."""

    headings: Sequence[str]
    lines: Sequence[Sequence[str]]


@dataclass(frozen=True, slots=True)
class Panel:
    """Parts that stay together on a page. Two `half` ones stand side by side."""

    parts: Sequence["Part"]
    half: bool = False


# Text is a sentence, and is escaped unless it is `Markup`. Empty text is left out.
Part: TypeAlias = str | TextTable | Panel | go.Figure
Part_co = TypeVar("Part_co", bound=Part, covariant=True)


@dataclass(frozen=True, slots=True)
class Section(Generic[Part_co]):
    """Some parts under a title, with a note on how to read them.

    `unlisted` counts the entries of its lists that were cut off.
    """

    title: str
    note: str
    parts: Sequence[Part_co]
    unlisted: int = 0


@dataclass(frozen=True, slots=True)
class Conclusion:
    """An answer in words, and how far it is proved. `of` names one of two models."""

    headline: str
    assurance: str
    proved: bool
    found: bool = True
    remarks: Sequence[str] = ()
    of: str = ""

    @classmethod
    def about(cls, answer: Answer, remarks: Sequence[str] = ()) -> Self:
        """Conclude on one row. One that breaks a rule was not searched, so is never proved."""
        proved = answer.certainty == "proved" and answer.status != "entity_forbidden"
        found = answer.status != "undecided"
        return cls(answer.headline(), answer.assurance(), proved, found, remarks)

    @property
    def mark(self) -> Markup:
        """The assurance, behind the sign of how far it is proved; nothing without one."""
        return Markup(self.assurance and markup.assurance(self.assurance, self.proved, self.found))

    def page_markup(self) -> str:
        """Set the headline, the remarks and the mark for a page."""
        remarks = (markup.element("sentence", remark) for remark in self.remarks)
        return "".join([markup.headline(self.headline), *remarks, self.mark])


def styled(style: str, words: object) -> Markup:
    """Set text as the pages' `rt-<style>`."""
    return Markup(markup.element(style, words))


def remark(trimmed: TrimmedCauses) -> Markup:
    """Say how a list was trimmed, if it was."""
    return styled("loaded rt-sentence", trimmed.note) if trimmed.note else Markup()


def left_out(shown: int, total: int, noun: str) -> str:
    """Say, after a note, that a list was cut short, if it was."""
    return f" {shown:,} of {total:,} {noun} are shown." if shown < total else ""
