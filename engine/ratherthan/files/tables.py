"""Read a table file: find its cells, type its columns, and match them to any model's."""

import hashlib
import os
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from ratherthan.errors import DataError
from ratherthan.files.kinds import kind_of, lookalikes, suggest_id, suggest_target, summarise
from ratherthan.files.limits import check_size
from ratherthan.files.matching.conversion import Conversion, Match, apply_map, for_columns
from ratherthan.files.matching.inputs import Input, model_inputs
from ratherthan.files.matching.names import pair_columns
from ratherthan.files.matching.probing import readings_to_try
from ratherthan.files.parsing.cells import TEXT, Cells, is_text
from ratherthan.files.parsing.columns import ParsedTable, ParseOptions, parse_columns
from ratherthan.files.parsing.formats import grid_of
from ratherthan.files.parsing.grids import Grid
from ratherthan.files.results import KINDS, Kind, TableFile
from ratherthan.files.spelling import fold_name
from ratherthan.files.value_map import MappingOption, ValueMap, as_value_map

# What the model takes in each of the table's columns that it uses, in the model's order.
Pairs = Mapping[Hashable, Input]


def read_table(
    source: str | os.PathLike[str] | bytes,
    name: str | None = None,
    *,
    sheet: str | None = None,
    encoding: str | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    day_first: bool | None = None,
    header_row: int | None = None,
    kinds: Mapping[str, Kind] | None = None,
    model: Any = None,
    features: Sequence[str] | None = None,
    mapping: MappingOption = None,
) -> TableFile:
    r"""Read delimited text, an Excel workbook or Parquet. Each option left as None is detected.

    Parameters
    ----------
    source
        A path, or the file's bytes.
    name
        What to call the table. The default is the file's name.
    sheet
        The Excel sheet.
    encoding, separator
        Those of a text file.
    decimal
        The decimal mark: "." or ",".
    day_first
        Whether 01/02/2024 is in February.
    header_row
        The row of column names, counted from 1; 0 if there is none.
    kinds
        `{column: kind}`, where a kind is "number", "category", "date", "id" or "text".
    model
        A fitted model, whose names and types the columns then get.
    features, mapping
        As for `match_table`.

    Returns
    -------
    TableFile
        The table as `data`, with how it was read and notes on all that was left out or respelled.

    Raises
    ------
    UnknownValuesError, PercentScaleError
        If a column needs a `mapping` to suit the model.
    DataError
        If the file is unreadable, ambiguous or too large, or lacks a column of the model's.

    Examples
    --------
    >>> table = read_table(b"income;approved\n1.200,50;yes\n980,00;no\n")
    >>> table.data["income"].tolist()
    [1200.5, 980.0]
    >>> table.layout.separator, table.layout.decimal, table.target
    (';', ',', 'approved')
    """
    content = content_of(source)
    grid = grid_of(content, sheet, encoding, separator, header_row)
    names = list(grid.cells.columns)
    options = ParseOptions(chosen_kinds(kinds or {}, names), decimal, day_first)
    pairs = {} if model is None else _pair_with_model(grid, options, model, features)
    value_map = for_columns(as_value_map(mapping), names)

    notes = list(grid.notes)
    grid = with_mapped_values(grid, pairs, value_map, notes)
    # A model that lists no columns may use any of them.
    used: Pairs = pairs
    if model is not None and not pairs:
        used = dict.fromkeys(names, Input(None))
    parsed = _parse_for_model(grid, options, used, notes)

    conversion = Conversion(parsed.data, pairs, model, value_map, in_percent=parsed.in_percent)
    is_guessed = encoding is None and grid.layout.encoding == "cp1252"
    readings = readings_to_try(grid, parsed, used, options.kinds, is_encoding_guessed=is_guessed)
    if readings:
        conversion.probe(readings, is_encoding_guessed=is_guessed)
    match = conversion.finish()

    reread = [name for name in names if name in readings and _differs(name, parsed, match)]
    notes += [note for name in names if name not in reread for note in parsed.notes[name]]
    found = dict(parsed.kinds)
    found |= {name: kind_of(match.data[match.renamed.get(name, name)]) for name in reread}
    found |= {str(key): "category" for key, wanted in pairs.items() if wanted.is_category}
    found |= options.kinds
    columns = tuple(
        summarise(match.data[key], found[original])
        for key, original in zip(match.data.columns, names, strict=True)
    )
    digest = hashlib.sha256(content)
    digest.update(repr((parsed.layout, columns, list(pairs.items()), value_map)).encode())
    return TableFile(
        name=name or name_of(source),
        data=match.data,
        layout=parsed.layout,
        columns=columns,
        target=suggest_target(match.data, columns, match.features, model),
        id_column=suggest_id(columns),
        features=tuple(map(str, match.features)) or None,
        renamed={str(old): new for old, new in match.renamed.items()},
        notes=(*notes, *match.notes, *lookalikes(match.data, columns)),
        digest=digest.hexdigest(),
        percent=conversion.percent,
    )


