"""A question about a causal model: its premises, and what it asks of each situation."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from ratherthan import language
from ratherthan.causal import phrases
from ratherthan.causal.structure import Situation
from ratherthan.language import Apply, Expression

CausalStatus = Literal[
    "ok", "fact_false", "foil_true", "surrogate_false", "knows_false",
    "no_cause", "foil_infeasible", "no_difference", "nothing_new", "undecided",
]  # fmt: skip


@dataclass(frozen=True, slots=True)
class CausalQuestion:
    """What was asked. `kind` is the name of the method that answers it."""

    kind: str
    situation: Situation
    fact: Expression
    other: Situation | None = None
    foil: Expression | None = None
    surrogate: Expression | None = None
    knows: Expression | None = None
    other_knows: Expression | None = None

    def __str__(self) -> str:
        fact = in_words(self.fact, self.situation)
        if self.foil:
            foil = in_words(self.foil, self.situation)
            return f"Why is it that {fact}, rather than that {foil}?"
        if self.surrogate and self.other:
            surrogate = in_words(self.surrogate, self.other)
            link = "and" if fact == surrogate else "but"
            return f"Why is it that {fact} here, {link} {surrogate} there?"
        if self.kind == "responsibility":
            return f"How responsible is each variable for the fact that {fact}?"
        return f"Why is it that {fact}?"


class CausalSide(NamedTuple):
    """What a question asks of one situation.

    `statement` is to be explained, `target` reached instead, and the `fixed` variables never cited.
    """

    situation: Situation
    statement: Expression
    target: Expression
    fixed: frozenset[str]

    @property
    def denial(self) -> Expression:
        return _not(self.statement)


class FalsePremise(NamedTuple):
    """A statement that a question takes for granted, and that the situation belies."""

    status: CausalStatus
    formula: Expression
    situation: Situation
    opening: str

    def sentence(self) -> str:
        """Say what holds instead."""
        situation = self.situation
        actual = situation.actual(language.names(self.formula))
        in_fact = f": in fact {phrases.events(actual, situation.model.labels)}" if actual else ""
        return f"{self.opening} {in_words(self.formula, situation)}{in_fact}."


def false_premise(question: CausalQuestion) -> FalsePremise | None:
    """Return the first of the question's premises that fails, if any does."""
    here, there = question.situation, question.other or question.situation
    if not language.holds(question.fact, here.world):
        return FalsePremise("fact_false", question.fact, here, "It is not so that")
    if question.foil and language.holds(question.foil, here.world):
        return FalsePremise("foil_true", question.foil, here, "It is already so that")
    if question.surrogate and not language.holds(question.surrogate, there.world):
        opening = "In the other situation it is not so that"
        return FalsePremise("surrogate_false", question.surrogate, there, opening)
    if question.knows and not language.holds(question.knows, here.world):
        return FalsePremise("knows_false", question.knows, here, "The listener cannot know that")
    if question.other_knows and not language.holds(question.other_knows, there.world):
        opening = "In the other situation the listener cannot know that"
        return FalsePremise("knows_false", question.other_knows, there, opening)
    return None


def in_words(formula: Expression, situation: Situation) -> str:
    """Word a formula with the labels of a situation's model."""
    return phrases.statement(formula, situation.model.labels)


def sides(question: CausalQuestion) -> list[CausalSide]:
    """Return the question's one or two sides, with statements rewritten to exclude each other."""
    here, there = question.situation, question.other
    fact, foil, surrogate = question.fact, question.foil, question.surrogate
    stated = [each for each in (fact, foil, surrogate) if each]
    fixed = frozenset(name for each in stated for name in language.names(each))
    if foil:
        return [CausalSide(here, _without(fact, foil), _without(foil, fact), fixed)]
    if not there or not surrogate:
        return [CausalSide(here, fact, _not(fact), fixed)]
    if _is_false(fact, there) and _is_false(surrogate, here):
        fact, surrogate = _without(fact, surrogate), _without(surrogate, fact)
    return [
        CausalSide(here, fact, _not(fact), fixed),
        CausalSide(there, surrogate, _not(surrogate), fixed),
    ]


def _is_false(statement: Expression, situation: Situation) -> bool:
    """A statement about a variable that the model lacks is neither true nor false there."""
    can_be_said = all(name in situation.world for name in language.names(statement))
    return can_be_said and not language.holds(statement, situation.world)


def _not(statement: Expression) -> Expression:
    return Apply("not", (statement,))


def _without(statement: Expression, other: Expression) -> Expression:
    return Apply("and", (statement, _not(other)))
