"""Find the table among a file's rows: its header, its cells, and what surrounds them."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import islice

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ratherthan.errors import DataError
from ratherthan.files.errors import OptionError
from ratherthan.files.limits import check_shape
from ratherthan.files.parsing.cells import TEXT, matches, stripped
from ratherthan.files.results import Layout
from ratherthan.files.spelling import tidy

# A row's line number, and its cells.
Record = tuple[int, list[str]]

PREVIEW_ROWS = 200
_BATCH_CELLS = 500_000
_NUMBER = re.compile(r"[-+]?[.,]?\d[\d.,]*(e[-+]?\d+)?", re.IGNORECASE)
_UNIT = re.compile(r"[-%$€£¥₹]|[(\[][^\d].*[)\]]")
_TOTAL = re.compile(r"((grand )?totals?|sum|summe|gesamt|totaal|totale):?", re.IGNORECASE)
MOST_NOTES = 30
_NOTE_LABEL = re.compile(
    r"(data )?(sources?|notes?|n\.?b\.?|remarks?|quellen?|hinweise?|anmerkung(en)?|fuentes?|"
    r"fontes?|notas?|bron|źródło) ?:|©",
    re.IGNORECASE,
)
_NOTE_SIGN = re.compile(r"[*†#]+ ?[^\W\d]+ |\(\d+ rows?( affected)?\)$")


@dataclass(frozen=True, slots=True)
class Grid:
    """Named columns, before their kinds are known."""

    cells: pd.DataFrame
    layout: Layout
    describe_row: Callable[[int], str]  # from a label of `cells.index` to, say, "line 7"
    notes: list[str]


def is_filled(cells: Sequence[str]) -> bool:
    return any(map(str.strip, cells))


def looks_numeric(cell: str) -> bool:
    return _NUMBER.fullmatch(cell.strip()) is not None


def find_header(preview: Sequence[Record], header_row: int | None) -> Record:
    """Pick the header among the first filled rows. Line 0 with blank names stands for none."""
    if not preview:
        raise DataError("The file is empty.")
    check_shape(0, max(len(cells) for _, cells in preview))
    if header_row == 0:
        return 0, [""] * max(len(cells) for _, cells in preview)
    if header_row is not None:
        for record in preview:
            if record[0] == header_row:
                return record
        raise DataError(
            f"The header cannot be row {header_row}: it must be one of the first "
            f"{PREVIEW_ROWS} filled rows. Rows count from 1; 0 means no header."
        )
    counts = [sum(bool(cell.strip()) for cell in cells) for _, cells in preview]
    usual = Counter(counts[len(counts) // 2 :]).most_common(1)[0][0]
    # A title fills few cells. A header may leave the first blank, above a saved index.
    wide = (
        index
        for index, (_, cells) in enumerate(preview)
        if 2 * counts[index] > usual or (usual == 2 and not cells[0].strip())
    )
    first = next(wide)
    for index in range(first + 1, len(preview) - 1):
        if counts[first] >= usual:
            break
        if counts[index] > counts[first]:
            first = index if _is_better_header(preview, index) else first
            break
    _check_is_header(preview[first:])
    return preview[first]


def _is_better_header(preview: Sequence[Record], index: int) -> bool:
    """Say whether a row is a better header than the narrower rows above it."""
    (before, above), (line, cells), (_, below) = preview[index - 1 : index + 2]
    set_apart = line > before + 1 or len(above) < len(cells)
    return not any(map(looks_numeric, cells)) and (set_apart or any(map(looks_numeric, below)))


def _check_is_header(rows: Sequence[Record]) -> None:
    """Refuse a first row that has numbers wherever the row below it does."""
    line, names = rows[0]
    numbers = [name.strip() for name in names if looks_numeric(name)]
    if len(numbers) > 1 and numbers == [str(number) for number in range(len(numbers))]:
        return  # how pandas names an array's columns
    below = rows[1][1] if len(rows) > 1 else []
    pairs = zip(names, below, strict=False)
    above_numbers = [name for name, cell in pairs if looks_numeric(cell)]
    if above_numbers and all(map(looks_numeric, above_numbers)):
        raise OptionError(
            f"Row {line} should name the columns, but holds numbers such as {numbers[0]}. "
            f"Set the header row to 0 if there is no header, or to {line} if these are names.",
            options=["header_row"],
        )


def rows_to_columns(rows: Iterable[list[str]], width: int) -> "pa.Table":
    """Pack rows into columns, a batch at a time. Short rows are filled with empty cells."""
    batches, count, rows = [], 0, iter(rows)
    while batch := list(islice(rows, max(_BATCH_CELLS // width, 1))):
        count += len(batch)
        width = max(width, *map(len, batch))
        check_shape(count, width)
        columns = zip(*(row + [""] * (width - len(row)) for row in batch), strict=True)
        arrays = {str(index): pa.array(cells, pa.string()) for index, cells in enumerate(columns)}
        batches.append(pa.table(arrays))
    return pa.concat_tables(batches, promote_options="default") if batches else pa.table({})


def build_grid(
    body: "pa.Table",
    header: Record,
    preview: Sequence[Record],
    layout: Layout,
    line_of: Callable[[int], int],
    *,
    is_header_stated: bool,
) -> Grid:
    """Name the columns under a header, and leave out what is not data, with a note of each.

    `line_of` gives the line in the file of each row of `body`. Cells keep their spaces.
    """

    def describe_row(row: int) -> str:
        return f"{'line' if layout.format == 'text' else 'row'} {line_of(row)}"

    notes = []
    if above := [cells for line, cells in preview if line < header[0]]:
        title = next(cell.strip() for cell in above[0] if cell.strip())
        notes.append(f"Left out {len(above)} row(s) above the header, starting {title[:60]!r}.")
    frame = _filled_part(body, header)
    if not is_header_stated:
        _check_is_not_data(frame, header)
    if count := _count_footnotes(frame, line_of):
        text = next(cell.strip() for cell in frame.iloc[-count] if cell.strip())
        notes.append(f"Left out {count} row(s) under the table, starting {text[:60]!r}.")
        frame = frame.iloc[:-count]
    if _are_units(frame):
        notes.append(f"Left out the units on {describe_row(frame.index[0])}.")
        frame = frame.iloc[1:]
    if label := _total_label(frame):
        notes.append(f"Left out the {label!r} row on {describe_row(frame.index[-1])}.")
        frame = frame.iloc[:-1]
    return Grid(frame, layout, describe_row, notes)


def _filled_part(body: "pa.Table", header: Record) -> pd.DataFrame:
    """Name the columns. Drop empty rows, and columns with neither a name nor a value."""
    line, names = header
    names = [*map(tidy, names), *[""] * (body.num_columns - len(names))]
    columns, filled = [], pa.scalar(False)
    for index, (name, cells) in enumerate(zip(names, body.columns, strict=False)):
        cells = cells.fill_null("")
        has_value = pc.not_equal(pc.utf8_trim_whitespace(cells), "")
        if name or pc.any(has_value).as_py():
            filled = pc.or_(filled, has_value)
            default = f"Unnamed: {index}" if line else f"column {index + 1}"
            columns.append(pd.Series(pd.array(cells, dtype=TEXT), name=name or default))
    if not columns or not pc.any(filled).as_py():
        raise DataError("The table has a header but no rows.")
    check_names([str(column.name) for column in columns])
    frame = pd.concat(columns, axis=1)
    if not pc.all(filled).as_py():
        frame = frame[filled.to_numpy()]
    return frame


def _check_is_not_data(frame: pd.DataFrame, header: Record) -> None:
    """Refuse a header whose words come again as values, unless numbers below show it is one."""
    if matches(frame.iloc[0], r"\s*[-+]?[\d.,]*\d\s*").any():
        return
    written = {tidy(cell): cell for cell in header[1]}
    again = pd.DataFrame({name: frame[name] == written.get(name, name) for name in frame.columns})
    repeated = again.columns[again.any()]
    if 2 * len(repeated) >= frame.shape[1]:
        raise OptionError(
            f"Row {header[0]} should name the columns, but {repeated[0]!r} is also a value below "
            f"it. Set the header row to 0 if there is no header, or to {header[0]} if these are "
            "names.",
            options=["header_row"],
        )


def check_names(names: Sequence[str]) -> None:
    """Refuse a name that several columns have."""
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise OptionError(
            f"Several columns are named {repeated[0]!r}. Rename one, or set the header row.",
            options=["header_row"],
        )


def _are_units(frame: pd.DataFrame) -> bool:
    """Say whether the first row holds nothing but units, such as (kg), [-] or $."""
    cells = [cell.strip() for cell in frame.iloc[0] if cell.strip()]
    return len(frame) > 1 and all(map(_UNIT.fullmatch, cells))


def _total_label(frame: pd.DataFrame) -> str | None:
    """Find a last row that holds only numbers and the word "total", which no other row has."""
    words = [(name, cell) for name, cell in frame.iloc[-1].items() if re.search(r"[^\W\d]", cell)]
    words = [(name, cell) for name, cell in words if not looks_numeric(cell)]
    if len(frame) > 1 and len(words) == 1:
        name, label = words[0]
        if _TOTAL.fullmatch(label.strip()) and (frame[name] == label).sum() == 1:
            return str(label).strip()
    return None


def _count_footnotes(frame: pd.DataFrame, line_of: Callable[[int], int]) -> int:
    """Count the last rows that are notes. A row that merely has empty cells is not one."""
    count = 0
    for back in range(1, min(MOST_NOTES, len(frame) - 1) + 1):
        filled = [(name, cell.strip()) for name, cell in frame.iloc[-back].items() if cell.strip()]
        name, text = filled[0]
        is_alone = len(filled) == 1 and frame.shape[1] > 1
        if not is_alone and not (_NOTE_LABEL.match(text) and name == frame.columns[0]):
            break
        above = stripped(frame[name].iloc[:-back])
        if matches(above, r".*:.*").mean() > 0.5 or (above == text).any():
            break  # the column's own values look like this
        if _NOTE_LABEL.match(text) or _NOTE_SIGN.match(text):
            count = back
        elif re.search(r"[^\W\d]{2}", text) and re.search(r"[ :]", text):
            is_among_numbers = not text[0].isdigit() and not matches(above, r".*\pL\pL.*").any()
            before, own = frame.index[-back - 1], frame.index[-back]
            if is_among_numbers or line_of(own) > line_of(before) + 1:
                count = back
    return count
