"""The entry point: a model and its table, ready for questions."""

import time
from collections.abc import Hashable, Iterable, Mapping, Sequence
from functools import partial
from typing import Any, overload

import pandas as pd

from ratherthan.arguments import count_of, seconds_of
from ratherthan.audit.decisions import recorded_of
from ratherthan.audit.fairness.review import Fairness
from ratherthan.audit.mistakes.flips import Flips
from ratherthan.audit.mistakes.wrong import Mistakes
from ratherthan.audit.new_rows import as_new_rows
from ratherthan.audit.row_results import RowSolver
from ratherthan.audit.run import AuditRun
from ratherthan.errors import QuestionError
from ratherthan.loaded_model import LoadedModel
from ratherthan.questions.advice.advise import advise
from ratherthan.questions.advice.result import Advice
from ratherthan.questions.compare.deciding_rule import deciding_rule
from ratherthan.questions.compare.models import compare_models, disagreements
from ratherthan.questions.compare.models_result import DecidingRule, ModelComparison
from ratherthan.questions.compare.nearest import nearest_rows
from ratherthan.questions.compare.rows import compare_rows
from ratherthan.questions.compare.rows_result import Comparison, Neighbour
from ratherthan.questions.groups.result import GroupScores
from ratherthan.questions.groups.score import score_groups
from ratherthan.questions.limits import budgeted
from ratherthan.questions.program.program import Program
from ratherthan.questions.program.write import write_program
from ratherthan.questions.query.context import QueryContext
from ratherthan.questions.query.contingencies import Contingencies, contingencies
from ratherthan.questions.query.listing import Ask, Listing
from ratherthan.questions.query.result import Among
from ratherthan.questions.query.some_or_every import Finding, Mode, query
from ratherthan.questions.query.twins import Twins, twins
from ratherthan.questions.question import Question, ask, retrying
from ratherthan.questions.shap.result import BesideShap
from ratherthan.questions.shap.values import beside_shap, require_shap
from ratherthan.questions.why.answer import Answer
from ratherthan.questions.why.explain import why
from ratherthan.questions.why.route import Route, route_of
from ratherthan.tables.table import RowLike


