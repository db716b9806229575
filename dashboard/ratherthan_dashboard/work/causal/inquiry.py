"""A question about a causal model as the page holds it, its form in a link, and its answer."""

import json
from collections.abc import Callable, Iterable, Mapping
from dataclasses import asdict, dataclass, field, replace
from typing import Any

from ratherthan import CausalModel, QuestionError
from ratherthan.causal import CausalAnswer, ClaimCheck
from ratherthan_dashboard.work.causal.statements import Statement, VariableTest, World
from ratherthan_datasets.gallery import Ready

Models = Callable[[str], CausalModel]

WHY, RATHER, BUT = "why", "rather", "but"
# For each form of question, the methods that list its causes. The first is the usual one.
KINDS = {
    WHY: {
        "actual_causes": "Smallest causes",
        "partial_causes": "Parts of causes",
        "sufficient_causes": "Sufficient causes",
    },
    RATHER: {
        "counterfactual_causes": "Contrasts",
        "presupposed_causes": "Causes, given one of the two",
    },
    BUT: {"bifactual_causes": "Differences"},
}
# For each form, the method that leaves out what a listener knows.
EXPLANATIONS = {
    WHY: "explanations",
    RATHER: "counterfactual_explanations",
    BUT: "bifactual_explanations",
}
MOST_ANSWERS = 500


@dataclass(frozen=True, slots=True)
class InquirySide:
    """One side: a model's key, a context, a statement, and what a listener knows and lacks."""

    model: str
    context: World = field(default_factory=dict)
    statement: Statement = field(default_factory=Statement)
    known: tuple[str, ...] = ()
    lacks: tuple[str, ...] = ()

    def fitted(self, model: CausalModel) -> "InquirySide":
        """Keep what makes sense in this model, and fill in the rest."""
        context = {
            name: (domain := model.variables[name].domain).get(
                self.context.get(name), next(iter(domain))
            )
            for name in model.inputs
        }
        statement = self.statement.fitted(model)
        if not statement.tests:
            named = [name for name in self.statement.names if name in model.variables]
            statement = Statement.of(model.solve(context), named or [*model.ranks][-1:])
        known = _among(self.known, model.variables)
        lacks = _among(self.lacks, (name for name in model.variables if name not in context))
        return InquirySide(self.model, context, statement, known, lacks)

    def moved(self, model: CausalModel, changes: World) -> "InquirySide":
        """Change the context. A statement that this makes false becomes what is now so."""
        context = {**self.context, **changes}
        statement, world = self.statement, model.solve(context)
        if statement.holds(model.solve(self.context)) and not statement.holds(world):
            statement = Statement.of(world, statement.names)
        return replace(self, context=context, statement=statement)

    def knows(self, model: CausalModel) -> str:
        return Statement.of(model.solve(self.context), self.known).text()


@dataclass(frozen=True, slots=True)
class Inquiry:
    """Why the fact `here`: at all, rather than a `foil`, or but the surrogate `there`?"""

    here: InquirySide
    foil: Statement | None = None
    there: InquirySide | None = None
    kind: str = ""
    listener: bool = False

    @property
    def form(self) -> str:
        return BUT if self.there else RATHER if self.foil else WHY

    def fitted(self, models: Models) -> "Inquiry":
        """Keep what makes sense in the models as they now are."""
        model, foil = models(self.here.model), None
        here = self.here.fitted(model)
        there = self.there.fitted(models(self.there.model)) if self.there else None
        if self.foil and not there and not (foil := self.foil.fitted(model)).tests:
            name = here.statement.names[0]
            actual = model.solve(here.context)[name]
            others = [value for value in model.variables[name].domain if value != actual]
            foil = Statement(
                (
                    VariableTest(name, "==", others[0])
                    if others
                    else VariableTest(name, "!=", actual),
                )
            )
        kinds = KINDS[self.form]
        kind = self.kind if self.kind in kinds else next(iter(kinds))
        return Inquiry(here, foil, there, kind, bool(self.listener))

    def with_here(self, here: InquirySide, models: Models) -> "Inquiry":
        """Move to another case. If the foil is true there, what was so before becomes the foil."""
        model, foil = models(here.model), self.foil
        if foil and foil.holds(world := model.solve(here.context)):
            before = model.solve(self.here.context)
            former = self.here.statement
            former = former if former.holds(before) else Statement.of(before, foil.names)
            foil = foil if former.holds(world) else former
        return replace(self, here=here, foil=foil)

    def to_json(self) -> str:
        return json.dumps(asdict(self), separators=(",", ":"))


