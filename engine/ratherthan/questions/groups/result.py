"""The responsibility of groups of columns. All text is plain: escape it before showing it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from ratherthan import exports
from ratherthan.outcomes import Outcomes
from ratherthan.questions.why.answer import Status
from ratherthan.questions.why.score import Weighed, setting_text
from ratherthan.rules import Rule
from ratherthan.tables.codes import Special
from ratherthan.wording import proved_text, rules_text, share_text

_NUMBERS = ("x_resp", "x_resp_at_most", "resp", "resp_at_most", "counter")


@dataclass(frozen=True, slots=True)
class GroupWitness:
    """After `contingency` the foil is still missed; then giving the group these `values` hits."""

    contingency: Mapping[str, Any]
    values: Mapping[str, Any]


@dataclass(frozen=True, slots=True)
class GroupScore(Weighed):
    """A `Score` for several columns taken as one. `actual` holds the row's values in them."""

    name: str
    actual: Mapping[str, Any]
    labels: Mapping[str, str] = field(repr=False)
    x_resp: float
    x_resp_at_most: float
    resp: float
    resp_at_most: float
    counter: float
    witness: GroupWitness | None
    resp_witness: GroupWitness | None

    def sentence(self) -> str:
        """Tell the witness, and the share of real rows' values that would do as well."""
        if self.witness is None:
            if self.x_resp_at_most == 0:
                return "No change to this group tips the decision, whatever else changes."
            return "No change to this group was found to tip the decision. One may exist."
        before, then = map(self._setting, (self.witness.contingency, self.witness.values))
        told = f"Having {then} tips the decision."
        if before:
            told = f"Having {before} is not enough, but then having {then} tips the decision."
        if self.resp_witness and self.resp_witness.contingency == self.witness.contingency:
            share = share_text(self.resp * (1 + len(self.witness.contingency)))
            told += f" So would this group's values from {share} of the rows."
        return told

    def to_dict(self) -> dict[str, Any]:
        names = ("actual", *_NUMBERS, "witness", "resp_witness")
        return {name: exports.json_ready(getattr(self, name)) for name in names}

    def __str__(self) -> str:
        return f"{self.name}: {self.tier_text} (Resp {self.resp_text}). {self.sentence()}"

    def _setting(self, values: Mapping[str, Any]) -> str:
        return setting_text(values, self.labels)


@dataclass(frozen=True, slots=True, repr=False)
class GroupScores:
    """Each group's score, in the rules' order.

    `exact` says that every contingency of fewer than `max_changes` columns is accounted for.
    """

    status: Status
    fact: Any
    foil: Any
    exact: bool
    max_changes: int
    scores: Mapping[str, GroupScore]
    broken: tuple[Rule, ...]
    outcomes: Outcomes
    special: Special
    given_graph: bool = False

    @property
    def ranked(self) -> list[GroupScore]:
        """The scores by tier and then by Resp, which only compares within one."""
        return sorted(self.scores.values(), key=lambda score: (-score.x_resp, -score.resp))

    def assurance(self) -> str:
        """Say what is proved, or why nothing was searched."""
        if self.status == "foil_true":
            return self.outcomes.already(self.fact)
        if self.broken:
            return f"This row itself breaks {rules_text(self.broken)}."
        proof = "Checked on the model. Not every value could be tried, so some scores are ranges."
        proved = proved_text(under_rules=False, given_graph=self.given_graph)
        proof = f"{proved}, and checked on the model." if self.exact else proof
        return f"{proof} {self.special.sentence()}".rstrip()

    def to_dict(self) -> dict[str, Any]:
        """Return the whole answer in JSON's own types."""
        names = ("status", "fact", "foil", "exact", "max_changes")
        groups = {name: score.to_dict() for name, score in self.scores.items()}
        return {name: exports.json_ready(getattr(self, name)) for name in names} | {
            "groups": groups
        }

    def to_frame(self) -> pd.DataFrame:
        """Return one line a group."""
        lines = [
            (name, list(score.actual), score.tier_text, *(getattr(score, n) for n in _NUMBERS))
            for name, score in self.scores.items()
        ]
        return pd.DataFrame(lines, columns=["group", "columns", "tier", *_NUMBERS]).set_index(
            "group"
        )

    def __str__(self) -> str:
        return "\n".join([*map(str, self.ranked), self.assurance()])

    def __repr__(self) -> str:
        return f"<GroupScores {'; '.join(f'{s.name}: {s.tier_text}' for s in self.ranked)}>"

    def _repr_html_(self) -> str:
        lines = [(s.name, s.tier_text, s.resp_text, s.sentence()) for s in self.ranked]
        table = exports.table_html(("Group", "Tier", "Resp", "Witness"), lines)
        return table + exports.paragraph_html(self.assurance())
