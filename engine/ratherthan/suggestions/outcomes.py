"""Tell which of two labels people want, from their words or from the name of what is predicted."""

import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from ratherthan.suggestions.names import vocabulary, words_of
from ratherthan.wording import value_text

_WANTED = vocabulary(
    "approved approve approval accepted accept granted admitted admit hired hire promoted good "
    "repaid paid pass passed eligible creditworthy benign healthy survived legitimate edible "
    "subscribed renewed retained"
)
_UNWANTED = vocabulary(
    "declined decline denied deny rejected reject refused bad default defaulted defaults "
    "delinquent bankrupt fail failed failure fraud fraudulent malignant disease died death recid "
    "recidivism reoffended churn churned attrition poisonous spam"
)
_NEGATIONS = vocabulary("no not non never without free")
# Words that do not alter what a name says. With any other, as in "paid late", nothing is said.
_NEUTRAL = vocabulary(
    "is has was will flag label status target risk loan credit application customer payment fully "
    "next month one two year years heart"
)
_TRUTH = {"0": False, "no": False, "n": False, "false": False}
_TRUTH |= {"1": True, "yes": True, "y": True, "true": True}
_INCOME = re.compile(r"(>|over|above)\s*\$?\d+k\.?", re.IGNORECASE)


class Guess(NamedTuple):
    """The label that people want, why, and words for labels that only say yes or no."""

    favourable: Any
    evidence: str
    words: Mapping[str, str] = {}


def from_words(words: Mapping[Any, str]) -> Guess | None:
    """Judge two labels by their words, such as "approved" and "declined"."""
    (low, low_worth), (high, high_worth) = sorted(
        ((label, _worth(text)) for label, text in words.items()), key=lambda each: each[1]
    )
    if (low_worth, high_worth) == (-1, 1):
        return Guess(high, f"People commonly want “{words[high]}” rather than “{words[low]}”.")
    return None


def from_target(target: str, labels: Sequence[Any]) -> Guess | None:
    """Judge two labels by the name of what they answer, such as "default" or "income"."""
    named = words_of(target)
    richer = [label for label in labels if _INCOME.fullmatch(str(label).strip())]
    if len(richer) == 1 and {"income", "salary"}.intersection(named):
        return Guess(richer[0], f"The model predicts {target}, and this is the higher one.")
    by_truth = {_TRUTH.get(value_text(label).lower()): label for label in labels}
    worth = _worth(target)
    # Under "default status", 1 may stand for either.
    if by_truth.keys() != {False, True} or not worth or {"status", "label"}.intersection(named):
        return None
    yes, no = by_truth[True], by_truth[False]
    event = " ".join(word for word in named if word not in ("is", "has", "was", "flag"))
    opposite = f"{'not' if event.endswith('ed') else 'no'} {event}"
    words = (
        {} if _NEGATIONS.intersection(named) else {value_text(yes): event, value_text(no): opposite}
    )
    evidence = (
        f"The model predicts {target}, which people commonly {'want' if worth > 0 else 'avoid'}, "
        f"and {value_text(yes)} is taken to mean that it happens."
    )
    return Guess(yes if worth > 0 else no, evidence, words)


def _worth(text: str) -> int:
    """Return 1 for what people want, -1 for what they avoid, and 0 if that is not plain."""
    words = set(words_of(text)) - _NEUTRAL
    sign = -1 if words & _NEGATIONS else 1
    if words := words - _NEGATIONS:
        return sign if words <= _WANTED else -sign if words <= _UNWANTED else 0
    return 0
