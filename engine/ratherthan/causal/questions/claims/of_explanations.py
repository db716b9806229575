"""The clauses that define explanations: EX1-4, CE1-4 and BE1-4. `result.REQUIREMENTS` words each.

All of a world's values together are a sufficient cause of any true statement that could be false.
So a "partial sufficient cause" of such a statement is just any true event.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import combinations

from ratherthan import language
from ratherthan.causal.circuits.gates import TRUE, ever_true
from ratherthan.causal.questions.claims.of_causes import cause_among
from ratherthan.causal.questions.claims.result import Clause
from ratherthan.causal.questions.claims.sides import ClaimSide, ClauseTest, WorldCircuit, difference
from ratherthan.causal.structure import Situation, World
from ratherthan.language import Expression

_EVERYWHERE = Clause(True, "It is, in every such case.")
_NOWHERE = Clause(True, "Only because the listener allows no case in which it is true.")


def plain(side: ClaimSide) -> list[ClauseTest]:
    """Return the tests of EX1 to EX4, for an explanation."""
    return [
        partial(_accepted, side),
        partial(_sufficient, side),
        partial(_minimal, _sufficient, [side]),
        partial(_unsure, side),
    ]


def counterfactual(here: ClaimSide, there: ClaimSide, premise: Expression) -> list[ClauseTest]:
    """Return the tests of CE1 to CE4, for a counterfactual explanation."""
    return [
        partial(_accepted, replace(here, statement=premise)),
        partial(_sufficient_contrast, here, there),
        partial(_minimal, _sufficient_contrast, [here, there]),
        partial(_both, partial(_unsure, here), partial(_unsure_after, here, there)),
    ]


def bifactual(here: ClaimSide, there: ClaimSide) -> list[ClauseTest]:
    """Return the tests of BE1 to BE4, for a bi-factual explanation."""
    return [
        partial(_each_side, _accepted, here, there),
        partial(_sufficient_difference, here, there),
        partial(_minimal, _sufficient_difference, [here, there]),
        partial(_each_side, _unsure, here, there),
    ]


def _both(
    first: ClauseTest, second: ClauseTest, ends_at: float, leads: tuple[str, str] = ("", "")
) -> Clause:
    """Pass if both tests do, joining their reasons. `leads` go before each reason."""
    clauses = []
    for test, lead in zip((first, second), leads, strict=True):
        clause = test(ends_at)
        clauses.append(replace(clause, reason=lead + clause.reason))
        if not clause.holds:
            return clauses[-1]
    one, other = clauses
    return replace(
        other, reason=f"{one.reason} {other.reason}", contexts=one.contexts + other.contexts
    )


def _each_side(
    test: Callable[[ClaimSide, float], Clause], here: ClaimSide, there: ClaimSide, ends_at: float
) -> Clause:
    return _both(partial(test, here), partial(test, there), ends_at, ("Here: ", "There: "))


def _accepted(side: ClaimSide, ends_at: float) -> Clause:
    """Test that the statement holds in every context that the listener allows."""
    worlds = WorldCircuit(ends_at)
    if found := worlds.find(-worlds.truth(side.statement, worlds.allowed(side))):
        reason = f"The listener allows {side.context_text(found[0])}, in which it is otherwise."
        return Clause(False, reason, contexts=tuple(found))
    return Clause(True, "It is so in every case that the listener allows.")


def _unsure(side: ClaimSide, ends_at: float) -> Clause:
    """Test that the listener allows one context with the events and one without."""
    worlds = WorldCircuit(ends_at)
    true = worlds.meets(worlds.allowed(side), side.events)
    if not (yes := worlds.find(true)):
        return Clause(False, f"The listener can rule out that {side.events_text()}.")
    if not (no := worlds.find(-true)):
        return Clause(False, f"The listener can already tell that {side.events_text()}.")
    reason = (
        f"It is true in {side.context_text(yes[0])}; it is false in {side.context_text(no[0])}."
    )
    return Clause(True, reason, contexts=(*yes, *no))


def _unsure_after(here: ClaimSide, there: ClaimSide, ends_at: float) -> Clause:
    """Test that some intervention leaves the listener unsure of the second half."""
    worlds, model = WorldCircuit(ends_at), here.model
    overrides = worlds.intervention(here, model.upstream(there.events))
    yes, no = (
        worlds.meets(worlds.run(model, worlds.allowed(here), overrides), there.events)
        for _ in range(2)
    )
    if not (found := worlds.find(yes, -no)):
        return Clause(
            False, f"No intervention leaves the listener unsure that {there.events_text()}."
        )
    setting, *contexts = found
    start = f"If {here.events_text(setting, 'were')}," if setting else "With no intervention,"
    reason = f"{start} the listener is unsure that {there.events_text()}."
    return Clause(True, reason, intervention=setting, contexts=tuple(contexts))


def _minimal(sufficient: Callable[..., Clause], sides: list[ClaimSide], ends_at: float) -> Clause:
    names = [*sides[0].events]
    # A smaller claim is true in more contexts, so each must be tried.
    for size in range(1, len(names)):
        for part in combinations(names, size):
            if sufficient(*(side.only(part) for side in sides), ends_at).holds:
                reason = f"It is enough that {sides[0].only(part).events_text()}."
                return Clause(False, reason, rival=part)
    return Clause(True, "No smaller claim meets the clause before.")


def _refuted(side: ClaimSide, context: World, flaw: str) -> Clause:
    return Clause(False, f"Not in {side.context_text(context)}: {flaw}", contexts=(context,))


def _sufficient(side: ClaimSide, ends_at: float) -> Clause:
    """Test EX2, context by context. A witness settles every other context in which it works."""
    worlds, model, clause = WorldCircuit(ends_at), side.model, _NOWHERE
    world = worlds.allowed(side)
    worlds.demand(worlds.meets(world, side.events))
    with worlds.solver() as solver:
        while (tags := solver.first()) is not None:
            (context,) = worlds.read(tags)
            supposed = replace(side, situation=Situation(model, context))
            if not language.holds(side.statement, supposed.situation.world):
                return _refuted(side, context, "the fact is false there.")
            if not (flip := cause_among(supposed, side.events, ends_at)):
                return _refuted(side, context, "no change to it would undo the fact there.")
            overrides = {name: (TRUE, world[name]) for name in flip.held}
            overrides |= {name: (TRUE, {value: TRUE}) for name, value in flip.instead.items()}
            after = worlds.run(model, world, overrides)
            worlds.circuit.forbid(
                worlds.truth(side.statement, world), worlds.truth(side.denial, after)
            )
            clause = _EVERYWHERE
    return clause


def _has_no_cause(side: ClaimSide, ends_at: float) -> bool:
    worlds = WorldCircuit(ends_at)
    world = worlds.free(side, language.names(side.statement))
    return worlds.find(worlds.truth(side.denial, world)) is None


def _possible(there: ClaimSide, ends_at: float) -> dict[str, list[object]]:
    """Return each variable's values that fit the second half and the foil; none if those clash."""
    worlds, variables = WorldCircuit(ends_at), there.model.variables
    world = worlds.free(there, dict.fromkeys([*language.names(there.statement), *there.events]))
    worlds.demand(worlds.truth(there.statement, world), worlds.meets(world, there.events))
    for name, cases in world.items():
        for value, wire in cases.items():
            worlds.circuit.tagged(wire, (name, value))
    seen = set(ever_true(worlds.circuit, ends_at))
    return {
        name: [value for value in each.domain if name not in world or (name, value) in seen]
        for name, each in variables.items()
        if seen
    }


