"""What single equations do: what they really read, where two differ, and what forces a value."""

from collections.abc import Collection, Iterable, Iterator

from ratherthan.causal.circuits.compiler import Compiler
from ratherthan.causal.circuits.gates import Circuit, Solver, ever_true
from ratherthan.causal.situation import Situation
from ratherthan.causal.structure import Structure


def real_ancestors_among(
    model: Structure, names: Collection[str], suspects: Iterable[str], ends_at: float
) -> list[str]:
    """The suspects that are among `names` or their real ancestors, in the model's order."""
    suspects = set(suspects)
    on_the_way = set(model.downstream(suspects))
    reached = set(names)
    for name in reversed(model.upstream(names)):
        if name in reached and name in on_the_way:
            parents = model.variables[name].parents
            open_parents = [each for each in parents if each in on_the_way and each not in reached]
            reached.update(_real_parents(model, name, open_parents, ends_at))
    return sorted(suspects & reached, key=model.places.__getitem__)


def differs(name: str, model: Structure, other: Structure, ends_at: float) -> bool:
    """Whether the other model lacks the equation, or computes it otherwise on shared values."""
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
    """Each minimal set of parents whose actual values force the variable's, smallest first.

    A proposal either forces the value, or some parents outside it can change the value, and then
    every later proposal must include one of those.
    """
    model, actual = situation.model, situation.world
    variable = model.variables[name]
    if variable.expression is None:
        return
    doubts, proposals = Circuit(), Circuit()
    compiler = Compiler(doubts, ends_at)
    world = {each: compiler.free(model.variables[each].values) for each in variable.parents}
    doubts.forbid(compiler.equation(variable.expression, world, name)[actual[name]])
    moved = {each: doubts.tagged(-world[each][actual[each]], each) for each in world}
    kept = {each: proposals.choice(each) for each in world}
    with (
        Solver(doubts, ends_at, moved.values()) as doubter,
        Solver(proposals, ends_at, kept.values()) as proposer,
    ):
        while (proposal := proposer.first()) is not None:
            if (doubt := doubter.first([-moved[each] for each in proposal])) is None:
                proposals.forbid(*(kept[each] for each in proposal))
                yield proposal
            else:
                proposals.forbid(*(-kept[each] for each in doubt))


def _real_parents(model: Structure, name: str, among: list[str], ends_at: float) -> Iterator[str]:
    """The parents that, for some values of the rest, change the variable by changing alone."""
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
