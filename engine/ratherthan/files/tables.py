"""From a file to a typed table."""

import hashlib
import os
import re
from codecs import BOM_UTF8
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from ratherthan.errors import DataError
from ratherthan.files.delimited import read_delimited
from ratherthan.files.excel import read_excel
from ratherthan.files.grids import Grid
from ratherthan.files.inputs import model_inputs
from ratherthan.files.kinds import Typing, lookalikes, summarise
from ratherthan.files.limits import check_size
from ratherthan.files.matching import convert, fold, fold_name, pair_columns
from ratherthan.files.numbers import MARKS
from ratherthan.files.parquet import read_parquet
from ratherthan.files.results import KINDS, ColumnSummary, Kind, TableFile

SUFFIXES = ("csv", "tsv", "txt", "xlsx", "xlsm", "parquet")
_TARGET_NAMES = ("target", "label", "class", "outcome", "y", "decision", "result", "diagnosis")
_MAX_CLASSES = 20
_MODEL = "model file, not a table. Give it as the model"
# By a pattern of their first bytes.
_OTHER_FORMATS = {
    rb"\xd0\xcf\x11\xe0": "an .xls or password-protected workbook. Save it as a plain .xlsx or CSV",
    rb"\x1f\x8b|BZh\d1AY|\xfd7zXZ": "compressed. Unpack a table first; give a model file as the model",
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
) -> TableFile:
    """Read delimited text, an Excel workbook or Parquet, from a path or from bytes.

    Each option left as None is detected. `header_row` counts from 1, and 0 means no header.
    With a `model`, its columns get its names and types, as in `match_table`.

    Raises
    ------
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

    pairs = {}
    if model is not None:
        inputs = model_inputs(model, grid.cells)
        if features is None and inputs and inputs[0].name is None and len(inputs) < len(names):
            features = _guess_features(Typing(grid, chosen, decimal, day_first), model, len(inputs))
        pairs = pair_columns(names, inputs, features)
    needed = {str(key): wanted.parse_as for key, wanted in pairs.items() if wanted.parse_as}
    typing = Typing(grid, needed | chosen, decimal, day_first)
    unused = set(names) - set(pairs) if pairs else set()
    data, found = typing.read(optional=unused - set(chosen))
    match = convert(data, pairs, model)
    found |= {str(key): "category" for key, wanted in pairs.items() if wanted.is_category}
    found |= chosen
    columns = tuple(
        summarise(match.data[key], found[original])
        for key, original in zip(match.data.columns, names, strict=True)
    )
    layout = replace(grid.layout, decimal=typing.decimal, day_first=typing.day_first)
    digest = hashlib.sha256(content)
    digest.update(repr((layout, columns, list(pairs.items()))).encode())
    return TableFile(
        name=name or ("table" if isinstance(source, bytes) else Path(source).name),
        data=match.data,
        layout=layout,
        columns=columns,
        target=suggest_target(match.data, columns, match.features, model),
        id_column=suggest_id(columns),
        features=tuple(map(str, match.features)) or None,
        renamed={str(old): new for old, new in match.renamed.items()},
        notes=(*grid.notes, *typing.notes, *match.notes, *lookalikes(match.data, columns)),
        digest=digest.hexdigest(),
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
