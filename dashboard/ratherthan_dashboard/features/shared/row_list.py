"""Rows as a table to sort, page through and choose from, by mouse or keyboard."""

import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any

import pandas as pd

from ratherthan import RatherThanError
from ratherthan.wording import actual_value_text
from ratherthan_dashboard import text
from ratherthan_dashboard.features.shared import downloads
from ratherthan_dashboard.rendering import markup
from ratherthan_dashboard.rendering.markup import box, tag
from ratherthan_dashboard.sections.reviews import in_words
from ratherthan_dashboard.ui.canvas import Canvas, labelled
from ratherthan_dashboard.work.row_finder import ExtraColumns
from ratherthan_dashboard.work.table_and_model import TableAndModel

PAGE_ROWS = 50
MOST_COLUMNS = 100
LONG_NAME = 28
# Columns of these kinds are sorted as text.
UNORDERED = ("mixed", "mixed-integer")


@dataclass(slots=True)
class ListView:
    """Which page of a list is shown, counted from 1, and by which column it is sorted."""

    page: int = 1
    sorted_by: int | None = None
    descending: bool = False

    def sort(self, column: int) -> None:
        """Sort by a column, or the other way if that is so already."""
        self.descending = column == self.sorted_by and not self.descending
        self.sorted_by, self.page = column, 1


@dataclass(frozen=True, slots=True)
class RowList:
    """Some of a table's rows. `verdicts` are listed in place of the model's."""

    loaded: TableAndModel
    rows: "pd.Index[Any]"
    view: ListView
    verdicts: ExtraColumns | None = None

    def in_order(self) -> "pd.Index[Any]":
        """Return every row as the view sorts them, with empty cells last."""
        columns, by = self._columns(), self.view.sorted_by
        if by is None or by >= len(columns):
            return self.rows
        cells = columns[by][1](self.rows)
        if cells.dtype == object and pd.api.types.infer_dtype(cells) in UNORDERED:
            cells = cells.astype("str").where(cells.notna())
        return cells.sort_values(ascending=not self.view.descending, kind="stable").index

    def frame(self, rows: "pd.Index[Any]") -> pd.DataFrame:
        """Tabulate rows. Titles may recur, since a user's column may be called "Row" too."""
        columns = self._columns()
        frame = pd.DataFrame({at: cells(rows) for at, (_, cells) in enumerate(columns)})
        return frame.set_axis([title for title, _ in columns], axis="columns")

    def draw(self, canvas: Canvas, key: str, pick: Callable[[int], object], **picking: Any) -> str:
        """Set one page of the rows. `picking` are attributes that say what else a pick does."""
        pages = math.ceil(len(self.rows) / PAGE_ROWS)
        start = (min(self.view.page, pages) - 1) * PAGE_ROWS
        shown = self.frame(self.in_order()[start : start + PAGE_ROWS])
        head = tag("tr", "", *self._headings(canvas, key, shown.columns[:MOST_COLUMNS]))
        lines = _lines(shown.iloc[:, :MOST_COLUMNS])
        body = tag("tbody", "", *lines, key=key, data_action=canvas.action(key, pick), **picking)
        note = f"{text.count(len(self.rows), 'row')}. Click one to open it, or use the arrow keys."
        if len(shown.columns) > MOST_COLUMNS:
            note += f" The CSV has the columns after the first {MOST_COLUMNS}."
        csv = downloads.csv_button(canvas, f"{key}_csv", lambda: self.frame(self.in_order()))
        foot = box("line pager", *self._pager(canvas, key, pages), csv)
        table = box("table", tag("table", "", tag("thead", "", head), body))
        return table + box("line spread", markup.element("note", note), foot)

    def _columns(self) -> list[tuple[str, Callable[["pd.Index[Any]"], "pd.Series[Any]"]]]:
        """List each column's title, and how to get its cells: a large table is read in part."""
        loaded, ids, held_out = self.loaded, self.loaded.ids, self.loaded.held_out
        columns: list[tuple[str, Callable[[pd.Index[Any]], pd.Series[Any]]]] = [
            ("Row", pd.Index.to_series) if ids is None else (str(ids.name or "Row"), ids.reindex)
        ]
        if self.verdicts is None:
            columns.append(("Model says", self._predicted))
        else:
            columns += [(title, cells.reindex) for title, cells in self.verdicts]
        if (recorded := loaded.recorded) is not None:
            columns.append(
                (
                    "Recorded",
                    lambda rows: in_words(loaded.explainer.outcomes, recorded.reindex(rows)),
                )
            )
        if held_out is not None:
            words = {True: "yes", False: "no"}
            columns.append(("Held out", lambda rows: rows.to_series().isin(held_out).map(words)))
        labels, inputs = loaded.explainer.labels, loaded.inputs
        return columns + [(labels[str(name)], cells.reindex) for name, cells in inputs.items()]

    def _predicted(self, rows: "pd.Index[Any]") -> "pd.Series[Any]":
        # A row that the model refuses says why when it is opened.
        with suppress(RatherThanError):
            return in_words(self.loaded.explainer.outcomes, self.loaded.predictions(rows))
        return pd.Series("", index=rows)

    def _headings(self, canvas: Canvas, key: str, titles: "pd.Index[str]") -> list[str]:
        headings = []
        for index, title in enumerate(titles):
            order = icon = None
            if index == self.view.sorted_by:
                order = "descending" if self.view.descending else "ascending"
                icon = "arrow_downward" if self.view.descending else "arrow_upward"
            name, sort = text.shorten(title, LONG_NAME), partial(self.view.sort, index)
            button = canvas.button(name, f"{key}_sort_{index}", sort, "plain trailing", icon)
            headings.append(tag("th", "", button, scope="col", title=title, aria_sort=order))
        return headings

    def _pager(self, canvas: Canvas, key: str, pages: int) -> list[str]:
        if pages == 1:
            return []

        def turn(step: int) -> None:
            self.view.page = max(1, min(min(self.view.page, pages) + step, pages))

        def typed(written: str) -> None:
            with suppress(ValueError):
                turn(int(written) - min(self.view.page, pages))

        page = min(self.view.page, pages)
        field = canvas.entry(f"{key}_page", str(page), typed, type="number", min=1, max=pages)
        return [
            canvas.button("Earlier", f"{key}_earlier", partial(turn, -1), disabled=page == 1),
            labelled(f"Page (1 to {pages:,})", field),
            canvas.button("Later", f"{key}_later", partial(turn, 1), disabled=page == pages),
        ]


def _lines(shown: pd.DataFrame) -> list[str]:
    """Only the first line is a stop for Tab; the arrow keys reach the others."""
    lines = []
    for at, (number, name, *values) in enumerate(shown.astype(object).itertuples(name=None)):
        cells = (
            f"<td>{text.html(actual_value_text(None if pd.isna(value) else value, ''))}</td>"
            for value in values
        )
        first = tag("th", "", text.html("" if pd.isna(name) else name), scope="row")
        stop = -1 if at else 0
        lines.append(tag("tr", "", first, *cells, data_pick=number, tabindex=stop))
    return lines
