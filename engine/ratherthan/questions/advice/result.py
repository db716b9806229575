"""What `advise` returns. All text is plain: escape it before showing it."""

import math
from dataclasses import dataclass
from typing import Any

from ratherthan.questions.advice.safeguards import MOST_STEPS, Safeguard
from ratherthan.questions.why.answer import (
    Answer,
    Certainty,
    doubt_sentence,
    relax_sentence,
    sought,
)
from ratherthan.questions.why.contrast import Contrast, Pair, actual_in_sentence
from ratherthan.search.opaque.allowance import limit_text
from ratherthan.wording import (
    column_name,
    column_text,
    counted,
    is_number,
    listed,
    proved_text,
    quoted_value_text,
)

ORDERS_NAMED = 2
_WITHOUT: dict[Safeguard, str] = {
    "full room": "passes the cut-off with less room than usual",
    "age": "may need the person to grow older",
    "room": "may only just pass the cut-off",
    "clear effects": "may rest on columns of slight effect",
    "few steps": f"takes more than {counted(MOST_STEPS, 'step')}",
    "past": "changes a record or a score that nobody can simply set",
    "traits": "changes a personal trait, which the law may protect",
    "trends": "may go against the model's trends across the table",
    "orders": "may break an order between columns that nearly all rows obey",
}


