"""Name the classes of a model that keeps only codes for them, after the table's target."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from ratherthan.arrays import Bools, Floats
from ratherthan.errors import RatherThanError
from ratherthan.files.errors import quoted_list
from ratherthan.files.kinds import is_named_as_target
from ratherthan.files.matching.inputs import sort_key
from ratherthan.files.matching.names import find_columns
from ratherthan.models.adapters import Adapter, booster_of
from ratherthan.models.classifier import Classifier
from ratherthan.models.wrappers import take_apart
from ratherthan.tables.columns import plain
from ratherthan.wording import is_number, listed, share_text

SAMPLE_ROWS = 5000
# Added to the sample for each value, so that a rare one has evidence too.
ROWS_A_VALUE = 20
# The standard errors by which the model must tell two values' rows apart.
CLEAR = 2.0
# A column that nothing marks as the target must be predicted this well, or it may merely go with
# the outcome: the mean area under the ROC curve, and the agreement above that of a fair die.
LEAST_AREA, LEAST_GAIN = 0.7, 0.15
# Nor may the agreement fall further below what the model's own probabilities promise.
MOST_SHORTFALL = 0.1


@dataclass(frozen=True, slots=True)
class ClassMatch:
    """What to call a model's classes. Give `classes` to `Explainer`.

    `classes` has a label for each code, from 0. Unless `is_matched`, these are the codes, written
    as "code 0" where they could pass for the target's own numbers. `values` are those of `target`,
    and `agreement` is the share of rows in which the model gives the matched one.
    """

    classes: tuple[Any, ...]
    is_matched: bool = False
    target: str | None = None
    values: tuple[Any, ...] = ()
    agreement: float | None = None

    @property
    def is_news(self) -> bool:
        """Whether there is anything to tell. There is not if the target holds the very codes."""
        codes = tuple(range(len(self.classes)))
        return repr(self.classes) != repr(codes) or self.values != codes

    def sentence(self) -> str:
        """Say what the match is and what it rests on, or why there is none. It is plain text."""
        opening = "The model keeps no class names"
        if self.is_matched:
            pairs = listed([f"{code} is {label!r}" for code, label in enumerate(self.classes)])
            return (
                f"{opening}, so its codes were matched to {self.target!r}: {pairs}. "
                f"It then agrees with {share_text(self.agreement or 0)} of the rows."
            )
        if self.target is None:
            cause = "no column of the table clearly holds them"
        elif len(self.values) != len(self.classes):
            cause = (
                f"{self.target!r} holds {quoted_list(self.values)} for its "
                f"{len(self.classes)} classes"
            )
        else:
            cause = (
                f"its predictions do not show which code is which of {quoted_list(self.values)} "
                f"in {self.target!r}"
            )
        return f"{opening}, and {cause}. Answers say {quoted_list(self.classes)}."


def match_classes(
    model: Any,
    data: pd.DataFrame,
    *,
    features: Sequence[Hashable] | None = None,
    target: Hashable | None = None,
) -> ClassMatch | None:
    """Match the codes of an XGBoost, LightGBM or ONNX model to the values of a table's target.

    Parameters
    ----------
    model
        A fitted model.
    data
        A table that suits it.
    features
        The columns, in order, of a model that names none.
    target
        The column of true outcomes. By default, the unread one that the model predicts best.

    Returns
    -------
    ClassMatch or None
        None if the model has its own names for its classes.

    Raises
    ------
    RatherThanError
        If the model and the table do not fit together, or the table lacks `target`.

    Examples
    --------
    >>> from xgboost import XGBClassifier
    >>> table = pd.DataFrame({"size": range(30), "grade": [1] * 10 + [2] * 10 + [3] * 10})
    >>> model = XGBClassifier(n_estimators=5, n_jobs=1).fit(table[["size"]], table["grade"] - 1)
    >>> match = match_classes(model, table)
    >>> match.target, match.classes
    ('grade', (1, 2, 3))
    """
    if target is not None:
        (target,) = find_columns([target], list(data.columns), "The target is")
    estimator = take_apart(model).estimator
    is_booster = type(estimator).__name__ == "Booster" or booster_of(estimator) is not None
    if not (is_booster or isinstance(estimator, Adapter)):
        return None
    classifier = Classifier(model, list(data.columns), features, None, data=data)
    codes = tuple(classifier.classes or ())
    if not codes or list(map(repr, codes)) != list(map(repr, range(len(codes)))):
        return None
    rows = np.unique(np.linspace(0, len(data) - 1, SAMPLE_ROWS).astype(np.int64))
    unread = data.loc[:, ~data.columns.isin(classifier.keys) & ~data.columns.duplicated()]
    keys = [key for key in unread if _may_be_target(unread[key].iloc[rows], len(codes))]
    columns = [data[key].reset_index(drop=True) for key in (keys if target is None else [target])]
    if not columns:
        return ClassMatch(codes)
    for cells in columns:
        rows = np.union1d(rows, cells.groupby(cells, observed=True).head(ROWS_A_VALUE).index)
    rows, chances = _chances(classifier, data, rows)
    fits = [_Fit(cells.iloc[rows], chances, is_given=target is not None) for cells in columns]
    likely = [fit for fit in fits if fit.is_target or fit.counts_from_one]
    if not likely:
        return ClassMatch(codes)
    return max(likely, key=lambda fit: (fit.is_clear, fit.is_target, fit.area)).match(codes)


def _may_be_target(cells: "pd.Series[Any]", count: int) -> bool:
    try:
        distinct = cells.nunique()
    except TypeError:  # it holds lists
        return False
    return distinct == count or (0 < distinct < count and is_named_as_target(cells.name))


def _chances(classifier: Classifier, data: pd.DataFrame, rows: Any) -> tuple[Any, Floats]:
    """Return the rows that the model takes, and each one's probabilities or else its vote."""
    inputs = data[classifier.keys].iloc[rows]
    for kept in (np.ones(len(rows), dtype=bool), inputs.notna().all(axis=1).to_numpy()):
        try:
            if classifier.has_probabilities:
                return rows[kept], classifier.probabilities(inputs[kept])
            return rows[kept], np.eye(len(classifier.classes or ()))[
                classifier.labels(inputs[kept])
            ]
        except RatherThanError:
            continue  # a question about such a row reports why
    return rows[:0], np.empty((0, len(classifier.classes or ())))


