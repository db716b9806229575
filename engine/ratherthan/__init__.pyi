from .answers.advice import Advice
from .answers.beside_shap import BesideShap
from .answers.comparison import (
    ROW_NAMES,
    Bounds,
    CausePair,
    Comparison,
    Names,
    Neighbour,
    Responsibility,
    Side,
    SideBySide,
)
from .answers.comparison_models import MODEL_NAMES, Curve, CurvePair, DecidingRule, ModelComparison
from .answers.exports import json_ready
from .answers.groups import GroupScore, GroupScores
from .answers.queries import (
    Among,
    Contingencies,
    Contingency,
    Finding,
    Mode,
    QueryResult,
    Twins,
    Version,
    Versions,
)
from .answers.types import (
    MOST_REASONS,
    Answer,
    Contrast,
    Doubt,
    Interval,
    Linked,
    Method,
    Pair,
    Score,
    Verdict,
    Witness,
)
from .arrays import Array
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
    "MODEL_NAMES",
    "MOST_REASONS",
    "ROW_NAMES",
    "Advice",
    "Among",
    "Answer",
    "AnswerSet",
    "AnswerSets",
    "Array",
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
    "Linked",
    "Listing",
    "Method",
    "Mode",
    "ModelComparison",
    "ModelError",
    "Names",
    "Neighbour",
    "Pair",
    "Program",
    "QueryResult",
    "QuestionError",
    "RatherThanError",
    "Responsibility",
    "Rule",
    "Rules",
    "RulesError",
    "Score",
    "Side",
    "SideBySide",
    "Twins",
    "Verdict",
    "Version",
    "Versions",
    "Witness",
    "ask",
    "json_ready",
]
