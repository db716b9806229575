"""Bi-factual causes: why the fact here, but the surrogate there, in one model or across two.

Each actual cause here is paired with each there. A pair cites its shared variables whose values
differ, and those that only one model has. The largest results are kept (Miller, Definitions 2, 3).
"""

from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any, Self

from ratherthan import language
from ratherthan.causal import phrases
from ratherthan.causal.budget import check_time, partial_deadline
from ratherthan.causal.questions.answer import CausalAnswer, attributes_dict, status_of
from ratherthan.causal.questions.causes import Cause, causes_of
from ratherthan.causal.questions.question import CausalQuestion, CausalSide, false_premise, sides
from ratherthan.causal.solvers.equations import differs, real_ancestors_among
from ratherthan.causal.solvers.witnesses import Flip
from ratherthan.causal.structure import World
from ratherthan.causal.trimming import Cited, drop_nested, without_known
from ratherthan.search.deadline import OutOfTimeError


@dataclass(frozen=True, slots=True)
class Difference:
    """Parts of a cause in each situation. A side that cites no cause has no witness."""

    actual: World
    other: World
    witness: Flip | None
    other_witness: Flip | None

    @property
    def names(self) -> tuple[str, ...]:
        return tuple({**self.actual, **self.other})

    @property
    def key(self) -> Hashable:
        return self.names

    def without(self, known: Collection[str]) -> Self:
        return replace(
            self, actual=without_known(self.actual, known), other=without_known(self.other, known)
        )

    def sentence(self, question: CausalQuestion) -> str:
        return str(self)

    def to_dict(self) -> dict[str, Any]:
        return attributes_dict(self, "actual", "other", "witness", "other_witness")

    def columns(self) -> dict[str, World]:
        return {"actual": self.actual, "other": self.other}

    def __str__(self) -> str:
        parts = []
        if self.witness:
            labels = self.witness.labels
            for name, value in self.actual.items():
                parts.append(f"{phrases.event(name, labels, value)} here")
                if name in self.other:
                    other = phrases.variable_value_text(name, labels, self.other[name])
                    parts[-1] += f" but {other} there"
        if self.other_witness:
            parts += [
                f"{phrases.event(name, self.other_witness.labels, value)} there"
                for name, value in self.other.items()
                if name not in self.actual
            ]
        return f"Because {phrases.some(parts)}."


@dataclass(frozen=True, kw_only=True, repr=False)
class BifactualAnswer(CausalAnswer[Difference]):
    """The differences, and each model's relevant equations that the other does not share."""

    equations: tuple[str, ...] = ()
    other_equations: tuple[str, ...] = ()

    def notes(self) -> list[str]:
        mine, theirs = self.equations, self.other_equations
        both = [name for name in mine if name in theirs]
        only_mine = [name for name in mine if name not in theirs]
        only_theirs = [name for name in theirs if name not in mine]
        groups = {
            "The two models work out {} differently.": both,
            "The other model does not share this one's equation for {}.": only_mine,
            "This model does not share the other's equation for {}.": only_theirs,
        }
        return [text.format(self.variables_text(names)) for text, names in groups.items() if names]

    def to_dict(self) -> dict[str, Any]:
        return super().to_dict() | attributes_dict(self, "equations", "other_equations")


def bifactual_causes(question: CausalQuestion, ends_at: float) -> BifactualAnswer:
    """Find what differs between the causes of the fact and those of the surrogate."""
    if premise := false_premise(question):
        return BifactualAnswer(question=question, status=premise.status)
    here, there = sides(question)
    mine, theirs = here.situation.world, there.situation.world
    differing = {name for name in mine.keys() & theirs if mine[name] != theirs[name]}
    unshared = mine.keys() ^ theirs
    equations: list[tuple[str, ...]] = [(), ()]
    found: dict[Cited, tuple[Flip | None, Flip | None]] = {}
    exact = False
    try:
        causes = [
            causes_of(question, side, partial_deadline(ends_at, share), None, None)
            for side, share in ((here, 0.4), (there, 0.7))
        ]
        parts = [_citable_parts(each.answers, differing | unshared) for each in causes]
        found.update(_paired(parts[0], parts[1], unshared, partial_deadline(ends_at, 0.5)))
        for index, (side, other) in enumerate(((here, there), (there, here))):
            equations[index] = _changed_equations(side, other, partial_deadline(ends_at, 0.7))
        exact = all(each.exact for each in causes)
    except OutOfTimeError:
        pass
    maximal, is_complete = drop_nested(
        sorted(found, key=len, reverse=True), frozenset.__le__, ends_at
    )
    indices = {name: index for index, name in enumerate({**mine, **theirs})}
    answers = tuple(
        Difference(
            here.situation.actual(cited & mine.keys()),
            there.situation.actual(cited & theirs.keys()),
            *found[cited],
        )
        for cited in sorted(
            maximal, key=lambda names: (len(names), sorted(map(indices.__getitem__, names)))
        )
    )
    exact &= is_complete
    return BifactualAnswer(
        question=question,
        status=status_of(bool(answers) or any(equations), exact, "no_difference"),
        answers=answers,
        exact=exact,
        out_of_time=not exact,
        equations=equations[0],
        other_equations=equations[1],
    )


def _citable_parts(causes: Iterable[Cause], citable: set[str]) -> dict[Cited, Flip | None]:
    """Return the citable part of each cause, with its witness. The empty cause counts too."""
    parts: dict[Cited, Flip | None] = {frozenset(): None}
    for cause in causes:
        parts.setdefault(frozenset(cause.actual.keys() & citable), cause.witness)
    return parts


def _paired(
    mine: dict[Cited, Flip | None],
    theirs: dict[Cited, Flip | None],
    unshared: Collection[str],
    ends_at: float,
) -> Iterator[tuple[Cited, tuple[Flip | None, Flip | None]]]:
    """Yield what each pair of parts cites, with the two witnesses."""
    parts_with = defaultdict(list)
    for part in theirs:
        for name in part:
            parts_with[name].append(part)
    # The empty part, and one with a variable that only its model has, pair with any other.
    always_paired = [part for part in theirs if not part or any(name in unshared for name in part)]
    for part, witness in mine.items():
        overlapping = [other for name in sorted(part) for other in parts_with[name]]
        for other in dict.fromkeys(overlapping + always_paired):
            check_time(ends_at)
            if cited := (part & other) | {name for name in part | other if name in unshared}:
                yield cited, (witness, theirs[other])


def _changed_equations(side: CausalSide, other_side: CausalSide, ends_at: float) -> tuple[str, ...]:
    """Return the equations behind a side's statement that the other model does not share."""
    model, other = side.situation.model, other_side.situation.model
    if model is other:
        return ()
    names = language.names(side.statement)
    changed = [name for name in model.upstream(names) if differs(name, model, other, ends_at)]
    return tuple(real_ancestors_among(model, names, changed, ends_at))
