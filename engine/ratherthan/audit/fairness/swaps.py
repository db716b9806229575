"""Does the column itself decide? Every row is given to the model as if of each other group."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ratherthan.arrays import Array, Ints
from ratherthan.audit.choosing import kinds_of
from ratherthan.audit.decisions import BATCH_ROWS
from ratherthan.audit.fairness.rates import Rates
from ratherthan.audit.fairness.subject import Subject
from ratherthan.audit.groups import EMPTY, is_quantity
from ratherthan.audit.shares import critical_value
from ratherthan.errors import QuestionError
from ratherthan.rules.book import Follower
from ratherthan.tables.columns import plain
from ratherthan.wording import quoted_value_text

# The model's labels for the rows at some places, had they the column's value of the row at another.
Relabel = Callable[[Ints, int], Array]
# Another pair of groups is told too, if the column's effect there is this many times as strong.
STRONGER = 1.5


class Swap(NamedTuple):
    """Of a group's `rows`, how many gain and lose the favourable label with another's `value`."""

    start: str
    end: str
    value: Any
    rows: int
    helped: int
    hurt: int
    is_judged: bool

    def to_dict(self) -> dict[str, Any]:
        return {
            "from": self.start,
            "to": self.end,
            "helped": self.helped,
            "hurt": self.hurt,
            "rows": self.rows,
            "value": self.value,
            "too_small": not self.is_judged,
        }


class SwapTable:
    """The `Swap` for each two groups, by their names. Without `relabel`, no label changes.

    A crossed column keeps its value, so only groups that share it are swapped.
    """

    def __init__(self, rates: Rates, relabel: Relabel | None) -> None:
        self.subject = subject = rates.subject
        self.pair = rates.pair
        self.by_groups: dict[tuple[str, str], Swap] = {}
        self.typical: dict[str, int] = {}  # the row whose value stands for each group
        self._changed: dict[str, tuple[Ints, Array]] = {}
        for code, own in enumerate(subject.own.categories):
            if own != EMPTY:
                self._swap_to(code, own, relabel)

    def __iter__(self) -> Iterator[Swap]:
        order = {name: place for place, name in enumerate(self.subject.names)}
        return iter(sorted(self.by_groups.values(), key=lambda swap: order[swap.start]))

    def changes(self, start: str, end: str) -> tuple[Ints, Array]:
        """Return the places of the rows that one swap helps or hurts, and their labels after it."""
        if (start, end) not in self.by_groups:
            raise QuestionError(f"There is no swap from {start!r} to {end!r}.")
        places, labels = self._changed[end]
        own = self.subject.codes[places] == self.subject.names.index(start)
        return places[own], labels[own]

    def witnesses(self, start: str, end: str) -> pd.DataFrame:
        """List the rows that one swap helps or hurts.

        Each has its `effect`, the column's `actual` value and the one `instead`, the model's label
        as `fact`, and the `outcome` that it gives then.
        """
        subject, (places, labels) = self.subject, self.changes(start, end)
        cells = {
            "effect": np.where(subject.is_favoured[places], "hurt", "helped"),
            "actual": subject.cells.array.take(places),
            "instead": [self.by_groups[start, end].value] * len(places),
            "fact": subject.decisions.labels[places],
            "outcome": labels,
        }
        return pd.DataFrame(cells, index=subject.decisions.index[places])

    def changed(self, *, judged_only: bool) -> int:
        """Count the rows whose outcome some swap changes."""
        marked = np.zeros(len(self.subject.decisions), dtype=bool)
        for swap in self:
            if swap.is_judged or not judged_only:
                marked[self.changes(swap.start, swap.end)[0]] = True
        return int(marked.sum())

    def pairs_to_tell(self) -> list[tuple[str, str]]:
        """List the review's pair if its swaps change anything, and any much stronger one."""
        moved = {
            (swap.start, swap.end): count
            for swap in self
            if swap.is_judged and (count := np.sum(self._votes(swap.start, swap.end)))
        }
        if not moved:
            return []
        strongest = max(moved, key=lambda pair: (abs(self._lean(*pair)), moved[pair]))
        own = next((pair for pair in moved if {*pair} == {*(self.pair or ())}), None)
        if own is None:
            return [strongest]
        is_stronger = abs(self._lean(*strongest)) > STRONGER * abs(self._lean(*own))
        return [own, strongest] if is_stronger else [own]

    def oriented(self, start: str, end: str) -> tuple[str, str]:
        """Put first the one of two groups that their swaps count against on balance."""
        return (end, start) if self._lean(start, end) < 0 else (start, end)

    def about(self, start: str, end: str, how: str) -> str:
        """Say which of two groups the swaps between them count against, and tell both."""
        label, (start, end) = (
            self.subject.decisions.label(self.subject.column),
            self.oriented(start, end),
        )
        votes = self._votes(start, end)
        better, worse = np.sum(votes, axis=0)
        verdict = f"counts against “{start}” beside “{end}”"
        if worse and better - worse <= critical_value() * np.sqrt(better + worse):  # a sign test
            verdict = f"clearly favours neither “{start}” nor “{end}”"
        elif any(against - for_ > np.sqrt(against + for_) for for_, against in votes):
            verdict += " on balance, but cuts both ways"
        told = f"{how}, {label} {verdict}.", self._told(start, end), self._told(end, start)
        return " ".join(filter(None, told))

    def _lean(self, start: str, end: str) -> float:
        """Return the net share of two groups' rows that do better as the second than the first."""
        better, worse = np.sum(self._votes(start, end), axis=0)
        return float(better - worse) / (self.subject.sizes[start] + self.subject.sizes[end])

    def _told(self, start: str, end: str) -> str:
        """Say what one swap does, if there is one."""
        if (swap := self.by_groups.get((start, end))) is None:
            return ""
        subject = self.subject
        value = quoted_value_text(swap.value, subject.model.rules.labels.get(subject.column, ""))
        helped, hurt = (f"{count:,}" if count else "none" for count in (swap.helped, swap.hurt))
        return (
            f"Had {subject.decisions.label(subject.column)} been {value}, {helped} of the "
            f"{swap.rows:,} in “{start}” would gain {subject.wanted} and {hurt} would lose it."
        )

    def _votes(self, start: str, end: str) -> list[tuple[int, int]]:
        """Count, in each of two groups, the rows that do better as the second, and worse."""
        there, back = (self.by_groups.get(pair) for pair in ((start, end), (end, start)))
        return [
            (there.helped, there.hurt) if there else (0, 0),
            (back.hurt, back.helped) if back else (0, 0),
        ]

    def _swap_to(self, code: int, own: str, relabel: Relabel | None) -> None:
        subject, is_member = self.subject, self.subject.own.codes == code
        typical = _typical(subject.cells, np.flatnonzero(is_member))
        places, labels = np.empty(0, dtype=np.int64), np.empty(0, dtype=object)
        if relabel and not is_member.all():
            places = np.flatnonzero(~is_member)
            labels = relabel(places, typical)
            differs = (labels == subject.favourable.label) != subject.is_favoured[places]
            places, labels = places[differs], labels[differs]
        was_favoured, judged = subject.is_favoured[places], subject.judged
        helped, hurt = subject.counts(places[~was_favoured]), subject.counts(places[was_favoured])
        value = plain(subject.cells.iloc[typical])
        for ending in subject.endings:
            end = own + ending
            self._changed[end], self.typical[end] = (places, labels), typical
            for start in (other + ending for other in subject.own.categories if other != own):
                if start in subject.sizes and end in subject.sizes:
                    counts = subject.sizes[start], helped[start], hurt[start]
                    is_judged = start in judged and end in judged
                    self.by_groups[start, end] = Swap(start, end, value, *counts, is_judged)


