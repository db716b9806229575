"""Answer "what could this person do?": the cheapest few plans, none touching a protected column."""

import math
import time
from contextlib import closing
from dataclasses import replace

from ratherthan.arguments import count_of
from ratherthan.questions.advice.margin import with_margin
from ratherthan.questions.advice.plans import Planner
from ratherthan.questions.advice.result import Advice
from ratherthan.questions.question import (
    SEARCH_END,
    Question,
)
from ratherthan.questions.recheck import recheck
from ratherthan.questions.why.absence import check_absence
from ratherthan.questions.why.describe import Describer
from ratherthan.questions.why.relax import with_relaxations

# The share of the budget by which the first plan's proof must stop, with others to follow or not.
FIRST_END, ONLY_END = 0.65, 0.85


def advise(
    question: Question, count: int, margin: float, budget: float, *, brief: bool = False
) -> Advice:
    """Find the cheapest plan; then, in turn, the cheapest that spare a column of each before.

    `brief` advice, for audits, has no `unlike` and no `relax`.
    """
    model, count = question.model, count_of("plans", count)
    under_rules = bool(model.rules.limiting or model.rules.protected)
    if premise := question.false_premise:
        recheck(question)
        return replace(Advice.unsearched(question, premise, None), under_rules=under_rules)

    stricter = with_margin(model, question.target, margin)
    strict = replace(question, model=stricter.fixing(model.rules.protected))
    with closing(Planner(strict)) as planner:
        # Compiling, for a margin or on first use, is done by now, and is no part of the budget.
        began = time.monotonic()
        first = planner.cheapest(began + budget * (FIRST_END if count > 1 else ONLY_END))
        boxes = planner.plans(first, count, began + budget * SEARCH_END)
    outcomes = recheck(question, boxes, rules=planner.rules)
    if stricter is not model:
        recheck(strict, boxes, rules=planner.rules)
    described = Describer(model, question.row, brief=brief).contrasts(boxes, outcomes, proved_to=0)
    plans = sorted(described, key=lambda plan: plan.effort)
    at_least = math.inf if first.is_proved else math.floor(first.at_least * 1e6) / 1e6
    advice = Advice(
        status="ok" if plans else "no_counterfactual" if first.is_proved else "undecided",
        fact=question.fact,
        foil=question.foil,
        exact=first.is_proved,
        max_changes=max((len(plan.pairs) for plan in plans), default=0),
        proved_to=0,
        out_of_time=planner.out_of_time,
        contrasts=tuple(plans),
        scores=None,
        method=stricter.method,
        under_rules=under_rules,
        at_least=min([at_least, *(plan.effort for plan in plans)]),
        margin=float(margin),
        outcomes=model.outcomes,
    )
    advice = check_absence(strict, advice, began + budget)
    return advice if margin or brief else _with_obstacles(strict, advice, began + budget)


def _with_obstacles(question: Question, advice: Advice, ends_at: float) -> Advice:
    """Name the user's rules that leave no plan. Relaxing a protection is never suggested."""
    ways, protected = (
        with_relaxations(question, advice, ends_at).relax,
        question.model.rules.protected,
    )
    barred = {
        rule for way in ways for rule in way if rule.kind == "fixed" and rule.subject in protected
    }
    return replace(
        advice,
        relax=tuple(way for way in ways if barred.isdisjoint(way)),
        needs_protected=bool(barred),
    )
