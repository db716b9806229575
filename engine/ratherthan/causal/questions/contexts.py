"""The context nearest to a given one in which a statement is true."""

from dataclasses import dataclass
from typing import Literal

from ratherthan import language
from ratherthan.causal import phrases
from ratherthan.causal.circuits.gates import Solver
from ratherthan.causal.solvers.by_circuit import intervention_circuit
from ratherthan.causal.structure import Situation, World
from ratherthan.language import Expression
from ratherthan.search.deadline import OutOfTimeError


@dataclass(frozen=True, slots=True)
class FoundContext:
    """A `context` that makes a statement true, and its `changes`, which are proved fewest.

    Without one, `status` says whether none exists or the time ran out. `str` gives the `sentence`.
    """

    status: Literal["ok", "impossible", "undecided"]
    context: World | None
    changes: World
    sentence: str

    def __str__(self) -> str:
        return self.sentence


def nearest_context(situation: Situation, statement: Expression, ends_at: float) -> FoundContext:
    """Change the fewest inputs, and hold nothing, so that the statement becomes true."""
    model = situation.model
    stated = phrases.statement(statement, model.labels)
    try:
        changes = _fewest_changes(situation, statement, ends_at)
    except OutOfTimeError:
        return FoundContext("undecided", None, {}, f"No case in which {stated} was found in time.")
    if changes is None:
        return FoundContext(
            "impossible", None, {}, f"Whatever the inputs, it is never so that {stated}."
        )
    sentence = f"It is already so that {stated}."
    if changes:
        sentence = f"To get this case, {phrases.events(changes, model.labels, 'becomes')}."
    return FoundContext("ok", situation.actual(model.inputs) | changes, changes, sentence)


def _fewest_changes(
    situation: Situation, statement: Expression, ends_at: float
) -> dict[str, object] | None:
    model, actual = situation.model, situation.world
    options = {
        name: [value for value in model.variables[name].domain if value != actual[name]]
        for name in model.upstream(language.names(statement))
        if name not in model.equations
    }
    circuit, changes, _ = intervention_circuit(situation, statement, options, (), ends_at)
    changed = [
        circuit.tagged(wire, (name, value))
        for name, cases in changes.items()
        for value, wire in cases.items()
    ]
    with Solver(circuit, ends_at, changed) as solver:
        found = solver.first()
    return None if found is None else dict(sorted(found, key=lambda each: model.places[each[0]]))
