"""One question on the Why page: its searches, and how its answer is being looked at."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field
from typing import Any

from ratherthan import Advice, BesideShap, DecidingRule, GroupScores
from ratherthan_dashboard.charts.columns import ColumnGraph
from ratherthan_dashboard.features.shared import known
from ratherthan_dashboard.features.shared.live import Ahead
from ratherthan_dashboard.features.shared.what_if import Draft
from ratherthan_dashboard.sections.why import may_have_short_rule
from ratherthan_dashboard.session.state import current_session
from ratherthan_dashboard.work import answers
from ratherthan_dashboard.work.answers import AnsweredQuestion
from ratherthan_dashboard.work.focus import Choice
from ratherthan_dashboard.work.question import LONG_BUDGET, PageQuestion
from ratherthan_dashboard.work.recent import Recent
from ratherthan_dashboard.work.searches import FOR_AN_ANSWER, Search
from ratherthan_dashboard.work.table_and_model import TableAndModel

KEPT_VIEWS = 8
# Seconds. Most plans are proved in a twentieth of this.
ADVICE_BUDGET = 2.0
MARGIN = "margin"
# None is the room that advice leaves by default.
MARGINS = {None: "with room", 0.05: "by 5 points", 0.0: "barely"}


class WhyView:
    """A question's view. The editor's draft belongs to the row, and so outlasts a model."""

    def __init__(
        self, question: PageQuestion, loaded: TableAndModel, budget: float, draft: Draft
    ) -> None:
        self.question, self.loaded, self.budget, self.draft = question, loaded, budget, draft
        self.choice: Choice | None = None
        self.more_ways = 0
        self.all_bars = self.other_bars = self.all_fields = False
        self.shows_groups = self.shows_shap = False
        self.advice_budget = ADVICE_BUDGET
        self.choices_ahead = Recent[list[Ahead]](1)

        explainer, row = loaded.explainer, loaded.whole_row(question.row, question.edits)
        self.graph = ColumnGraph(explainer) if loaded.rules.causes else None
        self.case = Search(lambda: answers.answer_question(question, loaded, budget), FOR_AN_ANSWER)
        self.rule: Search[DecidingRule] = Search(lambda: explainer.deciding_rule(row))
        self.groups: Search[GroupScores] = Search(
            lambda: explainer.group_scores(row, self._foil, budget=budget)
        )
        self.shap: Search[BesideShap] = Search(
            lambda: explainer.beside_shap(row, self._foil, budget=budget)
        )
        self._advice: dict[Hashable, Search[Advice]] = {}

    @property
    def subject(self) -> Hashable:
        """All that the drawing of a choice, or of a neighbouring row, depends on."""
        folds = self.more_ways, self.all_bars, self.other_bars
        return id(self), folds, known.columns(self.question.table_key), chosen_margin(self.loaded)

    def advice(self, case: AnsweredQuestion) -> Search[Advice] | None:
        """Return the search for plans. There is none if no plan can exist."""
        if not answers.may_have_plans(case.answer):
            return None
        margin, budget = chosen_margin(self.loaded) if case.has_margin else None, self.advice_budget
        advise = self.loaded.explainer.advise
        search = Search(lambda: advise(case.whole_row, self._foil, budget, margin=margin))
        return self._advice.setdefault((margin, budget), search)

    def advise_longer(self) -> None:
        self.advice_budget = LONG_BUDGET

    def searches(self) -> Iterator[Search[Any]]:
        """Yield the searches that the page shows. Each is run before the next is asked for."""
        yield self.case
        if (case := self.case.result) is None:
            return
        if advice := self.advice(case):
            yield advice
        if may_have_short_rule(case.answer):
            yield self.rule
        if self.shows_groups:
            yield self.groups
        if self.shows_shap:
            yield self.shap

    @property
    def _foil(self) -> Any:
        return self.case.result.answer.foil if self.case.result else None


@dataclass(slots=True)
class KeptViews:
    """One table's latest views, and drafts by row."""

    views: Recent[WhyView] = field(default_factory=lambda: Recent(KEPT_VIEWS))
    drafts: Recent[Draft] = field(default_factory=lambda: Recent(KEPT_VIEWS))


def view_of(question: PageQuestion, loaded: TableAndModel) -> WhyView:
    """Return the view that this question had last, or a new one."""
    session = current_session()
    kept, budget = session.view(KeptViews, question.table_key), session.budget(question)
    draft = kept.drafts.get((question.row, question.edits), Draft)
    key = question, loaded.explainer, budget
    return kept.views.get(key, lambda: WhyView(question, loaded, budget, draft))


def margins_for(loaded: TableAndModel) -> dict[float | None, str]:
    """Return the margins on offer. Points of probability mean nothing for a score."""
    return {m: words for m, words in MARGINS.items() if not (m and loaded.explainer.gives_scores)}


def chosen_margin(loaded: TableAndModel) -> float | None:
    """Return the link's margin for advice. One that is not on offer counts as the default."""
    written = current_session().parameters().get(MARGIN)
    return next((margin for margin in margins_for(loaded) if str(margin) == written), None)
