"""Load a classifier from a file. See docs/model-files.md for formats, checks and limits."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from ratherthan.errors import ModelError
from ratherthan.files.models import formats, limits, trial

__all__ = ["load_path", "load_upload"]


def load_upload(content: bytes, name: str) -> Any:
    """Return the classifier in a file from anyone. Its content, not `name`, decides the format.

    Raises
    ------
    ModelError
        If the file is a pickle, damaged, past a limit, or not a classifier.
    """
    limits.check_size(len(content))
    kind = formats.identify(content, name)
    if kind is formats.PICKLE:
        raise ModelError(
            f"{name!r} looks like a pickle or joblib file. Opening one runs any code in it, so it "
            "was not read. If you trust it, run: ratherthan --data TABLE --model FILE"
        )
    return _load(kind, content)


def load_path(path: str | Path) -> Any:
    """Return the classifier in a local file. A pickle or joblib file runs any code in it.

    Raises
    ------
    ModelError
        If the file is unreadable, damaged, past a limit, or not a classifier.
    """
    path = Path(path)
    try:
        limits.check_size(path.stat().st_size)
        content = path.read_bytes()
    except OSError as error:
        raise ModelError(f"Cannot read the model file {str(path)!r}: {error.strerror}.") from None
    kind = formats.identify(content, path.name)
    if kind is formats.PICKLE and path.suffix.lower() in formats.CODE_FREE_SUFFIXES:
        raise ModelError(
            f"{path.name!r} looks like a pickle or joblib file, despite its name. Opening one "
            "runs any code in it. If you trust it, rename it to end in .pkl."
        )
    return _load(kind, content)


def _load(kind: formats.Format, content: bytes) -> Any:
    kind.screen(content)
    with ThreadPoolExecutor(1) as meanwhile:
        # Importing takes about as long as the trial. If it fails, loading will say so.
        meanwhile.submit(limits.library, kind.library)
        checked = trial.run(kind, content)
    return kind.load(checked or content)