def content_of(source: str | os.PathLike[str] | bytes) -> bytes:
    """Return a file's bytes, unless it is too large."""
    try:
        check_size(len(source) if isinstance(source, bytes) else Path(source).stat().st_size)
        return source if isinstance(source, bytes) else Path(source).read_bytes()
    except OSError as error:
        raise DataError(f"Cannot read {source!s}: {error.strerror}.") from None


def name_of(source: str | os.PathLike[str] | bytes) -> str:
    """Call a table by its file."""
    return "table" if isinstance(source, bytes) else Path(source).name


def chosen_kinds(kinds: Mapping[str, Kind], names: Sequence[str]) -> dict[str, Kind]:
    """Key kinds by the file's names; a caller may have seen only the model's."""
    folded = {fold_name(name): name for name in names}
    chosen = {}
    for key, kind in kinds.items():
        if kind not in KINDS:
            raise DataError(f"{kind!r} is not a kind of column; choose from {', '.join(KINDS)}.")
        if fold_name(key) not in folded:
            raise DataError(f"A kind is set for {key!r}, but the table has no such column.")
        chosen[key if key in names else folded[fold_name(key)]] = kind
    return chosen


def _pair_with_model(
    grid: Grid, options: ParseOptions, model: Any, features: Sequence[str] | None
) -> Pairs:
    names, inputs = list(grid.cells.columns), model_inputs(model, grid.cells)
    if features is None and inputs and inputs[0].name is None and len(inputs) < len(names):
        features = _guess_features(parse_columns(grid, options), model, len(inputs))
    return pair_columns(names, inputs, features)


def _guess_features(parsed: ParsedTable, model: Any, count: int) -> list[str] | None:
    """For a model that names no columns: all but the ids and the target, if that many."""
    data, kinds = parsed.data, parsed.kinds
    columns = [summarise(data[name], kind) for name, kind in kinds.items()]
    features = [name for name, kind in kinds.items() if kind != "id"]
    if len(features) > count:
        target = suggest_target(data, columns, (), model)
        features = [name for name in features if name != target]
    return features if len(features) == count else None


def with_mapped_values(grid: Grid, pairs: Pairs, value_map: ValueMap, notes: list[str]) -> Grid:
    """Apply the user's map. Columns that were text stay text, to be typed like the rest."""
    cells = apply_map(grid.cells, pairs, value_map, notes)
    for key in value_map.values:
        if is_text(grid.cells[key]):
            cells[key] = cells[key].astype(TEXT).fillna("")
    return replace(
        grid,
        cells=cells.reset_index(drop=True),
        describe_row=lambda row: grid.describe_row(grid.cells.index[row]),
    )


def _parse_for_model(
    grid: Grid, options: ParseOptions, used: Pairs, notes: list[str]
) -> ParsedTable:
    """Type each column as the model takes it. Where it does not say, the column may stay text."""
    names = list(grid.cells.columns)
    needed = {str(key): wanted.parse_as for key, wanted in used.items() if wanted.parse_as}
    unlisted = {str(key) for key, wanted in used.items() if not wanted.is_listed}
    unused = {name for name in names if name not in used} if used else set()
    optional = (unused | unlisted) - set(options.kinds)
    parsed = parse_columns(grid, replace(options, kinds={**needed, **options.kinds}), optional)
    for name in names:
        if name in unused and name in parsed.refusals:
            refusal = parsed.refusals[name]
            notes.append(f"Kept {name!r}, which the model does not use, as text. {refusal}")
        elif needed.get(name) == "category" and is_text(parsed.data[name]):
            # A model may know both " a" and "a".
            parsed.data[name] = Cells(grid.cells[name], grid.describe_row).verbatim()
    return parsed


def _differs(name: str, parsed: ParsedTable, match: Match) -> bool:
    """Say whether matching replaced a column as it was parsed."""
    return not match.data[match.renamed.get(name, name)].equals(parsed.data[name])
