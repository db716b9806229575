"""Write a file so that it appears whole or not at all."""

import errno
import os
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import IO

from ratherthan.errors import DataError, RatherThanError


def write_whole(
    path: str | os.PathLike[str],
    write: Callable[[IO[bytes]], object],
    refusal: type[RatherThanError] = DataError,
) -> None:
    """Write a draft, and then put it in the file's place, with that file's permissions.

    `write` fills the open draft. A failure to write is raised as an error of the class `refusal`.
    """
    target = Path(os.path.realpath(path))
    draft = target.parent / f".{target.name}.draft"
    try:
        exists = target.exists()
        if exists and not (target.is_file() and os.access(target, os.W_OK)):
            raise OSError(errno.EACCES, "It is not a file that may be written")
        stream = draft.open("wb")
        try:
            with stream:
                if exists:
                    shutil.copymode(target, draft)
                write(stream)
                stream.flush()
                os.fsync(stream.fileno())
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise refusal(f"Cannot write {os.fspath(path)!r}: {error.strerror}.") from None
