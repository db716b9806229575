"""Put a claim that no change works to the user's own model, with the table's own rows."""

import time
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np

from ratherthan.arrays import Ints
from ratherthan.questions.question import DisagreementError, Question
from ratherthan.questions.why.answer import Answer, Doubt
from ratherthan.rules.book import RuleBook
from ratherthan.rules.row import RowRules
from ratherthan.search.deadline import OutOfTimeError
from ratherthan.tables.columns import KEEP
from ratherthan.tables.table import Row, Table

A = TypeVar("A", bound=Answer)

# Rows that break the rules are tried too, with the offending values left as the row's own.
CONFINED_ROWS = 100
EMPTIED_ROWS = 5


def check_absence(question: Question, answer: A, ends_at: float) -> A:
    """Check an answer that has no contrast, and add what the table says against it.

    Raises
    ------
    DisagreementError
        If it claims that there is none, but some row's values give one.
    """
    if answer.status not in ("no_counterfactual", "undecided"):
        return answer
    check, rows = AbsenceCheck(question, ends_at), len(question.model.table.data)
    unproved: dict[str, Any] = {"status": "undecided", "exact": False}
    try:
        if not check.some_row_hits():
            return replace(answer, doubt=Doubt("no_row", rows))
        if answer.status == "undecided" or not (emptied := check.only_by_emptying()):
            return answer
    except OutOfTimeError:
        return replace(answer, out_of_time=True, **unproved)
    return replace(answer, doubt=Doubt("empty_cells", rows, emptied), **unproved)


class AbsenceCheck:
    """Tries the table's rows, under the model's rules or those of another `book`."""

    def __init__(self, question: Question, ends_at: float, book: RuleBook | None = None) -> None:
        model, self._row, self._target = question.model, question.row, question.target
        # With a margin, the classifier is stricter than the one that labels the table.
        self._classifier, self._labels = model.classifier, model.table_labels
        self._book, self._table, self._ends_at = book or model.rulebook, model.table, ends_at

    def some_row_hits(self) -> bool:
        """Say whether any row of the table gets the target."""
        return any(map(len, self._reaching(np.arange(len(self._table.data)))))

    def only_by_emptying(self) -> tuple[str, ...]:
        """Try the values of every row that gets the target and that the rules allow.

        A search never empties a cell. Returns the labels of the columns that one such row has
        empty, if that is how it gets the target.

        Raises
        ------
        DisagreementError
            If a version of the row that the search covers gets the target.
        OutOfTimeError
            If the table takes too long to label.
        """
        rules, table = RowRules(self._book, self._row), self._table
        self._refuse_hits(
            rules, rules.confined(table.sample[:: 1 + len(table.sample) // CONFINED_ROWS])
        )
        with_blanks: list[int] = []
        for numbers in self._reaching(self._within_limits(rules)):
            points = rules.confined(table.positions(numbers))
            self._refuse_hits(rules, points)
            with_blanks += numbers[rules.allows(points)].tolist()
        emptied = (self._emptied(rules, number) for number in with_blanks[:EMPTIED_ROWS])
        return next(filter(None, emptied), ())

    def _reaching(self, numbers: Ints) -> Iterator[Ints]:
        """Yield, in batches, those of the table's rows that get the target."""
        for count, (batch, labels) in enumerate(self._labels.batches(numbers)):
            yield batch[(labels == self._target.label) != self._target.negated]
            if count and batch[-1] != numbers[-1] and time.monotonic() > self._ends_at:
                raise OutOfTimeError

    def _within_limits(self, rules: RowRules) -> Ints:
        """List the rows whose every value is the row's own, or one that its column may take."""
        numbers = np.arange(len(self._table.data))
        linked = {link.column for link in self._book.links}
        for index, column in enumerate(self._table.columns):
            if not rules.is_plain[index] and index not in linked:
                positions, (low, high) = column.positions[numbers], rules.limits[index]
                is_own = positions == self._row.positions[index]
                numbers = numbers[is_own | ((low <= positions) & (positions <= high))]
        return numbers

    def _refuse_hits(self, rules: RowRules, points: Ints) -> None:
        if self._hits(rules, points):
            raise DisagreementError

    def _hits(self, rules: RowRules, points: Ints) -> bool:
        allowed = points[rules.allows(points)]
        labels = self._classifier.labels(rules.frame(allowed)).tolist() if len(allowed) else []
        return any(map(self._target.includes, labels))

    def _emptied(self, rules: RowRules, number: int) -> tuple[str, ...]:
        """Name the columns that a real row has empty, if emptying them too gets the target."""
        table, row = self._table, self._row
        is_blank = _blanks(table, number) & [value is not None for value in row.values]
        if not is_blank.any():
            return ()
        values = (None if blank else own for blank, own in zip(is_blank, row.values, strict=True))
        emptied = Row(tuple(values), np.where(is_blank, KEEP, row.positions), row.origin)
        point = rules.confined(table.positions(np.array([number])))
        if not self._hits(RowRules(self._book, emptied), point):
            return ()
        return tuple(self._book.labels[table.columns[at].name] for at in np.flatnonzero(is_blank))


def _blanks(table: Table, number: int) -> Any:
    return table.data.iloc[[number]].isna().to_numpy()[0]
