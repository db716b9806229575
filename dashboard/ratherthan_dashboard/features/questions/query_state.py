"""The Questions page's question, read from the URL, and its answer."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from ratherthan import (
    Contingencies,
    Finding,
    Outcomes,
    QueryResult,
    RatherThanError,
    Twins,
    Verdict,
    Version,
    Versions,
)
from ratherthan_dashboard.session import address
from ratherthan_dashboard.session.state import current_session
from ratherthan_dashboard.ui import searching
from ratherthan_dashboard.work import queries
from ratherthan_dashboard.work.queries import Query
from ratherthan_dashboard.work.question import PageQuestion, foil_of, labels_in
from ratherthan_dashboard.work.table_and_model import TableAndModel


@dataclass(frozen=True, slots=True)
class AnsweredQuery:
    """A query about a row, with its result, or else the reason why it was refused."""

    question: PageQuestion
    loaded: TableAndModel
    query: Query
    fact: Any
    foil: Any
    result: QueryResult | str

    @property
    def outcomes(self) -> Outcomes:
        return self.loaded.explainer.outcomes

    @property
    def versions(self) -> tuple[Version, ...]:
        """The counterfactuals that the result shows."""
        if isinstance(self.result, Contingencies):
            return tuple(each.version for each in self.result.minimal)
        if isinstance(self.result, Versions):
            return self.result.versions
        return self.result.shown if isinstance(self.result, Finding | Twins) else ()

    def verdict_after(self, changes: Mapping[str, Any]) -> Verdict:
        """Return what the model says of the row after these changes."""
        row, edits = self.question.row, self.question.edits
        return self.loaded.verdict(row, self.loaded.edits(row, edits, changes))

    def link(self) -> dict[str, str]:
        """Return the query parameters that reopen it."""
        own = {key: value for key, value in self.query.link().items() if value is not None}
        return self.question.link() | own

    def fill(self, **blanks: Any) -> None:
        """Ask again with other words in some blanks."""
        self.ask(replace(self.query, **blanks))

    def ask(self, query: Query) -> None:
        address.ask(self.question, query.link())


def open_query(question: PageQuestion, loaded: TableAndModel) -> AnsweredQuery:
    """Answer the URL's query. A foil that the model already gives is dropped.

    Raises
    ------
    RatherThanError
        If the model refuses the row.
    """
    explainer, verdict = loaded.explainer, loaded.verdict(question.row, question.edits)
    fact = verdict.label
    try:
        query = queries.query_in(current_session().parameters(), explainer)
    except RatherThanError as error:
        address.warn_of_link(error)
        query = queries.first_query(explainer)
        address.ask(question, query.link())
    budget = current_session().budget(question)
    foils = [label for label in explainer.classes if label != fact]
    foil = foils[0] if len(foils) == 1 else foil_of(labels_in(question.foil), less=fact)

    values = loaded.whole_row(question.row, question.edits)

    def search() -> QueryResult | str:
        try:
            return searching.run(
                lambda: query.answer(explainer, values, rather_than=foil, budget=budget)
            )
        except RatherThanError as error:
            return str(error)

    result = current_session().query_results.get((question, query, budget), search)
    return AnsweredQuery(question, loaded, query, verdict.outcome, foil, result)
