"""Step one: the table, how it is read, and which columns are the target and the id."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from ratherthan.files import Layout, TableFile
from ratherthan_dashboard import text
from ratherthan_dashboard.ui import controls
from ratherthan_dashboard.work.data import reading
from ratherthan_dashboard.work.data.choices import ReadOptions
from ratherthan_dashboard.work.data.upload_state import UploadState

SEPARATORS = {",": "Comma", ";": "Semicolon", "\t": "Tab", "|": "Bar", " ": "Spaces"}
DECIMALS = {".": "Point: 1,234.5", ",": "Comma: 1.234,5"}
DATE_ORDERS = {True: "Day first", False: "Month first"}
ENCODINGS = {
    "utf_8": "UTF-8",
    "utf_16": "UTF-16",
    "cp1252": "Windows-1252",
    "cp1250": "Windows-1250, Central European",
    "cp1251": "Windows-1251, Cyrillic",
    "cp1253": "Windows-1253, Greek",
    "cp1254": "Windows-1254, Turkish",
    "cp1255": "Windows-1255, Hebrew",
    "cp1256": "Windows-1256, Arabic",
    "cp1257": "Windows-1257, Baltic",
    "mac_roman": "Mac Roman",
    "cp932": "Shift JIS",
    "gb18030": "GB 18030",
    "cp950": "Big5",
    "cp949": "Korean",
}
HEADER_ROWS = {0: "No header"} | {row: f"Row {row}" for row in range(1, 101)}


def show(uploads: UploadState) -> None:
    """Draw the card."""
    given, table = uploads.setup.table, uploads.table
    controls.step(1, "Table", "CSV, TSV, Excel or Parquet, as you saved it.", table is not None)
    controls.upload("Table file", "table_file", "Opening the file", uploads.take_table)
    if given is None:
        return
    detail = "Not read"
    if table is not None:
        rows, columns = table.data.shape
        detail = f"{text.count(rows, 'row')} · {text.count(columns, 'column')}"
    controls.file_label(given.name, detail)
    controls.problem(uploads.problems.get("table"))
    if table is not None:
        _roles(uploads, table)
    layout = uploads.outline.layout if uploads.outline else None
    options(uploads.setup.reading, layout, uploads.read_with, is_read=table is not None)
    controls.notes(table.notes if table else ())


def _roles(uploads: UploadState, table: TableFile) -> None:
    target, id_column = reading.roles(uploads.setup, table)
    names = {name: name for name in reading.keys(table)}
    with st.container(key="grid_roles"):
        controls.choose(
            "Target",
            "target",
            {None: "No target"} | names,
            target,
            lambda name: uploads.change(target=name, classes=None),
            help="The recorded outcome. Only training and accuracy need it.",
        )
        controls.choose(
            "Id column",
            "id_column",
            {None: "No id column"} | names,
            id_column,
            lambda name: uploads.change(id_column=name),
            help="What to call each row: an id or a name.",
        )


def options(
    chosen: ReadOptions,
    layout: Layout | None,
    read_with: Callable[..., None],
    *,
    is_read: bool,
    prefix: str = "",
) -> None:
    """Draw the options that apply to the format; all of them while the format is unknown."""

    def option(label: str, name: str, titles: dict[Any, str]) -> None:
        found, value = getattr(layout, name, None), getattr(chosen, name)
        is_detected = value is None and found is not None
        automatic = f"{titles.get(found, found)} (detected)" if is_detected else "Detect"
        titles = {None: automatic} | titles | ({} if value in (None, *titles) else {value: value})
        controls.choose(label, prefix + name, titles, value, lambda new: read_with(**{name: new}))

    kind = layout.format if layout else None
    with st.container(key=f"grid_{prefix}options"):
        if kind == "excel" and layout is not None:
            option("Sheet", "sheet", {sheet: sheet for sheet in layout.sheets})
        if kind in ("text", None):
            option("Separator", "separator", SEPARATORS)
            option("Encoding", "encoding", ENCODINGS)
        if kind != "parquet":
            option("Header", "header_row", HEADER_ROWS)
        if kind != "parquet" or not is_read or chosen.decimal or chosen.day_first is not None:
            option("Decimal mark", "decimal", DECIMALS)
            option("Dates", "day_first", DATE_ORDERS)
        if kind is None:
            st.text_input(
                "Sheet",
                placeholder="Its name, in Excel",
                **controls.bound(
                    f"{prefix}sheet_name",
                    chosen.sheet or "",
                    lambda new: read_with(sheet=new or None),
                ),
            )
