"""What the cheapest advice costs, compared between the groups that a protected column makes."""

import math
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd

from ratherthan.arrays import Floats
from ratherthan.audit.shares import CONFIDENCE
from ratherthan.tables.columns import plain

# A smaller group's interval is shown, but nothing is concluded from it.
FEWEST_COMPARED = 10
GROUP = "group:"
COLUMNS = (
    *("name", "label", "fact", "group", "count", "costed", "no_way_out", "not_proved"),
    *("mean", "low", "high", "rows"),
)


def compare_costs(frame: pd.DataFrame, labels: Mapping[str, str]) -> pd.DataFrame:
    """Tabulate `COLUMNS` for each protected column, outcome and group in an audit's frame.

    The mean and its interval are of the `costed` rows, whose advice is proved cheapest.
    """
    return pd.DataFrame(list(_lines(frame, labels)), columns=list(COLUMNS))


def cost_gap(costs: pd.DataFrame) -> str:
    """Say, as a clause, whether advice costs some of one column's and outcome's groups more."""
    large = costs[costs["costed"] >= FEWEST_COMPARED].sort_values("mean").to_dict("records")
    if len(large) < 2:
        return f"fewer than two groups have {FEWEST_COMPARED} proved costs to compare"
    count = math.comb(len(large), 2)
    pairs = [(a, b) for a in reversed(large) for b in large if _costs_more(a, b, count)]
    if not pairs:
        return "no group's advice clearly costs more"
    high, low = (f"“{each['group']}” ({each['mean']:.2f})" for each in pairs[0])
    return f"advice costs more for {high} than for {low}, by more than chance"


def _costs_more(one: Mapping[Any, Any], other: Mapping[Any, Any], comparisons: int) -> bool:
    """Test two means as Welch does, at the smaller group's degrees of freedom."""
    errors = ((each["high"] - each["mean"]) / _critical(each["costed"]) for each in (one, other))
    reach = _critical(min(one["costed"], other["costed"]), comparisons) * math.hypot(*errors)
    return one["mean"] - other["mean"] > reach and not math.isclose(one["mean"], other["mean"])


def _critical(count: int, comparisons: int = 1) -> float:
    """Return Student's value that keeps `CONFIDENCE` over all the comparisons (Bonferroni)."""
    from scipy.special import stdtrit

    return float(stdtrit(count - 1, 1 - (1 - CONFIDENCE) / 2 / comparisons))


def _lines(frame: pd.DataFrame, labels: Mapping[str, str]) -> Iterator[tuple[Any, ...]]:
    if "advice_status" not in frame:
        return
    asked = frame["advice_status"].isin(("ok", "no_counterfactual", "undecided")).to_numpy()
    stuck = (frame["advice_status"] == "no_counterfactual").to_numpy()
    costs = frame["advice_cost"].where(frame["advice_exact"]).to_numpy(dtype=float)
    facts, outcomes = pd.factorize(frame["fact"].where(asked), sort=True)
    for name, label in labels.items():
        groups = pd.Categorical(frame[GROUP + name])
        for fact, outcome in enumerate(outcomes):
            for code, group in enumerate(groups.categories):
                rows = (facts == fact) & (groups.codes == code)
                if count := int(rows.sum()):
                    known, none = costs[rows & ~np.isnan(costs)], int(stuck[rows].sum())
                    counts = count, len(known), none, count - len(known) - none
                    about = name, label, plain(outcome), group
                    yield *about, *counts, *_mean_with_interval(known), frame.index[rows]


def _mean_with_interval(costs: Floats) -> tuple[float, float, float]:
    """Student's interval. It needs two costs, and stops at 0 as costs do."""
    if len(costs) < 2:
        return float(costs[0]) if len(costs) else np.nan, np.nan, np.nan
    error = costs.std(ddof=1) / np.sqrt(len(costs))
    mean, reach = float(costs.mean()), float(_critical(len(costs)) * error)
    return mean, max(mean - reach, 0.0), mean + reach
