"""Actual, partial, sufficient, presupposed and counterfactual causes, and responsibility."""

import math
from collections.abc import Collection, Iterable, Iterator
from contextlib import closing, suppress
from dataclasses import replace
from fractions import Fraction
from itertools import combinations, islice
from typing import Any, TypeVar

from ratherthan.causal.answers.parts import CausalContrast, Cause, Flip, Responsibility
from ratherthan.causal.circuits.gates import check_time, partial_deadline
from ratherthan.causal.questions.answer import CausalAnswer, CausalQuestion, CausalStatus
from ratherthan.causal.questions.question import Side, false_premise, sides
from ratherthan.causal.solvers.minimal_sets import MinimalSetSearch
from ratherthan.search.deadline import OutOfTimeError

_Item = TypeVar("_Item", Cause, CausalContrast)
Among = Collection[str] | None


def actual_causes(
    question: CausalQuestion, ends_at: float, among: Among = None, limit: int | None = None
) -> CausalAnswer[Cause]:
    """The actual causes of the fact; with a foil, the presupposed ones."""
    if status := false_premise(question):
        return CausalAnswer(question=question, status=status)
    return causes_of(question, sides(question)[0], ends_at, among, limit)


def causes_of(
    question: CausalQuestion, side: Side, ends_at: float, among: Among, limit: int | None
) -> CausalAnswer[Cause]:
    search = MinimalSetSearch(side.situation, side.target, side.fixed, ends_at, among)
    with closing(search.sets()) as sets:
        flips, out_of_time = _collect(map(search.witness, sets), limit)
    return _answer(question, search, [Cause(flip.actual, flip) for flip in flips], out_of_time)


def counterfactual_causes(
    question: CausalQuestion, ends_at: float, among: Among = None, limit: int | None = None
) -> CausalAnswer[CausalContrast]:
    if status := false_premise(question):
        return CausalAnswer(question=question, status=status)
    side = sides(question)[0]
    search = MinimalSetSearch(
        side.situation, side.target, side.fixed, partial_deadline(ends_at, 0.75), among
    )
    with closing(search.sets()) as sets:
        every = (flip for names in sets for flip in search.witnesses(names))
        flips, out_of_time = _collect(every, limit)
    # Reaching the foil undoes the fact, so a contrast of one variable is an actual cause.
    causal = {name for flip in flips if len(flip.actual) == 1 for name in flip.actual}
    wanted = {name for flip in flips for name in flip.actual} - causal
    try:
        if wanted:
            undoing = MinimalSetSearch(side.situation, side.denial, side.fixed, ends_at)
            for names in undoing.sets(wanted, in_order=False):
                causal.update(names)
                wanted.difference_update(names)
    except OutOfTimeError:
        out_of_time = True
    contrasts = [
        CausalContrast(
            flip.actual, flip.instead, tuple(filter(causal.__contains__, flip.actual)), flip
        )
        for flip in flips
    ]
    return _answer(question, search, contrasts, out_of_time)


def responsibility(question: CausalQuestion, ends_at: float) -> CausalAnswer[Responsibility]:
    if status := false_premise(question):
        return CausalAnswer(question=question, status=status)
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
            # Later causes are no smaller. Once that is given up, any cause will have to do.
            unsettled.update(names)
            floor = search.proved_to + 1
            settled = {n for n in unsettled if best[n].size <= floor or not search.in_order}
            wanted -= settled
            unsettled -= settled
    scores = _scores(side, search, best)
    exact = all(score.degree == score.at_most for score in scores)
    return CausalAnswer(
        question=question,
        status="ok" if best else "no_cause" if exact else "undecided",
        answers=tuple(scores),
        exact=exact,
        proved_to=search.proved_to,
        out_of_time=not exact,
    )


def _scores(side: Side, search: MinimalSetSearch, best: dict[str, Flip]) -> list[Responsibility]:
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
            degree, most = zero, unexcluded if name in candidates and not search.complete else zero
        scores.append(Responsibility(name, labels[name], world[name], degree, most, witness))
    return scores


