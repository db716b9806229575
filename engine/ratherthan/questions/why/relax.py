"""When the rules leave no counterfactual, find which of them stand in the way."""

import time
from contextlib import closing, suppress
from dataclasses import replace

from ratherthan.errors import RatherThanError
from ratherthan.loaded_model import LoadedModel
from ratherthan.questions.question import (
    Question,
)
from ratherthan.questions.why.answer import Answer
from ratherthan.rules import Rule
from ratherthan.search.deadline import Deadline, OutOfTimeError
from ratherthan.search.guess import guess
from ratherthan.search.interface import SIZES_BEFORE_ALL

# Of the time that is left: for all of this, and for any one try.
SHARE, SHARE_A_TRY = 0.6, 0.15


def with_relaxations(question: Question, answer: Answer, ends_at: float) -> Answer:
    """Name each rule without which a way exists; or, if none does, a few that together do."""
    model, row, limiting = question.model, question.row, question.model.rules.limiting
    if answer.status != "no_counterfactual" or not limiting:
        return answer
    began = time.monotonic()
    left = ends_at - began

    def opens(*dropped: Rule) -> bool:
        stops_at = min(time.monotonic() + SHARE_A_TRY * left, began + SHARE * left)
        # Without a range or link, weights may not fit, or the model may refuse a value.
        with closing(Deadline(stops_at)) as deadline, suppress(OutOfTimeError, RatherThanError):
            deadline.check()
            looser = _without(model, dropped)
            values = dict(zip(model.table.data.columns, row.values, strict=True))
            moved = replace(looser.table.row(values), origin=row.origin)
            return has_way(replace(question, model=looser, row=moved), deadline)
        return False

    ways: list[tuple[Rule, ...]] = [(rule,) for rule in limiting if opens(rule)]
    if not ways and len(limiting) > 1 and opens(*limiting):
        dropped = limiting
        for rule in reversed(limiting):
            fewer = tuple(other for other in dropped if other != rule)
            dropped = fewer if fewer and opens(*fewer) else dropped
        ways = [dropped]
    return replace(answer, relax=tuple(ways))


def has_way(question: Question, deadline: Deadline) -> bool:
    """Say whether a search finds any change at all that hits, of whatever size."""
    search, columns = question.start(deadline), question.model.searched_columns
    for size in range(1, min(SIZES_BEFORE_ALL, len(columns) + 1)):
        if any(search.reach_all(search.candidates(size, columns))):
            return True
    if len(columns) < SIZES_BEFORE_ALL:
        return False
    return bool(guess(search, question.model.table, question.row) or search.any_change(columns))


def _without(model: LoadedModel, dropped: tuple[Rule, ...]) -> LoadedModel:
    """Dropping a range or a link needs the model compiled anew, so that is kept for other rows."""
    kept: dict[frozenset[Rule], LoadedModel] = model.rulebook.relaxed
    reshaping = frozenset(rule for rule in dropped if rule.kind in ("ranges", "links"))
    if reshaping and reshaping not in kept:
        kept[reshaping] = model.under(model.rules.without(*reshaping))
    return kept.get(reshaping, model).against(model.line).under(model.rules.without(*dropped))
