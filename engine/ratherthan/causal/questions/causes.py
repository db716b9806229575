"""Actual, partial, sufficient, presupposed and counterfactual causes.

All come from the minimal sets of changes that undo the fact, or that give the foil in its place.
docs/causal-models.md has the definitions.
"""

from collections.abc import Collection, Hashable, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from itertools import combinations, islice
from typing import Any, Self, TypeVar

from ratherthan.causal import phrases
from ratherthan.causal.budget import check_time, partial_deadline
from ratherthan.causal.questions.answer import (
    CausalAnswer,
    attributes_dict,
    status_of,
    witness_sentence,
)
from ratherthan.causal.questions.question import (
    CausalQuestion,
    CausalSide,
    CausalStatus,
    false_premise,
    sides,
)
from ratherthan.causal.solvers.minimal_sets import MinimalSetSearch
from ratherthan.causal.solvers.witnesses import Flip
from ratherthan.causal.structure import World
from ratherthan.causal.trimming import without_known
from ratherthan.search.deadline import OutOfTimeError

# The variables that may change; None for all.
Among = Collection[str] | None


@dataclass(frozen=True, slots=True)
class Cause:
    """Variables at their `actual` values, with the witness of the actual cause behind them."""

    actual: World
    witness: Flip

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(self.actual)

    @property
    def key(self) -> Hashable:
        return self.names

    def without(self, known: Collection[str]) -> Self:
        return replace(self, actual=without_known(self.actual, known))

    def sentence(self, question: CausalQuestion) -> str:
        return f"{self} {witness_sentence(self.witness, question)}"

    def to_dict(self) -> dict[str, Any]:
        return attributes_dict(self, "actual", "witness")

    def columns(self) -> dict[str, World]:
        return {"actual": self.actual, "instead": self.witness.instead}

    def __str__(self) -> str:
        return f"Because {phrases.events(self.actual, self.witness.labels)}."


@dataclass(frozen=True, slots=True)
class CausalContrast:
    """A change that gives the foil. Its `causal` variables belong to actual causes of the fact.

    In an explanation, `actual` and `instead` are only the part not yet known; `witness` is whole.
    """

    actual: World
    instead: World
    causal: tuple[str, ...]
    witness: Flip

    @property
    def held(self) -> World:
        return self.witness.held

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(self.actual)

    @property
    def key(self) -> Hashable:
        return tuple(self.instead.items())

    def without(self, known: Collection[str]) -> Self:
        """Keep only the causal variables that are not known."""
        names = tuple(name for name in self.causal if name not in known)
        actual = {name: self.actual[name] for name in names}
        instead = {name: self.instead[name] for name in names}
        return replace(self, actual=actual, instead=instead, causal=names)

    def sentence(self, question: CausalQuestion) -> str:
        return f"{self} {witness_sentence(self.witness, question)}"

    def to_dict(self) -> dict[str, Any]:
        return attributes_dict(self, "actual", "instead", "held", "causal", "witness")

    def columns(self) -> dict[str, World]:
        return {"actual": self.actual, "instead": self.instead}

    def __str__(self) -> str:
        return f"Because {phrases.contrast(self.actual, self.instead, self.witness.labels)}."


_Item = TypeVar("_Item", Cause, CausalContrast)


def actual_causes(
    question: CausalQuestion, ends_at: float, among: Among = None, limit: int | None = None
) -> CausalAnswer[Cause]:
    """Find the actual causes of the fact; with a foil, the presupposed ones."""
    if premise := false_premise(question):
        return CausalAnswer(question=question, status=premise.status)
    return causes_of(question, sides(question)[0], ends_at, among, limit)


def causes_of(
    question: CausalQuestion, side: CausalSide, ends_at: float, among: Among, limit: int | None
) -> CausalAnswer[Cause]:
    """Find the minimal sets that reach one side's target, each with a witness."""
    search = MinimalSetSearch(side.situation, side.target, side.fixed, ends_at, among)
    with closing(search.sets()) as sets:
        flips, out_of_time = _collect(map(search.witness, sets), limit)
    return _answer(question, search, [Cause(flip.actual, flip) for flip in flips], out_of_time)


