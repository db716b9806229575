"""Tabulate a circuit's sources, by putting their columns' values through the model's own steps.

A source that is a straight line in a number is held as one, so its column may be of any size. One
that only trees read has a value for each of their cells. Any other is listed, value by value.
"""

import math
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ratherthan.arrays import Floats, Ints
from ratherthan.models.classifier import Classifier
from ratherthan.models.features import Feature, Shape
from ratherthan.models.forms import UnreadableError
from ratherthan.models.parts.circuit import Circuit, Tap
from ratherthan.rules.graph.scales import Scale
from ratherthan.search.additive.terms import LARGEST_TABLE, MOST_LISTED_SCORES, samples
from ratherthan.search.bounds.structures import Inputs
from ratherthan.search.graph.structures import FIRST_STRETCH
from ratherthan.search.probe import Probe, monotone_starts
from ratherthan.search.trees.compile import compile_trees
from ratherthan.search.trees.structures import COLUMN
from ratherthan.tables.columns import Column
from ratherthan.tables.numeric import Numbers
from ratherthan.tables.table import Table

# The roundings by which scalers, and a line fitted to their results, may differ.
LINE_ROUNDINGS = 16


class Source(NamedTuple):
    """A node's `values` from each of some `starts` on, or else its `line`."""

    column: int
    node: int
    starts: Ints
    values: Floats
    line: tuple[float, float, float] = (0.0, 0.0, 0.0)
    is_for_trees: bool = False


class InputReader:
    """Reads the sources of a circuit: for whole columns as `arrays`, and for any rows.

    Raises
    ------
    UnreadableError
        If a column that follows no line is too large to list.
    """

    def __init__(self, circuit: Circuit, classifier: Classifier, table: Table) -> None:
        self._circuit, self._classifier, self._table = circuit, classifier, table
        # The columns that some part reads; trees read only those that they split on.
        self.read: set[int] = set()
        sources = [source for tap in circuit.taps for source in self._sources(tap)]
        sources.sort(key=lambda source: source.column)
        self.columns = np.array([source.column for source in sources], np.int64)
        self.nodes = np.array([source.node for source in sources], np.int64)
        self.arrays = _packed(sources, table.columns)

    def values(self, frame: pd.DataFrame) -> Floats:
        """Return what the model's steps make of some rows, by source."""
        values = np.empty((len(frame), self._circuit.size))
        for tap in self._circuit.taps:
            values[:, tap.nodes] = self._classifier.scores(tap.read, frame)
        return values[:, self.nodes]

    def _sources(self, tap: Tap) -> list[Source]:
        columns = self._table.columns

        def encode(points: Ints) -> Floats:
            return self._classifier.scores(tap.read, self._table.frame(points))

        by_column: dict[int, list[int]] = {}
        for index, feature in enumerate(tap.features):
            by_column.setdefault(feature.column, []).append(index)
        straight = {
            column
            for column, own in by_column.items()
            if not tap.trees and _is_straight(columns[column], [tap.features[i] for i in own])
        }
        axes = {column: samples(columns[column], whole=True) for column in straight}
        if tap.trees:
            forest, _ = compile_trees(tap.trees, tap.features, columns, encode)
            self.read |= by_column.keys() & set(forest.nodes[:, COLUMN].tolist())
            for column in by_column:
                first, count = forest.first_cell[column], forest.cell_count[column]
                axes[column] = forest.cell_start[first : first + count][: columns[column].size]
        else:
            self.read |= by_column.keys()
        for column in by_column.keys() - axes.keys():
            size = columns[column].size
            if size > LARGEST_TABLE or size * len(by_column[column]) > MOST_LISTED_SCORES:
                raise UnreadableError(
                    f"{columns[column].name!r} has {size:,} values that do not act in a line, "
                    "too many to list"
                )
            axes[column] = np.arange(size)

        listed = {c: np.empty((len(own), len(axes[c]))) for c, own in by_column.items()}
        for indices, encoded in Probe(columns, encode, tap.features).side_by_side(axes):
            for column, own in by_column.items():
                part = listed[column][:, indices[0] : indices[-1] + 1]
                part[:] = encoded[: part.shape[1], own].T
        sources = []
        for column, own in by_column.items():
            for index, values in zip(own, listed[column], strict=True):
                source = Source(column, int(tap.nodes[index]), axes[column], values)
                if column in straight:
                    sources.append(_as_line(source, columns[column], self._circuit.unit))
                else:
                    sources.append(_as_runs(source._replace(is_for_trees=tap.trees is not None)))
        return sources


