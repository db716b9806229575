"""Find the numbers in a column that stand for something else, such as -9 for "no record".

A false alarm would hide real changes from every search, so a number is taken for a code only if it
looks like one and also stands apart from the column's quantities.
"""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ratherthan.arrays import Floats, Ints
from ratherthan.wording import listed, split_label, value_text

# Nines with an ending of 5 to 9, as in 96, 998 or 999.9; or sevens or eights, as in 77 or 888.
_PATTERN = re.compile(r"-?(9+[5-9]|9{2,}\.9+|7{2,}|8{2,})")
# Small negative codes come with one of the first, and may come with the second.
USUAL_NEGATIVES, FURTHER_NEGATIVES = {-1, -7, -8, -9}, {-2, -3}
MOST_CODES_A_SIDE = 5
MIN_ROWS, MIN_REPEATS, MIN_COMMON_ROWS = 20, 3, 6
# A far code lies this many times the span of the quantities beyond them...
FAR = 2
# ...and this many, if it has no pattern or few rows hold it.
VERY_FAR = 10
# A code without a pattern is also held by this share of the rows, beside so many quantities.
COMMON_SHARE, MANY_VALUES = 0.005, 8
# Negative codes lie this many steps below the quantities, or are this many times too common.
STEPS_BELOW, TOO_COMMON = 3, 4
LOWEST_COMPARED = 10
COLUMNS_NAMED = 4


@dataclass(frozen=True, slots=True, eq=False, repr=False)
class Special(Mapping[str, tuple[Any, ...]]):
    """The codes of each column that has any, whether detected or given by the rules' `special`.

    Examples
    --------
    >>> special = Special({"days": (999,)}, {"days": "Days since contact"})
    >>> special["days"]
    (999,)
    >>> print(special.sentence())
    999 in Days since contact is taken as a code, not a quantity. It is never proposed, and proofs
    leave it out.
    """

    codes: Mapping[str, tuple[Any, ...]] = field(default_factory=dict)
    labels: Mapping[str, str] = field(default_factory=dict)

    def __getitem__(self, column: str) -> tuple[Any, ...]:
        return self.codes[column]

    def __iter__(self) -> Iterator[str]:
        return iter(self.codes)

    def __len__(self) -> int:
        return len(self.codes)

    def __hash__(self) -> int:
        return hash(frozenset(self.codes.items()))

    def __repr__(self) -> str:
        return f"Special({dict(self.codes)})"

    def sentence(self) -> str:
        """Say what is taken as a code, and that proofs leave it out; empty if nothing is."""
        if not self.codes:
            return ""
        every = sorted({code for codes in self.values() for code in codes})
        found = [f"{_listed(codes)} in {self._name(column)}" for column, codes in self.items()]
        subject = found[0] if len(found) == 1 else "; ".join(found[:-1]) + f"; and {found[-1]}"
        if len(found) > COLUMNS_NAMED:
            subject = f"In {len(found)} columns, {_listed(tuple(every))}"
        if len(every) == 1 and not 1 < len(found) <= COLUMNS_NAMED:
            return (
                f"{subject} is taken as a code, not a quantity. It is never proposed, and proofs "
                "leave it out."
            )
        return (
            f"{subject} are taken as codes, not quantities. They are never proposed, and proofs "
            "leave them out."
        )

    def to_dict(self) -> dict[str, list[Any]]:
        """Return the codes in JSON's own types, as the rules' `special` takes them."""
        return {column: list(codes) for column, codes in self.items()}

    def _name(self, column: str) -> str:
        return split_label(self.labels.get(column, column))[0]


def detect_codes(values: Floats, counts: Ints) -> Floats:
    """Pick the codes among a column's ascending, distinct values, held by `counts` rows each."""
    first, stop = int(values.searchsorted(-np.inf, "right")), int(values.searchsorted(np.inf))
    low, high = first, stop
    if counts.sum() >= MIN_ROWS:
        # Each test counts the codes at the low end and the high end of what is left.
        for count in (_far_patterns, _far_and_common, _negatives):
            below, above = count(values[low:high], counts[low:high])
            low, high = low + below, high - above
    return np.concatenate([values[first:low], values[high:stop]])


