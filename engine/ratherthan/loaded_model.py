"""A model, its table and its rules: read, checked and compiled, ready for questions."""

import math
from collections.abc import Callable, Collection, Hashable, Mapping, Sequence, Set
from dataclasses import replace
from functools import cache, cached_property, lru_cache, partial
from typing import Any, Self

import numpy as np
import pandas as pd

from ratherthan import files
from ratherthan.arguments import count_of
from ratherthan.arrays import Floats
from ratherthan.bands import Band, at_least
from ratherthan.errors import DataError, NoLineError, QuestionError
from ratherthan.models.adapters import Adapter
from ratherthan.models.calls import ROWS_A_CALL, Calls
from ratherthan.models.classifier import Classifier
from ratherthan.models.features import Shape
from ratherthan.models.forms import UnreadableError
from ratherthan.models.table_labels import TableLabels, accepts
from ratherthan.models.wrappers import take_apart
from ratherthan.rules import Rule, Rules
from ratherthan.rules.book import RuleBook
from ratherthan.rules.breaches import breaches
from ratherthan.rules.effect import check_effect, idle_rules
from ratherthan.rules.extents import make_room
from ratherthan.rules.graph.equations import Equation
from ratherthan.rules.matching import (
    check_fit_for_scores,
    checked_rules,
    class_outcomes,
    score_outcomes,
)
from ratherthan.rules.reader import Reader
from ratherthan.rules.trial import Trial, intervened, try_change
from ratherthan.search.choose import choose_searcher
from ratherthan.search.constrained.search import searched_columns
from ratherthan.search.interface import Method
from ratherthan.search.opaque.allowance import CappedMethod, check_cap
from ratherthan.search.searcher import Searcher
from ratherthan.suggestions.collect import (
    likely_favourable,
    likely_protected,
    likely_targets,
    suggest,
)
from ratherthan.suggestions.outcomes import Guess
from ratherthan.suggestions.related import RelatedPair, related_pairs
from ratherthan.suggestions.result import Suggestions
from ratherthan.tables.codes import Special
from ratherthan.tables.columns import KEEP, Column, plain
from ratherthan.tables.dates import holds_dates
from ratherthan.tables.frames import as_frame, as_values
from ratherthan.tables.grouping import group_dummies
from ratherthan.tables.numeric import Numbers
from ratherthan.tables.resemblance import Resemblance
from ratherthan.tables.table import Row, RowLike, Table, column_of
from ratherthan.verdict import Verdict, verdicts_on
from ratherthan.wording import value_text

Weights = Mapping[Any, Mapping[Any, float]]

_SHAPING_DOMAINS = ("ranges", "links", "causes", "orders", "special")
KEPT_LINES = 8


