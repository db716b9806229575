"""Tell the formats apart by their first bytes."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import PurePath
from typing import Any

from ratherthan.errors import ModelError
from ratherthan.files.models import (
    catboost_files,
    lightgbm_files,
    onnx_files,
    pickle_files,
    skops_files,
    xgboost_files,
)


@dataclass(frozen=True, slots=True)
class Format:
    """A kind of model file.

    `screen` refuses what it can without native code, so is safe on any bytes. `read` is not.
    """

    name: str
    library: str  # the slowest import that `read` is likely to need
    start: bytes  # a pattern of the first bytes
    screen: Callable[[bytes], None]
    read: Callable[[bytes], Any]


# Binary pickles, the two text protocols, then joblib's zlib, gzip, bz2, xz, lzma and lz4.
PICKLE = Format(
    "pickle",
    "sklearn",
    rb"\x80[\x02-\x05]|c[\w.]+\n[\w.]+\n|\([dl]p\d+\n|[}\]]q\x00"
    rb"|\x78[\x01\x5e\x9c\xda]|\x1f\x8b|BZh|\xfd7zXZ|\x5d\x00\x00|\x04\x22\x4d\x18",
    pickle_files.screen,
    pickle_files.read,
)
SKOPS = Format("skops", "skops.io", rb"PK\x03\x04", skops_files.screen, skops_files.read)
STEP_FORMATS = (PICKLE, SKOPS)
FORMATS = (
    *STEP_FORMATS,
    Format("XGBoost", "xgboost", rb'\s*\{(\s*"|L\x00)', xgboost_files.screen, xgboost_files.read),
    Format(
        "LightGBM",
        "lightgbm",
        rb"(\xef\xbb\xbf)?tree\r?\n",
        lightgbm_files.screen,
        lightgbm_files.read,
    ),
    Format("CatBoost", "catboost", rb"CBM1", catboost_files.screen, catboost_files.read),
    Format(
        "ONNX",
        "onnxruntime",
        rb"\x08[\x01-\x7f][\x12\x1a\x22\x28\x32\x3a]",
        onnx_files.screen,
        onnx_files.read,
    ),
)

CODE_FREE_SUFFIXES = (".skops", ".json", ".ubj", ".txt", ".cbm", ".onnx")
PICKLE_SUFFIXES = (".pkl", ".pickle", ".joblib")


def identify(content: bytes, name: str) -> Format:
    """Return the format of a file. Its name counts only if its content fits none."""
    if not content:
        raise ModelError(f"{name!r} is empty.")
    for kind in FORMATS:
        if re.match(kind.start, content):
            return kind
    if content.startswith(b"version https://git-lfs"):
        raise ModelError(f"{name!r} is a Git LFS pointer, not the model. Run: git lfs pull")
    if PurePath(name).suffix.lower() in PICKLE_SUFFIXES:
        return PICKLE
    raise ModelError(
        f"{name!r} is not a model file of a known format. Use skops, XGBoost JSON or UBJ, "
        "LightGBM text, CatBoost .cbm or ONNX."
    )
