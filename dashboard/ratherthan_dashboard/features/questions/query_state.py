"""The Questions page's question, read from the URL, and its answer."""

from dataclasses import dataclass, replace
from typing import Any

import streamlit as st

from ratherthan import (
    Contingencies,
    Finding,
    QueryResult,
    RatherThanError,
    Twins,
    Version,
    Versions,
)
from ratherthan_dashboard.session import state
from ratherthan_dashboard.ui import searching
from ratherthan_dashboard.work import queries
from ratherthan_dashboard.work.queries import Query
from ratherthan_dashboard.work.question import Question
from ratherthan_dashboard.work.table_and_model import TableAndModel

KEPT_RESULTS = 16


@dataclass(frozen=True, slots=True)
class AnsweredQuery:
    """A query about a row, with its result, or else the reason why it was refused."""

    question: Question
    bench: TableAndModel
    query: Query
    fact: Any
    foil: Any
    result: QueryResult | str

    @property
    def versions(self) -> tuple[Version, ...]:
        """The counterfactuals that the result shows."""
        if isinstance(self.result, Contingencies):
            return tuple(each.version for each in self.result.minimal)
        if isinstance(self.result, Versions):
            return self.result.versions
        return self.result.shown if isinstance(self.result, Finding | Twins) else ()

    def link(self) -> dict[str, str]:
        """Return the query parameters that reopen it."""
        own = {key: value for key, value in self.query.link().items() if value is not None}
        return self.question.link() | own

    def fill(self, **blanks: Any) -> None:
        """Ask again with other words in some blanks."""
        self.ask(replace(self.query, **blanks))

    def ask(self, query: Query) -> None:
        state.ask(self.question, query.link())


def current(question: Question, bench: TableAndModel) -> AnsweredQuery:
    """Answer the URL's query. A foil that the model already gives is dropped.

    Raises
    ------
    RatherThanError
        If the model refuses the row.
    """
    explainer, fact = bench.explainer, bench.verdict(question.row, question.edits).label
    try:
        query = queries.follow(state.page_link(), explainer)
    except RatherThanError as error:
        state.warn_of_link(error)
        query = queries.opening(explainer)
        state.ask(question, query.link())
    budget = state.budget(question)
    foils = [label for label in explainer.classes if label != fact]
    foil = foils[0] if len(foils) == 1 else question.foil if question.foil in foils else None

    kept: dict[object, QueryResult | str] = st.session_state.setdefault("query_results", {})
    key = question, query, budget
    if key not in kept:
        values = bench.case(question.row, question.edits)
        try:
            kept[key] = searching.run(
                lambda: query.answer(explainer, values, rather_than=foil, budget=budget)
            )
        except RatherThanError as error:
            kept[key] = str(error)
        for old in list(kept)[:-KEPT_RESULTS]:
            del kept[old]
    return AnsweredQuery(question, bench, query, fact, foil, kept[key])
