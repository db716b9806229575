"""Ready questions about the gallery's causal models, among them all of Miller's worked examples."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from ratherthan_datasets.causal_models import MODELS

Events = Mapping[str, Any]


@dataclass(frozen=True, slots=True)
class Ready:
    """A question about `model`, a key of `MODELS`.

    With `known`, the variables whose values a listener has, it asks for an explanation. `lacks`
    names the equations that the listener does not have.
    """

    title: str
    model: str
    context: Events
    fact: Events
    foil: Events = field(default_factory=dict)
    surrogate: Events = field(default_factory=dict)
    other_context: Events = field(default_factory=dict)
    other_model: str | None = None
    known: tuple[str, ...] | None = None
    lacks: tuple[str, ...] = ()
    note: str = ""


def _image(*features: Any) -> Events:
    """Return an arthropod's context: legs, stinger, eyes, compound eyes, wings, annotation."""
    return dict(zip("LSECWA", features, strict=False))


def _plan(*true: str) -> Events:
    """Return a planner's context in which only these goals and conditions are true."""
    return {name: name in true for name in ("G1", "G2", "G3", "P1", "P2")}


def _votes(in_favour: int) -> Events:
    voters = [*MODELS["voting"].variables][:-1]
    return {name: "for" if at < in_favour else "against" for at, name in enumerate(voters)}


_BEE, _FLY = _image(6, True, 5, True, 4), _image(6, False, 5, True, 2)
_SPIDER, _LAME = _image(8, False, 8, False, 0), _image(7, False, 8, False, 0)
_BLANK = {**_LAME, "A": "Unknown"}
_IS_BEE, _IS_FLY, _IS_SPIDER, _UNKNOWN = ({"O": o} for o in ("Bee", "Fly", "Spider", "Unknown"))
_PASS, _FAIL = {"V": "Pass"}, {"V": "Fail"}
_FIRST, _SECOND = {"A1": True, "A2": False}, {"A1": False, "A2": True}
_ALL_BUT_CONDITIONS = ("G1", "G2", "G3", "A1", "A2", "A3")
_THROWN, _BURNS, _SHUT = {"ST": True, "BT": True}, {"FF": True}, {"S": "shut"}
_ORDER = {"amount": 20000, "customer": "new", "overdue": 0, "manager": "away", "stock": "enough"}

