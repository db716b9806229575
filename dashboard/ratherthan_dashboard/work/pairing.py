"""The two sides of a comparison, their form in a link, and the answer about them."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

import pandas as pd

from ratherthan import Neighbour, RatherThanError, SideBySide
from ratherthan_dashboard.work.question import EDIT_PREFIX, PageQuestion, foil_of, labels_in
from ratherthan_dashboard.work.table_and_model import TableAndModel

# The second side is linked as the first is, under this prefix.
OTHER = "other_"
MODEL, THRESHOLD = f"{OTHER}model", f"{OTHER}threshold"
MODE, MODELS = "compare", "models"

Result_co = TypeVar("Result_co", bound=SideBySide, covariant=True)


@dataclass(frozen=True, slots=True)
class SecondModel:
    """A second model on the question's table. Its columns and classes may be others."""

    key: str
    loaded: TableAndModel

    def link(self) -> dict[str, str]:
        """Return the query parameters that, beside the question's, reopen this model."""
        # A score has the first model's line.
        threshold = None if self.loaded.explainer.gives_scores else self.loaded.threshold
        return {MODEL: self.key} | ({} if threshold is None else {THRESHOLD: str(threshold)})


@dataclass(frozen=True, slots=True)
class ComparisonSide:
    """One side: a row as one model sees it."""

    question: PageQuestion
    loaded: TableAndModel

    @property
    def values(self) -> dict[str, Any]:
        return self.loaded.values(self.question.row, self.question.edits)

    def nearest(self) -> tuple[Neighbour, ...]:
        """Return the nearest real rows with the question's foil, or else with any other outcome."""
        row, edits, foil = self.question.row, self.question.edits, self.question.foil
        try:
            others = foil_of(labels_in(foil), less=self.loaded.verdict(row, edits).label)
            return self.loaded.nearest(row, edits, others)
        except RatherThanError:
            return ()  # a row that the model refuses says why when it is compared

    @property
    def row_name(self) -> str:
        return self.loaded.row_name(self.question.row, self.question.edits)


@dataclass(frozen=True, slots=True)
class ComparedPair:
    """Two rows under one model, or two models. With `one_row`, the second follows the first."""

    this: ComparisonSide
    other: ComparisonSide
    of_models: bool = False
    one_row: bool = False

    @property
    def row_names(self) -> tuple[str, str]:
        return _told_apart(self.this.row_name, self.other.row_name, "version")

    @property
    def names(self) -> tuple[str, str]:
        """What to call the sides in a sentence."""
        if not self.of_models:
            return self.row_names
        first, second = (side.loaded.model for side in (self.this, self.other))
        return _told_apart(first, second, "model")

    @property
    def questions(self) -> tuple[PageQuestion, PageQuestion]:
        return self.this.question, self.other.question

    def answer(self, budget: float) -> "AnsweredPairing[Any]":
        """Compare the two rows, or the two models."""
        first, second = ((question.row, question.edits) for question in self.questions)
        result = self.other.loaded.compared_with(self.this.loaded, first, second, budget)
        return AnsweredPairing(self, result)

    def disagreements(self) -> pd.DataFrame:
        """Return both labels of each row on which the two models disagree."""
        return self.other.loaded.disagreements_with(self.this.loaded)

    def link(self) -> dict[str, str]:
        """Return the query parameters that reopen this comparison."""
        theirs = {OTHER + key: value for key, value in self.other.question.link().items()}
        link = self.this.question.link() | ({} if self.one_row else row_part(theirs))
        if self.of_models:
            model = (MODEL,) if self.other.loaded.explainer.gives_scores else (MODEL, THRESHOLD)
            link |= {MODE: MODELS} | {key: theirs[key] for key in model if key in theirs}
        return link


@dataclass(frozen=True, slots=True)
class AnsweredPairing(Generic[Result_co]):
    """A pairing with its answer."""

    pairing: ComparedPair
    result: Result_co


def row_part(link: Mapping[str, str]) -> dict[str, str]:
    """Return the parameters of a link that give the second row and its edits."""
    return {
        key: value
        for key, value in link.items()
        if key == f"{OTHER}row" or key.startswith(OTHER + EDIT_PREFIX)
    }


def _told_apart(first: str, second: str, noun: str) -> tuple[str, str]:
    return (first, second) if first != second else (f"the first {noun}", f"the second {noun}")
