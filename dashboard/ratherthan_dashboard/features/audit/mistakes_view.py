"""The Mistakes and Second model views: which decisions are wrong or change, and what marks them."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import streamlit as st

from ratherthan import Flips, Mistakes
from ratherthan_dashboard import reports
from ratherthan_dashboard.features.audit import review_page
from ratherthan_dashboard.features.audit.review_page import ReviewCanvas, ReviewView
from ratherthan_dashboard.features.shared import live, top_bar
from ratherthan_dashboard.rendering import markup
from ratherthan_dashboard.sections import mistakes as sections
from ratherthan_dashboard.ui.canvas import Drawing
from ratherthan_dashboard.work.pairing import MODE, MODELS, SecondModel
from ratherthan_dashboard.work.question import PageQuestion
from ratherthan_dashboard.work.searches import Search
from ratherthan_dashboard.work.table_and_model import TableAndModel

# With many classes, the rarer kinds are left to the report.
MOST_CASES = 6


def show_mistakes(question: PageQuestion, loaded: TableAndModel) -> None:
    """Set the wrong decisions beside the right ones, if the table records the outcomes."""
    if (target := review_page.true_outcomes(loaded)) is None:
        with st.container(key="card_audit_waiting"):
            note = "This needs a column of true outcomes, whose values are the model's labels."
            st.html(markup.heading("No true outcomes are known", note))
            st.page_link(top_bar.DATA, label="Choose it under Data and model")
        return
    view = review_page.view_of(question, Mistakes, loaded.explainer)
    _show(view, view.search("all", partial(loaded.explainer.mistakes, target)), question, [loaded])


def show_flips(question: PageQuestion, loaded: TableAndModel, second: SecondModel) -> None:
    """Tell the decisions that a second model changes."""
    other = second.loaded.explainer
    view = review_page.view_of(question, Flips, loaded.explainer, other)
    flips = partial(loaded.explainer.flips, other, review_page.true_outcomes(loaded))
    link = second.link() | {MODE: MODELS}
    _show(view, view.search("all", flips), question, [loaded, second.loaded], link)


def _show(
    view: ReviewView,
    search: Search[Mistakes] | Search[Flips],
    question: PageQuestion,
    models: Sequence[TableAndModel],
    second: dict[str, str] | None = None,
) -> None:
    def findings() -> list[Search[list[str]]]:
        cases = search.result.cases[:MOST_CASES] if search.result else []
        return [view.search(at, each.findings) for at, each in enumerate(cases)]

    def searches() -> Iterator[Search[Any]]:
        yield search
        yield from findings()

    def draw() -> Drawing:
        canvas = ReviewCanvas(view, question, models[0], second)
        if (found := search.result) is None:
            return canvas.whole(canvas.pending("answer", "", search, "Asking about every row."))
        basis = f"{found.assurance()} {review_page.held_out_note(models[0])}"
        report = canvas.report("mistakes", partial(reports.mistakes_report, found, models))
        cards = [canvas.answer(found.headline(), "", basis, report)]
        for at, more in enumerate(findings()):
            part = sections.cases(found.cases[at], canvas.link, is_whole=more.result is not None)
            state = markup.problem(more.refusal) if more.refusal else ""
            state = state if more.is_done else markup.awaited("Asking the model more about them.")
            cards.append(canvas.card(f"cases_{at}", part, state))
        if hidden := len(found.cases) - len(findings()):
            cards.append(markup.element("note", f"The report has {hidden:,} more, all rarer."))
        return canvas.whole(*cards)

    live.Component().show_when_found(searches(), draw)
