"""The sections about one decision: its ways, its responsibility bars and its causal graph."""

from collections.abc import Collection, Iterable, Sequence

import plotly.graph_objects as go
from markupsafe import Markup

from ratherthan import Answer, Score
from ratherthan_dashboard.charts.bars import responsibility_bars
from ratherthan_dashboard.charts.graph import (
    LINKS_NOTE,
    Links,
    causal_graph,
    graph_figure,
    layer,
    links_in,
)
from ratherthan_dashboard.rendering import markup
from ratherthan_dashboard.sections.section import Section, left_out
from ratherthan_dashboard.work.focus import Focus, best_few

WAYS_TITLE = "What made the difference?"
BARS_TITLE = "How responsible is each value?"
GRAPH_TITLE = "How do the values lead to the outcome?"
RULE_TITLE = "Which values settle it?"


def ways(
    answer: Answer,
    indices: Sequence[int],
    focus: Focus,
    hidden: Collection[str] = (),
    *,
    printed: bool = False,
) -> Section[Markup]:
    """List the contrasts at these indices, without the `hidden` columns."""
    note = "Each way is enough to change the model's output. Fewest and smallest changes first."
    if printed:
        if any(answer.contrasts[index].unusual for index in indices):
            note += " Unusual: no real row resembles the changed one."
        note += left_out(len(indices), len(answer.contrasts), "ways")
    return Section(WAYS_TITLE, note, [Markup(markup.contrast_list(answer, indices, focus, hidden))])


def bars(
    answer: Answer, most: int, focus: Focus, kept: Sequence[str] = (), *, printed: bool = False
) -> Section[go.Figure]:
    """Draw the `most` responsible values, and always the main reasons and the `kept` columns."""
    needed = {score.column: score for score in answer.needed}
    columns = best_few([*needed], [*kept, *(score.column for score in answer.reasons)], most)
    scores = [needed[column] for column in columns]
    note = bars_note(scores, printed=printed)
    if printed:
        note += left_out(len(scores), len(needed), "needed values")
    return Section(BARS_TITLE, note, [responsibility_bars(scores, focus.columns)])


def bars_note(scores: Iterable[Score], *, printed: bool) -> str:
    """Say how to read responsibility bars. A page explains bounds only if there are any."""
    note = "A longer outline needs fewer other changes. A fuller bar is tipped by more values."
    if printed or any(score.resp_at_most > score.resp + 1e-9 for score in scores):
        note += " Pale or hatched: not ruled out."
    return note


def graph(answer: Answer, focus: Focus, links: Links | None) -> Section[go.Figure]:
    """Draw the causal graph, with as many ways as fit."""
    network = causal_graph(answer, focus, links)
    note = "Values joined at a number must change together."
    if links_in(network):
        note += LINKS_NOTE
    note += left_out(len(layer(network, 1)), len(answer.contrasts), "ways")
    return Section(GRAPH_TITLE, note, [graph_figure(network, answer, focus)])
