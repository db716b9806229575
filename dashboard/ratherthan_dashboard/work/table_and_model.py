"""A table and a model, ready for questions. An example and a visitor's own files look alike."""

import copy
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from ratherthan import (
    Answer,
    Band,
    Comparison,
    Explainer,
    LoadedModel,
    ModelComparison,
    Neighbour,
    RatherThanError,
    Rule,
    Rules,
    Suggestions,
    Verdict,
    at_least,
)
from ratherthan.audit import as_labels
from ratherthan.rules import Trial
from ratherthan.tables import Column
from ratherthan_dashboard.work.data.choices import model_title
from ratherthan_dashboard.work.new_rows import NewRows
from ratherthan_dashboard.work.question import Edits, PageQuestion, Threshold, follow
from ratherthan_dashboard.work.recent import Recent
from ratherthan_dashboard.work.row_finder import RowFinder

# Accuracy is measured on at most this many rows, evenly spread.
SCORED_ROWS = 20_000
KEPT_ANSWERS = 32
KEPT_VERDICTS = 512
SUGGESTIONS = 4
# The row that opens first is sought among this many.
OPENING_ROWS = 200

EditedRow = tuple[int, Edits]


@dataclass
class TitledModel:
    """A loaded model, with the titles and notes of a `Basis`."""

    explainer: LoadedModel
    table: str = "Unnamed table"
    model: str = ""
    notes: Mapping[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.model = self.model or model_title(self.explainer.arguments["model"])

    @property
    def is_illustrated(self) -> bool:
        """Whether the causal graph is only an example's illustration."""
        return False


@dataclass
class Basis(TitledModel):
    """An explainer, with what to call its table and model in a report.

    Parameters
    ----------
    explainer
        The explainer whose answers are reported.
    table, model
        Their titles. A model without one is called by its function or its class.
    notes
        `{heading: words}`, to close the report.

    Examples
    --------
    >>> from ratherthan_datasets import EXAMPLES
    >>> tennis = EXAMPLES["tennis"]
    >>> Basis(tennis.explainer(tennis.train()), table="Play tennis").table
    'Play tennis'
    """

    explainer: Explainer

    @staticmethod
    def of(given: "Explainer | Basis") -> "Basis":
        """Return a basis as it is, or one for an explainer."""
        return given if isinstance(given, Basis) else Basis(given)

    def against(self, line: Band | None) -> "Basis":
        """Return the basis of an answer that was asked at this line, if at any."""
        if line is None or line in self.explainer.classes:
            return self
        return Basis(self.explainer.against(line), self.table, self.model, self.notes)


@dataclass(kw_only=True, eq=False, repr=False)
class TableAndModel(Basis):
    """A table with its model, at one threshold and under one set of rules.

    Rows are numbered from 0. It keeps its own recent answers, so none outlives its rules.
    """

    recorded: "pd.Series[Any] | None" = None  # the table's own outcomes
    held_out: "pd.Index[Any] | None" = None  # None if it is unknown what the model learnt from
    ids: "pd.Series[Any] | None" = None
    row_noun: str = "row"  # the word before a row's id or number
    is_uploaded: bool = False
    illustration: tuple[tuple[str, str], ...] = ()  # an example's own arrows
    added: NewRows | None = None  # `recorded` and `ids` cover these too
    line: Band | None = None  # the visitor's own

    def __post_init__(self) -> None:
        self._domains: dict[str, Column] = {}
        self._draw_line()
        self.forget_answers()

    def _draw_line(self) -> None:
        """Every page needs labels, so where nobody has drawn a line, one halves the rows."""
        explainer = self.explainer.against(self.line)
        if explainer.gives_scores and explainer.line is None:
            explainer = explainer.against(at_least(explainer.middle_score))
        self.explainer = explainer

    def forget_answers(self) -> None:
        """Start with no answers kept."""
        self._answers = Recent[Answer](KEPT_ANSWERS)
        self._neighbours = Recent[tuple[Neighbour, ...]](KEPT_ANSWERS)
        self._comparisons = Recent[Comparison | ModelComparison](KEPT_ANSWERS)
        self._verdicts = Recent[Verdict](KEPT_VERDICTS)
        self._trials = Recent[Trial](KEPT_VERDICTS)
        self._disagreements = Recent[pd.DataFrame](1)
        self._breaches = Recent[Mapping[Rule, "pd.Index[Any]"]](1)
        self._without_graph = Recent[TableAndModel](1)

    @property
    def rules(self) -> Rules:
        """The rules in force."""
        return self.explainer.rules

    @property
    def is_illustrated(self) -> bool:
        return bool(self.illustration) and {*self.illustration} == {*self.rules.arrows}

    @property
    def threshold(self) -> Threshold:
        """The threshold or the line that was set, or None for the model's own."""
        threshold: Threshold = self.line or self.explainer.arguments["threshold"]
        return threshold

    def under(self, rules: Rules) -> "TableAndModel":
        """Return this table and model under other rules, sharing what those leave as it is.

        Raises
        ------
        RatherThanError
            If the rules do not fit the table.
        """
        other = copy.copy(self)
        other.explainer = self.explainer.with_rules(rules)
        other._draw_line()
        if other.explainer.line != self.explainer.line:
            for cached in ("outcomes", "confusion", "finder"):
                vars(other).pop(cached, None)
        if rules.special != self.rules.special:
            other._domains = {}
        if other.explainer.unread != self.explainer.unread:
            for cached in ("inputs", "finder"):
                vars(other).pop(cached, None)
        other.forget_answers()
        return other

    def without_graph(self) -> "TableAndModel":
        """Return this table and model with columns that change alone."""
        if not self.rules.causes:
            return self
        return self._without_graph.get((), lambda: self.under(self.rules.with_arrows(())))

    def at(self, threshold: Threshold) -> "TableAndModel":
        """Return this table and model at another threshold or line."""
        if isinstance(threshold, Band) or (threshold is None and self.line):
            return replace(self, line=threshold)
        arguments: dict[str, Any] = self.explainer.arguments | {
            "threshold": threshold,
            "line": None,
        }
        return replace(self, explainer=Explainer(**arguments), line=None)

    def answer(self, row: int, edits: Edits, foil: Any, budget: float) -> Answer:
        """Return what `why` says of an edited row."""
        return self._answers.get(
            (row, edits, foil, budget),
            lambda: self.explainer.why(self.whole_row(row, edits), rather_than=foil, budget=budget),
        )

    def nearest(self, row: int, edits: Edits, outcome: Any) -> tuple[Neighbour, ...]:
        """Return the real rows nearest to an edited one that have `outcome`, or any other."""
        return self._neighbours.get(
            (row, edits, outcome),
            lambda: self.explainer.nearest(self.whole_row(row, edits), outcome, SUGGESTIONS),
        )

    def compared_with(
        self, first: "TableAndModel", first_row: EditedRow, own_row: EditedRow, budget: float
    ) -> Comparison | ModelComparison:
        """Compare a row of `first`, which may be this very model, with one of this model's.

        The second side keeps the result, as it may be one visitor's when the first is shared.
        """

        def compare() -> Comparison | ModelComparison:
            this, other = first.whole_row(*first_row), self.whole_row(*own_row)
            if first.explainer is self.explainer:
                return first.explainer.compare(this, other, budget=budget)
            return first.explainer.compare(this, other, other=self.explainer, budget=budget)

        return self._comparisons.get((first.explainer, first_row, own_row, budget), compare)

    def disagreements_with(self, first: "TableAndModel") -> pd.DataFrame:
        """Return both labels of each row on which `first` and this model disagree."""
        explainer = first.explainer
        return self._disagreements.get(explainer, lambda: explainer.disagreements(self.explainer))

    def breaches(self) -> Mapping[Rule, "pd.Index[Any]"]:
        """Return the real rows that break each rule."""
        return self._breaches.get((), self.explainer.breaches)

    def __len__(self) -> int:
        return len(self.explainer.inputs) + len(self.new_rows)

    @property
    def may_be_costly(self) -> bool:
        """Whether the model is opaque, and so may be remote or charge for each row."""
        return self.explainer.method.name == "opaque"

    @property
    def new_rows(self) -> range:
        """The numbers of the rows that are not in the explainer's table. They follow its own."""
        return self.added.numbers if self.added else range(0)

    @cached_property
    def opening_row(self) -> int:
        """The first new row, or else the first with an outcome that people do not want.

        Until the rules say which they want, the suggested one is taken.
        """
        if self.added or self.may_be_costly:
            return self.new_rows.start
        if (wanted := self.explainer.outcomes.favourable) is None:
            wanted = self.suggested_rules().rules.favourable
        try:
            labels = self.predictions(self.inputs.index[:OPENING_ROWS])
        except RatherThanError:
            return 0  # the row that the model refuses says why when it is opened
        return next((row for row, label in enumerate(labels) if label != wanted), 0)

    def suggested_rules(self) -> Suggestions:
        """Suggest rules beyond those in force."""
        return self.explainer.suggest_rules(None if self.recorded is None else self.recorded.name)

    @cached_property
    def inputs(self) -> pd.DataFrame:
        """The model's columns, for every row that can be asked about."""
        known = self.explainer.inputs
        return pd.concat([known, self.added.inputs]) if self.added else known

    def predictions(self, rows: "pd.Index[Any] | None" = None) -> "pd.Series[Any]":
        """Return the model's label for some of those rows, or all."""
        if self.added is None:
            return self.explainer.predictions(rows)
        rows = self.inputs.index if rows is None else rows
        # Apart, as joining them may have changed the types that the model needs.
        parts = (
            part.loc[part.index.intersection(rows)]
            for part in (self.explainer.inputs, self.added.inputs)
        )
        labels = [self.explainer.predictions(part) for part in parts if len(part)]
        return pd.concat(labels).loc[rows] if labels else pd.Series(index=rows, dtype=object)

    def sizes(self) -> dict[int, int]:
        """Estimate the bytes of the table and any new rows, by their identity."""
        frames = [self.explainer.arguments["data"], *([self.added.data] if self.added else [])]
        return {id(frame): int(frame.memory_usage().sum()) for frame in frames}

    def with_new_rows(self, added: NewRows) -> "TableAndModel":
        """Return this table and model with rows whose outcomes are not known yet."""
        known = self.explainer.inputs.index
        every = known.append(added.data.index)
        ids = known.to_series(name=None) if self.ids is None else self.ids
        named = pd.concat([ids.astype(object), added.names()])
        return replace(
            self,
            added=added,
            ids=named.rename(ids.name or added.file.id_column),
            recorded=None if self.recorded is None else self.recorded.astype(object).reindex(every),
            held_out=None if self.held_out is None else self.held_out.append(added.data.index),
        )

    def follow(self, link: Mapping[str, str], start: PageQuestion) -> PageQuestion:
        """Read the row, foil and edits of a link to this table and model, or refuse them."""
        return follow(link, start, self.explainer, self.whole_row)

    def values(self, row: int, edits: Edits = ()) -> dict[str, Any]:
        """Return the values that the model sees, by column name."""
        values = self.whole_row(row)
        return {name: values[name] for name in self.explainer.columns} | dict(edits)

    def verdict(self, row: int, edits: Edits) -> Verdict:
        """Return what the model says of an edited row."""
        return self._verdicts.get(
            (row, edits), lambda: self.explainer.verdict(self.values(row, edits))
        )

    def verdict_in(self, answer: Answer, row: int, edits: Edits) -> Verdict:
        """Return the `verdict` on an answer's row, and have the one after its best contrast ready.

        One call of the model gives both, as the answer has checked their labels already.
        """

        def score_both() -> Verdict:
            labels, changes = {edits: answer.label}, [dict[str, Any]()]
            if answer.contrasts and not self.rules.links:
                best = answer.contrasts[answer.best]
                labels[self.edits(row, edits, best.instead)] = best.label
                changes.append(best.applied)
            verdicts = self.explainer.verdicts(self.values(row, edits), changes, [*labels.values()])
            for edited, verdict in zip(labels, verdicts, strict=True):
                self._verdicts.put((row, edited), verdict)
            return verdicts[0]

        return self._verdicts.get((row, edits), score_both)

    def edits(self, row: int, edits: Edits, changes: Mapping[str, Any]) -> Edits:
        """Return how an edited row, after `changes` and what follows, differs from the table's."""
        if changes and self.has_followers:
            direct = {name: new for name, new in changes.items() if name not in self.rules.links}
            changes = direct | self.trial(row, edits, direct).follows
        own, changed = self.values(row), {**dict(edits), **changes}.items()
        return tuple(sorted((name, new) for name, new in changed if own.get(name, new) != new))

    @property
    def has_followers(self) -> bool:
        """Whether any column follows others, by a link or an arrow."""
        return bool(self.rules.links or self.rules.causes)

    def trial(self, row: int, edits: Edits, changes: Mapping[str, Any]) -> Trial:
        """Say what follows from changing an edited row, and which rules that breaks."""
        return self._trials.get(
            (row, edits, frozenset(changes.items())),
            lambda: self.explainer.try_change(self.whole_row(row, edits), changes),
        )

    def domain(self, name: str) -> Column:
        """Return a column as the table has it, whatever range or link the rules give it."""
        if name not in self._domains:
            self._domains[name] = self.explainer.full_domain(name)
        return self._domains[name]

    def whole_row(self, row: int, edits: Edits = ()) -> dict[str, Any]:
        """Return a row to hand to the explainer: its `values`, and any that only rules read."""
        given = self.added.cells(row) if self.added and row in self.new_rows else row
        return self.explainer.row_values(given) | dict(edits)

    def row_name(self, row: int, edits: Edits = ()) -> str:
        """Call a row by its id, or by its number if it has none."""
        ids, edited = self.ids, "edited " if edits else ""
        if self.added and row in self.new_rows:
            return edited + self.added.name(row)
        if ids is not None and pd.isna(ids.iloc[row]) is True:
            return f"{edited}row {row}"
        return edited + f"{self.row_noun} {row if ids is None else ids.iloc[row]}".lstrip()

    @property
    def takes_threshold(self) -> bool:
        """Whether the model has two classes and gives their probabilities."""
        return self.explainer.has_probabilities and len(self.explainer.classes) == 2

    @cached_property
    def outcomes(self) -> "pd.Series[Any] | None":
        """The recorded outcomes as the model spells them; None if some are not its classes."""
        if (recorded := self.recorded) is None:
            return None
        try:
            labels = as_labels(self.explainer, recorded)
        except RatherThanError:
            return None
        return pd.Series(labels, recorded.index, object, recorded.name)

    @cached_property
    def confusion(self) -> pd.DataFrame | None:
        """Count recorded classes (down) against the model's, on the held-out rows if known."""
        if self.outcomes is None or (actual := self._scored(self.outcomes)).empty:
            return None
        try:
            predicted = self.explainer.predictions(actual.index)
        except RatherThanError:
            return None  # the row that the model refuses says why when it is opened
        classes = self.explainer.classes
        pairs = pd.Series(list(zip(actual.tolist(), predicted.tolist(), strict=True)))
        counts = dict(pairs.value_counts().items())
        cells = [[counts.get((down, across), 0) for across in classes] for down in classes]
        return pd.DataFrame(cells, index=classes, columns=classes)

    def _scored(self, recorded: "pd.Series[Any]") -> "pd.Series[Any]":
        """Keep the recorded outcomes on which the model is judged."""
        known = (recorded if self.held_out is None else recorded.loc[self.held_out]).dropna()
        spread = np.linspace(0, len(known) - 1, min(len(known), SCORED_ROWS))
        return known.iloc[spread.round().astype(np.int64)]

    @cached_property
    def error(self) -> float | None:
        """How far a model's scores lie from the recorded ones on average, in the same rows."""
        if not self.explainer.gives_scores or self.recorded is None or self.confusion is None:
            return None
        actual = pd.to_numeric(self._scored(self.recorded), errors="coerce")
        error = (self.explainer.predicted_scores(actual.index) - actual).abs().mean()
        return None if pd.isna(error) else float(error)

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
        return RowFinder(self.inputs, self.predictions, self.outcomes, self.ids)
