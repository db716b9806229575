"""The causes of both sides: those that differ, those that they share, and the two graphs."""

from ratherthan_dashboard.features.compare.compare_view import CompareView
from ratherthan_dashboard.features.shared import cards, known
from ratherthan_dashboard.rendering.markup import box
from ratherthan_dashboard.sections import compare as sections
from ratherthan_dashboard.sections.compare import Both
from ratherthan_dashboard.ui.canvas import Canvas

FIRST_PAIRS = 7
FIRST_CAUSES = 3
MORE = 20


def by_side(canvas: Canvas, view: CompareView, both: Both) -> str:
    """Set the causes that both sides have, and those that only one has."""
    count, table = FIRST_CAUSES + view.more_causes, view.pairing.this.question.table_key
    section = sections.causes(both, view.pairing.names, count, view.known)
    offered = {column for cause in (*both.this.causes, *both.other.causes) for column in cause}
    return cards.section(
        canvas,
        "causes",
        section,
        canvas.more(section.unlisted, "cause", view, "more_causes", MORE),
        known.column_ticks(canvas, table, both.labels, offered),
    )


def pairs_and_graph(canvas: Canvas, view: CompareView, both: Both) -> str:
    """Set Miller's pairs beside the two graphs of the causes, if either side has a cause."""
    if not (both.this.causes or both.other.causes):
        return ""
    pairing = view.pairing
    links = pairing.this.loaded.explainer.links | pairing.other.loaded.explainer.links
    graph = cards.section(canvas, "graph", sections.graphs(both, pairing.names, links))
    return box("beside", pairs(canvas, view, both), graph, key="lower")


def pairs(canvas: Canvas, view: CompareView, both: Both) -> str:
    """Set Miller's pairs, if there could be any."""
    has_causes = both.this.causes or both.other.causes
    if not (both.causes or (has_causes and both.differences and not both.same_outcome)):
        return ""
    section = sections.pairs(both, view.pairing.names, FIRST_PAIRS + view.more_pairs, view.known)
    more = canvas.more(section.unlisted, "pair", view, "more_pairs", MORE)
    return cards.section(canvas, "pairs", section, more)
