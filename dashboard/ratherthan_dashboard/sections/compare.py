"""The sections about two rows, or two models. `names` are what to call the two sides."""

from collections.abc import Collection, Iterable, Sequence
from typing import Any, NamedTuple

import plotly.graph_objects as go
from markupsafe import Markup

from ratherthan import Comparison, ModelComparison
from ratherthan_dashboard import text
from ratherthan_dashboard.charts import mirrored
from ratherthan_dashboard.charts.curves import curves_figure, hidden_categories
from ratherthan_dashboard.charts.graph import LINKS_NOTE, Links, links_in
from ratherthan_dashboard.charts.twin_graph import causes_in, twin_figure, twin_graph
from ratherthan_dashboard.rendering import compare_markup, markup
from ratherthan_dashboard.sections.section import Conclusion, Panel, Section, left_out, styled
from ratherthan_dashboard.sections.why import BARS_TITLE, RULE_TITLE, bars_note
from ratherthan_dashboard.work.focus import best_few

Both = Comparison | ModelComparison
Names = tuple[str, str]

SETS_TITLE = "Which differences decide it?"
SETS_NOTE = "Each set, copied from the other row, changes the outcome. It was run on the model."
PAIRS_TITLE = "Which differences are causes on both sides?"
PAIRS_NOT_EXACT = "From causes of up to three values. Larger ones may alter this list."
CAUSES_TITLE = "Which causes does each have?"
CAUSES_NOTE = "A cause is up to three values that, changed together, can change the outcome."
HELD = "Not copied, by the rules"


class ColouredOutcomes(NamedTuple):
    """The labels that take the fact's colour and the foil's."""

    fact: Any
    foil: Any


class CauseList(NamedTuple):
    """Causes under a title, to show with their values on `sides`. True is the second side."""

    title: str
    causes: Sequence[Sequence[str]]
    sides: tuple[bool, ...]


def outcomes(both: Both) -> ColouredOutcomes:
    """Colour the sides' outcomes. The foil's colour is kept for another outcome."""
    return ColouredOutcomes(both.fact, None if both.same_outcome else both.surrogate)


def conclusion(both: Both, names: Names) -> Conclusion:
    """State what the comparison found."""
    return Conclusion(
        both.headline(names), both.assurance(), both.proved, both.status != "undecided"
    )


def gauges(both: Both, names: Names) -> list[Markup]:
    """Show each side's verdict."""
    return [
        Markup(markup.gauge(side.verdict, outcomes(both), name))
        for side, name in zip((both.this, both.other), names, strict=True)
    ]


def side_titles(both: Both, names: Names) -> list[Markup]:
    """Name each side in its colour."""
    return [
        Markup(compare_markup.side_title(both, second, names[second])) for second in (False, True)
    ]


def list_heading(title: str, count: str) -> Markup:
    """Head a list, with its length beside the title."""
    return Markup('<div class="rt-way">{}{}</div>').format(title, styled("note", count))


def sets_heading(both: Comparison, names: Names, reverse: bool, count: str) -> Markup:
    """Head the decisive sets of one direction. With `reverse`, they go into the second row."""
    outcome = Markup(markup.outcome(both.fact if reverse else both.surrogate, outcomes(both)))
    title = Markup("<span>{} gets {} with</span>").format(names[reverse], outcome)
    return list_heading(title, count if both.exact else f"{count} found")


def no_part_title(both: Comparison) -> str:
    """Head the differences that are in no decisive set."""
    return "Play no part" if both.exact else "In no set that was found"


def named_columns(both: Both, title: str, columns: Iterable[str]) -> list[Markup]:
    """Set columns' names as tags under a title."""
    tags = markup.settings(compare_markup.name_of(both, column) for column in columns)
    return [styled("stage", title), Markup(tags)]


