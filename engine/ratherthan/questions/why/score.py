"""How responsible a value is: x-Resp, Resp and Counter, with their witnesses.

Values are built-in types in the user's own units; empty is None. All text is plain, and holds the
user's own names and values: escape it before showing it as markup.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Literal

import pandas as pd

from ratherthan.exports import frame, json_ready, paragraph_html, table_html
from ratherthan.rules import Rule
from ratherthan.wording import (
    actual_value_text,
    column_name,
    column_text,
    counted,
    is_date,
    is_number,
    listed,
    quoted_value_text,
    rules_text,
    share_text,
    value_text,
)

Direction = Literal["too high", "too low", "category", "empty", "code"]

_SCORE_COLUMNS = (
    "label",
    "actual",
    "needed",
    "tier_text",
    "x_resp",
    "x_resp_at_most",
    "resp",
    "resp_at_most",
    "counter",
)
_OPTIONAL_KEYS = ("protected", "held_by", "harm", "direction", "helps")
_OF_DATES = {"too high": "too late", "too low": "too early"}


class Tiered:
    """The x-Resp that a witness shows, and the greatest that could not be ruled out."""

    __slots__ = ()
    x_resp: float
    x_resp_at_most: float

    @property
    def other_changes(self) -> int | None:
        """How many other changes the witness makes first; None without a witness."""
        return round(1 / self.x_resp) - 1 if self.x_resp else None

    @property
    def tier_text(self) -> str:
        """x-Resp in words: "decides alone", "with one other change", or what is ruled out."""
        return self._tier_text()

    def _tier_text(self) -> str:
        if self.x_resp == 1:
            return "decides alone"
        if self.other_changes is not None:
            bound = "at most " if self.x_resp < self.x_resp_at_most else ""
            return f"with {bound}{counted(self.other_changes, 'other change')}"
        if self.x_resp_at_most == 0:
            return "never decides"
        if self.x_resp_at_most == 1:
            return "not settled"
        fewest = round(1 / self.x_resp_at_most) - 1
        if fewest == 1:
            return "not alone"
        return f"not with fewer than {counted(fewest, 'other change')}"


class Weighed(Tiered):
    """Also the Resp that a witness shows, and the greatest that could not be ruled out."""

    __slots__ = ()
    resp: float
    resp_at_most: float

    @property
    def resp_text(self) -> str:
        """Resp to two places, as a range where it is only bounded."""
        ends = (self.resp, self.resp_at_most)
        low, high = ("under 0.01" if 0 < end < 0.005 else f"{end:.2f}" for end in ends)
        return low if low == high else f"{low} to {high}"


@dataclass(frozen=True, slots=True)
class Witness:
    """After `contingency` the foil is still missed; then changing the column to `value` hits."""

    contingency: Mapping[str, Any]
    value: Any


@dataclass(frozen=True, slots=True, repr=False)
class Score(Weighed):
    """How responsible one value is: what witnesses show, and what could not be ruled out.

    Attributes
    ----------
    column, label, actual
        The column's name, its readable label, and the row's value.
    x_resp, resp, counter
        The scores that witnesses show.
    x_resp_at_most, resp_at_most
        What the search could not rule out.
    witness, resp_witness
        For x-Resp and Resp: a `contingency`, and the `value` that then tips the decision; or None.
        They differ only where the smallest contingency is tipped by weightless values alone.
    needed
        Whether the column is in a listed contrast.
    harm, direction
        For a needed value: how much it counts against the foil; and "too high", "too low",
        "category", "empty" or "code".
    helps
        Whether the row has the favourable outcome, so that nothing is *too* high or low.
    held_by
        The rule that fixes or links the column, which then scores 0.
    """

    column: str
    label: str
    actual: Any
    x_resp: float
    x_resp_at_most: float
    resp: float
    resp_at_most: float
    counter: float
    needed: bool
    witness: Witness | None
    resp_witness: Witness | None
    protected: bool = False
    held_by: Rule | None = None
    harm: float = 0.0
    direction: Direction | None = None
    helps: bool = False

    @property
    def name(self) -> str:
        """The label, less the unit that `actual_text` carries."""
        return column_name(self.label, self.actual)

    @property
    def actual_text(self) -> str:
        beside = self.witness.value if self.witness else None
        return actual_value_text(self.actual, self.label, beside=beside)

    @property
    def tier_text(self) -> str:
        return "held by a rule" if self.held_by else self._tier_text()

    @property
    def reason(self) -> str:
        """The value as a reason: "Loan term is too high (36 months)", or "Housing is “rented”"."""
        if self.direction == "code":
            return f"{self.name} is the code {value_text(self.actual)}"
        if self.direction not in ("too high", "too low"):
            text = quoted_value_text(self.actual, self.label)
            return f"{self.name} is {self.actual_text if is_number(self.actual) else text}"
        words = _OF_DATES[self.direction] if is_date(self.actual) else self.direction
        words = words.removeprefix("too ") if self.helps else words
        return f"{self.name} is {words} ({self.actual_text})"

    @property
    def standing(self) -> str:
        """A needed column's tier, or "not needed": any other's tier could only flatter it."""
        return self.tier_text if self.needed or self.held_by else "not needed"

    def sentence(self, labels: Mapping[str, str] | None = None) -> str:
        """Tell the witness, or else the bound. Pass `Explainer.labels` to name other columns."""
        if self.witness is None:
            return _bound_sentence(self)
        labels = labels or {}
        said = [_witness_sentence(self, self.witness, labels)]
        if self.x_resp < self.x_resp_at_most:
            said.append("Fewer other changes may be enough.")
        if self.resp > 0 and self.resp_witness is not None:
            contingency = self.resp_witness.contingency
            share = share_text(self.resp * (1 + len(contingency)))
            bound = "at least " if self.resp < self.resp_at_most and share[0].isdigit() else ""
            if contingency == self.witness.contingency:
                said.append(f"By weight, {bound}{share} of its values would do so.")
            else:
                setting = f"With {setting_text(contingency, labels)}"
                said.append(f"{setting}, {bound}{share} of its values would, by weight.")
        return " ".join(said)

    def to_dict(self) -> dict[str, Any]:
        """Keys that apply to few columns appear only for those."""
        described = json_ready(self).items()
        return {key: value for key, value in described if value or key not in _OPTIONAL_KEYS}

    def to_frame(self) -> pd.DataFrame:
        return scores_frame([self])

    def __str__(self) -> str:
        return self.sentence()

    def __repr__(self) -> str:
        return f"<Score {self.column}: {self.tier_text}, Resp {self.resp_text}>"

    def _repr_html_(self) -> str:
        return paragraph_html(self.sentence()) + scores_html([self])


def scores_frame(scores: Iterable[Score]) -> pd.DataFrame:
    """Return one line a score, indexed by column."""
    names = ("column", *_SCORE_COLUMNS)
    lines = [[getattr(score, name) for name in names] for score in scores]
    return frame(lines, names).rename(columns={"tier_text": "tier"}).set_index("column")


def scores_html(scores: Iterable[Score]) -> str:
    lines = [(s.name, s.actual_text, s.tier_text, s.resp_text) for s in scores]
    return table_html(("Column", "Value", "Tier", "Resp"), lines)


def setting_text(contingency: Mapping[str, Any], labels: Mapping[str, str]) -> str:
    settings = []
    for column, value in contingency.items():
        label = labels.get(column, column)
        settings.append(f"{column_text(column, label, value)} at {quoted_value_text(value, label)}")
    return listed(settings)


def _witness_sentence(score: Score, witness: Witness, labels: Mapping[str, str]) -> str:
    name = column_text(score.column, score.label, witness.value)
    actual, new = (quoted_value_text(v, score.label) for v in (score.actual, witness.value))
    change = f"{name} from {score.actual_text if is_number(score.actual) else actual} to {new}"
    if not witness.contingency:
        return f"Changing {change} tips the decision by itself."
    setting = setting_text(witness.contingency, labels)
    return f"Having {setting} is not enough, but then changing {change} tips the decision."


def _bound_sentence(score: Score) -> str:
    name = column_text(score.column, score.label, score.actual)
    if score.held_by:
        return f"No change to {name} is tried, by {rules_text([score.held_by])}."
    if score.x_resp_at_most == 0:
        return f"No change to {name} tips the decision, whatever else changes."
    if score.x_resp_at_most == 1:
        return f"The search did not settle whether a change to {name} can tip the decision."
    most = round(1 / score.x_resp_at_most) - 2
    helped = f"alone or after up to {counted(most, 'other change')}" if most else "alone"
    return f"No change to {name} tips the decision {helped}. With more, it might."
