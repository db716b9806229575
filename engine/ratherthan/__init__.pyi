from .arrays import Array
from .audit.fairness.review import Fairness
from .audit.mistakes.flips import Flips
from .audit.mistakes.wrong import Mistakes
from .bands import Band, at_least, at_most
from .causal.cases import ask
from .causal.model import CausalModel
from .causal.questions.claims.result import ClaimCheck
from .causal.structure import CausalModelError
from .errors import DataError, ModelError, NoLineError, QuestionError, RatherThanError
from .explainer import Explainer
from .exports import json_ready
from .loaded_model import LoadedModel
from .outcomes import Outcomes
from .preparing import prepare, prepare_beside_trees
from .questions.advice.result import Advice, plan_text
from .questions.compare.models_result import (
    MODEL_NAMES,
    Curve,
    CurvePair,
    DecidingRule,
    ModelComparison,
)
from .questions.compare.origins import Origin
from .questions.compare.rows_result import ROW_NAMES, Bounds, Comparison, Neighbour, Responsibility
from .questions.compare.side_by_side import CausePair, Names, Side, SideBySide
from .questions.groups.result import GroupScore, GroupScores
from .questions.program.program import AnswerSet, AnswerSets, Program
from .questions.query.contingencies import Contingencies, Contingency
from .questions.query.listing import Listing, Versions
from .questions.query.result import Among, QueryResult, Version
from .questions.query.some_or_every import Finding, Mode
from .questions.query.twins import Twins
from .questions.shap.result import BesideShap
from .questions.why.answer import Answer, Doubt
from .questions.why.contrast import Contrast, Interval, Linked, Pair
from .questions.why.route import Route
from .questions.why.score import Score, Witness
from .questions.why.selection import MOST_REASONS
from .record import decision_record
from .rules import Rule, Rules, RulesError
from .rules.graph.equations import Equation
from .search.interface import Method
from .suggestions.related import RelatedPair
from .suggestions.result import Suggestion, Suggestions
from .tables.codes import Special
from .verdict import Verdict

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
    "Band",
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
    "Equation",
    "Explainer",
    "Fairness",
    "Finding",
    "Flips",
    "GroupScore",
    "GroupScores",
    "Interval",
    "Linked",
    "Listing",
    "LoadedModel",
    "Method",
    "Mistakes",
    "Mode",
    "ModelComparison",
    "ModelError",
    "Names",
    "Neighbour",
    "NoLineError",
    "Origin",
    "Outcomes",
    "Pair",
    "Program",
    "QueryResult",
    "QuestionError",
    "RatherThanError",
    "RelatedPair",
    "Responsibility",
    "Route",
    "Rule",
    "Rules",
    "RulesError",
    "Score",
    "Side",
    "SideBySide",
    "Special",
    "Suggestion",
    "Suggestions",
    "Twins",
    "Verdict",
    "Version",
    "Versions",
    "Witness",
    "ask",
    "at_least",
    "at_most",
    "decision_record",
    "json_ready",
    "plan_text",
    "prepare",
    "prepare_beside_trees",
]
