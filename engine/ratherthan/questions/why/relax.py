"""When the rules leave no counterfactual, find which of them stand in the way."""

import time
from contextlib import closing, suppress
from dataclasses import replace

from ratherthan.errors import RatherThanError
from ratherthan.questions.exists import any_change
from ratherthan.questions.prepare import under
from ratherthan.questions.why.answer import Answer
from ratherthan.questions.why.explain import Subject, aim
from ratherthan.rules import Rule
from ratherthan.search.deadline import Deadline, OutOfTimeError
from ratherthan.tables.table import Row

# Of the time that is left: for all of this, and for any one try.
SHARE, SHARE_A_TRY = 0.6, 0.15


def with_relaxations(subject: Subject, row: Row, answer: Answer, ends_at: float) -> Answer:
    """Name each rule without which a way exists; or, if none does, a few that together do."""
    limiting = subject.rulebook.rules.limiting
    if answer.status != "no_counterfactual" or not limiting or subject.describer.is_brief:
        return answer
    _, target = aim(subject, answer.fact, answer.foil)
    began = time.monotonic()
    left = ends_at - began

    def opens(*dropped: Rule) -> bool:
        stops_at = min(time.monotonic() + SHARE_A_TRY * left, began + SHARE * left)
        # Without a range or link, weights may not fit, or the model may refuse a value.
        with closing(Deadline(stops_at)) as deadline, suppress(OutOfTimeError, RatherThanError):
            deadline.check()
            looser = _without(subject, dropped)
            values = dict(zip(subject.table.data.columns, row.values, strict=True))
            moved = replace(looser.table.row(values), origin=row.origin)
            return any_change(looser.searcher, looser.table, moved, target, deadline)[0] is not None
        return False

    ways: list[tuple[Rule, ...]] = [(rule,) for rule in limiting if opens(rule)]
    if not ways and len(limiting) > 1 and opens(*limiting):
        dropped = limiting
        for rule in reversed(limiting):
            fewer = tuple(other for other in dropped if other != rule)
            dropped = fewer if fewer and opens(*fewer) else dropped
        ways = [dropped]
    return replace(answer, relax=tuple(ways))


def _without(subject: Subject, dropped: tuple[Rule, ...]) -> Subject:
    """Dropping a range or a link needs the model compiled anew, so that is kept for other rows."""
    rules = subject.rulebook.rules
    reshaping = frozenset(rule for rule in dropped if rule.kind in ("ranges", "links"))
    if reshaping and reshaping not in subject.rulebook.relaxed:
        subject.rulebook.relaxed[reshaping] = under(subject, rules.without(*reshaping))
    return under(subject.rulebook.relaxed.get(reshaping, subject), rules.without(*dropped))
