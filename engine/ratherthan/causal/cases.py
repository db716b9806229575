"""Cases: a causal model, a context and a question as JSON, answered as JSON."""

import inspect
import json
from collections.abc import Mapping
from typing import Any

from ratherthan.causal.model import CausalModel
from ratherthan.causal.questions.answer import CausalAnswer, CausalFinding
from ratherthan.causal.questions.bifactual import BifactualAnswer
from ratherthan.causal.questions.causes import CausalContrast, Cause
from ratherthan.causal.questions.claims.result import ClaimCheck
from ratherthan.causal.questions.classifier_scores import ClassifierScores, classifier_scores
from ratherthan.causal.questions.explanations import ExplanationAnswer
from ratherthan.causal.structure import brief
from ratherthan.errors import QuestionError
from ratherthan.rules import Rules

KINDS = (
    "actual_causes",
    "partial_causes",
    "sufficient_causes",
    "responsibility",
    "counterfactual_causes",
    "presupposed_causes",
    "bifactual_causes",
    "explanations",
    "counterfactual_explanations",
    "bifactual_explanations",
)
SCORES, CLAIM = "classifier_scores", "check_claim"
_FROM_CASE = ("context", "other_context", "other_model")


def ask(
    case: Mapping[str, Any], budget: float = 10.0, rules: Rules | None = None
) -> dict[str, Any]:
    """Answer a question about a causal model, given and returned in JSON's own types.

    Parameters
    ----------
    case : mapping
        Has `model`, `context` and `question`, and for a bi-factual question `other_context` and
        perhaps `other_model`. The question's `kind` names a method of `CausalModel`, or is
        "classifier_scores". Its other keys are that method's arguments.
    budget : float
        Seconds to search for.
    rules : Rules, optional
        Rules on the inputs. Only a "classifier_scores" question takes them.

    Returns
    -------
    dict
        Has `status` and `answers`, and `"exact": False` if the search was cut short.

    Examples
    --------
    >>> from ratherthan_datasets.causal_models import MODELS
    >>> case = {"model": MODELS["fire"].spec, "context": {"L": True, "MD": True}}
    >>> ask({**case, "question": {"kind": "responsibility", "fact": "FF"}})
    {'status': 'ok', 'answers': {'L': '1/2', 'MD': '1/2'}}
    """
    result = answer(case, budget, rules)
    if isinstance(result, ClaimCheck):
        return result.to_dict()
    if isinstance(result, ClassifierScores):
        return _with_sorted_lists(result.to_dict())
    described: dict[str, Any] = {"status": result.status, "answers": _answers(result)}
    if result.was_searched:
        if isinstance(result, BifactualAnswer) and case.get("other_model") is not None:
            described["equations"] = [*result.equations]
            described["other_equations"] = [*result.other_equations]
        question = case["question"]
        is_general = question.get("unknown_equations") or question.get("other_unknown_equations")
        if isinstance(result, ExplanationAnswer) and is_general:
            described["rules"] = [rule.to_dict() for rule in result.rules]
            if result.other_world is not None:
                described["other_rules"] = [rule.to_dict() for rule in result.other_rules]
    if not result.exact:
        described["exact"] = False
    return _with_sorted_lists(described)


def answer(
    case: Mapping[str, Any], budget: float = 10.0, rules: Rules | None = None
) -> CausalAnswer[Any] | ClassifierScores | ClaimCheck:
    """Answer a case as `ask` does, but return the result object, which has sentences."""
    if not isinstance(case, Mapping) or not isinstance(case.get("question"), Mapping):
        raise QuestionError("A case is one object with a 'model', a 'context' and a 'question'.")
    arguments = dict(case["question"])
    if (kind := arguments.pop("kind", None)) not in (*KINDS, SCORES, CLAIM):
        kinds = ", ".join([*KINDS, SCORES, CLAIM])
        raise QuestionError(f"The question's kind is {brief(kind)}; choose from {kinds}.")
    method = classifier_scores if kind == SCORES else getattr(CausalModel, kind)
    if not isinstance(arguments.get("rules"), Rules | None):
        raise QuestionError("A case holds no rules. Give them beside it.")
    arguments.setdefault("budget", budget)
    if rules is not None:
        arguments["rules"] = rules
    arguments |= {key: case[key] for key in _FROM_CASE if case.get(key) is not None}
    _, *parameters = inspect.signature(method).parameters.values()
    if unknown := [key for key in arguments if key not in [each.name for each in parameters]]:
        raise QuestionError(f"A question of kind {kind} takes no {brief(unknown[0])}.")
    for parameter in parameters:
        if parameter.default is parameter.empty and parameter.name not in arguments:
            raise QuestionError(f"A question of kind {kind} needs {parameter.name!r}.")
    if "other_model" in arguments:
        arguments["other_model"] = CausalModel.from_dict(arguments["other_model"])
    return method(CausalModel.from_dict(case.get("model", {})), **arguments)


def _answers(result: CausalAnswer[Any]) -> Any:
    if result.question.kind == "responsibility" and result.was_searched:
        return {score.variable: str(score.degree) for score in result.answers}
    return [_entry(item, result.question.kind) for item in result.answers]


def _entry(item: CausalFinding, kind: str) -> Any:
    if isinstance(item, Cause):
        return dict(item.actual)
    if isinstance(item, CausalContrast) and kind == "counterfactual_causes":
        return {**item.columns(), "held": item.held, "causal": sorted(item.causal)}
    return item.columns()


def _with_sorted_lists(described: dict[str, Any]) -> dict[str, Any]:
    """Sort lists by their JSON text with sorted keys, so that equal answers are written alike."""
    for key, value in described.items():
        if isinstance(value, list):
            described[key] = sorted(value, key=lambda item: json.dumps(item, sort_keys=True))
        elif isinstance(value, dict):
            _with_sorted_lists(value)
    return described
