"""The Fairness view: who gets what by one column, why, and how hard the way out is."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from ratherthan import Fairness
from ratherthan.audit import Proxies, Swaps, SwapTable, WayOut
from ratherthan.files import csv_bytes
from ratherthan_dashboard import reports
from ratherthan_dashboard.features.audit import fairness_choices, review_page
from ratherthan_dashboard.features.audit.fairness_choices import Choices
from ratherthan_dashboard.features.audit.review_page import ReviewCanvas
from ratherthan_dashboard.features.shared import live
from ratherthan_dashboard.rendering import markup
from ratherthan_dashboard.rendering.markup import box
from ratherthan_dashboard.sections import fairness as sections
from ratherthan_dashboard.sections.reviews import Answered
from ratherthan_dashboard.ui.canvas import Drawing
from ratherthan_dashboard.work.question import PageQuestion
from ratherthan_dashboard.work.searches import Search
from ratherthan_dashboard.work.table_and_model import TableAndModel

# The parts that follow the rates, each with what is said while it is worked out.
LATER = {
    "swaps": (Swaps.title, "Asking the model about each row as if it were in each other group."),
    "proxies": (Proxies.title, "Sharing the gap out among the columns."),
    "way_out": (WayOut.title, "Searching for advice for a sample of each group."),
}


class FairnessView:
    """The review that the page's link asks for."""

    def __init__(self, question: PageQuestion, loaded: TableAndModel) -> None:
        self.question, self.loaded = question, loaded
        self.choices = Choices.linked(loaded)
        self.view = review_page.view_of(question, Fairness, loaded.explainer, self.choices)
        self.review = self.view.search("review", self._review)

    def show(self) -> None:
        """Draw each part as soon as it is there."""
        live.Component().show_when_found(self._searches(), self._draw)

    def _review(self) -> Fairness:
        loaded, choices = self.loaded, self.choices
        new = loaded.added.data if loaded.added and not choices.of_reference else None
        return loaded.explainer.fairness(
            choices.column,
            review_page.true_outcomes(loaded) if new is None else None,
            crossed_with=choices.crossed_with,
            bands=choices.band_starts(),
            between=choices.between,
            favourable=choices.favourable,
            rows=new,
        )

    def _part(self, name: str) -> Search[Any]:
        return self.view.search(name, partial(getattr, self.review.result, name))

    def _searches(self) -> Iterator[Search[Any]]:
        if not self.choices.missing(self.loaded):
            yield self.review
        if self.review.result is not None:
            yield from map(self._part, LATER)

    def _draw(self) -> Drawing:
        loaded, review = self.loaded, self.review.result
        canvas = ReviewCanvas(self.view, self.question, loaded)
        fields = fairness_choices.draw(canvas, self.question, loaded, self.choices, review)
        if missing := self.choices.missing(loaded):
            return canvas.whole(fields, box("card", markup.heading(*missing), key="card_answer"))
        if review is None:
            doing = "Asking the model about every row."
            return canvas.whole(
                fields, canvas.pending("answer", "Who gets what?", self.review, doing)
            )
        rates = _numbered(1, sections.rates(review.rates, canvas.link))
        cards = [self._answer(canvas, review), canvas.card("rates", rates, wide=True)]
        for number, (name, (title, doing)) in enumerate(LATER.items(), 2):
            if (part := self._part(name).result) is None:
                cards.append(canvas.pending(name, f"{number}. {title}", self._part(name), doing))
            else:
                cards.append(self._card(canvas, name, part, partial(_numbered, number)))
        return canvas.whole(fields, *cards)

    def _answer(self, canvas: ReviewCanvas, review: Fairness) -> str:
        def table() -> bytes:
            return csv_bytes(review.to_frame().reset_index())

        save = partial(live.download, "fairness.csv", "text/csv", table)
        buttons = (
            canvas.report("fairness", partial(reports.fairness_report, review, self.loaded)),
            canvas.button("CSV", "download_rates", save, icon="download"),
        )
        held_out = review_page.held_out_note(self.loaded) if review.rates.known else ""
        basis = f"{review.assurance()} {held_out}"
        return canvas.answer(review.headline(), review.assumption(), basis, *buttons)

    def _card(
        self, canvas: ReviewCanvas, name: str, part: Any, numbered: Callable[[Answered], Answered]
    ) -> str:
        if isinstance(part, Swaps):
            most, more = self._fold(canvas, part, "all_swaps")
            return canvas.card(name, numbered(sections.swaps(part, canvas.link, most)), more)
        if isinstance(part, Proxies):
            effects = part.effects if part.effects and part.effects.mediators else None
            most, more = self._fold(canvas, effects, "all_effects")
            return canvas.card(name, numbered(sections.proxies(part, canvas.link, most)), more)
        return canvas.card(name, numbered(sections.way_out(part, canvas.link)))

    def _fold(
        self, canvas: ReviewCanvas, table: SwapTable | None, field: str
    ) -> tuple[int | None, str]:
        """Say how many swaps to show, and set the button for the rest."""
        total, few = len(sections.changing(table)) if table else 0, sections.MOST_SWAPS
        button = canvas.all_or_few(total, few, "swap", self.view, field)
        return None if getattr(self.view, field) else few, button


def _numbered(number: int, part: Answered) -> Answered:
    return part._replace(title=f"{number}. {part.title}")
