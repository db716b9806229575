"""The clauses that define causes: AC1-3, CC1-5 and BC1-4. `result.REQUIREMENTS` words each.

A part of a partial cause is one too, so maximality is tested by adding one variable.
"""

from collections.abc import Collection, Generator
from contextlib import closing
from dataclasses import replace
from functools import partial

from ratherthan import language
from ratherthan.causal.questions.claims.hypotheticals import hypotheticals
from ratherthan.causal.questions.claims.result import Clause
from ratherthan.causal.questions.claims.sides import ClaimSide, ClauseTest, difference
from ratherthan.causal.solvers.by_circuit import Names
from ratherthan.causal.solvers.minimal_sets import MinimalSetSearch
from ratherthan.causal.solvers.witnesses import Flip
from ratherthan.causal.structure import World
from ratherthan.wording import as_sentence

_MAXIMAL = Clause(True, "No larger claim meets the clauses before.")


def actual(side: ClaimSide) -> list[ClauseTest]:
    """Return the tests of AC1 to AC3, for an actual cause."""
    return [lambda _: _true(side), partial(_undoes, side), partial(_minimal, side)]


def counterfactual(here: ClaimSide, there: ClaimSide) -> list[ClauseTest]:
    """Return the tests of CC1 to CC5, for a counterfactual cause."""
    return [
        partial(_is_part_of_cause, here),
        lambda _: _foil_false(there),
        partial(_hypothetical_part, there),
        lambda _: difference(here, there),
        partial(_maximal_contrast, here, there),
    ]


def bifactual(here: ClaimSide, there: ClaimSide) -> list[ClauseTest]:
    """Return the tests of BC1 to BC4, for a bi-factual cause."""
    return [
        partial(_is_part_of_cause, here),
        partial(_is_part_of_cause, there),
        lambda _: difference(here, there),
        partial(_maximal_difference, here, there),
    ]


def cause_among(side: ClaimSide, names: Collection[str], ends_at: float) -> Flip | None:
    """Find a witness of some actual cause among these variables. The statement must be true."""
    search = MinimalSetSearch(side.situation, side.denial, (), ends_at, among=set(names))
    with closing(search.sets(in_order=False)) as sets:
        found = next(sets, None)
    return search.witness(found) if found else None


def _holds(side: ClaimSide) -> bool:
    return language.holds(side.statement, side.situation.world)


def _true(side: ClaimSide) -> Clause:
    world = side.situation.world
    if wrong := [name for name, value in side.events.items() if world[name] != value]:
        return Clause(False, f"In fact {side.events_text(side.situation.actual(wrong))}.")
    if not _holds(side):
        return Clause(False, f"It is not so that {side.statement_text}.")
    return Clause(True, f"It is so that {side.events_text()}, and that {side.statement_text}.")


def _witness_text(side: ClaimSide, flip: Flip) -> str:
    return as_sentence(f"{flip}, it would not be so that {side.statement_text}")


def _undoes(side: ClaimSide, ends_at: float) -> Clause:
    if not _holds(side):
        return Clause(True, "Only because the fact is false already.")
    if flip := cause_among(side, side.events, ends_at):
        return Clause(True, _witness_text(side, flip), witness=flip)
    return Clause(
        False, f"Whatever values it is given, and whatever is held, {side.statement_text}."
    )


def _minimal(side: ClaimSide, ends_at: float) -> Clause:
    true = [name for name, value in side.events.items() if side.situation.world[name] == value]
    flip = cause_among(side, true, ends_at) if _holds(side) else None
    if flip is None or len(flip.actual) == len(side.events):
        return Clause(True, "No smaller claim meets AC1 and AC2.")
    reason = f"It is enough that {side.events_text(flip.actual)}. {_witness_text(side, flip)}"
    return Clause(False, reason, witness=flip, rival=tuple(flip.actual))


