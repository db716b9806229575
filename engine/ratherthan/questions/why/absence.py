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
from ratherthan.tables.table import Row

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
        if answer.status == "undecided" or not (doubt := check.only_by_blanks()):
            return answer
    except OutOfTimeError:
        return replace(answer, out_of_time=True, **unproved)
    return replace(answer, doubt=doubt, **unproved)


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

    def only_by_blanks(self) -> Doubt | None:
        """Try the values of every row that gets the target and that the rules allow.

        A search never empties a cell or proposes a code. Returns the columns in which one such
        row has those, if that is how it gets the target.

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
        emptied = (self._with_blanks(rules, number) for number in with_blanks[:EMPTIED_ROWS])
        return next(filter(None, emptied), None)

    def _reaching(self, numbers: Ints) -> Iterator[Ints]:
        """Yield, in batches, those of the table's rows that get the target."""
        for count, (batch, labels) in enumerate(self._labels.batches(numbers)):
            yield batch[self._target.marks(labels)]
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

    def _with_blanks(self, rules: RowRules, number: int) -> Doubt | None:
        """Name a real row's empty cells and codes, if taking them too gets the target."""
        table, row = self._table, self._row
        values, positions, taken = list(row.values), row.positions.copy(), []
        for index, column in enumerate(table.columns):
            theirs = column.read(table.data.iloc[:, index].array[number])
            if column.is_blank(theirs) and theirs != row.values[index]:
                values[index], positions[index] = theirs, KEEP
                taken.append(index)
        point = rules.confined(table.positions(np.array([number])))
        blanked = RowRules(self._book, Row(tuple(values), positions, row.origin))
        if not taken or not self._hits(blanked, point):
            return None
        labels = tuple(self._book.labels[table.columns[index].name] for index in taken)
        are_empty = all(values[index] is None for index in taken)
        return Doubt("empty_cells" if are_empty else "codes", len(table.data), labels)
