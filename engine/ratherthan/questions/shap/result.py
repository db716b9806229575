"""SHAP values beside the scores, and where they disagree. All text is plain: escape it."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

import pandas as pd

from ratherthan import exports
from ratherthan.questions.why.answer import Answer
from ratherthan.questions.why.score import Score
from ratherthan.wording import counted

# SHAP stresses this many columns, and overlooks a reason that is not among twice as many.
STRESSED = 3
# A value under this share of the largest has no direction worth naming.
NEGLIGIBLE = 0.05
LINES_SHOWN = 8


@dataclass(frozen=True, slots=True)
class Disagreement:
    """SHAP stresses a column that is not needed, overlooks a reason, or counts it the other way."""

    column: str
    kind: Literal["stressed", "overlooked", "opposite"]
    sentence: str


@dataclass(frozen=True, slots=True, repr=False)
class BesideShap:
    """A `why` answer, and each column's SHAP value. A positive one counts against the foil.

    The values add up to the probability of missing the foil, less its average, `baseline`. For a
    score they add up to how far it falls short of the line, less that average.
    They are estimates where the subsets of columns were `sampled`.
    """

    answer: Answer
    values: Mapping[str, float]
    baseline: float
    sampled: bool

    @property
    def disagreements(self) -> tuple[Disagreement, ...]:
        """The causes that SHAP misses, then the columns that it stresses in vain."""
        values, scores, found = self.values, self.answer.scores or {}, []
        least = NEGLIGIBLE * max(map(abs, values.values()), default=0.0)
        ranked = sorted((c for c in values if values[c] > least), key=lambda c: -values[c])
        reasons = self.answer.reasons
        for score in (s for s in self.answer.needed if s in reasons or s.x_resp == 1):
            role = "decides alone" if score.x_resp == 1 else "is a main reason"
            if values[score.column] < -least:
                told = f"{score.name} {role}, yet SHAP counts it towards {self.sought}."
                found.append(Disagreement(score.column, "opposite", told))
            elif score in reasons and score.column not in ranked[: 2 * STRESSED]:
                told = f"{score.name} {role}, yet SHAP gives it little weight."
                found.append(Disagreement(score.column, "overlooked", told))
        for score in (scores[column] for column in ranked[:STRESSED]):
            if not score.needed:
                told = f"SHAP stresses {score.name}, yet {self._unneeded(score)}."
                found.append(Disagreement(score.column, "stressed", told))
        return tuple(found)

    @property
    def sought(self) -> str:
        """The foil in words."""
        foil = self.answer.foil
        return "another outcome" if foil is None else self.answer.outcomes.text(foil)

    def leading(self, count: int = LINES_SHOWN) -> list[Score]:
        """Return the main reasons, the disputed columns and SHAP's largest, by SHAP value."""
        scores = self.answer.scores or {}
        kept = {s.column for s in self.answer.reasons} | {d.column for d in self.disagreements}
        for column in sorted(self.values, key=lambda column: -abs(self.values[column])):
            kept |= {column} if len(kept) < count else set()
        return [scores[c] for c in sorted(self.values, key=lambda c: -self.values[c]) if c in kept]

    def headline(self) -> str:
        """Say how far the two agree."""
        if not self.values:
            return self.answer.headline()
        if found := self.disagreements:
            return f"SHAP and responsibility disagree on {counted(len(found), 'column')}."
        return "SHAP and responsibility point to the same columns."

    def to_dict(self) -> dict[str, Any]:
        """Return the `why` answer in JSON's own types, with the SHAP values and disagreements."""
        shap = {"shap": self.values, "shap_baseline": self.baseline, "shap_sampled": self.sampled}
        more = exports.json_ready(shap | {"disagreements": self.disagreements})
        return self.answer.to_dict() | dict(more)

    def to_frame(self) -> pd.DataFrame:
        """Return every column's scores, SHAP value and kind of disagreement."""
        kinds = {each.column: each.kind for each in self.disagreements}
        frame = self.answer.scores_frame()
        return frame.assign(shap=list(self.values.values()), disagreement=frame.index.map(kinds))

    def __str__(self) -> str:
        lines = [
            f"  {name} = {value}: SHAP {shap}; {tier}, Resp {resp}"
            for name, value, shap, tier, resp in self._lines()
        ]
        return "\n".join([self.headline(), *(each.sentence for each in self.disagreements), *lines])

    def __repr__(self) -> str:
        return f"<BesideShap {self.headline()}>"

    def _repr_html_(self) -> str:
        said = [self.headline(), *(each.sentence for each in self.disagreements)]
        table = exports.table_html(("Column", "Value", "SHAP", "Tier", "Resp"), self._lines())
        return "".join(map(exports.paragraph_html, said)) + table

    def _lines(self) -> list[tuple[str, ...]]:
        return [
            (s.name, s.actual_text, f"{self.values[s.column]:+.3f}", s.standing, s.resp_text)
            for s in self.leading()
        ]

    def _unneeded(self, score: Score) -> str:
        if score.held_by:
            return "the rules do not let it change"
        if self.answer.status == "no_counterfactual":
            return "no change would alter the outcome"
        if self.answer.exact:
            return f"no way of up to {counted(self.answer.max_changes, 'change')} needs it"
        return "none of the ways found needs it"
