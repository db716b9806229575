"""Is the way out harder for some? Advice to the favourable label, for a sample of each group."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
import pandas as pd

from ratherthan.audit.costs import FEWEST_COMPARED, GROUP, compare_costs, cost_gap
from ratherthan.audit.fairness.rates import Rates
from ratherthan.audit.sampling import audit_first, drawn_in_turns
from ratherthan.audit.shares import FEWEST_JUDGED, Share, clear_gaps
from ratherthan.wording import as_sentence, listed

# With more, each would get too few rows of one budget to compare.
MOST_GROUPS = 4
FIELDS = ["fact", "advice_status", "advice_exact", "advice_cost", "advice"]


class WayOut:
    """The first plan of `advise` for some rows that lack the favourable label.

    `frame` has a line for each. `costs` has one for each of the `groups`, as in `Summary.costs`.
    """

    title = "Is the way out harder for some?"

    def __init__(self, rates: Rates, budget: float) -> None:
        subject = rates.subject
        largest = sorted(subject.judged, key=lambda name: -subject.sizes[name])
        self.groups = [*dict.fromkeys([*(rates.pair or ()), *largest])][:MOST_GROUPS]
        self.subject, decisions, rules = subject, subject.decisions, subject.model.rules
        favourable, is_known = subject.favourable.label, subject.model.rulebook.reader.has
        held = [*dict.fromkeys([*rules.protected, *filter(is_known, subject.columns)])]
        model = subject.model.under(replace(rules, protected=held, favourable=favourable))
        waiting = [np.flatnonzero(subject.marks(n) & ~subject.is_favoured) for n in self.groups]
        self.waiting, drawn = sum(map(len, waiting)), drawn_in_turns(waiting)
        frame = audit_first(decisions, drawn, budget, foil=favourable, advised_by=model)
        groups = pd.Categorical.from_codes(subject.codes[frame.index], pd.Index(subject.names))
        self.frame = frame[FIELDS].assign(group=groups).set_axis(decisions.index[frame.index])
        # All unfavourable labels count as one.
        alike = self.frame.rename(columns={"group": GROUP}).assign(fact="")
        self.costs = compare_costs(alike, {"": ""}).drop(columns=["name", "label", "fact"])

    def sentences(self) -> list[str]:
        """Say who more often has no way out, and whose costs more."""
        wanted, costs = self.subject.wanted, self.costs
        if not self.waiting:
            return [f"No group that is large enough to judge has a row without {wanted}."]
        settled = (costs["costed"] + costs["no_way_out"]).tolist()
        stuck = dict(zip(costs["group"], map(Share, costs["no_way_out"], settled), strict=True))
        none, proved = int(costs["no_way_out"].sum()), sum(settled)
        told = []
        if gaps := clear_gaps(stuck, FEWEST_COMPARED):
            low, high = (f"{stuck[n].count} of {stuck[n].total} in “{n}”" for n in gaps[0])
            told.append(f"No advice leads to {wanted} for {high}, against {low}.")
        elif none:
            some = "any" if none == proved else f"{none:,}"
            told.append(f"No advice leads to {wanted} for {some} of {proved:,} rows.")
        if none < proved or not proved:
            told.append(as_sentence(f"to get {wanted}, {cost_gap(costs)}"))
        return [*told, self._basis(proved)]

    @staticmethod
    def limits() -> str:
        """Say what the figures do not show."""
        return (
            "Cost is how far a plan moves through the table's values, not money or effort. It is "
            "only as sensible as the rules on what can be acted on, and leaves out those with no "
            "way out. Groups also differ in how far from the cut-off they start."
        )

    def _basis(self, proved: int) -> str:
        asked, rows = len(self.frame), f"{self.waiting:,} rows that lack the favourable outcome"
        told = f"This is of all {rows}"
        if asked < self.waiting:
            told = f"This is of {asked:,} of the {rows}, drawn at random from each group"
        told += ", given the graph" if self.subject.model.rules.causes else ""
        apart = f"; no figure counts the {asked - proved:,} without a proved answer"
        told += f"{apart if proved < asked else ''}."
        if len(self.groups) < len(self.subject.judged):
            told += f" It covers only {listed([f'“{name}”' for name in self.groups])}."
        is_thin = asked < self.waiting and self.costs["count"].min() < FEWEST_JUDGED
        return f"{told} So few rows could hide a gap." if is_thin else told
