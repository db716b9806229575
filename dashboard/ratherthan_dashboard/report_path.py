"""Where a report may be written. It is apart from reports/, which is slow to import."""

import os
from pathlib import Path

from ratherthan import DataError

# Near the start of every report.
SIGNATURE = '<meta name="generator" content="ratherthan">'
HEAD_BYTES = 512


def check_report_path(path: Path) -> None:
    """Refuse a path that cannot be written, or that holds anything but an earlier report."""
    if path.suffix.lower() not in (".html", ".htm"):
        raise DataError(f"A report's name ends in .html, unlike {path.name!r}.")
    try:
        if not path.parent.is_dir():
            raise DataError(f"There is no folder {str(path.parent)!r} to write {path.name!r} in.")
        if not os.access(path.parent, os.W_OK):
            raise DataError(f"The folder {str(path.parent)!r} may not be written in.")
        with path.open("rb") as file:
            head = file.read(HEAD_BYTES)
    except FileNotFoundError:
        return
    except OSError as error:
        raise DataError(f"Cannot write {str(path)!r}: {error.strerror}.") from None
    if head and SIGNATURE.encode() not in head:
        raise DataError(f"{str(path)!r} exists, and is not a report. Write to another file.")
