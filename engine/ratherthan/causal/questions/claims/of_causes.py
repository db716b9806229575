"""AC1-3, CC1-5 and BC1-4.

A part of a partial cause is one too, so maximality is tested by adding one variable.
"""

from collections.abc import Collection, Generator
from contextlib import closing
from dataclasses import replace
from functools import partial

from ratherthan import language
from ratherthan.causal.answers.parts import Flip
from ratherthan.causal.questions.claims.hypotheticals import hypotheticals
from ratherthan.causal.questions.claims.result import Clause
from ratherthan.causal.questions.claims.sides import ClaimSide, ClauseTest, capital, difference
from ratherthan.causal.solvers.minimal_sets import MinimalSetSearch
from ratherthan.causal.structure import World

Names = tuple[str, ...]

_MAXIMAL = Clause(True, "No larger claim meets the clauses before.")


def actual(half: ClaimSide) -> list[ClauseTest]:
    return [lambda _: _true(half), partial(_undoes, half), partial(_minimal, half)]


def counterfactual(here: ClaimSide, there: ClaimSide) -> list[ClauseTest]:
    return [
        partial(_part, here),
        lambda _: _foil_false(there),
        partial(_hypothetical_part, there),
        lambda _: difference(here, there),
        partial(_maximal_contrast, here, there),
    ]


def bifactual(here: ClaimSide, there: ClaimSide) -> list[ClauseTest]:
    return [
        partial(_part, here),
        partial(_part, there),
        lambda _: difference(here, there),
        partial(_maximal_difference, here, there),
    ]


def undoing(half: ClaimSide, names: Collection[str], ends_at: float) -> Flip | None:
    """A witness of some actual cause among these variables. The statement must be true."""
    search = MinimalSetSearch(half.situation, half.denial, (), ends_at, among=set(names))
    with closing(search.sets(in_order=False)) as sets:
        found = next(sets, None)
    return search.witness(found) if found else None


def _is_so(half: ClaimSide) -> bool:
    return language.holds(half.statement, half.situation.world)


def _true(half: ClaimSide) -> Clause:
    world = half.situation.world
    if wrong := [name for name, value in half.events.items() if world[name] != value]:
        return Clause(False, f"In fact {half.words(half.situation.actual(wrong))}.")
    if not _is_so(half):
        return Clause(False, f"It is not so that {half.said}.")
    return Clause(True, f"It is so that {half.words()}, and that {half.said}.")


def _shown(half: ClaimSide, flip: Flip) -> str:
    return f"{capital(str(flip))}, it would not be so that {half.said}."


def _undoes(half: ClaimSide, ends_at: float) -> Clause:
    if not _is_so(half):
        return Clause(True, "Only because the fact is false already.")
    if flip := undoing(half, half.events, ends_at):
        return Clause(True, _shown(half, flip), witness=flip)
    return Clause(False, f"Whatever values it is given, and whatever is held, {half.said}.")


def _minimal(half: ClaimSide, ends_at: float) -> Clause:
    true = [name for name, value in half.events.items() if half.situation.world[name] == value]
    flip = undoing(half, true, ends_at) if _is_so(half) else None
    if flip is None or len(flip.actual) == len(half.events):
        return Clause(True, "No smaller claim meets AC1 and AC2.")
    reason = f"It is enough that {half.words(flip.actual)}. {_shown(half, flip)}"
    return Clause(False, reason, witness=flip, rival=tuple(flip.actual))


def _wholes(half: ClaimSide, ends_at: float) -> Generator[tuple[Names, MinimalSetSearch]]:
    """Each actual cause of which the events are part, with the search that can witness it."""
    names = half.events.keys()
    if not _true(half).holds:
        return
    search = MinimalSetSearch(half.situation, half.denial, (), ends_at)
    if not names <= set(search.candidates):
        return
    # No actual cause holds another.
    if within := undoing(half, names, ends_at):
        if len(within.actual) == len(names):
            yield tuple(within.actual), search
        return
    with closing(search.sets({min(names)}, in_order=False)) as sets:
        yield from ((cause, search) for cause in sets if names <= set(cause))


def _whole(half: ClaimSide, ends_at: float, with_one_of: set[str] | None = None) -> Flip | None:
    with closing(_wholes(half, ends_at)) as wholes:
        for cause, search in wholes:
            if with_one_of is None or with_one_of.intersection(cause):
                return search.witness(cause)
    return None


def _companions(half: ClaimSide, ends_at: float) -> set[str]:
    """The variables that can join the events and leave them part of an actual cause."""
    return {name for cause, _ in _wholes(half, ends_at) for name in cause} - half.events.keys()


def _part(half: ClaimSide, ends_at: float) -> Clause:
    if not (true := _true(half)).holds:
        return true
    if flip := _whole(half, ends_at):
        return Clause(True, _shown(half, flip), witness=flip)
    reason = "No actual cause includes it."
    if len(half.events) > 1:
        reason = "No one actual cause includes all of it."
    return Clause(False, reason)


def _foil_false(there: ClaimSide) -> Clause:
    is_so = _is_so(there)
    return Clause(not is_so, f"It is {'already' if is_so else 'not'} so that {there.said}.")


def _supposed(
    there: ClaimSide, ends_at: float, one_of: set[str] | None
) -> tuple[World, Flip] | None:
    """An intervention that makes the events part of a cause, with a changed member of `one_of`."""
    actual = there.situation.world
    with closing(hypotheticals(there, one_of, ends_at)) as found:
        for setting, situation in found:
            moved = one_of and {n for n in one_of if situation.world.get(n, actual[n]) != actual[n]}
            if flip := _whole(replace(there, situation=situation), ends_at, moved):
                return setting, flip
    return None


def _hypothetical_part(there: ClaimSide, ends_at: float) -> Clause:
    if found := _supposed(there, ends_at, None):
        setting, flip = found
        reason = (
            f"If {there.words(setting, 'were')}, it would be that {there.said}, "
            f"and one actual cause would be that {there.words(flip.actual)}."
        )
        return Clause(True, reason, witness=flip, intervention=setting)
    return Clause(False, "Every intervention was ruled out.")


def _maximal_contrast(here: ClaimSide, there: ClaimSide, ends_at: float) -> Clause:
    if _is_so(there) or not difference(here, there).holds:
        return _MAXIMAL
    companions = _companions(here, ends_at)
    if companions and (found := _supposed(there, ends_at, companions)):
        (setting, flip), actual = found, here.situation.world
        name = next(n for n, v in flip.actual.items() if n in companions and v != actual[n])
        return replace(_larger(here, name, flip.actual), witness=flip, intervention=setting)
    return _MAXIMAL


def _maximal_difference(here: ClaimSide, there: ClaimSide, ends_at: float) -> Clause:
    mine, theirs = here.situation.world, there.situation.world
    if not difference(here, there).holds:
        return _MAXIMAL
    differing = {n for n in _companions(here, ends_at) if theirs.get(n, mine[n]) != mine[n]}
    if differing and (flip := _whole(there, ends_at, differing)):
        name = next(name for name in flip.actual if name in differing)
        return replace(_larger(here, name, theirs), witness=flip)
    return _MAXIMAL


def _larger(here: ClaimSide, name: str, other: World) -> Clause:
    added = here.contrast(here.situation.actual([name]), other)
    return Clause(False, f"It can be added that {added}.", rival=(*here.events, name))