class _Fit:
    """The best way to give one column's values a code each, and the evidence for it.

    It rests on ranks and not on labels, as a model of a rare outcome may never give that label.
    """

    def __init__(self, cells: "pd.Series[Any]", chances: Floats, *, is_given: bool) -> None:
        from scipy.optimize import linear_sum_assignment

        self.name, self.is_target = str(cells.name), is_given or is_named_as_target(cells.name)
        self.values = sorted(map(_label, cells.dropna().unique()), key=sort_key)
        self.codes: list[int] = []
        self.area = self.agreement = 0.0
        self.is_clear = False
        # Such a column may be the target however weak the model, and the codes would pass for it.
        self.counts_from_one = self.values == list(range(1, chances.shape[1] + 1))
        if not 2 <= len(self.values) <= chances.shape[1]:
            return
        groups = [chances[cells.isin([value]).to_numpy()] for value in self.values]
        lift = [group.mean(axis=0) - chances.mean(axis=0) for group in groups]
        self.codes = linear_sum_assignment(lift, maximize=True)[1].tolist()
        coded = list(zip(groups, self.codes, strict=True))
        areas, errors = np.transpose([_apart(*a, *b) for a, b in combinations(coded, 2)])
        self.area = float(areas.mean())
        agree: Bools = np.concatenate([group.argmax(axis=1) == code for group, code in coded])
        self.agreement = float(agree.mean())
        sureness = chances.max(axis=1)
        promised = sureness.mean() if (sureness < 1).any() else 0.0  # a vote promises nothing
        least = max(1 / chances.shape[1] + LEAST_GAIN, promised - MOST_SHORTFALL)
        self.is_target |= self.area >= LEAST_AREA and self.agreement >= least
        # The libraries number classes in sorted order, which settles a few pairs of rare ones.
        is_usual = self.codes == list(range(chances.shape[1]))
        clear = errors >= CLEAR
        self.is_clear = self.is_target and bool(clear.all() or (is_usual and clear.mean() > 0.5))

    def match(self, codes: tuple[Any, ...]) -> ClassMatch:
        """Name the codes by this column, as far as it shows what they are."""
        about = self.name, tuple(self.values)
        is_whole = len(self.values) == len(codes)
        are_codes = all(is_number(value) and value in codes for value in self.values)
        if are_codes and self.is_clear and self.codes == self.values:
            return ClassMatch(codes, True, *about, self.agreement)
        if is_whole and self.is_clear and not are_codes:
            classes = tuple(self.values[self.codes.index(code)] for code in codes)
            return ClassMatch(classes, True, *about, self.agreement)
        # A target that holds the very codes is most likely what the model was trained on.
        is_harmless = are_codes and (is_whole or not self.is_clear)
        if is_harmless or not any(map(is_number, self.values)):
            return ClassMatch(codes, False, *about)
        return ClassMatch(tuple(f"code {code}" for code in codes), False, *about)


def _label(value: Any) -> Any:
    """Return a cell as a label. An empty cell makes floats of a column's whole numbers."""
    value = plain(value)
    return int(value) if isinstance(value, float) and value.is_integer() else value


def _apart(first: Floats, own: int, second: Floats, other: int) -> tuple[float, float]:
    """Say how far the odds of code `own` against `other` are greater in the `first` rows.

    Returns the area under the ROC curve, and Mann and Whitney's statistic in standard errors.
    """
    both = np.concatenate([first, second])
    ranks = pd.Series(np.arctan2(both[:, own], both[:, other])).rank().to_numpy()
    lead = ranks[: len(first)].mean() - ranks[len(first) :].mean()
    error = ranks.std(ddof=1) * np.sqrt(1 / len(first) + 1 / len(second))
    return 0.5 + lead / len(both), lead / error if error else 0.0
