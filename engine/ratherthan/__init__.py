"""Proved answers to "why P rather than Q?" about a classifier's decision."""

from ratherthan.answers.advice import Advice
from ratherthan.answers.beside_shap import BesideShap
from ratherthan.answers.causal_claims import ClaimCheck
from ratherthan.answers.comparison import (
    Bounds,
    CausePair,
    Comparison,
    Neighbour,
    Responsibility,
    Side,
)
from ratherthan.answers.comparison_models import Curve, CurvePair, DecidingRule, ModelComparison
from ratherthan.answers.groups import GroupScore, GroupScores
from ratherthan.answers.queries import Contingencies, Contingency, Finding, Twins, Version, Versions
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
from ratherthan.causal.cases import ask
from ratherthan.causal.model import CausalModel
from ratherthan.causal.structure import CausalModelError
from ratherthan.errors import DataError, ModelError, QuestionError, RatherThanError
from ratherthan.explainer import Explainer
from ratherthan.programs.program import AnswerSet, AnswerSets, Program
from ratherthan.questions.queries.listing import Listing
from ratherthan.rules import Rule, Rules, RulesError

__all__ = [
    "Advice",
    "Answer",
    "AnswerSet",
    "AnswerSets",
    "BesideShap",
    "Bounds",
    "CausalModel",
    "CausalModelError",
    "CausePair",
    "ClaimCheck",
    "Comparison",
    "Contingencies",
    "Contingency",
    "Contrast",
    "Curve",
    "CurvePair",
    "DataError",
    "DecidingRule",
    "Explainer",
    "Finding",
    "GroupScore",
    "GroupScores",
    "Interval",
    "Listing",
    "Method",
    "ModelComparison",
    "ModelError",
    "Neighbour",
    "Pair",
    "Program",
    "QuestionError",
    "RatherThanError",
    "Responsibility",
    "Rule",
    "Rules",
    "RulesError",
    "Score",
    "Side",
    "Twins",
    "Verdict",
    "Version",
    "Versions",
    "Witness",
    "ask",
]
