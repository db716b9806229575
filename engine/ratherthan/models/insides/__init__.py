"""Estimators that code their own input: what they make of it before their trees or weights."""

from contextlib import suppress
from typing import Any, Protocol

from ratherthan.arrays import Floats
from ratherthan.models.adapters import OnnxModel
from ratherthan.models.adapters.scorecard_points import ScorecardPoints
from ratherthan.models.features import Feature
from ratherthan.models.forms import UnreadableError
from ratherthan.models.insides.catboost_codes import CatBoostCodes
from ratherthan.models.insides.ebm_bins import EbmBins
from ratherthan.models.insides.onnx_graph import OnnxGraph
from ratherthan.models.insides.scorecard_bins import ScorecardBins
from ratherthan.models.tracing import Tracer
from ratherthan.models.wrappers import inherits, is_catboost, library_name


class Inside(Protocol):
    """An estimator, opened. Its reader is given this in its place."""

    def trace(self, tracer: Tracer, features: list[Feature]) -> list[Feature]:
        """Follow the estimator's inputs to the features that it tests or weighs."""

    def encode(self, rows: Any) -> Floats:
        """Compute those features from the estimator's input."""


def inside_of(estimator: Any) -> Inside | None:
    """Open an estimator, or return None if it tests its input as it is, or cannot be opened."""
    if is_catboost(estimator) and estimator.get_cat_feature_indices():
        return CatBoostCodes(estimator)
    is_ebm = inherits(estimator, "EBMModel", library="interpret")
    if is_ebm and library_name(estimator, "interpret") and hasattr(estimator, "bins_"):
        return EbmBins(estimator)
    if isinstance(estimator, ScorecardPoints):
        return ScorecardBins(estimator)
    if type(estimator) is OnnxModel:
        with suppress(UnreadableError):  # its reader says why
            return OnnxGraph(estimator)
    return None
