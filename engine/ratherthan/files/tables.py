"""From a file to a typed table."""

import hashlib
import os
import re
from codecs import BOM_UTF8
from collections.abc import Collection, Hashable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from ratherthan.errors import DataError
from ratherthan.files.kinds import Typing, kind_of, lookalikes, summarise
from ratherthan.files.limits import check_size
from ratherthan.files.matching.categories import fold
from ratherthan.files.matching.conversion import Conversion, apply_map, for_columns
from ratherthan.files.matching.inputs import Input, model_inputs
from ratherthan.files.matching.names import fold_name, pair_columns
from ratherthan.files.matching.probing import open_readings
from ratherthan.files.parsing.cells import TEXT, Cells, is_text
from ratherthan.files.parsing.delimited import read_delimited
from ratherthan.files.parsing.excel import read_excel
from ratherthan.files.parsing.grids import Grid
from ratherthan.files.parsing.numbers import MARKS
from ratherthan.files.parsing.parquet import read_parquet
from ratherthan.files.results import KINDS, ColumnSummary, Kind, TableFile
from ratherthan.files.value_map import MappingOption, as_value_map

SUFFIXES = ("csv", "tsv", "txt", "xlsx", "xlsm", "parquet")
_TARGET_NAMES = ("target", "label", "class", "outcome", "y", "decision", "result", "diagnosis")
_MAX_CLASSES = 20
_MODEL = "model file, not a table. Give it as the model"
# By a pattern of their first bytes.
_OTHER_FORMATS = {
    rb"\xd0\xcf\x11\xe0": "an .xls or password-protected workbook. Save it as a plain .xlsx or CSV",
    rb"\x1f\x8b|BZh\d1AY|\xfd7zXZ": "compressed. Unpack a table; give a model file as the model",
    rb"%PDF": "a PDF. Export the table as CSV",
    rb'\s*\{(\s*"|L\x00{7}\x07)(learner|Config)': f"an XGBoost {_MODEL}",
    rb"tree\r?\nversion=": f"a LightGBM {_MODEL}",
    rb"CBM1.{0,3}\x00": f"a CatBoost {_MODEL}",
    rb"\x08[\x01-\x7f][\x12\x1a\x22\x28\x32\x3a]": f"an ONNX {_MODEL}",
    rb"\x80[\x02-\x05]|ccopy_reg\n|x[\x01\x5e\x9c\xda].{0,500}[\x00-\x08]": (
        "a pickle or joblib file. Give a model file as the model; save a table as CSV or Parquet"
    ),
    rb'\s*(\{\s*("[^"]*"\s*:|\})|\[\s*([\[{]|("[^"]*"|[-\d.]+)\s*,))': (
        "JSON, not a table. Give a model file as the model; save a table as CSV or Parquet"
    ),
}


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
    """Read delimited text, an Excel workbook or Parquet, from a path or from bytes.

    Each option left as None is detected. `header_row` counts from 1, and 0 means no header.
    With a `model`, its columns get its names and types, as in `match_table`. `mapping` is a
    `ValueMap`, or just its `values`.

    Raises
    ------
    UnknownValuesError, PercentScaleError
        If a column needs a `mapping` to suit the model.
    DataError
        If the file is unreadable, ambiguous or too large, or lacks a column of the model's.
    """
    if decimal not in (None, *MARKS):
        raise DataError(f"The decimal mark must be '.' or ',', not {decimal!r}.")
    content = source if isinstance(source, bytes) else _load(Path(source))
    check_size(len(content))
    grid = grid_of(content, sheet, encoding, separator, header_row)
    names = list(grid.cells.columns)
    chosen = _chosen_kinds(kinds or {}, names)

    pairs: dict[Hashable, Input] = {}
    if model is not None:
        inputs = model_inputs(model, grid.cells)
        if features is None and inputs and inputs[0].name is None and len(inputs) < len(names):
            features = _guess_features(Typing(grid, chosen, decimal, day_first), model, len(inputs))
        pairs = pair_columns(names, inputs, features)
    stated, notes = for_columns(as_value_map(mapping), names), [*grid.notes]
    grid = _mapped(grid, apply_map(grid.cells, pairs, stated, notes), stated.values)
    needed = {str(key): wanted.parse_as for key, wanted in pairs.items() if wanted.parse_as}
    typing = Typing(grid, needed | chosen, decimal, day_first)
    # A model that lists no columns may use any of them.
    used = pairs or dict.fromkeys(names if model is not None else (), Input(None))
    unlisted = {str(key): wanted for key, wanted in used.items() if not wanted.is_listed}
    unused = set(names) - set(used) if used else set()
    data, found = typing.read(optional=unused.union(unlisted) - set(chosen))
    for key in names:
        if key in unused and key in typing.refusals:
            refusal = typing.refusals[key]
            notes.append(f"Kept {key!r}, which the model does not use, as text. {refusal}")
        elif key in used and used[key].parse_as == "category" and is_text(data[key]):
            # A model may know both " a" and "a".
            data[key] = Cells(grid.cells[key], grid.place).verbatim()
    conversion = Conversion(data, pairs, model, stated, in_percent=typing.in_percent)
    is_guessed = encoding is None and grid.layout.encoding == "cp1252"
    readings = open_readings(
        grid, data, unlisted, typing.refusals, chosen, is_encoding_guessed=is_guessed
    )
    if readings:
        conversion.probe(readings, is_encoding_guessed=is_guessed)
    match = conversion.finish()
    for key in names:
        column = match.data[match.renamed.get(key, key)]
        if key in readings and not column.equals(data[key]):
            found[key] = kind_of(column)
        else:
            notes += typing.notes[key]
    found |= {str(key): "category" for key, wanted in pairs.items() if wanted.is_category}
    found |= chosen
    columns = tuple(
        summarise(match.data[key], found[original])
        for key, original in zip(match.data.columns, names, strict=True)
    )
    layout = replace(grid.layout, decimal=typing.decimal, day_first=typing.day_first)
    digest = hashlib.sha256(content)
    digest.update(repr((layout, columns, list(pairs.items()), stated)).encode())
    return TableFile(
        name=name or ("table" if isinstance(source, bytes) else Path(source).name),
        data=match.data,
        layout=layout,
        columns=columns,
        target=suggest_target(match.data, columns, match.features, model),
        id_column=suggest_id(columns),
        features=tuple(map(str, match.features)) or None,
        renamed={str(old): new for old, new in match.renamed.items()},
        notes=(*notes, *match.notes, *lookalikes(match.data, columns)),
        digest=digest.hexdigest(),
    )


