"""The section that draws the causal graph over a table's columns, for one row or for two."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import plotly.graph_objects as go

from ratherthan import Answer, Comparison, Contrast, ModelComparison, Outcomes, Route
from ratherthan_dashboard.charts import diagram
from ratherthan_dashboard.charts.columns import LAYER, OUTCOME, ColumnGraph, Intervention, Lighting
from ratherthan_dashboard.charts.diagram import Box
from ratherthan_dashboard.charts.layers import GraphLayout
from ratherthan_dashboard.rendering.compare_markup import texts_of
from ratherthan_dashboard.sections.section import Part, Section

TITLE = "How does a change reach the outcome?"
ROWS_TITLE = "Where do the differences come from?"
# In pixels: a card's graph at its narrowest, a phone's, and a report's at the size of its font.
ON_A_PAGE, ON_A_PHONE, ON_PAPER = 640, 330, 620
PHONE_LAYER = 100
MOST_DECISIVE = 6


@dataclass(frozen=True, slots=True)
class Picture:
    """A lit graph with its words. A page draws it as a card, and a report as a `section`."""

    graph: ColumnGraph
    lighting: Lighting
    layout: GraphLayout
    title: str
    reading: str
    sentence: str

    @property
    def least_width(self) -> int:
        """The pixels that it needs to stay legible."""
        return LAYER * len(self.layout.layers)

    def note(self, is_illustrated: bool) -> str:
        """Say whose the arrows are, and how to read the boxes."""
        whose = "an illustration, not established" if is_illustrated else "your assumption"
        drawn, total = len(self.layout.names) - 1, len(self.graph.labels)
        held = f" {drawn:,} of {total:,} columns are in it." if drawn < total else ""
        return f"The arrows are {whose}. {self.reading}{held}"

    def whole(self) -> go.Figure:
        """Draw it for a page."""
        return self.graph.figure(self.layout, self.lighting, max(self.least_width, ON_A_PAGE))

    def lit_part(self) -> tuple[go.Figure, int]:
        """Draw only what is lit, for a narrow card, and return the pixels that it needs."""
        layout = self.graph.lit_layout(self.lighting.lit)
        width = PHONE_LAYER * len(layout.layers)
        return self.graph.figure(layout, self.lighting, max(width, ON_A_PHONE)), width

    def section(self, is_illustrated: bool) -> Section[Part]:
        """Set it for a report."""
        figure = self.graph.figure(self.layout, self.lighting, ON_PAPER)
        return Section(self.title, self.note(is_illustrated), [figure, self.sentence])


def of_way(way: Contrast, route: Route | None) -> Intervention:
    """Return the intervention that a contrast names."""
    follows = {each.column: each.instead for each in way.follows}
    return Intervention(way.instead, follows, way.outcome, route)


def best_way(answer: Answer) -> Intervention | None:
    """Return the intervention in an answer's headline, if it has one."""
    return of_way(answer.contrasts[answer.best], answer.route) if answer.contrasts else None


def of_answer(
    graph: ColumnGraph, values: Mapping[str, Any], answer: Answer, supposed: Intervention | None
) -> Picture:
    """Draw a row's values with their responsibility, and light an intervention."""
    boxes = _boxes(graph, values, answer.fact, answer.scores or {})
    for score in answer.needed:
        is_bounded = score.resp_at_most > score.resp + 1e-9
        figure = f"≥ {score.resp:.2f}" if is_bounded else score.resp_text
        boxes[score.column] = replace(boxes[score.column], share=score.resp, figure=figure)
    lighting = graph.lit_by(boxes, supposed, answer.fact) if supposed else Lighting(boxes)
    ways = (column for index in answer.leading for column in answer.contrasts[index].applied)
    layout = graph.layout(lighting.lit, [*ways, *(score.column for score in answer.reasons)])
    reading = "A bar shows responsibility."
    return Picture(
        graph, lighting, layout, TITLE, reading, _route(supposed, answer.fact, answer.outcomes)
    )


def of_models(
    graphs: Sequence[ColumnGraph], both: ModelComparison, names: Sequence[str]
) -> list[Picture]:
    """Draw each model's best way."""
    sides = zip(
        graphs, (both.this, both.other), (both.answer, both.other_answer), names, strict=True
    )
    return [
        replace(
            of_answer(graph, side.values, answer, best_way(answer)), title=f"{name}: the best way"
        )
        for graph, side, answer, name in sides
    ]


def of_rows(
    graph: ColumnGraph,
    both: Comparison,
    names: Sequence[str],
    copied: Intervention | None = None,
    reverse: bool = False,
) -> Picture:
    """Tell the differences at the source from those that follow, or light those `copied`."""
    side, label = (both.other, both.surrogate) if reverse else (both.this, both.fact)
    if copied is None:
        side, label = both.this, both.fact
    boxes = _boxes(graph, side.values, label, both.differences)
    for each in both.decisive:
        share = (each.to_fact if copied and reverse else each.to_surrogate).x_resp
        boxes[each.column] = replace(boxes[each.column], share=share, figure=f"{share:.2f}")
    if copied is None:
        lighting, sentence = _origins(boxes, both), both.origins_sentence()
        reading = f"Where they differ, {names[0]} is in italics."
    else:
        lighting, sentence = (
            graph.lit_by(boxes, copied, label),
            _route(copied, label, both.outcomes),
        )
        reading = f"The copied differences are lit, in {names[reverse]}."
    differing = dict.fromkeys([*(each.column for each in both.decisive), *both.differences])
    layout = graph.layout(lighting.lit, [*differing][:MOST_DECISIVE])
    return Picture(graph, lighting, layout, ROWS_TITLE, reading, sentence)


def _origins(boxes: dict[str, Box], both: Comparison) -> Lighting:
    arrows: dict[tuple[str, str], str] = {}
    for name in both.differences:
        origin = both.origins.get(name)
        follows = origin is not None and origin.follows
        first, second = texts_of(both, name)
        boxes[name] = replace(
            boxes[name],
            value=first,
            second=second,
            joint="but ",
            look=diagram.FOLLOWS if follows else diagram.OF_FACT,
            tag="follows" if follows else "source",
        )
        if origin and follows:
            arrows |= {(cause, name): "lit" for cause in origin.causes}
    arrows |= {(each.column, OUTCOME): "plain" for each in both.decisive}
    if not both.same_outcome:
        words = both.outcomes.words(both.surrogate)
        boxes[OUTCOME] = replace(boxes[OUTCOME], second=words, joint="but ")
    lit = [name for arrow in arrows for name in arrow if name != OUTCOME] or both.differences
    return Lighting(boxes, tuple(dict.fromkeys(lit))[: 2 * MOST_DECISIVE], arrows)


def _boxes(
    graph: ColumnGraph, values: Mapping[str, Any], label: Any, choices: Collection[str]
) -> dict[str, Box]:
    boxes = {name: graph.box(name, values) for name in graph.labels}
    boxes |= {name: replace(boxes[name], choice=name) for name in choices}
    words = graph.explainer.outcomes.words(label)
    return boxes | {OUTCOME: Box("The model says", words, look=diagram.OF_FACT)}


def _route(supposed: Intervention | None, fact: Any, outcomes: Outcomes) -> str:
    if supposed is None:
        return ""
    if outcomes.label_of(supposed.outcome) == outcomes.label_of(fact):
        return (
            f"The score stays {outcomes.text(outcomes.label_of(fact))}."
            if outcomes.line
            else "The outcome stays as it was."
        )
    return supposed.route.sentence() if supposed.route else "It works directly: nothing follows."
