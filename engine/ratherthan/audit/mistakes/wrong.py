"""The model's wrong decisions, each beside the right ones that have the same label."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Mapping
from functools import cache, partial
from typing import Any

import numpy as np
import pandas as pd

from ratherthan.arrays import Bools
from ratherthan.audit.decisions import Decisions
from ratherthan.audit.mistakes.cases import MOST_TOLD, Cases
from ratherthan.audit.mistakes.marks import column_groups
from ratherthan.audit.mistakes.traits import Trait, compare_answers
from ratherthan.audit.parts import InParts
from ratherthan.audit.sampling import audit_first, drawn_in_turns
from ratherthan.errors import QuestionError
from ratherthan.exports import json_ready
from ratherthan.loaded_model import LoadedModel
from ratherthan.tables.columns import plain
from ratherthan.wording import listed, share_text

# Only labels that say yes and no have a positive.
_TERMS = {0: "false negatives", 1: "false positives"}


class Wrong(Cases):
    """The rows that get `label` although another is recorded."""

    verb = "are wrong"

    def __init__(
        self,
        decisions: Decisions,
        groups: Mapping[str, pd.Categorical[str]],
        label: Any,
        sets: tuple[Bools, Bools],
        budget: float,
    ) -> None:
        wrong, self._right = sets
        super().__init__(decisions, groups, wrong, wrong | self._right)
        self.label, self._traits = label, cache(partial(self._search, budget))
        self.words = f"“{decisions.model.outcomes.words(label)}”"
        self.term = _TERMS[label] if set(decisions.model.classes) == set(_TERMS) else None
        self.title = f"Where is {self.words} wrong?"

    @property
    def traits(self) -> list[Trait]:
        """How the answers to `why` differ on a sample. The search runs when this is first read."""
        return self._traits()

    def findings(self) -> list[str]:
        if not self.traits:
            return ["There are too few proved answers to compare the changes that alter them."]
        told = [
            f"{each.words} in {each.wrong.count} of {each.wrong.total} wrong decisions, against "
            f"{each.right.count} of {each.right.total} right ones."
            for each in self.traits[:MOST_TOLD]
            if each.is_clear
        ]
        return told or ["No kind of change clearly sets them apart from the right decisions."]

    def to_dict(self) -> dict[str, Any]:
        traits = [trait._asdict() for trait in self.traits]
        return {"label": self.label, "term": self.term, **super().to_dict(), "traits": traits}

    def opening(self) -> str:
        count, total = self.share.count, self.share.total
        told = f"Of {total:,} decisions for {self.words}, {count:,} {'is' if count == 1 else 'are'}"
        term = f": the {self.term}" if self.term else ""
        return f"{told} wrong ({share_text(self.share.value)}){term}."

    def limits(self) -> str:
        return (
            "Marks show where this label is least to be trusted, not why, and often overlap. For "
            "who is wrongly treated, see a fairness review. The recorded outcomes may be wrong "
            "themselves. Changes are compared on a random sample."
        )

    def _search(self, budget: float) -> list[Trait]:
        decisions = self._decisions
        drawn = drawn_in_turns([np.flatnonzero(rows) for rows in (self._marked, self._right)])
        frame = audit_first(decisions, drawn, budget)
        is_wrong = self._marked[frame.index]
        labels = {name: decisions.label(name) for name in decisions.model.columns}
        return compare_answers(frame[is_wrong], frame[~is_wrong], labels)


class Mistakes(InParts):
    """Where a model is wrong, as `Explainer.mistakes` gives it. The largest `cases` come first."""

    def __init__(
        self, model: LoadedModel, target: Hashable | pd.Series[Any], rows: Any, budget: float
    ) -> None:
        self.models = (model,)
        self.decisions = decisions = Decisions(model, rows)
        recorded, labels = decisions.recorded(target), decisions.labels
        known, right = pd.notna(recorded), labels == recorded
        self.known, self.wrong = int(known.sum()), int((known & ~right).sum())
        if not self.known:
            raise QuestionError("None of the rows has a recorded outcome.")
        given = pd.Series(labels[known & ~right]).value_counts().index
        groups, self.cases = column_groups(decisions), list[Wrong]()
        for label in given:
            has_it = known & (labels == label)
            sets = has_it & ~right, has_it & right
            self.cases.append(Wrong(decisions, groups, plain(label), sets, budget / len(given)))

    def headline(self) -> str:
        """Say how often the model is wrong, and in which way."""
        if not self.wrong:
            return f"The model agrees with the recorded outcome in all {self.known:,} rows."
        kinds = listed([f"{each.words} for {each.share.count:,}" for each in self.cases])
        return (
            f"The model is wrong for {self.wrong:,} of {self.known:,} rows "
            f"({share_text(self.wrong / self.known)}). It wrongly says {kinds}."
        )

    def assurance(self) -> str:
        """Say which rows the figures rest on."""
        told = "Counted on the rows with a recorded outcome. On rows that it learnt from, a model "
        return f"{told}looks better than it is. {self.decisions.left_out()}".rstrip()

    def opening(self) -> list[str]:
        return [self.headline(), self.assurance()]

    def parts(self) -> Iterator[Wrong]:
        return iter(self.cases)

    def to_dict(self) -> dict[str, Any]:
        """Return the figures and the sentences in JSON's own types."""
        described = {
            "rows": self.known,
            "wrong": self.wrong,
            "headline": self.headline(),
            "assurance": self.assurance(),
            "cases": [each.to_dict() for each in self.cases],
            "parts": self._described_parts(),
        }
        return dict(json_ready(described))
