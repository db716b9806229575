"""Proved answers to "why P rather than Q?" about a classifier's decision."""

from ratherthan.answers.types import (
    Answer,
    Contrast,
    Interval,
    Method,
    Pair,
    Score,
    Verdict,
    Witness,
)
from ratherthan.errors import DataError, ModelError, QuestionError, RatherThanError
from ratherthan.explainer import Explainer
from ratherthan.rules import Rule, Rules, RulesError

__all__ = [
    "Answer",
    "Contrast",
    "DataError",
    "Explainer",
    "Interval",
    "Method",
    "ModelError",
    "Pair",
    "QuestionError",
    "RatherThanError",
    "Rule",
    "Rules",
    "RulesError",
    "Score",
    "Verdict",
    "Witness",
]
