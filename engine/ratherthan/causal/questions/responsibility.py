"""Halpern's degree of responsibility of each variable for a fact.

It is 1/k, where k is the fewest changed and held variables over the actual causes that contain the
variable, or 0 if none does. A search that is cut short gives a range for each degree.
"""

import math
from contextlib import closing, suppress
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from ratherthan.causal import phrases
from ratherthan.causal.questions.answer import (
    CausalAnswer,
    attributes_dict,
    status_of,
    witness_sentence,
)
from ratherthan.causal.questions.question import CausalQuestion, CausalSide, false_premise, sides
from ratherthan.causal.solvers.minimal_sets import MinimalSetSearch
from ratherthan.causal.solvers.witnesses import Flip
from ratherthan.causal.structure import World
from ratherthan.search.deadline import OutOfTimeError


@dataclass(frozen=True, slots=True)
class CausalResponsibility:
    """Halpern's degree of responsibility, as `witness` shows it, and the most that it could be."""

    variable: str
    label: str
    value: Any
    degree: Fraction
    at_most: Fraction
    witness: Flip | None

    @property
    def names(self) -> tuple[str, ...]:
        return (self.variable,)

    def sentence(self, question: CausalQuestion) -> str:
        return f"{self} {witness_sentence(self.witness, question)}" if self.witness else str(self)

    def to_dict(self) -> dict[str, Any]:
        return {"variable": self.variable, **self._cells(), **attributes_dict(self, "witness")}

    def columns(self) -> dict[str, World]:
        return {heading: {self.variable: cell} for heading, cell in self._cells().items()}

    def _cells(self) -> dict[str, Any]:
        return {"actual": self.value, "degree": float(self.degree), "at_most": float(self.at_most)}

    def __str__(self) -> str:
        event = phrases.event(self.variable, {self.variable: self.label}, self.value)
        span = f"between {self.degree} and " if self.degree != self.at_most else ""
        return f"That {event} has responsibility {span}{self.at_most}."


def responsibility(question: CausalQuestion, ends_at: float) -> CausalAnswer[CausalResponsibility]:
    """Find, for each variable, the smallest witness of a cause that contains it."""
    if premise := false_premise(question):
        return CausalAnswer(question=question, status=premise.status)
    side = sides(question)[0]
    search = MinimalSetSearch(side.situation, side.target, side.fixed, ends_at)
    best: dict[str, Flip] = {}
    wanted = set(search.candidates)
    unsettled: set[str] = set()
    with suppress(OutOfTimeError), closing(search.sets(wanted)) as sets:
        for names in sets:
            flip = search.witness(names)
            best |= {
                name: flip for name in names if name not in best or flip.size < best[name].size
            }
            # While causes come by size, later ones cannot beat a witness of `floor` or fewer.
            # Once they do not, the first witness of each variable is kept.
            unsettled.update(names)
            floor = search.proved_to + 1
            settled = {n for n in unsettled if best[n].size <= floor or not search.in_order}
            wanted -= settled
            unsettled -= settled
    scores = _scores(side, search, best)
    exact = all(score.degree == score.at_most for score in scores)
    return CausalAnswer(
        question=question,
        status=status_of(bool(best), exact, "no_cause"),
        answers=tuple(scores),
        exact=exact,
        proved_to=search.proved_to,
        out_of_time=not exact,
    )


def _scores(
    side: CausalSide, search: MinimalSetSearch, best: dict[str, Flip]
) -> list[CausalResponsibility]:
    """Turn the best witnesses into degrees, greatest first, each with its upper bound."""
    world, labels = side.situation.world, side.situation.model.labels
    candidates, scores = set(search.candidates), []
    zero, unexcluded = Fraction(0), Fraction(1, search.proved_to + 1)
    for name in sorted(world, key=lambda name: best[name].size if name in best else math.inf):
        if name in side.fixed:
            continue
        if witness := best.get(name):
            degree = Fraction(1, witness.size)
            most = degree if search.complete and search.in_order else max(degree, unexcluded)
        else:
            degree = zero
            most = unexcluded if name in candidates and not search.complete else zero
        scores.append(CausalResponsibility(name, labels[name], world[name], degree, most, witness))
    return scores