class Explainer(LoadedModel):
    """Answers "why P rather than Q?" about one model on one table.

    Build one for each model and reuse it, as it compiles and checks the model. It pickles if the
    model does, and compiles again on arrival.

    Parameters
    ----------
    model
        Anything with `predict`, or a function from a DataFrame to labels, probabilities or scores.
    data
        A pandas or polars DataFrame, or a NumPy array, whose columns take the model's names, or
        `features`, or count from 0. Columns may be sparse. It gives each column its domain and
        weights. Columns that the model does not name, such as an id or the target, never reach it.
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
    classes
        Labels for the model's classes, in its order. By default they are its own; the codes of an
        XGBoost, LightGBM or ONNX file are matched to the table's target, as `class_match` tells.
    rows_a_call
        The most rows that the model is given in one call.
    rows_a_question
        The most rows that one question may send to an opaque model, such as a remote one. Its
        search is coarser to fit. By default only the budget limits them.
    line
        For a model that gives scores, the `at_least` or `at_most` of questions that name none. The
        default is the rules' `favourable`.
    opaque
        Whether to search through `predict` alone, even if the model can be read. That compiles
        nothing, and proves less.

    Raises
    ------
    RatherThanError
        If the model and the table do not fit together.

    Examples
    --------
    The examples of the methods all use this explainer.

    >>> import pandas as pd
    >>> loans = pd.DataFrame({"income": [30, 60, 45, 80, 20], "debt": [25, 10, 40, 30, 5]})
    >>> def model(rows):
    ...     return (rows.income - rows.debt >= 10).map({True: "approved", False: "refused"})
    >>> explainer = Explainer(model, loans)
    >>> explainer.verdict(0).label
    'refused'
    """

    @budgeted
    def why(
        self, row: RowLike, rather_than: Any = None, max_changes: int = 3, budget: float = 10.0
    ) -> Answer:
        """List every minimal contrast of up to `max_changes` columns, and score every column.

        When there is none, the search deepens until it finds the smallest.

        Parameters
        ----------
        row
            An index label of the table, or the values as a dict, a Series, an array or a one-row
            frame. A date may be text, such as "2024-01-31".
        rather_than
            The foil: a label as the model gives it, a list for any of several, or None for any
            other. For a score, `at_least` or `at_most` a number.
        max_changes
            The most columns that may change together.
        budget
            Seconds. After that the call returns what it has, marked as not exact.

        Returns
        -------
        Answer
            The contrasts, the scores, and how far they are proved.

        Examples
        --------
        >>> answer = explainer.why(0, rather_than="approved")
        >>> [contrast.instead for contrast in answer.contrasts]
        [{'income': 35}, {'debt': 20}]
        >>> answer.scores["income"].tier_text
        'decides alone'
        """
        asked = partial(why, max_changes=_depth(max_changes), ends_at=_ends_at(budget))
        return ask(self, row, rather_than, asked)

    @budgeted
    def smallest_change(
        self, row: RowLike, rather_than: Any = None, budget: float = 10.0
    ) -> Answer:
        """Find one contrast that changes the fewest columns.

        Parameters
        ----------
        row, rather_than, budget
            As for `why`.

        Returns
        -------
        Answer
            It has at most one contrast, and no scores.

        Examples
        --------
        >>> explainer.smallest_change(0, "approved").headline()
        'Had income been 35 or more rather than 30, the model would have said approved.'
        """
        return ask(self, row, rather_than, partial(why, max_changes=None, ends_at=_ends_at(budget)))

    @budgeted
    def advise(
        self,
        row: RowLike,
        rather_than: Any = None,
        budget: float = 10.0,
        *,
        plans: int = 3,
        margin: float | None = None,
        sturdy: bool = True,
    ) -> Advice:
        """Find a few short plans that get the foil with room, at the least effort times cost.

        Parameters
        ----------
        row, rather_than, budget
            As for `why`.
        plans
            The most plans to return.
        margin
            A probability, such as 0.05, by which each plan must pass the cut-off. The default is
            0.15 at a cut-off of 0.5, twice that for boosted trees, and less if no short plan
            has that much. For a score it is in the score's units.
        sturdy
            Whether plans keep to the safeguards in docs/advice.md, and lead only to the
            favourable outcome. Without them the default margin is 0.

        Returns
        -------
        Advice
            The plans, and what the first is proved cheapest under. None touches a protected column.

        Examples
        --------
        >>> explainer.advise(0, "approved").headline()
        'To get approved, raise income from 30 to 35.'
        """
        seconds = seconds_of(budget)
        asked = partial(advise, count=plans, margin=margin, budget=seconds, sturdy=sturdy)
        return ask(self, row, rather_than, asked)

    def route(self, row: RowLike, changes: Mapping[str, Any], rather_than: Any = None) -> Route:
        """Say whether a change works directly, or only through which of its effects.

        Parameters
        ----------
        row, rather_than
            As for `why`.
        changes
            New values that get the foil, such as a contrast's `instead`.

        Returns
        -------
        Route
            It comes from holding the caused columns at their actual values.

        Examples
        --------
        >>> from ratherthan import Rules
        >>> flowing = explainer.with_rules(Rules(causes={"debt": ["income"]}))
        >>> flowing.route(0, {"income": 60}).sentence()
        'It works directly, even if debt cannot move.'
        """
        return ask(self, row, rather_than, partial(route_of, changes=changes))

    @budgeted
    def group_scores(
        self, row: RowLike, rather_than: Any = None, max_changes: int = 3, budget: float = 10.0
    ) -> GroupScores:
        """Score each of the rules' groups as one cause. It counts as one of `max_changes`.

        Parameters
        ----------
        row, rather_than, max_changes, budget
            As for `why`.

        Returns
        -------
        GroupScores
            x-Resp and Resp for each group, with their witnesses.

        Examples
        --------
        >>> from ratherthan import Rules
        >>> grouped = explainer.with_rules(Rules(groups={"money": ["income", "debt"]}))
        >>> grouped.group_scores(0).scores["money"].tier_text
        'decides alone'
        """
        asked = partial(score_groups, max_changes=_depth(max_changes), budget=seconds_of(budget))
        return ask(self, row, rather_than, asked)

    @budgeted
    def beside_shap(
        self, row: RowLike, rather_than: Any = None, max_changes: int = 3, budget: float = 10.0
    ) -> BesideShap:
        """Set SHAP values beside `why`'s scores. This needs the `shap` extra.

        Parameters
        ----------
        row, rather_than, max_changes, budget
            As for `why`.

        Returns
        -------
        BesideShap
            Both measures for each column, and where they disagree.

        Examples
        --------
        >>> list(explainer.beside_shap(0).to_frame().index)
        ['income', 'debt']
        """
        require_shap()
        answer = self.why(row, rather_than, max_changes, budget)
        return ask(self, row, rather_than, partial(beside_shap, answer=answer))

    @overload
    def compare(
        self, row: RowLike, other_row: RowLike, other: None = None, budget: float = 10.0
    ) -> Comparison: ...

    @overload
    def compare(
        self, row: RowLike, other_row: RowLike = None, *, other: "Explainer", budget: float = 10.0
    ) -> ModelComparison: ...

    @budgeted
    def compare(
        self,
        row: RowLike,
        other_row: RowLike = None,
        other: "Explainer | None" = None,
        budget: float = 10.0,
    ) -> Comparison | ModelComparison:
        """Say why two rows get their labels, or why two models give theirs.

        Parameters
        ----------
        row, budget
            As for `why`.
        other_row
            The second row.
        other
            A second model. It is asked about `other_row`, or else about `row` in its own table.

        Returns
        -------
        Comparison or ModelComparison
            The latter if `other` is given.

        Examples
        --------
        >>> explainer.compare(0, 1).to_surrogate
        (('income',), ('debt',))
        """
        ends_at = _ends_at(budget)
        if other is not None:
            rows = row, row if other_row is None else other_row
            return compare_models((self, _second(other)), rows, ends_at)
        if other_row is None:
            raise QuestionError("Give a second row as other_row, or a second model as other.")
        self.require_labels()
        cases = self.read_row(row), self.read_row(other_row)
        return retrying(self, partial(compare_rows, rows=cases, ends_at=ends_at))

    def nearest(
        self,
        row: RowLike,
        outcome: Any = None,
        count: int = 5,
        *,
        target: "Hashable | pd.Series[Any] | None" = None,
    ) -> tuple[Neighbour, ...]:
        """List the table's nearest rows that get another label.

        Parameters
        ----------
        row
            As for `why`.
        outcome
            The label that they are to have, or None for any but the row's own.
        count
            The most rows to return.
        target
            The true outcomes, as for `mistakes`. With them, only rows that the model gets right.

        Returns
        -------
        tuple of Neighbour
            The nearest first.

        Examples
        --------
        >>> [neighbour.row for neighbour in explainer.nearest(0, count=2)]
        [4, 3]
        """
        model, outcome = self.asked_for(outcome)
        recorded = None if target is None else recorded_of(model, target)
        asked = partial(nearest_rows, count=count_of("count", count), recorded=recorded)
        return ask(model, row, outcome, asked)

    @budgeted
    def deciding_rule(self, row: RowLike, budget: float = 1.0) -> DecidingRule:
        """Find a minimal set of the row's values that forces its label, whatever the others.

        Parameters
        ----------
        row, budget
            As for `why`.

        Returns
        -------
        DecidingRule
            The values, and whether the set is proved minimal.

        Examples
        --------
        >>> explainer.deciding_rule(0).values
        {'income': 30, 'debt': 25}
        """
        self.require_labels()
        return ask(self, row, None, partial(deciding_rule, ends_at=_ends_at(budget)))

    def disagreements(self, other: "Explainer") -> pd.DataFrame:
        """List the rows on which two models differ.

        Parameters
        ----------
        other
            The second model. Rows are paired by their index labels.

        Returns
        -------
        DataFrame
            The two labels of each such row, as `fact` and `surrogate`.

        Examples
        --------
        >>> refuses_all = Explainer(lambda rows: ["refused"] * len(rows), explainer.inputs)
        >>> explainer.disagreements(refuses_all).index.tolist()
        [1, 3, 4]
        """
        return disagreements(self, _second(other))

    @budgeted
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
        """Say whether some counterfactual meets a condition, or every one does.

        Parameters
        ----------
        row, rather_than, budget
            As for `why`.
        condition
            A name in it is a column's new value. `n_changes`, `changed(name)` and `actual(name)`
            are known too.
        mode
            "some" or "every".
        among
            Which counterfactuals count: "all", the "minimal" ones or the "minimum" ones.
        fixed
            Columns that are held for this question, as if by a rule.

        Returns
        -------
        Finding
            Whether it `holds`, or None if that is not settled, with an example or a counterexample.

        Examples
        --------
        >>> explainer.query(0, "changed(income)", mode="every").holds
        False
        """
        asked = partial(query, condition=condition, mode=mode, ends_at=_ends_at(budget))
        return self._querying(row, rather_than, among, fixed)(asked)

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
        """List counterfactuals, searching no further than they are read.

        Parameters
        ----------
        row, condition, among, rather_than, budget, fixed
            As for `query`. Without a condition, all count.
        one_per_set
            Whether to list just one for each set of changed columns.

        Returns
        -------
        Listing
            Iterate over it, or take the `first` few. The fewest changes come first.

        Examples
        --------
        >>> len(list(explainer.counterfactuals(0, among="minimal", one_per_set=True)))
        2
        """
        querying = self._querying(row, rather_than, among, fixed)
        return Listing(querying, condition, one_per_set, seconds_of(budget))

    @budgeted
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
        """Say whether two counterfactuals differ in one column alone.

        Parameters
        ----------
        row, among, rather_than, budget, fixed
            As for `query`.
        column
            The name of that column.

        Returns
        -------
        Twins
            Whether it `holds`, and the two if so.

        Examples
        --------
        >>> explainer.twins(0, "debt").holds
        True
        """
        asked = partial(twins, name=column, ends_at=_ends_at(budget))
        return self._querying(row, rather_than, among, fixed)(asked)

    @budgeted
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
        """List the sets of other changes after which a column tips the outcome.

        Parameters
        ----------
        row, rather_than, budget, fixed
            As for `query`.
        column
            The name of that column.
        max_changes
            The most columns that may change together, that one included.

        Returns
        -------
        Contingencies
            Those that are minimal under inclusion, the smallest first.

        Examples
        --------
        >>> len(explainer.contingencies(0, "debt").minimal)
        1
        """
        asked = partial(
            contingencies, name=column, max_changes=_depth(max_changes), ends_at=_ends_at(budget)
        )
        return self._querying(row, rather_than, "all", fixed)(asked)

    def program(self, row: RowLike, rather_than: Any = None) -> Program:
        """Write the question, the rules and the model as an answer-set program for clingo.

        Parameters
        ----------
        row, rather_than
            As for `why`.

        Returns
        -------
        Program
            Its answer sets are the counterfactuals.

        Examples
        --------
        >>> explainer.program(0).text.splitlines()[0]
        '% Why refused rather than anything else?'
        """
        return self._querying(row, rather_than, "all", ())(write_program)

    def audit(
        self,
        rows: Iterable[Hashable] | pd.DataFrame | None = None,
        rather_than: Any = None,
        max_changes: int = 3,
        budget: float = 10.0,
        n_jobs: int = -1,
        *,
        advice: bool = True,
        scheduler: str | None = None,
    ) -> pd.DataFrame:
        """Ask `why` of many rows. One that fails has the status "error", and stops no other.

        Parameters
        ----------
        rows
            Index labels, or a frame of new rows. The default is every row of the table.
        rather_than, max_changes, budget
            As for `why`. The budget is for each row.
        n_jobs
            The cores to use, or -1 for all.
        advice
            Whether to add the cost of each row's cheapest advice, if the rules protect a column.
        scheduler
            The address of a Dask cluster to use.

        Returns
        -------
        DataFrame
            One line a row.

        Examples
        --------
        >>> explainer.audit([0, 1])["smallest"].tolist()
        [1, 2]
        """
        run = self.start_audit(rows, rather_than, max_changes, budget, advice=advice)
        for _ in run.steps(n_jobs, scheduler):
            pass
        return run.frame()

    def start_audit(
        self,
        rows: Iterable[Hashable] | pd.DataFrame | None = None,
        rather_than: Any = None,
        max_changes: int = 3,
        budget: float = 10.0,
        *,
        advice: bool = True,
    ) -> AuditRun:
        """Prepare an `audit` that reports its progress, and can be read or stopped part-way.

        Parameters
        ----------
        rows, rather_than, max_changes, budget, advice
            As for `audit`.

        Returns
        -------
        AuditRun
            Nothing is solved until its `steps` are iterated over.

        Examples
        --------
        >>> run = explainer.start_audit([0, 1])
        >>> steps = list(run.steps())
        >>> len(run.frame())
        2
        """
        model, foil = self.asked_for(rather_than)
        question = foil, _depth(max_changes), seconds_of(budget)
        new_rows = as_new_rows(self, rows)
        advice = advice and bool(self.rules.protected)
        return AuditRun(
            RowSolver(model, *question, advice, new_rows), rows if new_rows is None else None
        )

    def fairness(
        self,
        column: Hashable,
        target: "Hashable | pd.Series[Any] | None" = None,
        *,
        crossed_with: Hashable | None = None,
        bands: Sequence[float] | None = None,
        between: Sequence[str] | None = None,
        favourable: Any = None,
        rows: Iterable[Hashable] | pd.DataFrame | None = None,
        advice: bool = True,
        budget: float = 10.0,
    ) -> Fairness:
        """Review how a column's groups fare: who gets what, why, and how hard the way out is.

        Parameters
        ----------
        column, crossed_with
            Any column of the table, and a second one to part its groups by.
        target
            The true outcomes, for the error rates: a column's name, or a Series.
        bands
            The numbers at which the column's bands begin. The default is its quarters.
        between
            The two groups to set side by side. The default is those with the clearest gap.
        favourable
            The label that people want, in place of the rules'. With neither, one that the labels'
            words make plain is assumed and named; or else the question is refused. For a score,
            `at_least` or `at_most` a number.
        rows
            As for `audit`.
        advice, budget
            Whether to search for a sample of each group's ways out, and the seconds for them all.

        Returns
        -------
        Fairness
            Its `rates` are ready. The other parts are worked out when they are first read.

        Examples
        --------
        >>> review = explainer.fairness("income", bands=[50], favourable="approved")
        >>> review.to_frame()["favourable"].round(2).to_dict()
        {'20 to 45': 0.33, '60 to 80': 1.0}
        """
        return Fairness(
            self,
            column,
            target,
            crossed_with=crossed_with,
            bands=bands,
            between=between,
            favourable=favourable,
            rows=rows,
            budget=seconds_of(budget) if advice else None,
        )

    def mistakes(
        self,
        target: "Hashable | pd.Series[Any]",
        rows: Iterable[Hashable] | pd.DataFrame | None = None,
        budget: float = 10.0,
    ) -> Mistakes:
        """Set the model's wrong decisions beside its right ones, and say what marks them.

        Parameters
        ----------
        target
            The true outcomes: a column's name, or a Series. Rows without one are left out.
        rows
            As for `audit`.
        budget
            The seconds for asking `why` of a sample of the wrong and the right decisions.

        Returns
        -------
        Mistakes
            It has `cases` for each label that is wrongly given. They search when first read.

        Examples
        --------
        >>> repaid = pd.Series(["approved", "approved", "refused", "approved", "approved"])
        >>> explainer.mistakes(repaid).headline()
        'The model is wrong for 1 of 5 rows (20%). It wrongly says “refused” for 1.'
        """
        return Mistakes(self, target, rows, seconds_of(budget))

    def flips(self, other: "Explainer", target: "Hashable | pd.Series[Any] | None" = None) -> Flips:
        """Say which decisions a second model changes, for whom, and through which columns.

        Parameters
        ----------
        other
            The second model. Rows are paired by their index labels.
        target
            The true outcomes, as for `mistakes`, to say which model is right.

        Returns
        -------
        Flips
            It has `cases` for each change from one label to another.

        Examples
        --------
        >>> refuses_all = Explainer(lambda rows: ["refused"] * len(rows), explainer.inputs)
        >>> explainer.flips(refuses_all).cases[0].rows.tolist()
        [1, 3, 4]
        """
        return Flips(self, _second(other), target)

    def _querying(self, row: RowLike, rather_than: Any, among: Among, fixed: Sequence[str]) -> Ask:
        """Read the row now, as a `Listing` may ask about it much later."""
        case, (asked, foil) = self.read_row(row), self.asked_for(rather_than)
        return lambda answer: retrying(
            asked,
            lambda model: answer(QueryContext(Question.about(model, case, foil), among, fixed)),
        )


def _depth(max_changes: Any) -> int:
    return count_of("max_changes", max_changes)


def _ends_at(budget: float) -> float:
    return time.monotonic() + seconds_of(budget)


def _second(other: object) -> Explainer:
    if not isinstance(other, Explainer):
        raise QuestionError(f"The second model must be an Explainer, not a {type(other).__name__}.")
    return other
