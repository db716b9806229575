"""Choosing a row: from the whole table, with a search, or from some rows that a page lists."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from ratherthan import RatherThanError
from ratherthan_dashboard.features.shared import live
from ratherthan_dashboard.features.shared.row_list import ListView, RowList
from ratherthan_dashboard.rendering import markup
from ratherthan_dashboard.rendering.markup import box, tag
from ratherthan_dashboard.session.state import current_session
from ratherthan_dashboard.ui.canvas import Canvas, labelled
from ratherthan_dashboard.work.row_finder import ExtraColumns
from ratherthan_dashboard.work.table_and_model import TableAndModel

KEY = "row_picker"


@dataclass(slots=True)
class Filters:
    """How one table is searched. It outlasts the dialog."""

    words: str = ""
    predicted: Any = None
    wrong: bool = False
    view: ListView = field(default_factory=ListView)

    def change(self, name: str, value: Any) -> None:
        setattr(self, name, value)
        self.view.page = 1

    def rows(self, loaded: TableAndModel) -> RowList:
        """Return the rows that pass. A row's name, such as "applicant 236", finds that row."""
        words = self.words.strip().casefold().removeprefix("edited ")
        for noun in (loaded.row_noun.casefold(), "row"):
            words = words.removeprefix(f"{noun} ")
        return RowList(loaded, loaded.finder.find(words, self.predicted, self.wrong), self.view)


@dataclass(slots=True)
class Picker:
    """The dialog that is open, if one is: its table's key, the table, and who gets the row."""

    request: tuple[str, TableAndModel, Callable[[int], object]] | None = None


@dataclass(slots=True)
class PageList:
    """The list that a page has open in a dialog of its own, and the row that was just chosen."""

    subject: object = None
    view: ListView = field(default_factory=ListView)
    chosen: int | None = None


def open_for(table: str, loaded: TableAndModel, pick: Callable[[int], object]) -> None:
    """From an action, open the table in a dialog. The row that is chosen goes to `pick`."""
    current_session().view(Picker).request = table, loaded, pick


def show_if_open() -> None:
    """Draw the dialog ahead of the page, so that no search holds it up."""
    live.take_events(KEY)
    picker = current_session().view(Picker)
    if picker.request is None:
        return
    table, loaded, pick = picker.request
    canvas, filters = Canvas((KEY, table)), current_session().view(Filters, table)
    close = partial(setattr, picker, "request", None)

    def picked(number: int) -> None:
        pick(number)
        close()

    def pick_first(_: None) -> None:
        with suppress(RatherThanError):
            for number in filters.rows(loaded).in_order()[:1]:
                picked(int(number))

    try:
        found = filters.rows(loaded)
        listed = markup.element("sentence", "No row matches. Try fewer words, or clear a filter.")
        if not found.rows.empty:
            listed = found.draw(canvas, "rows", picked, data_closes="true")
    except RatherThanError as error:
        listed = markup.problem(f"This filter needs the model's answer for every row. {error}")
    searched = _filters(canvas, loaded, filters, canvas.action("first", pick_first))
    inner = box("stack rows", searched, listed)
    live.Component(KEY).show(canvas.page(canvas.dialog("Choose a row", "picker", close, inner)))


def choose(
    loaded: TableAndModel, found: "pd.Index[Any]", key: str, verdicts: ExtraColumns | None = None
) -> int | None:
    """List rows, and return one that is chosen. `verdicts` replace the model's."""
    subject, listing = (key, hash(found.to_numpy().tobytes())), current_session().view(PageList)
    if listing.subject != subject:
        listing.subject, listing.view = subject, ListView()
    # Its own container keeps the list in its place when a file is handed over.
    with st.container(key="overlays_of_list"):
        live.take_events(key)
    chosen, listing.chosen = listing.chosen, None
    canvas, rows = Canvas(subject), RowList(loaded, found, listing.view, verdicts)
    listed = rows.draw(canvas, "rows", partial(setattr, listing, "chosen"))
    live.Component(key).show(canvas.page(box("stack rows", listed)))
    return chosen


def _filters(canvas: Canvas, loaded: TableAndModel, filters: Filters, on_enter: str) -> str:
    explainer, named = loaded.explainer, "A row number" if loaded.ids is None else "An id"
    search = canvas.entry(
        "search",
        filters.words,
        partial(filters.change, "words"),
        type="search",
        placeholder=f"{named}, or values that the row holds",
        autofocus=True,
    )
    labels = {None: "anything"} | {c: explainer.outcomes.words(c) for c in explainer.classes}
    says = canvas.select(
        "predicted", labels, filters.predicted, partial(filters.change, "predicted")
    )
    wrong = canvas.tick("Model was wrong", "wrong", filters.wrong, partial(filters.change, "wrong"))
    return box(
        "line filters",
        tag("form", "", labelled("Search", search), data_action=on_enter),
        labelled("Model says", says),
        "" if loaded.outcomes is None else wrong,
    )
