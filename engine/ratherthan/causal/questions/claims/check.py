"""Choose the definition that a claim is held to, and test its clauses in turn."""

from dataclasses import replace

from ratherthan.causal.budget import partial_deadline
from ratherthan.causal.questions.claims import of_causes, of_explanations
from ratherthan.causal.questions.claims.result import ClaimCheck, Clause
from ratherthan.causal.questions.claims.sides import ClaimSide
from ratherthan.causal.questions.question import CausalQuestion
from ratherthan.causal.structure import World
from ratherthan.errors import QuestionError
from ratherthan.language import Apply, Expression, Literal
from ratherthan.search.deadline import OutOfTimeError

# Of the time that is left, so that one hard clause does not starve the easy ones after it.
_CLAUSE_SHARE = 0.6
_UNDECIDED = Clause(None, "The time ran out before this was proved or refuted.")


def check_claim(
    question: CausalQuestion, claim: World, instead: World | None, accepts: bool, ends_at: float
) -> ClaimCheck:
    """Test a claim. The question's foil, surrogate and listener decide which clauses apply."""
    here = ClaimSide(
        question.situation, question.fact, question.situation.model.setting(claim, "claim")
    )
    if not here.events:
        raise QuestionError("A claim needs at least one variable.")
    there = _second_half(question, here, instead)
    if question.knows is None and question.other_knows is None:
        if there is None:
            prefix, tests = "AC", of_causes.actual(here)
        elif question.foil:
            prefix, tests = "CC", of_causes.counterfactual(here, there)
        else:
            prefix, tests = "BC", of_causes.bifactual(here, there)
    else:
        premise = question.fact
        if question.foil:
            premise = Apply("and", (premise, Apply("not", (question.foil,))))
        here = _with_listener(here, question.knows, premise, accepts)
        if there is None:
            prefix, tests = "EX", of_explanations.plain(here)
        elif question.foil:
            prefix, tests = "CE", of_explanations.counterfactual(here, there, premise)
        else:
            there = _with_listener(there, question.other_knows, there.statement, accepts)
            prefix, tests = "BE", of_explanations.bifactual(here, there)
    clauses = {}
    for number, test in enumerate(tests, 1):
        try:
            clause = test(partial_deadline(ends_at, _CLAUSE_SHARE if number < len(tests) else 1))
        except OutOfTimeError:
            clause = _UNDECIDED
        clauses[f"{prefix}{number}"] = replace(clause, name=f"{prefix}{number}")
    return ClaimCheck(question, here.events, there.events if there else {}, clauses)


def _second_half(
    question: CausalQuestion, here: ClaimSide, instead: World | None
) -> ClaimSide | None:
    """Return the side that `instead` is about, or None if the claim is not a pair."""
    if question.foil and question.surrogate:
        raise QuestionError("A claim answers a question with a foil or a surrogate, not both.")
    if (question.surrogate is None) != (question.other is None):
        raise QuestionError("A surrogate and other_context go together.")
    if question.other_knows and not question.other:
        raise QuestionError("other_knows needs a surrogate and other_context.")
    if (statement := question.foil or question.surrogate) is None:
        if instead is not None:
            raise QuestionError("A claim with 'instead' needs a foil or a surrogate.")
        return None
    situation = question.other or question.situation
    events = situation.model.setting(instead or {}, "claim's second half")
    if events.keys() != here.events.keys():
        raise QuestionError("'instead' must give a value to each variable of the claim, no more.")
    return ClaimSide(situation, statement, {name: events[name] for name in here.events})


def _with_listener(
    side: ClaimSide, knows: Expression | None, premise: Expression, accepts: bool
) -> ClaimSide:
    """Give a side its listener, who also knows the premise if they accept the question."""
    knows = knows or Literal(True)
    return replace(side, knows=Apply("and", (knows, premise)) if accepts else knows)