class LoadedModel:
    """What every question is asked of. `Explainer` adds the questions, and lists the parameters.

    `searcher` searches the model alone. `searched_columns` are the places of the columns whose
    change can matter under the `rulebook`. `outcomes` words the model's labels. `class_match` says
    how the codes of a model's file were named, unless `classes` were given. `line` is the one
    whose sides are the labels of a model that gives scores, if one is drawn.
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
        classes: Sequence[Any] | None = None,
        rows_a_call: int = ROWS_A_CALL,
        rows_a_question: int | None = None,
        line: Band | None = None,
        opaque: bool = False,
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
            calls=Calls(count_of("rows_a_call", rows_a_call), rows_a_question),
        )
        self.class_match = None
        if classes is None and isinstance(take_apart(model).estimator, Adapter):
            self.class_match = files.match_classes(model, data, features=features)
        if (classes := self.class_match.classes if self.class_match else classes) is not None:
            classifier.name_classes(classes)
        inputs = data[classifier.keys].copy()
        self.grouping = group_dummies(inputs, one_hot)
        if self.grouping:
            classifier = classifier.regroup(self.grouping)
            inputs = self.grouping.collapse(inputs)
        check_cap(rows_a_question, inputs.shape[1])
        self.classifier = classifier
        self._given = {
            "model": model,
            "data": given.copy(deep=False),
            "threshold": threshold,
            "features": features,
            "weights": weights,
            "one_hot": one_hot,
            "shared_rules": shared_rules,
            "classes": classes,
            "rows_a_call": rows_a_call,
            "rows_a_question": rows_a_question,
            "opaque": opaque,
            "line": None if line is None else self._read_line(line),
        }
        self._read, self._others = inputs, data.loc[:, ~data.columns.isin(inputs.columns)]
        self._compile(weights or {}, checked_rules(rules, list(data), self.one_hot))
        self._draw_line()
        check_effect(self.rulebook, shared=shared_rules)
        self._accepted_blanks: set[tuple[int, bool]] = set()

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickle the arguments alone. The compiled model is built, and checked, on arrival."""
        return partial(type(self), **self.arguments), ()

    @property
    def one_hot(self) -> dict[str, list[Hashable]]:
        """The groups of 0/1 columns that change as one."""
        groups = self.grouping.groups if self.grouping else []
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
    def equations(self) -> dict[str, Equation]:
        """The equation of each column that has causes, with causes before their effects."""
        return {effect.name: effect.equation for effect in self.rulebook.effects}

    @property
    def unread(self) -> tuple[str, ...]:
        """The causal graph's columns that the model does not read. They come last in `columns`."""
        return tuple(self.columns)[len(self.classifier.keys) :]

    @property
    def cut_off(self) -> float | None:
        """The threshold in force: the one that was set, or the model's own where it is known."""
        return self.classifier.cut_off

    @property
    def gives_scores(self) -> bool:
        """Whether the model is a regressor, or a function whose numbers are taken as scores."""
        return self.classifier.gives_scores

    @property
    def line(self) -> Band | None:
        """The line that was drawn, or else the one in the rules' `favourable`."""
        stated = Band.read(self.rules.favourable) if self.classifier.takes_line else None
        line: Band | None = self._given["line"] or stated
        return line

    @property
    def usual_scores(self) -> Floats:
        """The scores of up to 1,000 of the table's rows, ascending. A classifier has none."""
        return self.classifier.usual_scores

    @property
    def middle_score(self) -> float:
        """A round number near the median of those."""
        if not len(scores := self.usual_scores):
            return 0.0
        spread = np.ptp(scores) or abs(scores[0]) or 1.0
        return float(round(float(np.median(scores)), 1 - math.floor(math.log10(spread))))

    @property
    def arguments(self) -> dict[str, Any]:
        """The keywords that make an explainer like this one."""
        return {**self._given, "rules": self.rules}

    @property
    def rules(self) -> Rules:
        """The rules in force; empty if none were given."""
        return self.rulebook.rules

    @property
    def labels(self) -> dict[str, str]:
        """The readable label of each column that the model reads, by name."""
        return self.rulebook.labels

    @property
    def special(self) -> Special:
        """The codes that are no quantities, by column. No search proposes or covers them."""
        codes = {column.name: column.codes for column in self.table.columns if column.codes}
        return Special(codes, {name: self.labels[name] for name in codes})

    @property
    def likely_protected(self) -> dict[str, str]:
        """The columns that look like ones the law protects, each with its evidence."""
        return likely_protected(self.rulebook)

    @cached_property
    def likely_favourable(self) -> Guess | None:
        """The label that people want, if the labels' words or the table's target make it plain."""
        if len(self.classes) != 2:
            return None
        return likely_favourable(self.classes, self.outcomes, ()) or likely_favourable(
            self.classes, self.outcomes, likely_targets(self.rulebook, self.table_labels)
        )

    @property
    def method(self) -> Method:
        """Which search runs, and why."""
        method, cap = self.searcher.method, self.classifier.calls.rows_a_question
        if cap is None or not self.searcher.asks_the_model:
            return method
        return CappedMethod(method.name, f"{method.reason}, and it stops at {cap:,} rows", cap)

    def with_rules(self, rules: Rules | None) -> Self:
        """Return the same model and table under other rules.

        Parameters
        ----------
        rules
            They replace those in force. None means no rules.

        Returns
        -------
        Explainer
            It shares the compiled model, unless a range, order, link or code differs.

        Examples
        --------
        >>> from ratherthan import Rules
        >>> explainer.with_rules(Rules(fixed=["income"])).smallest_change(0).contrasts[0].instead
        {'debt': 20}
        """
        reader = self.rulebook.reader
        other = self.under(
            checked_rules(rules, [*reader.others.columns, *reader.index], self.one_hot)
        )
        check_effect(other.rulebook, shared=bool(self._given["shared_rules"]))
        return other

    def against(self, line: Band | None) -> Self:
        """Return a model that gives scores as one whose labels are the two sides of a line.

        Questions that take no foil, such as `compare` and `fairness`, are asked of that.

        Parameters
        ----------
        line
            From `at_least` or `at_most`. None leaves just the line of the rules, if they have one.

        Returns
        -------
        Explainer
            It shares the compiled model.

        Examples
        --------
        >>> from ratherthan import Explainer, at_least
        >>> points = Explainer(lambda rows: 600 + 8 * (rows.income - rows.debt), explainer.inputs)
        >>> points.against(at_least(700)).compare(0, 4).question()
        'Why 640 for A but 720 for B?'
        """
        line = None if line is None else self._read_line(line)
        if line == self._given["line"]:
            return self
        other = self._copy()
        other._given = {**self._given, "line": line}
        other._draw_line()
        return other

    def asked_for(self, rather_than: Any) -> tuple[Self, Any]:
        """Return the model against any line that a foil draws, and that foil as it gives it."""
        is_line = Band.read(rather_than) and self.classifier.takes_line
        is_label = rather_than in (self.classifier.classes or ()) if is_line else False
        model = self
        if not is_label and (is_line or isinstance(rather_than, Band)):
            model = self.against(rather_than)
        model.require_labels("Say what the score should have been, as in rather_than={}.")
        return model, model.read_label(rather_than)

    def require_labels(self, remedy: str = "Draw a line first, as in against({}).") -> None:
        """Refuse a question about labels while the model has only scores."""
        if self.gives_scores and self.line is None:
            example = f"at_least({value_text(self.middle_score)})"
            raise NoLineError(f"This model gives a score, not a label. {remedy.format(example)}")

    def _read_line(self, given: Any) -> Band:
        if (line := Band.read(given)) is None:
            raise QuestionError(f"A line is made by at_least or at_most, and is not {given!r}.")
        if not self.classifier.takes_line:
            raise QuestionError(
                f"{line.capitalize()} needs a model that gives a score, and this one gives labels. "
                "Name one or several of them, or set a threshold on its probability."
            )
        return line

    def idle_rules(self) -> list[str]:
        """Say which shared rules have no effect on this model, a sentence for each."""
        return list(idle_rules(self.rulebook))

    def breaches(self) -> dict[Rule, "pd.Index[Any]"]:
        """Find the rows of the table that break a forbidden condition, a range or a link.

        Returns
        -------
        dict
            The index labels of those rows, by rule.

        Examples
        --------
        >>> from ratherthan import Rules
        >>> strict = explainer.with_rules(Rules(forbid=["debt > 35"]))
        >>> [rows.tolist() for rows in strict.breaches().values()]
        [[2]]
        """
        return breaches(self.rulebook)

    def suggest_rules(self, target: Hashable | None = None) -> Suggestions:
        """Suggest rules from the table's names and values, less what the rules say already.

        Parameters
        ----------
        target
            The name of what the model predicts, which may tell which label is favourable. The
            default is a column of the table that the model does not read, and agrees with.

        Returns
        -------
        Suggestions
            Each has a `title`, its `evidence` and its `rules`. Their `rules` holds them all.

        Examples
        --------
        >>> suggestions = explainer.suggest_rules()
        >>> suggestions[0].evidence
        'People commonly want “approved” rather than “refused”.'
        >>> explainer.with_rules(explainer.rules.merged(suggestions.rules)).outcomes.favourable
        'approved'
        """
        targets = likely_targets(self.rulebook, self.table_labels) if target is None else [target]
        return suggest(self.rulebook, self.classes, self.outcomes, targets)

    def related_pairs(self, count: int = 10) -> tuple[RelatedPair, ...]:
        """List strongly related columns that no arrow or link joins, as candidates for an arrow.

        The table cannot tell which of the two is the cause, or whether either is.

        Parameters
        ----------
        count
            The most pairs to return.

        Returns
        -------
        tuple of RelatedPair
            The strongest first.

        Examples
        --------
        >>> explainer.related_pairs()  # five rows are too few
        ()
        """
        targets = likely_targets(self.rulebook, self.table_labels)
        flags = [flag for flags in self.one_hot.values() for flag in flags]
        return related_pairs(self.rulebook, [*targets, *flags])[: count_of("count", count)]

    def intervened(
        self, rows: pd.DataFrame, changes: Mapping[str, Any], hold: Collection[str] = ()
    ) -> pd.DataFrame:
        """Make the same changes in many rows, with their causes' effects and links following.

        Parameters
        ----------
        rows
            Rows with the table's columns. The rules' limits and conditions are not checked.
        changes
            The new values. A row that has one already is not changed in that column.
        hold
            Columns that keep their actual values rather than follow.

        Returns
        -------
        DataFrame
            The changed rows, with the columns of `inputs`.

        Examples
        --------
        >>> from ratherthan import Rules
        >>> flowing = explainer.with_rules(Rules(causes={"debt": ["income"]}))
        >>> flowing.intervened(explainer.inputs, {"income": 60})["debt"].tolist()
        [31, 10, 40, 26, 13]
        """
        book = self.rulebook
        for name in (*changes, *hold):
            if not book.reader.has(name):
                raise QuestionError(f"{name!r} is not a column of the table.")
        if self.grouping and not set(self.one_hot) <= set(rows):
            others = rows.loc[:, ~rows.columns.isin(self._read.columns)]
            rows = pd.concat([self.grouping.collapse(rows), others], axis=1)
        for name in (*self.columns, *book.names):
            if book.reader.cells(name).name not in rows:
                raise DataError(f"The rows lack {name!r}.")
        return intervened(book, rows, changes, hold)

    def values(self, row: RowLike) -> dict[str, Any]:
        """Read a row as the questions do.

        Parameters
        ----------
        row
            As for `why`.

        Returns
        -------
        dict
            The values that the model reads, by column.

        Examples
        --------
        >>> explainer.values(0)
        {'income': 30, 'debt': 25}
        """
        names = [column.name for column in self.table.columns]
        return dict(zip(names, self.read_row(row).values, strict=True))

    def verdict(self, row: RowLike) -> Verdict:
        """Ask the model about one row.

        Parameters
        ----------
        row
            As for `why`.

        Returns
        -------
        Verdict
            The model's own label, and its probabilities if it has any.

        Examples
        --------
        >>> print(explainer.verdict({"income": 50, "debt": 20}))
        The model says approved.
        """
        frame = self.table.frame(self.table.unchanged(), self.read_row(row))
        return verdicts_on(self.classifier, frame, self.outcomes)[0]

    def verdicts(
        self,
        row: RowLike,
        changes: Sequence[Mapping[str, Any]],
        labels: Sequence[Any] | None = None,
    ) -> list[Verdict]:
        """Return the verdicts on versions of a row. `labels` are theirs, if already checked."""
        points = self.table.unchanged(len(changes))
        for point, change in zip(points, changes, strict=True):
            for name, value in change.items():
                point[self.rulebook.reader.index[name]] = self.columns[name].position(value)
        frame = self.table.frame(points, self.read_row(row))
        return verdicts_on(self.classifier, frame, self.outcomes, labels)

    def predictions(self, rows: "pd.Index[Any] | pd.DataFrame | None" = None) -> "pd.Series[Any]":
        """Ask the model about the table's rows.

        Parameters
        ----------
        rows
            Index labels, or other rows with the columns of `inputs`. The default is every row.

        Returns
        -------
        Series
            Each row's label. A model that gives scores has them as labels until a line is drawn.

        Examples
        --------
        >>> explainer.predictions().tolist()[:2]
        ['refused', 'approved']
        """
        if not isinstance(rows, pd.DataFrame):
            rows = self.inputs if rows is None else self.inputs.loc[rows]
        return pd.Series(self.classifier.labels(rows), index=rows.index)

    def predicted_scores(self, rows: "pd.Index[Any] | None" = None) -> "pd.Series[Any]":
        """Return the score of some of the table's rows, or of all, whatever line is drawn."""
        if not self.gives_scores:
            raise QuestionError("This model gives labels, not scores.")
        inputs = self.inputs if rows is None else self.inputs.loc[rows]
        return pd.Series(self.classifier.outputs(inputs), index=inputs.index)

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
        cells = self.inputs[column.key]
        return column_of(cells, categorical=not column.is_numeric, special=column.codes)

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
        """Say which columns follow a change to a row's values, and which rules it breaks."""
        return try_change(self.rulebook, row, changes)

    def shares_model_with(self, other: "LoadedModel") -> bool:
        """Say whether two explainers differ in their rules alone, as `with_rules` makes them."""
        return self.classifier is other.classifier

    @cached_property
    def classes(self) -> list[Any]:
        """The model's labels; for a function, those that it gives on a sample of the table."""
        if self.classifier.classes is not None or self.gives_scores:
            return self.classifier.classes or []
        labels = self.classifier.labels(self.table.frame(self.table.filled_sample))
        return sorted({plain(label) for label in labels}, key=str)

    def read_label(self, label: Any) -> Any:
        """Return a label, or its words, as the model itself gives it. None stays None.

        Several labels come back as a tuple.
        """
        if isinstance(label, Mapping) or not pd.api.types.is_list_like(label):
            return self._read_one_label(label)
        given = sorted(label, key=str) if isinstance(label, Set) else list(label)
        if not given or any(each is None for each in given):
            raise QuestionError(f"rather_than lists one or more labels, not {given!r}.")
        if any(isinstance(each, Band) for each in given):
            raise QuestionError("rather_than takes one line, on its own and not in a list.")
        labels = tuple(dict.fromkeys(map(self._read_one_label, given)))
        return labels if len(labels) > 1 else labels[0]

    def _read_one_label(self, label: Any) -> Any:
        if not isinstance(label, Hashable) or isinstance(label, tuple):
            raise QuestionError(f"rather_than takes a label or a list of them, not {label!r}.")
        if self.gives_scores and label is not None and label not in self.classes:
            raise QuestionError(
                f"This model gives a score, so ask for at_least or at_most a number, not {label!r}."
            )
        classes = self.classifier.classes
        if label is None or classes is None:
            return plain(label)
        if label in self.outcomes.names.values() and label not in classes:
            return self.outcomes.find(label, classes)
        if label not in classes:
            choices = ", ".join(map(repr, classes))
            raise QuestionError(f"The model never gives {label!r}; choose from {choices}.")
        return classes[classes.index(label)]

    def read_row(self, row: RowLike) -> Row:
        """Read a row. If the model refuses a blank, infinity or a new category, it does so now."""
        if not isinstance(row, int | str):
            row = as_values(row, list(self._given["data"]), list(self.table.data))
        if self.grouping and isinstance(row, dict):
            row = self.grouping.collapse_row(row)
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

    def under(self, rules: Rules) -> Self:
        """Like `with_rules`, for rules that the engine derives, which need no checks."""
        other, reader, before = self._copy(), self.rulebook.reader, self.rules
        if all(getattr(rules, key) == getattr(before, key) for key in _SHAPING_DOMAINS):
            other._obey(RuleBook(rules, reader))
        else:
            other._compile(self.table.weights, rules)
        if rules.favourable != before.favourable or other.table is not self.table:
            other._draw_line()
        return other

    def fixing(self, names: Sequence[str]) -> Self:
        """Return the model under its rules, with these columns fixed too."""
        return self.under(replace(self.rules, fixed=[*dict.fromkeys([*self.rules.fixed, *names])]))

    def searched_by(self, searcher: Searcher) -> Self:
        """Return a copy that uses another searcher, and that searcher's classifier."""
        other = self._copy()
        other.searcher, other.classifier = searcher, searcher.classifier
        other._obey(self.rulebook)
        return other

    def _copy(self) -> Self:
        other = object.__new__(type(self))  # `copy.copy` would compile the model again
        vars(other).update(vars(self))
        return other

    def _compile(self, weights: Weights, rules: Rules) -> None:
        """Compile the model for the columns that it reads, and the others of the causal graph."""
        inputs, others = self._read, self._others
        in_graph = {name for arrow in rules.arrows for name in arrow}
        if unread := [key for key in others if str(key) in in_graph]:
            inputs, others = (
                pd.concat([inputs, others[unread]], axis=1),
                others.drop(columns=unread),
            )
        self.classifier = self.classifier.against(None)
        self.table = table = _table(self.classifier, inputs, weights, rules)
        book = RuleBook(rules, Reader(table, others))
        if rules.links:
            book = make_room(book, _bent_columns(self.classifier))
        self.table_labels = TableLabels(self.classifier, table)
        # Any line will do to compile a regressor, as another only moves a constant.
        line = at_least(self.middle_score) if self.gives_scores else None
        compiled = self.classifier.against(line)
        labels = self.table_labels.by(compiled) if line else self.table_labels
        if self._given["opaque"]:
            self.searcher = Searcher(compiled, table, "it was asked for")
        else:
            self.searcher = choose_searcher(compiled, table, labels)
        self._at_line = _by_line(self.classifier, self.searcher, self.table_labels)
        self.searcher.warm_up(for_links=bool(rules.links))
        if rules.causes:
            self.searcher.warm_up_graph(book)
        # Built on first use, and shared with every copy.
        self.resemblance = cache(partial(Resemblance, table.columns))
        self._obey(book)

    def _obey(self, book: RuleBook) -> None:
        self.rulebook, self.searched_columns = book, searched_columns(self.searcher.columns, book)
        vars(self).pop("likely_favourable", None)
        given = self.classifier.against(None)
        if given.gives_scores:
            check_fit_for_scores(book.rules)
        if given.gives_scores or self.line:
            self.outcomes = score_outcomes(book.rules, self.line, given.usual_scores)
        else:
            self.outcomes = class_outcomes(book.rules, given.classes)

    def _draw_line(self) -> None:
        """Label and search by the `line` in force."""
        if self.classifier.takes_line:
            high = self.line and self.line.sides[1]
            self.classifier, self.searcher, self.table_labels = self._at_line(high)
            vars(self).pop("classes", None)
            self._obey(self.rulebook)