def _far_patterns(values: Floats, counts: Ints) -> tuple[int, int]:
    """Count numbers such as -99 or 999 that lie far beyond all the others."""
    low, high = _leading_patterns(values), len(values) - _leading_patterns(values[::-1])
    if high - low < 2 or _end_in_nine(values[low:high]):
        return 0, 0
    least, greatest = values.item(low), values.item(high - 1)

    def beyond(spans: int) -> tuple[int, int]:
        reach = spans * (greatest - least)
        below, above = least - values[:low] >= reach, values[high:] - greatest >= reach
        return int(below.sum()), int(above.sum())

    below, above = beyond(FAR)
    rows = counts[:below].sum() + counts[len(counts) - above :].sum()
    return (below, above) if rows >= MIN_REPEATS else beyond(VERY_FAR)


def _far_and_common(values: Floats, counts: Ints) -> tuple[int, int]:
    """Count a least or greatest value that many rows share, with nothing else anywhere near."""
    if len(values) <= MANY_VALUES:
        return 0, 0
    common = max(COMMON_SHARE * counts.sum(), MIN_COMMON_ROWS)

    def is_code(end: int, beside: int, opposite: int) -> bool:
        value, nearest, farthest = values[[end, beside, opposite]].tolist()
        is_far = abs(value - nearest) >= VERY_FAR * abs(nearest - farthest)
        # Zero far from the rest is still a quantity, as for an income.
        return bool(is_far and value != 0 and counts[end] >= common)

    return int(is_code(0, 1, -1)), int(is_code(-1, -2, 0))


def _negatives(values: Floats, counts: Ints) -> tuple[int, int]:
    """Count a few negative numbers such as -1 or -9, in a column that has no others."""
    count = int(values.searchsorted(0))
    if not 0 < count <= min(MOST_CODES_A_SIDE, len(values) - 2):
        return 0, 0
    negatives, rows = values[:count].tolist(), counts[:count].sum()
    usual = {value for value in negatives if value in USUAL_NEGATIVES or _has_pattern(value)}
    if not usual or set(negatives) - usual - FURTHER_NEGATIVES or rows < MIN_REPEATS:
        return 0, 0
    step = np.median(np.diff(values[count : count + LOWEST_COMPARED]))
    stands_apart = values[count] - negatives[-1] >= STEPS_BELOW * step
    expected = _expected_below_zero(counts[values.searchsorted(0, "right") :])
    is_too_common = rows / count >= max(TOO_COMMON * expected, MIN_COMMON_ROWS)
    return count if stands_apart or is_too_common else 0, 0


def _expected_below_zero(counts: Ints) -> float:
    """Estimate how many rows a quantity just below zero would have, from those just above it."""
    if len(counts) < LOWEST_COMPARED:
        return np.inf
    nearest, further = counts[:2].mean(), counts[2:4].mean()
    # Where the counts jump about, one more jump is no surprise.
    return float(max(nearest * max(nearest / further, 1), counts[:LOWEST_COMPARED].max() / 2))


def _leading_patterns(values: Floats) -> int:
    """Count the values at the start that look like codes."""
    looks = [*map(_has_pattern, values[:MOST_CODES_A_SIDE].tolist()), False]
    return looks.index(False)


def _has_pattern(number: float) -> bool:
    return _PATTERN.fullmatch(_digits(number)) is not None


def _end_in_nine(values: Floats) -> bool:
    """Say whether most values look like prices, among which 999 is one more."""
    some = values[-LOWEST_COMPARED:].tolist()
    return 2 * sum(_digits(value).endswith("9") for value in some) > len(some)


def _digits(number: float) -> str:
    return str(number).removesuffix(".0")


def _listed(codes: tuple[Any, ...]) -> str:
    return listed([*map(value_text, codes)])
