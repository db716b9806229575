"""A structural causal model, and the questions that it answers."""

import copy
import time
from collections.abc import Collection, Mapping
from numbers import Integral, Real
from os import PathLike
from typing import Any, Self

from ratherthan.causal import stored
from ratherthan.causal.budget import partial_deadline
from ratherthan.causal.questions import causes
from ratherthan.causal.questions.answer import CausalAnswer
from ratherthan.causal.questions.bifactual import BifactualAnswer, Difference, bifactual_causes
from ratherthan.causal.questions.causes import CausalContrast, Cause
from ratherthan.causal.questions.claims.check import check_claim
from ratherthan.causal.questions.claims.result import ClaimCheck
from ratherthan.causal.questions.contexts import FoundContext, nearest_context
from ratherthan.causal.questions.explanations import ExplanationAnswer, explain
from ratherthan.causal.questions.question import CausalQuestion
from ratherthan.causal.questions.responsibility import CausalResponsibility, responsibility
from ratherthan.causal.structure import Situation, Structure, World, brief
from ratherthan.errors import QuestionError
from ratherthan.saving import write_whole

# The rest of the budget is for ordering the answers and releasing the solver.
_SEARCH_SHARE = 0.9
# Seconds. A large model's answers are long, and garbage collection may pause for its objects.
_RESERVED_PER_VARIABLE = 1e-5
# Of an explanation's time, this goes to finding the causes.
_CAUSES_SHARE = 0.8


