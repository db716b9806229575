"""What loading a model file may cost, and the libraries and versions that it needs."""

import importlib
import importlib.metadata
import importlib.util
import re
import sys
from typing import Any

from ratherthan.errors import ModelError
from ratherthan.files.models.checks import damaged

MAX_BYTES = 1000 * 10**6
MAX_TREES = 10_000
TRIAL_SECONDS = 60.0
TRIAL_BYTES = 4 * 10**9
OLDEST_SKLEARN = (1, 5)

# The extra that installs each optional module.
EXTRAS = {
    "catboost": "catboost",
    "lightgbm": "lightgbm",
    "onnx": "onnx",
    "onnxruntime": "onnx",
    "xgboost": "xgboost",
}
# The package of each that has no extra: whoever trained such a model has it.
PACKAGES = {
    "imblearn": "imbalanced-learn",
    "interpret": "interpret-core",
    "optbinning": "optbinning",
    "yaml": "pyyaml",
}


def check_size(size: int, what: str = "The model file") -> None:
    if size > MAX_BYTES:
        raise ModelError(
            f"{what} takes {size / 1e6:,.0f} MB; the limit is {MAX_BYTES / 1e6:,.0f} MB."
        )


def check_tree_count(count: int) -> None:
    if count > MAX_TREES:
        raise ModelError(f"The model has {count:,} trees; the limit is {MAX_TREES:,}.")


def check_installed(module: str) -> None:
    """Refuse a model whose library is missing, without the cost of importing it."""
    if module in EXTRAS and importlib.util.find_spec(module) is None:
        raise ModelError(
            f"This model needs {module}, which is not installed. "
            f'Run: pip install "ratherthan[{EXTRAS[module]}]"'
        )
    if module in PACKAGES and importlib.util.find_spec(module) is None:
        raise ModelError(
            f"This model needs {module}, which is not installed. "
            f"Run: pip install {PACKAGES[module]}"
        )


def library(module: str) -> Any:
    """Import an optional library."""
    check_installed(module)
    return importlib.import_module(module)


def check_sklearn_version(saved: str) -> None:
    """Refuse another feature release: its models may load and yet predict otherwise."""
    installed = importlib.metadata.version("scikit-learn")
    release = _feature_release(saved)
    if release == _feature_release(installed):
        return
    mismatch = f"The model was saved with scikit-learn {saved}, but {installed} is installed."
    retrain = f"train and save it again with {installed}"
    if release < OLDEST_SKLEARN:
        raise ModelError(
            f"{mismatch} ratherthan needs {OLDEST_SKLEARN[0]}.{OLDEST_SKLEARN[1]} or later, so "
            f"{retrain}, or export it to ONNX where it was trained."
        )
    lacks_python = release >= (1, 10) and sys.version_info < (3, 12)
    where = "under Python 3.12 or later, with" if lacks_python else "here with"
    raise ModelError(
        f"{mismatch} Install ratherthan where the model was trained, {retrain}, or install "
        f'that release {where}: pip install "scikit-learn=={saved}"'
    )


def _feature_release(version: str) -> tuple[int, int]:
    # The version goes into a command that the user may paste.
    if not (numbers := re.fullmatch(r"(\d{1,4})\.(\d{1,4})[\w.+]*", version)):
        raise damaged("it states no valid version of scikit-learn")
    return int(numbers[1]), int(numbers[2])
