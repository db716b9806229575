"""What every question starts from: a row, its label, and the labels that are sought instead."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Literal, TypeVar

from ratherthan.errors import ModelError
from ratherthan.loaded_model import LoadedModel
from ratherthan.rules import Rule
from ratherthan.rules.row import rules_for_row
from ratherthan.search.deadline import Deadline
from ratherthan.search.interface import Search, Target
from ratherthan.tables.table import Row, RowLike

T = TypeVar("T")

# The share of a budget by which a search must stop. The rest is for the re-check and the words.
SEARCH_END = 0.93

FalsePremise = Literal["foil_true", "entity_forbidden"]


class DisagreementError(Exception):
    """The model contradicted the search. `retrying` then asks again with another."""


@dataclass(frozen=True, slots=True)
class Question:
    """Why `fact` rather than `foil`? A foil of None means any other label, and a tuple any of its.

    `broken` names the rules that forbid the row itself. A re-check leaves the row's own score in
    `own_score`, which spares a call to the model.
    """

    model: LoadedModel
    row: Row
    fact: Any
    foil: Any
    target: Target
    broken: tuple[Rule, ...]
    own_score: list[float] = field(default_factory=list, compare=False)

    @classmethod
    def about(cls, model: LoadedModel, row: Row, foil: Any = None) -> "Question":
        """Find the row's label and the foil, which with two classes need not be named."""
        fact, classes = model.searcher.label(row), model.classifier.classes or []
        if foil is None and len(classes) == 2:
            foil = classes[1 - classes.index(fact)]
        if foil is None:
            target = Target(fact, negated=True)
        else:
            target = Target(foil[0], others=foil[1:]) if isinstance(foil, tuple) else Target(foil)
        return cls(model, row, fact, foil, target, model.rulebook.broken(row))

    @property
    def outcome(self) -> Any:
        """The fact as an answer states it: the row's score if it has one, or else its label."""
        model = self.model
        if model.gives_scores and not self.own_score:
            frame = model.table.frame(model.table.unchanged(), self.row)
            self.own_score[:] = model.classifier.outputs(frame).tolist()
        return self.own_score[0] if model.gives_scores else self.fact

    @property
    def false_premise(self) -> FalsePremise | None:
        """Why there is nothing to search, if that is so."""
        if self.broken:
            return "entity_forbidden"
        return "foil_true" if self.target.includes(self.fact) else None

    def start(self, deadline: Deadline) -> Search:
        """Begin the search, under the model's rules."""
        rules = rules_for_row(self.model.rulebook, self.row)
        return self.model.searcher.start(self.row, self.target, deadline, rules)


def ask(model: LoadedModel, row: RowLike, rather_than: Any, answer: Callable[[Question], T]) -> T:
    """Read the user's row and foil, and `answer` the question that they make."""
    model, foil = model.asked_for(rather_than)
    case = model.read_row(row)
    return retrying(model, lambda model: answer(Question.about(model, case, foil)))


def retrying(model: LoadedModel, answer: Callable[[LoadedModel], T]) -> T:
    """Answer again with another search, for as long as the model contradicts the last."""
    while True:
        try:
            return answer(model)
        except DisagreementError:
            searcher = model.searcher.after_disagreement()
        if searcher is None:
            rounding = " If its rounding decides, move the line a little." if model.line else ""
            raise ModelError(
                "The model gave one row two different labels. It must not be random, "
                f"or depend on the other rows in a batch.{rounding}"
            )
        model = model.searched_by(searcher)


def share_until(ends_at: float, share: float) -> float:
    """Return the moment when this share of the time from now to `ends_at` has passed."""
    now = time.monotonic()
    return now + share * (ends_at - now)
