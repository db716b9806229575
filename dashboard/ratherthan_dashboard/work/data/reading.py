"""From a visitor's choices to a typed table, and on to a `TableAndModel`."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import pandas as pd

from ratherthan import Band, DataError, Explainer, RatherThanError
from ratherthan.files import (
    ClassMatch,
    Layout,
    Match,
    TableFile,
    check_size,
    grid_of,
    kind_of,
    match_classes,
    match_table,
    model_inputs,
    read_rows,
    read_table,
    suggest_id,
    suggest_target,
    summarise,
)
from ratherthan.fingerprints import digest
from ratherthan_dashboard.work.data.choices import (
    Auto,
    GivenModel,
    GivenTable,
    ReadOptions,
    UploadChoices,
)
from ratherthan_dashboard.work.new_rows import row_noun
from ratherthan_dashboard.work.question import Threshold
from ratherthan_dashboard.work.table_and_model import TableAndModel

PREVIEW_ROWS = 50


@dataclass(frozen=True, slots=True, eq=False)
class TablePreview:
    """The first rows of a table, typed or not, and how they were laid out."""

    head: pd.DataFrame
    layout: Layout


def read(
    table: GivenTable, reading: ReadOptions, model: Any, features: Sequence[Any] | None
) -> TableFile:
    """Read a table, in the model's names and types if there is one."""
    mapping = None if model is None else reading.mapping
    if not isinstance(table.content, pd.DataFrame):
        options = vars(replace(reading, mapping=mapping))
        return read_table(table.content, table.name, model=model, features=features, **options)
    match = Match(table.content, (), {}, ())
    if model is not None:
        match = match_table(table.content, model, features=features, mapping=mapping)
    data = match.data.reset_index(drop=True)
    named, used = data.rename(columns=str), tuple(map(str, match.features))
    if not named.columns.is_unique:
        raise DataError("Several columns of the frame have one name. Rename them.")
    columns = tuple(summarise(cells, kind_of(cells)) for _, cells in named.items())
    # A function names no columns, so a guess at the target might take one of its inputs.
    may_guess = model is None or bool(used)
    return TableFile(
        name=table.name,
        data=data,
        layout=Layout("parquet"),  # typed already, so no option applies
        columns=columns,
        target=suggest_target(named, columns, used, model) if may_guess else None,
        id_column=suggest_id(columns) if may_guess else None,
        features=used or None,
        renamed={str(old): new for old, new in match.renamed.items()},
        notes=match.notes,
        digest=table.digest if mapping is None else digest(table.digest, mapping.to_toml()),
    )


def outline(table: GivenTable, reading: ReadOptions) -> TablePreview | None:
    """Lay out a file whose cells could not be typed, so that its columns can be corrected."""
    content = table.content
    if isinstance(content, pd.DataFrame):
        return None
    try:
        if isinstance(content, Path):
            check_size(content.stat().st_size)
            content = content.read_bytes()
        grid = grid_of(
            content, reading.sheet, reading.encoding, reading.separator, reading.header_row
        )
    except (DataError, OSError):
        return None
    return TablePreview(grid.cells.head(PREVIEW_ROWS).copy(), grid.layout)


def keys(table: TableFile) -> dict[str, Hashable]:
    """Return each column's key by its name. They differ only in a frame from Python."""
    return {str(key): key for key in table.data.columns}


def roles(setup: UploadChoices, table: TableFile) -> tuple[str | None, str | None]:
    """Return the target and the id column: the chosen ones that exist, or else the suggested."""

    def settle(chosen: str | Auto | None, suggested: str | None) -> str | None:
        if chosen is None:
            return None
        name = None if chosen is Auto.AUTO else table.renamed.get(chosen, chosen)
        return name if name in keys(table) else suggested

    return settle(setup.target, table.target), settle(setup.id_column, table.id_column)


def features(setup: UploadChoices, table: TableFile) -> list[str]:
    """Name the model's columns. A function takes all but the target and the id."""
    if training := setup.training:
        return list(map(str, training.trained.features))
    return list(table.features or without_roles(setup, table))


def without_roles(setup: UploadChoices, table: TableFile) -> list[str]:
    """Name every column but the target and the id."""
    others = roles(setup, table)
    return [name for name in keys(table) if name not in others]


def unnamed_inputs(model: GivenModel, table: TableFile) -> int | None:
    """Count the columns of a model that names none: 0 if it does not say, None if it names them."""
    try:
        inputs = model_inputs(model.model, table.data)
    except RatherThanError:
        return None  # reading the table with this model reports it
    return None if inputs and inputs[0].name is not None else len(inputs)


def class_match(setup: UploadChoices, table: TableFile, model: GivenModel) -> ClassMatch | None:
    """Match a model's codes to the chosen target, or to any. None if it names its classes."""
    key, (target, _) = keys(table), roles(setup, table)
    chosen = None if setup.target is Auto.AUTO or target is None else key[target]
    used = [key[name] for name in features(setup, table)]
    return match_classes(model.model, table.data, features=used, target=chosen)


def read_new_rows(
    setup: UploadChoices, given: GivenTable, table: TableFile, model: GivenModel
) -> TableFile:
    """Read rows to explain, in the names and types of the table."""
    assert not isinstance(given.content, pd.DataFrame)
    target, id_column = roles(setup, table)
    key = keys(table)
    mapping = None if setup.training else setup.reading.mapping
    return read_rows(
        given.content,
        replace(table, target=target, id_column=id_column),
        given.name,
        model=model.model,
        features=[key[name] for name in features(setup, table)],
        **vars(replace(setup.new_reading, mapping=mapping)),
    )


def prepare(
    setup: UploadChoices,
    given: GivenTable,
    table: TableFile,
    model: GivenModel,
    threshold: Threshold,
    match: ClassMatch | None = None,
) -> TableAndModel:
    """Prepare a table and its model for questions."""
    key, used = keys(table), features(setup, table)
    target, id_column = roles(setup, table)
    ids = None if id_column is None else table.data[key[id_column]]
    if ids is None and isinstance(given.content, pd.DataFrame):
        index = given.content.index.to_flat_index()
        ids = None if index.equals(table.data.index) else pd.Series(index, name=index.name)
    training = setup.training
    rows, columns = table.data.shape
    notes = {
        table.name: f"{rows:,} rows of {columns:,} columns, of which the model reads "
        f"{len(used):,}. A change stays within the table's values, or the range that you set."
    }
    explainer = Explainer(
        model.model,
        table.data,
        setup.rules,
        None if isinstance(threshold, Band) else threshold,
        [key[name] for name in used],
        one_hot=setup.one_hot,
        shared_rules=True,  # they belong to the table, whichever model reads it
        classes=setup.classes or (match.classes if match else None),
        **model.caps,
    )
    return TableAndModel(
        explainer,
        table.name,
        model.name,
        notes,
        is_uploaded=isinstance(given.content, bytes),
        recorded=None if target is None else table.data[key[target]],
        held_out=training.trained.held_out
        if training and training.recipe.target == target
        else None,
        ids=ids,
        row_noun=row_noun(ids),
        line=Band.read(threshold),
    )