def counterfactual_causes(
    question: CausalQuestion, ends_at: float, among: Among = None, limit: int | None = None
) -> CausalAnswer[CausalContrast]:
    """Find every minimal change that gives the foil, and mark its causal variables."""
    if premise := false_premise(question):
        return CausalAnswer(question=question, status=premise.status)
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


def partial_causes(
    question: CausalQuestion, ends_at: float, limit: int | None
) -> CausalAnswer[Cause]:
    """Find the non-empty subsets of the actual causes."""
    actual = actual_causes(question, partial_deadline(ends_at, 0.85))
    largest = max((len(cause.actual) for cause in actual.answers), default=0)
    subsets = (
        (names, cause)
        for size in range(1, largest + 1)
        for cause in actual.answers
        for names in combinations(cause.actual, size)
    )
    # A cause that was not found may have subsets of any size.
    proved_to = largest if actual.exact else 0
    return _derived(replace(actual, proved_to=proved_to), subsets, ends_at, limit)


def sufficient_causes(
    question: CausalQuestion, ends_at: float, limit: int | None
) -> CausalAnswer[Cause]:
    """Find the actual causes and their supersets."""
    actual = actual_causes(question, partial_deadline(ends_at, 0.85))
    fixed = sides(question)[0].fixed
    citable = [name for name in question.situation.world if name not in fixed]
    supersets = (
        ((*cause.actual, *extra), cause)
        for size in range(1, len(citable) + 1)
        for cause in actual.answers
        if len(cause.actual) <= size
        for extra in combinations(
            [name for name in citable if name not in cause.actual], size - len(cause.actual)
        )
    )
    proved_to = len(citable) if actual.exact else actual.proved_to
    return _derived(replace(actual, proved_to=proved_to), supersets, ends_at, limit)


def _derived(
    actual: CausalAnswer[Cause],
    sets: Iterable[tuple[tuple[str, ...], Cause]],
    ends_at: float,
    limit: int | None,
) -> CausalAnswer[Cause]:
    """Answer with `sets` made from the actual causes. Each keeps its actual cause's witness."""

    def distinct() -> Iterator[Cause]:
        seen = set()
        for names, cause in sets:
            check_time(ends_at)
            if frozenset(names) not in seen:
                seen.add(frozenset(names))
                yield Cause(actual.question.situation.actual(names), cause.witness)

    causes, out_of_time = _collect(distinct(), limit)
    is_cut = out_of_time or len(causes) == limit
    reached = len(causes[-1].actual) - 1 if causes else 0
    return replace(
        actual,
        status="undecided" if is_cut and not causes else actual.status,
        answers=_ordered(causes),
        exact=actual.exact and not is_cut,
        proved_to=min(actual.proved_to, reached) if is_cut else actual.proved_to,
        out_of_time=actual.out_of_time or out_of_time,
    )


def _collect(items: Iterable[Any], limit: int | None) -> tuple[list[Any], bool]:
    """Return the first items, and whether the time ran out before the last."""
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
        status=status_of(bool(items), search.complete, empty),
        answers=_ordered(items),
        exact=search.complete and not out_of_time,
        proved_to=len(search.candidates) if search.complete else search.proved_to,
        out_of_time=out_of_time or not (search.complete or search.in_order),
    )


def _ordered(items: list[_Item]) -> tuple[_Item, ...]:
    """Sort by size, then in the model's order of variables, then by new values."""
    if not items:
        return ()
    indices: dict[str, int] = items[0].witness.situation.model.places

    def key(item: _Item) -> list[Any]:
        order: list[Any] = [len(item.actual), *map(indices.__getitem__, item.actual)]
        if isinstance(item, CausalContrast):
            order += [(isinstance(value, str), value) for value in item.instead.values()]
        return order

    return tuple(sorted(items, key=key))
