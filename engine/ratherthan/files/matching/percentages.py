"""Tell from a model whether it was trained on 39% as 39 or as 0.39."""

from collections.abc import Hashable, Sequence
from contextlib import suppress
from decimal import Decimal
from typing import Any

import numpy as np
import pandas as pd

from ratherthan.errors import RatherThanError
from ratherthan.files.errors import PercentScaleError
from ratherthan.files.matching.inputs import Input
from ratherthan.files.spelling import fold
from ratherthan.files.value_map import Scale
from ratherthan.models.classifier import Classifier
from ratherthan.models.features import Shape
from ratherthan.models.forms import TreeEnsemble, UnreadableError

# The scales lie a hundred times apart, so a model's figure may miss the table's by a few times.
_LEEWAY = 4


def as_fractions(points: "pd.Series[Any]") -> "pd.Series[Any]":
    """Move the decimal point, since dividing 14.3 by 100 does not give 0.143."""
    distinct = points.dropna().unique().tolist()
    return points.map({value: float(Decimal(repr(value)).scaleb(-2)) for value in distinct})


def scale_by_categories(points: "pd.Series[Any]", wanted: Input) -> Scale:
    """Choose the scale on which the model knows more of a column's values."""
    known, distinct = set(map(fold, wanted.categories or ())), points.dropna().drop_duplicates()
    as_is = len(known.intersection(map(fold, distinct)))
    moved = len(known.intersection(map(fold, as_fractions(distinct))))
    if as_is == moved:
        raise _unknown_scale(points.name)
    return "points" if as_is > moved else "fraction"


def scale_by_size(
    data: pd.DataFrame, key: Hashable, model: Any, features: Sequence[Hashable]
) -> Scale:
    """Choose the scale that brings a column, now in points, near the model's own figures for it."""
    sizes = data[key].abs()
    sizes = sizes[sizes > 0]
    if sizes.empty:
        return "points"
    with suppress(RatherThanError, UnreadableError):
        if size := _trained_size(data, key, model, features):
            low, high = sizes.median() / _LEEWAY, sizes.max() * _LEEWAY
            fits_points, fits_fraction = low <= size <= high, low <= 100 * size <= high
            if fits_points and fits_fraction:  # a long tail spans both, so ask the usual values
                high = sizes.quantile(0.9) * _LEEWAY
                fits_fraction = 100 * size <= high
                fits_points = not fits_fraction
            if fits_points != fits_fraction:
                return "points" if fits_points else "fraction"
    raise _unknown_scale(key)


def scale_of_reference(cells: "pd.Series[Any]") -> Scale:
    """Choose the scale of a reference table's plain numbers."""
    sizes = cells.astype(float).abs()
    if sizes.max() <= 1:
        return "fraction"
    if sizes[sizes > 0].median() > 1:
        return "points"
    raise _unknown_scale(cells.name)


def note(key: Hashable, scale: Scale) -> str:
    """Say how a column's percentages were read."""
    example = "0.39" if scale == "fraction" else "39"
    return f"Read the percentages in {key!r} as numbers: 39% is {example}."


def _unknown_scale(key: Hashable) -> PercentScaleError:
    return PercentScaleError(
        f"{key!r} holds percentages, and the model does not show whether it was trained on 39% "
        "as 39 (points) or as 0.39 (fraction). Say which.",
        column=str(key),
    )


def _trained_size(
    data: pd.DataFrame, key: Hashable, model: Any, features: Sequence[Hashable]
) -> float | None:
    """Return a usual size of the column in training: by its scaler, or else by trees' splits."""
    from ratherthan.models.readers import read

    classifier = Classifier(model, list(data.columns), features, None, data=data)
    column = classifier.keys.index(key)
    rows = data[classifier.keys].iloc[[0, 0]].copy()
    rows[key] = [0.0, 1.0]
    at_zero, at_one = classifier.encode(rows)
    for index, feature in enumerate(classifier.encoding.features()):
        start, slope = at_zero[index], at_one[index] - at_zero[index]
        if feature.column != column or feature.shape != Shape.STRAIGHT or not slope:
            continue
        if (start, slope) != (0, 1):
            # Every scaler sends some usual value to a half, and another to one.
            return float(np.abs((np.array([0.5, 1]) - start) / slope).mean())
        trees = read(classifier.encoding, None, classifier.inputs(rows))
        if isinstance(trees, TreeEnsemble):
            cuts = np.abs(trees.threshold[(trees.feature == index) & (trees.category_set < 0)])
            cuts = cuts[(cuts > 1e-30) & (cuts < 1e30)]  # others only part zeros or empty cells
            return float(np.median(cuts)) if len(cuts) else None
    return None
