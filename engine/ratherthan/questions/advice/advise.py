"""Answer "what could this person do?": the cheapest few plans, none touching a protected column."""

import math
import time
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from itertools import chain

from ratherthan.arguments import count_of
from ratherthan.errors import QuestionError
from ratherthan.language import Lookup, to_text
from ratherthan.questions.advice.margin import usual_margin, with_margin
from ratherthan.questions.advice.plans import Planner
from ratherthan.questions.advice.result import Advice
from ratherthan.questions.advice.safeguards import GivenUp, Safeguards, concessions, personal_traits
from ratherthan.questions.advice.trends import Trend, trends_for
from ratherthan.questions.question import Question, share_until
from ratherthan.questions.recheck import recheck
from ratherthan.questions.why.absence import check_absence
from ratherthan.questions.why.describe import Describer
from ratherthan.questions.why.explain import with_route
from ratherthan.questions.why.relax import with_relaxations
from ratherthan.rules import Rule, Rules
from ratherthan.rules.row import rules_for_row
from ratherthan.search.interface import Target
from ratherthan.search.opaque.allowance import share_left

# The share of the budget that a model which can only be asked may take to show its trends.
TRENDS_END = 0.3
# So that time is left for some plan, short ones are sought only while this share of the budget is.
LEFT_FOR_LONG = 0.4
# Each try after the first keeps back this share of the time left, and this of the whole budget.
KEPT_BACK, LEAST_KEPT_BACK = 0.4, 0.15


def advise(
    question: Question,
    count: int,
    margin: float | None,
    budget: float,
    *,
    sturdy: bool = True,
    brief: bool = False,
) -> Advice:
    """Find the cheapest plan; then, in turn, the cheapest that spare a column of each before.

    `sturdy` advice has safeguards, and gives them up only while they leave no plan. A `margin` of
    None is then the usual one. `brief` advice, for audits, has no `unlike` and no `relax`.
    """
    count = count_of("plans", count)
    question, assumed = _towards_favourable(question) if sturdy else (question, "")
    if premise := question.false_premise:
        recheck(question)
        unsearched = Advice.unsearched(question, premise, None)
        return replace(unsearched, under_rules=_has_rules(question), assumed=assumed)

    adviser = _Adviser(question, count, budget, brief=brief)
    advice = adviser.sturdiest(margin) if sturdy else adviser.cheapest(margin or 0.0, None)
    strict = adviser.strict(advice.margin)
    advice = check_absence(strict, advice, adviser.ends_at)
    advice = advice if brief else with_route(question, advice)
    return advice if advice.margin or brief else _with_obstacles(strict, advice, adviser.ends_at)


def _towards_favourable(question: Question) -> tuple[Question, str]:
    """Aim at the label that people want, with the evidence for it if the rules name none."""
    model, foil = question.model, question.foil
    outcomes, favourable, assumed = model.outcomes, model.outcomes.favourable, ""
    if favourable is None:
        if (guess := model.likely_favourable) is None or guess.favourable != question.fact:
            return question, ""
        favourable, assumed = guess.favourable, guess.evidence
    sought = foil if isinstance(foil, tuple) else (foil,)
    if favourable != question.fact and {None, favourable, question.fact}.isdisjoint(sought):
        raise QuestionError(
            f"Advice leads only to the favourable outcome, {outcomes.text(favourable)}, "
            f"and not to {outcomes.text(foil)}. Ask why instead."
        )
    if question.fact in sought or (len(sought) > 1 and favourable != question.fact):
        return question, assumed
    return replace(question, foil=favourable, target=Target(favourable)), assumed


def _has_rules(question: Question) -> bool:
    rules = question.model.rules
    return bool(rules.limiting or rules.protected or rules.not_actionable)


def _unmoved(rules: Rules) -> list[str]:
    """Write the conditions that keep a plan's effects from the protected columns."""
    return [to_text(Lookup("changed", name)) for name in rules.protected if name in rules.causes]


