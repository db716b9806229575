"""Write tables as CSV, Parquet or Excel, so that a spreadsheet never runs users' text."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import IO, Any

import pandas as pd

from ratherthan.errors import DataError
from ratherthan.saving import write_whole
from ratherthan.tables.columns import plain

EXCEL_ROWS, EXCEL_COLUMNS = 1_048_575, 16_384
# What starts a formula, unless the whole text is a plain number.
_FORMULA = re.compile(r"(?![+-]?[\d.]+\Z)(?:[\t\r]|\s*[=+\-@])")
_NOT_IN_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
# Without it, Excel takes UTF-8 for the computer's own code page.
_BYTE_ORDER_MARK = "\ufeff"


def csv_bytes(frame: pd.DataFrame, *, header: bool = True) -> bytes:
    """Return the columns, without the index, as CSV. Text like a formula gets a `'` before it."""
    safe = frame.copy(deep=False)
    for index, (_, cells) in enumerate(frame.items()):
        if not pd.api.types.is_numeric_dtype(cells.dtype):
            safe.isetitem(index, cells.astype(object).map(_escape_formula).array)
    names = [_escape_formula(str(name)) for name in frame.columns]
    text = safe.to_csv(index=False, header=names if header else False, lineterminator="\r\n")
    return (_BYTE_ORDER_MARK + text if header else text).encode()


def check_output(path: Path, rows: int = 0, columns: int = 0) -> None:
    """Refuse a file that could not be written, before any work is done for it."""
    suffix = path.suffix.lower()
    if suffix not in _WRITERS:
        raise DataError(f"{path.name!r} must end in .csv, .parquet or .xlsx.")
    if not path.parent.is_dir():
        raise DataError(f"There is no folder {str(path.parent)!r} to write {path.name!r} in.")
    if suffix == ".xlsx" and (rows > EXCEL_ROWS or columns > EXCEL_COLUMNS):
        raise DataError(
            f"An Excel sheet holds {EXCEL_ROWS:,} rows of {EXCEL_COLUMNS:,} columns, not "
            f"{rows:,} of {columns:,}. Write CSV or Parquet."
        )


def write_table(parts: Iterable[pd.DataFrame], path: Path) -> None:
    """Write frames of equal columns and types as one table. The file appears whole, or not at all.

    Raises
    ------
    DataError
        If the format is unknown or the file cannot be written.
    """
    check_output(path)
    write_whole(path, lambda stream: _WRITERS[path.suffix.lower()](parts, stream))


def _escape_formula(value: Any) -> Any:
    return f"'{value}" if isinstance(value, str) and _FORMULA.match(value) else value


def _write_csv(parts: Iterable[pd.DataFrame], stream: IO[bytes]) -> None:
    for index, part in enumerate(parts):
        stream.write(csv_bytes(part, header=index == 0))


def _write_parquet(parts: Iterable[pd.DataFrame], stream: IO[bytes]) -> None:
    import pyarrow as pa
    import pyarrow.parquet as pq

    tables = (pa.Table.from_pandas(part, preserve_index=False) for part in parts)
    first = next(tables)
    with pq.ParquetWriter(stream, first.schema) as writer:
        writer.write_table(first)
        for table in tables:
            writer.write_table(table)


def _write_excel(parts: Iterable[pd.DataFrame], stream: IO[bytes]) -> None:
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell

    book = Workbook(write_only=True)
    sheet = book.create_sheet("Table")
    sheet.freeze_panes = "B2"

    def cell(value: Any) -> Any:
        value = plain(value)
        if value is None or isinstance(value, int | float):
            return value
        text = WriteOnlyCell(sheet, _NOT_IN_XML.sub("\ufffd", str(value)))
        text.data_type = "s"  # or else a leading = would make it a formula
        return text

    for index, part in enumerate(parts):
        if index == 0:
            sheet.append([cell(name) for name in part.columns])
        for row in part.itertuples(index=False, name=None):
            sheet.append([cell(value) for value in row])
    book.save(stream)


_WRITERS = {".csv": _write_csv, ".parquet": _write_parquet, ".xlsx": _write_excel}
