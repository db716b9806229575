"""What a visitor is comparing, as read from the URL and written to it."""

from dataclasses import replace

from ratherthan import RatherThanError
from ratherthan_dashboard.session import address
from ratherthan_dashboard.session.state import current_session
from ratherthan_dashboard.work.pairing import (
    MODE,
    MODELS,
    OTHER,
    ComparedPair,
    ComparisonSide,
    SecondModel,
    row_part,
)
from ratherthan_dashboard.work.question import PageQuestion, follow
from ratherthan_dashboard.work.table_and_model import TableAndModel


def mode(of_models: bool) -> dict[str, str | None]:
    """Return the parameter that chooses between two rows and two models."""
    return {MODE: MODELS if of_models else None}


def wants_models() -> bool:
    """Say whether the URL asks about two models rather than two rows."""
    return current_session().parameters().get(MODE) == MODELS


def current_pairing(
    asked: PageQuestion, loaded: TableAndModel, second: SecondModel | None
) -> ComparedPair:
    """Read the second row from the URL.

    Without one, a second model gets the first's row, and a single model the nearest row with
    another outcome.
    """
    start, other_loaded = replace(asked, foil=None), loaded
    if second is not None:
        other_loaded = second.loaded
        start = replace(start, model=second.key, threshold=other_loaded.threshold)
    this, of_models = ComparisonSide(asked, loaded), second is not None
    if link := {
        k.removeprefix(OTHER): v for k, v in row_part(current_session().parameters()).items()
    }:
        try:
            linked = follow(link, start, other_loaded.explainer)
            return ComparedPair(this, ComparisonSide(linked, other_loaded), of_models)
        except RatherThanError as error:
            address.warn_of_link(error)
    if of_models:
        same = replace(start, edits=other_loaded.edits(asked.row, asked.edits, {}))
        return ComparedPair(this, ComparisonSide(same, other_loaded), of_models, one_row=True)
    numbers = (neighbour.number for neighbour in this.nearest())
    return ComparedPair(
        this, ComparisonSide(start.about(next(numbers, (asked.row + 1) % len(loaded))), loaded)
    )


def ask_other(asked: PageQuestion, other: PageQuestion | None) -> None:
    """Make this the second row from the next run on. None leaves the choice to the page."""
    link = {OTHER + key: value for key, value in other.link().items()} if other else {}
    address.ask(asked, dict.fromkeys(row_part(current_session().parameters())) | row_part(link))


def ask_about_models(asked: PageQuestion, wanted: bool) -> None:
    """Switch between two rows and two models, keeping only the first side."""
    address.ask(asked, dict.fromkeys(current_session().parameters()) | mode(wanted))
