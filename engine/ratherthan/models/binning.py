"""optbinning's `BinningProcess` as a pipeline's step, and what it makes of each variable."""

from typing import Any, NamedTuple

import numpy as np

STEPWISE = ("OptimalBinning", "ContinuousOptimalBinning", "MulticlassOptimalBinning")


class Variable(NamedTuple):
    """One of the inputs that a binning keeps. A number has `splits`, unless its bins slope."""

    place: int
    codes: list[Any]
    splits: list[float] | None = None
    categories: list[Any] | None = None


class Binning:
    """A fitted `BinningProcess` that reports its columns as scikit-learn's steps do.

    It takes a frame's columns by name, and an array's by position. `options` are for `transform`.
    """

    def __init__(self, process: Any, *, is_named: bool = True, **options: Any) -> None:
        self._process, self._options = process, options
        self.n_features_in_ = len(process.variable_names)
        if is_named:
            self.feature_names_in_ = np.array(process.variable_names, dtype=object)

    def transform(self, rows: Any) -> Any:
        return self._process.transform(rows, **self._options)

    def variables(self) -> list[Variable]:
        """Describe the input behind each feature."""
        process = self._process
        return [
            _variable(index, process.get_binned_variable(process.variable_names[index]))
            for index in process.get_support(indices=True).tolist()
        ]


def scorecard_binning(scorecard: Any) -> Binning:
    """Return the step that a `Scorecard` puts before its estimator."""
    return Binning(
        scorecard.binning_process_,
        metric_special=scorecard._metric_special,
        metric_missing=scorecard._metric_missing,
    )


def _variable(index: int, binned: Any) -> Variable:
    groups = binned.special_codes
    groups = [] if groups is None else groups.values() if isinstance(groups, dict) else groups
    codes = [code for group in groups for code in np.ravel(group).tolist()]
    if type(binned).__name__ not in STEPWISE:
        return Variable(index, codes)
    if binned.dtype == "numerical":
        return Variable(index, codes, splits=[*map(float, binned.splits)])
    return Variable(index, codes, categories=[value for each in binned.splits for value in each])
