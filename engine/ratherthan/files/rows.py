"""Read new rows in the names and types of a reference table.

Nothing about a row's values is inferred from the rows beside it: what the cells leave open, the
reference settles.
"""

import hashlib
import os
from collections.abc import Hashable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import pandas as pd
from pandas.api import types

from ratherthan.errors import DataError
from ratherthan.files.kinds import kind_of, stored_kind, suggest_id, summarise
from ratherthan.files.matching import percentages
from ratherthan.files.matching.categories import reference_categories
from ratherthan.files.matching.conversion import for_columns
from ratherthan.files.matching.inputs import Input, model_inputs
from ratherthan.files.matching.names import find_columns
from ratherthan.files.parsing.columns import ParseOptions, parse_columns
from ratherthan.files.parsing.formats import grid_of
from ratherthan.files.parsing.grids import Grid
from ratherthan.files.results import Kind, Layout, TableFile
from ratherthan.files.tables import chosen_kinds, content_of, name_of, with_mapped_values
from ratherthan.files.value_map import MappingOption, ValueMap, as_value_map
from ratherthan.tables.dates import holds_dates

_NUMBER_TYPES = ("integer", "floating", "mixed-integer-float", "decimal")


def read_rows(
    source: str | os.PathLike[str] | bytes,
    reference: TableFile | pd.DataFrame,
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
    features: Sequence[Hashable] | None = None,
    mapping: MappingOption = None,
) -> TableFile:
    r"""Read rows that are to be explained against another table. Each reads the same alone.

    Parameters
    ----------
    source, name, sheet, encoding, separator, decimal, day_first, header_row, kinds
        As for `read_table`. They describe this file, not the reference's.
    reference
        The explainer's table, as `read_table` gave it or as a DataFrame.
    model, features, mapping
        Those with which the reference was read. The rows need only the model's columns.

    Returns
    -------
    TableFile
        Its `data` has the reference's names, types and spellings, and keeps any other columns.

    Raises
    ------
    DataError
        If the file is unreadable or ambiguous, or lacks a column of the model's.

    Examples
    --------
    >>> past = pd.DataFrame({"income": [1200.0, 980.5], "job": ["clerk", "nurse"]})
    >>> read_rows(b"Job;INCOME\nNurse;1.100,50\n", past).data.to_dict("records")
    [{'job': 'nurse', 'income': 1100.5}]
    """
    content = content_of(source)
    grid = grid_of(content, sheet, encoding, separator, header_row)
    known = _Reference(reference, model, features)
    names = list(grid.cells.columns)
    keys = known.keys_of(names)
    value_map = known.for_rows(as_value_map(mapping), keys)
    notes = list(grid.notes)
    grid = with_mapped_values(grid, {}, value_map, notes)
    stated = chosen_kinds(kinds or {}, [*map(str, known.data), *names])
    wanted = {name: kind for name in names if (kind := stated.get(name))}
    wanted |= {name: known.kind(key) for name, key in keys.items()}
    unused = [name for name in names if keys.get(name) not in (known.used or keys.values())]
    options = ParseOptions(wanted, decimal, day_first, known.spelling_for(grid))
    parsed = parse_columns(grid, options, optional=unused)

    columns: dict[Hashable, Any] = {}
    for own in names:
        key: Any = keys.get(own, own)
        cells = parsed.data[own]
        notes += parsed.notes[own]
        if own in parsed.refusals:
            # As text, a rule would read it otherwise than in a file without the fault.
            notes.append(f"Left out {own!r}, which the model does not use. {parsed.refusals[own]}")
            continue
        if own in keys:
            if own in parsed.in_percent:
                cells = known.scaled(cells, key, value_map, notes)
            cells = known.conformed(cells.rename(key), value_map.accepts(own), notes)
        columns[key] = cells
    data = pd.DataFrame(columns)
    summaries = tuple(summarise(data[key], known.described(data[key])) for key in data)
    digest = hashlib.sha256(content)
    digest.update(repr((parsed.layout, summaries, value_map)).encode())
    return TableFile(
        name=name or name_of(source),
        data=data,
        layout=parsed.layout,
        columns=summaries,
        target=known.target if known.target in data else None,
        id_column=known.id_column if known.id_column in data else suggest_id(summaries),
        features=tuple(map(str, known.used)) or None,
        renamed={own: str(key) for own, key in keys.items() if own != str(key)},
        notes=tuple(notes),
        digest=digest.hexdigest(),
    )


