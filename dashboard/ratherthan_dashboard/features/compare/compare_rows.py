"""Two rows: their differences as switches, the sets that decide, and each difference's part."""

from contextlib import suppress
from functools import partial
from typing import NamedTuple

from ratherthan import Comparison, RatherThanError
from ratherthan_dashboard import text
from ratherthan_dashboard.features.compare import compare_causes
from ratherthan_dashboard.features.compare.compare_view import CompareView
from ratherthan_dashboard.features.shared import cards, graph_card, known, what_if
from ratherthan_dashboard.features.shared.live import Ahead
from ratherthan_dashboard.features.why.reasons import FIRST_BARS, MORE_CONTRASTS
from ratherthan_dashboard.rendering import compare_markup, markup
from ratherthan_dashboard.rendering.markup import box
from ratherthan_dashboard.sections import compare as sections
from ratherthan_dashboard.sections import graph as graph_sections
from ratherthan_dashboard.streamlit_internals import runtime
from ratherthan_dashboard.ui.canvas import Canvas
from ratherthan_dashboard.work.known import trim

# This many bars fit under the sets; more get a line of their own.
BARS_BESIDE = 3
# The keys of the two lists of sets, by `reverse`.
DIRECTIONS = {False: "to_surrogate", True: "to_fact"}


class Copied(NamedTuple):
    """The differences that are switched on. With `reverse`, they go into the second row."""

    columns: frozenset[str]
    reverse: bool


def lit_cards(canvas: Canvas, view: CompareView, both: Comparison, copied: Copied) -> list[str]:
    """Set the cards that a switch or a set lights."""
    right = below = ""
    if both.same_outcome:
        right = compare_causes.by_side(canvas, view, both)
    elif both.to_surrogate or both.to_fact:
        right, below = _sets(canvas, view, both, copied), _bars(canvas, view, both, copied)
        if len(both.decisive) <= BARS_BESIDE:
            right, below = box("stack", right, below), ""
    differences = _differences(canvas, view, both, copied)
    if not view.graphs:
        return [box("beside", differences, right, key="upper"), below]
    return [
        box("beside", right, _graph(canvas, view, both, copied), key="upper"),
        box("beside", differences, compare_causes.pairs(canvas, view, both), key="lower"),
        below,
    ]


def sets_ahead(view: CompareView, both: Comparison) -> list[Ahead]:
    """Draw those cards for each set that is listed at first."""
    drawings = []
    for reverse, sets in ((False, both.to_surrogate), (True, both.to_fact)):
        for index in sections.first_sets(sets, trim(sets, view.known), 0):
            runtime.stop_if_replaced()
            canvas, copied = Canvas(view.subject), Copied(frozenset(sets[index]), reverse)
            drawing = canvas.drawing(*lit_cards(canvas, view, both, copied))
            drawings.append(Ahead(DIRECTIONS[reverse], index, drawing))
    return drawings


def equal_values(canvas: Canvas, view: CompareView, both: sections.Both) -> str:
    """Set the values that the rows share, folded away."""
    if not (equal := sections.equal_columns(both)):
        return ""
    button = canvas.toggle(text.count(len(equal), "equal value"), view, "equal_values")
    return (
        button + box("list", compare_markup.aligned(both, equal)) if view.equal_values else button
    )


def _graph(canvas: Canvas, view: CompareView, both: Comparison, copied: Copied) -> str:
    pairing, (columns, reverse), supposed = view.pairing, copied, None
    into, mixture = pairing.other if reverse else pairing.this, both.mixture(columns, reverse)
    if changes := {column: mixture[column] for column in both.differences if column in columns}:
        with suppress(RatherThanError):  # the verdict on the mixture says why
            asked, loaded = into.question, into.loaded
            said = loaded.verdict(asked.row, loaded.edits(asked.row, asked.edits, changes))
            supposed = graph_card.intervention(asked, loaded, changes, said.label)
    picture = graph_sections.of_rows(view.graphs[0], both, pairing.names, supposed, reverse)
    return graph_card.card(canvas, picture, into.loaded, canvas.action("node", view.switch))


