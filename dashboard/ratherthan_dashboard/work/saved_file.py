"""The file of saved work: JSON, with a version. docs/reports.md describes each key."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field, fields, is_dataclass
from types import NoneType, UnionType
from typing import Any, Literal, Self, Union, get_args, get_origin

from ratherthan import DataError, json_ready
from ratherthan.causal import brief, read_json
from ratherthan_dashboard.work.data.choices import ReadOptions, Recipe

FORMAT = "ratherthan saved work"
# Version 2 only added keys, all optional. Without `classes`, outcomes are named by their codes.
VERSION = 2

Link = Mapping[str, str]
_WORDS = {str: "text", int: "a whole number", bool: "true or false", list: "a list"}


@dataclass(frozen=True, slots=True)
class Named:
    """A table or a model, which the file names and does not hold."""

    title: str
    fingerprint: str


@dataclass(frozen=True, slots=True)
class FileSettings:
    """The choices on the Data page. `roles` holds a `target` or `id_column` that was chosen.

    `steps` names the files of the scalers and encoders before the model. A model that was trained
    on the page has its `training`, and is trained again. `content` is the table's file's digest.
    `classes` are the labels of a model that keeps only codes.
    """

    reading: ReadOptions = field(default_factory=ReadOptions)
    roles: Mapping[str, str | None] = field(default_factory=dict)
    features: list[str | int | float] | None = None
    one_hot: Mapping[str, list[str | int | float]] | None = None
    steps: list[str] = field(default_factory=list)
    training: Recipe | None = None
    other_training: Recipe | None = None
    content: str | None = None
    classes: list[str | int | float | bool] | None = None
    new_rows: Named | None = None
    new_reading: ReadOptions = field(default_factory=ReadOptions)


@dataclass(frozen=True, slots=True)
class SavedTableWork:
    """The question about a table as a link, each page's own parameters, and the rules' TOML."""

    question: Link
    rules: str
    table: Named
    model: Named
    other_model: Named | None = None
    pages: Mapping[str, Link] = field(default_factory=dict)
    known: list[str] = field(default_factory=list)
    files: FileSettings | None = None


@dataclass(frozen=True, slots=True)
class SavedCausalModel:
    """A causal model of the visitor's own, whole, with the last question about it."""

    title: str
    model: Mapping[str, Any]
    asked: Mapping[str, Any]


@dataclass(frozen=True, slots=True)
class SavedCausalWork:
    """`source` is a key of the gallery or of `own`. `gallery` holds its models' fingerprints."""

    source: str
    ready: str
    asked: Mapping[str, Any]
    own: Mapping[str, SavedCausalModel] = field(default_factory=dict)
    gallery: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class SavedWork:
    """The whole file: the page to open, and the work on its table, others, and causal models."""

    page: str
    table_work: SavedTableWork | None = None
    causal_work: SavedCausalWork | None = None
    other_tables: list[SavedTableWork] = field(default_factory=list)

    @property
    def tables(self) -> list[SavedTableWork]:
        """The work on every table. The one that was on show is last."""
        return [*self.other_tables, *([self.table_work] if self.table_work else [])]

    def to_json(self) -> str:
        content = {"format": FORMAT, "version": VERSION, **json_ready(self)}
        return json.dumps(content, indent=2, ensure_ascii=False) + "\n"

    @classmethod
    def from_json(cls, content: bytes | str) -> Self:
        """Read a file, or raise a `DataError` that names the cause."""
        parts = read_json(content)
        if not isinstance(parts, dict) or parts.pop("format", None) != FORMAT:
            raise DataError(
                "It is not saved work. Rules load on the Rules page, and a causal model on the "
                "Causal models page."
            )
        version = parts.pop("version", None)
        if not 1 <= _read(int, version, "version") <= VERSION:
            advice = " Upgrade ratherthan to open it." if version > VERSION else ""
            raise DataError(
                f"It has version {brief(version)}, and this release reads 1 to {VERSION}.{advice}"
            )
        saved: Self = _read(cls, parts, "")
        return saved


def _read(form: Any, value: Any, path: str) -> Any:
    """Check JSON against an annotation above, and build the dataclasses in it."""
    kind, inner = get_origin(form) or form, get_args(form)
    if kind is Any or (kind is Literal and value in inner):
        return value
    if kind in (UnionType, Union):
        return _read(type(value) if type(value) in inner else inner[0], value, path)
    if is_dataclass(kind) and isinstance(value, dict):
        return _built(kind, value, path)
    if kind is Mapping and isinstance(value, dict):
        return {key: _read(inner[1], item, f"{path}{key}.") for key, item in value.items()}
    if kind is list and isinstance(value, list):
        return [_read(inner[0], item, path) for item in value]
    if kind in (str, int, float, bool, NoneType) and type(value) is kind:
        return value
    wanted = f"one of {', '.join(inner)}" if kind is Literal else _WORDS.get(kind, "an object")
    raise DataError(f"Its {brief(path.rstrip('.'))} must be {wanted}, not {brief(value)}.")


def _built(kind: Any, given: dict[str, Any], path: str) -> Any:
    known = {each.name: each for each in fields(kind)}
    if unknown := [key for key in given if key not in known]:
        raise DataError(f"It has an unknown key, {brief(path + unknown[0])}.")
    for name, each in known.items():
        if name not in given and each.default is each.default_factory:  # both are MISSING
            raise DataError(f"It lacks {brief(path + name)}.")
    return kind(**{k: _read(known[k].type, v, f"{path}{k}.") for k, v in given.items()})
