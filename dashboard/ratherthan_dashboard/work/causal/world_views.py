"""The worlds to show for a finding, and the part that each variable plays in them."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any

from ratherthan import language
from ratherthan.causal import (
    BifactualAnswer,
    CausalAnswer,
    CausalContrast,
    CausalResponsibility,
    Cause,
    Difference,
    ExplanationAnswer,
    Flip,
    Situation,
    Structure,
)
from ratherthan.language import Expression

Item = Cause | CausalContrast | Difference | CausalResponsibility

CAUSE, OTHER, KNOWN, EQUATION = "cause", "cause there", "known", "equation differs"
CHANGED, HELD, FOLLOWS = "changed", "held", "follows"
HERE, THERE = "here", "there"


@dataclass(frozen=True, slots=True)
class WorldView:
    """A world. `asked` are the variables that the question names, and `roles` mark others."""

    title: str
    model: Structure
    world: Mapping[str, Any]
    asked: tuple[str, ...]
    roles: Mapping[str, str]


def findings(answer: CausalAnswer[Any]) -> tuple[Item, ...]:
    """Return what to list. When nothing is new to the listener, that is the causes."""
    if isinstance(answer, ExplanationAnswer) and answer.status == "nothing_new":
        return answer.causes.answers
    return answer.answers


def worlds_to_show(
    answer: CausalAnswer[Any], item: Item | None, tested: str | None = None
) -> list[WorldView]:
    """Return the actual world beside a witness's, or both situations unless one is `tested`."""
    question = answer.question
    mine, theirs = _names(question.fact, question.foil), _names(question.surrogate)
    if isinstance(item, Difference):
        if flip := {HERE: item.witness, THERE: item.other_witness}.get(tested or ""):
            asked = mine if tested == HERE else theirs
            return _supposing(f"What happened {tested}", flip, asked, item.names, ())
    elif item and item.witness:
        known = answer.known if isinstance(answer, ExplanationAnswer) else ()
        cited = item.causal if isinstance(item, CausalContrast) else item.names
        if isinstance(item, CausalResponsibility):
            cited = tuple(item.witness.actual)
        return _supposing("What happened", item.witness, mine, cited, known)
    if question.other is None:
        return [_actual("What happened", question.situation, mine, {})]
    causes = answer.causes if isinstance(answer, ExplanationAnswer) else answer
    assert isinstance(causes, BifactualAnswer)
    cited = item.names if isinstance(item, Difference) else ()
    here = dict.fromkeys(causes.equations, EQUATION) | dict.fromkeys(cited, CAUSE)
    there = dict.fromkeys(causes.other_equations, EQUATION) | dict.fromkeys(cited, OTHER)
    return [
        _actual("Here", question.situation, mine, here),
        _actual("There", question.other, theirs, there),
    ]


def _names(*statements: Expression | None) -> tuple[str, ...]:
    return tuple(name for each in statements if each for name in language.names(each))


def _actual(
    title: str, situation: Situation, asked: tuple[str, ...], roles: Mapping[str, str]
) -> WorldView:
    present = {name: role for name, role in roles.items() if name in situation.world}
    return WorldView(title, situation.model, situation.world, asked, present)


def _supposing(
    title: str, flip: Flip, asked: tuple[str, ...], cited: Collection[str], known: Collection[str]
) -> list[WorldView]:
    before = {name: KNOWN for name in flip.actual if name in known} | dict.fromkeys(cited, CAUSE)
    after = dict.fromkeys(flip.instead, CHANGED) | dict.fromkeys(flip.held, HELD)
    after |= dict.fromkeys(flip.downstream, FOLLOWS)
    return [
        _actual(title, flip.situation, asked, before),
        WorldView("What would have happened", flip.situation.model, flip.world, asked, after),
    ]
