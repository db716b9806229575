"""Load a classifier, and any steps saved beside it, from files. See docs/model-files.md."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import pandas as pd

from ratherthan.errors import ModelError
from ratherthan.files.models import formats, limits, roles, trial
from ratherthan.files.models.roles import Role
from ratherthan.models.adapters import as_classifier

__all__ = ["load_path", "load_step_path", "load_step_upload", "load_upload", "with_steps"]


def load_upload(content: bytes, name: str) -> Any:
    """Return the classifier in a file from anyone. Its content, not `name`, decides the format.

    Raises
    ------
    ModelError
        If the file is a pickle, damaged, past a limit, or not a classifier.
    """
    return _load_upload(content, name, Role.MODEL)


def load_path(path: str | Path) -> Any:
    """Return the classifier in a local file. A pickle or joblib file runs any code in it.

    Raises
    ------
    ModelError
        If the file is unreadable, damaged, past a limit, or not a classifier.
    """
    return _load_path(Path(path), Role.MODEL)


def load_step_upload(content: bytes, name: str) -> Any:
    """Return the fitted transformer, or pipeline of them, in a skops file from anyone.

    Raises
    ------
    ModelError
        If the file is a pickle, damaged, past a limit, or not a fitted transformer.
    """
    return _load_upload(content, name, Role.STEP)


def load_step_path(path: str | Path) -> Any:
    """Return the fitted transformer in a local file. A pickle or joblib file runs any code in it.

    Raises
    ------
    ModelError
        If the file is unreadable, damaged, past a limit, or not a fitted transformer.
    """
    return _load_path(Path(path), Role.STEP)


def with_steps(steps: Sequence[Any], model: Any, table: pd.DataFrame | None = None) -> Any:
    """Return a scikit-learn pipeline that applies fitted `steps`, in order, and then `model`.

    Columns that the model takes and a step does not give pass that step by. Nothing is fitted
    anew or altered. With no steps, the result is the model. `table` spells the passing columns
    where the model's format does not: LightGBM and ONNX turn spaces into underscores.

    Raises
    ------
    ModelError
        If they do not fit together, or do not record how they do.
    """
    # Importing scikit-learn is slow, and a booster's file does not need it.
    from ratherthan.files.models.steps import join

    return join(steps, model, table)


def _load_upload(content: bytes, name: str, role: Role) -> Any:
    limits.check_size(len(content))
    kind = formats.identify(content, name)
    if kind is formats.PICKLE:
        raise ModelError(
            f"{name!r} looks like a pickle or joblib file. Opening one runs any code in it, so it "
            f"was not read. If you trust it, run: {roles.COMMANDS[role]}"
        )
    return _load(kind, content, role)


def _load_path(path: Path, role: Role) -> Any:
    try:
        limits.check_size(path.stat().st_size)
        content = path.read_bytes()
    except OSError as error:
        raise ModelError(f"Cannot read the {role} file {str(path)!r}: {error.strerror}.") from None
    kind = formats.identify(content, path.name)
    if kind is formats.PICKLE and path.suffix.lower() in formats.CODE_FREE_SUFFIXES:
        raise ModelError(
            f"{path.name!r} looks like a pickle or joblib file, despite its name. Opening one "
            "runs any code in it. If you trust it, rename it to end in .pkl."
        )
    return _load(kind, content, role)


def _load(kind: formats.Format, content: bytes, role: Role) -> Any:
    kind.screen(content)
    if role is Role.STEP and kind not in formats.STEP_FORMATS:
        raise ModelError(
            f"This {kind.name} file can only be given as the model. Save a scaler or encoder with "
            "skops or joblib."
        )
    with ThreadPoolExecutor(1) as meanwhile:
        # Importing takes about as long as the trial. If it fails, loading will say so.
        meanwhile.submit(limits.library, kind.library)
        checked = trial.run(kind, content, role)
    saved = kind.read(checked or content)
    return roles.as_step(saved) if role is Role.STEP else as_classifier(saved)