def _differences(canvas: Canvas, view: CompareView, both: Comparison, copied: Copied) -> str:
    pairing, order = view.pairing, list(both.differences)
    decisive = [each.column for each in both.decisive]
    links = pairing.this.loaded.explainer.links
    rest = [column for column in order if column not in decisive and column not in both.held]
    held = [column for column in both.held if column not in links]
    linked = [column for column in both.held if column in links]
    switches = partial(compare_markup.switches, both, on=copied.columns, reverse=copied.reverse)
    parts = [compare_markup.aligned_head(both, pairing.names), switches(decisive)]
    if decisive and rest:
        parts.append(markup.element("stage", sections.no_part_title(both)))
    parts.append(switches(rest))
    if held:
        parts += [markup.element("stage", sections.HELD), switches(held)]
    if linked:
        parts.append(markup.element("stage", "Follow from other values, by your links"))
        parts.append(compare_markup.aligned(both, linked))
    switch = canvas.action("differences", lambda index: view.switch(order[index]))
    note = "Switch on any differences to copy them across, and see what the model says."
    return cards.card(
        "differences",
        "How do the two differ?",
        note if order else "In nothing.",
        box("list", *parts, key="differences", data_action=switch),
        equal_values(canvas, view, both),
        _mixture(canvas, view, both, copied) if order else "",
    )


def _mixture(canvas: Canvas, view: CompareView, both: Comparison, copied: Copied) -> str:
    pairing, (columns, reverse) = view.pairing, copied
    titles = {side: f"Copy into {text.shorten(pairing.names[side], 22)}" for side in (False, True)}
    turn = partial(setattr, view, "reverse")
    clear = partial(setattr, view, "copied", frozenset())
    controls = box(
        "line spread",
        canvas.switcher("Direction", "direction", titles, reverse, turn),
        canvas.button("Reset", "reset", clear, disabled=not columns),
    )
    into, mixture = pairing.other if reverse else pairing.this, both.mixture(columns, reverse)
    draft = what_if.Draft({column: mixture[column] for column in columns})
    verdict, _ = what_if.verdict(into.question, into.loaded, draft, compare_markup.outcomes(both))
    return box("stack inset", controls, verdict, key="draft")


def _sets(canvas: Canvas, view: CompareView, both: Comparison, copied: Copied) -> str:
    section = sections.decisive_sets(both, view.pairing.names, view.more_sets, view.known, copied)
    lists = []
    for (reverse, key), panel in zip(DIRECTIONS.items(), section.parts, strict=True):
        heading, listed = map(str, panel.parts)
        action = canvas.action(key, partial(_copy_set, view, both, reverse))
        lists += [heading, box("list", listed, key=key, data_action=action)]
    table = view.pairing.this.question.table_key
    return cards.card(
        "sets",
        section.title,
        f"{section.note} Click one to try it.",
        *lists,
        canvas.more(section.unlisted, "way", view, "more_sets", MORE_CONTRASTS),
        known.column_ticks(canvas, table, both.labels, both.differences),
    )


def _bars(canvas: Canvas, view: CompareView, both: Comparison, copied: Copied) -> str:
    total = len(both.decisive)
    count = total if view.all_bars else FIRST_BARS
    section = sections.row_bars(both, view.pairing.names, count, copied.columns)
    after = [canvas.all_or_few(total, FIRST_BARS, "difference", view, "all_bars")]
    if both.no_part:
        title = sections.no_part_title(both)
        after.append(box("", *sections.named_columns(both, title, both.no_part)))
    return cards.section(canvas, "bars", section, *after, action=canvas.action("bar", view.switch))


def _copy_set(view: CompareView, both: Comparison, reverse: bool, index: int) -> None:
    view.copy((both.to_fact if reverse else both.to_surrogate)[index], reverse)