def _sufficient_contrast(here: ClaimSide, there: ClaimSide, ends_at: float) -> Clause:
    """Test CE2, by looking for a context that breaks one of CC1 to CC5."""
    worlds = WorldCircuit(ends_at)
    world = worlds.allowed(here)
    worlds.demand(worlds.meets(world, here.events))
    if not (found := worlds.find()):
        return _NOWHERE
    if _has_no_cause(here, ends_at):
        return _refuted(here, found[0], "the fact could not be false, so it has no cause (CC1).")
    if not (possible := _possible(there, ends_at)):
        return _refuted(here, found[0], "its second half cannot go with the foil (CC3).")
    if not difference(here, there).holds:
        return _refuted(here, found[0], "its halves have a value in common (CC4).")
    if found := worlds.find(worlds.truth(here.denial, world)):
        return _refuted(here, found[0], "the fact is false there (CC1).")
    if found := worlds.find(worlds.truth(there.statement, world)):
        return _refuted(here, found[0], "the foil is true there (CC2).")
    others = [
        (name, value) for name in possible if name not in here.events for value in possible[name]
    ]
    if found := worlds.find(-worlds.circuit.all(worlds.meets(world, {n: v}) for n, v in others)):
        actual = here.model.solve(found[0])
        name, value = next((name, value) for name, value in others if actual[name] != value)
        added = here.contrast({name: actual[name]}, {name: value})
        clause = _refuted(here, found[0], f"it can be added that {added} (CC5).")
        return replace(clause, rival=(*here.events, name))
    return _EVERYWHERE


def _sufficient_difference(here: ClaimSide, there: ClaimSide, ends_at: float) -> Clause:
    """Test BE2, by looking for two contexts that break one of BC1 to BC4."""
    worlds = WorldCircuit(ends_at)
    mine, theirs = worlds.allowed(here), worlds.allowed(there)
    worlds.demand(worlds.meets(mine, here.events), worlds.meets(theirs, there.events))

    def refuted(found: list[dict[str, object]], flaw: str) -> Clause:
        cases = (
            f"{here.context_text(found[0])} (here) against {there.context_text(found[1])} (there)"
        )
        return Clause(False, f"Not in {cases}: {flaw}", contexts=tuple(found))

    if not (found := worlds.find()):
        return _NOWHERE
    if not difference(here, there).holds:
        return refuted(found, "its halves have a value in common (BC3).")
    for side, world, name in ((here, mine, "BC1"), (there, theirs, "BC2")):
        if _has_no_cause(side, ends_at):
            return refuted(found, f"it could not be false that {side.statement_text} ({name}).")
        if wrong := worlds.find(worlds.truth(side.denial, world)):
            return refuted(wrong, f"it is not so that {side.statement_text} ({name}).")
    others = [name for name in mine if name in theirs and name not in here.events]
    if found := worlds.find(-worlds.circuit.all(worlds.equal(mine[n], theirs[n]) for n in others)):
        one, other = here.model.solve(found[0]), there.model.solve(found[1])
        name = next(name for name in others if one[name] != other[name])
        added = here.contrast({name: one[name]}, other)
        clause = refuted(found, f"it can be added that {added} (BC4).")
        return replace(clause, rival=(*here.events, name))
    return _EVERYWHERE