def row_bars(
    both: Comparison, names: Names, most: int, lit: Collection[str] = (), *, printed: bool = False
) -> Section[go.Figure]:
    """Draw the `most` responsible differences, and always the `lit` ones."""
    decisive = [each.column for each in both.decisive]
    shown = best_few(decisive, list(lit), most)
    note = "A longer bar needs fewer other differences copied with it."
    ways = [way for each in both.decisive for way in (each.to_surrogate, each.to_fact)]
    if printed or any(way.x_resp < way.x_resp_at_most for way in ways):
        note += " Hatched: not ruled out."
    if printed:
        note += left_out(len(shown), len(decisive), "decisive differences")
    figure = mirrored.difference_bars(both, shown, names, lit)
    return Section("How responsible is each difference?", note, [figure])


def model_bars(
    both: ModelComparison,
    names: Names,
    most: int,
    kept: Sequence[str] = (),
    *,
    printed: bool = False,
) -> Section[go.Figure]:
    """Draw the `most` values that either model needs, and always the `kept` ones, if any is."""
    needed = mirrored.needed_by_either(both)
    shown = best_few(needed, kept, most)
    note = bars_note([*both.answer.needed, *both.other_answer.needed], printed=printed)
    if printed:
        note += left_out(len(shown), len(needed), "needed values")
    return Section(BARS_TITLE, note, [mirrored.model_bars(both, shown, names)] if shown else [])


def curves(both: ModelComparison, names: Names) -> Section[Panel]:
    """Draw both models' scores along each column that matters, with a sentence on each."""
    note = f"The chance of “{both.curves[0].outcome}” as one value changes and the others stay."
    if both.this.verdict.cut_off or both.other.verdict.cut_off:
        note += " Dashed: the cut-off."
    panels = []
    for pair in both.curves:
        sentence = pair.sentence(names)
        if hidden := hidden_categories(pair):
            sentence += f" Not drawn: {text.count(hidden, 'other value')}."
        figure = curves_figure(pair, names, both.same_outcome)
        panels.append(
            Panel([styled("subtitle", pair.label), figure, styled("note", sentence)], half=True)
        )
    return Section("Where does each model change its mind?", note, panels)


def deciding_rules(both: ModelComparison, names: Names) -> Section[Panel]:
    """Set the two models' deciding rules side by side."""
    rules, panels = (both.rule, both.other_rule), []
    for title, rule, other in zip(side_titles(both, names), rules, rules[::-1], strict=True):
        own = set(rule.conditions) - set(other.conditions)
        panels.append(Panel([title, Markup(markup.rule(rule, outcomes(both), own))], half=True))
    note = "Each model's deciding rule. In bold: what the other's does without."
    return Section(RULE_TITLE, note, panels)


def pairs_note(both: Both) -> str:
    """Say what Miller's pairs are."""
    if isinstance(both, ModelComparison):
        return "Values in a cause on each side that differ, or that only one model reads."
    return "Each belongs to a cause of both outcomes. Copying it across need not change either."


def equal_columns(both: Both) -> list[str]:
    """List the columns that both sides read, and in which they agree."""
    return [c for c in both.this.values if c in both.other.values and c not in both.differences]


def cause_lists(both: Both, names: Names) -> list[CauseList]:
    """Return the causes that both sides have, and those that only each one has."""
    return [
        CauseList("Shared by both", both.shared_causes, (False, True)),
        CauseList(f"Only for {names[0]}", both.only_this, (False,)),
        CauseList(f"Only for {names[1]}", both.only_other, (True,)),
    ]


def graphs(both: Both, names: Names, links: Links | None) -> Section[go.Figure]:
    """Draw both causal graphs in one layout, with as many causes as fit."""
    network, total = twin_graph(both, links), len(both.this.causes) + len(both.other.causes)
    note = "Values joined at a dot are one cause. What sets the two sides apart is lit."
    if links_in(network):
        note += LINKS_NOTE
    note += left_out(len(causes_in(network)), total, "causes")
    return Section(
        "How do the values lead to each outcome?", note, [twin_figure(network, both, names)]
    )
