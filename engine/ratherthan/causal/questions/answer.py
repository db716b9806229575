"""Answers about a causal model."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Generic, Literal, TypeVar

import pandas as pd

from ratherthan import exports
from ratherthan.causal.answers import sentences
from ratherthan.causal.answers.parts import (
    CausalContrast,
    CausalRule,
    Cause,
    Difference,
    Finding,
    Responsibility,
)
from ratherthan.language import Expression
from ratherthan.wording import counted

if TYPE_CHECKING:
    from ratherthan.causal.situation import Situation

CausalStatus = Literal[
    "ok", "fact_false", "foil_true", "surrogate_false", "knows_false",
    "no_cause", "foil_infeasible", "no_difference", "nothing_new", "undecided",
]  # fmt: skip
Item = TypeVar("Item", bound=Cause | CausalContrast | Difference | Responsibility, covariant=True)


@dataclass(frozen=True, slots=True)
class CausalQuestion:
    """What was asked. `kind` is the name of the method that answers it."""

    kind: str
    situation: Situation
    fact: Expression
    other: Situation | None = None
    foil: Expression | None = None
    surrogate: Expression | None = None
    knows: Expression | None = None
    other_knows: Expression | None = None

    def __str__(self) -> str:
        return sentences.question(self)


@dataclass(frozen=True, kw_only=True, repr=False)
class CausalAnswer(Generic[Item]):
    """The findings, smallest first; responsibilities come greatest first.

    `exact` says that they are all there and all proved. Otherwise none is missing that has up to
    `proved_to` variables, and either the time ran out or the limit was reached.
    """

    question: CausalQuestion
    status: CausalStatus
    answers: tuple[Item, ...] = ()
    exact: bool = True
    proved_to: int = 0
    out_of_time: bool = False

    @property
    def world(self) -> Mapping[str, Any]:
        """Every variable's actual value."""
        return self.question.situation.world

    @property
    def other_world(self) -> Mapping[str, Any] | None:
        """The same in the second situation of a bi-factual question."""
        return self.question.other.world if self.question.other else None

    @property
    def labels(self) -> dict[str, str]:
        other = self.question.other
        return {**(other.model.labels if other else {}), **self.question.situation.model.labels}

    @property
    def was_searched(self) -> bool:
        """False when the question's premise is false."""
        return self.status not in ("fact_false", "foil_true", "surrogate_false", "knows_false")

    def headline(self) -> str:
        """Answer in one sentence: the first finding, or why there is none."""
        return sentences.headline(self)

    def assurance(self) -> str:
        """Say what is proved and what is left open."""
        return sentences.assurance(self)

    def sentence(self, item: Cause | CausalContrast | Difference | Responsibility) -> str:
        """One finding, followed by what its witness shows."""
        return sentences.finding(self.question, item)

    def notes(self) -> list[str]:
        """Sentences on what the answer holds besides its findings."""
        return []

    def lines(self) -> list[str]:
        """What `print` shows."""
        return sentences.summary(self)

    def to_dict(self) -> dict[str, Any]:
        """Return the whole answer in JSON's own types."""
        return {
            "kind": self.question.kind,
            "question": str(self.question),
            "status": self.status,
            "exact": self.exact,
            "proved_to": self.proved_to,
            "out_of_time": self.out_of_time,
            "headline": self.headline(),
            "assurance": self.assurance(),
            "answers": [item.to_dict() for item in self.answers],
            "world": dict(self.world),
            **({"other_world": dict(self.other_world)} if self.other_world else {}),
        }

    def to_frame(self) -> pd.DataFrame:
        """Return one line a cited variable. Lines with one `answer` number belong together."""
        labels, lines = self.labels, []
        headings = [*self.answers[0].columns()] if self.answers else ["actual"]
        for number, item in enumerate(self.answers):
            columns = item.columns().values()
            lines += [
                [number, name, labels[name], *(each.get(name) for each in columns)]
                for name in item.names
            ]
        return exports.frame(lines, ["answer", "variable", "label", *headings])

    def __str__(self) -> str:
        return "\n".join(self.lines())

    def __repr__(self) -> str:
        found = counted(len(self.answers), "answer") + ("" if self.exact else ", not exact")
        return f"<{type(self).__name__} {self.headline()} ({found})>"

    def _repr_html_(self) -> str:
        frame = self.to_frame()
        shown = frame[frame["answer"] < sentences.SHOWN].drop(columns="variable")
        cells = [["" if cell is None else str(cell) for cell in line] for line in shown.values]
        table = (
            exports.table_html([name.capitalize() for name in shown.columns], cells)
            if cells
            else ""
        )
        texts = dict.fromkeys(
            [str(self.question), self.headline(), *self.notes(), self.assurance()]
        )
        hidden = len(self.answers) - sentences.SHOWN
        more = exports.paragraph_html(f"{hidden} more in to_frame().") if hidden > 0 else ""
        return "".join(map(exports.paragraph_html, texts)) + table + more


@dataclass(frozen=True, kw_only=True, repr=False)
class BifactualAnswer(CausalAnswer[Difference]):
    """Also each model's relevant equations that the other lacks or computes otherwise."""

    equations: tuple[str, ...] = ()
    other_equations: tuple[str, ...] = ()

    def notes(self) -> list[str]:
        return sentences.equations(self)

    def to_dict(self) -> dict[str, Any]:
        lists = {"equations": [*self.equations], "other_equations": [*self.other_equations]}
        return super().to_dict() | lists


@dataclass(frozen=True, kw_only=True, repr=False)
class ExplanationAnswer(CausalAnswer[Finding]):
    """The `causes`, less their `known` variables, and rules for the equations that are unknown."""

    causes: CausalAnswer[Finding]
    known: tuple[str, ...] = ()
    rules: tuple[CausalRule, ...] = ()
    other_rules: tuple[CausalRule, ...] = ()

    def notes(self) -> list[str]:
        return sentences.listener(self)

    def to_dict(self) -> dict[str, Any]:
        return super().to_dict() | {
            "known": [*self.known],
            "rules": [rule.to_dict() for rule in self.rules],
            "other_rules": [rule.to_dict() for rule in self.other_rules],
            "causes": [cause.to_dict() for cause in self.causes.answers],
        }