def from_ready(ready: Ready, models: Models) -> Inquiry:
    """Build one of the gallery's ready questions."""
    here = InquirySide(
        ready.model, ready.context, Statement.of(ready.fact), ready.known or (), ready.lacks
    )
    there = InquirySide(
        ready.other_model or ready.model, ready.other_context, Statement.of(ready.surrogate)
    )
    return Inquiry(
        here,
        Statement.of(ready.foil) if ready.foil else None,
        there if ready.surrogate else None,
        listener=ready.known is not None,
    ).fitted(models)


def from_json(content: str, models: Models) -> Inquiry:
    """Read a link's question, which must fit its models as it stands."""
    try:
        parts = json.loads(content)
        read = Inquiry(
            _setting(**parts["here"]),
            None if parts["foil"] is None else _statement(**parts["foil"]),
            None if parts["there"] is None else _setting(**parts["there"]),
            parts["kind"],
            parts["listener"],
        )
        if (fitted := read.fitted(models)) == read:
            return fitted
    except (ValueError, TypeError, LookupError, AttributeError, RecursionError):
        pass
    raise QuestionError("Its question does not fit the model.")


def answer(asked: Inquiry, models: Models, budget: float) -> CausalAnswer[Any]:
    """Ask for the causes, or for a listener the explanations."""
    model, arguments = models(asked.here.model), _arguments(asked, models, asked.listener)
    kind = asked.kind
    if asked.listener:
        kind = EXPLANATIONS[asked.form]
        arguments["unknown_equations"] = asked.here.lacks
        if asked.there:
            arguments["other_unknown_equations"] = asked.there.lacks
    elif not asked.there:
        arguments["limit"] = MOST_ANSWERS
    result: CausalAnswer[Any] = getattr(model, kind)(**arguments, budget=budget)
    return result


def check(
    asked: Inquiry, models: Models, claim: World, instead: World, explains: bool, budget: float
) -> ClaimCheck:
    """Test a claim as an answer to this question."""
    return models(asked.here.model).check_claim(
        claim=claim, instead=instead or None, budget=budget, **_arguments(asked, models, explains)
    )


def _arguments(asked: Inquiry, models: Models, with_listener: bool) -> dict[str, Any]:
    here, there = asked.here, asked.there
    arguments: dict[str, Any] = {"context": here.context, "fact": here.statement.text()}
    if asked.foil:
        arguments["foil"] = asked.foil.text()
    if there:
        arguments |= {"other_context": there.context, "surrogate": there.statement.text()}
        arguments["other_model"] = models(there.model)
    if with_listener:
        arguments["knows"] = here.knows(models(here.model))
        if there:
            arguments["other_knows"] = there.knows(models(there.model))
    return arguments


def _among(names: Iterable[str], allowed: Iterable[str]) -> tuple[str, ...]:
    wanted = set(names)
    return tuple(name for name in allowed if name in wanted)


def _statement(tests: list[Any], either: bool) -> Statement:
    return Statement(tuple(VariableTest(*test) for test in tests), bool(either))


def _setting(
    model: str, context: World, statement: Mapping[str, Any], known: list[str], lacks: list[str]
) -> InquirySide:
    return InquirySide(model, context, _statement(**statement), tuple(known), tuple(lacks))
