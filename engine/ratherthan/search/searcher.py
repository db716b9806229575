"""The one interface for a kind of model. As it stands it needs only the model's `predict`.

A kind that can read its model's inside is a subclass, which overrides what it can do faster.
"""

from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any

import numpy as np

from ratherthan.arrays import Floats, Ints
from ratherthan.models.classifier import Classifier
from ratherthan.models.forms import Decision
from ratherthan.models.table_labels import TableLabels
from ratherthan.rules.book import RuleBook
from ratherthan.rules.row import RowRules
from ratherthan.search.cheapest.search import CheapestSearch
from ratherthan.search.deadline import Deadline
from ratherthan.search.efforts import Efforts
from ratherthan.search.interface import Method, ScorePart, Search, Target
from ratherthan.search.margins import leads_of
from ratherthan.search.opaque.allowance import works_in_any_thread
from ratherthan.search.opaque.row_pairs import RowPairSearch
from ratherthan.search.opaque.search import OpaqueSearch
from ratherthan.search.opaque.trials import TimedModel, Trials
from ratherthan.search.row_pair import RowPair
from ratherthan.tables.columns import plain
from ratherthan.tables.table import Row, Table

# To find where the label turns, the model is asked about every value of a column up to this size.
MOST_VALUES_TRIED = 2000

# By title, groups of parts of which exactly one applies; and how their sum becomes a label.
ScoreParts = tuple[dict[str, list[ScorePart]], Decision]


class Searcher:
    """A model made ready for searching any row of a table.

    `columns` are those that can alter the label, ascending. `reason` says why no quicker kind of
    search applies.
    """

    name = "opaque"
    # Whether its searches spend their time in the model, whose own threads then fill the cores.
    asks_the_model = True
    # Whether the model is known to add up trees, whose scores swing further between trainings.
    is_boosted = False

    def __init__(self, classifier: Classifier, table: Table, reason: str | None = None) -> None:
        self.classifier, self.table, self.method = classifier, table, Method(self.name, reason)
        self.columns = [index for index, column in enumerate(table.columns) if column.size]
        self._timed_model = TimedModel(classifier, table)

    def label(self, row: Row) -> Any:
        """Return the row's label."""
        return plain(self._timed_model.labels(self.table.unchanged(), row)[0])

    def labels_without_model(self, rows: Iterable[Row]) -> list[Any] | None:
        """Return the rows' labels, if they are known exactly without a call to the model."""
        return None

    def leads(self, points: Ints, row: Row, target: Target) -> Floats:
        """Say how far each point lies on the target's side of the cut-off; below 0 it misses.

        The unit is the model's own. One that gives only labels has the leads 1 and -1.
        """
        classifier, frame = self.classifier, self.table.frame(points, row)
        classes, cut_off = classifier.classes or [], classifier.cut_off
        if classifier.line:
            past = classifier.outputs(frame) - classifier.line.line
            return past if target.includes(classes[1]) else -past
        if cut_off is None and not (classifier.has_probabilities and len(classes) > 2):
            return np.where([*map(target.includes, classifier.labels(frame).tolist())], 1.0, -1.0)
        scores = classifier.probabilities(frame)
        if cut_off is not None:
            scores = np.column_stack([np.full(len(scores), cut_off), scores[:, 1]])
        return leads_of(scores, target, classes)

    def start(
        self, row: Row, target: Target, deadline: Deadline, rules: RowRules | None = None
    ) -> Search:
        """Begin a search from a row that misses the target. What `rules` forbid never hits."""
        trials = Trials(self._timed_model, row, target, deadline, rules)
        leads = partial(self.leads, row=row, target=target)
        is_graded = self.classifier.has_probabilities or self.classifier.gives_scores
        return OpaqueSearch(trials, deadline, leads if is_graded else None)

    def start_row_pair(self, pair: RowPair, target: Target, deadline: Deadline) -> RowPairSearch:
        """Begin a search of the mixtures of two rows, the first of which misses the target."""
        return RowPairSearch(self.classifier, pair, target, deadline)

    def start_cheapest(
        self, target: Target, efforts: Efforts, deadline: Deadline
    ) -> CheapestSearch:
        """Begin a search for the change of least effort to the row that `efforts` prices."""
        start = partial(self.start, efforts.row, target, deadline)
        return CheapestSearch(start, self.table, efforts)

    def turning_positions(self, row: Row, index: int, deadline: Deadline) -> Ints | None:
        """Return positions of a number column between which the row's label never turns.

        None says that they are not known.
        """
        size = self.table.columns[index].size
        return np.arange(size) if size <= MOST_VALUES_TRIED else None

    def cell_starts(self, index: int) -> Ints | None:
        """Return where each stretch of a column starts that the model treats alike, if known."""
        return None

    def score_parts(self, row: Row, positions: Sequence[Ints], most: int) -> ScoreParts | None:
        """Write the class scores as a sum, at each column's `positions`; KEEP is the row's own.

        None says that they are no such sum, or one of over `most` leaves.
        """
        return None

    def for_stricter(
        self, classifier: Classifier, factors: Floats | None, labels: TableLabels
    ) -> "Searcher":
        """Return a searcher for the same model with another cut-off, or else with `factors`.

        Those multiply the classes' probabilities, before the greatest is chosen.
        """
        return Searcher(classifier, self.table, self.method.reason)

    def after_disagreement(self) -> "Searcher | None":
        """Return the searcher to try next, once the model has contradicted this one, if any."""
        if self.name == Searcher.name:
            return None
        reason = "its compiled copy disagreed with it when an answer was re-checked"
        return Searcher(self.classifier, self.table, reason)

    def warm_up_graph(self, book: RuleBook) -> None:
        """Do as `warm_up`, for searches under the book's causal graph."""

    def warm_up_row_pair(self, pair: RowPair, target: Target) -> None:
        """Do as `warm_up`, for comparisons. It waits for the first, since many users make none."""

    def warm_up(self, *, for_links: bool) -> None:
        """Do the slow part of a first search, so that no question's budget pays for it."""
        calls, rows = self.classifier.calls, self.table.frame(self.table.filled_sample[:4])
        if self.asks_the_model and calls.works_in_any_thread is None:
            calls.works_in_any_thread = works_in_any_thread(partial(self.classifier.labels, rows))
