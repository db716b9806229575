"""Match the names in rules to a model's columns and outcomes, and refuse those that fit none."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from ratherthan.arrays import Floats
from ratherthan.bands import Band
from ratherthan.outcomes import SCORE, Outcomes, is_written_as
from ratherthan.rules.types import Rules, RulesError


def score_outcomes(rules: Rules, line: Band | None, scores: Floats) -> Outcomes:
    """The rules name a score, and their favourable band says which way is better at any line."""
    stated = Band.read(rules.favourable)
    names = {key: words for key, words in rules.outcomes.items() if key == SCORE}
    favourable = line.sides[stated.is_high] if line and stated else None
    span = (scores.item(0), scores.item(-1)) if len(scores) else (0.0, 0.0)
    return Outcomes(names, favourable, line, span)


def check_fit_for_scores(rules: Rules) -> None:
    """Refuse rules that speak of labels, for a model that gives a score."""
    if others := [key for key in rules.outcomes if key != SCORE]:
        raise RulesError(
            f"In outcomes, the rules name {others[0]!r}, but this model gives a score. Name that, "
            f'as in {SCORE} = "Price ($)".'
        )
    if rules.favourable is not None and Band.read(rules.favourable) is None:
        raise RulesError(
            f"The favourable label is {rules.favourable!r}, but this model gives a score. Write a "
            'line, as in "at least 700" or "at most 0.2".'
        )


def class_outcomes(rules: Rules, classes: list[Any] | None) -> Outcomes:
    """Match the rules' words to the model's labels. A function lists none, so any may be right."""
    outcomes = Outcomes(rules.outcomes, rules.favourable)
    if len(set(rules.outcomes.values())) < len(rules.outcomes):
        raise RulesError("In outcomes, two labels have the same words.")
    if classes is None:
        return outcomes
    choices = f"which the model never gives; choose from {', '.join(map(repr, classes))}."
    for key in rules.outcomes:
        if key != SCORE and not any(is_written_as(label, key) for label in classes):
            raise RulesError(f"In outcomes, the rules name {key!r}, {choices}")
    if rules.favourable is None:
        return outcomes
    if (favourable := outcomes.find(rules.favourable, classes)) is None:
        raise RulesError(f"The favourable label is {rules.favourable!r}, {choices}")
    return replace(outcomes, favourable=favourable)


def checked_rules(
    rules: Rules | None, columns: list[Any], groups: Mapping[str, list[Any]]
) -> Rules:
    """Refuse what is not rules for these columns, and for these groups of one-hot flags."""
    if not isinstance(rules, Rules | None):
        raise RulesError(f"rules must be a Rules object, not a {type(rules).__name__}.")
    rules = rules or Rules()
    rules.check_columns([*columns, *groups])
    named = rules.named()
    for group, flags in groups.items():
        for flag in map(str, flags):
            if named.get(flag, "labels") != "labels":
                raise RulesError(
                    f"In {named[flag]}, the rules name {flag!r}, which is one of the values of "
                    f"{group!r}. Name {group!r} instead."
                )
    return rules
