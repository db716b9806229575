"""What a question asks of each situation, and whether its premises hold."""

from typing import NamedTuple

from ratherthan import language
from ratherthan.causal.questions.answer import CausalQuestion, CausalStatus
from ratherthan.causal.situation import Situation
from ratherthan.language import Apply, Expression


class Side(NamedTuple):
    """One situation: the statement to explain, what to reach instead, and what not to cite."""

    situation: Situation
    statement: Expression
    target: Expression
    fixed: frozenset[str]

    @property
    def denial(self) -> Expression:
        return _not(self.statement)


def false_premise(question: CausalQuestion) -> CausalStatus | None:
    here, there = question.situation, question.other or question.situation
    premises: list[tuple[CausalStatus, Expression | None, Situation, bool]] = [
        ("fact_false", question.fact, here, True),
        ("foil_true", question.foil, here, False),
        ("surrogate_false", question.surrogate, there, True),
        ("knows_false", question.knows, here, True),
        ("knows_false", question.other_knows, there, True),
    ]
    for status, statement, situation, expected in premises:
        if statement and language.holds(statement, situation.world) != expected:
            return status
    return None


def sides(question: CausalQuestion) -> list[Side]:
    """The question's one or two sides, with statements rewritten to exclude each other."""
    here, there = question.situation, question.other
    fact, foil, surrogate = question.fact, question.foil, question.surrogate
    stated = [each for each in (fact, foil, surrogate) if each]
    fixed = frozenset(name for each in stated for name in language.names(each))
    if foil:
        return [Side(here, _without(fact, foil), _without(foil, fact), fixed)]
    if not there or not surrogate:
        return [Side(here, fact, _not(fact), fixed)]
    if _is_false(fact, there) and _is_false(surrogate, here):
        fact, surrogate = _without(fact, surrogate), _without(surrogate, fact)
    return [Side(here, fact, _not(fact), fixed), Side(there, surrogate, _not(surrogate), fixed)]


def _is_false(statement: Expression, situation: Situation) -> bool:
    """A statement about a variable that the model lacks is neither true nor false there."""
    can_be_said = all(name in situation.world for name in language.names(statement))
    return can_be_said and not language.holds(statement, situation.world)


def _not(statement: Expression) -> Expression:
    return Apply("not", (statement,))


def _without(statement: Expression, other: Expression) -> Expression:
    return Apply("and", (statement, _not(other)))
