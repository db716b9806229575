"""Move affine steps that mix columns, such as PCA, out of a linear model's way.

A linear model of an affine map is a linear model of the map's input. So the steps are cut before
the first one that mixes, and the rest becomes one matrix.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ratherthan.arrays import Floats
from ratherthan.models.wrappers import inherits, is_identity, sklearn_name, take_apart

MIXING = (
    "PCA", "IncrementalPCA", "TruncatedSVD", "FastICA", "FactorAnalysis",
    "LinearDiscriminantAnalysis", "GaussianRandomProjection", "SparseRandomProjection",
)  # fmt: skip
SCALING = ("MaxAbsScaler", "MinMaxScaler", "RobustScaler", "StandardScaler")
# A unit this long dwarfs any offset, so no digit of a slope is lost when that is subtracted.
LONG_UNIT = 2.0**80
PROBED_CELLS = 4_000_000


class Affine(NamedTuple):
    """The map from `rows` to `rows @ matrix + offset`."""

    matrix: Floats
    offset: Floats

    def then(self, following: "Affine") -> "Affine":
        return Affine(
            self.matrix @ following.matrix, self.offset @ following.matrix + following.offset
        )


class Branch(NamedTuple):
    """Steps on some inputs, which `key` selects. They give `width` features."""

    key: Any
    inputs: Sequence[int]
    steps: list[Any]
    width: int


class Branches:
    """A `ColumnTransformer` or a `FeatureUnion`, with each branch cut where it starts to mix."""

    def __init__(self, branches: list[Branch]) -> None:
        self.branches = branches

    def transform(self, rows: Any) -> Floats:
        from sklearn.utils import _safe_indexing

        parts = []
        for key, _, steps, _ in self.branches:
            part = _safe_indexing(rows, key, axis=1)
            for step in steps:
                part = step.transform(part)
            parts.append(as_floats(part))
        return np.hstack(parts)


def is_linear(estimator: Any) -> bool:
    """Say whether an estimator's scores are its weights times its input."""
    bases = "LinearClassifierMixin", "LinearModel", "BaseSGD", "_GeneralizedLinearRegressor"
    return inherits(estimator, *bases)


def unmix(steps: list[Any]) -> tuple[list[Any], Affine | None]:
    """Return steps, and the affine map that makes of their output what the given steps do.

    If no step mixes, or one that is not affine comes after, they are the same steps and None.
    """
    for index, step in enumerate(steps):
        if not all(map(_is_affine, steps[index + 1 :])):
            continue
        if sklearn_name(step) in MIXING:
            front, mixing = steps[:index], _probed(step)
        elif cut := _cut_branches(step):
            front, mixing = [*steps[:index], cut[0]], cut[1]
        else:
            continue
        for following in steps[index + 1 :]:
            mixing = mixing.then(_probed(following))
        return front, mixing
    return steps, None


def as_floats(rows: Any) -> Floats:
    """Return a frame, an array or a sparse matrix as a dense array."""
    if isinstance(rows, pd.DataFrame):
        return rows.to_numpy(dtype=np.float64, na_value=np.nan)
    return np.asarray(rows.toarray() if hasattr(rows, "toarray") else rows, np.float64)


def _is_affine(step: Any) -> bool:
    name = sklearn_name(step)
    is_selector = bool(name) and hasattr(step, "get_support")
    return is_selector or name in MIXING or (name in SCALING and not getattr(step, "clip", False))


def _probed(step: Any) -> Affine:
    """Read an affine step from what it makes of zero and of each axis."""
    width, names = step.n_features_in_, getattr(step, "feature_names_in_", None)

    def image(rows: Floats) -> Floats:
        return as_floats(step.transform(rows if names is None else pd.DataFrame(rows, None, names)))

    offset, batch = image(np.zeros((1, width)))[0], max(PROBED_CELLS // width, 1)
    axes = (np.eye(min(batch, width - first), width, first) for first in range(0, width, batch))
    images = np.concatenate([image(some * LONG_UNIT) for some in axes])
    return Affine((images - offset) / LONG_UNIT, offset)


def _cut_branches(step: Any) -> tuple[Branches, Affine] | None:
    """Unmix each branch of a step that has some, or return None if none of them mixes."""
    from scipy.linalg import block_diag

    whole = _branches(step)
    cut = {name: unmix(branch.steps) for name, branch in whole.items()}
    if not any(mixing for _, mixing in cut.values()):
        return None
    branches, maps = [], []
    for name, (front, mixing) in cut.items():
        width, weight = whole[name].width, (step.transformer_weights or {}).get(name, 1.0)
        matrix, offset = mixing or (np.eye(width), np.zeros(width))
        branches.append(whole[name]._replace(steps=front, width=len(matrix)))
        maps.append((weight * matrix, weight * offset))
    matrices, offsets = zip(*maps, strict=True)
    return Branches(branches), Affine(block_diag(*matrices), np.concatenate(offsets))


def _branches(step: Any) -> dict[str, Branch]:
    """List the branches of a `ColumnTransformer` or a `FeatureUnion`; none for any other step."""
    if sklearn_name(step) == "ColumnTransformer":
        inputs, outputs = step._transformer_to_input_indices, step.output_indices_
        return {
            name: Branch(key, inputs[name], _flat(inner), outputs[name].stop - outputs[name].start)
            for name, inner, key in step.transformers_
            if inputs[name] and inner != "drop"
        }
    if sklearn_name(step) != "FeatureUnion":
        return {}
    try:
        return {
            name: Branch(
                slice(None),
                range(step.n_features_in_),
                _flat(inner),
                len(inner.get_feature_names_out()),
            )
            for name, inner in step.transformer_list
            if inner != "drop"
        }
    except AttributeError:  # nothing says how wide some branch is
        return {}


def _flat(step: Any) -> list[Any]:
    steps, last, _ = take_apart(step)
    return [each for each in (*steps, last) if not is_identity(each)]
