"""The words for a model's labels, and which of them people want."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from ratherthan.bands import Band
from ratherthan.wording import is_number, listed, outcome_text, split_label, value_text

# The key of the rules' `outcomes` that names a score, with any unit in closing brackets.
SCORE = "score"
SCORE_DIGITS, ALL_DIGITS = 3, 17


@dataclass(frozen=True, slots=True)
class Outcomes:
    """What the rules' `outcomes` and `favourable` say. `favourable` is None until it is known.

    An *outcome* is a label, or for a model that gives scores a number. Its labels are then the two
    sides of the `line`, and `span` has the least and greatest score of a sample of the table.

    Examples
    --------
    >>> outcomes = Outcomes({"0": "repaid", "1": "paid late"}, favourable=0)
    >>> outcomes.words(0), outcomes.text(1), outcomes.words(2)
    ('repaid', '“paid late”', '2')
    >>> prices = Outcomes({"score": "Price ($)"}, line=Band("at least 700"), span=(0, 900))
    >>> prices.words(640.27), prices.words(699.96), prices.words(prices.label_of(640.27))
    ('$640', '$699.96', 'under $700')
    """

    names: Mapping[str, str] = field(default_factory=dict, hash=False)
    favourable: Any = None
    line: Band | None = None
    span: tuple[float, float] | None = None

    @property
    def are_scores(self) -> bool:
        return self.span is not None

    @property
    def score_name(self) -> str:
        """What the rules call the score, without its unit."""
        return split_label(self.names.get(SCORE, "Score"))[0]

    def label_of(self, outcome: Any) -> Any:
        """Return the side of the line on which a score lies. A label stays as it is."""
        if self.line is None or not is_number(outcome):
            return outcome
        return self.line if self.line.holds(outcome) else self.line.opposite

    def is_favourable(self, outcome: Any) -> bool:
        """Say whether an outcome is known to be what people want."""
        return self.favourable is not None and bool(self.label_of(outcome) == self.favourable)

    def words(self, label: Any) -> str:
        """Name an outcome, or a tuple of labels, as for a heading or a cell."""
        if isinstance(label, tuple):
            return listed([*map(self.words, label)], "or")
        if self.are_scores and is_number(label):
            return self.amount(self.rounded(float(label)))
        if self.are_scores and (band := Band.read(label)):
            return band.worded(self.amount)
        named = (words for key, words in self.names.items() if is_written_as(label, key))
        return next(named, value_text(label))

    def text(self, label: Any) -> str:
        """Name an outcome, or a tuple of labels, inside a sentence."""
        if isinstance(label, tuple):
            return listed([*map(self.text, label)], "or")
        return self.words(label) if self.are_scores else outcome_text(self.words(label))

    def amount(self, number: float) -> str:
        """Write a number in full, with the score's unit."""
        return value_text(number, self.names.get(SCORE, ""))

    def already(self, fact: Any) -> str:
        """Say that a row has the foil as it is."""
        side = f", which is {self.text(self.label_of(fact))}" if self.line else ""
        return f"The model already says {self.text(fact)} for this row{side}."

    def find(self, given: Any, labels: Iterable[Any]) -> Any:
        """Return the one of the `labels` that is given as itself or by its words; else None."""
        labels = list(labels)
        found = [label for label in labels if label == given]
        found += [label for label in labels if is_written_as(label, value_text(given))]
        found += [label for label in labels if self.words(label) == given]
        return next(iter(found), None)

    def rounded(self, score: float) -> float:
        """Keep the whole part and a few digits, and as many more as tell it from the line."""
        for digits in range(max(SCORE_DIGITS, len(f"{abs(score):.0f}")), ALL_DIGITS):
            short = float(f"{score:.{digits}g}")
            if self.line is None or (short - self.line.line) * (score - self.line.line) > 0:
                return short
        return score


def is_written_as(label: Any, key: str) -> bool:
    """Say whether a key of a TOML table, which is always text, stands for a label."""
    if isinstance(label, bool):
        return key.lower() == str(label).lower()
    return key in (value_text(label), str(label))
