"""The sections about one decision: its ways, its responsibility bars and its causal graph."""

from collections.abc import Collection, Iterable, Sequence

import plotly.graph_objects as go
from markupsafe import Markup

from ratherthan import Advice, Answer, DecidingRule, Explainer, Score
from ratherthan.audit import favourable_of
from ratherthan.wording import listed, split_label
from ratherthan_dashboard.charts.bars import responsibility_bars
from ratherthan_dashboard.charts.graph import (
    LINKS_NOTE,
    Links,
    causal_graph,
    graph_figure,
    layer,
    links_in,
)
from ratherthan_dashboard.rendering import advice_markup, markup
from ratherthan_dashboard.sections.section import Section, left_out
from ratherthan_dashboard.work.focus import Focus, best_few

WAYS_TITLE = "What made the difference?"
BARS_TITLE = "How responsible is each value?"
GRAPH_TITLE = "How do the values lead to the outcome?"
RULE_TITLE = "Which values settle it?"
# A deciding rule with more conditions than this only repeats the row.
SHORT_RULE = 5


def ways(
    answer: Answer,
    indices: Sequence[int],
    focus: Focus,
    hidden: Collection[str] = (),
    *,
    printed: bool = False,
) -> Section[Markup]:
    """List the contrasts at these indices, without the `hidden` columns."""
    note = "Each way is enough to change the model's output. Short, clear ones come first."
    if printed:
        if any(answer.contrasts[index].unusual for index in indices):
            note += " Unusual: no real row resembles the changed one."
        note += left_out(len(indices), len(answer.contrasts), "ways")
    return Section(WAYS_TITLE, note, [Markup(markup.contrast_list(answer, indices, focus, hidden))])


def bar_scores(answer: Answer, most: int, kept: Sequence[str] = ()) -> list[Score]:
    """Return the `most` responsible values, and always the main reasons and the `kept` columns."""
    needed = {score.column: score for score in answer.needed}
    columns = best_few([*needed], [*kept, *(score.column for score in answer.reasons)], most)
    return [needed[column] for column in columns]


def bars(
    answer: Answer, most: int, focus: Focus, kept: Sequence[str] = (), *, printed: bool = False
) -> Section[go.Figure]:
    """Draw the `bar_scores`."""
    scores = bar_scores(answer, most, kept)
    note = bars_note(scores, printed=printed)
    if printed:
        note += left_out(len(scores), len(answer.needed), "needed values")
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


def advice_heading(answer: Answer, explainer: Explainer) -> tuple[str, str]:
    """Return the title and the note over the plans for an answer's row."""
    foil = "another outcome" if answer.foil is None else answer.outcomes.words(answer.foil)
    note = "A plan is a few steps that the person can take. The least effort comes first."
    protected = (label for c, label in explainer.labels.items() if c in explainer.rules.protected)
    if names := [split_label(label)[0] for label in protected]:
        note += f" Protected, so never in a plan: {listed(names)}."
    wanted = favourable_of(explainer)
    if wanted and wanted.label == answer.label:
        return "Advice", note
    return f"Advice: what would it take to get {foil}?", note


def advice(advised: Advice, explainer: Explainer) -> Section[Markup]:
    """List the plans, with what they are proved under."""
    return Section(*advice_heading(advised, explainer), [Markup(advice_markup.plans(advised))])


def is_short(rule: DecidingRule) -> bool:
    """Say whether a deciding rule is short enough to help."""
    return len(rule.conditions) <= SHORT_RULE


def may_have_short_rule(answer: Answer) -> bool:
    """Say whether a deciding rule is worth seeking. It needs a column from every contrast."""
    taken: set[str] = set()
    disjoint = 0
    for contrast in answer.contrasts:
        if taken.isdisjoint(contrast.applied):
            taken.update(contrast.applied)
            disjoint += 1
    return disjoint <= SHORT_RULE
