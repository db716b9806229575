"""Turn thresholds, calibrations and lines into one cut-off on the model's own sum."""

import copy
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np

from ratherthan.arrays import Array, Floats
from ratherthan.bands import Band
from ratherthan.models.forms import Decision, Scorer, UnreadableError
from ratherthan.models.wrappers import THRESHOLD_WRAPPERS, TRANSFORMED_TARGET, sklearn_name, wrapped

GREATEST_SCORE = 1e30

# From a regressor's sums to its scores. It never falls as the sum rises.
Link = Callable[[Array], Array]
# The inverses of a target's transformation that are known to be such.
RISING_FUNCTIONS = (None, np.exp, np.expm1, np.exp2, np.sinh, np.cbrt)
RISING_INVERSES = (
    *("StandardScaler", "MinMaxScaler", "MaxAbsScaler", "RobustScaler"),
    *("PowerTransformer", "QuantileTransformer"),
)


@dataclass(frozen=True, slots=True)
class CutOff:
    """Of two classes, that at index `label` wins when its score from `method` is >= `value`."""

    method: Literal["predict_proba", "decision_function"]
    label: int
    value: float
    # A wrapper compares in whatever type NumPy picks; a typed threshold is never rounded.
    in_float64: bool = False

    def is_second(self, probability: Array) -> Array:
        """Say whether the second class's probability makes it the label."""
        probability = probability.astype(np.float64) if self.in_float64 else probability
        return probability >= self.value if self.label else ~(1 - probability >= self.value)


# The greater probability wins, and the first class a tie.
EVEN_ODDS = CutOff("predict_proba", 0, 0.5)


@dataclass(frozen=True, slots=True)
class ScoreDecision(Decision):
    """A regressor as two classes: the second has its sum, and the first a line on that sum.

    `link` is given sums of `float_type`, and must round as the library does.
    """

    link: Link
    float_type: Any

    def scores(self, sums: Floats) -> Floats:
        """Return what the model gives for these sums."""
        with np.errstate(all="ignore"):
            return np.asarray(self.link(sums.astype(self.float_type)), np.float64).ravel()

    def at(self, line: Band) -> "ScoreDecision":
        """Put the cut-off between the two sums at which the score passes a line."""

        def is_high(sums: Array) -> Array:
            scores = self.scores(sums)
            # An inverse power has no value beyond the sum at which it reaches an extreme.
            return np.where(np.isnan(scores), sums > 0, line.are_high(scores))

        try:
            edge = turning_point(is_high, self.float_type)[line.ties_are_high]
        except UnreadableError:  # the link never reaches the line
            edge = GREATEST_SCORE * (-1 if is_high(np.zeros(1))[0] else 1)
        return replace(self, base=np.array([edge, self.base[1]]), ties_to_last=line.ties_are_high)


def score_decision(
    start: float, link: Link = np.asarray, *, divisor: float = 1.0, float_type: Any = np.float64
) -> ScoreDecision:
    """Describe a regressor that gives `link((start + the second class's values) / divisor)`."""
    base, divisors = np.array([0.0, start], np.float64), np.array([1.0, divisor])
    # It is checked by the whole model's scores, so needs no scorer.
    return ScoreDecision(base, divisors, True, np.asarray, slice(1, 2), link, float_type)


def through_targets(decision: ScoreDecision, wrappers: Sequence[Any]) -> ScoreDecision:
    """Add to the link what each TransformedTargetRegressor does, from the innermost on."""
    steps = [wrapper.transformer_ for wrapper in reversed(wrappers)]
    for step in steps:
        name = sklearn_name(step)
        is_function = name == "FunctionTransformer" and not step.inv_kw_args
        if not (step.inverse_func in RISING_FUNCTIONS if is_function else name in RISING_INVERSES):
            raise UnreadableError("its target's transformation may not keep scores in order")

    def link(sums: Array) -> Array:
        scores = np.reshape(decision.link(sums), (-1, 1))
        for step in steps:
            if not np.isfinite(scores).all():  # a transformer would refuse them
                break
            scores = np.asarray(step.inverse_transform(scores))
        return scores

    return replace(decision, link=link) if steps else decision


def cut_off_of(wrappers: Sequence[Any], threshold: float | None, float_type: Any) -> CutOff | None:
    """Pass the user's threshold, or the outermost wrapper's, down through `wrappers`.

    `float_type` is that of the innermost model's scores. None means that its own rule stands.
    """
    cut_off = None if threshold is None else CutOff("predict_proba", 1, threshold, in_float64=True)
    wrappers = [each for each in wrappers if sklearn_name(each) != TRANSFORMED_TARGET]
    calibrations = [each for each in wrappers if sklearn_name(each) not in THRESHOLD_WRAPPERS]
    for wrapper in wrappers:
        if sklearn_name(wrapper) in THRESHOLD_WRAPPERS:
            cut_off = cut_off or wrapper_cut_off(wrapper)
        else:
            given = float_type if wrapper is calibrations[-1] else np.float64
            cut_off = _before_calibration(wrapper, cut_off or EVEN_ODDS, given)
    return cut_off


