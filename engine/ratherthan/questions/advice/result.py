"""What `advise` returns. All text is plain: escape it before showing it."""

import math
from dataclasses import dataclass
from typing import Any

from ratherthan.questions.why.answer import (
    Answer,
    Certainty,
    doubt_sentence,
    relax_sentence,
    sought,
)
from ratherthan.questions.why.contrast import Contrast, Pair, actual_in_sentence
from ratherthan.wording import (
    column_text,
    is_number,
    listed,
    quoted_value_text,
)


@dataclass(frozen=True, slots=True, repr=False)
class Advice(Answer):
    """Plans that would bring about the foil, as `contrasts`, from the least effort to the most.

    `exact` says that the first is proved cheapest, or that there is none. No plan costs under
    `at_least`. Each clears the cut-off by `margin`. `needs_protected` says that there is no plan,
    but that changing a protected column would open a way.
    """

    at_least: float = 0.0
    margin: float = 0.0
    needs_protected: bool = False

    @property
    def best(self) -> int:
        """The place of the cheapest plan."""
        return 0

    @property
    def certainty(self) -> Certainty:
        if self.exact:
            return "proved"
        return "best found" if self.contrasts else "nothing found"

    def headline(self) -> str:
        """Answer in one sentence: the cheapest plan, or why there is none."""
        goal = self._goal()
        if self.status == "ok":
            return f"To get {goal}, {plan_text(self.contrasts[0])}."
        if self.status == "undecided":
            doubt = doubt_sentence(self)
            return f"{doubt} The search found no plan to get {goal}.".strip()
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

    def assurance(self) -> str:
        """Say what is proved and what is left open."""
        needs_blanks = self.doubt is not None and self.doubt.kind != "no_row"
        if (self.exact and not self.contrasts) or needs_blanks:
            return Answer.assurance(self)
        if self.exact:
            proved = "Proved under the rules" if self.under_rules else "Proved"
            return f"{proved}: no plan takes less effort than the first. Checked on the model."
        limit = "Time ran out" if self.out_of_time else "Only some values could be tried"
        # Rounded down, so that it stays a bound.
        least = int(self.at_least * 100) / 100 if math.isfinite(self.at_least) else 0
        bound = f", but none with an effort under {least:.2f}" if least else ""
        if not self.contrasts:
            return f"Nothing found. {limit}, so a plan may still exist{bound}."
        return f"Best found, and checked on the model. {limit}, so an easier plan may exist{bound}."

    def to_dict(self) -> dict[str, Any]:
        """Return the whole answer in JSON's own types. With no plan, `at_least` is None."""
        is_unbounded = self.status == "no_counterfactual" or math.isinf(self.at_least)
        at_least = None if is_unbounded else self.at_least
        more = {
            "at_least": at_least,
            "margin": self.margin,
            "needs_protected": self.needs_protected,
        }
        return Answer.to_dict(self) | more

    def __str__(self) -> str:
        lines = [self.headline(), self.assurance(), *([""] if self.contrasts else [])]
        for number, plan in enumerate(self.contrasts, start=1):
            unusual = ", unusual" if plan.unusual else ""
            lines.append(f"Plan {number} (effort {plan.effort_text}{unusual})")
            lines += [f"  {step}" for step in (*plan.pairs, *plan.follows)]
        return "\n".join(lines)

    def __repr__(self) -> str:
        return f"<Advice {self.headline()} ({self.certainty})>"

    def _goal(self) -> str:
        margin = f" with a margin of {self.margin:g}" if self.margin else ""
        return sought(self) + margin


def plan_text(plan: Contrast) -> str:
    """Word a plan as an instruction, as in "lower the loan term from 36 to 21 months"."""
    return listed([_step_text(pair) for pair in plan.pairs])


def _step_text(pair: Pair) -> str:
    name = column_text(pair.column, pair.label, pair.instead)
    new = quoted_value_text(pair.instead, pair.label)
    if pair.actual is None:
        return f"fill in {name} as {new}"
    if isinstance(pair.also, tuple) or not is_number(pair.actual):
        return f"change {name} from {quoted_value_text(pair.actual, pair.label)} to {new}"
    verb = "raise" if pair.instead > pair.actual else "lower"
    return f"{verb} {name} from {actual_in_sentence(pair)} to {new}"