def _is_straight(column: Column, features: list[Feature]) -> bool:
    if not isinstance(column, Numbers) or column.size <= 2 or column.stored == np.float16:
        return False
    is_finite = math.isfinite(column.value(column.size - 1) - column.value(0))
    return is_finite and all(each.shape == Shape.STRAIGHT and not each.markers for each in features)


def _as_line(source: Source, column: Any, unit: float) -> Source:
    """Fit a line to the ends, and allow for the rounding of both it and the model's steps."""
    numbers, values = column.numbers(source.starts), source.values
    numbers = numbers.astype(np.float32).astype(float) if column.stored == np.float32 else numbers
    slope = (values[-1] - values[0]) / (numbers[-1] - numbers[0])
    intercept, error = values[0] - slope * numbers[0], 0.0
    if slope and not np.array_equal(numbers, values):
        error = LINE_ROUNDINGS * unit * (np.abs(slope * numbers).max() + np.abs(values).max())
    if not (np.abs(slope * numbers + intercept - values) <= error).all():
        raise UnreadableError(f"{column.name!r} does not act in a line, as its steps should")
    return source._replace(
        starts=source.starts[:0], values=values[:0], line=(slope, intercept, error)
    )


def _as_runs(source: Source) -> Source:
    """Join neighbours that have the same value. A column without any values has one blank run."""
    values = source.values
    if not len(values):
        return source._replace(starts=np.zeros(1, np.int64), values=np.full(1, np.nan))
    is_same = (values[1:] == values[:-1]) | (np.isnan(values[1:]) & np.isnan(values[:-1]))
    kept = np.append(True, ~is_same)
    return source._replace(starts=source.starts[kept], values=values[kept])


def _packed(sources: list[Source], columns: list[Column]) -> Inputs:
    """Lay sources, which are sorted by column, out in arrays."""
    none, run_ends = np.zeros(0, np.int64), _ends([len(source.starts) for source in sources])
    turns = []
    for source, (first, _) in zip(sources, run_ends, strict=True):
        turning = monotone_starts(source.values[:, None])[1:]
        turns.append(first + np.union1d(turning - 1, turning))
    owners = np.array([source.column for source in sources], np.int64)
    source_ends = _ends(np.bincount(owners, minlength=len(columns)))
    edges, fields, scales = [], [], []
    for column, (first, past) in zip(columns, source_ends.tolist(), strict=True):
        own = sources[first:past]
        has_line = any(not len(source.starts) for source in own)
        starts = [source.starts for source in own if source.is_for_trees or not has_line]
        edges.append(np.unique(np.concatenate([none, *starts])))
        monotone = (
            at
            for at in range(first, past)
            if len(sources[at].starts) > 1 and not (len(turns[at]) or sources[at].is_for_trees)
        )
        ruler = next(monotone, -1) if column.is_numeric and not has_line else -1
        is_narrow = isinstance(column, Numbers) and column.stored == np.float32
        fields.append([ruler, column.is_numeric, is_narrow])
        # Only lines need their column's numbers.
        scales.append(Scale.of(column) if has_line else Scale(np.array([[0.0, 0, 1, 1, 1]]), 0, 0))
    by_scale = np.zeros((len(columns), FIRST_STRETCH + 4), np.int64)
    by_scale[:, FIRST_STRETCH : FIRST_STRETCH + 2] = _ends([len(each.stretches) for each in scales])
    by_scale[:, FIRST_STRETCH + 2 :] = [(each.first, each.last) for each in scales]
    nodes = np.array([source.node for source in sources], np.int64)
    return Inputs(
        columns=np.column_stack([source_ends, _ends([*map(len, edges)]), fields]),
        sources=np.column_stack([nodes, run_ends, _ends([*map(len, turns)])]),
        lines=np.array([source.line for source in sources], np.float64).reshape(-1, 3),
        run_starts=np.concatenate([none, *(source.starts for source in sources)]),
        run_values=np.concatenate([np.zeros(0), *(source.values for source in sources)]),
        turns=np.concatenate([none, *turns]),
        edges=np.concatenate(edges),
        scales=by_scale,
        stretches=np.concatenate([each.stretches for each in scales]),
    )


def _ends(counts: Any) -> Ints:
    """Return where each part begins and ends, when parts of these sizes are joined."""
    past = np.cumsum(counts, dtype=np.int64)
    return np.column_stack([past - np.array(counts, np.int64), past])
