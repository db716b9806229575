"""What makes advice sturdy, written as further rules; and the order in which it is given up."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Literal

import numpy as np

from ratherthan.language import Apply, Lookup, Name, to_text
from ratherthan.language import Literal as Constant
from ratherthan.loaded_model import LoadedModel
from ratherthan.questions.advice.orders import orders_with
from ratherthan.questions.advice.trends import Trend, with_clear_effect
from ratherthan.questions.question import Question
from ratherthan.search.interface import Box
from ratherthan.suggestions.names import why_growing, why_not_actionable
from ratherthan.tables.columns import Ordered, expand

Safeguard = Literal[
    "full room", "few steps", "age", "room", "clear effects", "past", "traits", "trends", "orders"
]

GivenUp = tuple[Safeguard, ...]

MOST_STEPS = 4
# Beyond this, a plan's room is not worth its length.
MOST_STEPS_FOR_ROOM = 8

_LESSER: GivenUp = ("age", "room", "clear effects")
_PERSONAL: GivenUp = (*_LESSER, "past", "traits")
# What each try gives up. A plan that holds comes first, even if it is long or changes the past.
CONCESSIONS: tuple[GivenUp, ...] = (
    (),
    ("few steps",),
    ("age",),
    ("full room",),
    ("full room", "few steps"),
    ("past",),
    ("age", "past"),
    ("full room", "past"),
    ("room",),
    ("age", "room"),
    ("age", "room", "past"),
    _LESSER,
    (*_LESSER, "few steps"),
    (*_LESSER, "past"),
    ("age", "past", "traits"),
    _PERSONAL,
    (*_PERSONAL, "few steps"),
    (*_PERSONAL, "trends"),
    (*_PERSONAL, "trends", "few steps"),
    (*_PERSONAL, "trends", "orders"),
    (*_PERSONAL, "trends", "orders", "few steps"),
)


def concessions(*, has_room: bool, has_trends: bool, traits: dict[str, Safeguard]) -> list[GivenUp]:
    """List what each try gives up, leaving out the safeguards that do not apply."""
    absent = {"age", "past", "traits"} - {*traits.values()}
    if not has_room:
        absent |= {"full room", "room"}
    tries = (given_up for given_up in CONCESSIONS if has_trends or "trends" in given_up)
    return list(dict.fromkeys(tuple(each for each in lost if each not in absent) for lost in tries))


def personal_traits(model: LoadedModel) -> dict[str, Safeguard]:
    """Give the safeguard of each column that looks protected or past, unless a rule is on it."""
    rules, book = model.rules, model.rulebook
    known = {*rules.protected, *rules.not_actionable, *rules.costs}
    known |= {rule.subject for rule in rules.limiting}
    known |= {model.table.columns[index].name for index in book.sources}
    traits: dict[str, Safeguard] = {}
    for name in model.likely_protected:
        if name not in known:
            grows = why_growing(model.columns[name], (name, book.labels[name]), is_ordered=False)
            traits[name] = "age" if grows else "traits"
    for name, label in book.labels.items():
        if name not in known and why_not_actionable((name, label)):
            traits.setdefault(name, "past")
    return traits


class Safeguards:
    """The rules that keep one row's plans to the table's trends and orders, less those given up.

    A rule that ties columns together slows the search, so it is added only once a plan breaks it.
    `orders` has the names of each lesser and greater column so far. Later tries share it.
    """

    def __init__(
        self,
        question: Question,
        trends: dict[int, Trend],
        traits: dict[str, Safeguard],
        given_up: Sequence[Safeguard],
        orders: list[tuple[str, str]],
    ) -> None:
        self._question, self._given_up = question, given_up
        self._table = question.model.table
        self._trends = {} if "trends" in given_up else trends
        self._clear = trends.keys() if "clear effects" in given_up else with_clear_effect(trends)
        self.traits = [name for name, safeguard in traits.items() if safeguard not in given_up]
        # Until the trends go too, a person may wait, but not grow younger.
        is_waiting = "age" in given_up and "trends" not in given_up
        self._ages = [
            name for name, safeguard in traits.items() if is_waiting and safeguard == "age"
        ]
        self._forbidden: list[str] = []
        self.orders = [] if "orders" in given_up else orders

    @property
    def most_steps(self) -> float:
        """The most columns that a plan may change."""
        if "few steps" not in self._given_up:
            return MOST_STEPS
        return math.inf if "clear effects" in self._given_up else MOST_STEPS_FOR_ROOM

    def applied_to(self, model: LoadedModel) -> LoadedModel:
        """Return the model under its own rules and these."""
        moves: dict[int, list[str]] = {-1: [], 0: [], 1: []}
        for index in self._trends.keys() - model.rulebook.held.keys():
            if (direction := self._direction(index)) is not None:
                moves[direction].append(self._table.columns[index].name)
        rules = model.rules
        disorders = (to_text(Apply(">", tuple(map(Name, pair)))) for pair in self.orders)
        return model.under(
            replace(
                rules,
                fixed=[*rules.fixed, *self.traits, *sorted(moves[0])],
                only_up=[*rules.only_up, *self._ages, *sorted(moves[1])],
                only_down=[*rules.only_down, *sorted(moves[-1])],
                forbid=[*rules.forbid, *self._forbidden, *disorders],
            )
        )

    def add_broken_by(self, plan: Box) -> bool:
        """Add the rules that a plan breaks within its ranges, and say whether there were any."""
        rules = [rule for rule in self._unrewarded(plan) if rule not in self._forbidden]
        orders = [pair for pair in dict.fromkeys(self._disordered(plan)) if pair not in self.orders]
        self._forbidden += rules
        self.orders += orders
        return bool(rules or orders)

    def _direction(self, index: int) -> int | None:
        """Return the way that a column may move, or 0 for none; None for some of its categories."""
        column, trend, row = self._table.columns[index], self._trends[index], self._question.row
        if index not in self._clear:
            return 0
        if isinstance(column, Ordered):
            return trend.rewarded_direction(column.offset(row.values[index]))
        return None if len(trend.rewarded_categories(row.positions[index])) else 0

    def _unrewarded(self, plan: Box) -> Iterator[str]:
        """Yield a rule for each column that a plan may move to a category that does no better."""
        for index, runs in zip(plan.change.columns, plan.runs, strict=True):
            column = self._table.columns[index]
            if index in self._trends and not isinstance(column, Ordered):
                good = self._trends[index].rewarded_categories(self._question.row.positions[index])
                values = [column.value(at) for at in good.tolist()]
                can_be_written = all(isinstance(value, str | int | float) for value in values)
                if can_be_written and not np.isin(expand(runs), good).all():
                    among = Apply("in", (Name(column.name), *map(Constant, values)))
                    changed = Lookup("changed", column.name)
                    yield to_text(Apply("and", (changed, Apply("not", (among,)))))

    def _disordered(self, plan: Box) -> Iterator[tuple[str, str]]:
        """Yield each order that the row obeys, and that a plan's ranges can break."""
        if "orders" in self._given_up:
            return
        book, columns = self._question.model.rulebook, self._table.columns
        values = zip(columns, self._question.row.values, strict=True)
        own = [np.nan if column.is_blank(value) else value for column, value in values]
        lowest, highest = list(own), list(own)
        for index, runs in zip(plan.change.columns, plan.runs, strict=True):
            lowest[index], highest[index] = map(columns[index].value, (runs.item(0), runs.item(-1)))
        for index in plan.change.columns:
            for lesser, greater in orders_with(self._table, index):
                names = columns[lesser].name, columns[greater].name
                is_linked = not book.rules.links.keys().isdisjoint(names)
                is_broken = highest[lesser] > lowest[greater] and not own[lesser] > own[greater]
                if is_broken and not is_linked:
                    yield names