# fmt: off
# Each model that the gallery lists, with its questions. The first one opens. A key that starts with
# a number is that example of the paper.
GALLERY: dict[str, dict[str, Ready]] = {
    "arthropods": {
        "5.3": Ready("Why a bee rather than a fly?", "arthropods", _BEE, _IS_BEE, _IS_FLY,
            note="The paper's two pairs are one change here: neither gives a fly alone."),
        "5.1": Ready("Why a bee?", "arthropods", _BEE, _IS_BEE),
        "5.4": Ready("Why a bee here, but a fly there?", "arthropods", _BEE, _IS_BEE,
            surrogate=_IS_FLY, other_context=_FLY),
        "5.5": Ready("Why does only the later model see a bee?", "arthropods",
            {**_BEE, "L": 5}, _UNKNOWN, surrogate=_IS_BEE, other_model="fallback",
            other_context={**_BEE, "L": 5, "A": "Bee"},
            note="The example needs the output to fall back on the annotation. We added that."),
        "6.1": Ready("Why unknown, given the eyes and stinger?", "arthropods", _LAME, _UNKNOWN,
            known=("S", "E")),
        "6.2": Ready("Why unknown rather than a spider?", "arthropods", _LAME, _UNKNOWN,
            _IS_SPIDER, known=("S", "E")),
        "6.3": Ready("Why unknown here, but a spider there?", "arthropods", _LAME, _UNKNOWN,
            surrogate=_IS_SPIDER, other_context=_SPIDER, known=()),
        "6.4": Ready("Why a spider, not knowing the classifier?", "arthropods", _SPIDER,
            _IS_SPIDER, known=(), lacks=("O",)),
    },
    "annotated": {
        "5.2": Ready("Why does a seven-legged spider pass?", "annotated", _BLANK, _PASS),
        "6.1-pass": Ready("Why a pass, given the eyes and stinger?", "annotated", _BLANK, _PASS,
            known=("S", "E")),
        "6.1-annotation": Ready("Why a pass, given the annotation too?", "annotated", _BLANK,
            _PASS, known=("S", "E", "A"),
            note="The paper gives this answer for a listener who knows the output instead."),
        "6.1-output": Ready("Why a pass, given the output too?", "annotated", _BLANK, _PASS,
            known=("S", "E", "O")),
        "6.2-pass": Ready("Why pass rather than fail?", "annotated", _BLANK, _PASS, _FAIL,
            known=("S", "E"),
            note="To fail, annotation and output must differ. The paper makes them equal."),
        "6.2-annotation": Ready("Why not fail, given the annotation?", "annotated", _BLANK,
            _PASS, _FAIL, known=("S", "E", "A")),
        "6.2-legs": Ready("Why not fail, given the legs?", "annotated", _BLANK, _PASS, _FAIL,
            known=("L", "S", "E")),
        "6.3-pass": Ready("Why a pass here, but a fail there?", "annotated", _BLANK, _PASS,
            surrogate=_FAIL, other_context={**_SPIDER, "A": "Bee"}, known=()),
        "6.5": Ready("Why not fail, not knowing the check?", "annotated", _BLANK, _PASS, _FAIL,
            known=(*_BLANK,), lacks=("V",)),
    },
    "planner": {
        "6.6": Ready("Why action 1 rather than action 2?", "planner", _plan("G1", "P1", "P2"),
            {"A1": True}, {"A2": True}, known=("G1",),
            note="The paper also sets goal 3, which would choose action 2 as well."),
        "6.6-printed": Ready("The same, with goal 3 set as printed", "planner",
            _plan("G1", "G3", "P1", "P2"), _FIRST, _SECOND,
            note="Goal 3 and condition 2 choose action 2 as well, so the premise is false."),
        "6.6-strict": Ready("The same, if an action needs both goals", "strict-planner",
            _plan("G1", "G3", "P1", "P2"), _FIRST, _SECOND, known=("G1",),
            note="These equations give exactly the paper's answer, but not its next two."),
        "6.7": Ready("Why action 1 here, but action 2 there?", "planner", _plan("G3", "P1"),
            {"A1": True}, surrogate={"A2": True}, other_context=_plan("G3", "P2"), known=()),
        "6.8": Ready("Why action 3 rather than action 2?", "planner", _plan("G2"), {"A3": True},
            {"A2": True}, known=_ALL_BUT_CONDITIONS),
        "6.8-rule": Ready("The same, not knowing what action 2 needs", "planner", _plan("G2"),
            {"A3": True}, {"A2": True}, known=_ALL_BUT_CONDITIONS, lacks=("A2",)),
    },
    "changed-equation": {
        "5.6": Ready("Why is the valve shut in both models?", "changed-equation",
            {"P": "tripped", "Q": "quiet"}, _SHUT, surrogate=_SHUT, other_context={"P": "tripped"},
            other_model="later-equation",
            note="The paper has only letters and bits. The valve's equation is our guess."),
        "spare": Ready("Why does the spare sensor no longer work?", "changed-equation",
            {"P": "quiet", "Q": "tripped"}, _SHUT, surrogate={"S": "open"},
            other_context={"P": "quiet"}, other_model="later-equation"),
    },
    "rocks": {
        "shatters": Ready("Why does the bottle shatter?", "rocks", _THROWN, {"BS": True}),
        "misses": Ready("Why does Billy not hit it?", "rocks", _THROWN, {"BH": False}),
    },
    "fire": {
        "both": Ready("Why does the forest burn?", "fire", {"L": True, "MD": True}, _BURNS),
        "spared": Ready("Why this forest, but not that one?", "fire", {"L": True, "MD": False},
            _BURNS, surrogate={"FF": False}, other_context={"L": False, "MD": False}),
    },
    "voting": {
        "five": Ready("Why is it carried, five to two?", "voting", _votes(5),
            {"motion": "carried"}),
        "four": Ready("Why is it carried, four to three?", "voting", _votes(4),
            {"motion": "carried"}),
    },
    "orders": {
        "delayed": Ready("Why delayed rather than shipped?", "orders", _ORDER,
            {"order": "delayed"}, {"order": "shipped"}),
        "two-orders": Ready("Why did the other order ship?", "orders", _ORDER,
            {"order": "delayed"}, surrogate={"order": "shipped"},
            other_context={**_ORDER, "customer": "regular", "overdue": 1}),
    },
}
# fmt: on
