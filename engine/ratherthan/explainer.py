"""The entry point: a model and its table, ready for questions."""

import math
import time
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property, partial
from typing import Any, TypeVar, overload

import numpy as np
import pandas as pd

from ratherthan.arguments import count_of, seconds_of
from ratherthan.audit.row_results import Solver
from ratherthan.audit.run import AuditRun
from ratherthan.errors import DataError, ModelError, QuestionError
from ratherthan.models.classifier import Classifier
from ratherthan.questions.advice.result import Advice
from ratherthan.questions.compare.deciding_rule import deciding_rule
from ratherthan.questions.compare.models import compare_models, disagreements
from ratherthan.questions.compare.models_result import DecidingRule, ModelComparison
from ratherthan.questions.compare.nearest import nearest_rows
from ratherthan.questions.compare.rows import compare_rows, verdicts_on
from ratherthan.questions.compare.rows_result import Comparison, Neighbour
from ratherthan.questions.groups.result import GroupScores
from ratherthan.questions.prepare import checked, prepare, under
from ratherthan.questions.program.program import Program
from ratherthan.questions.query.context import QueryContext
from ratherthan.questions.query.contingencies import contingencies
from ratherthan.questions.query.listing import Ask, Listing
from ratherthan.questions.query.result import Among, Contingencies, Finding, Mode, Twins
from ratherthan.questions.query.some_or_every import query
from ratherthan.questions.query.twins import twins
from ratherthan.questions.recheck import DisagreementError
from ratherthan.questions.shap.result import BesideShap
from ratherthan.questions.shap.values import beside_shap, require_shap
from ratherthan.questions.why.answer import Answer, Verdict
from ratherthan.questions.why.describe import Describer
from ratherthan.questions.why.explain import Subject, explain
from ratherthan.questions.why.relax import with_relaxations
from ratherthan.rules import Rule, Rules
from ratherthan.rules.breaches import breaches
from ratherthan.rules.effect import check_effect, idle_rules
from ratherthan.rules.trial import Trial, try_change
from ratherthan.search.choose import after_disagreement
from ratherthan.search.interface import Target
from ratherthan.tables.columns import KEEP, Column, plain
from ratherthan.tables.frames import as_frame, as_values
from ratherthan.tables.grouping import group_dummies
from ratherthan.tables.table import Row, RowLike, column_of

T = TypeVar("T")


