"""Read the order of categories from their words: bands of a quantity, or steps of a known scale."""

import math
import re
from collections.abc import Callable, Sequence
from functools import partial
from itertools import pairwise
from typing import Any, NamedTuple

from ratherthan.suggestions.names import vocabulary, words_of
from ratherthan.tables.grouping import REFERENCE
from ratherthan.wording import listed

FEWEST, MOST = 3, 30

_UNPLACED = re.compile(r"unknown|other|others|missing|not known|n a|")
_NOTHING = vocabulary("no none never unemployed")
_NUMBER = re.compile(r"(?<![\w.,])(-?\d+(?:,\d{3})*(?:\.\d+)?)(k\b)?")
_BELOW = re.compile(r"<|≤|\b(under|below|less|fewer|up to|at most)\b")
_ABOVE = re.compile(r">|≥|\+|\b(over|above|more|greater|at least|older|plus)\b")
_JOINING = vocabulary(
    "to and or than from between under below less fewer up at most over above more greater least "
    "older plus k x"
)
_TIME_UNITS = vocabulary("year month week day hour minute")

# Each scale's steps from lowest to highest, as patterns for the whole of a value's words.
_SCALES = (
    "none, very low, low, medium|med|mid|moderate|normal|average, high, very high|vhigh",
    "never, rarely|seldom, occasionally, sometimes, often|frequently, usually|very often, always",
    "very poor|very bad, poor|bad, fair|average, good, very good, excellent",
    "tiny|xs, small, medium|med, large|big, very large|xl|huge",
    "none, mild|minor, moderate, severe|major, critical",
    "strongly disagree, disagree, neutral, agree, strongly agree",
    "very dissatisfied, dissatisfied, neutral, satisfied, very satisfied",
    "none|absent|zero, one, two, three, four, five, six, seven, eight, nine, ten",
    "intern, entry|entry level, junior, mid|mid level, senior, lead, executive",
    "beginner|novice, intermediate, advanced, expert",
    "bronze, silver, gold, platinum",
    "none, little, moderate, quite rich, rich",
    "none|illiterate, preschool, primary|elementary|basic y|grades?( to)?|(st|th)( th)?, "
    "secondary|high school|hs grad, some college, "
    "assoc voc|vocational.*|professional course, assoc acdm|(academic )?associate.*, "
    "bachelor.*|university( degree)?|college|tertiary, master.*|graduate school|postgraduate, "
    "prof school|professional degree, doctorate|phd|ph d",
)


class Order(NamedTuple):
    """Categories from lowest to highest, and why."""

    values: list[Any]
    evidence: str


def order_of(values: Sequence[Any]) -> Order | None:
    """Put categories in order, if their words leave no doubt about it."""
    if len(values) > MOST or not all(isinstance(value, str) for value in values):
        return None
    if REFERENCE in values:
        return None  # the category that one-hot encoding dropped could stand anywhere
    unplaced = [value for value in values if _is_unplaced(value)]
    placed = [value for value in values if value not in unplaced]
    if len(placed) < FEWEST:
        return None
    noun, ordered = "bands of one quantity", _as_bands(placed)
    if ordered is None:
        found = (_sorted_by(partial(_step, scale), placed) for scale in _SCALES)
        noun, ordered = "steps of a common scale", next(filter(None, found), None)
    if ordered is None:
        return None
    evidence = f"Its values are {noun}, from lowest: {_quoted(ordered)}"
    if unplaced:
        evidence += f", with {_quoted(unplaced)} put first"
    return Order([*unplaced, *ordered], f"{evidence}.")


def _quoted(values: list[str]) -> str:
    return listed([f"“{value}”" for value in values])


def _is_unplaced(value: str) -> bool:
    return not re.search(r"\d", value) and bool(_UNPLACED.fullmatch(" ".join(words_of(value))))


def _sorted_by(rank: Callable[[str], Any], values: list[str]) -> list[str] | None:
    """Sort the values, unless one has no rank or two share one."""
    ranks = [*map(rank, values)]
    return None if None in ranks or len(set(ranks)) < len(ranks) else sorted(values, key=rank)


def _step(scale: str, value: str) -> tuple[int, ...] | None:
    """Return a value's step on a scale, and then any numbers in it, as for a year of school."""
    words = " ".join(words_of(value.lower()))
    for step, pattern in enumerate(scale.split(", ")):
        if re.fullmatch(pattern, words):
            return step, *map(int, re.findall(r"\d{1,9}", value))
    return None


def _as_bands(values: list[str]) -> list[str] | None:
    """Sort values such as "under 5 km" and "5 to 10 km", if they share a unit and never overlap."""
    ordered = _sorted_by(_band, values)
    if ordered is None:
        return None
    bands = {value: band for value in ordered if (band := _band(value)) and band[1] > -math.inf}
    units = {word.removesuffix("s") for value in bands for word in set(words_of(value)) - _JOINING}
    # "Zone 1" and "Zone 2" are names.
    are_amounts = sum(low < high for low, high in bands.values()) >= 2 or units & _TIME_UNITS
    overlap = any(first[1] > second[0] for first, second in pairwise(bands.values()))
    return ordered if are_amounts and len(units) <= 1 and not overlap else None


def _band(value: str) -> tuple[float, float] | None:
    """Return the least and greatest amount that a value stands for. "None" is below them all."""
    text = value.lower()
    # A dash between two numbers joins them, and is no sign.
    found = _NUMBER.findall(re.sub(r"(?<=[\dk])\s*-", " to ", text))
    numbers = [float(digits.replace(",", "")) * (1000 if k else 1) for digits, k in found]
    match numbers:
        case [] if _NOTHING.intersection(words_of(text)):
            return -math.inf, -math.inf
        case [number] if _BELOW.search(text):
            return -math.inf, number
        case [number]:
            return number, math.inf if _ABOVE.search(text) else number
        case [low, high] if low < high:
            return low, high
    return None
