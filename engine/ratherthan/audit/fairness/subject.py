"""What a review is about: the rows, their groups, and which of them get the favourable label."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from ratherthan.arrays import Bools, Ints
from ratherthan.audit.decisions import Decisions, Favourable
from ratherthan.audit.groups import groups_of
from ratherthan.audit.shares import FEWEST_JUDGED, Share
from ratherthan.errors import QuestionError
from ratherthan.wording import is_number, listed

MOST_CATEGORIES = 12


class Subject:
    """The groups of `column`, each parted further by any column that it is crossed with.

    `own` holds each row's group in `column` alone, and `codes` its place among all the `names`.
    """

    def __init__(
        self,
        decisions: Decisions,
        favourable: Favourable,
        column: str,
        crossed_with: str | None,
        bands: Sequence[float] | None,
    ) -> None:
        self.decisions, self.model, self.favourable = decisions, decisions.model, favourable
        self.column, self.cells = column, decisions.cells(column)
        self.columns = [column] if crossed_with is None else [column, crossed_with]
        if crossed_with == column:
            raise QuestionError(f"Cross {column!r} with another column, not with itself.")
        self.takes_bands = pd.api.types.is_any_real_numeric_dtype(self.cells.dtype)
        if bands is not None:
            self._check_bands(bands)
        self.own = groups_of(self.cells, bands=bands, most=MOST_CATEGORIES)
        self.codes: Ints = self.own.codes.astype(np.int64)
        self.endings = [""]
        if crossed_with is not None:
            second = groups_of(decisions.cells(crossed_with), most=MOST_CATEGORIES)
            self.endings = [f", {name}" for name in second.categories]
            self.codes = self.codes * len(self.endings) + second.codes
        self.names = [own + ending for own in self.own.categories for ending in self.endings]
        self.sizes = {name: size for name, size in self.counts(None).items() if size}
        self.is_favoured: Bools = decisions.labels == favourable.label

    @property
    def label(self) -> str:
        """The words for the column, or for both."""
        return listed([self.decisions.label(name) for name in self.columns])

    @property
    def wanted(self) -> str:
        """The favourable label, for a sentence."""
        return f"“{self.model.outcomes.words(self.favourable.label)}”"

    @property
    def judged(self) -> list[str]:
        """The groups that are large enough to conclude anything about."""
        return [name for name, size in self.sizes.items() if size >= FEWEST_JUDGED]

    def marks(self, group: str) -> Bools:
        """Mark a group's rows."""
        if group not in self.sizes:
            choices = ", ".join(map(repr, self.sizes))
            raise QuestionError(f"There is no group {group!r}; choose from {choices}.")
        return np.asarray(self.codes == self.names.index(group))

    def counts(self, rows: Bools | Ints | None) -> dict[str, int]:
        """Count some rows, or all, by group."""
        codes = self.codes if rows is None else self.codes[rows]
        counts = np.bincount(codes, minlength=len(self.names)).tolist()
        return dict(zip(self.names, counts, strict=True))

    def shares(self, marked: Bools, among: Bools | None = None) -> dict[str, Share]:
        """Return the share of each group's rows, or of those `among` some, that are marked."""
        counts, totals = (
            self.counts(marked if among is None else marked & among),
            self.counts(among),
        )
        return {name: Share(counts[name], totals[name]) for name in self.sizes}

    def _check_bands(self, bands: Any) -> None:
        if not self.takes_bands:
            raise QuestionError(f"{self.column!r} holds no quantities, so it takes no bands.")
        is_list = pd.api.types.is_list_like(bands) and 0 < len(bands) < MOST_CATEGORIES
        if not (is_list and all(is_number(start) and np.isfinite(start) for start in bands)):
            most = MOST_CATEGORIES - 1
            raise QuestionError(
                f"bands are 1 to {most} numbers at which one begins, not {bands!r}."
            )
