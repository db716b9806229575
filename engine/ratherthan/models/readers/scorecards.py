"""Read the points of an optbinning scorecard. Its labels are read through its own estimator."""

import numpy as np

from ratherthan.models.cut_offs import CutOff, score_decision
from ratherthan.models.forms import AdditiveScores
from ratherthan.models.insides.scorecard_bins import ScorecardBins
from ratherthan.models.readers.nodes import linear_scores


def read_points(bins: ScorecardBins, cut_off: CutOff | None) -> AdditiveScores:
    """Add up each variable's points."""
    return linear_scores(score_decision(bins.start), np.ones((len(bins.points), 1)))


READERS = {"ratherthan.ScorecardPoints": read_points}
