"""CSV, TSV and other delimited text."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

import charset_normalizer
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from ratherthan.errors import DataError
from ratherthan.files.errors import OptionError
from ratherthan.files.limits import check_shape
from ratherthan.files.parsing import grids
from ratherthan.files.parsing.grids import MOST_NOTES, Grid, Record
from ratherthan.files.results import Layout

# In order of preference: values hold commas more often than the others.
SEPARATORS = ("\t", ";", "|", ",")
ENCODINGS = ("utf_8", "utf_16", "cp1252")


def read_delimited(
    content: bytes, encoding: str | None, separator: str | None, header_row: int | None
) -> Grid:
    """Read a text file as a grid. Each option that is None is detected."""
    text, encoding = _to_utf8(content, encoding)
    if declared := re.match(rb'"?sep=([ -~\t])"?[\r\n]', text):
        separator = separator or declared[1].decode()
        text = text[declared.end() - 1 :]  # the line stays, empty, so that numbering holds
    if separator == r"\t":
        separator = "\t"
    separator = separator or _find_separator(text)
    if len(separator) != 1 or not separator.isascii() or separator in '"\r\n\0':
        raise DataError(f"The separator must be one character such as ';', not {separator!r}.")
    preview = _preview(text, separator)
    line, names = header = grids.find_header(preview, header_row)

    def body(*, strict: bool) -> Iterator[Record]:
        return (row for row in _records(text, separator, strict=strict) if row[0] > line)

    def line_of(row: int) -> int:
        return next(islice(body(strict=False), row, None))[0]

    first = next(body(strict=False), None)
    table = _read_regular(text, separator, first[0], len(names)) if first else None
    uneven: list[Record] = []
    if table is None:
        table = grids.rows_to_columns(
            _even_rows(body(strict=True), names, separator, uneven), len(names)
        )
    layout = Layout("text", encoding=encoding, separator=separator, header_row=line)
    is_stated = header_row is not None
    grid = grids.build_grid(table, header, preview, layout, line_of, is_header_stated=is_stated)
    if uneven and uneven[0][0] <= line_of(grid.cells.index[-1]):
        raise _uneven_error(uneven[0], names, separator)
    return grid


def _to_utf8(content: bytes, encoding: str | None) -> tuple[bytes, str]:
    """Return the text as UTF-8, and the encoding that it had."""
    if encoding is None:
        best = charset_normalizer.from_bytes(content, cp_isolation=list(ENCODINGS)).best()
        if best is None:
            raise OptionError(
                "The file is not UTF-8, UTF-16 or Windows-1252 text, an .xlsx workbook or "
                "Parquet. If it is text, set its encoding.",
                options=["encoding"],
            )
        text, encoding = str(best), best.encoding
    else:
        try:
            text = content.decode(encoding)
        except (LookupError, UnicodeError) as error:
            raise DataError(f"The file cannot be read as {encoding}: {error}.") from None
    if (zero := text.find("\0")) >= 0:
        line = text.count("\n", 0, zero) + 1
        raise OptionError(
            f"Line {line} holds a zero byte, so the file is not {encoding} text. "
            "Set its encoding (utf-16-le, perhaps), or save it again as CSV.",
            options=["encoding"],
        )
    return text.removeprefix("\ufeff").encode(), encoding


def _lines(text: bytes) -> Iterator[str]:
    return io.TextIOWrapper(io.BytesIO(text), encoding="utf-8", newline="")


def _is_padded(text: bytes, separator: str) -> bool:
    """Say whether spaces after a separator are layout. Otherwise they belong to the value."""
    return separator == " " or f'{separator} "'.encode() in text


def _records(text: bytes, separator: str, *, strict: bool) -> Iterator[Record]:
    """Yield each row but the empty lines, with the line on which it starts."""
    lines = _lines(text)
    if separator == " ":
        lines = (line.strip() for line in lines)
    skip = _is_padded(text, separator)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=skip, strict=strict)
    line = 1
    try:
        for cells in reader:
            if cells:
                yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise DataError(
            f"Line {line} has a quotation mark that is not closed, or an overlong value ({error}). "
            'Write a quotation mark inside a quoted value twice: "".'
        ) from None


def _preview(text: bytes, separator: str) -> list[Record]:
    filled = (row for row in _records(text, separator, strict=False) if grids.is_filled(row[1]))
    return list(islice(filled, grids.PREVIEW_ROWS))


def _find_separator(text: bytes) -> str:
    """Choose the separator that cuts the most rows into the same number of cells."""
    fits: dict[str, tuple[int, int]] = {}
    for separator in (*SEPARATORS, " "):
        try:
            rows = [cells for _, cells in _preview(text, separator)]
        except DataError:
            continue
        widths = Counter(map(len, rows))
        count, width = max(((count, width) for width, count in widths.items()), default=(0, 0))
        # Words have spaces between them too, so ask for more before splitting on those.
        if width > 1 and (
            separator != " "
            or (not fits and count == len(rows) and any(map(grids.looks_numeric, rows[-1])))
        ):
            fits[separator] = (count, width)
        if separator == "," and _is_one_column_of_numbers(rows):
            fits[";"] = (len(rows), 1)  # absent from the file, so nothing is cut
    return max(fits, key=fits.__getitem__, default=",")


def _is_one_column_of_numbers(rows: list[list[str]]) -> bool:
    """Say whether a lone name stands above numbers whose commas are their own."""
    below = [",".join(cells) for cells in rows[1:]]
    return bool(below) and len(rows[0]) == 1 and all(map(grids.looks_numeric, below))


def _read_regular(text: bytes, separator: str, first_line: int, width: int) -> "pa.Table | None":
    """Read plain, even rows at full speed. Return None if any needs a closer look."""
    if _is_padded(text, separator):
        return None
    start = sum(len(line.encode()) for line in islice(_lines(text), first_line - 1))
    names = [str(index) for index in range(width)]
    batches, count = [], 0
    try:
        for batch in pyarrow.csv.open_csv(
            pa.BufferReader(pa.py_buffer(text)[start:]),
            pyarrow.csv.ReadOptions(column_names=names, block_size=1 << 23, use_threads=False),
            pyarrow.csv.ParseOptions(delimiter=separator, newlines_in_values=True),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
        ):
            count += batch.num_rows
            check_shape(count, width)
            batches.append(batch)
    except pa.ArrowInvalid:
        return None
    table = pa.Table.from_batches(batches)
    # Arrow lets an unclosed quotation mark swallow the rows after it.
    breaks = max(text.count(end, start, -2) for end in (b"\r", b"\n")) if b'"' in text else 0
    if breaks >= count and any(
        pc.any(pc.match_substring_regex(cells, r"[\r\n]")).as_py() for cells in table.columns
    ):
        return None
    return table


def _even_rows(
    rows: Iterator[Record], names: list[str], separator: str, uneven: list[Record]
) -> Iterator[list[str]]:
    """Yield rows of the header's width. Others may be notes, so become one cell, and are listed."""
    width, named, since_uneven = len(names), _named_width(names), 0
    for line, cells in rows:
        is_filled = grids.is_filled(cells)
        if grids.is_filled(cells[width:]) or (len(cells) < named and is_filled):
            uneven.append((line, cells))
            cells = [separator.join(cells)]
        if uneven and is_filled:
            since_uneven += 1
        if since_uneven > MOST_NOTES:
            raise _uneven_error(uneven[0], names, separator)
        yield cells[:width]


def _named_width(names: list[str]) -> int:
    return max((index + 1 for index, name in enumerate(names) if name.strip()), default=len(names))


def _uneven_error(row: Record, names: list[str], separator: str) -> DataError:
    line, cells = row
    fix = "Complete or remove the line"
    if len(cells) > len(names):
        fix = f"Put quotation marks around any value that holds {separator!r}"
    return OptionError(
        f"Line {line} has {len(cells)} value(s), but the table has {_named_width(names)} "
        f"column(s). {fix}, or set the separator or the header row.",
        options=["separator", "header_row"],
    )
