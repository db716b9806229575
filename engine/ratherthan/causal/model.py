"""A structural causal model, and the questions that it answers."""

import time
from collections.abc import Collection, Mapping
from numbers import Integral, Real
from os import PathLike
from typing import Any, Self

from ratherthan.causal import stored
from ratherthan.causal.answers.parts import CausalContrast, Cause, Difference, Responsibility
from ratherthan.causal.circuits.gates import partial_deadline
from ratherthan.causal.questions import causes
from ratherthan.causal.questions.answer import (
    BifactualAnswer,
    CausalAnswer,
    CausalQuestion,
    ExplanationAnswer,
)
from ratherthan.causal.questions.bifactual import bifactual_causes
from ratherthan.causal.questions.claims.check import check_claim
from ratherthan.causal.questions.claims.result import ClaimCheck
from ratherthan.causal.questions.explanations import explain
from ratherthan.causal.situation import Situation
from ratherthan.causal.structure import Structure, World, brief
from ratherthan.errors import QuestionError
from ratherthan.saving import write_whole

# The rest of the budget is for ordering the answers and releasing the solver.
_SEARCH_SHARE = 0.9
# Seconds. A large model's answers are long, and Python may pause to sweep its many objects.
_KEPT_A_VARIABLE = 1e-5
_CAUSES_SHARE = 0.8


