"""What a column's name and categories say about it: protected, past changing, or only growing."""

import re
from collections.abc import Iterable
from typing import Any

from ratherthan.tables.categories import Categories
from ratherthan.tables.columns import Column
from ratherthan.tables.numeric import Numbers
from ratherthan.wording import listed, value_text

OLDEST = 120
MOST_VALUES_READ = 50


def words_of(text: Any) -> list[str]:
    """Split a name into lower-case words, as in "loanAmount_2" to "loan" and "amount"."""
    return re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", str(text)).lower())


def vocabulary(words: str) -> frozenset[str]:
    """Return the set of some words, given with spaces between them."""
    return frozenset(words.split())


# Any other word in a name, as in "account age" or "race time", may change what it is about.
_NEUTRAL = vocabulary(
    "a of in is has at the code group band cat category class type flag status range bracket years "
    "yrs applicant borrower candidate client customer driver employee member patient person user"
)
_SEXES = vocabulary("male female man woman men women husband wife")
_MARRIAGES = vocabulary("married divorced widowed")
_RACES = vocabulary("asian hispanic latino caucasian")
# For each attribute, the words of which a name needs one, and those that it may have besides.
_ATTRIBUTES = {
    "sex": (vocabulary("sex gender male female"), vocabulary("m f identity")),
    "age": (vocabulary("age dob birthdate birth"), vocabulary("date year days")),
    "race": (vocabulary("race ethnicity ethnic"), _RACES | vocabulary("origin black white other")),
    "marital status": (vocabulary("marital marriage married"), vocabulary("civil")),
    "national origin": (
        vocabulary("nationality citizenship citizen native foreign birth immigrant"),
        vocabulary("country place worker born language"),
    ),
    "religion": (vocabulary("religion religious faith"), vocabulary("belief affiliation")),
    "disability": (vocabulary("disability"), frozenset()),
    "pregnancy": (vocabulary("pregnant pregnancy"), frozenset()),
    "sexual orientation": (vocabulary("sexual sexuality"), vocabulary("orientation")),
}
_ANIMALS = vocabulary("species breed animal beak flipper wing shell")
_TIME_UNITS = vocabulary("years yrs months time since length")
_TIME_SPENT = vocabulary("job employed employment emp address residence service company education")
_GROWING = vocabulary("tenure seniority experience")
_EDUCATION = vocabulary("education educ edu schooling")
_PAST = vocabulary("prior priors previous history juv juvenile delinquencies convictions")
_SCORERS = vocabulary("credit bureau risk external")


def is_about_animals(names: Iterable[Any]) -> bool:
    """Say whether a table's names show that its rows are not people."""
    return any(_ANIMALS.intersection(words_of(name)) for name in names)


def why_protected(column: Column, names: Iterable[str]) -> str | None:
    """Give the evidence that a column holds an attribute that the law commonly protects."""
    if attribute := next(filter(None, (_named_attribute(column, name) for name in names)), None):
        return f"By its name it holds a person's {attribute}, which the law commonly protects."
    values = column.values[:MOST_VALUES_READ] if isinstance(column, Categories) else []
    for attribute, words in (("marital status", _MARRIAGES), ("sex", _SEXES), ("race", _RACES)):
        telling = [value for value in values if words.intersection(words_of(value))]
        # Among many values, two that happen to hold such a word say little.
        if len(telling) >= max(2, len(values) / 4):
            shown = listed([f"“{value}”" for value in telling[:2]])
            return f"Values such as {shown} tell a person's {attribute}."
    return None


def why_not_actionable(names: Iterable[str]) -> str | None:
    """Give the evidence that a person cannot set a column."""
    for words in map(set, map(words_of, names)):
        if _PAST & words:
            return "By its name it records the past, which can be a reason but cannot be undone."
        if "fico" in words or ("score" in words and _SCORERS & words):
            return "By its name it is a score that others compute, which nobody can simply set."
    return None


def why_growing(column: Column, names: Iterable[str], *, is_ordered: bool) -> str | None:
    """Give the evidence that a column only grows."""
    span = ""
    if isinstance(column, Numbers):
        least, greatest = column.value(0), column.value(column.size - 1)
        if least < 0:
            return None  # standardised, or counted backwards
        span = f", here from {value_text(least)} to {value_text(greatest)}"
    elif not is_ordered:
        return None
    for name in names:
        words = set(words_of(name)) - _NEUTRAL
        if words == {"age"}:
            return f"By its name it is an age{span}, and that only grows."
        if words and words - {"level", "num", "highest"} in ({word} for word in _EDUCATION):
            return "By its name it is the education reached, which cannot be lost."
        spent = _TIME_UNITS.intersection(words_of(name)) and _TIME_SPENT & words
        if (spent or _GROWING & words) and "last" not in words:
            return f"By its name it counts time that has passed{span}."
    return None


def _named_attribute(column: Column, name: str) -> str | None:
    words = set(words_of(name)) - _NEUTRAL
    is_too_old = isinstance(column, Numbers) and column.value(column.size - 1) > OLDEST
    if words == {"age"} and is_too_old:
        return None
    for attribute, (needed, allowed) in _ATTRIBUTES.items():
        if words & needed and words <= needed | allowed:
            return attribute
    return None
