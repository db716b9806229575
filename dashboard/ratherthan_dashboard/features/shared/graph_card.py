"""The card of the causal graph over a table's columns, on the Why and Compare pages."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from ratherthan_dashboard.charts.columns import Intervention
from ratherthan_dashboard.features.shared import live, top_bar
from ratherthan_dashboard.rendering import markup
from ratherthan_dashboard.rendering.markup import box, tag
from ratherthan_dashboard.sections.graph import Picture
from ratherthan_dashboard.ui.canvas import Canvas
from ratherthan_dashboard.work.question import PageQuestion
from ratherthan_dashboard.work.table_and_model import TableAndModel


def card(
    canvas: Canvas, picture: Picture, loaded: TableAndModel, action: str | None, key: str = "graph"
) -> str:
    """Set the graph. A phone shows only the lit part, until the whole is asked for."""
    edit = canvas.button(
        "Edit the arrows", "edit_arrows", partial(live.go_to, top_bar.RULES), "plain"
    )
    description, (lit_part, lit_width) = f"Chart: {picture.title}", picture.lit_part()
    return box(
        "card columns",
        box(
            "",
            box("line spread", markup.element("title", picture.title, "h2"), edit),
            markup.element("note", picture.note(loaded.is_illustrated)),
        ),
        box("lit-part", canvas.chart(lit_part, f"{key}_lit_chart", description, action)),
        tag(
            "details",
            "whole",
            tag("summary", "button plain", "The whole graph", data_icon="expand_more"),
        ),
        canvas.chart(picture.whole(), f"{key}_chart", description, action),
        markup.element("sentence rt-route", picture.sentence),
        key=f"card_{key}",
        style=f"--least:{picture.least_width}px;--least-lit:{lit_width}px",
    )


def intervention(
    asked: PageQuestion, loaded: TableAndModel, changes: Mapping[str, Any], outcome: Any
) -> Intervention:
    """Work out what follows from changes to the question's row, and how they reach an outcome."""
    row, edits = asked.row, asked.edits
    follows, route = loaded.trial(row, edits, changes).follows, None
    if follows and outcome != loaded.verdict(row, edits).label:
        route = loaded.explainer.route(loaded.whole_row(row, edits), changes, outcome)
    return Intervention(changes, follows, outcome, route)
