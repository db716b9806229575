"""Some decisions that stand out among others with the same label: wrong ones, or changed ones."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any

import pandas as pd

from ratherthan.arrays import Bools
from ratherthan.audit.decisions import Decisions
from ratherthan.audit.mistakes.marks import Mark, find_marks
from ratherthan.audit.shares import Share, share_texts

MOST_TOLD, MOST_MARKS = 3, 5


class Cases(ABC):
    """The `rows`, their `share` of those like them, and the `marks` that set them apart."""

    title: str
    verb: str  # what is said of such a decision

    def __init__(
        self,
        decisions: Decisions,
        groups: Mapping[str, pd.Categorical[str]],
        marked: Bools,
        among: Bools,
    ) -> None:
        self._decisions, self._groups, self._marked = decisions, groups, marked
        self.rows = decisions.index[marked]
        self.share = Share(len(self.rows), int(among.sum()))
        self.marks = find_marks(decisions, groups, marked, among)

    @property
    def leading_marks(self) -> list[Mark]:
        """The clearest marks, and then some in protected columns."""
        protected = [mark for mark in self.marks[MOST_TOLD:] if mark.is_protected]
        return [*self.marks[:MOST_TOLD], *protected][:MOST_MARKS]

    def rows_with(self, mark: Mark) -> pd.Index[Any]:
        """Return the index labels of the rows that have a mark."""
        return self._decisions.index[self._marked & (self._groups[mark.column] == mark.group)]

    def mark_sentences(self) -> list[str]:
        """Say where such decisions are commonest."""
        told = []
        for mark in self.leading_marks:
            inside, rest = share_texts([mark.inside, mark.elsewhere])
            where = f"Where {mark.label} is “{mark.group}”"
            told.append(f"{where}, {inside} {self.verb}, against {rest} of the rest.")
        return told or ["No column's values clearly mark them."]

    def sentences(self) -> list[str]:
        """Tell all of it."""
        return [self.opening(), *self.mark_sentences(), *self.findings()]

    def to_dict(self) -> dict[str, Any]:
        """Return the counts, without their rows."""
        return {
            "count": self.share.count,
            "of": self.share.total,
            "marks": [mark._asdict() for mark in self.marks],
        }

    @abstractmethod
    def opening(self) -> str:
        """Say how many there are."""

    @abstractmethod
    def limits(self) -> str:
        """Say what the figures do not show."""

    @abstractmethod
    def findings(self) -> list[str]:
        """Tell what further questions to the model show. They are asked on the first call."""
