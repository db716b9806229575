"""Every engine call that a page makes. Results are shared between visitors and never altered."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import streamlit as st

from ratherthan import Answer, Explainer, Verdict
from ratherthan_dashboard.question import Edits, Question
from ratherthan_dashboard.rows import RowFinder
from ratherthan_datasets import EXAMPLES, Example


class Workbench:
    """One example with one of its models, trained and ready for questions."""

    def __init__(self, example: Example, model: str) -> None:
        self.example = example
        self.table = example.table()
        self.trained = example.train(model)
        self.explainer: Explainer = example.explainer(self.trained)

    def values(self, row: int, edits: Edits = ()) -> dict[str, Any]:
        """Return the values that the model sees, by column name."""
        table = self.explainer.table
        names = [column.name for column in table.columns]
        return dict(zip(names, table.row(row).values, strict=True)) | dict(edits)

    @cached_property
    def finder(self) -> RowFinder:
        """Predicts the whole table, so it waits until someone browses."""
        columns = [column.key for column in self.explainer.table.columns]
        recorded = self.table[self.example.target]
        return RowFinder(self.table[columns], self.explainer.predictions(), recorded)


@dataclass(frozen=True, slots=True)
class Case:
    """A question with its answer, and what is needed to draw them."""

    question: Question
    bench: Workbench
    values: Mapping[str, Any]
    verdict: Verdict
    answer: Answer

    def edits(self, changes: Mapping[str, Any]) -> Edits:
        """Return how this case, after `changes`, differs from the table's row."""
        own = self.bench.values(self.question.row)
        changed = {**self.values, **changes}.items()
        return tuple(sorted((name, value) for name, value in changed if value != own[name]))

    def verdict_after(self, changes: Mapping[str, Any]) -> Verdict:
        """Score this case with some values changed."""
        asked = self.question
        return _verdict(asked.example, asked.model, asked.row, self.edits(changes))


@st.cache_resource(max_entries=6, show_spinner="Training the model")
def workbench(example: str, model: str) -> Workbench:
    """Train an example's model, once."""
    return Workbench(EXAMPLES[example], model)


def case(question: Question, budget: float) -> Case:
    """Answer a question. A foil that the model already gives is dropped."""
    bench = workbench(question.example, question.model)
    verdict = _verdict(question.example, question.model, question.row, question.edits)
    if question.foil == verdict.label:
        question = replace(question, foil=None)
    values = bench.values(question.row, question.edits)
    foils = [label for label in bench.explainer.classes if label != verdict.label]
    asked = replace(question, foil=foils[0]) if len(foils) == 1 else question
    return Case(question, bench, values, verdict, _answer(asked, budget))


@st.cache_resource(max_entries=128, show_spinner=False)
def _answer(question: Question, budget: float) -> Answer:
    bench = workbench(question.example, question.model)
    values = bench.values(question.row, question.edits)
    return bench.explainer.why(values, rather_than=question.foil, budget=budget)


@st.cache_resource(max_entries=1024, show_spinner=False)
def _verdict(example: str, model: str, row: int, edits: Edits) -> Verdict:
    bench = workbench(example, model)
    return bench.explainer.verdict(bench.values(row, edits))
