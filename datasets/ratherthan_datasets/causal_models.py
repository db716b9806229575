"""The gallery's causal models, in the form that `CausalModel.from_dict` reads.

The arthropods, the planner and the changed equation follow Miller, "Contrastive explanation: a
structural-model approach". The rocks, the fire and the vote are stock cases of Halpern and Pearl.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

Entry = dict[str, Any]


class GalleryModel(NamedTuple):
    """A model with its title, and what it is about."""

    title: str
    story: str
    variables: dict[str, Entry]

    @property
    def spec(self) -> dict[str, Any]:
        """The model as `CausalModel.from_dict` takes it."""
        return {"version": 1, "variables": self.variables}


def _variable(label: str, equation: str = "", values: Sequence[Any] = (False, True)) -> Entry:
    return {"label": label, "values": [*values], **({"equation": equation} if equation else {})}


_KINDS = ("Spider", "Beetle", "Bee", "Fly", "Unknown")
_RECOGNISED = (
    "'Spider' if L == 8 and not S and E == 8 and not C and W == 0"
    " else 'Beetle' if L == 6 and not S and E == 2 and C and W == 2"
    " else 'Bee' if L == 6 and S and E == 5 and C and W == 4"
    " else 'Fly' if L == 6 and not S and E == 5 and C and W == 2"
)
_FEATURES = {
    "L": _variable("Number of legs", values=(5, 6, 7, 8)),
    "S": _variable("Has a stinger"),
    "E": _variable("Number of eyes", values=(2, 5, 8)),
    "C": _variable("Has compound eyes"),
    "W": _variable("Number of wings", values=(0, 2, 4)),
}
_OUTPUT = _variable("Output", f"{_RECOGNISED} else 'Unknown'", _KINDS)
_ANNOTATED = {
    **_FEATURES,
    "A": _variable("Annotation", values=_KINDS),
    "O": _OUTPUT,
    "V": _variable(
        "Check",
        "'Pass' if A == O or A == 'Unknown' or O == 'Unknown' else 'Fail'",
        ("Pass", "Fail"),
    ),
}
_TRIPS, _SOUNDS = ("quiet", "tripped"), ("off", "on")
_SENSOR = {"P": _variable("Main sensor", values=_TRIPS)}
_VALVE = {"S": _variable("Valve", "'shut' if R == 'on' else 'open'", ("shut", "open"))}
_VOTERS = ("Ana", "Ben", "Chloe", "Dev", "Emma", "Farid", "Grace")


def _planner(connective: str) -> dict[str, Entry]:
    return {
        **{f"G{number}": _variable(f"Goal {number} is set") for number in (1, 2, 3)},
        **{f"P{number}": _variable(f"Condition {number} is met") for number in (1, 2)},
        "A1": _variable("Action 1 is chosen", f"(G1 {connective} G3) and P1"),
        "A2": _variable("Action 2 is chosen", f"(G2 {connective} G3) and P2"),
        "A3": _variable("Action 3 is chosen", f"(G2 {connective} G3) and not P2"),
    }


MODELS = {
    "arthropods": GalleryModel(
        "Arthropod classifier",
        "A classifier names a spider, beetle, bee or fly from five features of an image. Any other "
        "mix of features is Unknown.",
        {**_FEATURES, "O": _OUTPUT},
    ),
    "annotated": GalleryModel(
        "Annotated arthropods",
        "An image may come with an annotation. The check fails only when the annotation and the "
        "classifier name different animals.",
        _ANNOTATED,
    ),
    "planner": GalleryModel(
        "Planner",
        "Action 1 serves goals 1 and 3, and needs condition 1. Action 2 serves goals 2 and 3, and "
        "needs condition 2. Action 3 brings condition 2 about.",
        _planner("or"),
    ),
    "changed-equation": GalleryModel(
        "Changed equation",
        "An alarm shuts a valve. At first either of two sensors raised it; in the later model "
        "only the main sensor does.",
        {
            **_SENSOR,
            "Q": _variable("Spare sensor", values=_TRIPS),
            "R": _variable("Alarm", "'on' if P == 'tripped' or Q == 'tripped' else 'off'", _SOUNDS),
            **_VALVE,
        },
    ),
    "rocks": GalleryModel(
        "Rock throwing",
        "Suzy and Billy each aim a rock at a bottle. Neither ever misses, but Suzy's rock gets "
        "there first.",
        {
            "ST": _variable("Suzy throws"),
            "BT": _variable("Billy throws"),
            "SH": _variable("Suzy hits", "ST"),
            "BH": _variable("Billy hits", "BT and not SH"),
            "BS": _variable("Bottle shatters", "SH or BH"),
        },
    ),
    "fire": GalleryModel(
        "Forest fire",
        "Lightning or a dropped match is each enough to set the forest alight.",
        {
            "L": _variable("Lightning strikes"),
            "MD": _variable("Match is dropped"),
            "FF": _variable("Forest burns", "L or MD"),
        },
    ),
    "voting": GalleryModel(
        "Voting",
        "Seven members vote on a motion, which needs four in favour.",
        {
            **{name: _variable(name, values=("for", "against")) for name in _VOTERS},
            "motion": _variable(
                "Motion",
                "'carried' if {} >= 4 else 'lost'".format(
                    " + ".join(f"({name} == 'for')" for name in _VOTERS)
                ),
                ("carried", "lost"),
            ),
        },
    ),
    "orders": GalleryModel(
        "Order handling",
        "An order ships once it is released and packed. Overdue invoices fail the credit check, "
        "though a regular customer may have one. A new customer's large order needs a manager's "
        "approval.",
        {
            "amount": _variable("Order value (€)", values=(500, 5000, 20000)),
            "customer": _variable("Customer", values=("new", "regular")),
            "overdue": _variable("Overdue count", values=(0, 1, 2)),
            "manager": _variable("Manager", values=("in", "away")),
            "stock": _variable("Stock", values=("enough", "short")),
            "credit": _variable(
                "Credit check",
                "'passed' if overdue <= (1 if customer == 'regular' else 0) else 'failed'",
                ("passed", "failed"),
            ),
            "approval": _variable(
                "Approval",
                "'not needed' if amount < 10000 or customer == 'regular'"
                " else 'given' if manager == 'in' else 'waiting'",
                ("not needed", "given", "waiting"),
            ),
            "release": _variable(
                "Release",
                "'blocked' if credit == 'failed' or approval == 'waiting' else 'granted'",
                ("granted", "blocked"),
            ),
            "packing": _variable(
                "Packing", "'done' if stock == 'enough' else 'pending'", ("done", "pending")
            ),
            "order": _variable(
                "Order",
                "'refused' if credit == 'failed' and release == 'blocked'"
                " else 'shipped' if release == 'granted' and packing == 'done' else 'delayed'",
                ("shipped", "delayed", "refused"),
            ),
        },
    ),
    # The rest are variants, which only particular questions open.
    "fallback": GalleryModel(
        "Arthropods with a fallback",
        "Where the features fit no animal, the output is the annotation.",
        {**_ANNOTATED, "O": _variable("Output", f"{_RECOGNISED} else A", _KINDS)},
    ),
    "strict-planner": GalleryModel(
        "Planner, both goals needed",
        "As the planner, but an action is chosen only when both of its goals are set.",
        _planner("and"),
    ),
    "later-equation": GalleryModel(
        "Changed equation, later",
        "An alarm shuts a valve, and only the main sensor raises it.",
        {
            **_SENSOR,
            "R": _variable("Alarm", "'on' if P == 'tripped' else 'off'", _SOUNDS),
            **_VALVE,
        },
    ),
}