@dataclass(frozen=True, slots=True, repr=False)
class Advice(Answer):
    """An `Answer` without scores, whose `contrasts` are plans, from the least effort to the most.

    Attributes
    ----------
    exact
        The first plan is proved cheapest, or there is none.
    at_least
        No plan takes less effort.
    margin
        How far each plan clears the cut-off.
    sturdy, given_up
        Whether plans keep to the safeguards, and those that had to go. `exact` and `at_least` are
        then about such plans of no more steps than the first.
    had_to_give_up
        Provably no plan keeps to all the safeguards.
    needs_protected
        There is no plan, but changing a protected column would open a way.
    orders
        The labels of each lesser and greater column that limits the first plan.
    traits
        The labels of the columns that were left alone because they look protected, or past.
    assumed
        Why the row's own label was taken to be the favourable one, if the rules name none.
    """

    at_least: float = 0.0
    margin: float = 0.0
    needs_protected: bool = False
    sturdy: bool = False
    given_up: tuple[Safeguard, ...] = ()
    had_to_give_up: bool = False
    traits: tuple[str, ...] = ()
    orders: tuple[tuple[str, str], ...] = ()
    assumed: str = ""

    @property
    def leading(self) -> tuple[int, ...]:
        """The places of all plans, the cheapest first."""
        return tuple(range(len(self.contrasts)))

    @property
    def certainty(self) -> Certainty:
        if self.exact:
            return "proved"
        return "best found" if self.contrasts else "nothing found"

    def headline(self) -> str:
        """Answer in one sentence: the cheapest plan, or why there is none."""
        goal = self._goal()
        if self.status == "ok":
            plan = self.contrasts[0]
            gives = f" That gives {self.outcomes.text(plan.outcome)}." if plan.within else ""
            return f"To get {goal}, {plan_text(plan)}.{gives}"
        if self.status == "undecided":
            doubt = doubt_sentence(self)
            return f"{doubt} The search found no plan to get {goal}.".strip()
        if self.status == "foil_true" and (self.assumed or self.outcomes.is_favourable(self.fact)):
            return f"This row already gets {self.outcomes.text(self.label)}, so it needs no advice."
        if self.status != "no_counterfactual":
            return Answer.headline(self)
        allowed = " that the rules allow" if self.under_rules else ""
        said = [
            doubt_sentence(self),
            f"No plan{allowed} would get {goal}.",
            "A protected column stands in the way." if self.needs_protected else "",
            relax_sentence(self),
        ]
        return " ".join(filter(None, said))

    def _proof(self) -> str:
        if self.status == "foil_true" and self.assumed:
            return f"{self.assumed} If that is wrong, name the favourable outcome in the rules."
        needs_blanks = self.doubt is not None and self.doubt.kind != "no_row"
        if (self.exact and not self.contrasts) or needs_blanks:
            return Answer._proof(self)
        if self.exact:
            proved = proved_text(under_rules=self.under_rules, given_graph=self.given_graph)
            return f"{proved}: {self._least_effort()}. Checked on the model."
        limit = limit_text(self.method, out_of_time=self.out_of_time)
        # Rounded down, so that it stays a bound.
        least = int(self.at_least * 100) / 100 if math.isfinite(self.at_least) else 0
        bound = f", but none with an effort under {least:.2f}" if least else ""
        if bound and self.sturdy:
            bound = f", but none as short and sturdy with an effort under {least:.2f}"
        if not self.contrasts:
            return f"Nothing found. {limit}, so a plan may still exist{bound}."
        return f"Best found, and checked on the model. {limit}, so an easier plan may exist{bound}."

    def concession(self) -> str:
        """Say which safeguards were given up to find a plan; empty if none was."""
        if not self.given_up:
            return ""
        # To give up the trends is also to give up asking how clear they are.
        implied = "clear effects" if "trends" in self.given_up else None
        lost = listed([_WITHOUT[each] for each in self.given_up if each != implied])
        none = "No plan meets" if self.had_to_give_up else "No plan was found that meets"
        return f"{none} every safeguard, so this advice {lost}."

    def to_dict(self) -> dict[str, Any]:
        """Return the whole answer in JSON's own types. With no plan, `at_least` is None."""
        is_unbounded = self.status == "no_counterfactual" or math.isinf(self.at_least)
        at_least = None if is_unbounded else self.at_least
        more = {
            "at_least": at_least,
            "margin": self.margin,
            "needs_protected": self.needs_protected,
            "sturdy": self.sturdy,
            "given_up": list(self.given_up),
            "traits": list(self.traits),
            "orders": [*map(list, self.orders)],
            "concession": self.concession(),
        }
        return Answer.to_dict(self) | more

    def __str__(self) -> str:
        route = self.route.sentence() if self.route else ""
        lines = [*filter(None, [self.headline(), route, self.concession(), self.assurance()])]
        lines += [""] if self.contrasts else []
        for number, plan in enumerate(self.contrasts, start=1):
            unusual = ", unusual" if plan.unusual else ""
            lines.append(f"Plan {number} (effort {plan.effort_text}{unusual})")
            lines += [f"  {step}" for step in (*plan.pairs, *plan.follows)]
        return "\n".join(lines)

    def __repr__(self) -> str:
        return f"<Advice {self.headline()} ({self.certainty})>"

    def _goal(self) -> str:
        if not self.margin or (self.sturdy and self.contrasts):
            return sought(self)
        return f"{sought(self)} with a margin of {self._margin_text}"

    @property
    def _margin_text(self) -> str:
        return self.outcomes.amount(self.margin) if self.outcomes.are_scores else f"{self.margin:g}"

    def _least_effort(self) -> str:
        if not self.sturdy:
            return "no plan takes less effort than the first"
        edge = "line" if self.outcomes.are_scores else "cut-off"
        kept = [f"pass the {edge} by {self._margin_text}"] if self.margin else []
        if "trends" not in self.given_up:
            kept.append("follow the model's trends across the table")
        if self.traits:
            kept.append(f"leave {listed([column_name(each, 0) for each in self.traits])} alone")
        if len(self.orders) > ORDERS_NAMED:
            kept.append(f"keep {counted(len(self.orders), 'order')} between columns")
        else:
            named = ((column_name(one, 0), column_name(other, 0)) for one, other in self.orders)
            kept += [f"keep {lesser} at most {greater}" for lesser, greater in named]
        *others, last = kept or [""]
        joined = ", ".join([*others, f"and {last}"]) if len(kept) > 2 else listed(kept)
        among = f"of the plans that {joined}, none" if kept else "no plan"
        return f"{among} as short as the first takes less effort"


def plan_text(plan: Contrast) -> str:
    """Word a plan as an instruction, as in "lower the loan term from 36 to 21 months"."""
    return listed([_step_text(pair) for pair in plan.pairs])


def _step_text(pair: Pair) -> str:
    name = column_text(pair.column, pair.label, pair.instead)
    new = quoted_value_text(pair.instead, pair.label)
    if pair.actual is None:
        return f"fill in {name} as {new}"
    if pair.is_from_code:
        return f"change {name} from {pair.actual_text} to {new}"
    if isinstance(pair.also, tuple) or not is_number(pair.actual):
        return f"change {name} from {quoted_value_text(pair.actual, pair.label)} to {new}"
    verb = "raise" if pair.instead > pair.actual else "lower"
    return f"{verb} {name} from {actual_in_sentence(pair)} to {new}"
