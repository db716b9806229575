"""The sentences of an answer about a causal model."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from ratherthan import language
from ratherthan.causal import phrases as wording
from ratherthan.causal.answers.parts import CausalContrast, Cause, Difference, Responsibility
from ratherthan.wording import counted

if TYPE_CHECKING:
    from ratherthan.causal.questions.answer import (
        BifactualAnswer,
        CausalAnswer,
        CausalQuestion,
        ExplanationAnswer,
    )
    from ratherthan.causal.situation import Situation

SHOWN = 10

_EMPTY = {
    "no_cause": "Nothing is a cause: no change to the other variables would undo it.",
    "no_difference": "No cause that the two situations share differs, and no equation behind them.",
    "nothing_new": "There is nothing new to say: the listener can work out every cause.",
    "undecided": "Nothing was found in the time allowed.",
}


def question(asked: CausalQuestion) -> str:
    fact = _said(asked.fact, asked.situation)
    if asked.foil:
        return f"Why is it that {fact}, rather than that {_said(asked.foil, asked.situation)}?"
    if asked.surrogate and asked.other:
        surrogate = _said(asked.surrogate, asked.other)
        link = "and" if fact == surrogate else "but"
        return f"Why is it that {fact} here, {link} {surrogate} there?"
    if asked.kind == "responsibility":
        return f"How responsible is each variable for the fact that {fact}?"
    return f"Why is it that {fact}?"


def headline(answer: CausalAnswer[Any]) -> str:
    asked, status = answer.question, answer.status
    if status == "ok":
        return str(answer.answers[0]) if answer.answers else answer.notes()[0]
    if not answer.was_searched:
        return _false_premise(asked, status)
    if status == "foil_infeasible" and asked.foil:
        foil = _said(asked.foil, asked.situation)
        return f"No change to the other variables would make it so that {foil} instead."
    return _EMPTY[status]


def assurance(answer: CausalAnswer[Any]) -> str:
    if not answer.was_searched:
        return "The question's premise is false, so nothing was searched."
    is_scored = answer.question.kind == "responsibility"
    if answer.exact and answer.status == "nothing_new":
        return "Proved: each cause has the same value in every case that the listener allows."
    if answer.exact:
        claim = "every degree is exact" if is_scored else "no answer is missing"
        return f"Proved: {claim if answer.status == 'ok' else 'every possibility was ruled out'}."
    ruled_out = f"up to {counted(answer.proved_to, 'variable')}"
    if answer.status == "undecided":
        return "Undecided: " + (
            f"no answer has {ruled_out}." if answer.proved_to else "nothing is ruled out."
        )
    start = "The time ran out." if answer.out_of_time else "The limit was reached."
    if is_scored:
        return f"{start} A degree shown as a range is proved to lie within it."
    if answer.question.other or answer.question.knows:
        return (
            f"{start} These are the best found: a longer search could add to them or change them."
        )
    if answer.proved_to + 1 < len(answer.answers[0].names):
        return f"{start} Each answer is proved, but there may be others, and smaller ones."
    reach = f", and none of {ruled_out} is missing" if answer.proved_to else ""
    return f"{start} Each answer is proved{reach}, but there may be others."


def finding(
    asked: CausalQuestion, item: Cause | CausalContrast | Difference | Responsibility
) -> str:
    if isinstance(item, Difference) or item.witness is None:
        return str(item)
    if asked.foil:
        result = f"it would be that {_said(asked.foil, asked.situation)}"
    else:
        result = "it would not be so"
    supposition = str(item.witness)
    return f"{item} {supposition[0].upper()}{supposition[1:]}, {result}."


def equations(answer: BifactualAnswer) -> list[str]:
    labels, mine, theirs = answer.labels, answer.equations, answer.other_equations
    world = {**(answer.other_world or {}), **answer.world}
    groups = {
        "The two models work out {} differently.": [name for name in mine if name in theirs],
        "The other model does not share this one's equation for {}.": [
            name for name in mine if name not in theirs
        ],
        "This model does not share the other's equation for {}.": [
            name for name in theirs if name not in mine
        ],
    }
    return [
        text.format(wording.some([wording.variable(name, labels, world[name]) for name in names]))
        for text, names in groups.items()
        if names
    ]


def listener(answer: ExplanationAnswer[Any]) -> list[str]:
    here = "Here: " if answer.question.other else ""
    rules = [f"{here}{rule}" for rule in answer.rules[:SHOWN]]
    rules += [f"There: {rule}" for rule in answer.other_rules[:SHOWN]]
    if hidden := len(answer.rules) + len(answer.other_rules) - len(rules):
        rules.append(f"... and {counted(hidden, 'more rule')}.")
    labels, world = answer.labels, {**(answer.other_world or {}), **answer.world}
    known = wording.some([wording.variable(name, labels, world[name]) for name in answer.known])
    notes = [*rules, *([f"Left out as known: {known}."] if known else []), *answer.causes.notes()]
    if answer.status == "nothing_new" and answer.causes.answers:
        notes += ["The causes, though known:", *_findings(answer.causes)]
    return notes


def summary(answer: CausalAnswer[Any]) -> list[str]:
    body = _findings(answer) if answer.status == "ok" else [answer.headline()]
    return [str(answer.question), *body, *answer.notes(), answer.assurance()]


def _findings(answer: CausalAnswer[Any]) -> list[str]:
    lines = [f"- {answer.sentence(item)}" for item in answer.answers[:SHOWN]]
    hidden = len(answer.answers) - SHOWN
    return [*lines, *([f"- ... and {hidden} more."] if hidden > 0 else [])]


def _said(formula: language.Expression, situation: Situation) -> str:
    return wording.statement(formula, situation.model.labels)


def _false_premise(asked: CausalQuestion, status: str) -> str:
    here, there = asked.situation, asked.other or asked.situation
    knows_here = asked.knows is None or language.holds(asked.knows, here.world)
    start, formula, situation = {
        "fact_false": ("It is not so that", asked.fact, here),
        "foil_true": ("It is already so that", asked.foil, here),
        "surrogate_false": ("In the other situation it is not so that", asked.surrogate, there),
        "knows_false": (
            ("In the other situation the listener cannot know that", asked.other_knows, there)
            if knows_here
            else ("The listener cannot know that", asked.knows, here)
        ),
    }[status]
    assert formula is not None
    actual = wording.events(situation.actual(language.names(formula)), situation.model.labels)
    return f"{start} {_said(formula, situation)}{actual and f': in fact {actual}'}."
