"""The decisions that a second model changes: for whom, and through which columns."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Mapping
from functools import cache, partial
from typing import Any

import numpy as np
import pandas as pd

from ratherthan.arrays import Array, Floats
from ratherthan.audit.decisions import Decisions
from ratherthan.audit.mistakes.cases import MOST_TOLD, Cases
from ratherthan.audit.mistakes.marks import column_groups
from ratherthan.audit.parts import InParts
from ratherthan.audit.shapley import Pairs
from ratherthan.audit.shares import critical_value
from ratherthan.errors import QuestionError
from ratherthan.exports import json_ready
from ratherthan.loaded_model import LoadedModel
from ratherthan.questions.compare.models import comparable
from ratherthan.tables.columns import plain
from ratherthan.wording import listed, share_text

LEAST_SHARE = 0.05
# Mean scores that differ by less are the same.
ROUNDING = 1e-9


class Flip(Cases):
    """The rows that get `start` from the first model, and `end` from the second.

    `right` counts those in which each model has the recorded outcome, if that is given.
    """

    verb = "change"

    def __init__(
        self,
        both: tuple[Decisions, Decisions],
        groups: Mapping[str, pd.Categorical[str]],
        labels: tuple[Any, Any],
        recorded: Array | None,
    ) -> None:
        (self.start, self.end), self._both, self._through = labels, both, cache(self._shares)
        among = both[0].labels == self.start
        marked = among & (both[1].labels == self.end)
        super().__init__(both[0], groups, marked, among)
        self.right = (
            None if recorded is None else [int((recorded[marked] == x).sum()) for x in labels]
        )
        self._known = 0 if recorded is None else int(pd.notna(recorded[marked]).sum())
        models = [each.model for each in both]
        self._has_chances = all(m.has_probabilities and self.end in m.classes for m in models)
        self._words = [f"“{both[0].model.outcomes.words(label)}”" for label in labels]
        self.words = " to ".join(self._words)
        self.title = f"Who goes from {self.words}?"

    @property
    def through(self) -> dict[str, float]:
        """The share of each column in how much further the second model leans to `end` here."""
        return self._through()

    def findings(self) -> list[str]:
        shares = [
            f"{self._decisions.label(name)} (about {share_text(share)})"
            for name, share in list(self.through.items())[:MOST_TOLD]
        ]
        told = [f"The models differ on these through {listed(shares)}."]
        if not shares:
            told = ["No column clearly carries the difference, as when only the cut-off moves."]
        read = [{*each.model.columns} - {*each.model.unread} for each in self._both]
        for which, own, other in zip(("first", "second"), read, read[::-1], strict=True):
            if names := [self._decisions.label(n) for n in self.through if n in own - other]:
                told.append(f"Only the {which} model reads {listed(names)}.")
        return told

    def to_dict(self) -> dict[str, Any]:
        about = {"from": self.start, "to": self.end, "right": self.right}
        return {**about, **super().to_dict(), "through": self.through}

    def opening(self) -> str:
        told = (
            f"Of the first model's {self.share.total:,} decisions for {self._words[0]}, the second "
            f"changes {self.share.count:,} to {self._words[1]} ({share_text(self.share.value)})."
        )
        if not (self.right and self._known):
            return told
        first, second = self.right
        known = f"Of the {self._known:,} with a true outcome"
        return f"{told} {known}, the first is right in {first:,} and the second in {second:,}."

    def limits(self) -> str:
        told = (
            "Marks show where the models part, not why, and often overlap. A column's share is an "
            "estimate, and does not show which model treats it better."
        )
        if self._has_chances:
            return told
        return f"{told} Without probabilities, a column also counts for making a row a close call."

    def _shares(self) -> dict[str, float]:
        """Take the second model's Shapley values less the first's, from all rows to these."""
        both = self._both
        names = [*dict.fromkeys(name for each in both for name in each.model.columns)]
        pairs = Pairs(np.arange(len(both[0])), np.flatnonzero(self._marked), names)
        value = _chance if self._has_chances else Decisions.gives
        first, second = (pairs.credits(each, partial(value, each, self.end)) for each in both)
        estimates = sorted(pairs.estimates(second - first), key=lambda each: -each[1])
        total = sum(part for _, part, _ in estimates if part > 0)
        return {
            name: part / total
            for name, part, error in estimates
            if part > max(critical_value(len(names)) * error, LEAST_SHARE * total, ROUNDING)
        }


class Flips(InParts):
    """Where two models part. `Explainer.flips` makes it. The largest of the `cases` is first."""

    def __init__(
        self,
        first: LoadedModel,
        second: LoadedModel,
        target: Hashable | pd.Series[Any] | None,
    ) -> None:
        first, second = comparable(first, second)
        self.models, both = (first, second), _paired(first, second)
        self.decisions, differs = both[0], both[0].labels != both[1].labels
        self.changed = int(differs.sum())
        recorded = None if target is None else both[0].recorded(target)
        kinds = pd.DataFrame({at: each.labels[differs] for at, each in enumerate(both)})
        pairs = [(plain(start), plain(end)) for start, end in kinds.value_counts().index]
        groups = column_groups(*both)
        self.cases = [Flip(both, groups, pair, recorded) for pair in pairs]

    def headline(self) -> str:
        """Say how many decisions change, and in which way."""
        total = len(self.decisions)
        if not self.changed:
            return f"The two models agree on all {total:,} rows."
        kinds = listed([f"{each.share.count:,} from {each.words}" for each in self.cases])
        return (
            f"The second model changes {self.changed:,} of {total:,} decisions "
            f"({share_text(self.changed / total)}): {kinds}."
        )

    def assurance(self) -> str:
        """Say which rows the figures rest on."""
        return "Counted from the models' own answers, for the rows that both accept."

    def opening(self) -> list[str]:
        return [self.headline(), self.assurance()]

    def parts(self) -> Iterator[Flip]:
        return iter(self.cases)

    def to_dict(self) -> dict[str, Any]:
        """Return the figures and the sentences in JSON's own types."""
        described = {
            "rows": len(self.decisions),
            "changed": self.changed,
            "headline": self.headline(),
            "assurance": self.assurance(),
            "cases": [each.to_dict() for each in self.cases],
            "parts": self._described_parts(),
        }
        return dict(json_ready(described))


def _chance(decisions: Decisions, label: Any, inputs: pd.DataFrame) -> Floats:
    model = decisions.model
    return model.classifier.probabilities(inputs)[:, model.classes.index(label)]


def _paired(first: LoadedModel, second: LoadedModel) -> tuple[Decisions, Decisions]:
    """Keep the rows that both models accept, in the first's order."""
    ours, theirs = Decisions(first), Decisions(second)
    if ours.index.equals(theirs.index):
        return ours, theirs
    if not (first.inputs.index.is_unique and second.inputs.index.is_unique):
        raise QuestionError("The two tables' rows cannot be paired, as some labels repeat.")
    if (shared := ours.index[ours.index.isin(theirs.index)]).empty:
        raise QuestionError("The two tables have no row label in common.")
    return Decisions(first, shared), Decisions(second, shared)
