"""The model's labels for the table's own rows, asked for only as they are needed."""

import copy
from collections.abc import Iterator
from functools import cached_property

import numpy as np

from ratherthan.arrays import Array, Bools, Ints
from ratherthan.errors import RatherThanError
from ratherthan.models.classifier import Classifier
from ratherthan.tables.columns import KEEP
from ratherthan.tables.table import Table

FIRST_BATCH, LARGEST_BATCH = 1024, 16_384


class TableLabels:
    """A cache of labels by row number. A row that the model refuses, for a blank say, has none."""

    def __init__(self, classifier: Classifier, table: Table) -> None:
        self._classifier, self._table = classifier, table
        self._outputs: Array = np.full(len(table.data), None, dtype=object)
        self._is_asked = np.zeros(len(table.data), dtype=bool)

    def by(self, classifier: Classifier) -> "TableLabels":
        """Return the labels by the same model at another line. Its scores are asked for once."""
        if not (classifier.gives_scores and self._classifier.gives_scores):
            return TableLabels(classifier, self._table)
        other = copy.copy(self)
        other._classifier = classifier
        return other

    def of(self, numbers: Ints) -> tuple[Ints, Array]:
        """Return those of these rows that the model accepts, and their labels."""
        if len(unasked := numbers[~self._is_asked[numbers]]):
            self._ask(unasked)
        outputs = self._outputs[numbers]
        accepted = np.not_equal(outputs, np.array(None))
        return numbers[accepted], self._classifier.labels_of(outputs[accepted])

    def batches(self, numbers: Ints) -> Iterator[tuple[Ints, Array]]:
        """Yield `of` for ever larger batches of these rows, so that a caller can stop early."""
        done, size = 0, FIRST_BATCH
        while done < len(numbers):
            batch, labels = self.of(numbers[done : done + size])
            if len(batch):
                yield batch, labels
            done, size = done + size, min(4 * size, LARGEST_BATCH)

    @cached_property
    def blank_columns(self) -> Bools:
        """Which columns have empty cells that the model accepts."""
        has_blanks = self._table.data.isna().any().to_numpy()
        if not has_blanks.any() or self._accepts_empty(has_blanks):
            return has_blanks
        alone = np.eye(len(has_blanks), dtype=bool)
        return np.array(
            [has and self._accepts_empty(one) for has, one in zip(has_blanks, alone, strict=True)]
        )

    def are_searchable(self, numbers: Ints) -> Bools:
        """Say which rows hold only values of the domains, and blanks that the model accepts."""
        is_blank = self._table.data.iloc[numbers].isna().to_numpy() & self.blank_columns
        return np.asarray(((self._table.positions(numbers) != KEEP) | is_blank).all(axis=1))

    def _accepts_empty(self, columns: Bools) -> bool:
        point = np.where(columns, KEEP, self._table.filled_sample[:1])
        return accepts(self._classifier, self._table, point)

    def _ask(self, numbers: Ints) -> None:
        try:
            self._outputs[numbers] = self._classifier.outputs(self._table.data.iloc[numbers])
        except RatherThanError:
            usable = numbers[self.are_searchable(numbers)]
            if len(usable) == len(numbers):
                raise
            if len(usable):
                self._ask(usable)
        self._is_asked[numbers] = True


def accepts(classifier: Classifier, table: Table, points: Ints) -> bool:
    """Say whether the model gives labels at these points, where KEEP is an empty cell."""
    try:
        classifier.labels(table.frame(points))
    except RatherThanError:
        return False
    return True