class _Reference:
    """What a table, and any model, say of each column. `used` is empty if they do not say."""

    def __init__(
        self, table: TableFile | pd.DataFrame, model: Any, features: Sequence[Hashable] | None
    ) -> None:
        self._file = file = table if isinstance(table, TableFile) else None
        self.data = table.data if isinstance(table, TableFile) else table
        self.target, self.id_column = (file.target, file.id_column) if file else (None, None)
        inputs = [] if model is None else model_inputs(model, self.data)
        named = [each.name for each in inputs if each.name is not None]
        listed = named or features or (file.features if file else None) or ()
        self.used = find_columns(listed, list(self.data.columns))
        self._inputs = dict(zip(self.used, inputs, strict=False))

    def keys_of(self, names: Sequence[str]) -> dict[str, Hashable]:
        """Return the reference's column for each of a file's names that has one."""
        found = dict(zip(map(str, find_columns(self.used, names)), self.used, strict=True))
        for key in self.data.columns:
            with suppress(DataError):  # the rows need not have what the model does not read
                if key not in self.used:
                    (name,) = find_columns([key], [each for each in names if each not in found])
                    found[str(name)] = key
        return found

    def for_rows(self, value_map: ValueMap, keys: Mapping[str, Hashable]) -> ValueMap:
        """Key the reference's map by the file's names, less the columns that the file lacks."""
        own = for_columns(value_map, list(self.data.columns))
        return own.renamed({str(key): name for name, key in keys.items()})

    def spelling_for(self, grid: Grid) -> Layout | None:
        """Return the reference's layout, if the file looks like another export of the same kind."""
        if grid.layout.format != "text":
            return None
        usual = Layout("text", separator=grid.layout.separator)
        if self._file and self._file.layout.separator == usual.separator:
            usual = self._file.layout
        return replace(usual, decimal=usual.decimal or ("." if usual.separator == "," else None))

    def kind(self, key: Hashable) -> Kind:
        """Name the kind as which a column's text is parsed."""
        cells = self.data[key]
        if isinstance(cells.dtype, pd.CategoricalDtype):
            cells = cells.dtype.categories.to_series()
        if key == self.id_column and key not in self.used:
            return "id"
        if holds_dates(cells):
            return "date"
        is_number = stored_kind(cells) == "number" or types.infer_dtype(cells) in _NUMBER_TYPES
        return "number" if is_number else "category"

    def described(self, cells: "pd.Series[Any]") -> Kind:
        """Name a new column's kind as the reference does, as a few rows may not show it."""
        summaries = self._file.columns if self._file else ()
        same = (each.kind for each in summaries if each.name == cells.name)
        return next(same, None) or kind_of(cells)

    def scaled(
        self, points: "pd.Series[Any]", key: Hashable, value_map: ValueMap, notes: list[str]
    ) -> "pd.Series[Any]":
        """Put a column of percentages on the reference's scale."""
        scale = value_map.percent.get(str(points.name))
        scale = scale or (self._file.percent.get(str(key)) if self._file else None)
        scale = scale or percentages.scale_of_reference(self.data[key])
        notes.append(percentages.note(key, scale))
        return percentages.as_fractions(points) if scale == "fraction" else points

    def conformed(
        self, cells: "pd.Series[Any]", is_accepted: bool, notes: list[str]
    ) -> "pd.Series[Any]":
        """Give a parsed column the reference's type, or its spelling of each category."""
        like, kind = self.data[cells.name], self.kind(cells.name)
        if kind == "number":
            is_whole = types.infer_dtype(like.dropna().head(1).tolist()) == "integer"
            if is_whole and types.is_integer_dtype(cells):
                return cells
            numbers = cells.astype(float)
            # Another row's empty cell must not turn the code 7 into 7.0.
            stays_whole = is_whole and (numbers.dropna() % 1 == 0).all()
            return (
                numbers.astype("Int64") if stays_whole and numbers.abs().max() < 2**53 else numbers
            )
        if kind != "category" or (self.used and cells.name not in self.used and like.is_unique):
            return cells
        wanted = self._inputs.get(cells.name, Input(None))
        return reference_categories(cells, like, wanted, notes, keep_unknown=is_accepted)
