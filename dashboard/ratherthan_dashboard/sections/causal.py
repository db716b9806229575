"""The sections about a causal model: its findings, their worlds and the responsibility bars."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from typing import Any

import plotly.graph_objects as go
from markupsafe import Markup

from ratherthan.causal import CausalAnswer, CausalResponsibility
from ratherthan_dashboard.charts.layers import GraphLayout
from ratherthan_dashboard.charts.worlds import degree_bars, world_figure
from ratherthan_dashboard.rendering.causal_markup import finding_list
from ratherthan_dashboard.sections.section import Conclusion, Panel, Section, styled
from ratherthan_dashboard.sections.why import WAYS_TITLE
from ratherthan_dashboard.work.causal.world_views import WorldView, findings

BY_THE_EQUATIONS = (
    "These are causes according to the model's equations. They are causes in the world only as "
    "far as the equations are right."
)
WORLDS_NOTE = "Each box is worked out from those that lead to it from the left."
SCALE_NOTE = "1 decides alone; 1/2 needs one more value changed or held."


def conclusion(answer: CausalAnswer[Any], *, printed: bool = False) -> Conclusion:
    """State the first answer, with the engine's notes on it."""
    headline = answer.headline()
    # A page lists the causes that a listener knows already in a card of their own.
    notes = (answer if printed else replace(answer, status="ok")).notes()
    remarks = [note for note in notes if note != headline]
    if len(answer.answers) > 1:
        where = "" if printed else ", listed below"
        remarks.insert(0, f"That is the first of {len(answer.answers):,} answers{where}.")
    proved = answer.exact and answer.was_searched
    return Conclusion(headline, answer.assurance(), proved, answer.status != "undecided", remarks)


def findings_list(
    answer: CausalAnswer[Any], indices: Iterable[int], chosen: object = None
) -> Section[Markup]:
    """List the findings at these indices, and light the `chosen` one."""
    listed = finding_list(answer.question, findings(answer), indices, chosen)
    return Section(WAYS_TITLE, _findings_note(answer), [Markup(listed)])


def _findings_note(answer: CausalAnswer[Any]) -> str:
    question = answer.question
    if not findings(answer):
        if answer.status == "ok":
            return "No value did. The answer lies in the equations, as told above."
        return "There is nothing to list, for the reason above."
    if answer.status == "nothing_new":
        return "The listener can work all of these out already."
    if question.knows:
        return "Only the part of each cause that is news."
    if question.other:
        return "Parts of causes that differ: here, but there."
    if question.foil:
        return "Each number is one way to the other outcome."
    return "The values at one number are a cause together."


def world_panels(
    shown: Sequence[WorldView], laid_out: Sequence[GraphLayout], half: bool = False
) -> list[Panel]:
    """Draw one world or two, each under its title."""
    return [
        Panel(
            [styled(f"world rt-{role}", world_view.title), world_figure(world_view, layout)], half
        )
        for role, world_view, layout in zip(("fact", "foil"), shown, laid_out, strict=False)
    ]


def variable_counts(shown: Sequence[WorldView], laid_out: Sequence[GraphLayout]) -> tuple[int, int]:
    """Count the variables that are drawn, and all that the worlds have."""
    drawn = {name for layout in laid_out for name in layout.names}
    return len(drawn), len({name for world_view in shown for name in world_view.world})


def responsible(degrees: CausalAnswer[CausalResponsibility]) -> dict[str, CausalResponsibility]:
    """Return the degree of each variable that may be in a cause."""
    return {score.variable: score for score in degrees.answers if score.at_most}


def bars_figure(
    degrees: CausalAnswer[CausalResponsibility], names: Sequence[str], lit: Collection[str] = ()
) -> go.Figure:
    """Draw the degrees of responsibility of these variables."""
    scores = responsible(degrees)
    return degree_bars(degrees.question.situation.model, [scores[name] for name in names], lit)
