"""The largest table that is read."""

from ratherthan.errors import DataError

MAX_ROWS = 2_000_000
MAX_COLUMNS = 2_000
MAX_CELLS = 100_000_000
MAX_BYTES = 1_000_000_000


def check_shape(rows: int, columns: int) -> None:
    """Refuse a table as soon as it is known to have at least this shape."""
    if columns > MAX_COLUMNS:
        raise DataError(
            f"The table has {columns:,} columns; the limit is {MAX_COLUMNS:,}. "
            "Keep only those that the model uses."
        )
    if rows > MAX_ROWS:
        raise DataError(f"The table is over the limit of {MAX_ROWS:,} rows. Use a sample of them.")
    if rows * columns > MAX_CELLS:
        raise DataError(
            f"The table is over the limit of {MAX_CELLS:,} cells. "
            f"With {columns:,} columns, use at most {MAX_CELLS // columns:,} rows."
        )


def check_size(size: int, what: str = "The file") -> None:
    """Refuse a file, or its unpacked contents, by size in bytes."""
    if size > MAX_BYTES:
        raise DataError(
            f"{what} takes {size / 1e6:,.0f} MB; the limit is {MAX_BYTES / 1e6:,.0f} MB. "
            "Use a sample of the rows."
        )
