"""Load a classifier, and any steps saved beside it, from files. See docs/models.md."""

import sys
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import pandas as pd

from ratherthan.errors import ModelError
from ratherthan.files.models import formats, limits, mlflow_folders, roles, trial
from ratherthan.files.models.roles import Role
from ratherthan.models.adapters import as_classifier

__all__ = ["load_path", "load_step_path", "load_step_upload", "load_upload", "with_steps"]


def load_upload(content: bytes, name: str) -> Any:
    """Load the classifier in a file from anyone. A pickle is refused unread.

    Parameters
    ----------
    content
        The file's bytes. They decide the format.
    name
        The file's name, for messages.

    Returns
    -------
    classifier
        The saved model, or an adapter with `predict` around a booster or an ONNX graph.

    Raises
    ------
    ModelError
        If the file is a pickle, damaged, past a limit, or not a classifier.

    Examples
    --------
    >>> import skops.io
    >>> from sklearn.tree import DecisionTreeClassifier
    >>> tree = DecisionTreeClassifier().fit([[0], [1]], ["no", "yes"])
    >>> load_upload(skops.io.dumps(tree), "tree.skops").predict([[1]]).tolist()
    ['yes']
    """
    return _load_upload(content, name, Role.MODEL)


def load_path(path: str | Path) -> Any:
    """Load the classifier in a file, or an MLflow folder, that you trust.

    Parameters
    ----------
    path
        A local file, or a folder with an `MLmodel`. A pickle or joblib file runs any code in it,
        in a folder too.

    Returns
    -------
    classifier
        The saved model, or an adapter with `predict` around a booster or an ONNX graph.

    Raises
    ------
    ModelError
        If the file is unreadable, damaged, past a limit, or not a classifier.

    Examples
    --------
    >>> import joblib, tempfile
    >>> from sklearn.tree import DecisionTreeClassifier
    >>> tree = DecisionTreeClassifier().fit([[0], [1]], ["no", "yes"])
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     (path,) = joblib.dump(tree, f"{folder}/tree.joblib")
    ...     load_path(path).predict([[1]]).tolist()
    ['yes']
    """
    return _load_path(Path(path), Role.MODEL)


def load_step_upload(content: bytes, name: str) -> Any:
    """Load the fitted transformer, or pipeline of them, in a skops file from anyone.

    Parameters
    ----------
    content, name
        As for `load_upload`, which refuses the same faults.

    Returns
    -------
    transformer
        The saved step. A dict of label encoders by column becomes one `OrdinalEncoder`.

    Examples
    --------
    >>> import skops.io
    >>> from sklearn.preprocessing import StandardScaler
    >>> scaler = StandardScaler().fit([[0], [2]])
    >>> load_step_upload(skops.io.dumps(scaler), "scaler.skops").transform([[3]]).tolist()
    [[2.0]]
    """
    return _load_upload(content, name, Role.STEP)


def load_step_path(path: str | Path) -> Any:
    """Load the fitted transformer, or pipeline of them, in a file that you trust.

    Parameters
    ----------
    path
        As for `load_path`, which refuses the same faults.

    Returns
    -------
    transformer
        As from `load_step_upload`.

    Examples
    --------
    >>> import joblib, tempfile
    >>> from sklearn.preprocessing import StandardScaler
    >>> scaler = StandardScaler().fit([[0], [2]])
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     (path,) = joblib.dump(scaler, f"{folder}/scaler.joblib")
    ...     load_step_path(path).transform([[3]]).tolist()
    [[2.0]]
    """
    return _load_path(Path(path), Role.STEP)


def with_steps(steps: Sequence[Any], model: Any, table: pd.DataFrame | None = None) -> Any:
    """Join a model to the scalers and encoders that were saved apart from it.

    Columns that the model takes and a step does not give pass that step by. Nothing is fitted
    anew or altered.

    Parameters
    ----------
    steps
        Fitted transformers, in the order in which they are applied.
    model
        The classifier that was trained on their output.
    table
        Spells the passing columns where the model's format does not: LightGBM and ONNX turn
        spaces into underscores.

    Returns
    -------
    pipeline
        A scikit-learn pipeline that takes the table's own values. With no steps, the model.

    Raises
    ------
    ModelError
        If they do not fit together, or do not record how they do.

    Examples
    --------
    >>> from sklearn.preprocessing import StandardScaler
    >>> from sklearn.tree import DecisionTreeClassifier
    >>> scaler = StandardScaler().fit([[10], [30]])
    >>> tree = DecisionTreeClassifier().fit(scaler.transform([[10], [30]]), ["no", "yes"])
    >>> with_steps([scaler], tree).predict([[12], [28]]).tolist()
    ['no', 'yes']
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
            "was not read. If you trust it, run:",
            command=roles.COMMANDS[role],
        )
    return _load(kind, content, role)


def _load_path(path: Path, role: Role) -> Any:
    code = None
    try:
        if path.is_dir() or path.name == mlflow_folders.DESCRIPTION:
            path, code = mlflow_folders.saved_model(path if path.is_dir() else path.parent)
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
    if code and kind is formats.PICKLE and str(code) not in sys.path:
        # It stays, since an audit's workers import the model's classes too.
        sys.path.append(str(code))
    return _load(kind, content, role)


def _load(kind: formats.Format, content: bytes, role: Role) -> Any:
    """Screen the bytes, try them in another process, and only then read them in this one."""
    kind.screen(content)
    if role is Role.STEP and kind not in formats.STEP_FORMATS:
        raise ModelError(
            f"This {kind.name} file can only be given as the model. Save a scaler or encoder with "
            "skops or joblib."
        )
    with ThreadPoolExecutor(1) as background:
        # Importing takes about as long as the trial. If it fails, loading will say so.
        background.submit(limits.library, kind.library)
        rewritten = trial.run(kind, content, role)
    saved = kind.read(rewritten or content)
    return roles.as_step(saved) if role is Role.STEP else as_classifier(saved)
