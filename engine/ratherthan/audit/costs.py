"""What the cheapest advice costs, compared between the groups that a protected column makes."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd

from ratherthan.arrays import Floats
from ratherthan.tables.columns import plain
from ratherthan.wording import is_number, value_text

MOST_GROUPS = 8
QUARTILES = (0.25, 0.5, 0.75)
CONFIDENCE = 0.95
GROUP = "group:"
COLUMNS = (
    *("name", "label", "fact", "group", "count", "costed", "no_way_out", "not_proved"),
    *("mean", "low", "high", "rows"),
)


def groups_of(
    cells: "pd.Series[Any]", new: "pd.Series[Any] | None" = None
) -> "pd.Categorical[str]":
    """Name each cell's group: its value, or among many numbers its quarter, or else "others".

    With `new` cells, name theirs among the groups that the first ones make.
    """
    spans: dict[str, list[Any]] = {}
    codes, distinct = pd.factorize(cells)
    values = [plain(value) for value in distinct]
    if not pd.api.types.is_any_real_numeric_dtype(cells.dtype):
        commonest = np.argsort(-np.bincount(codes[codes >= 0]), kind="stable").tolist()
        kept = commonest if len(values) <= MOST_GROUPS else commonest[: MOST_GROUPS - 1]
        names = {code: value_text(values[code]) for code in kept}
    else:
        bands = np.argsort(np.argsort(values))
        if len(values) > MOST_GROUPS:
            cuts = np.nanquantile(cells.to_numpy(float, na_value=np.nan), QUARTILES, method="lower")
            bands = np.searchsorted(cuts, values)
        names = {}
        for band in np.unique(bands):
            members = np.flatnonzero(bands == band).tolist()
            ends = [end(values[code] for code in members) for end in (min, max)]
            name = " to ".join(dict.fromkeys(map(value_text, ends)))
            names, spans[name] = names | dict.fromkeys(members, name), ends
    order = list(dict.fromkeys([*names.values(), "others", "empty"]))
    named = [names.get(code, "others") for code in range(len(values))]
    if new is not None:
        codes, distinct = pd.factorize(new)
        known = dict(zip(values, named, strict=True))
        named = [known.get(value) or _span_of(value, spans) for value in map(plain, distinct)]
    places = np.array([order.index(name) for name in (*named, "empty")])
    return pd.Categorical.from_codes(places[codes], pd.Index(order)).remove_unused_categories()


def _span_of(value: Any, spans: Mapping[str, list[Any]]) -> str:
    within = (
        name for name, (low, high) in spans.items() if is_number(value) and low <= value <= high
    )
    return next(within, "others")


def compare_costs(frame: pd.DataFrame, labels: Mapping[str, str]) -> pd.DataFrame:
    """Tabulate `COLUMNS` for each protected column, outcome and group in an audit's frame.

    The mean and its interval are of the `costed` rows, whose advice is proved cheapest.
    """
    return pd.DataFrame(list(_lines(frame, labels)), columns=list(COLUMNS))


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
    from scipy.special import stdtrit

    if len(costs) < 2:
        return float(costs[0]) if len(costs) else np.nan, np.nan, np.nan
    error = costs.std(ddof=1) / np.sqrt(len(costs))
    mean, reach = float(costs.mean()), float(stdtrit(len(costs) - 1, (1 + CONFIDENCE) / 2) * error)
    return mean, max(mean - reach, 0.0), mean + reach
