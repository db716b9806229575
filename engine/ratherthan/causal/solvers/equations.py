"""Questions about single equations, answered by clingo.

Problem: which parents an equation really depends on, whether two equations differ, and which of
the parents' values force the result.
Method: compile the equation over free parents, and look for a counterexample.
Invariant: equations are judged by what they give on every value of their parents, never by text.
Cost: a few solves of one equation's circuit; `forcing_sets` takes two for each proposal.
"""

from collections.abc import Collection, Iterable, Iterator

from ratherthan.causal.circuits.compiler import Compiler
from ratherthan.causal.circuits.gates import Circuit, Solver, ever_true
from ratherthan.causal.structure import Situation, Structure


def real_ancestors_among(
    model: Structure, names: Collection[str], among: Iterable[str], ends_at: float
) -> list[str]:
    """Return those of `among` that are in `names` or can affect them, in the model's order."""
    among = set(among)
    between = set(model.downstream(among))
    reached = set(names)
    for name in reversed(model.upstream(names)):
        if name in reached and name in between:
            parents = model.variables[name].parents
            open_parents = [each for each in parents if each in between and each not in reached]
            reached.update(_real_parents(model, name, open_parents, ends_at))
    return sorted(among & reached, key=model.places.__getitem__)


def differs(name: str, model: Structure, other: Structure, ends_at: float) -> bool:
    """Say whether the other model lacks the equation, or computes it otherwise on shared values."""
    mine, theirs = model.variables[name], other.variables.get(name)
    if mine.expression is None:
        return False
    if theirs is None or theirs.expression is None:
        return True
    if mine.expression == theirs.expression:
        return False
    circuit, world = Circuit(), {}
    compiler = Compiler(circuit, ends_at)
    for parent in dict.fromkeys([*mine.parents, *theirs.parents]):
        domains = [each.variables[parent].domain for each in (model, other) if parent in each.ranks]
        if not (shared := [value for value in domains[0] if value in domains[-1]]):
            return False
        world[parent] = compiler.free(shared)
    results = [
        compiler.equation(each, world, name) for each in (mine.expression, theirs.expression)
    ]
    circuit.forbid(compiler.equal(*results))
    with Solver(circuit, ends_at) as solver:
        return solver.first() is not None


def forcing_sets(situation: Situation, name: str, ends_at: float) -> Iterator[list[str]]:
    """Yield each minimal set of parents whose values force the variable's, smallest first.

    A proposal either forces the value, or some parents outside it can change the value, and then
    every later proposal must include one of those.
    """
    model, actual = situation.model, situation.world
    variable = model.variables[name]
    if variable.expression is None:
        return
    refutations, proposals = Circuit(), Circuit()
    compiler = Compiler(refutations, ends_at)
    world = {each: compiler.free(model.variables[each].values) for each in variable.parents}
    refutations.forbid(compiler.equation(variable.expression, world, name)[actual[name]])
    moved = {each: refutations.tagged(-world[each][actual[each]], each) for each in world}
    kept = {each: proposals.choice(each) for each in world}
    with (
        Solver(refutations, ends_at, moved.values()) as refuter,
        Solver(proposals, ends_at, kept.values()) as proposer,
    ):
        while (proposal := proposer.first()) is not None:
            if (refutation := refuter.first([-moved[each] for each in proposal])) is None:
                proposals.forbid(*(kept[each] for each in proposal))
                yield proposal
            else:
                proposals.forbid(*(-kept[each] for each in refutation))


def _real_parents(model: Structure, name: str, among: list[str], ends_at: float) -> Iterator[str]:
    """Yield the parents that, for some values of the rest, change the variable on their own."""
    variable = model.variables[name]
    if variable.expression is None or not among:
        return
    circuit = Circuit()
    compiler = Compiler(circuit, ends_at)
    before = {each: compiler.free(model.variables[each].values) for each in variable.parents}
    after = before | {each: compiler.free(model.variables[each].values) for each in among}
    moved = [circuit.tagged(-compiler.equal(before[each], after[each]), each) for each in among]
    circuit.at_most_one(moved)
    results = [compiler.equation(variable.expression, world, name) for world in (before, after)]
    circuit.forbid(compiler.equal(*results))
    yield from ever_true(circuit, ends_at)
