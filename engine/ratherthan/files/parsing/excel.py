"""Excel workbooks. Cells become text, so that a sheet is read exactly as its CSV would be."""

import io
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import closing
from itertools import islice
from typing import Any

from ratherthan.errors import DataError
from ratherthan.files.limits import check_shape, check_size
from ratherthan.files.parsing import grids
from ratherthan.files.parsing.grids import Grid, Record
from ratherthan.files.results import Layout


def read_excel(content: bytes, sheet: str | None, header_row: int | None) -> Grid:
    """Read one sheet as a grid: the fullest visible one, unless `sheet` names another."""
    import openpyxl

    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            check_size(sum(entry.file_size for entry in archive.infolist()), "Unpacked, the file")
            if "schema.json" in archive.namelist():
                raise DataError(
                    "The file is a skops model file, not a table. Give it as the model."
                )
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", module="openpyxl")  # about styles, not values
            book = openpyxl.load_workbook(
                io.BytesIO(content), read_only=True, data_only=True, keep_links=False
            )
            with closing(book):
                return _read_book(book, sheet, header_row)
    except (DataError, MemoryError):
        raise
    except Exception as error:
        # A damaged workbook fails in the zip, XML or cell reader, each in its own way.
        raise DataError(
            f"The file is damaged, or is an archive but not an .xlsx workbook ({error}). "
            "Save it again as .xlsx or CSV."
        ) from error


def _read_book(book: Any, sheet: str | None, header_row: int | None) -> Grid:
    sheets = {worksheet.title: worksheet for worksheet in book.worksheets}
    notes = []
    if sheet is None:
        sheet = max(sheets, key=lambda title: _fullness(sheets[title]))
        if len(sheets) > 1:
            notes.append(f"Read the sheet {sheet!r}, one of {len(sheets)}.")
    elif sheet not in sheets:
        raise DataError(f"There is no sheet {sheet!r}; choose from {', '.join(map(repr, sheets))}.")
    preview = _preview(sheets[sheet])
    line, names = header = grids.find_header(preview, header_row)
    lines: list[int] = []

    def rows() -> Iterator[list[str]]:
        for number, cells in _records(sheets[sheet]):
            if number > line:
                lines.append(number)
                yield cells + [""] * (len(names) - len(cells))

    layout = Layout("excel", tuple(sheets), sheet, header_row=line)
    body = grids.rows_to_columns(rows(), len(names))
    is_stated = header_row is not None
    grid = grids.build_grid(
        body, header, preview, layout, lines.__getitem__, is_header_stated=is_stated
    )
    grid.notes.extend(notes)
    return grid


def _fullness(worksheet: Any) -> tuple[bool, int]:
    return worksheet.sheet_state == "visible", sum(len(cells) for _, cells in _preview(worksheet))


def _preview(worksheet: Any) -> list[Record]:
    return list(islice(_records(worksheet), grids.PREVIEW_ROWS))


def _records(worksheet: Any) -> Iterator[Record]:
    worksheet.reset_dimensions()  # some programs state a wrong size, which would cut rows off
    for number, row in enumerate(worksheet.iter_rows(), start=1):
        check_shape(number - 1, 1)
        cells = [_text(cell) for cell in row]
        while cells and not cells[-1].strip():
            cells.pop()
        if cells:
            yield number, cells


def _text(cell: Any) -> str:
    """Write a cell as text. A whole number keeps the leading zeros that its format shows."""
    value = cell.value
    if value is None:
        return ""
    if isinstance(value, float) and not value.is_integer():
        # A fourth decimal keeps a stored 1.234 from looking like a thousand.
        text = repr(value)
        return f"{text}0" if text[-4:-3] == "." else text
    if type(value) in (int, float):
        shown = cell.number_format or ""
        is_zero_padded = set(shown) == {"0"}
        return str(int(value)).zfill(len(shown) if is_zero_padded else 0)
    return str(value).removesuffix(" 00:00:00")
