"""A fairness review: four questions about one column's groups, each answered when it is read."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence
from functools import cache, partial
from typing import Any

import pandas as pd

from ratherthan.audit.decisions import Decisions, Favourable, favourable_of
from ratherthan.audit.fairness.proxies import Proxies
from ratherthan.audit.fairness.rates import Rates
from ratherthan.audit.fairness.subject import Subject
from ratherthan.audit.fairness.swaps import Swaps
from ratherthan.audit.fairness.way_out import WayOut
from ratherthan.audit.parts import InParts, Part
from ratherthan.bands import Band
from ratherthan.errors import QuestionError
from ratherthan.exports import json_ready
from ratherthan.loaded_model import LoadedModel
from ratherthan.wording import listed

NO_VERDICT = "These figures can show a disparity. They cannot show that there is none."


class Fairness(InParts):
    """How one column's groups fare. `Explainer.fairness` makes it, and lists the parameters.

    `rates` is ready at once. `swaps`, `proxies` and `way_out` are worked out when first read, and
    only the last searches.
    """

    def __init__(
        self,
        model: LoadedModel,
        column: Hashable,
        target: Hashable | pd.Series[Any] | None = None,
        *,
        crossed_with: Hashable | None = None,
        bands: Sequence[float] | None = None,
        between: Sequence[str] | None = None,
        favourable: Any = None,
        rows: Any = None,
        budget: float | None = None,
    ) -> None:
        if Band.read(favourable):
            model, favourable = model.asked_for(favourable)
        model.require_labels("Say which scores people want, as in favourable={}.")
        decisions = Decisions(model, rows)
        recorded = None if target is None else decisions.recorded(target)
        second = None if crossed_with is None else str(crossed_with)
        decisions.cells(str(column))  # a wrong name is refused before a missing favourable label
        wanted = _favourable(model, favourable, target)
        self.subject = Subject(decisions, wanted, str(column), second, bands)
        self.rates = Rates(self.subject, recorded, between)
        # Not `cached_property`: before Python 3.12, all reviews would share its lock.
        self._swaps = cache(partial(Swaps, self.rates))
        self._proxies = cache(partial(Proxies, self.rates))
        self._way_out = cache(lambda: None if budget is None else WayOut(self.rates, budget))

    @property
    def swaps(self) -> Swaps:
        """Does the column itself decide, and against whom?"""
        return self._swaps()

    @property
    def proxies(self) -> Proxies:
        """What carries the gap?"""
        return self._proxies()

    @property
    def way_out(self) -> WayOut | None:
        """Is the way out harder for some? None if advice was not asked for."""
        return self._way_out()

    def parts(self) -> Iterator[Part]:
        yield self.rates
        yield self.swaps
        yield self.proxies
        if self.way_out:
            yield self.way_out

    def headline(self) -> str:
        """Say who gets the favourable outcome less often, and by how much."""
        return self.rates.headline()

    def assumption(self) -> str:
        """Say that the favourable label was assumed, and why; nothing if it was given."""
        evidence, wanted = self.subject.favourable.evidence, self.subject.wanted
        return evidence and f"No favourable outcome is set, so {wanted} is assumed. {evidence}"

    def assurance(self) -> str:
        """Say which rows the figures rest on."""
        decisions = self.subject.decisions
        told = f"Counted from the model's own answers for {len(decisions):,} rows"
        if 0 < self.rates.known < len(decisions):
            told += f", and errors on the {self.rates.known:,} with a true outcome"
        return " ".join(filter(None, [f"{told}.", decisions.left_out(), NO_VERDICT]))

    def to_frame(self) -> pd.DataFrame:
        """Tabulate the groups, with their rates, intervals and ratios."""
        return self.rates.to_frame()

    def to_dict(self) -> dict[str, Any]:
        """Return the figures and the sentences in JSON's own types."""
        subject, effects, way_out = self.subject, self.proxies.effects, self.way_out
        described = {
            "column": subject.column,
            "crossed_with": next(iter(subject.columns[1:]), None),
            "favourable_label": subject.favourable.label,
            "assumption": self.assumption() or None,
            "rows": len(subject.decisions),
            "refused": subject.decisions.refused,
            "headline": self.headline(),
            "assurance": self.assurance(),
            "between": self.rates.pair,
            "has_gap": self.rates.has_gap,
            "groups": self.rates.to_dict(),
            "swaps": [swap.to_dict() for swap in self.swaps],
            "swaps_through_causes": [*map(effects.described, effects)] if effects else [],
            "proxies": self.proxies.names,
            "carriers": [each._asdict() for each in self.proxies.carriers],
            "way_out": way_out and way_out.costs.drop(columns="rows").to_dict("records"),
            "parts": self._described_parts(),
        }
        return dict(json_ready(described))

    def opening(self) -> list[str]:
        return [line for line in (self.assumption(), self.headline(), self.assurance()) if line]

    def _table_lines(self, part: Part) -> list[str]:
        return self.rates.table_lines() if part is self.rates else []


def _favourable(model: LoadedModel, given: Any, target: Any) -> Favourable:
    if given is None:
        if (known := favourable_of(model, target)) is None:
            choices = listed([*map(repr, model.classes)], "or")
            raise QuestionError(
                f"Say which outcome people want, {choices}: set favourable, in the rules or as "
                "an option of the review."
            )
        return known
    if (label := model.outcomes.find(given, model.classes)) is None:
        choices = ", ".join(map(repr, model.classes))
        raise QuestionError(f"The model never gives {given!r}; choose from {choices}.")
    return Favourable(label)