def _containing_causes(
    side: ClaimSide, ends_at: float
) -> Generator[tuple[Names, MinimalSetSearch]]:
    """Yield each actual cause that contains the events, with the search that found it."""
    names = side.events.keys()
    if not _true(side).holds:
        return
    search = MinimalSetSearch(side.situation, side.denial, (), ends_at)
    if not names <= set(search.candidates):
        return
    # No actual cause contains another.
    if within := cause_among(side, names, ends_at):
        if len(within.actual) == len(names):
            yield tuple(within.actual), search
        return
    with closing(search.sets({min(names)}, in_order=False)) as sets:
        yield from ((cause, search) for cause in sets if names <= set(cause))


def _containing_cause(
    side: ClaimSide, ends_at: float, with_one_of: set[str] | None = None
) -> Flip | None:
    """Find the witness of an actual cause that contains the events and one of `with_one_of`."""
    with closing(_containing_causes(side, ends_at)) as causes:
        for cause, search in causes:
            if with_one_of is None or with_one_of.intersection(cause):
                return search.witness(cause)
    return None


def _companions(side: ClaimSide, ends_at: float) -> set[str]:
    """Return the variables that can join the events and leave them part of an actual cause."""
    return {
        name for cause, _ in _containing_causes(side, ends_at) for name in cause
    } - side.events.keys()


def _is_part_of_cause(side: ClaimSide, ends_at: float) -> Clause:
    if not (true := _true(side)).holds:
        return true
    if flip := _containing_cause(side, ends_at):
        return Clause(True, _witness_text(side, flip), witness=flip)
    reason = "No actual cause includes it."
    if len(side.events) > 1:
        reason = "No one actual cause includes all of it."
    return Clause(False, reason)


def _foil_false(there: ClaimSide) -> Clause:
    is_so = _holds(there)
    return Clause(
        not is_so, f"It is {'already' if is_so else 'not'} so that {there.statement_text}."
    )


def _find_intervention(
    there: ClaimSide, ends_at: float, one_of: set[str] | None
) -> tuple[World, Flip] | None:
    """Find an intervention that puts the events in a cause with a changed one of `one_of`."""
    actual = there.situation.world
    with closing(hypotheticals(there, one_of, ends_at)) as found:
        for setting, situation in found:
            moved = None
            if one_of is not None:
                moved = {n for n in one_of if situation.world.get(n, actual[n]) != actual[n]}
            if flip := _containing_cause(replace(there, situation=situation), ends_at, moved):
                return setting, flip
    return None


def _hypothetical_part(there: ClaimSide, ends_at: float) -> Clause:
    if found := _find_intervention(there, ends_at, None):
        setting, flip = found
        reason = (
            f"If {there.events_text(setting, 'were')}, it would be that {there.statement_text}, "
            f"and one actual cause would be that {there.events_text(flip.actual)}."
        )
        return Clause(True, reason, witness=flip, intervention=setting)
    return Clause(False, "Every intervention was ruled out.")


def _maximal_contrast(here: ClaimSide, there: ClaimSide, ends_at: float) -> Clause:
    if _holds(there) or not difference(here, there).holds:
        return _MAXIMAL
    companions = _companions(here, ends_at)
    if companions and (found := _find_intervention(there, ends_at, companions)):
        (setting, flip), actual = found, here.situation.world
        name = next(n for n, v in flip.actual.items() if n in companions and v != actual[n])
        return replace(_larger(here, name, flip.actual), witness=flip, intervention=setting)
    return _MAXIMAL


def _maximal_difference(here: ClaimSide, there: ClaimSide, ends_at: float) -> Clause:
    mine, theirs = here.situation.world, there.situation.world
    if not difference(here, there).holds:
        return _MAXIMAL
    differing = {n for n in _companions(here, ends_at) if theirs.get(n, mine[n]) != mine[n]}
    if differing and (flip := _containing_cause(there, ends_at, differing)):
        name = next(name for name in flip.actual if name in differing)
        return replace(_larger(here, name, theirs), witness=flip)
    return _MAXIMAL


def _larger(here: ClaimSide, name: str, other: World) -> Clause:
    """Fail maximality, as the variable `name` can be added to the claim."""
    added = here.contrast(here.situation.actual([name]), other)
    return Clause(False, f"It can be added that {added}.", rival=(*here.events, name))