class Swaps(SwapTable):
    """The swaps in which nothing changes but the column, and any that a link recomputes from it."""

    title = "Does the column itself decide, and against whom?"

    def __init__(self, rates: Rates) -> None:
        subject, model = rates.subject, rates.subject.model
        relabel = None
        if moved_by(subject, model.rulebook.links):
            relabel = following(subject, list(model.equations))
        elif subject.column in model.columns and subject.column not in model.unread:
            relabel = _alone(subject)
        self.is_read = relabel is not None
        super().__init__(rates, relabel)

    def sentences(self) -> list[str]:
        """Say against whom the column counts: in the review's pair, and where it does so most."""
        label = self.subject.decisions.label(self.subject.column)
        if not self.is_read:
            return [f"The model does not read {label}, so changing it alone alters no decision."]
        told = [self.about(*pair, "By itself") for pair in self.pairs_to_tell()]
        if not any(swap.is_judged for swap in self):
            told = [f"The model reads {label}, but no two groups are large enough to judge."]
        elif not told:
            told = [f"The model reads {label}, but no swap between large groups alters a decision."]
        if more := self.changed(judged_only=False) - self.changed(judged_only=True):
            decisions = "decision changes" if more == 1 else "decisions change"
            told.append(f"{more:,} other {decisions} only to or from a group too small to judge.")
        return told

    def limits(self) -> str:
        """Say what the figures do not show."""
        told = "A swap keeps every other column as it is, so misses all that acts through them."
        if self.is_read:
            told += " It may make a row that no real person resembles."
        if self.is_read and is_quantity(self.subject.cells):
            told += " A band is entered at its median."
        return told


def moved_by(subject: Subject, followers: Iterable[Follower]) -> list[str]:
    """Name those of some links or effects that a change of the column sets off."""
    index = subject.model.rulebook.reader.index.get(subject.column)
    return [each.name for each in followers if index in each.sources]


def following(subject: Subject, held: Collection[str]) -> Relabel:
    """Let links and effects follow the column, but for those that are held."""
    decisions, whole = subject.decisions, subject.decisions.whole()
    held = [name for name in held if name != subject.column]

    def relabel(places: Ints, typical: int) -> Array:
        change = {subject.column: plain(subject.cells.iloc[typical])}
        # In parts, as an equation of categories takes memory for each of them.
        parts = np.array_split(places, 1 + len(places) // BATCH_ROWS)
        changed = (subject.model.intervened(whole.iloc[part], change, held) for part in parts)
        return np.concatenate([decisions.ask(rows) for rows in changed])

    return relabel


def _alone(subject: Subject) -> Relabel:
    """Ask about each kind of row once: rows that differ only in the column are one kind."""
    inputs, key = subject.decisions.inputs, subject.model.columns[subject.column].key
    kinds = kinds_of(inputs.drop(columns=[key]), np.arange(len(inputs)))

    def relabel(places: Ints, typical: int) -> Array:
        _, firsts, copies = np.unique(kinds[places], return_index=True, return_inverse=True)
        rows = inputs.iloc[places[firsts]].copy(deep=False)
        rows[key] = inputs[key].iloc[np.full(len(rows), typical)].set_axis(rows.index)
        labels: Array = subject.decisions.ask(rows)[copies]
        return labels

    return relabel


def _typical(cells: pd.Series[Any], members: Ints) -> int:
    """Return the place of a row with a group's median value, or else its commonest."""
    own = cells.iloc[members]
    if is_quantity(own):
        return int(members[own.array.argsort()[(len(own) - 1) // 2]])
    codes = pd.factorize(own)[0]
    return int(members[np.argmax(codes == np.bincount(codes).argmax())])
