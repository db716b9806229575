"""Shares of rows with their intervals, and which of them clearly differ."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from statistics import NormalDist

from ratherthan.wording import share_text

CONFIDENCE = 0.95
# A share of fewer rows is shown, but nothing is concluded from it.
FEWEST_JUDGED = 50


def critical_value(comparisons: int = 1) -> float:
    """Return the standard errors that keep `CONFIDENCE` over all the comparisons (Bonferroni)."""
    return NormalDist().inv_cdf(1 - (1 - CONFIDENCE) / 2 / max(comparisons, 1))


@dataclass(frozen=True, slots=True)
class Share:
    """`count` rows of `total`."""

    count: int
    total: int

    @property
    def value(self) -> float:
        """The share; NaN of no rows."""
        return self.count / self.total if self.total else math.nan

    @property
    def is_judged(self) -> bool:
        """Whether it is of enough rows to conclude anything."""
        return self.total >= FEWEST_JUDGED

    def interval(self, comparisons: int = 1) -> tuple[float, float]:
        """Return Wilson's interval."""
        if not self.total:
            return math.nan, math.nan
        square = critical_value(comparisons) ** 2
        middle = (self.count + square / 2) / (self.total + square)
        spread = square * (self.count * (1 - self.value) + square / 4)
        reach = math.sqrt(spread) / (self.total + square)
        return min(max(middle - reach, 0), self.value), max(min(middle + reach, 1), self.value)

    def interval_text(self) -> str:
        """Write the interval in whole per cent, rounded outwards."""
        low, high = (round(100 * end, 6) for end in self.interval())
        return f"{math.floor(low)} to {math.ceil(high)}%"

    def least_lead(self, other: "Share", comparisons: int = 1) -> float:
        """Return the low end of Newcombe's interval for this share less another."""
        below = self.value - self.interval(comparisons)[0]
        above = other.interval(comparisons)[1] - other.value
        return self.value - other.value - math.hypot(below, above)

    def ratio(self, other: "Share") -> float:
        """Return this share over another; NaN if that is 0."""
        return self.value / other.value if other.count else math.nan

    def ratio_interval(self, other: "Share") -> tuple[float, float]:
        """Return Katz's interval for `ratio`, which needs some rows on both sides."""
        if not (self.count and other.count):
            return math.nan, math.nan
        error = math.sqrt(sum(1 / each.count - 1 / each.total for each in (self, other)))
        factor = math.exp(critical_value() * error)
        return self.ratio(other) / factor, self.ratio(other) * factor


def clear_gaps(shares: Mapping[str, Share], fewest: int = FEWEST_JUDGED) -> list[tuple[str, str]]:
    """List the pairs, lower then higher, that differ by more than chance; the widest first."""
    judged = {name: share for name, share in shares.items() if share.total >= fewest}
    comparisons = math.comb(len(judged), 2)
    leads = {
        (low, high): judged[high].least_lead(judged[low], comparisons)
        for low in judged
        for high in judged
    }
    return sorted((pair for pair in leads if leads[pair] > 0), key=lambda pair: -leads[pair])


def share_texts(shares: Iterable[Share]) -> list[str]:
    """Write shares in per cent, with a decimal where whole ones would hide how they differ."""
    values = [share.value for share in shares]
    is_close = 0 < max(values) - min(values) < 0.02
    return [f"{value:.1%}" if is_close else share_text(value) for value in values]
