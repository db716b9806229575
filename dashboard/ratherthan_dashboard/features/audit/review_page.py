"""What the Fairness, Mistakes and Second model views share: cards, and the rows behind a figure."""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, field
from functools import partial
from itertools import count
from typing import Any, TypeVar

import pandas as pd

from ratherthan_dashboard.features.shared import live, top_bar
from ratherthan_dashboard.features.shared.row_list import ListView, RowList
from ratherthan_dashboard.rendering import markup
from ratherthan_dashboard.rendering.markup import box
from ratherthan_dashboard.reports import Report
from ratherthan_dashboard.sections import reviews
from ratherthan_dashboard.sections.reviews import Answered, Listed
from ratherthan_dashboard.session.state import current_session
from ratherthan_dashboard.ui.canvas import Canvas, Drawing
from ratherthan_dashboard.work.question import PageQuestion
from ratherthan_dashboard.work.recent import Recent
from ratherthan_dashboard.work.searches import Search
from ratherthan_dashboard.work.table_and_model import TableAndModel

T = TypeVar("T")

KEPT_REVIEWS = 4
HELD_OUT = "Only the rows held out from training count as having a true outcome."


@dataclass(eq=False, slots=True)
class ReviewView:
    """One review's searches by name, what is unfolded, and the rows that are listed."""

    searches: dict[Hashable, Search[Any]] = field(default_factory=dict)
    all_swaps: bool = False
    all_effects: bool = False
    listing: tuple[str, Listed, ListView] | None = None

    def search(self, name: Hashable, ask: Callable[[], T]) -> Search[T]:
        """Return the search of this name, which is made once."""
        return self.searches.setdefault(name, Search(ask))


@dataclass(slots=True)
class KeptReviews:
    """One table's latest reviews."""

    views: Recent[ReviewView] = field(default_factory=lambda: Recent(KEPT_REVIEWS))


def view_of(question: PageQuestion, *about: Hashable) -> ReviewView:
    """Return the view that this review had last, or a new one."""
    return current_session().view(KeptReviews, question.table_key).views.get(about, ReviewView)


def true_outcomes(loaded: TableAndModel) -> "pd.Series[Any] | None":
    """Return the recorded outcomes: of the held-out rows alone, where those are known."""
    outcomes, held_out = loaded.outcomes, loaded.held_out
    if outcomes is None or held_out is None or held_out.empty:
        return outcomes
    return outcomes.where(outcomes.index.isin(held_out))


def held_out_note(loaded: TableAndModel) -> str:
    """Say so, if `true_outcomes` leaves rows out."""
    is_cut = loaded.outcomes is not None and loaded.held_out is not None and len(loaded.held_out)
    return HELD_OUT if is_cut else ""


class ReviewCanvas(Canvas):
    """Draws a review. A listed row opens on Why, or with a `second` model's link on Compare."""

    def __init__(
        self,
        view: ReviewView,
        question: PageQuestion,
        loaded: TableAndModel,
        second: Mapping[str, str] | None = None,
    ) -> None:
        super().__init__(id(view))
        self._view, self._question, self._loaded, self._second = view, question, loaded, second
        self._links = count()

    def link(self, words: str, title: str, rows: Callable[[], Listed]) -> str:
        """Set a figure that lists its rows."""

        def show() -> None:
            self._view.listing = title, rows(), ListView()

        label = f"{words}: list the rows of {title}"
        return self.button(words, f"list_{next(self._links)}", show, "plain", aria_label=label)

    def answer(self, headline: str, cautions: str, basis: str, *buttons: str) -> str:
        """Set the card of the headline."""
        caution = markup.element("caution", cautions) if cautions else ""
        words = markup.headline(headline), caution, markup.element("note", basis)
        return box("card", *words, box("line", *buttons), key="card_answer")

    def report(self, name: str, build: Callable[[], Report]) -> str:
        """Set the button that downloads a report."""
        save = partial(live.download, f"{name}.html", "text/html", lambda: build().html().encode())
        return self.button("Report", "download_report", save, icon="download")

    def card(self, key: str, part: Answered, *more: str, wide: bool = False) -> str:
        """Set a part's words beside its figures, or if those are `wide` above them."""
        told = box("", *(markup.element("sentence", each) for each in part.sentences))
        figures = box("stack", *map(str, part.figures), *more)
        body = box("stack" if wide else "beside", told, figures)
        title = markup.element("title", part.title, "h2")
        return box("card review", title, body, reviews.limits(part.limits), key=f"card_{key}")

    def pending(self, key: str, title: str, search: Search[Any], doing: str) -> str:
        """Set the card of a part that is not there."""
        state = markup.problem(search.refusal) if search.refusal else markup.awaited(doing)
        return box("card", markup.element("title", title, "h2"), state, key=f"card_{key}")

    def whole(self, *parts: str) -> Drawing:
        """Finish the page, with any open list of rows."""
        if self._view.listing is None:
            return self.page(*parts)
        title, listed, order = self._view.listing
        table = markup.element("sentence", "There is no such row.")
        if len(listed.rows):
            rows = RowList(self._loaded, listed.rows, order, listed.columns)
            table = rows.draw(self, "rows", self._open, data_closes="true")
        close = partial(setattr, self._view, "listing", None)
        return self.page(*parts, self.dialog(title, "listing", close, box("stack rows", table)))

    def _open(self, row: int) -> None:
        self._view.listing, link = None, self._question.about(row).link()
        page = top_bar.WHY if self._second is None else top_bar.COMPARE
        live.go_to(page, link | dict(self._second or {}))
