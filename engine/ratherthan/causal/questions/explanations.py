"""Explanations: causes less what the listener can deduce, and rules for equations they lack.

A variable is known if it has one value in all the worlds that the listener allows: those in which
`knows` and the fact hold, with the unknown equations left free (Miller, Definitions 4 to 8).
"""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, TypeVar

from ratherthan import language
from ratherthan.causal import phrases
from ratherthan.causal.budget import partial_deadline
from ratherthan.causal.circuits.compiler import Compiler
from ratherthan.causal.circuits.gates import Circuit, ever_true
from ratherthan.causal.circuits.sums import ValueWires
from ratherthan.causal.questions.answer import MOST_SHOWN, CausalAnswer, attributes_dict, status_of
from ratherthan.causal.questions.bifactual import Difference
from ratherthan.causal.questions.causes import CausalContrast, Cause
from ratherthan.causal.questions.question import CausalSide, CausalStatus, false_premise, sides
from ratherthan.causal.solvers.equations import forcing_sets, real_ancestors_among
from ratherthan.causal.structure import World
from ratherthan.causal.trimming import trim
from ratherthan.language import Expression
from ratherthan.search.deadline import OutOfTimeError
from ratherthan.wording import counted

AnyCause = TypeVar("AnyCause", Cause, CausalContrast, Difference)


@dataclass(frozen=True, slots=True)
class CausalRule:
    """Part of an equation: these values of its parents force this value, whatever the rest."""

    condition: World
    outcome: World
    labels: Mapping[str, str] = field(repr=False, compare=False)

    def to_dict(self) -> dict[str, Any]:
        return {"if": dict(self.condition), "then": dict(self.outcome)}

    def __str__(self) -> str:
        outcome = phrases.events(self.outcome, self.labels)
        if not self.condition:
            return f"Always, {outcome}."
        return f"Whenever {phrases.events(self.condition, self.labels)}, {outcome}."


@dataclass(frozen=True, kw_only=True, repr=False)
class ExplanationAnswer(CausalAnswer[AnyCause]):
    """The `causes`, less their `known` variables, and rules for the equations that are unknown."""

    causes: CausalAnswer[AnyCause]
    known: tuple[str, ...] = ()
    rules: tuple[CausalRule, ...] = ()
    other_rules: tuple[CausalRule, ...] = ()

    def notes(self) -> list[str]:
        here = "Here: " if self.question.other else ""
        notes = [f"{here}{rule}" for rule in self.rules[:MOST_SHOWN]]
        notes += [f"There: {rule}" for rule in self.other_rules[:MOST_SHOWN]]
        if hidden := len(self.rules) + len(self.other_rules) - len(notes):
            notes.append(f"... and {counted(hidden, 'more rule')}.")
        if self.known:
            notes.append(f"Left out as known: {self.variables_text(self.known)}.")
        notes += self.causes.notes()
        if self.status == "nothing_new" and self.causes.answers:
            notes += ["The causes, though known:", *self.causes.finding_lines()]
        return notes

    def to_dict(self) -> dict[str, Any]:
        return {
            **super().to_dict(),
            **attributes_dict(self, "known", "rules", "other_rules"),
            "causes": [cause.to_dict() for cause in self.causes.answers],
        }


def explain(
    causes: CausalAnswer[AnyCause], unknown: Sequence[Collection[str]], ends_at: float
) -> ExplanationAnswer[AnyCause]:
    """Trim causes for a listener who lacks, on each side, the `unknown` equations."""
    question = causes.question
    if premise := false_premise(question):
        return ExplanationAnswer(question=question, status=premise.status, causes=causes)
    cited = {name for cause in causes.answers for name in cause.names}
    uncertain: set[str] = set()
    rules: list[list[CausalRule]] = [[], []]
    listeners = list(
        zip(sides(question), (question.knows, question.other_knows), unknown, strict=False)
    )
    exact = False
    try:
        for side, knows, lacked in listeners:
            uncertain.update(_uncertain(side, knows, lacked, cited, partial_deadline(ends_at, 0.7)))
    except OutOfTimeError:
        # Nothing is withheld from the listener without proof that they know it.
        uncertain = cited
    else:
        with suppress(OutOfTimeError):
            for index, (side, _, lacked) in enumerate(listeners):
                rules[index].extend(_rules(side, lacked, partial_deadline(ends_at, 0.7)))
            exact = causes.exact
    known = cited - uncertain
    answers, is_complete = trim(causes.answers, known, ends_at)
    exact = exact and is_complete
    empty: CausalStatus = "nothing_new" if causes.status == "ok" else causes.status
    is_found = bool(answers) or (any(rules) and empty != "foil_infeasible")
    worlds = {**question.situation.world, **(question.other.world if question.other else {})}
    return ExplanationAnswer(
        question=question,
        status=status_of(is_found, exact, empty),
        answers=tuple(answers),
        exact=exact,
        out_of_time=not exact,
        causes=causes,
        known=tuple(name for name in worlds if name in known),
        rules=tuple(rules[0]),
        other_rules=tuple(rules[1]),
    )


def _uncertain(
    side: CausalSide,
    knows: Expression | None,
    unknown: Collection[str],
    cited: set[str],
    ends_at: float,
) -> Iterator[str]:
    """Yield the cited variables that have another value in some world that the listener allows."""
    model, actual = side.situation.model, side.situation.world
    if not (cited := cited & actual.keys()):
        return
    statements = [side.statement, knows] if knows else [side.statement]
    read = [name for statement in statements for name in language.names(statement)]
    circuit = Circuit()
    compiler = Compiler(circuit, ends_at)
    world: dict[str, ValueWires] = {}
    for name in model.upstream([*cited, *read]):
        variable = model.variables[name]
        if variable.expression is None or name in unknown:
            # The solver tries the first value first, and any other value shows uncertainty.
            values = sorted(variable.domain, key=lambda value: value == actual[name])
            world[name] = compiler.free(values)
        else:
            world[name] = compiler.equation(variable.expression, world, name)
        if name in cited:
            circuit.tagged(-world[name][actual[name]], name)
    for statement in statements:
        circuit.forbid(-compiler.truth(statement, world))
    yield from ever_true(circuit, ends_at)


def _rules(side: CausalSide, unknown: Collection[str], ends_at: float) -> Iterator[CausalRule]:
    """Yield what forces the value of each unknown equation that bears on the statement."""
    situation = side.situation
    for name in real_ancestors_among(
        situation.model, language.names(side.statement), unknown, ends_at
    ):
        for parents in forcing_sets(situation, name, ends_at):
            yield CausalRule(
                situation.actual(parents), situation.actual([name]), situation.model.labels
            )
