"""A claim about a causal model, judged clause by clause against Miller's printed definitions."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from ratherthan import exports
from ratherthan.causal import phrases
from ratherthan.causal.questions.answer import attributes_dict
from ratherthan.causal.questions.question import CausalQuestion
from ratherthan.causal.solvers.witnesses import Flip
from ratherthan.causal.structure import World
from ratherthan.wording import listed

DEFINITIONS = {
    "AC": "an actual cause",
    "CC": "a counterfactual contrastive cause",
    "BC": "a bi-factual contrastive cause",
    "EX": "an explanation",
    "CE": "a counterfactual explanation",
    "BE": "a bi-factual explanation",
}
_PART = "Is it part of an actual cause of the fact?"
_DIFFERS = "Does every variable differ between its two halves?"
_MAXIMAL = "Is it as large as it can be?"
_MINIMAL = "Is it as small as it can be?"
_WHEREVER = "Wherever the listener allows it, is it a sufficient"
REQUIREMENTS = {
    "AC1": "Are the claim and the fact both true?",
    "AC2": "Can changing it, with others held as they are, undo the fact?",
    "AC3": _MINIMAL,
    "CC1": _PART,
    "CC2": "Is the foil false?",
    "CC3": "Can an intervention make its second half part of an actual cause of the foil?",
    "CC4": _DIFFERS,
    "CC5": _MAXIMAL,
    "BC1": _PART,
    "BC2": "Is its second half part of an actual cause of the other outcome?",
    "BC3": _DIFFERS,
    "BC4": _MAXIMAL,
    "EX1": "Does the listener accept the fact?",
    "EX2": f"{_WHEREVER} cause?",
    "EX3": _MINIMAL,
    "EX4": "Is the listener unsure of it?",
    "CE1": "Does the listener accept the fact and reject the foil?",
    "CE2": f"{_WHEREVER} counterfactual cause?",
    "CE3": _MINIMAL,
    "CE4": "Is the listener unsure of it, and after some intervention of its second half?",
    "BE1": "Does the listener accept both outcomes?",
    "BE2": f"{_WHEREVER} bi-factual cause?",
    "BE3": _MINIMAL,
    "BE4": "Is the listener unsure of both halves?",
}
_VERDICTS = {True: "holds", False: "fails", None: "undecided"}


@dataclass(frozen=True, slots=True)
class Clause:
    """Whether one clause `holds` (None: undecided in the time), why, and what shows it.

    `witness` undoes a statement; `intervention` makes a hypothetical situation; `contexts` are
    some that the listener allows; `rival` is a smaller or larger claim that also passes.
    """

    holds: bool | None
    reason: str
    name: str = ""
    witness: Flip | None = None
    intervention: World | None = None
    contexts: tuple[World, ...] = ()
    rival: tuple[str, ...] = ()

    @property
    def requirement(self) -> str:
        return REQUIREMENTS[self.name]

    @property
    def verdict(self) -> str:
        return _VERDICTS[self.holds]

    def to_dict(self) -> dict[str, Any]:
        verdict = attributes_dict(self, "name", "requirement", "holds", "reason")
        return verdict | attributes_dict(self, "witness", "intervention", "contexts", "rival")

    def __str__(self) -> str:
        return f"{self.name} {self.verdict}. {self.requirement} {self.reason}"


@dataclass(frozen=True, slots=True, repr=False)
class ClaimCheck:
    """A `claim`, with its second half `instead` if it is a pair, and each clause by name."""

    question: CausalQuestion = field(compare=False)
    claim: World
    instead: World
    clauses: Mapping[str, Clause]

    @property
    def holds(self) -> bool | None:
        """False once any clause fails; otherwise None while any is undecided."""
        if self._names(False):
            return False
        return True if self.exact else None

    @property
    def exact(self) -> bool:
        """Whether every clause was decided."""
        return not self._names(None)

    @property
    def definition(self) -> str:
        """What the claim was tested as, such as "an actual cause"."""
        return DEFINITIONS[next(iter(self.clauses))[:2]]

    def statement(self) -> str:
        """Word the claim."""
        labels = self.question.situation.model.labels
        if not self.instead:
            return f"Because {phrases.events(self.claim, labels)}."
        if other := self.question.other:
            there = phrases.events(self.instead, other.model.labels)
            return f"Because {phrases.events(self.claim, labels)} here, but {there} there."
        return f"Because {phrases.contrast(self.claim, self.instead, labels)}."

    def headline(self) -> str:
        """Give the verdict in one sentence."""
        if failed := self._names(False):
            return f"As printed, this is not {self.definition}: it fails {listed(failed)}."
        if self.holds:
            return f"As printed, this is {self.definition}."
        return f"It is undecided whether this is {self.definition}."

    def assurance(self) -> str:
        """Say which clauses were decided."""
        if self.exact:
            return "Proved: every clause was decided."
        return f"The time ran out before {listed(self._names(None))} could be decided."

    def lines(self) -> list[str]:
        """Return the lines that `print` shows."""
        clauses = [f"- {clause}" for clause in self.clauses.values()]
        return [str(self.question), self.statement(), self.headline(), *clauses, self.assurance()]

    def to_dict(self) -> dict[str, Any]:
        """Return the whole check in JSON's own types."""
        return {
            "question": str(self.question),
            **attributes_dict(self, "claim", "instead", "holds", "exact"),
            "headline": self.headline(),
            "clauses": [clause.to_dict() for clause in self.clauses.values()],
        }

    def to_frame(self) -> pd.DataFrame:
        """Return a row for each clause."""
        rows = [(c.name, c.requirement, c.verdict, c.reason) for c in self.clauses.values()]
        columns = ["clause", "requirement", "verdict", "reason"]
        return pd.DataFrame(rows, columns=columns).set_index("clause")

    def _names(self, holds: bool | None) -> list[str]:
        return [name for name, clause in self.clauses.items() if clause.holds is holds]

    def __str__(self) -> str:
        return "\n".join(self.lines())

    def __repr__(self) -> str:
        return f"<ClaimCheck {self.headline()}>"

    def _repr_html_(self) -> str:
        frame = self.to_frame().reset_index()
        table = exports.table_html(
            [name.capitalize() for name in frame.columns], frame.values.tolist()
        )
        return exports.paragraph_html(f"{self.statement()} {self.headline()}") + table
