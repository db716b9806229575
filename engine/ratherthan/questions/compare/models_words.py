"""A comparison of two models in plain English."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ratherthan.questions.compare.rows_words import (
    breach_sentence,
    cause_sections,
    named,
    paragraphs,
    section,
    sentence,
)
from ratherthan.wording import (
    column_text,
    counted,
    is_date,
    listed,
    outcome_text,
    quoted_value_text,
    short_value_text,
    value_text,
)

if TYPE_CHECKING:
    from ratherthan.questions.compare.models_result import (
        Curve,
        CurvePair,
        DecidingRule,
        ModelComparison,
    )
    from ratherthan.questions.compare.rows_result import Names
    from ratherthan.questions.why.answer import Interval

STRETCHES_SHOWN = 3


def rule_sentence(rule: DecidingRule, name: str) -> str:
    outcome = outcome_text(rule.outcome)
    if not rule.values:
        return sentence(f"{name} says {outcome}, whatever the values")
    settings = [
        f"{column_text(column, rule.labels[column], value)} at "
        f"{quoted_value_text(value, rule.labels[column])}"
        for column, value in rule.values.items()
    ]
    return f"With {listed(settings)}, {name} says {outcome}, whatever the other values."


def curves_sentence(pair: CurvePair, names: Names) -> str:
    readers = [(n, c) for n, c in zip(names, (pair.this, pair.other), strict=True) if c]
    (name, curve), *others = readers
    column, outcome = (
        column_text(pair.column, pair.label, curve.values[0]),
        outcome_text(pair.outcome),
    )
    opening, where = f"Changing only {column},", _where(curve, pair.label)
    if not others:
        stranger = names[1] if pair.this else names[0]
        return f"{opening} {name} says {outcome} {where}; {stranger} does not read it."
    if not pair.telling:
        return f"{opening} both models say {outcome} {where}."
    return (
        f"{opening} {name} says {outcome} {where}; {names[1]}, {_where(others[0][1], pair.label)}."
    )


def _where(curve: Curve, label: str) -> str:
    tried = "" if curve.exact else " tried"
    if all(curve.gives):
        return f"at every value{tried}"
    if not any(curve.gives):
        return f"at no value{tried}"
    if curve.is_numeric:
        texts = [_stretch(run, label) for run in curve.accepted]
    else:
        texts = [quoted_value_text(value, label) for value in curve.accepted]
        texts[0] = f"at {texts[0]}"
    if len(texts) > STRETCHES_SHOWN:
        rest = len(texts) - STRETCHES_SHOWN + 1
        more = (
            f"in {counted(rest, 'other range')}"
            if curve.is_numeric
            else counted(rest, "other value")
        )
        texts[STRETCHES_SHOWN - 1 :] = [more]
    return listed(texts, "or") + ("" if curve.exact else ", among the values tried")


def _stretch(run: Interval, label: str) -> str:
    high = value_text(run.high, label)
    if run.low == run.high:
        return f"at {high}"
    if run.from_least:
        return f"up to {high}"
    if run.to_greatest:
        return f"from {value_text(run.low, label)} {'on' if is_date(run.low) else 'up'}"
    return f"from {short_value_text(run.low, label)} to {high}"


def question(models: ModelComparison, names: Names) -> str:
    fact, surrogate = outcome_text(models.fact), outcome_text(models.surrogate)
    if models.same_outcome:
        return f"Why do both {names[0]} and {names[1]} say {fact}?"
    return f"Why does {names[0]} say {fact} but {names[1]} {surrogate}?"


def headline(models: ModelComparison, names: Names) -> str:
    fact, surrogate = outcome_text(models.fact), outcome_text(models.surrogate)
    verdicts = sentence(f"{names[0]} says {fact}, and {names[1]} says {surrogate}")
    if models.same_outcome:
        verdicts = f"Both models say {fact}."
    if models.status == "entity_forbidden":
        rows = f"{names[0]}'s row", f"{names[1]}'s row"
        return f"{verdicts} {breach_sentence(models, rows)}"
    if models.differences:
        verdicts += f" Their rows differ in {named(models, list(models.differences))}."
    if models.status == "no_difference":
        return f"{verdicts} They have the same causes and the same deciding rule here."
    if models.curves and models.curves[0].telling:
        return f"{verdicts} {models.curves[0].sentence(names)}"
    for name, causes in zip(names, (models.only_this, models.only_other), strict=True):
        if causes:
            return f"{verdicts} Only for {name} is there a cause in {named(models, causes[0])}."
    return verdicts


def tier_lines(models: ModelComparison) -> list[tuple[str, ...]]:
    """Name each of either model's main reasons, and say how responsible each model finds it."""
    answers = (models.answer, models.other_answer)
    reasons = {score.column: score.name for answer in answers for score in answer.reasons}
    both = [answer.scores or {} for answer in answers]
    return [
        (name, *(scores[column].tier_text if column in scores else "not read" for scores in both))
        for column, name in reasons.items()
    ]


def summary(models: ModelComparison, names: Names) -> str:
    """Write a whole comparison: the answer, how the functions differ here, and the causes."""
    unshared = zip(names, (models.columns_only_this, models.columns_only_other), strict=True)
    rules = zip(names, (models.rule, models.other_rule), strict=True)
    return paragraphs(
        [
            [question(models, names), headline(models, names), models.assurance()],
            [f"Only {name} reads {named(models, only)}." for name, only in unshared if only],
            section("Where does each turn?", (pair.sentence(names) for pair in models.curves)),
            section(
                "Which values settle it?",
                (f"{rule.sentence(name)} {rule.assurance()}" for name, rule in rules),
            ),
            section(
                f"How responsible is each value? (for {names[0]}; for {names[1]})",
                (f"{name}: {first}; {second}" for name, first, second in tier_lines(models)),
            ),
            *cause_sections(models, names),
        ]
    )