class CausalModel(Structure):
    """Finite variables with acyclic equations. Build one with `from_dict` or `load`.

    In every question, `context` gives each input its value, and `fact`, `foil`, `surrogate` and
    `knows` are expressions over the variables. Variables named in the first three are never cited.
    After `budget` seconds a question returns what it has, marked as not exact. `limit` stops after
    that many answers, which come smallest first, and `among` lets only those variables change.
    """

    @classmethod
    def from_dict(cls, spec: Mapping[str, Any]) -> Self:
        """Build a model from `{"variables": {name: {"values": [...], "equation": ...}}}`.

        Raises
        ------
        CausalModelError
            For a cycle, an unknown name or a value outside its domain, naming the variable.
        """
        return cls(stored.read_variables(spec))

    @classmethod
    def from_json(cls, content: bytes | str) -> Self:
        return cls.from_dict(stored.read_json(content))

    @classmethod
    def load(cls, path: str | PathLike[str]) -> Self:
        return cls.from_json(stored.read_bytes(path))

    def to_dict(self) -> dict[str, Any]:
        return stored.write_variables(self.variables.values())

    def to_json(self) -> str:
        """The model's file, with one line a variable."""
        return stored.write_json(self.variables.values())

    def save(self, path: str | PathLike[str]) -> None:
        write_whole(path, lambda stream: stream.write(self.to_json().encode()))

    def intervene(self, interventions: World) -> Self:
        """The model in which these variables' equations are replaced by constants."""
        described = self.to_dict()
        for name, value in self.setting(interventions, "intervention").items():
            described["variables"][name]["equation"] = repr(value)
        return self.from_dict(described)

    def __repr__(self) -> str:
        return f"<CausalModel: {len(self.variables)} variables, {len(self.inputs)} of them inputs>"

    def actual_causes(
        self,
        context: World,
        fact: str,
        *,
        among: Collection[str] | None = None,
        limit: int | None = None,
        budget: float = 10.0,
    ) -> CausalAnswer[Cause]:
        """The minimal sets whose change, with others held, undoes the fact (Halpern, 2015)."""
        ends_at = self._ends_at(budget)
        question = self.question("actual_causes", context, fact)
        return causes.actual_causes(question, ends_at, self._names(among), _limit(limit))

    def partial_causes(
        self, context: World, fact: str, *, limit: int | None = 1000, budget: float = 10.0
    ) -> CausalAnswer[Cause]:
        """The non-empty subsets of actual causes, each with the witness of one that holds it."""
        ends_at = self._ends_at(budget)
        question = self.question("partial_causes", context, fact)
        return causes.partial_causes(question, ends_at, _limit(limit))

    def sufficient_causes(
        self, context: World, fact: str, *, limit: int | None = 1000, budget: float = 10.0
    ) -> CausalAnswer[Cause]:
        """The true supersets of actual causes, each with the witness of one that it holds."""
        ends_at = self._ends_at(budget)
        question = self.question("sufficient_causes", context, fact)
        return causes.sufficient_causes(question, ends_at, _limit(limit))

    def responsibility(
        self, context: World, fact: str, *, budget: float = 10.0
    ) -> CausalAnswer[Responsibility]:
        """Each variable's degree of responsibility (Halpern, 2016), which is not x-Resp."""
        ends_at = self._ends_at(budget)
        return causes.responsibility(self.question("responsibility", context, fact), ends_at)

    def counterfactual_causes(
        self,
        context: World,
        fact: str,
        foil: str,
        *,
        among: Collection[str] | None = None,
        limit: int | None = None,
        budget: float = 10.0,
    ) -> CausalAnswer[CausalContrast]:
        """Every minimal change that gives the foil in place of the fact (Miller, Definition 1)."""
        ends_at = self._ends_at(budget)
        question = self.question("counterfactual_causes", context, fact, foil=foil)
        return causes.counterfactual_causes(question, ends_at, self._names(among), _limit(limit))

    def presupposed_causes(
        self,
        context: World,
        fact: str,
        foil: str,
        *,
        among: Collection[str] | None = None,
        limit: int | None = None,
        budget: float = 10.0,
    ) -> CausalAnswer[Cause]:
        """The causes of the fact, given that exactly one of fact and foil holds."""
        ends_at = self._ends_at(budget)
        question = self.question("presupposed_causes", context, fact, foil=foil)
        return causes.actual_causes(question, ends_at, self._names(among), _limit(limit))

    def bifactual_causes(
        self,
        context: World,
        fact: str,
        other_context: World,
        surrogate: str,
        *,
        other_model: Structure | None = None,
        budget: float = 10.0,
    ) -> BifactualAnswer:
        """What differs between the causes of two real outcomes (Definitions 2 and 3)."""
        ends_at, other = self._ends_at(budget), self._other(other_model, other_context)
        question = self.question("bifactual_causes", context, fact, other, surrogate=surrogate)
        return bifactual_causes(question, ends_at)

    def explanations(
        self,
        context: World,
        fact: str,
        *,
        knows: str = "True",
        unknown_equations: Collection[str] = (),
        budget: float = 10.0,
    ) -> ExplanationAnswer[Cause]:
        """The actual causes, less what the listener knows, with rules for equations they lack."""
        ends_at, unknown = self._ends_at(budget), [_equations(self, unknown_equations)]
        question = self.question("explanations", context, fact, knows=knows)
        found = causes.actual_causes(question, partial_deadline(ends_at, _CAUSES_SHARE))
        return explain(found, unknown, ends_at)

    def counterfactual_explanations(
        self,
        context: World,
        fact: str,
        foil: str,
        *,
        knows: str = "True",
        unknown_equations: Collection[str] = (),
        budget: float = 10.0,
    ) -> ExplanationAnswer[CausalContrast]:
        """The contrasts' causal variables, less what the listener knows (Definitions 4, 5, 8)."""
        ends_at, unknown = self._ends_at(budget), [_equations(self, unknown_equations)]
        kind = "counterfactual_explanations"
        question = self.question(kind, context, fact, foil=foil, knows=knows)
        found = causes.counterfactual_causes(question, partial_deadline(ends_at, _CAUSES_SHARE))
        return explain(found, unknown, ends_at)

    def bifactual_explanations(
        self,
        context: World,
        fact: str,
        other_context: World,
        surrogate: str,
        *,
        other_model: Structure | None = None,
        knows: str = "True",
        other_knows: str = "True",
        unknown_equations: Collection[str] = (),
        other_unknown_equations: Collection[str] = (),
        budget: float = 10.0,
    ) -> ExplanationAnswer[Difference]:
        """The bi-factual causes, less what is known in both situations (Definitions 6 to 8)."""
        ends_at, other = self._ends_at(budget), self._other(other_model, other_context)
        unknown = [
            _equations(self, unknown_equations),
            _equations(other.model, other_unknown_equations),
        ]
        statements = {"surrogate": surrogate, "knows": knows, "other_knows": other_knows}
        question = self.question("bifactual_explanations", context, fact, other, **statements)
        return explain(
            bifactual_causes(question, partial_deadline(ends_at, _CAUSES_SHARE)), unknown, ends_at
        )

    def check_claim(
        self,
        context: World,
        fact: str,
        claim: World,
        *,
        instead: World | None = None,
        foil: str | None = None,
        other_context: World | None = None,
        surrogate: str | None = None,
        other_model: Structure | None = None,
        knows: str | None = None,
        other_knows: str | None = None,
        accepts: bool = True,
        budget: float = 10.0,
    ) -> ClaimCheck:
        """Test a proposed cause, or with `knows` an explanation, against each printed clause.

        With a foil or surrogate, `instead` is the pair's second half. A listener who `accepts` the
        question knows its statements too; otherwise their contexts are just those of `knows`.
        """
        ends_at = self._ends_at(budget)
        other = None if other_context is None else self._other(other_model, other_context)
        given = {"foil": foil, "surrogate": surrogate, "knows": knows, "other_knows": other_knows}
        texts = {role: text for role, text in given.items() if text is not None}
        question = self.question("check_claim", context, fact, other, **texts)
        return check_claim(question, claim, instead, accepts, ends_at)

    def question(
        self, kind: str, context: World, fact: str, other: Situation | None = None, /, **texts: str
    ) -> CausalQuestion:
        """Read a question. `texts` are its `foil`, `surrogate`, `knows` and `other_knows`."""
        situation, statement = Situation(self, context), self.formula(fact, "fact")
        there = other.model if other else self
        read = {
            role: (self if role in ("foil", "knows") else there).formula(text, role)
            for role, text in texts.items()
        }
        return CausalQuestion(kind, situation, statement, other, **read)

    def _ends_at(self, budget: float) -> float:
        if not isinstance(budget, (float, Real)) or not float(budget) > 0:
            message = f"budget must be a positive number of seconds, not {brief(budget)}."
            raise QuestionError(message)
        seconds = _SEARCH_SHARE * min(float(budget), 1e9)
        return time.monotonic() + max(seconds - _KEPT_A_VARIABLE * len(self.variables), seconds / 2)

    def _other(self, model: Structure | None, context: World) -> Situation:
        if not isinstance(model, Structure | None):
            raise QuestionError(f"other_model must be a CausalModel, not {brief(model)}.")
        try:
            return Situation(model or self, context)
        except QuestionError as error:
            raise QuestionError(f"In the other situation: {error}") from None

    def _names(self, names: Collection[str] | None) -> set[str] | None:
        return None if names is None else _variables(self, names)


def _variables(model: Structure, names: Collection[str]) -> set[str]:
    if isinstance(names, str) or not isinstance(names, Collection):
        raise QuestionError(f"Give a list of variables, not {brief(names)}.")
    return {model.variable(name).name for name in names}


def _equations(model: Structure, names: Collection[str]) -> set[str]:
    if inputs := _variables(model, names).intersection(model.inputs):
        raise QuestionError(f"{min(inputs)!r} is an input, so it has no equation to be unknown.")
    return set(names)


def _limit(limit: int | None) -> int | None:
    if limit is not None and (not isinstance(limit, Integral) or not 1 <= limit < 2**63):
        raise QuestionError(f"limit must be a whole number from 1, not {brief(limit)}.")
    return limit
