"""Read scikit-learn's naive Bayes models: a log prior, plus a log-likelihood for each feature."""

from dataclasses import replace
from typing import Any

import numpy as np

from ratherthan.arrays import Floats, Ints
from ratherthan.models.cut_offs import CutOff, log_odds_decision
from ratherthan.models.forms import Added, AdditiveScores, UnreadableError


def read_gaussian(model: Any, cut_off: CutOff | None) -> AdditiveScores:
    """Read a GaussianNB."""
    means, variances = model.theta_.T, model.var_.T

    def added(encoded: Floats, features: Ints) -> Floats:
        squares = (encoded[:, :, None] - means[features]) ** 2 / variances[features]
        return np.asarray(-0.5 * squares.sum(axis=1))

    with np.errstate(divide="ignore"):
        start = np.log(model.class_prior_) - 0.5 * np.log(2 * np.pi * variances).sum(axis=0)
    return replace(_scores(model, cut_off, start, added), is_quadratic=True)


def read_bernoulli(model: Any, cut_off: CutOff | None) -> AdditiveScores:
    """Read a BernoulliNB."""
    absent = np.log(1 - np.exp(model.feature_log_prob_.T))
    weights, edge = model.feature_log_prob_.T - absent, model.binarize

    def added(encoded: Floats, features: Ints) -> Floats:
        return np.asarray((encoded if edge is None else encoded > edge) @ weights[features])

    start = model.class_log_prior_ + absent.sum(axis=0)
    return _scores(model, cut_off, start, added, is_linear=edge is None)


def read_counts(model: Any, cut_off: CutOff | None) -> AdditiveScores:
    """Read a MultinomialNB, or a ComplementNB, which leaves the prior out."""
    weights = model.feature_log_prob_.T
    has_prior = type(model).__name__ == "MultinomialNB"
    start = model.class_log_prior_ if has_prior else np.zeros(len(model.classes_))
    return _scores(
        model, cut_off, start, lambda encoded, features: encoded @ weights[features], is_linear=True
    )


def read_categorical(model: Any, cut_off: CutOff | None) -> AdditiveScores:
    """Read a CategoricalNB."""

    def added(encoded: Floats, features: Ints) -> Floats:
        if not ((encoded >= 0) & (encoded < model.n_categories_[features])).all():
            raise UnreadableError("the table holds a code that it was not trained on")
        scores = np.zeros((len(encoded), len(model.classes_)))
        for codes, feature in zip(encoded.T.astype(np.int64), features, strict=True):
            scores += model.feature_log_prob_[feature].T[codes]
        return scores

    return _scores(model, cut_off, model.class_log_prior_, added)


def _scores(
    model: Any, cut_off: CutOff | None, start: Floats, added: Added, *, is_linear: bool = False
) -> AdditiveScores:
    """Score each class against the first, which with two classes gives the log-odds."""
    if not np.isfinite(start).all():
        raise UnreadableError("it rules some class out altogether")
    first = 1 if len(start) == 2 else 0  # the first class whose score is kept

    def relative(scores: Floats) -> Floats:
        return scores - scores[..., :1]

    decision = log_odds_decision(
        relative(start)[first:],
        cut_off,
        lambda rows: relative(model.predict_joint_log_proba(rows))[:, first:],
    )
    return AdditiveScores(
        decision,
        lambda encoded, features: relative(added(encoded, features)),
        matters=np.ones(model.n_features_in_, dtype=bool),
        is_linear=is_linear,
    )


READERS = {
    "sklearn.BernoulliNB": read_bernoulli,
    "sklearn.CategoricalNB": read_categorical,
    "sklearn.ComplementNB": read_counts,
    "sklearn.MultinomialNB": read_counts,
    "sklearn.GaussianNB": read_gaussian,
}
