"""What a model file may cost, and the refusals that all formats share."""

import importlib
import importlib.metadata
import importlib.util
from typing import Any

from ratherthan.errors import ModelError

MAX_BYTES = 1000 * 10**6
MAX_TREES = 10_000
TRIAL_SECONDS = 60.0
TRIAL_BYTES = 4 * 10**9

# The extra that installs each optional module.
EXTRAS = {
    "catboost": "catboost",
    "lightgbm": "lightgbm",
    "onnx": "onnx",
    "onnxruntime": "onnx",
    "xgboost": "xgboost",
}


def check_size(size: int, what: str = "The model file") -> None:
    if size > MAX_BYTES:
        raise ModelError(
            f"{what} takes {size / 1e6:,.0f} MB; the limit is {MAX_BYTES / 1e6:,.0f} MB."
        )


def check_tree_count(count: int) -> None:
    if count > MAX_TREES:
        raise ModelError(f"The model has {count:,} trees; the limit is {MAX_TREES:,}.")


def damaged(reason: str) -> ModelError:
    return ModelError(f"The model file is damaged: {reason.rstrip('.')}. Save it again.")


def require(condition: Any, fault: str) -> None:
    """Refuse the file, naming `fault`, unless `condition` holds."""
    if not condition:
        raise damaged(fault)


def check_installed(module: str) -> None:
    """Refuse a model whose library is missing, without the cost of importing it."""
    if module in EXTRAS and importlib.util.find_spec(module) is None:
        raise ModelError(
            f"This model needs {module}, which is not installed. "
            f'Run: pip install "ratherthan[{EXTRAS[module]}]"'
        )


def library(module: str) -> Any:
    """Import an optional library."""
    check_installed(module)
    return importlib.import_module(module)


def check_sklearn_version(saved: str) -> None:
    """Refuse another feature release: its models may load and yet predict otherwise."""
    installed = importlib.metadata.version("scikit-learn")
    if saved.split(".")[:2] != installed.split(".")[:2]:
        raise ModelError(
            f"The model was saved with scikit-learn {saved}, but {installed} is installed. Train "
            f"and save it again with {installed}, or run: pip install scikit-learn=={saved}"
        )
