"""Tell two rows' differences at the source from those that follow, under a causal graph."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ratherthan.loaded_model import LoadedModel
from ratherthan.rules.book import Effect
from ratherthan.rules.row import RowRules
from ratherthan.tables.columns import KEEP
from ratherthan.tables.table import Row
from ratherthan.wording import column_text, listed


@dataclass(frozen=True, slots=True)
class Origin:
    """Where one difference arises. `causes` are those of its direct causes that differ too.

    With the other row's causes, this row's value would be `expected`. The difference `follows` if
    that leaves at most half of it; for unordered categories, none of it.
    """

    follows: bool
    causes: tuple[str, ...]
    expected: Any


def origins_of(model: LoadedModel, rows: Sequence[Row]) -> dict[str, Origin]:
    """Give each differing column its origin. A linked one follows if what it reads differs."""
    book = model.rulebook
    if not book.effects:
        return {}
    this, other = (RowRules(book, row) for row in rows)
    pairs = zip(model.columns, *(row.values for row in rows), strict=True)
    origins = {name: Origin(False, (), own) for name, own, theirs in pairs if own != theirs}
    for follower in book.followers:
        name, is_effect = follower.name, isinstance(follower, Effect)
        reads = follower.equation.causes if isinstance(follower, Effect) else follower.reads
        causes = tuple(cause for cause in reads if cause in origins)
        if causes and name in origins and not is_effect:
            origins[name] = Origin(True, causes, book.reader.own(rows[1], name))
        elif causes and name in origins and isinstance(follower, Effect):
            origins[name] = _origin(follower, causes, this, other)
    return origins


def _origin(effect: Effect, causes: tuple[str, ...], this: RowRules, other: RowRules) -> Origin:
    name, equation, axis = effect.name, effect.equation, effect.equation.axis
    expected = equation.value(this.own, other.own, this.starts[name])
    start, at, goal = axis.places(np.array([this.own[name], expected, other.own[name]])).tolist()
    if at == start:
        return Origin(False, causes, this.row.values[effect.column])
    numbers = axis.scale.numbers(np.array([start, at, max(goal, 0)]))
    left, whole = abs(numbers[2] - numbers[1]), abs(numbers[2] - numbers[0])
    follows = goal != KEEP and left <= (0 if equation.kind == "category" else whole / 2)
    return Origin(bool(follows), causes, axis.column.value(at))


def origins_sentence(origins: Mapping[str, Origin], labels: Mapping[str, str]) -> str:
    """Say which differences follow from others; empty without a graph."""

    def named(names: Sequence[str]) -> str:
        return listed([column_text(name, labels[name]) for name in names])

    following = {name: origin for name, origin in origins.items() if origin.follows}
    if not following:
        return "Given the graph, no difference mostly follows from another." if origins else ""
    clauses = (f"{named([name])} from {named(each.causes)}" for name, each in following.items())
    causes = {cause for origin in following.values() for cause in origin.causes}
    sources = [name for name in origins if name in causes and name not in following]
    return (
        f"Given the graph, the rows differ at the source in {named(sources)}. "
        f"Other differences mostly follow: {'; '.join(clauses)}."
    )
