from .answers.advice import Advice
from .answers.beside_shap import BesideShap
from .answers.comparison import (
    Bounds,
    CausePair,
    Comparison,
    Neighbour,
    Responsibility,
    Side,
)
from .answers.comparison_models import Curve, CurvePair, DecidingRule, ModelComparison
from .answers.groups import GroupScore, GroupScores
from .answers.queries import Contingencies, Contingency, Finding, Twins, Version, Versions
from .answers.types import (
    Answer,
    Contrast,
    Doubt,
    Interval,
    Method,
    Pair,
    Score,
    Verdict,
    Witness,
)
from .causal.answers.claims import ClaimCheck
from .causal.cases import ask
from .causal.model import CausalModel
from .causal.structure import CausalModelError
from .errors import DataError, ModelError, QuestionError, RatherThanError
from .explainer import Explainer
from .programs.program import AnswerSet, AnswerSets, Program
from .questions.queries.listing import Listing
from .rules import Rule, Rules, RulesError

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
    "Doubt",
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