def wrapper_cut_off(wrapper: Any) -> CutOff:
    """Read a fixed or tuned threshold wrapper."""
    method = wrapper.response_method
    if method == "auto":
        has_probabilities = hasattr(wrapped(wrapper), "predict_proba")
        method = "predict_proba" if has_probabilities else "decision_function"
    if hasattr(wrapper, "best_threshold_"):
        value, positive = wrapper.best_threshold_, wrapper._curve_scorer._get_pos_label()
    else:
        value, positive = wrapper.threshold, wrapper.pos_label
    if value == "auto":
        value = 0.5 if method == "predict_proba" else 0.0
    is_first_positive = positive is not None and positive == wrapper.classes_[0]
    return CutOff(method, 0 if is_first_positive else 1, value)


def log_odds_decision(
    intercepts: Floats,
    cut_off: CutOff | None,
    scorer: Scorer,
    *,
    zero_is_second: bool = False,
    scale: float = 1.0,
    float_type: Any = np.float64,
) -> Decision:
    """Decide by the greatest score. A lone score is the second class's log-odds over `scale`."""
    if len(intercepts) > 1:
        if cut_off is not None:
            raise UnreadableError("its cut-off applies to a softmax of two scores")
        return Decision(intercepts, np.ones(len(intercepts)), False, scorer, slice(None))
    edge, ties_to_last = 0.0, zero_is_second
    if cut_off is not None:
        ties_to_last = cut_off.label == 1
        edge = cut_off.value if ties_to_last else -cut_off.value
        if cut_off.method == "predict_proba":
            edge = turning_point(
                lambda score: cut_off.is_second(_logistic(scale * score)), float_type
            )[cut_off.label]
    base = np.array([edge, intercepts[0]], dtype=np.float64)
    return Decision(base, np.ones(2), ties_to_last, scorer, slice(1, 2))


def _logistic(scores: Array) -> Array:
    from scipy.special import expit

    if scores.dtype == np.float64:
        return np.asarray(expit(scores))
    # XGBoost rounds each step to float32.
    return np.asarray(1 / (1 + np.exp(-scores.astype(np.float64)).astype(scores.dtype)))


def _before_calibration(model: Any, cut_off: CutOff, float_type: Any) -> CutOff | None:
    """Turn a cut-off on a calibrated probability into one on the score that is calibrated."""
    (fold,) = model.calibrated_classifiers_
    if len(model.classes_) > 2:
        if fold.method != "temperature":
            raise UnreadableError("it calibrates each of several classes apart")
        return None  # one temperature keeps the classes in order
    # Which score is calibrated, and on what scale, varies with scikit-learn's version. So a copy of
    # the wrapper is run around a stand-in that gives back its input as that score.
    called: list[Any] = []
    model, fold = copy.copy(model), copy.copy(fold)
    model.calibrated_classifiers_, fold.estimator = [fold], _pass_through(fold.estimator, called)

    def is_second(score: Array) -> Array:
        probabilities = model.predict_proba(score[:, None])
        if cut_off is EVEN_ODDS:
            return np.asarray(probabilities.argmax(axis=1) == 1)
        probabilities = probabilities.astype(np.float64) if cut_off.in_float64 else probabilities
        return np.asarray((probabilities[:, cut_off.label] >= cut_off.value) == cut_off.label)

    edge = np.float64(turning_point(is_second, float_type)[1])
    return CutOff(called[0], 1, edge)


def _pass_through(estimator: Any, called: list[Any]) -> Any:
    """Return a classifier whose score is its input.

    It has the scoring methods of `estimator`, and adds the name of each one used to `called`.
    """
    from sklearn.base import BaseEstimator, ClassifierMixin

    def decision_function(scores: Array) -> Array:
        called.append("decision_function")
        return scores[:, 0]

    def predict_proba(scores: Array) -> Array:
        called.append("predict_proba")
        return np.hstack([1 - scores, scores]).clip(0, 1)

    stand_in = type(
        "PassThrough", (ClassifierMixin, BaseEstimator), {"classes_": estimator.classes_}
    )()
    for method in (decision_function, predict_proba):
        if hasattr(estimator, method.__name__):
            setattr(stand_in, method.__name__, method)
    return stand_in


def turning_point(is_second: Callable[[Array], Array], float_type: Any) -> tuple[float, float]:
    """Return the adjacent floats between which a rising score changes the label."""
    bits = np.dtype(f"i{np.dtype(float_type).itemsize}")

    def number(rank: int) -> Array:
        # Positive floats are in the order of their bits.
        size: Array = np.array([abs(rank)], bits).view(float_type)
        return -size if rank < 0 else size

    high = int(np.array(GREATEST_SCORE, float_type).view(bits))
    low = -high
    with np.errstate(all="ignore"):
        if is_second(number(low))[0] or not is_second(number(high))[0]:
            raise UnreadableError("its label does not turn as its score rises")
        while high - low > 1:
            middle = (low + high) // 2
            low, high = (low, middle) if is_second(number(middle))[0] else (middle, high)
    return float(number(low)[0]), float(number(high)[0])
