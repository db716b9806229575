"""A table and a model, ready for questions. An example and a visitor's own files look alike."""

import copy
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache, partial
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from ratherthan import (
    Answer,
    Comparison,
    Explainer,
    ModelComparison,
    Neighbour,
    RatherThanError,
    Rules,
    Verdict,
)
from ratherthan.files import fold
from ratherthan.rules import Trial
from ratherthan.search import check_cancelled
from ratherthan.tables import Column
from ratherthan_dashboard.work.question import Edits
from ratherthan_dashboard.work.row_finder import RowFinder

T = TypeVar("T")

# Accuracy is measured on at most this many rows, evenly spread.
SCORED_ROWS = 20_000
KEPT_ANSWERS = 32
KEPT_VERDICTS = 512
SUGGESTIONS = 4


@dataclass(frozen=True, kw_only=True, eq=False)
class Source:
    """What a workbench is made from. The rows of every table here are numbered from 0."""

    title: str
    model_title: str
    notes: Mapping[str, str]  # the footer's, by heading
    model: Any
    inputs: pd.DataFrame  # the model's columns, in its order
    others: pd.DataFrame | None = None  # the table's other columns, which rules may read
    rules: Rules = field(default_factory=Rules)
    one_hot: Mapping[str, Sequence[Hashable]] | None = None
    recorded: "pd.Series[Any] | None" = None
    held_out: "pd.Index[Any] | None" = None  # None if it is unknown what the model learnt from
    ids: "pd.Series[Any] | None" = None
    row_noun: str = "row"


class TableAndModel:
    """A source at one threshold. It holds its own recent answers, so none outlives its rules."""

    def __init__(self, source: Source, threshold: float | None = None) -> None:
        self.source, self.threshold = source, threshold
        keys = list(source.inputs.columns)
        data = pd.concat([source.inputs, source.others], axis="columns")
        self.explainer = Explainer(
            source.model,
            data,
            source.rules,
            threshold,
            keys,
            one_hot=source.one_hot,
            shared_rules=True,  # they belong to the table, whichever model reads it
        )
        self._domains: dict[str, Column] = {}
        self._forget()

    def under(self, rules: Rules) -> "TableAndModel":
        """Return this table and model under other rules, sharing what those leave as it is.

        Raises
        ------
        RatherThanError
            If the rules do not fit the table.
        """
        other = copy.copy(self)
        other.source = replace(self.source, rules=rules)
        other.explainer = self.explainer.with_rules(rules)
        other._forget()
        return other

    def is_like(self, other: "TableAndModel") -> bool:
        """Say whether the two differ in their rules alone."""
        return self.explainer.shares_model_with(other.explainer)

    def _forget(self) -> None:
        self.breaches = lru_cache(1)(self.explainer.breaches)
        self._verdicts: dict[tuple[int, Edits], Verdict] = {}
        # Not bound methods: a cycle would keep a large table alive until a full collection.
        self.answer = _kept(partial(_answer, self.explainer))
        self.nearest = _kept(partial(_nearest, self.explainer))
        # The second side keeps these, as it may be one visitor's when the first is shared.
        self.comparison = _kept(partial(_comparison, self.explainer))
        self.disagreements = lru_cache(1)(partial(_disagreements, self.explainer))

    def __len__(self) -> int:
        return len(self.source.inputs)

    def values(self, row: int, edits: Edits = ()) -> dict[str, Any]:
        """Return the values that the model sees, by column name."""
        return _values(self.explainer, row, edits)

    def verdict(self, row: int, edits: Edits) -> Verdict:
        """Return what the model says of an edited row."""
        if (found := self._verdicts.get((row, edits))) is None:
            found = self.explainer.verdict(self.values(row, edits))
            self._keep_verdicts({(row, edits): found})
        return found

    def verdict_in(self, answer: Answer, row: int, edits: Edits) -> Verdict:
        """Return the `verdict` on an answer's row, and have the one after its best contrast ready.

        That takes one call of the model for four, as the answer has checked both labels.
        """
        if (found := self._verdicts.get((row, edits))) is not None:
            return found
        labels, changes = {(row, edits): answer.fact}, [dict[str, Any]()]
        if answer.contrasts and not self.source.rules.links:
            best = answer.contrasts[answer.best]
            labels[row, self.edits(row, edits, best.instead)] = best.outcome
            changes.append(best.instead)
        verdicts = self.explainer.verdicts(self.values(row, edits), changes, [*labels.values()])
        self._keep_verdicts(dict(zip(labels, verdicts, strict=True)))
        return verdicts[0]

    def _keep_verdicts(self, verdicts: Mapping[tuple[int, Edits], Verdict]) -> None:
        if len(self._verdicts) > KEPT_VERDICTS:
            self._verdicts.clear()
        self._verdicts.update(verdicts)

    def edits(self, row: int, edits: Edits, changes: Mapping[str, Any]) -> Edits:
        """Return how an edited row, after `changes` and their links, differs from the table's."""
        if changes and (links := self.source.rules.links):
            direct = {name: new for name, new in changes.items() if name not in links}
            changes = direct | self.trial(row, edits, direct).follows
        own, changed = self.values(row), {**dict(edits), **changes}.items()
        return tuple(sorted((name, new) for name, new in changed if own.get(name, new) != new))

    def trial(self, row: int, edits: Edits, changes: Mapping[str, Any]) -> Trial:
        """Say what follows from changing an edited row, and which rules that breaks."""
        return self.explainer.try_change(self.case(row, edits), changes)

    def domain(self, name: str) -> Column:
        """Return a column as the table has it, whatever range or link the rules give it."""
        if name not in self._domains:
            self._domains[name] = self.explainer.full_domain(name)
        return self._domains[name]

    def case(self, row: int, edits: Edits = ()) -> dict[str, Any]:
        """Return a row to hand to the explainer: its `values`, and any that only rules read."""
        return _whole(self.explainer, row, edits)

    def row_name(self, row: int, edits: Edits = ()) -> str:
        """Call a row by its id, or by its number if it has none."""
        ids, edited = self.source.ids, "edited " * bool(edits)
        if ids is not None and pd.isna(ids.iloc[row]) is True:
            return f"{edited}row {row}"
        return edited + f"{self.source.row_noun} {row if ids is None else ids.iloc[row]}".lstrip()

    def predict(self, rows: "pd.Index[Any]") -> "pd.Series[Any]":
        """Return the model's labels for these rows alone."""
        return self.explainer.predictions(rows)

    @property
    def links(self) -> dict[str, list[str]]:
        """Each linked column of the model's, with the columns whose change sets it off."""
        return self.explainer.links

    @property
    def takes_threshold(self) -> bool:
        """Whether the model has two classes and gives their probabilities."""
        return self.explainer.has_probabilities and len(self.explainer.classes) == 2

    @property
    def cut_off(self) -> float | None:
        """The threshold in force: the one that was set, or the model's own where it is known."""
        return self.explainer.cut_off

    @cached_property
    def outcomes(self) -> "pd.Series[Any] | None":
        """The recorded outcomes as the model spells them; None if some are not its classes."""
        if (recorded := self.source.recorded) is None:
            return None
        classes = self.explainer.classes
        alike = {fold(label): label for label in classes}
        spelled = {}
        for value in recorded.dropna().unique():
            if value not in classes and fold(value) not in alike:
                return None
            spelled[value] = (
                classes[classes.index(value)] if value in classes else alike[fold(value)]
            )
        return recorded.astype(object).map(spelled)

    @cached_property
    def confusion(self) -> pd.DataFrame | None:
        """Count recorded classes (down) against the model's, on the held-out rows if known."""
        if self.outcomes is None:
            return None
        held_out = self.source.held_out
        actual = (self.outcomes if held_out is None else self.outcomes.loc[held_out]).dropna()
        if actual.empty:
            return None
        spread = np.linspace(0, len(actual) - 1, min(len(actual), SCORED_ROWS))
        actual = actual.iloc[spread.round().astype(np.int64)]
        try:
            predicted = self.predict(actual.index)
        except RatherThanError:
            return None  # the row that the model refuses says why when it is opened
        classes = self.explainer.classes
        pairs = pd.Series(list(zip(actual.tolist(), predicted.tolist(), strict=True)))
        counts = dict(pairs.value_counts().items())
        cells = [[counts.get((down, across), 0) for across in classes] for down in classes]
        return pd.DataFrame(cells, index=classes, columns=classes)

    @property
    def accuracy(self) -> float | None:
        """The share of `confusion` that is right."""
        if self.confusion is None:
            return None
        counts = self.confusion.to_numpy()
        return float(np.trace(counts) / counts.sum())

    @cached_property
    def finder(self) -> RowFinder:
        """Finds rows by their ids and the model's columns."""
        explainer = self.explainer
        return RowFinder(explainer.inputs, explainer.predictions, self.outcomes, self.source.ids)


