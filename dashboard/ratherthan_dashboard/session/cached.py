"""Answers, and the examples' workbenches, which visitors share. A visitor's own never come here."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd
import streamlit as st

from ratherthan import Answer, Neighbour, RatherThanError, Verdict
from ratherthan_dashboard.ui import searching
from ratherthan_dashboard.work.pairing import AnsweredPairing, ComparisonSide, Pairing
from ratherthan_dashboard.work.question import Edits, Question
from ratherthan_dashboard.work.table_and_model import Source, TableAndModel
from ratherthan_datasets import EXAMPLES

FIRST_BUDGET = 0.5


@dataclass(frozen=True, slots=True)
class AnsweredQuestion:
    """A question with its answer, and what is needed to draw them."""

    question: Question
    bench: TableAndModel
    values: Mapping[str, Any]
    verdict: Verdict
    answer: Answer

    def edits(self, changes: Mapping[str, Any]) -> Edits:
        """Return how this case, after `changes`, differs from the table's row."""
        return self.bench.edits(self.question.row, self.question.edits, changes)

    def verdict_after(self, changes: Mapping[str, Any]) -> Verdict:
        """Score this case with some values changed."""
        return self.bench.verdict(self.question.row, self.edits(changes))


def workbench(example: str, model: str, threshold: float | None = None) -> TableAndModel:
    """Return an example with one of its models, trained once."""
    return _workbench(example, model, threshold)


def case(question: Question, bench: TableAndModel, budget: float) -> AnsweredQuestion:
    """Answer a question. A foil that the model already gives is dropped."""
    return _case(question, bench, lambda to: bench.answer(question.row, question.edits, to, budget))


def first_case(question: Question, bench: TableAndModel) -> AnsweredQuestion:
    """Find one contrast to show while `case` is at work. It is never kept."""
    row = bench.case(question.row, question.edits)
    return _case(question, bench, lambda to: bench.explainer.smallest_change(row, to, FIRST_BUDGET))


def _case(
    question: Question, bench: TableAndModel, ask: Callable[[Any], Answer]
) -> AnsweredQuestion:
    row, edits, foil = question.row, question.edits, question.foil
    classes = bench.explainer.classes
    if len(classes) == 2:
        foil = None
        # The engine names the other class itself, unless the model is a plain function.
        if not bench.explainer.lists_classes:
            foils = [label for label in classes if label != bench.verdict(row, edits).label]
            foil = foils[0] if len(foils) == 1 else question.foil
    if (answer := ask(foil)).fact == foil:
        answer = ask(None)
    if question.foil == answer.fact:
        question = replace(question, foil=None)
    verdict = bench.verdict_in(answer, row, edits)
    return AnsweredQuestion(question, bench, bench.values(row, edits), verdict, answer)


def nearest(party: ComparisonSide) -> tuple[Neighbour, ...]:
    """Return the nearest real rows with the question's foil, or else with any other outcome."""
    row, edits, foil = party.question.row, party.question.edits, party.question.foil
    try:
        is_fact = foil == party.bench.verdict(row, edits).label
        return party.bench.nearest(row, edits, None if is_fact else foil)
    except RatherThanError:
        return ()  # a row that the model refuses says why when it is compared


def compared(pairing: Pairing, budget: float) -> AnsweredPairing[Any]:
    """Compare two rows, or two models."""
    this, other = pairing.this, pairing.other
    rows = tuple((party.question.row, party.question.edits) for party in (this, other))
    result = searching.run(lambda: other.bench.comparison(this.bench.explainer, rows, budget))
    return AnsweredPairing(pairing, result)


def disagreements(pairing: Pairing) -> pd.DataFrame:
    """Return both labels of each row on which two models disagree."""
    return pairing.other.bench.disagreements(pairing.this.bench.explainer)


@st.cache_resource(max_entries=8, show_spinner="Preparing the search")
def _workbench(example: str, model: str, threshold: float | None) -> TableAndModel:
    return TableAndModel(_source(example, model), threshold)


@st.cache_resource(max_entries=8, show_spinner="Training the model")
def _source(name: str, model: str) -> Source:
    example = EXAMPLES[name]
    inputs, trained = example.table(), example.train(model)
    recorded = inputs.pop(example.target)
    return Source(
        title=example.title,
        model_title=example.models[model],
        notes={example.title: example.description, "Credit": example.credit},
        model=trained.model,
        inputs=inputs,
        rules=example.rules,
        recorded=recorded,
        held_out=trained.held_out,
        row_noun=example.row_noun,
    )