def _by_line(
    classifier: Classifier, searcher: Searcher, labels: TableLabels
) -> Callable[[Band | None], tuple[Classifier, Searcher, TableLabels]]:
    """Return a function that draws a line on a model, and keeps the last few for all its copies."""

    @lru_cache(KEPT_LINES)
    def at(line: Band | None) -> tuple[Classifier, Searcher, TableLabels]:
        if line is None:
            return classifier, searcher, labels
        lined = classifier.against(line)
        its_labels = labels.by(lined)
        return lined, searcher.for_stricter(lined, None, its_labels), its_labels

    return at


def _table(
    classifier: Classifier,
    inputs: pd.DataFrame,
    weights: Weights,
    rules: Rules,
) -> Table:
    """Give each column a domain of all its values but those that the model refuses."""
    # A link can only copy a date, so it chooses among the column's own.
    linked_dates = [
        index
        for index, (key, cells) in enumerate(inputs.items())
        if str(key) in rules.links and holds_dates(cells)
    ]
    build = partial(
        Table,
        inputs,
        categorical={**dict.fromkeys(linked_dates), **classifier.encoding.accepted},
        weights=weights,
        # A linked column's range is a condition on what it follows.
        ranges={name: each for name, each in rules.ranges.items() if name not in rules.links},
        orders=rules.orders,
        # A formula gives quantities.
        special={
            **classifier.encoding.codes_in(inputs),
            **rules.special,
            **dict.fromkeys(rules.links, ()),
        },
    )
    table = build()
    refusing = [
        index
        for index, column in enumerate(table.columns)
        if isinstance(column, Numbers)
        and math.inf in (-column.value(0), column.value(column.size - 1))
        and not accepts(classifier, table, table.filled(table.extremes([index])))
    ]
    return build(finite=refusing) if refusing else table


def _bent_columns(classifier: Classifier) -> set[int]:
    try:
        features = classifier.encoding.features()
    except UnreadableError:
        return set()
    return {feature.column for feature in features if feature.shape != Shape.STRAIGHT}
