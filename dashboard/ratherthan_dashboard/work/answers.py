"""The answer to the Why page's question, with everything that is needed to draw it."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from ratherthan import Answer, Verdict
from ratherthan_dashboard.work.question import Edits, PageQuestion, foil_of, labels_in
from ratherthan_dashboard.work.table_and_model import TableAndModel

FIRST_BUDGET = 0.5


class ReplayStep(NamedTuple):
    """One stage of a witness: its own changes, what follows, all changes so far, the verdict."""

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
    _scored: dict[Edits, Verdict] = field(default_factory=dict, compare=False)

    @property
    def has_margin(self) -> bool:
        """Whether the model gives figures by which a plan can be said to win."""
        if (chances := self.verdict.probabilities) is None:
            return self.verdict.score is not None
        return len(chances) > 2 or self.verdict.cut_off is not None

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
            follows = self.follows(so_far)
            steps.append(ReplayStep(name, changes, follows, so_far, self.verdict_after(so_far)))
        return steps

    def follows(self, changes: Mapping[str, Any]) -> dict[str, Any]:
        """Return the values that follow from changes to this case."""
        if not self.loaded.has_followers:
            return {}
        return self.loaded.trial(self.question.row, self.question.edits, changes).follows

    def verdict_after(self, changes: Mapping[str, Any]) -> Verdict:
        """Score this case with some values changed."""
        edits = self.edits(changes)
        return self._scored.get(edits) or self.loaded.verdict(self.question.row, edits)

    def score_together(self, replays: Iterable[Mapping[str, Mapping[str, Any]]]) -> None:
        """Have the verdicts for several of the answer's replays ready, from one batch."""
        if self.loaded.rules.links:
            return  # what follows from a link need not be a value of its column's domain
        changes: dict[Edits, dict[str, Any]] = {}
        for stages in replays:
            so_far: dict[str, Any] = {}
            for stage in stages.values():
                so_far = {**so_far, **stage}
                changes[self.edits(so_far)] = so_far | self.follows(so_far)
        if wanted := {edits: each for edits, each in changes.items() if edits not in self._scored}:
            verdicts = self.loaded.explainer.verdicts(self.values, [*wanted.values()])
            self._scored.update(zip(wanted, verdicts, strict=True))


def may_have_plans(answer: Answer) -> bool:
    """Say whether advice is due: a way may exist, and the row lacks the favourable outcome."""
    return answer.status in ("ok", "undecided") and not answer.outcomes.is_favourable(answer.fact)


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
    if (answer := ask(foil)).label in labels_in(foil):
        answer = ask(foil_of(labels_in(foil), less=answer.label))
    question = replace(question, foil=foil_of(labels_in(question.foil), less=answer.label))
    verdict = loaded.verdict_in(answer, row, edits)
    return AnsweredQuestion(question, loaded, loaded.values(row, edits), verdict, answer)
