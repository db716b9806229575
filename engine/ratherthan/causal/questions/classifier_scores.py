"""Bertossi's scores for a causal model, read as a classifier from its inputs to the fact."""

import math
from collections.abc import Mapping
from dataclasses import replace
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ratherthan import language
from ratherthan.arrays import Bools
from ratherthan.causal.structure import Structure, World
from ratherthan.errors import QuestionError
from ratherthan.explainer import Explainer
from ratherthan.language import Apply, Expression
from ratherthan.rules import Rules

MAX_VERSIONS = 200_000


class ClassifierScores(NamedTuple):
    """The status, text and scores of `Explainer.why`'s answer, and each minimal counterfactual."""

    status: str
    text: str
    scores: Mapping[str, Any]
    minimal: list[dict[str, Any]]
    exact: bool

    def lines(self) -> list[str]:
        return self.text.splitlines()

    def to_dict(self) -> dict[str, Any]:
        if self.status not in ("ok", "no_counterfactual", "undecided"):
            return {"status": self.status, "answers": []}
        fewest = min(map(len, self.minimal), default=0)
        minimum = [changes for changes in self.minimal if len(changes) == fewest]
        answers: dict[str, Any] = {"minimal": self.minimal, "minimum": minimum}
        for key in ("x_resp", "counter", "resp"):
            answers[key] = {
                name: str(Fraction(getattr(score, key)).limit_denominator(10**7))
                for name, score in self.scores.items()
            }
        cut_short = {} if self.exact else {"exact": False}
        return {"status": self.status, "answers": answers, **cut_short}


def classifier_scores(
    model: Structure,
    context: World,
    fact: str,
    *,
    forbid: str | None = None,
    weight: str | None = None,
    rules: Rules | None = None,
    budget: float = 10.0,
) -> ClassifierScores:
    """Ask `Explainer.why` about the context. `forbid` and `weight` are expressions on inputs."""
    world, statement = model.solve(context), model.formula(fact, "fact")
    rules = rules or Rules()
    if forbid is not None:
        _on_inputs(model, forbid, "forbid")
        rules = replace(rules, forbid=(*rules.forbid, forbid))
    weights = _weights(model, "1" if weight is None else weight)
    domains = {name: model.variables[name].values for name in model.inputs}
    if not domains or math.prod(map(len, domains.values())) > MAX_VERSIONS:
        raise QuestionError(f"The inputs must have from 1 to {MAX_VERSIONS:,} combinations.")
    if not language.holds(statement, world):
        return ClassifierScores("fact_false", "The fact is false in this context.", {}, [], True)

    def classify(frame: pd.DataFrame) -> Bools:
        values = {name: frame[name].to_numpy(dtype=object) for name in domains}
        for name in model.upstream(language.names(statement)):
            if expression := model.variables[name].expression:
                values[name] = language.evaluate_arrays(expression, values)
        return np.broadcast_to(language.holds_arrays(statement, values), len(frame))

    row = {name: world[name] for name in domains}
    length = max(map(len, domains.values()))
    # As categories, numbers take the listed values only, and none between them.
    data = pd.DataFrame(
        {name: pd.Categorical((values * length)[:length]) for name, values in domains.items()}
    )
    explainer = Explainer(classify, data, rules=rules, weights=weights)
    answer = explainer.why(row, max_changes=len(domains), budget=budget)
    minimal, exact = [], answer.exact
    if answer.contrasts:
        # A contrast shows one choice of values for its set of columns; a case lists them all.
        listing = explainer.counterfactuals(row, among="minimal", budget=budget).first(MAX_VERSIONS)
        minimal = [dict(version.changes) for version in listing.versions]
        exact = exact and listing.complete
    return ClassifierScores(answer.status, str(answer), answer.scores or {}, minimal, exact)


def _on_inputs(model: Structure, text: str, role: str) -> Expression:
    expression = model.formula(text, f"{role} expression")
    if computed := [name for name in language.names(expression) if name not in model.inputs]:
        raise QuestionError(f"{role} may name inputs only, and {computed[0]!r} has an equation.")
    return expression


def _weights(model: Structure, text: str) -> dict[str, dict[Any, float]]:
    """Return each input's weights, from a product whose factors read one input each."""
    weights = {name: dict.fromkeys(model.variables[name].domain, 1.0) for name in model.inputs}
    factors = [_on_inputs(model, text, "weight")]
    while factors:
        factor = factors.pop()
        match factor, language.names(factor):
            case _, ():
                pass
            case _, (name,):
                for value in weights[name]:
                    share = language.evaluate(factor, {name: value})
                    if not isinstance(share, int | float) or share < 0:
                        raise QuestionError(f"The weight of {name} = {value!r} must be 0 or more.")
                    weights[name][value] *= share
            case Apply("*", operands), _:
                factors += operands
            case _:
                raise QuestionError("weight must be a product of factors that read one input each.")
    return weights