class CausalModel(Structure):
    """Variables with finite domains and acyclic equations, and the questions that they answer.

    Build one with `from_dict`, `from_json` or `load`. Its questions share these parameters.

    context : mapping
        The value of each input.
    fact : str
        The expression to explain. Variables that it, a foil or a surrogate names are never cited.
    budget : float
        Seconds, after which the answer has what was found, and is marked as not exact.
    limit : int or None
        Stop after this many findings, which come smallest first.
    among : collection of str, optional
        Let only these variables change.

    Examples
    --------
    Either lightning or a dropped match sets a forest on fire:

    >>> flag = {"values": [False, True]}
    >>> variables = {"L": flag, "MD": flag, "FF": {**flag, "equation": "L or MD"}}
    >>> fire = CausalModel.from_dict({"variables": variables})
    >>> fire.actual_causes({"L": True, "MD": True}, "FF").headline()
    'Because L is true and MD is true.'
    """

    @classmethod
    def from_dict(cls, spec: Mapping[str, Any]) -> Self:
        """Build a model from its stored form.

        Parameters
        ----------
        spec : mapping
            Its "variables" map each name to "values", and perhaps an "equation" and a "label".
            It may have a "name".

        Returns
        -------
        CausalModel

        Raises
        ------
        CausalModelError
            For a cycle, an unknown name or a value outside its domain, naming the variable.

        Examples
        --------
        >>> CausalModel.from_dict({"variables": {"rain": {"values": [False, True]}}})
        <CausalModel: 1 variables, 1 of them inputs>
        """
        model = cls(stored.read_variables(spec))
        model.name = stored.checked_name(spec.get("name"))
        return model

    @classmethod
    def from_json(cls, content: bytes | str) -> Self:
        """Build a model from the content of a file.

        Parameters
        ----------
        content : bytes or str
            JSON in the form that `from_dict` takes.

        Returns
        -------
        CausalModel

        Examples
        --------
        >>> CausalModel.from_json('{"variables": {"legs": {"values": [6, 8]}}}').inputs
        ('legs',)
        """
        return cls.from_dict(stored.read_json(content))

    @classmethod
    def load(cls, path: str | PathLike[str]) -> Self:
        """Read a model from a file. See `save` for an example.

        Parameters
        ----------
        path : str or path
            A JSON file in the form that `from_dict` takes.

        Returns
        -------
        CausalModel
        """
        return cls.from_json(stored.read_bytes(path))

    def to_dict(self) -> dict[str, Any]:
        """Return the stored form, which `from_dict` reads."""
        return stored.write_dict(self.name, self.variables.values())

    def to_json(self) -> str:
        """Return the content of the model's file, with one line for each variable."""
        return stored.write_json(self.to_dict())

    def save(self, path: str | PathLike[str]) -> None:
        """Write the model to a file, whole or not at all.

        Parameters
        ----------
        path : str or path
            Where to write the JSON.

        Examples
        --------
        >>> from ratherthan_datasets.causal_models import MODELS
        >>> fire = CausalModel.from_dict(MODELS["fire"].spec)
        >>> from tempfile import TemporaryDirectory
        >>> with TemporaryDirectory() as folder:
        ...     fire.save(f"{folder}/fire.json")
        ...     CausalModel.load(f"{folder}/fire.json").inputs
        ('L', 'MD')
        """
        write_whole(path, lambda stream: stream.write(self.to_json().encode()))

    def named(self, name: str) -> Self:
        """Give the model another `name`, which its file keeps and its reports show.

        Parameters
        ----------
        name : str
            Empty for none.

        Returns
        -------
        CausalModel
            A new model.

        Examples
        --------
        >>> model = CausalModel.from_dict({"variables": {"rain": {"values": [False, True]}}})
        >>> model.named("Weather").to_dict()["name"]
        'Weather'
        """
        model = copy.copy(self)
        model.name = stored.checked_name(name)
        return model

    def intervene(self, interventions: World) -> Self:
        """Replace some variables' equations by constants.

        Parameters
        ----------
        interventions : mapping
            The value of each such variable.

        Returns
        -------
        CausalModel
            A new model.

        Examples
        --------
        >>> from ratherthan_datasets.causal_models import MODELS
        >>> fire = CausalModel.from_dict(MODELS["fire"].spec)
        >>> fire.intervene({"FF": False}).holds("FF", {"L": True, "MD": True})
        False
        """
        described = self.to_dict()
        for name, value in self.setting(interventions, "intervention").items():
            described["variables"][name]["equation"] = repr(value)
        return self.from_dict(described)

    def __repr__(self) -> str:
        return f"<CausalModel: {len(self.variables)} variables, {len(self.inputs)} of them inputs>"

    def find_context(self, statement: str, near: World, *, budget: float = 10.0) -> FoundContext:
        """Find inputs that make a statement true, changing as few as possible.

        Parameters
        ----------
        statement : str
            An expression over the variables.
        near : mapping
            The context to start from.
        budget
            See `CausalModel`.

        Returns
        -------
        FoundContext

        Examples
        --------
        >>> from ratherthan_datasets.causal_models import MODELS
        >>> fire = CausalModel.from_dict(MODELS["fire"].spec)
        >>> fire.find_context("not FF", {"L": True, "MD": False}).context
        {'L': False, 'MD': False}
        """
        ends_at = self._ends_at(budget)
        return nearest_context(Situation(self, near), self.formula(statement, "statement"), ends_at)

    def actual_causes(
        self,
        context: World,
        fact: str,
        *,
        among: Collection[str] | None = None,
        limit: int | None = None,
        budget: float = 10.0,
    ) -> CausalAnswer[Cause]:
        """Find the minimal sets whose change, with others held, undoes the fact (Halpern, 2015).

        Parameters
        ----------
        context, fact, among, limit, budget
            See `CausalModel`.

        Returns
        -------
        CausalAnswer of Cause

        Examples
        --------
        >>> from ratherthan_datasets.causal_models import MODELS
        >>> rocks = CausalModel.from_dict(MODELS["rocks"].spec)
        >>> cause = rocks.actual_causes({"ST": True, "BT": True}, "BS").answers[0]
        >>> cause.actual, cause.witness.held
        ({'ST': True}, {'BH': False})
        """
        ends_at = self._ends_at(budget)
        question = self.question("actual_causes", context, fact)
        return causes.actual_causes(question, ends_at, *self._limits(among, limit))

    def partial_causes(
        self, context: World, fact: str, *, limit: int | None = 1000, budget: float = 10.0
    ) -> CausalAnswer[Cause]:
        """Find the non-empty subsets of actual causes.

        Parameters
        ----------
        context, fact, limit, budget
            See `CausalModel`.

        Returns
        -------
        CausalAnswer of Cause
            Each has the witness of an actual cause that contains it.

        Examples
        --------
        >>> from ratherthan_datasets.causal_models import MODELS
        >>> fire = CausalModel.from_dict(MODELS["fire"].spec)
        >>> [cause.names for cause in fire.partial_causes({"L": True, "MD": True}, "FF").answers]
        [('L',), ('MD',), ('L', 'MD')]
        """
        ends_at = self._ends_at(budget)
        question = self.question("partial_causes", context, fact)
        return causes.partial_causes(question, ends_at, _checked_limit(limit))

    def sufficient_causes(
        self, context: World, fact: str, *, limit: int | None = 1000, budget: float = 10.0
    ) -> CausalAnswer[Cause]:
        """Find the actual causes, and all their supersets of actual values.

        Parameters
        ----------
        context, fact, limit, budget
            See `CausalModel`.

        Returns
        -------
        CausalAnswer of Cause
            Each has the witness of an actual cause that it contains.

        Examples
        --------
        >>> from ratherthan_datasets.causal_models import MODELS
        >>> fire = CausalModel.from_dict(MODELS["fire"].spec)
        >>> answer = fire.sufficient_causes({"L": True, "MD": False}, "FF")
        >>> [cause.names for cause in answer.answers]
        [('L',), ('L', 'MD')]
        """
        ends_at = self._ends_at(budget)
        question = self.question("sufficient_causes", context, fact)
        return causes.sufficient_causes(question, ends_at, _checked_limit(limit))

    def responsibility(
        self, context: World, fact: str, *, budget: float = 10.0
    ) -> CausalAnswer[CausalResponsibility]:
        """Find each variable's degree of responsibility (Halpern, 2016), which is not x-Resp.

        Parameters
        ----------
        context, fact, budget
            See `CausalModel`.

        Returns
        -------
        CausalAnswer of Responsibility
            A degree is 1/k, for the fewest k changed and held in a cause with the variable, or 0.

        Examples
        --------
        >>> from ratherthan_datasets.causal_models import MODELS
        >>> fire = CausalModel.from_dict(MODELS["fire"].spec)
        >>> fire.responsibility({"L": True, "MD": True}, "FF").answers[0].degree
        Fraction(1, 2)
        """
        ends_at = self._ends_at(budget)
        return responsibility(self.question("responsibility", context, fact), ends_at)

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
        """Find every minimal change that gives the foil, not the fact (Miller, Definition 1).

        Parameters
        ----------
        context, fact, among, limit, budget
            See `CausalModel`.
        foil : str
            The expression that might have been true instead.

        Returns
        -------
        CausalAnswer of CausalContrast

        Examples
        --------
        >>> from ratherthan_datasets.causal_models import MODELS
        >>> fire = CausalModel.from_dict(MODELS["fire"].spec)
        >>> fire.counterfactual_causes({"L": True, "MD": True}, "FF", "not FF").answers[0].instead
        {'L': False, 'MD': False}
        """
        ends_at = self._ends_at(budget)
        question = self.question("counterfactual_causes", context, fact, foil=foil)
        return causes.counterfactual_causes(question, ends_at, *self._limits(among, limit))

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
        """Find the causes of the fact, given that exactly one of fact and foil holds.

        Parameters
        ----------
        context, fact, among, limit, budget
            See `CausalModel`.
        foil : str
            The expression that might have been true instead.

        Returns
        -------
        CausalAnswer of Cause

        Examples
        --------
        >>> from ratherthan_datasets.causal_models import MODELS
        >>> fire = CausalModel.from_dict(MODELS["fire"].spec)
        >>> fire.presupposed_causes({"L": True, "MD": False}, "FF", "not FF").answers[0].actual
        {'L': True}
        """
        ends_at = self._ends_at(budget)
        question = self.question("presupposed_causes", context, fact, foil=foil)
        return causes.actual_causes(question, ends_at, *self._limits(among, limit))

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
        """Find what differs between the causes of two real outcomes (Definitions 2 and 3).

        Parameters
        ----------
        context, fact, budget
            See `CausalModel`.
        other_context : mapping
            The inputs of the second situation.
        surrogate : str
            What is true there.
        other_model : CausalModel, optional
            The second situation's model, if it is not this one.

        Returns
        -------
        BifactualAnswer

        Examples
        --------
        >>> from ratherthan_datasets.causal_models import MODELS
        >>> fire = CausalModel.from_dict(MODELS["fire"].spec)
        >>> here, there = {"L": True, "MD": False}, {"L": False, "MD": False}
        >>> fire.bifactual_causes(here, "FF", there, "not FF").headline()
        'Because “Lightning strikes” is true here but false there.'
        """
        ends_at, other = self._ends_at(budget), self._other_situation(other_model, other_context)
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
        """Find the actual causes, less what a listener knows, and rules for equations they lack.

        Parameters
        ----------
        context, fact, budget
            See `CausalModel`.
        knows : str
            An expression that the listener knows to be true.
        unknown_equations : collection of str
            The variables whose equations the listener lacks.

        Returns
        -------
        ExplanationAnswer of Cause

        Examples
        --------
        >>> from ratherthan_datasets.causal_models import MODELS
        >>> fire = CausalModel.from_dict(MODELS["fire"].spec)
        >>> fire.explanations({"L": True, "MD": True}, "FF", knows="L").answers[0].actual
        {'MD': True}
        """
        ends_at, unknown = self._ends_at(budget), [_checked_equations(self, unknown_equations)]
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
        """Find the contrasts' causal variables, less what a listener knows (Definitions 4, 5, 8).

        Parameters
        ----------
        context, fact, budget
            See `CausalModel`.
        foil : str
            The expression that might have been true instead.
        knows : str
            An expression that the listener knows to be true.
        unknown_equations : collection of str
            The variables whose equations the listener lacks.

        Returns
        -------
        ExplanationAnswer of CausalContrast

        Examples
        --------
        >>> from ratherthan_datasets.causal_models import MODELS
        >>> fire = CausalModel.from_dict(MODELS["fire"].spec)
        >>> both = {"L": True, "MD": True}
        >>> fire.counterfactual_explanations(both, "FF", "not FF", knows="L").answers[0].instead
        {'MD': False}
        """
        ends_at, unknown = self._ends_at(budget), [_checked_equations(self, unknown_equations)]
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
        """Find the bi-factual causes, less what is known in both situations (Definitions 6 to 8).

        Parameters
        ----------
        context, fact, budget
            See `CausalModel`.
        other_context, surrogate, other_model
            As for `bifactual_causes`.
        knows, unknown_equations, other_knows, other_unknown_equations
            As for `explanations`, in the first situation and in the second.

        Returns
        -------
        ExplanationAnswer of Difference

        Examples
        --------
        >>> from ratherthan_datasets.causal_models import MODELS
        >>> fire = CausalModel.from_dict(MODELS["fire"].spec)
        >>> here, there = {"L": True, "MD": False}, {"L": False, "MD": False}
        >>> fire.bifactual_explanations(here, "FF", there, "not FF", knows="L").status
        'nothing_new'
        """
        ends_at, other = self._ends_at(budget), self._other_situation(other_model, other_context)
        unknown = [
            _checked_equations(self, unknown_equations),
            _checked_equations(other.model, other_unknown_equations),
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
        """Test a proposed cause or explanation against each clause as Miller prints it.

        Parameters
        ----------
        context, fact, budget
            See `CausalModel`.
        claim : mapping
            The variables and values that are offered as the cause.
        instead : mapping, optional
            With a foil or surrogate, the same variables' other values.
        foil, other_context, surrogate, other_model : optional
            As for `counterfactual_causes` and `bifactual_causes`.
        knows, other_knows : str, optional
            What the listener knows. With either, the claim is tested as an explanation.
        accepts : bool
            Whether the listener also knows the question's own statements.

        Returns
        -------
        ClaimCheck

        Examples
        --------
        >>> from ratherthan_datasets.causal_models import MODELS
        >>> fire = CausalModel.from_dict(MODELS["fire"].spec)
        >>> fire.check_claim({"L": True, "MD": True}, "FF", {"L": True}).headline()
        'As printed, this is not an actual cause: it fails AC2.'
        """
        ends_at = self._ends_at(budget)
        other = None if other_context is None else self._other_situation(other_model, other_context)
        given = {"foil": foil, "surrogate": surrogate, "knows": knows, "other_knows": other_knows}
        texts = {role: text for role, text in given.items() if text is not None}
        question = self.question("check_claim", context, fact, other, **texts)
        return check_claim(question, claim, instead, accepts, ends_at)

    def question(
        self, kind: str, context: World, fact: str, other: Situation | None = None, /, **texts: str
    ) -> CausalQuestion:
        """Parse a question. `texts` are its `foil`, `surrogate`, `knows` and `other_knows`."""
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
        reserved = _RESERVED_PER_VARIABLE * len(self.variables)
        return time.monotonic() + max(seconds - reserved, seconds / 2)

    def _other_situation(self, model: Structure | None, context: World) -> Situation:
        if not isinstance(model, Structure | None):
            raise QuestionError(f"other_model must be a CausalModel, not {brief(model)}.")
        try:
            return Situation(model or self, context)
        except QuestionError as error:
            raise QuestionError(f"In the other situation: {error}") from None

    def _limits(self, among: causes.Among, limit: int | None) -> tuple[causes.Among, int | None]:
        return None if among is None else _checked_names(self, among), _checked_limit(limit)


def _checked_names(model: Structure, names: Collection[str]) -> set[str]:
    if isinstance(names, str) or not isinstance(names, Collection):
        raise QuestionError(f"Give a list of variables, not {brief(names)}.")
    return {model.variable(name).name for name in names}


def _checked_equations(model: Structure, names: Collection[str]) -> set[str]:
    if inputs := _checked_names(model, names).intersection(model.inputs):
        raise QuestionError(f"{min(inputs)!r} is an input, so it has no equation to be unknown.")
    return set(names)


def _checked_limit(limit: int | None) -> int | None:
    if limit is not None and (not isinstance(limit, Integral) or not 1 <= limit < 2**63):
        raise QuestionError(f"limit must be a whole number from 1, not {brief(limit)}.")
    return limit
