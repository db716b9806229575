"""Answer "what could this person do?": the cheapest few plans, none touching a protected column."""

import math
import time
from contextlib import closing
from dataclasses import replace
from typing import Any

from ratherthan.arguments import count_of
from ratherthan.questions.advice.margin import with_margin
from ratherthan.questions.advice.plans import Planner, fixing
from ratherthan.questions.advice.result import Advice
from ratherthan.questions.recheck import recheck
from ratherthan.questions.why.answer import Status
from ratherthan.questions.why.explain import SEARCH_END, Subject, aim
from ratherthan.questions.why.relax import with_relaxations
from ratherthan.tables.table import Row

# The share of the budget by which the first plan's proof must stop, with others to follow or not.
FIRST_END, ONLY_END = 0.65, 0.85


def advise(
    subject: Subject, row: Row, foil: Any, count: int, margin: float, budget: float
) -> Advice:
    """Find the cheapest plan; then, in turn, the cheapest that spare a column of each before.

    Raises
    ------
    DisagreementError
        If the user's model contradicts the search.
    """
    count = count_of("plans", count)
    rules = subject.rulebook.rules
    fact = subject.plain.label(row)
    foil, target = aim(subject, fact, foil)
    broken = subject.rulebook.broken(row)
    advice = Advice(
        *("entity_forbidden" if broken else "foil_true", fact, foil, True, 0, 0, False, (), None),
        method=subject.method,
        under_rules=bool(rules.limiting or rules.protected),
        broken=broken,
    )
    if broken or target.includes(fact):
        recheck(subject.classifier, subject.table, row, fact, target, [], [])
        return advice

    strict = fixing(with_margin(subject, target, margin), rules.protected)
    planner = Planner(strict, row, target)
    # Compiling, for a margin or on first use, is done by now, and is no part of the budget.
    began = time.monotonic()
    with closing(planner):
        first = planner.cheapest(began + budget * (FIRST_END if count > 1 else ONLY_END))
        boxes = planner.plans(first, count, began + budget * SEARCH_END)
    checked = subject.table, row, fact, target, boxes, (), planner.rules
    outcomes = recheck(subject.classifier, *checked)
    if strict.classifier is not subject.classifier:
        recheck(strict.classifier, *checked)
    described = subject.describer.contrasts(row, boxes, outcomes, proved_to=0)
    plans = sorted(described, key=lambda plan: plan.effort)
    status: Status = "ok" if plans else "no_counterfactual" if first.is_proved else "undecided"
    at_least = math.inf if first.is_proved else math.floor(first.at_least * 1e6) / 1e6
    advice = replace(
        advice,
        status=status,
        exact=first.is_proved,
        max_changes=max((len(plan.pairs) for plan in plans), default=0),
        out_of_time=planner.out_of_time,
        contrasts=tuple(plans),
        method=strict.method,
        at_least=min([at_least, *(plan.effort for plan in plans)]),
        margin=float(margin),
    )
    advice = strict.absence_check(row, target, began + budget).applied_to(advice)
    return advice if margin else _with_obstacles(subject, strict, row, advice, began + budget)


def _with_obstacles(
    subject: Subject, strict: Subject, row: Row, advice: Advice, ends_at: float
) -> Advice:
    """Name the user's rules that leave no plan. Relaxing a protection is never suggested."""
    ways = with_relaxations(strict, row, advice, ends_at).relax
    rules = subject.rulebook.rules
    barred = {
        rule
        for way in ways
        for rule in way
        if rule.kind == "fixed" and rule.subject in rules.protected
    }
    return replace(
        advice,
        relax=tuple(way for way in ways if barred.isdisjoint(way)),
        needs_protected=bool(barred),
    )
