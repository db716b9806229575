"""Read InterpretML's explainable boosting machine. Each term, a table of scores, becomes a tree."""

from importlib import import_module
from typing import Any

import numpy as np

from ratherthan.arrays import Floats, Ints
from ratherthan.models.cut_offs import CutOff, log_odds_decision, score_decision
from ratherthan.models.forms import Decision, TreeEnsemble, UnreadableError
from ratherthan.models.insides.ebm_bins import EbmBins
from ratherthan.models.readers.nodes import MOST_NODES, Tree, by_class, ensemble


def read_ebm(bins: Any, cut_off: CutOff | None) -> TreeEnsemble:
    """Read the main effects, and the terms of two features or more."""
    if not isinstance(bins, EbmBins) or not bins.model.term_features_:
        raise UnreadableError("it has no terms")
    model = bins.model
    decision, outputs = _decision(model, cut_off), np.size(model.intercept_)
    if 2 * sum(scores.size for scores in model.term_scores_) > MOST_NODES * outputs:
        raise UnreadableError(f"its terms have more than {MOST_NODES // 2:,} cells")
    trees = []
    for term, scores in zip(model.term_features_, model.term_scores_, strict=True):
        axes = [bins.bin_of_code(index, len(term)) for index in term]
        firsts = [np.flatnonzero(np.diff(axis, prepend=-2)) for axis in axes]
        cells = np.ix_(*(axis[first] for axis, first in zip(axes, firsts, strict=True)))
        table = scores[cells].reshape(*map(len, firsts), -1)
        trees.append(_tree(np.array(term), *_merged(table, firsts)))
    return ensemble(trees, decision, np.float64)


def _decision(model: Any, cut_off: CutOff | None) -> Decision:
    start = np.ravel(model.intercept_)
    if not hasattr(model, "classes_") and model.link_ in ("identity", "log"):
        # Its own exponential may differ from NumPy's in the last digit.
        inverse = import_module("interpret.utils").inv_link
        return score_decision(start[0], lambda sums: inverse(sums, model.link_))
    if model.link_ not in ("logit", "mlogit", "vlogit"):
        raise UnreadableError(f"its link function, {model.link_}, cannot be read")
    return log_odds_decision(start, cut_off, model.decision_function)


def _merged(table: Floats, firsts: list[Ints]) -> tuple[Floats, list[Ints]]:
    """Join neighbouring bins that score alike. `firsts` are each axis's first codes, bin by bin."""
    kept = []
    for axis, first in enumerate(firsts):
        slices = np.moveaxis(table, axis, 0).reshape(len(first), -1)
        is_new = np.append(True, (slices[1:] != slices[:-1]).any(axis=1))
        table = table.compress(is_new, axis)
        kept.append(first[is_new])
    return table, kept


def _tree(features: Ints, table: Floats, firsts: list[Ints]) -> Tree:
    """Halve a table along its longest axis until single cells are left, breadth first."""
    low, past = np.zeros((1, len(firsts)), np.int64), np.array([table.shape[:-1]])
    levels = []
    while len(low):
        axis = (past - low).argmax(axis=1)
        is_split, on_axis = (past - low).max(axis=1) > 1, axis[:, None] == np.arange(len(firsts))
        middle = (low + past) // 2
        edges = np.column_stack([first[at] for first, at in zip(firsts, middle.T, strict=True)])
        levels.append(
            (np.where(is_split, features[axis], -1), edges[on_axis] - 0.5, table[tuple(low.T)])
        )
        halves = [(low, np.where(on_axis, middle, low)), (np.where(on_axis, middle, past), past)]
        low, past = (np.stack(each, axis=1)[is_split].reshape(-1, len(firsts)) for each in halves)
    feature, threshold, values = map(np.concatenate, zip(*levels, strict=True))
    left = 2 * np.cumsum(feature >= 0) - 1
    # A blank's code is the least.
    return Tree(feature, threshold, np.ones(len(left), bool), left, left + 1, by_class(values))


READERS = {
    "interpret.DPExplainableBoostingClassifier": read_ebm,
    "interpret.DPExplainableBoostingRegressor": read_ebm,
    "interpret.ExplainableBoostingClassifier": read_ebm,
    "interpret.ExplainableBoostingRegressor": read_ebm,
}
