"""One comparison on the Compare page: its searches, and how its answer is being looked at."""

from collections.abc import Collection, Hashable, Iterator
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from ratherthan_dashboard.charts.columns import ColumnGraph
from ratherthan_dashboard.features.shared import known
from ratherthan_dashboard.features.shared.live import Ahead
from ratherthan_dashboard.features.shared.row_list import ListView
from ratherthan_dashboard.features.shared.what_if import Draft
from ratherthan_dashboard.session.state import current_session
from ratherthan_dashboard.work.pairing import AnsweredPairing, ComparedPair
from ratherthan_dashboard.work.recent import Recent
from ratherthan_dashboard.work.searches import FOR_AN_ANSWER, Search

KEPT_VIEWS = 8
# Both models are run over a larger table only when the visitor asks.
UNASKED_ROWS = 100_000


@dataclass(slots=True)
class Disagreements:
    """The rows on which two models disagree. It is shared by the views of all rows."""

    search: Search[pd.DataFrame]
    is_wanted: bool
    listing: ListView = field(default_factory=ListView)


class CompareView:
    """A comparison's view. The `copied` differences go into the second row if `reverse`."""

    def __init__(
        self, pairing: ComparedPair, budget: float, disagreements: Disagreements | None
    ) -> None:
        self.pairing, self.disagreements = pairing, disagreements
        self.compared: Search[AnsweredPairing[Any]] = Search(
            lambda: pairing.answer(budget), FOR_AN_ANSWER
        )
        sides = (side.loaded.explainer for side in (pairing.this, pairing.other))
        self.graphs = [ColumnGraph(explainer) for explainer in sides if explainer.rules.causes]
        self.copied, self.reverse = frozenset[str](), False
        self.more_sets = self.more_causes = self.more_pairs = 0
        self.all_bars = self.equal_values = False
        self.sets_ahead = Recent[list[Ahead]](1)
        # For typing in a second row: whether its dialog is open, which side it starts from, drafts.
        self.is_typing, self.start, self.drafts = False, 0, (Draft(), Draft())

    @property
    def known(self) -> tuple[str, ...]:
        return known.columns(self.pairing.this.question.table_key)

    @property
    def subject(self) -> Hashable:
        """All that the drawing of a chosen set, or of a neighbouring row, depends on."""
        folds = self.more_sets, self.more_pairs, self.all_bars, self.equal_values
        return id(self), folds, self.known

    def copy(self, columns: Collection[str], reverse: bool) -> None:
        """Switch on these differences, and no others."""
        self.copied, self.reverse = frozenset(columns), reverse

    def switch(self, column: str) -> None:
        self.copied ^= {column}

    def searches(self) -> Iterator[Search[Any]]:
        """Yield the searches that the page shows. Each is run before the next is asked for."""
        yield self.compared
        if self.compared.result and self.disagreements and self.disagreements.is_wanted:
            yield self.disagreements.search


@dataclass(slots=True)
class KeptViews:
    """One table's latest views, and the disagreements of its latest two models."""

    views: Recent[CompareView] = field(default_factory=lambda: Recent(KEPT_VIEWS))
    disagreements: Recent[Disagreements] = field(default_factory=lambda: Recent(1))


def view_of(pairing: ComparedPair) -> CompareView:
    """Return the view that this comparison had last, or a new one."""
    session, this = current_session(), pairing.this
    kept, budget = session.view(KeptViews, this.question.table_key), session.budget(this.question)
    models, found = (this.loaded.explainer, pairing.other.loaded.explainer), None
    if pairing.of_models:
        fresh = Disagreements(Search(pairing.disagreements), len(this.loaded) <= UNASKED_ROWS)
        found = kept.disagreements.get(models, lambda: fresh)
    key = pairing.questions, pairing.one_row, models, budget
    return kept.views.get(key, lambda: CompareView(pairing, budget, found))
