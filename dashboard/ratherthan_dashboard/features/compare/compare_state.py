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
from ratherthan_dashboard.work.question import PageQuestion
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
    """Read the second row from the URL. If it does not fit, warn, and do as without one."""
    try:
        return linked_pairing(asked, loaded, second)
    except RatherThanError as error:
        address.warn_of_link(error)
        return _pairing(asked, loaded, second, {})


def linked_pairing(
    asked: PageQuestion, loaded: TableAndModel, second: SecondModel | None
) -> ComparedPair:
    """Pair a question with the URL's second row, or raise `RatherThanError`."""
    link = row_part(current_session().parameters())
    return _pairing(asked, loaded, second, {k.removeprefix(OTHER): v for k, v in link.items()})


def _pairing(
    asked: PageQuestion, loaded: TableAndModel, second: SecondModel | None, link: dict[str, str]
) -> ComparedPair:
    """Without a `link`, take the same row for a second model, or else the nearest other outcome."""
    start, other_loaded = replace(asked, foil=None), loaded
    if second is not None:
        other_loaded = second.loaded
        start = replace(start, model=second.key, threshold=other_loaded.threshold)
    this, of_models = ComparisonSide(asked, loaded), second is not None
    if link:
        linked = other_loaded.follow(link, start)
        return ComparedPair(this, ComparisonSide(linked, other_loaded), of_models)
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
    session = current_session()
    address.ask(
        session.latest(asked), dict.fromkeys(row_part(session.parameters())) | row_part(link)
    )


def ask_about_models(asked: PageQuestion, wanted: bool) -> None:
    """Switch between two rows and two models, keeping only the first side."""
    session = current_session()
    if wanted != wants_models():
        address.ask(session.latest(asked), dict.fromkeys(session.parameters()) | mode(wanted))