def partial_causes(
    question: CausalQuestion, ends_at: float, limit: int | None
) -> CausalAnswer[Cause]:
    whole = actual_causes(question, partial_deadline(ends_at, 0.85))
    largest = max((len(cause.actual) for cause in whole.answers), default=0)
    parts = (
        (names, cause)
        for size in range(1, largest + 1)
        for cause in whole.answers
        for names in combinations(cause.actual, size)
    )
    # A cause that was not found may have parts of any size.
    return _derived(replace(whole, proved_to=largest * whole.exact), parts, ends_at, limit)


def sufficient_causes(
    question: CausalQuestion, ends_at: float, limit: int | None
) -> CausalAnswer[Cause]:
    whole = actual_causes(question, partial_deadline(ends_at, 0.85))
    fixed = sides(question)[0].fixed
    citable = [name for name in question.situation.world if name not in fixed]
    wholes = (
        ((*cause.actual, *extra), cause)
        for size in range(1, len(citable) + 1)
        for cause in whole.answers
        if len(cause.actual) <= size
        for extra in combinations(
            [name for name in citable if name not in cause.actual], size - len(cause.actual)
        )
    )
    proved_to = len(citable) if whole.exact else whole.proved_to
    return _derived(replace(whole, proved_to=proved_to), wholes, ends_at, limit)


def _derived(
    whole: CausalAnswer[Cause],
    sets: Iterable[tuple[tuple[str, ...], Cause]],
    ends_at: float,
    limit: int | None,
) -> CausalAnswer[Cause]:
    """Causes made from actual ones, by ascending size. Each keeps its actual cause's witness."""

    def distinct() -> Iterator[Cause]:
        seen = set()
        for names, cause in sets:
            check_time(ends_at)
            if frozenset(names) not in seen:
                seen.add(frozenset(names))
                yield Cause(whole.question.situation.actual(names), cause.witness)

    causes, out_of_time = _collect(distinct(), limit)
    is_cut = out_of_time or len(causes) == limit
    reached = len(causes[-1].actual) - 1 if causes else 0
    return replace(
        whole,
        status="undecided" if is_cut and not causes else whole.status,
        answers=_ordered(causes),
        exact=whole.exact and not is_cut,
        proved_to=min(whole.proved_to, reached) if is_cut else whole.proved_to,
        out_of_time=whole.out_of_time or out_of_time,
    )


def _collect(items: Iterable[Any], limit: int | None) -> tuple[list[Any], bool]:
    """The first items, and whether the time ran out before the last."""
    found: list[Any] = []
    try:
        found.extend(islice(items, limit))
    except OutOfTimeError:
        return found, True
    return found, False


def _answer(
    question: CausalQuestion, search: MinimalSetSearch, items: list[_Item], out_of_time: bool
) -> CausalAnswer[_Item]:
    empty: CausalStatus = "no_cause" if question.foil is None else "foil_infeasible"
    return CausalAnswer(
        question=question,
        status="ok" if items else empty if search.complete else "undecided",
        answers=_ordered(items),
        exact=search.complete and not out_of_time,
        proved_to=len(search.candidates) if search.complete else search.proved_to,
        out_of_time=out_of_time or not (search.complete or search.in_order),
    )


def _ordered(items: list[_Item]) -> tuple[_Item, ...]:
    """Smallest first, then in the model's order of variables, then by new values."""
    if not items:
        return ()
    places: dict[str, int] = items[0].witness.situation.model.places

    def key(item: _Item) -> list[Any]:
        order: list[Any] = [len(item.actual), *map(places.__getitem__, item.actual)]
        if isinstance(item, CausalContrast):
            order += [(isinstance(value, str), value) for value in item.instead.values()]
        return order

    return tuple(sorted(items, key=key))