class Explainer:
    """Answers "why P rather than Q?" about one classifier on one table.

    Parameters
    ----------
    model
        Anything with `predict`, or a function from a DataFrame to labels.
    data
        A pandas or polars DataFrame, or a NumPy array. It gives each column its domain and
        weights. Columns that the model does not name never reach it.
    rules
        What may change and how, which every search obeys; and readable labels for the columns.
    threshold
        The cut-off on the second class's probability, for a two-class model.
    features
        The columns, in order, for a model that names none. The default is every column.
    weights
        `{column: {value: weight}}`, in place of the data's shares in Counter and Resp.
    one_hot
        `{name: [0/1 columns]}` that stand for one category each, and change as one. By default
        they are found from their names and values; `{}` groups none.
    shared_rules
        Whether the rules serve several models. Otherwise a rule on a column that this model does
        not read is refused, as it has no effect.

    Raises
    ------
    RatherThanError
        If the model and the table do not fit together.
    """

    def __init__(
        self,
        model: Any,
        data: Any,
        rules: Rules | None = None,
        threshold: float | None = None,
        features: Sequence[Hashable] | None = None,
        weights: Mapping[Any, Mapping[Any, float]] | None = None,
        *,
        one_hot: Mapping[str, Sequence[Hashable]] | None = None,
        shared_rules: bool = False,
    ) -> None:
        given = as_frame(data, getattr(model, "feature_names_in_", features))
        sparse = {key: t for key, t in given.dtypes.items() if isinstance(t, pd.SparseDtype)}
        data = given.copy(deep=False)
        for key in sparse:
            data[key] = data[key].sparse.to_dense()
        if not len(data):
            raise DataError("The table has no rows.")
        classifier = Classifier(
            model,
            list(data.columns),
            features,
            threshold,
            data=data,
            sparse=sparse,
            tries_polars=True,
        )
        inputs = data[classifier.keys].copy()
        self._grouping = group_dummies(inputs, one_hot)
        if self._grouping:
            classifier = classifier.regroup(self._grouping)
            inputs = self._grouping.collapse(inputs)
        self.classifier = classifier
        self._given = {
            "model": model,
            "data": given.copy(deep=False),
            "threshold": threshold,
            "features": features,
            "weights": weights,
            "one_hot": one_hot,
            "shared_rules": shared_rules,
        }
        others = data.loc[:, ~data.columns.isin(inputs.columns)]
        rules = checked(rules, list(data.columns), self.one_hot)
        self._adopt(prepare(classifier, inputs, others, weights or {}, rules))
        check_effect(self.rulebook, shared=shared_rules)
        self._accepted_blanks: set[tuple[int, bool]] = set()

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickle the arguments alone. The compiled model is built, and checked, on arrival."""
        return partial(type(self), **self.arguments), ()

    @property
    def one_hot(self) -> dict[str, list[Hashable]]:
        """The groups of 0/1 columns that change as one."""
        groups = self._grouping.groups if self._grouping else []
        return {group.name: list(group.levels) for group in groups}

    @property
    def links(self) -> dict[str, list[str]]:
        """Each linked column of the model's, with the columns whose change sets it off."""
        columns, links = self.table.columns, self.rulebook.links
        return {
            link.name: [columns[source].name for source in sorted(link.sources)]
            for link in links
            if link.column is not None
        }

    @property
    def cut_off(self) -> float | None:
        """The threshold in force: the one that was set, or the model's own where it is known."""
        return self.classifier.cut_off

    @property
    def arguments(self) -> dict[str, Any]:
        """The keywords that make an explainer like this one."""
        return {**self._given, "rules": self.rules}

    def with_rules(self, rules: Rules | None) -> "Explainer":
        """Return an explainer of the same model and table under other rules."""
        reader = self.rulebook.reader
        rules = checked(rules, [*reader.others.columns, *reader.index], self.one_hot)
        other = self._with(under(self.subject, rules))
        check_effect(other.rulebook, shared=bool(self._given["shared_rules"]))
        return other

    def in_brief(self) -> "Explainer":
        """Return a copy for audits, which show no larger contrasts, `unlike` or `relax`."""
        return self._with(replace(self.subject, describer=Describer(self.rulebook, is_brief=True)))

    def idle_rules(self) -> list[str]:
        """Say which shared rules have no effect on this model, a sentence for each."""
        return list(idle_rules(self.rulebook))

    def breaches(self) -> dict[Rule, "pd.Index[Any]"]:
        """Return the rows of the table that break each forbidden condition, range and link."""
        return breaches(self.rulebook)

    def why(
        self, row: RowLike, rather_than: Any = None, max_changes: int = 3, budget: float = 10.0
    ) -> Answer:
        """List every minimal contrast of up to `max_changes` columns, and score every column.

        When there is none, the search deepens until it finds the smallest. `rather_than` is a
        label as the model gives it, or None for any other. After `budget` seconds the call
        returns what it has, marked as not exact.
        """
        return self._explain(row, rather_than, _depth(max_changes), budget)

    def smallest_change(
        self, row: RowLike, rather_than: Any = None, budget: float = 10.0
    ) -> Answer:
        """Find one contrast that changes the fewest columns."""
        return self._explain(row, rather_than, None, budget)

    def advise(
        self,
        row: RowLike,
        rather_than: Any = None,
        budget: float = 10.0,
        *,
        plans: int = 3,
        margin: float = 0.0,
    ) -> Advice:
        """Find up to `plans` different ways to the foil, of the least effort times cost.

        The first is the cheapest of any number of columns, and none touches a protected one.
        Each passes the cut-off by `margin`, a probability such as 0.05.
        """
        # Imported here, as it brings in the kernels of both compiled searches.
        from ratherthan.questions.advice.advise import advise

        budget, foil, case = seconds_of(budget), self._foil(rather_than), self.read_row(row)
        return self._ask(lambda subject: advise(subject, case, foil, plans, margin, budget))

    def group_scores(
        self, row: RowLike, rather_than: Any = None, max_changes: int = 3, budget: float = 10.0
    ) -> GroupScores:
        """Score each of the rules' groups as one cause. It counts as one of `max_changes`."""
        from ratherthan.questions.groups.score import score_groups

        asked = self.read_row(row), self._foil(rather_than), _depth(max_changes), seconds_of(budget)
        return self._ask(lambda subject: score_groups(subject, *asked))

    def beside_shap(
        self, row: RowLike, rather_than: Any = None, max_changes: int = 3, budget: float = 10.0
    ) -> BesideShap:
        """Set SHAP values beside `why`'s scores, and name the disagreements. Needs the extra."""
        require_shap()
        answer = self.why(row, rather_than, max_changes, budget)
        return beside_shap(self.subject, self.read_row(row), answer)

    @overload
    def compare(
        self, row: RowLike, other_row: RowLike, other: None = None, budget: float = 10.0
    ) -> Comparison: ...

    @overload
    def compare(
        self, row: RowLike, other_row: RowLike = None, *, other: "Explainer", budget: float = 10.0
    ) -> ModelComparison: ...

    def compare(
        self,
        row: RowLike,
        other_row: RowLike = None,
        other: "Explainer | None" = None,
        budget: float = 10.0,
    ) -> Comparison | ModelComparison:
        """Say why two rows get their labels, or why this model and `other`'s give theirs.

        `other` is asked about `other_row`, or else about `row`, which it finds in its own table.
        """
        ends_at = _ends_at(budget)
        if other is not None:
            rows = row, row if other_row is None else other_row
            return compare_models((self, _second(other)), rows, ends_at)
        if other_row is None:
            raise QuestionError("Give a second row as other_row, or a second model as other.")
        cases = self.read_row(row), self.read_row(other_row)
        return self._ask(lambda subject: compare_rows(subject, self.labels, cases, ends_at))

    def nearest(self, row: RowLike, outcome: Any = None, count: int = 5) -> tuple[Neighbour, ...]:
        """List the table's nearest rows that get `outcome`, or with None any other label."""
        count = count_of("count", count)
        case, outcome = self.read_row(row), self._foil(outcome)
        target = Target(self.searcher.label(case), True) if outcome is None else Target(outcome)
        return nearest_rows(self.subject, case, target, count)

    def deciding_rule(self, row: RowLike, budget: float = 1.0) -> DecidingRule:
        """Find a minimal set of the row's values that forces its label, whatever the others."""
        ends_at, case = _ends_at(budget), self.read_row(row)
        return self._ask(lambda subject: deciding_rule(subject, self.labels, case, ends_at))

    def disagreements(self, other: "Explainer") -> pd.DataFrame:
        """Return both labels, as `fact` and `surrogate`, of the rows on which the models differ."""
        return disagreements(self, _second(other))

    def query(
        self,
        row: RowLike,
        condition: str,
        mode: Mode = "some",
        among: Among = "all",
        rather_than: Any = None,
        budget: float = 10.0,
        *,
        fixed: Sequence[str] = (),
    ) -> Finding:
        """Say whether `some` counterfactual meets a condition, or `every` one does.

        `among` counts all of them, the minimal ones or the minimum ones. In `condition` a name is
        a column's new value; `n_changes`, `changed(name)` and `actual(name)` are known too.
        `fixed` columns are held for this question, as if by a rule.
        """
        ends_at, ask = _ends_at(budget), self._inquire(row, rather_than, among, fixed)
        return ask(lambda inquiry: query(inquiry, condition, mode, ends_at))

    def counterfactuals(
        self,
        row: RowLike,
        condition: str | None = None,
        among: Among = "all",
        rather_than: Any = None,
        budget: float = 10.0,
        *,
        fixed: Sequence[str] = (),
        one_per_set: bool = False,
    ) -> Listing:
        """List counterfactuals lazily: all, or just one for each set of changed columns."""
        ask = self._inquire(row, rather_than, among, fixed)
        return Listing(ask, condition, one_per_set, seconds_of(budget))

    def twins(
        self,
        row: RowLike,
        column: str,
        among: Among = "all",
        rather_than: Any = None,
        budget: float = 10.0,
        *,
        fixed: Sequence[str] = (),
    ) -> Twins:
        """Say whether two counterfactuals differ in this column alone."""
        ends_at, ask = _ends_at(budget), self._inquire(row, rather_than, among, fixed)
        return ask(lambda inquiry: twins(inquiry, column, ends_at))

    def contingencies(
        self,
        row: RowLike,
        column: str,
        rather_than: Any = None,
        max_changes: int = 3,
        budget: float = 10.0,
        *,
        fixed: Sequence[str] = (),
    ) -> Contingencies:
        """List a column's minimum and minimal contingency sets. `max_changes` counts it too."""
        ends_at, ask = _ends_at(budget), self._inquire(row, rather_than, "all", fixed)
        return ask(lambda inquiry: contingencies(inquiry, column, _depth(max_changes), ends_at))

    def program(self, row: RowLike, rather_than: Any = None) -> Program:
        """Write the question, the rules and the model as an answer-set program for clingo."""
        # Imported here, as it brings in the kernels of both compiled searches.
        from ratherthan.questions.program.write import write_program

        return self._inquire(row, rather_than, "all", ())(write_program)

    def audit(
        self,
        rows: Iterable[Hashable] | None = None,
        rather_than: Any = None,
        max_changes: int = 3,
        budget: float = 10.0,
        n_jobs: int = -1,
        *,
        advice: bool = True,
        scheduler: str | None = None,
    ) -> pd.DataFrame:
        """Ask `why` of every row, or of these index labels, and return one line a row.

        `budget` is for each row. A row that fails has the status "error", and stops no other.
        `n_jobs` counts cores, -1 for all; `scheduler` is the address of a Dask cluster to use.
        Where the rules protect a column, `advice` adds the cost of each row's cheapest advice.
        """
        run = self.start_audit(rows, rather_than, max_changes, budget, advice=advice)
        for _ in run.steps(n_jobs, scheduler):
            pass
        return run.frame()

    def start_audit(
        self,
        rows: Iterable[Hashable] | None = None,
        rather_than: Any = None,
        max_changes: int = 3,
        budget: float = 10.0,
        *,
        advice: bool = True,
    ) -> AuditRun:
        """Prepare an `audit` that reports its progress, and can be read or stopped part-way."""
        question = self._foil(rather_than), _depth(max_changes), seconds_of(budget)
        return AuditRun(Solver(self, *question, advice), rows)

    def values(self, row: RowLike) -> dict[str, Any]:
        """Return the values of a row that the model reads, by column."""
        names = [column.name for column in self.table.columns]
        return dict(zip(names, self.read_row(row).values, strict=True))

    def verdict(self, row: RowLike) -> Verdict:
        """Return the model's own label for a row, and its probabilities if it has any."""
        frame = self.table.frame(self.table.unchanged(), self.read_row(row))
        return verdicts_on(self.classifier, frame)[0]

    def verdicts(
        self, row: RowLike, changes: Sequence[Mapping[str, Any]], labels: Sequence[Any]
    ) -> list[Verdict]:
        """Return the verdicts on versions of a row whose `labels` an answer has already checked."""
        points = self.table.unchanged(len(changes))
        for point, change in zip(points, changes, strict=True):
            for name, value in change.items():
                point[self.rulebook.reader.index[name]] = self.columns[name].position(value)
        return verdicts_on(self.classifier, self.table.frame(points, self.read_row(row)), labels)

    def predictions(self, rows: "pd.Index[Any] | None" = None) -> "pd.Series[Any]":
        """Return the model's label for every row of the table, or for these index labels."""
        inputs = self.inputs if rows is None else self.inputs.loc[rows]
        return pd.Series(self.classifier.labels(inputs), index=inputs.index)

    @property
    def inputs(self) -> pd.DataFrame:
        """The table's columns that the model reads, with each one-hot group as one."""
        return self.table.data

    @property
    def columns(self) -> dict[str, Column]:
        """The domain of each column that the model reads, by name, in the model's order."""
        return {column.name: column for column in self.table.columns}

    @property
    def has_probabilities(self) -> bool:
        """Whether the model gives each class a probability."""
        return self.classifier.has_probabilities

    @property
    def lists_classes(self) -> bool:
        """Whether the model says what its labels are. A function does not."""
        return self.classifier.classes is not None

    def full_domain(self, name: str) -> Column:
        """Return a column's domain as the table has it, whatever its range or link."""
        column = self.columns[name]
        if name not in self.rules.ranges and name not in self.rules.links:
            return column
        return column_of(self.inputs[column.key], categorical=not column.is_numeric)

    def holds_text(self, name: str) -> bool:
        """Say whether rules read a column of the table as text, and not as numbers or dates."""
        return self.rulebook.reader.kind(name) == "text"

    def is_ordered(self, name: str) -> bool:
        """Say whether rules may compare a column's values with `<` and `>`."""
        return not self.holds_text(name) or bool(self.rulebook.reader.order(name))

    def row_values(self, row: RowLike) -> dict[str, Any]:
        """Return `values` and those that only the rules read, without asking the model."""
        case, book = self.table.row(row), self.rulebook
        read = {name: book.reader.own(case, name) for name in book.names}
        return read | dict(zip(self.columns, case.values, strict=True))

    def try_change(self, row: Mapping[str, Any], changes: Mapping[str, Any]) -> Trial:
        """Say which linked columns follow a change to a row's values, and which rules it breaks."""
        return try_change(self.rulebook, row, changes)

    def shares_model_with(self, other: "Explainer") -> bool:
        """Say whether two explainers differ in their rules alone, as `with_rules` makes them."""
        return self.classifier is other.classifier

    @cached_property
    def classes(self) -> list[Any]:
        """The model's labels; for a function, those that it gives on a sample of the table."""
        if self.classifier.classes is not None:
            return self.classifier.classes
        labels = self.classifier.labels(self.table.frame(self.table.filled_sample))
        return sorted({plain(label) for label in labels}, key=str)

    def _with(self, subject: Subject) -> "Explainer":
        other = object.__new__(type(self))
        vars(other).update(vars(self))
        other._adopt(subject)
        return other

    def _adopt(self, subject: Subject) -> None:
        self.subject, self.table, self.method = subject, subject.table, subject.method
        self.searcher, self.rulebook = subject.searcher, subject.rulebook
        self.rules, self.labels = self.rulebook.rules, self.rulebook.labels

    def _explain(self, row: RowLike, foil: Any, max_changes: int | None, budget: float) -> Answer:
        ends_at = _ends_at(budget)
        foil, case = self._foil(foil), self.read_row(row)

        def question(subject: Subject) -> Answer:
            answer = explain(subject, case, foil, max_changes=max_changes, ends_at=ends_at)
            return with_relaxations(subject, case, answer, ends_at)

        return self._ask(question)

    def _inquire(self, row: RowLike, foil: Any, among: Among, fixed: Sequence[str]) -> Ask:
        asked = self.read_row(row), self._foil(foil), among, fixed, self._grouping
        return lambda question: self._ask(lambda subject: question(QueryContext(subject, *asked)))

    def _ask(self, question: Callable[[Subject], T]) -> T:
        """Ask again with another search, if the model contradicts its compiled copy."""
        subject = self.subject
        while True:
            try:
                return question(subject)
            except DisagreementError:
                if subject.method.name == "opaque":
                    raise ModelError(
                        "The model gave one row two different labels. It must not be random, "
                        "or depend on the other rows in a batch."
                    ) from None
                asked = subject.plain, subject.method, self.classifier, self.table
                searcher, method = after_disagreement(*asked)
                subject = replace(subject, plain=searcher, method=method)

    def _foil(self, foil: Any) -> Any:
        if not isinstance(foil, Hashable):
            raise QuestionError(f"rather_than takes one label, not {foil!r}.")
        classes = self.classifier.classes
        if foil is None or classes is None:
            return plain(foil)
        if foil not in classes:
            choices = ", ".join(map(repr, classes))
            raise QuestionError(f"The model never gives {foil!r}; choose from {choices}.")
        return classes[classes.index(foil)]

    def read_row(self, row: RowLike) -> Row:
        """Read a row. If the model refuses a blank, infinity or a new category, it does so now."""
        if not isinstance(row, int | str):
            row = as_values(row, list(self._given["data"]), list(self.table.data))
        if self._grouping and isinstance(row, dict):
            row = self._grouping.collapse_row(row)
        case = self.table.row(row)
        unusual = {
            (index, case.values[index] is None)
            for index in np.flatnonzero(case.positions == KEEP).tolist()
            if case.values[index] in (None, math.inf, -math.inf)
            or not self.table.columns[index].is_numeric
        }
        if not unusual <= self._accepted_blanks:
            self.classifier.labels(self.table.frame(self.table.unchanged(), case))
            self._accepted_blanks |= {entry for entry in unusual if entry[1]}
        return case


def _depth(max_changes: Any) -> int:
    return count_of("max_changes", max_changes)


def _ends_at(budget: float) -> float:
    return time.monotonic() + seconds_of(budget)


def _second(other: object) -> Explainer:
    if not isinstance(other, Explainer):
        raise QuestionError(f"The second model must be an Explainer, not a {type(other).__name__}.")
    return other
