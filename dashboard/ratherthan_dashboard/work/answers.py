"""The answer to the Why page's question, with everything that is needed to draw it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from ratherthan import Answer, Verdict
from ratherthan_dashboard.work.question import Edits, PageQuestion
from ratherthan_dashboard.work.table_and_model import TableAndModel

FIRST_BUDGET = 0.5


class ReplayStep(NamedTuple):
    """One stage of a witness: its own changes, what links add, all changes so far, the verdict."""

    name: str
    changes: Mapping[str, Any]
    follows: Mapping[str, Any]
    so_far: Mapping[str, Any]
    verdict: Verdict


@dataclass(frozen=True, slots=True)
class AnsweredQuestion:
    """A question with its answer, and what is needed to draw them."""

    question: PageQuestion
    loaded: TableAndModel
    values: Mapping[str, Any]
    verdict: Verdict
    answer: Answer

    @property
    def whole_row(self) -> dict[str, Any]:
        """The edited row, to hand to the explainer."""
        return self.loaded.whole_row(self.question.row, self.question.edits)

    def edits(self, changes: Mapping[str, Any]) -> Edits:
        """Return how this case, after `changes`, differs from the table's row."""
        return self.loaded.edits(self.question.row, self.question.edits, changes)

    def replay(self, stages: Mapping[str, Mapping[str, Any]]) -> list[ReplayStep]:
        """Apply each named set of changes on top of those before, and run the model each time."""
        steps = []
        so_far: dict[str, Any] = {}
        for name, changes in stages.items():
            so_far = {**so_far, **changes}
            follows = self.loaded.trial(self.question.row, self.question.edits, so_far).follows
            steps.append(ReplayStep(name, changes, follows, so_far, self.verdict_after(so_far)))
        return steps

    def verdict_after(self, changes: Mapping[str, Any]) -> Verdict:
        """Score this case with some values changed."""
        return self.loaded.verdict(self.question.row, self.edits(changes))


def answer_question(
    question: PageQuestion, loaded: TableAndModel, budget: float
) -> AnsweredQuestion:
    """Answer a question. A foil that the model already gives is dropped."""
    return _answered(
        question, loaded, lambda to: loaded.answer(question.row, question.edits, to, budget)
    )


def first_answer(question: PageQuestion, loaded: TableAndModel) -> AnsweredQuestion:
    """Find one contrast to show while `answer_question` is at work. It is never kept."""
    row = loaded.whole_row(question.row, question.edits)
    return _answered(
        question, loaded, lambda to: loaded.explainer.smallest_change(row, to, FIRST_BUDGET)
    )


def _answered(
    question: PageQuestion, loaded: TableAndModel, ask: Callable[[Any], Answer]
) -> AnsweredQuestion:
    row, edits, foil = question.row, question.edits, question.foil
    classes = loaded.explainer.classes
    if len(classes) == 2:
        foil = None
        # The engine names the other class itself, unless the model is a plain function.
        if not loaded.explainer.lists_classes:
            foils = [label for label in classes if label != loaded.verdict(row, edits).label]
            foil = foils[0] if len(foils) == 1 else question.foil
    if (answer := ask(foil)).fact == foil:
        answer = ask(None)
    if question.foil == answer.fact:
        question = replace(question, foil=None)
    verdict = loaded.verdict_in(answer, row, edits)
    return AnsweredQuestion(question, loaded, loaded.values(row, edits), verdict, answer)
