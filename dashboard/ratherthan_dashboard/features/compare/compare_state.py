"""What a visitor is comparing, which lives in the URL, and how they are looking at it."""

from dataclasses import dataclass, field, replace
from typing import Any

import streamlit as st

from ratherthan import RatherThanError
from ratherthan_dashboard.session import cached, state
from ratherthan_dashboard.work.pairing import (
    MODE,
    MODELS,
    OTHER,
    ComparisonSide,
    Pairing,
    SecondModel,
    row_part,
)
from ratherthan_dashboard.work.question import Question, follow
from ratherthan_dashboard.work.table_and_model import TableAndModel


@dataclass(slots=True)
class ComparisonView:
    """How one comparison is being looked at. `reverse` copies into the second row."""

    questions: tuple[Question, Question]
    copied: frozenset[str] = frozenset()
    reverse: bool = False
    more_sets: int = 0
    more_causes: int = 0
    more_pairs: int = 0
    all_bars: bool = False
    equal_values: bool = False
    drafts: dict[Question, dict[str, Any]] = field(default_factory=dict)


def view(pairing: Pairing) -> ComparisonView:
    """Return the visitor's view of this comparison."""
    questions = pairing.this.question, pairing.other.question
    found: ComparisonView | None = st.session_state.get("compare_view")
    if found is None or found.questions != questions:
        found = st.session_state["compare_view"] = ComparisonView(questions)
    return found


def mode(of_models: bool) -> dict[str, str | None]:
    """Return the parameter that chooses between two rows and two models."""
    return {MODE: MODELS if of_models else None}


def wants_models() -> bool:
    """Say whether the URL asks about two models rather than two rows."""
    return state.page_link().get(MODE) == MODELS


def current_pairing(asked: Question, bench: TableAndModel, second: SecondModel | None) -> Pairing:
    """Read the second row from the URL.

    Without one, a second model gets the first's row, and a single model the nearest row with
    another outcome.
    """
    start, other_bench = replace(asked, foil=None), bench
    if second is not None:
        other_bench = second.bench
        start = replace(start, model=second.key, threshold=other_bench.threshold)
    this, of_models = ComparisonSide(asked, bench), second is not None
    if link := {k.removeprefix(OTHER): v for k, v in row_part(state.page_link()).items()}:
        try:
            linked = follow(link, start, other_bench.explainer)
            return Pairing(this, ComparisonSide(linked, other_bench), of_models)
        except RatherThanError as error:
            state.warn_of_link(error)
    if of_models:
        same = replace(start, edits=other_bench.edits(asked.row, asked.edits, {}))
        return Pairing(this, ComparisonSide(same, other_bench), of_models, one_row=True)
    numbers = (neighbour.number for neighbour in cached.nearest(this))
    return Pairing(
        this, ComparisonSide(start.about(next(numbers, (asked.row + 1) % len(bench))), bench)
    )


def ask_other(asked: Question, other: Question | None) -> None:
    """Make this the second row from the next run on. None leaves the choice to the page."""
    link = {OTHER + key: value for key, value in other.link().items()} if other else {}
    state.ask(asked, dict.fromkeys(row_part(state.page_link())) | row_part(link))


def ask_about_models(asked: Question, wanted: bool) -> None:
    """Switch between two rows and two models, keeping only the first side."""
    state.ask(asked, dict.fromkeys(state.page_link()) | mode(wanted))
