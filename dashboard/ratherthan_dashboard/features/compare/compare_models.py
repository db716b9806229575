"""Two models: how responsible each finds the values, and how they differ here."""

from ratherthan import ModelComparison
from ratherthan_dashboard import text
from ratherthan_dashboard.charts.mirrored import needed_by_either
from ratherthan_dashboard.features.compare import compare_causes, compare_rows
from ratherthan_dashboard.features.compare.compare_view import CompareView
from ratherthan_dashboard.features.shared import cards, graph_card
from ratherthan_dashboard.features.why.reasons import FIRST_BARS
from ratherthan_dashboard.rendering import compare_markup, markup
from ratherthan_dashboard.rendering.markup import box
from ratherthan_dashboard.sections import compare as sections
from ratherthan_dashboard.sections import graph as graph_sections
from ratherthan_dashboard.ui.canvas import Canvas


def model_cards(canvas: Canvas, view: CompareView, both: ModelComparison) -> list[str]:
    """Set what each model is given, where it turns, what it finds responsible, and its rule."""
    has_inputs = both.differences or both.columns_only_this or both.columns_only_other
    reasons = _bars(canvas, view, both), compare_causes.by_side(canvas, view, both)
    rules = sections.deciding_rules(both, view.pairing.names)
    panels = cards.drawn_parts(canvas, rules.parts, "rules", rules.title)
    return [
        _inputs(canvas, view, both) if has_inputs else "",
        _curves(canvas, view, both) if both.curves else "",
        box("beside", *reasons, key="upper"),
        cards.card("rules", rules.title, rules.note, box("beside", *panels)) if panels else "",
    ]


def graphs(canvas: Canvas, view: CompareView, both: ModelComparison) -> str:
    """Set the table's causal graph for each model, with its best way lit."""
    pictures = graph_sections.of_models(view.graphs, both, view.pairing.names)
    drawn = (
        graph_card.card(canvas, picture, view.pairing.this.loaded, None, key)
        for picture, key in zip(pictures, ("graph", "other_graph"), strict=True)
    )
    return box("beside compact", *drawn, key="graphs")


def _curves(canvas: Canvas, view: CompareView, both: ModelComparison) -> str:
    section = sections.curves(both, view.pairing.names)
    heading = box("", markup.heading(section.title, section.note))
    panels = cards.drawn_parts(canvas, section.parts, "curve", section.title)
    legend = box("legend", heading, *sections.side_titles(both, view.pairing.names))
    return box("card", legend, box("curves", *panels, key="curves"), key="card_curves")


def _bars(canvas: Canvas, view: CompareView, both: ModelComparison) -> str:
    names, needed = view.pairing.names, len(needed_by_either(both))
    answers = (both.answer, both.other_answer)
    reasons = [score.column for answer in answers for score in answer.reasons]
    section = sections.model_bars(both, names, needed if view.all_bars else FIRST_BARS, reasons)
    without_ways = (
        markup.element("note", f"{name}: {answer.headline()}")
        for name, answer in zip(names, answers, strict=True)
        if not answer.contrasts
    )
    more = canvas.all_or_few(needed, FIRST_BARS, "value", view, "all_bars")
    return cards.section(canvas, "bars", section, *without_ways, more)


def _inputs(canvas: Canvas, view: CompareView, both: ModelComparison) -> str:
    names, unshared = view.pairing.names, (both.columns_only_this, both.columns_only_other)
    shared = len(both.this.values) - len(both.columns_only_this)
    same = "" if any(unshared) else "the same "
    parts = []
    for second in (False, True):
        if only := [compare_markup.name_of(both, column) for column in unshared[second]]:
            title = compare_markup.side_title(both, second, f"Only {names[second]} reads")
            parts.append(box("", title, markup.settings(only)))
    if both.differences:
        listed = compare_markup.aligned(both, both.differences)
        parts.append(box("list", compare_markup.aligned_head(both, names), listed))
        parts.append(compare_rows.equal_values(canvas, view, both))
    note = f"Both read {same}{text.count(shared, 'column')}."
    return cards.card("inputs", "What does each model see?", note, *parts)
