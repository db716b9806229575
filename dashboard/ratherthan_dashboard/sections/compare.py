"""The sections about two rows, or two models. `names` are what to call the two sides."""

from collections.abc import Collection, Iterable, Sequence
from itertools import accumulate

import plotly.graph_objects as go
from markupsafe import Markup

from ratherthan import Comparison, ModelComparison
from ratherthan_dashboard import text
from ratherthan_dashboard.charts import mirrored
from ratherthan_dashboard.charts.curves import curves_figure, hidden_categories
from ratherthan_dashboard.charts.graph import LINKS_NOTE, Links, links_in
from ratherthan_dashboard.charts.twin_graph import causes_in, twin_figure, twin_graph
from ratherthan_dashboard.rendering import compare_markup, markup
from ratherthan_dashboard.rendering.compare_markup import outcomes
from ratherthan_dashboard.sections.section import (
    Conclusion,
    Panel,
    Section,
    left_out,
    remark,
    styled,
)
from ratherthan_dashboard.sections.why import BARS_TITLE, RULE_TITLE, bars_note, is_short
from ratherthan_dashboard.work.focus import best_few
from ratherthan_dashboard.work.known import TrimmedCauses, trim

Both = Comparison | ModelComparison
Names = tuple[str, str]

HELD = "Not copied, by the rules"
# Of each direction's decisive sets, a page lists this many at first, if they fit these lines.
FIRST_SETS = 4
FIRST_LINES = 7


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


def _list_heading(title: str, shown: int, total: int, noun: str, after: str = "") -> Markup:
    """Head a list, with its length beside the title."""
    count = f"{text.count(total, noun)}{after}" if total else "none found"
    count = f"{shown} of {count}" if shown < total else count
    return Markup('<div class="rt-way">{}{}</div>').format(title, styled("note", count))


def first_sets(sets: Sequence[Sequence[str]], trimmed: TrimmedCauses, more: int) -> list[int]:
    """Return the indices of the sets that are listed at first, and of `more`."""
    lines = accumulate(len(sets[index]) for index in trimmed.indices[:FIRST_SETS])
    return trimmed.indices[: max(sum(line <= FIRST_LINES for line in lines), 1) + more]


def decisive_sets(
    both: Comparison,
    names: Names,
    more: int,
    known: Collection[str] = (),
    chosen: tuple[Collection[str], bool] = ((), False),
) -> Section[Panel]:
    """List the first sets of each direction, and `more`. `chosen` is a set with its `reverse`."""
    panels, unlisted = [], 0
    for reverse, sets in ((False, both.to_surrogate), (True, both.to_fact)):
        trimmed = trim(sets, known)
        indices = first_sets(sets, trimmed, more)
        label = (both.this if reverse else both.other).verdict.label
        outcome = Markup(markup.outcome(label, outcomes(both)))
        title = Markup("<span>{} gets {} with</span>").format(names[reverse], outcome)
        total, found = len(trimmed.indices), "" if both.exact else " found"
        lit = chosen[0] if chosen[1] == reverse else ()
        listed = compare_markup.decisive_sets(both, reverse, indices, lit, trimmed.hidden)
        heading = _list_heading(title, len(indices), total, "way", found)
        panels.append(Panel([heading + remark(trimmed), Markup(listed)]))
        unlisted += total - len(indices)
    note = "Each set, copied from the other row, changes the outcome. It was run on the model."
    return Section("Which differences decide it?", note, panels, unlisted)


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
    outcome = both.outcomes.words(both.curves[0].outcome)
    note = f"The chance of “{outcome}” as one value changes and the others stay."
    if both.this.verdict.cut_off or both.other.verdict.cut_off:
        note += " Dashed: the cut-off."
    if both.outcomes.are_scores:
        note = "The score as one value changes and the others stay. Dashed: the line."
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
    """Set the two models' deciding rules side by side, if either is short enough to help."""
    rules, panels = (both.rule, both.other_rule), []
    for title, rule, other in zip(side_titles(both, names), rules, rules[::-1], strict=True):
        own = set(rule.conditions) - set(other.conditions)
        panels.append(Panel([title, Markup(markup.rule(rule, outcomes(both), own))], half=True))
    note = "Each model's deciding rule. In bold: what the other's does without."
    return Section(RULE_TITLE, note, panels if any(map(is_short, rules)) else [])


def pairs(both: Both, names: Names, most: int, known: Collection[str] = ()) -> Section[Markup]:
    """List the first of Miller's pairs."""
    note = "Each belongs to a cause of both outcomes. Copying it across need not change either."
    if isinstance(both, ModelComparison):
        note = "Values in a cause on each side that differ, or that only one model reads."
    columns = [pair.columns for pair in both.causes]
    trimmed = trim(columns, known)
    left = trimmed.left_of(columns)
    listed = Markup(compare_markup.pairs(both, names, left[:most]))
    parts = [remark(trimmed), listed if left else styled("sentence", "None was found.")]
    if not both.causes_exact:
        bound = "From causes of up to three values. Larger ones may alter this list."
        parts.append(styled("note", bound))
    note += left_out(most, len(left), "pairs")
    return Section("Which differences are causes on both sides?", note, parts, len(left[most:]))


def equal_columns(both: Both) -> list[str]:
    """List the columns that both sides read, and in which they agree."""
    return [c for c in both.this.values if c in both.other.values and c not in both.differences]


def causes(both: Both, names: Names, most: int, known: Collection[str] = ()) -> Section[Panel]:
    """List the first causes that both sides have, and that only each one has."""
    only = side_titles(both, (f"Only for {names[0]}", f"Only for {names[1]}"))
    panels, unlisted = [], 0
    for title, found, sides in (
        (styled("side", "Shared by both"), both.shared_causes, (False, True)),
        (only[0], both.only_this, (False,)),
        (only[1], both.only_other, (True,)),
    ):
        trimmed = trim(found, known)
        left = trimmed.left_of(found)
        listed = Markup(compare_markup.causes(both, left[:most], sides))
        parts = [Markup('<div class="rt-causes">{}</div>').format(listed), remark(trimmed)]
        panels.append(Panel([_list_heading(title, most, len(left), "cause"), *parts]))
        unlisted += len(left[most:])
    return Section(
        "Why the same, despite the differences?"
        if isinstance(both, Comparison)
        else "Which causes does each have?",
        "A cause is up to three values that, changed together, can change the outcome.",
        panels,
        unlisted,
    )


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
