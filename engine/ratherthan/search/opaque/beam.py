"""Find changes that are likely to hit, by a beam search on the model's probabilities."""

import numpy as np

from ratherthan.arrays import Ints
from ratherthan.search.opaque.trials import Leads, Trials
from ratherthan.tables.columns import KEEP

WIDTH = 6
VALUES_A_COLUMN = 3
# Only the columns that do best alone are tried in company.
MOST_COLUMNS = 40
# Under a cap on rows, the beam narrows so that they last for this many rounds.
ROUNDS = 10


def beam_search(trials: Trials, singles: Ints, leads: Leads) -> Ints:
    """Change one more column at a time, until some points have a lead, and return those.

    `singles` each change one column. The few that do best in each column are the steps to take.
    """
    points, found = singles, trials.leads(singles, leads)
    steps = _best_steps(singles[np.argsort(-found, kind="stable")])
    rows_a_round = min(trials.rows_left() / ROUNDS, WIDTH * len(steps))
    steps = steps[: max(int(rows_a_round), ROUNDS)]
    width = max(int(rows_a_round) // max(len(steps), 1), 1)
    best = -np.inf
    while best < found.max(initial=-np.inf) <= 0:
        best, order = found.max(), np.argsort(-found, kind="stable")
        # Values of the same columns would crowd out other sets of them.
        _, firsts = np.unique(points[order] != KEEP, axis=0, return_index=True)
        beam = points[order[np.sort(firsts)[:width]]]
        longer = np.where(steps != KEEP, steps, beam[:, None])
        points = np.unique(longer.reshape(-1, beam.shape[1]), axis=0)
        found = trials.leads(points, leads)
    return points[found > 0]


def _best_steps(singles: Ints) -> Ints:
    """Keep the first few singles of each of the first columns."""
    by_column: dict[int, list[int]] = {}
    for place, column in enumerate((singles != KEEP).argmax(axis=1).tolist()):
        by_column.setdefault(column, []).append(place)
    firsts = list(by_column.values())[:MOST_COLUMNS]
    return singles[[place for places in firsts for place in places[:VALUES_A_COLUMN]]]