class _Adviser:
    """Searches for one row's plans. Compiling is no part of the budget, so it moves `ends_at`."""

    def __init__(self, question: Question, count: int, budget: float, *, brief: bool) -> None:
        self._question, self._count, self._brief = question, count, brief
        self.ends_at = time.monotonic() + budget

    def strict(self, margin: float) -> Question:
        """Return the question with a margin, and fix the columns that advice leaves alone."""
        model, rules = self._question.model, self._question.model.rules
        # A column that is not actionable may still follow a change, through its link.
        held = [*rules.protected, *(c for c in rules.not_actionable if c not in rules.links)]
        stricter = with_margin(model, self._question.target, margin).fixing(held)
        if unmoved := _unmoved(rules):
            stricter = stricter.under(replace(stricter.rules, forbid=[*rules.forbid, *unmoved]))
        return replace(self._question, model=stricter)

    def sturdiest(self, margin: float | None) -> Advice:
        """Give up safeguards in turn until there is a plan. A `margin` that is given stays."""
        question, model, trends = self._question, self._question.model, self._trends()
        traits, orders = personal_traits(model), list[tuple[str, str]]()
        has_room = margin is None and usual_margin(model, question.target) > 0
        tries = concessions(has_room=has_room, has_trends=trends is not None, traits=traits)
        had_to = False
        for given_up, kept_back in self._in_time(tries):
            room = margin or 0.0
            if has_room and "room" not in given_up:
                room = usual_margin(model, question.target, 0.5 if "full room" in given_up else 1)
            safeguards = Safeguards(question, trends or {}, traits, given_up, orders)
            advice = self.cheapest(room, safeguards, kept_back)
            if advice.contrasts:
                return replace(advice, given_up=given_up, had_to_give_up=had_to)
            had_to |= advice.exact and not given_up
        return advice

    def _trends(self) -> dict[int, Trend] | None:
        if self._question.model.searcher.asks_the_model:
            return trends_for(self._question, share_until(self.ends_at, TRENDS_END))
        began, trends = time.monotonic(), trends_for(self._question, math.inf)
        self.ends_at += time.monotonic() - began
        return trends

    def _in_time(self, tries: list[GivenUp]) -> Iterator[tuple[GivenUp, float]]:
        """Yield the tries that there is time for, each with the seconds that it must keep back."""
        budget, calls = self.ends_at - time.monotonic(), self._question.model.classifier.calls
        for given_up in tries[:-1]:
            left = self.ends_at - time.monotonic()
            needed = LEAST_KEPT_BACK if "few steps" in given_up else LEFT_FOR_LONG
            if not given_up:
                yield given_up, 0.0
            elif left > budget * needed and share_left(calls) > needed:
                yield given_up, max(KEPT_BACK * left, LEAST_KEPT_BACK * budget)
        yield tries[-1], 0.0

    def cheapest(
        self, margin: float, safeguards: Safeguards | None, kept_back: float = 0.0
    ) -> Advice:
        """Find the plans that pass the cut-off by a margin, and keep to any safeguards."""
        question, model, began = self._question, self._question.model, time.monotonic()
        strict = self.strict(margin)
        with closing(Planner(strict, safeguards)) as planner:
            self.ends_at += time.monotonic() - began
            boxes = planner.plans(self._count, self.ends_at - kept_back)
        rules = rules_for_row(strict.model.rulebook, question.row)
        outcomes = recheck(question, boxes, rules=rules)
        if boxes and strict.model.searcher is not model.searcher:
            recheck(strict, boxes, rules=rules)
        described = Describer(model, question.row, brief=self._brief).contrasts(boxes, outcomes, 0)
        plans = sorted(described, key=lambda plan: plan.effort + planner.per_step * len(plan.pairs))
        at_least = math.inf
        if not planner.is_proved:
            steps = len(plans[0].pairs) if plans else 0
            at_least = max(math.floor((planner.at_least - planner.per_step * steps) * 1e6) / 1e6, 0)
        if safeguards and not plans and not planner.is_proved:
            at_least = 0.0  # the bound has the steps' price in it, however many they are
        return Advice(
            status="ok" if plans else "no_counterfactual" if planner.is_proved else "undecided",
            fact=question.outcome,
            foil=question.foil,
            exact=planner.is_proved,
            max_changes=max((len(plan.pairs) for plan in plans), default=0),
            proved_to=0,
            out_of_time=planner.out_of_time,
            contrasts=tuple(plans),
            scores=None,
            method=strict.model.method,
            under_rules=_has_rules(question),
            outcomes=model.outcomes,
            special=model.special,
            given_graph=bool(model.rules.causes),
            at_least=min([at_least, *(plan.effort for plan in plans[:1])]),
            margin=float(margin),
            sturdy=safeguards is not None,
            traits=tuple(model.labels[name] for name in safeguards.traits) if safeguards else (),
            orders=tuple((model.labels[one], model.labels[other]) for one, other in planner.orders),
        )


def _with_obstacles(question: Question, advice: Advice, ends_at: float) -> Advice:
    """Name the user's rules that leave no plan. Changing what advice may not is never suggested."""
    rules, ways = question.model.rules, with_relaxations(question, advice, ends_at).relax
    fixed = {rule for way in ways for rule in way if rule.kind == "fixed"}
    barred = {rule for rule in fixed if rule.subject in (*rules.protected, *rules.not_actionable)}
    moving = {Rule("forbid", text) for text in _unmoved(rules)}.intersection(chain(*ways))
    barred |= moving
    return replace(
        advice,
        relax=tuple(way for way in ways if barred.isdisjoint(way)),
        needs_protected=bool(moving) or any(rule.subject in rules.protected for rule in barred),
    )
