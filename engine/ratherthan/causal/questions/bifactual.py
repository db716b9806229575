"""Why P here but Q there: the causes that differ, in one model or across two."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence

from ratherthan import language
from ratherthan.causal.answers.parts import Cause, Difference, Flip
from ratherthan.causal.circuits.gates import check_time, partial_deadline
from ratherthan.causal.questions.answer import BifactualAnswer, CausalQuestion
from ratherthan.causal.questions.causes import causes_of
from ratherthan.causal.questions.question import Side, false_premise, sides
from ratherthan.causal.solvers.equations import differs, real_ancestors_among
from ratherthan.search.deadline import OutOfTimeError

_Cited = frozenset[str]


def bifactual_causes(question: CausalQuestion, ends_at: float) -> BifactualAnswer:
    if status := false_premise(question):
        return BifactualAnswer(question=question, status=status)
    here, there = sides(question)
    mine, theirs = here.situation.world, there.situation.world
    differing = {name for name in mine.keys() & theirs if mine[name] != theirs[name]}
    unshared = mine.keys() ^ theirs
    equations: list[tuple[str, ...]] = [(), ()]
    found: dict[_Cited, tuple[Flip | None, Flip | None]] = {}
    exact = False
    try:
        causes = [
            causes_of(question, side, partial_deadline(ends_at, share), None, None)
            for side, share in ((here, 0.4), (there, 0.7))
        ]
        parts = [_parts(each.answers, differing | unshared) for each in causes]
        found.update(_paired(parts[0], parts[1], unshared, partial_deadline(ends_at, 0.5)))
        for at, (side, other) in enumerate(((here, there), (there, here))):
            equations[at] = _changed_equations(side, other, partial_deadline(ends_at, 0.7))
        exact = all(each.exact for each in causes)
    except OutOfTimeError:
        pass
    maximal, is_whole = drop_nested(sorted(found, key=len, reverse=True), frozenset.__le__, ends_at)
    places = {name: place for place, name in enumerate({**mine, **theirs})}
    answers = tuple(
        Difference(
            here.situation.actual(cited & mine.keys()),
            there.situation.actual(cited & theirs.keys()),
            *found[cited],
        )
        for cited in sorted(
            maximal, key=lambda names: (len(names), sorted(map(places.__getitem__, names)))
        )
    )
    exact &= is_whole
    return BifactualAnswer(
        question=question,
        status="ok" if answers or any(equations) else "no_difference" if exact else "undecided",
        answers=answers,
        exact=exact,
        out_of_time=not exact,
        equations=equations[0],
        other_equations=equations[1],
    )


def drop_nested(
    sets: Sequence[_Cited], yields_to: Callable[[_Cited, _Cited], bool], ends_at: float
) -> tuple[list[_Cited], bool]:
    """The sets that yield to no earlier one which they overlap, and whether all were judged."""
    kept, holders = [], defaultdict[str, list[_Cited]](list)
    try:
        for names in sets:
            check_time(ends_at)
            if not any(yields_to(names, other) for name in names for other in holders[name]):
                kept.append(names)
                for name in names:
                    holders[name].append(names)
    except OutOfTimeError:
        return kept, False
    return kept, True


def _parts(causes: Iterable[Cause], citable: set[str]) -> dict[_Cited, Flip | None]:
    """What each cause could cite, with its witness. The empty cause counts too."""
    parts: dict[_Cited, Flip | None] = {frozenset(): None}
    for cause in causes:
        parts.setdefault(frozenset(cause.actual.keys() & citable), cause.witness)
    return parts


def _paired(
    mine: dict[_Cited, Flip | None],
    theirs: dict[_Cited, Flip | None],
    unshared: Collection[str],
    ends_at: float,
) -> Iterator[tuple[_Cited, tuple[Flip | None, Flip | None]]]:
    holders = defaultdict(list)
    for part in theirs:
        for name in part:
            holders[name].append(part)
    # These add something, or nothing, even to a cause with which they share no variable.
    loners = [part for part in theirs if not part or any(name in unshared for name in part)]
    for part, witness in mine.items():
        for other in dict.fromkeys([*(o for name in sorted(part) for o in holders[name]), *loners]):
            check_time(ends_at)
            if cited := part & other | {name for name in part | other if name in unshared}:
                yield cited, (witness, theirs[other])


def _changed_equations(side: Side, other_side: Side, ends_at: float) -> tuple[str, ...]:
    model, other = side.situation.model, other_side.situation.model
    if model is other:
        return ()
    names = language.names(side.statement)
    changed = [name for name in model.upstream(names) if differs(name, model, other, ends_at)]
    return tuple(real_ancestors_among(model, names, changed, ends_at))
