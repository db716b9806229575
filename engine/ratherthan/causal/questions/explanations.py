"""Explanations: causes less what the listener can deduce, and rules for equations they lack."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress

from ratherthan import language
from ratherthan.causal.answers.parts import CausalRule, Finding
from ratherthan.causal.circuits.compiler import Compiler
from ratherthan.causal.circuits.gates import Circuit, ever_true, partial_deadline
from ratherthan.causal.circuits.sums import ValueWires
from ratherthan.causal.questions.answer import CausalAnswer, CausalStatus, ExplanationAnswer
from ratherthan.causal.questions.question import Side, false_premise, sides
from ratherthan.causal.solvers.equations import forcing_sets, real_ancestors_among
from ratherthan.causal.trimming import trim
from ratherthan.language import Expression
from ratherthan.search.deadline import OutOfTimeError


def explain(
    causes: CausalAnswer[Finding], unknown: Sequence[Collection[str]], ends_at: float
) -> ExplanationAnswer[Finding]:
    """Trim causes for a listener who lacks, on each side, the `unknown` equations."""
    question = causes.question
    if status := false_premise(question):
        return ExplanationAnswer(question=question, status=status, causes=causes)
    cited = {name for cause in causes.answers for name in cause.names}
    open_to_doubt: set[str] = set()
    rules: list[list[CausalRule]] = [[], []]
    told = list(zip(sides(question), (question.knows, question.other_knows), unknown, strict=False))
    exact = False
    try:
        for side, knows, lacked in told:
            open_to_doubt.update(
                _doubts(side, knows, lacked, cited, partial_deadline(ends_at, 0.7))
            )
    except OutOfTimeError:
        # Nothing is withheld from the listener without proof that they know it.
        open_to_doubt = cited
    else:
        with suppress(OutOfTimeError):
            for at, (side, _, lacked) in enumerate(told):
                rules[at].extend(_rules(side, lacked, partial_deadline(ends_at, 0.7)))
            exact = causes.exact
    known = cited - open_to_doubt
    answers, is_whole = trim(causes.answers, known, ends_at)
    exact = exact and is_whole
    empty: CausalStatus = "nothing_new" if causes.status == "ok" else causes.status
    is_told = answers or (any(rules) and empty != "foil_infeasible")
    worlds = {**question.situation.world, **(question.other.world if question.other else {})}
    return ExplanationAnswer(
        question=question,
        status="ok" if is_told else empty if exact else "undecided",
        answers=tuple(answers),
        exact=exact,
        out_of_time=not exact,
        causes=causes,
        known=tuple(name for name in worlds if name in known),
        rules=tuple(rules[0]),
        other_rules=tuple(rules[1]),
    )


def _doubts(
    side: Side, knows: Expression | None, unknown: Collection[str], cited: set[str], ends_at: float
) -> Iterator[str]:
    """The cited variables that have another value in some world that the listener allows."""
    model, actual = side.situation.model, side.situation.world
    if not (cited := cited & actual.keys()):
        return
    statements = [side.statement, *([knows] if knows else [])]
    circuit = Circuit()
    compiler = Compiler(circuit, ends_at)
    world: dict[str, ValueWires] = {}
    for name in model.upstream([*cited, *(n for each in statements for n in language.names(each))]):
        variable = model.variables[name]
        if variable.expression is None or name in unknown:
            # The solver tries the first value first, and each other value settles a doubt.
            values = sorted(variable.domain, key=lambda value: value == actual[name])
            world[name] = compiler.free(values)
        else:
            world[name] = compiler.equation(variable.expression, world, name)
        if name in cited:
            circuit.tagged(-world[name][actual[name]], name)
    for statement in statements:
        circuit.forbid(-compiler.truth(statement, world))
    yield from ever_true(circuit, ends_at)


def _rules(side: Side, unknown: Collection[str], ends_at: float) -> Iterator[CausalRule]:
    situation = side.situation
    for name in real_ancestors_among(
        situation.model, language.names(side.statement), unknown, ends_at
    ):
        for parents in forcing_sets(situation, name, ends_at):
            yield CausalRule(
                situation.actual(parents), situation.actual([name]), situation.model.labels
            )