def _mapped(grid: Grid, cells: pd.DataFrame, mapped: Collection[str]) -> Grid:
    """Take mapped cells. Those that were text stay text, to be typed like the rest."""
    for key in mapped:
        if is_text(grid.cells[key]):
            cells[key] = cells[key].astype(TEXT).fillna("")
    return replace(
        grid,
        cells=cells.reset_index(drop=True),
        place=lambda row: grid.place(grid.cells.index[row]),
    )


def _load(path: Path) -> bytes:
    try:
        check_size(path.stat().st_size)
        return path.read_bytes()
    except OSError as error:
        raise DataError(f"Cannot read {path}: {error.strerror}.") from None


def grid_of(
    content: bytes,
    sheet: str | None,
    encoding: str | None,
    separator: str | None,
    header_row: int | None,
) -> Grid:
    # The content decides, since files are often given the wrong suffix.
    if content.startswith(b"PK\x03\x04"):
        return read_excel(content, sheet, header_row)
    if content.startswith(b"PAR1\x15"):
        return read_parquet(content)
    for start, what in _OTHER_FORMATS.items():
        if re.match(start, content[:1000].removeprefix(BOM_UTF8), re.DOTALL):
            raise DataError(f"The file is {what}.")
    return read_delimited(content, encoding, separator, header_row)


def _chosen_kinds(kinds: Mapping[str, Kind], names: Sequence[str]) -> dict[str, Kind]:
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


def _guess_features(typing: Typing, model: Any, count: int) -> list[str] | None:
    """For a model that names no columns: all but the ids and the target, if that many."""
    data, kinds = typing.read(optional=())
    columns = [summarise(data[name], kind) for name, kind in kinds.items()]
    features = [name for name, kind in kinds.items() if kind != "id"]
    if len(features) > count:
        target = suggest_target(data, columns, (), model)
        features = [name for name in features if name != target]
    return features if len(features) == count else None


def suggest_id(columns: Sequence[ColumnSummary]) -> str | None:
    ids = [column.name for column in columns if column.kind == "id"]
    return min(ids, key=lambda name: name.startswith("Unnamed"), default=None)


def suggest_target(
    data: pd.DataFrame, columns: Sequence[ColumnSummary], features: Collection[Any], model: Any
) -> str | None:
    """Prefer the model's own classes, then a telling name, then the last column of few values."""
    classes = {fold(label) for label in getattr(model, "classes_", ())}

    def merit(name: str) -> tuple[bool, bool]:
        holds_classes = {fold(value) for value in data[name].dropna().unique()} <= classes
        return holds_classes, fold_name(name) in _TARGET_NAMES

    candidates = [
        column.name
        for column in reversed(columns)
        if column.name not in features
        and 2 <= column.distinct <= max(_MAX_CLASSES, len(classes))
        and (
            column.kind == "category"
            or (column.kind == "number" and (data[column.name].dropna() % 1 == 0).all())
        )
    ]
    return max(candidates, key=merit, default=None)