def _kept(search: Callable[..., T]) -> Callable[..., T]:
    """Remember recent answers, but none that was abandoned, since visitors share them."""

    def whole(*question: Hashable) -> T:
        answer = search(*question)
        check_cancelled()
        return answer

    return lru_cache(KEPT_ANSWERS)(whole)


def _values(explainer: Explainer, row: int, edits: Edits) -> dict[str, Any]:
    values = explainer.row_values(row)
    return {name: values[name] for name in explainer.columns} | dict(edits)


def _whole(explainer: Explainer, row: int, edits: Edits) -> dict[str, Any]:
    """Return a row with the columns that only the rules read, too."""
    return explainer.row_values(row) | dict(edits)


def _answer(explainer: Explainer, row: int, edits: Edits, foil: Any, budget: float) -> Answer:
    return explainer.why(_whole(explainer, row, edits), rather_than=foil, budget=budget)


def _nearest(explainer: Explainer, row: int, edits: Edits, outcome: Any) -> tuple[Neighbour, ...]:
    return explainer.nearest(_whole(explainer, row, edits), outcome, SUGGESTIONS)


def _comparison(
    second: Explainer, first: Explainer, rows: tuple[tuple[int, Edits], ...], budget: float
) -> Comparison | ModelComparison:
    this, other = (_whole(each, *row) for each, row in zip((first, second), rows, strict=True))
    if second is first:
        return first.compare(this, other, budget=budget)
    return first.compare(this, other, other=second, budget=budget)


def _disagreements(second: Explainer, first: Explainer) -> pd.DataFrame:
    return first.disagreements(second)
