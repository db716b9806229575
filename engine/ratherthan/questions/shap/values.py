"""SHAP values of the user's own columns, to set beside the scores."""

import threading
from typing import Any

import numpy as np
import pandas as pd

from ratherthan.arrays import Floats
from ratherthan.errors import RatherThanError
from ratherthan.questions.question import Question
from ratherthan.questions.shap.result import BesideShap
from ratherthan.questions.why.answer import Answer
from ratherthan.questions.why.score_search import DIGITS
from ratherthan.search.opaque.trials import CELLS_A_CALL

BACKGROUND_ROWS = 100
# Enough for every subset of ten columns.
SUBSETS = 1024

# SHAP draws its subsets from NumPy's global generator.
_drawing = threading.Lock()


def require_shap() -> Any:
    """Import the library, which takes seconds.

    Raises
    ------
    RatherThanError
        If it is not installed.
    """
    try:
        import shap
    except ImportError:
        raise RatherThanError(
            "SHAP is an extra; run:", command="pip install 'ratherthan[shap]'"
        ) from None
    return shap


def beside_shap(question: Question, answer: Answer) -> BesideShap:
    """Share out, among the columns, how much less likely the foil is for this row than for most."""
    if not answer.scores:
        return BesideShap(answer, {}, 0.0, sampled=False)
    classifier, table = question.model.classifier, question.model.table
    row, target, width = question.row, question.target, len(table.columns)
    spread = np.unique(np.linspace(0, len(table.data) - 1, BACKGROUND_ROWS).astype(np.int64))
    # The row comes last.
    rows = pd.concat([table.data.iloc[spread], table.frame(table.unchanged(), row)])

    def misses(frame: pd.DataFrame) -> Floats:
        if classifier.line:
            past = classifier.outputs(frame) - classifier.line.line
            return -past if question.foil.is_high else past
        if not classifier.has_probabilities:
            return np.array([not target.includes(each) for each in classifier.labels(frame)], float)
        kept = [not target.includes(label) for label in classifier.classes or []]
        return np.asarray(classifier.probabilities(frame)[:, kept].sum(axis=1))

    def average(subsets: Floats) -> Floats:
        """Give every background row the row's own values in a subset of the columns."""
        means, step = [], max(CELLS_A_CALL // (width * len(spread)), 1)
        for first in range(0, len(subsets), step):
            sources = np.where(
                subsets[first : first + step, None], -1, np.arange(len(spread))[:, None]
            )
            cells = {
                key: rows[key].take(sources[..., index].ravel()).reset_index(drop=True)
                for index, key in enumerate(rows)
            }
            means.append(misses(pd.DataFrame(cells)).reshape(-1, len(spread)).mean(axis=1))
        return np.concatenate(means)

    # Seen as switches, an encoded category is one player, as it is one column in the scores.
    explainer = require_shap().KernelExplainer(average, np.zeros((1, width)))
    with _drawing:
        state = np.random.get_state()
        np.random.seed(0)
        try:
            count = SUBSETS + 2 * width
            found = explainer.shap_values(np.ones(width), nsamples=count, l1_reg=False)
        finally:
            np.random.set_state(state)
    values = dict(zip(answer.scores, (found.round(DIGITS) + 0.0).tolist(), strict=True))
    baseline = round(float(explainer.expected_value), DIGITS)
    return BesideShap(answer, values, baseline, sampled=2**width - 2 > count)
