"""Parquet files, which carry their own names and types."""

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from ratherthan.errors import DataError
from ratherthan.files.limits import check_shape, check_size
from ratherthan.files.parsing.grids import Grid, check_names
from ratherthan.files.results import Layout
from ratherthan.files.spelling import tidy


def read_parquet(content: bytes) -> Grid:
    """Read a Parquet file as a grid whose columns are typed already."""
    try:
        table = _read(content)
        # The file's notes for pandas would hide a saved index, which is often the id.
        frame = table.to_pandas(ignore_metadata=True, date_as_object=False)
    except (pa.ArrowException, OSError, ValueError) as error:
        raise DataError(
            f"The Parquet file is damaged, or holds raw bytes ({error}). Export it again."
        ) from error
    if frame.empty:
        raise DataError("The table has no rows.")
    names = [tidy(name).replace("__index_level_0__", "Unnamed: 0") for name in frame.columns]
    check_names(names)
    frame.columns = pd.Index(names)
    return Grid(frame, Layout("parquet"), lambda row: f"row {row + 1}", [])


def _read(content: bytes) -> "pa.Table":
    stated = pq.ParquetFile(pa.BufferReader(content))
    metadata, schema = stated.metadata, stated.schema_arrow
    check_shape(metadata.num_rows, metadata.num_columns)
    groups = map(metadata.row_group, range(metadata.num_row_groups))
    check_size(sum(group.total_byte_size for group in groups), "Unpacked, the file")
    for field in schema:
        if pa.types.is_nested(field.type):
            raise DataError(f"{field.name!r} holds lists or records. Flatten or remove it.")
    # Text is stored once for each distinct value, so measure it before it is spelled out.
    table = pq.ParquetFile(pa.BufferReader(content), read_dictionary=schema.names).read()
    packed = [cells for cells in table.columns if pa.types.is_dictionary(cells.type)]
    size = sum(_spelled_size(chunk) for cells in packed for chunk in cells.chunks)
    check_size(size, "Unpacked, the file")
    columns = [
        _unpack(cells, field.type) for cells, field in zip(table.columns, schema, strict=True)
    ]
    return pa.table(columns, names=schema.names)


def _spelled_size(chunk: "pa.DictionaryArray") -> int:
    if pa.types.is_primitive(chunk.type.value_type):
        return 0
    return pc.sum(pc.binary_length(chunk.dictionary).take(chunk.indices)).as_py() or 0


def _unpack(cells: "pa.ChunkedArray", stated: "pa.DataType") -> "pa.ChunkedArray":
    """Give a column that was read as a dictionary its stated type. Decimals become floats."""
    if pa.types.is_decimal(stated):
        return cells.cast(pa.string()).cast(pa.float64())
    if pa.types.is_dictionary(cells.type) and not pa.types.is_dictionary(stated):
        return cells.cast(pa.large_string())
    if pa.types.is_dictionary(cells.type) and stated.ordered:
        return cells.cast(pa.dictionary(cells.type.index_type, cells.type.value_type, ordered=True))
    return cells
