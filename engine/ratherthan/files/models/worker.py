"""The process that `trial` starts: a file on standard input, a verdict on standard output."""

import contextlib
import json
import os
import sys
from typing import Any

import numpy as np
import pandas as pd

from ratherthan.errors import DataError, ModelError, RatherThanError
from ratherthan.files.models import formats, roles, structure, trial
from ratherthan.files.models.checks import damaged, require
from ratherthan.files.models.roles import Role
from ratherthan.models.adapters import BoosterModel, as_classifier
from ratherthan.models.classifier import Classifier
from ratherthan.models.library_errors import without_log_prefix
from ratherthan.models.wrappers import all_parts, class_name, package_of

TRIAL_ROWS = 32
MAX_MESSAGE = 300


def examine(kind: formats.Format, content: bytes, role: Role = Role.MODEL) -> bytes:
    """Load, check and try a model or a step. Return a file to load in its place, or nothing.

    Raises
    ------
    RatherThanError
        Naming the first fault found.
    """
    try:
        model = kind.read(content)
        structure.check(model)
        if role is Role.STEP:
            _try_each_part(roles.as_step(model))
        else:
            roles.check_not_a_step(model)
            _try_to_predict(as_classifier(model))
        return _rewritten(kind, model)
    except RatherThanError:
        raise
    except MemoryError:
        raise ModelError(
            "The model needs more memory than loading allows. It is damaged or too large."
        ) from None
    except Exception as error:
        # Parsers may raise anything.
        line = without_log_prefix(error)
        raise damaged(
            f"reading it as {kind.name} failed with {type(error).__name__}: {line[:MAX_MESSAGE]}"
        ) from None


def _rewritten(kind: formats.Format, model: Any) -> bytes:
    # Where a booster can only be checked after parsing, a stray read that was harmless here might
    # not be in the server. So the server parses what was checked, written out afresh.
    if kind.name == "XGBoost":
        return bytes(model.save_raw("ubj"))
    if kind.name == "skops" and any(class_name(p) in structure.BOOSTERS for p in all_parts(model)):
        import skops.io

        return bytes(skops.io.dumps(model))
    return b""


def _try_to_predict(model: Any) -> None:
    names = list(getattr(model, "feature_names_in_", range(getattr(model, "n_features_in_", 1))))
    with contextlib.suppress(DataError):
        Classifier(model, names, None, None)  # refuses unfitted models
    if isinstance(model, BoosterModel):
        scores = model.scores(_made_up_rows(model.n_features_in_))
        require(np.isfinite(scores).all(), "it predicts values that are not numbers")
    else:
        _try_each_part(model)


def _try_each_part(model: Any) -> None:
    # Each stage is tried alone too, since made-up rows seldom get past an encoder.
    for part in all_parts(model, skip=("estimators_",)):
        for method in ("predict", "predict_proba", "transform"):
            try:
                if hasattr(part, method) and hasattr(part, "n_features_in_"):
                    getattr(part, method)(_rows_for(part))
            except MemoryError:
                raise
            except Exception:
                # A sound model may refuse made-up rows. Only a crash or a hang counts here.
                continue


def _made_up_rows(width: int) -> Any:
    rows = np.random.default_rng(0).normal(size=(TRIAL_ROWS, width))
    return np.rint(rows * np.logspace(0, 6, TRIAL_ROWS)[:, None])


def _rows_for(part: Any) -> Any:
    rows = _made_up_rows(part.n_features_in_).astype(np.int64)
    if package_of(part) == "catboost":
        return pd.DataFrame(rows, columns=part.feature_names_)
    names = getattr(part, "feature_names_in_", None)
    return rows if names is None else pd.DataFrame(rows, columns=names)


def _limit_memory(size: int) -> None:
    if sys.platform == "linux":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        current, _ = resource.getrlimit(resource.RLIMIT_DATA)
        size = size if current == resource.RLIM_INFINITY else min(size, current)
        resource.setrlimit(resource.RLIMIT_DATA, (size, size))


def main() -> None:
    name, role, memory = sys.argv[1:]
    # Native libraries print to standard output, so the verdict gets its own copy.
    with os.fdopen(os.dup(1), "wb") as verdict:
        os.dup2(2, 1)
        _limit_memory(int(memory))
        kind = next(kind for kind in formats.FORMATS if kind.name == name)
        try:
            rewritten = examine(kind, sys.stdin.buffer.read(), Role(role))
        except RatherThanError as error:
            verdict.write(trial.REFUSED + json.dumps([error.cause, error.command]).encode())
        else:
            verdict.write(trial.PASSED + rewritten)


if __name__ == "__main__":
    main()
