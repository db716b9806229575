"""The fold in which to edit the row, and the buttons that put a change into it."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from ratherthan_dashboard.features.shared import cards, what_if
from ratherthan_dashboard.features.why.why_view import WhyView
from ratherthan_dashboard.rendering.markup import box
from ratherthan_dashboard.session import address
from ratherthan_dashboard.session.state import current_session
from ratherthan_dashboard.ui.canvas import Canvas
from ratherthan_dashboard.work.answers import AnsweredQuestion
from ratherthan_dashboard.work.focus import best_few, ranked

FIRST_FIELDS = 12


def try_button(canvas: Canvas, view: WhyView, changes: Mapping[str, Any], key: str) -> str:
    """Set a button that opens the editor, and puts `changes`, and nothing else, into it."""
    load = partial(view.draft.load, changes)
    return canvas.button("Try it", key, load, "plain", "tune", data_scroll="what_if")


def fold(canvas: Canvas, view: WhyView, case: AnsweredQuestion) -> str:
    """Set the editor, the values that matter first, beside the verdict on its contents."""
    draft = view.draft
    ways = (column for at in ranked(case.answer) for column in case.answer.contrasts[at].applied)
    reasons = (score.column for score in case.answer.reasons)
    order = list(dict.fromkeys([*reasons, *ways, *case.values]))
    shown = order if view.all_fields else best_few(order, list(draft.values), FIRST_FIELDS)
    verdict, is_scored = what_if.verdict(case.question, case.loaded, draft, case.answer)

    def explain() -> None:
        latest, values = current_session().latest(case.question), draft.values
        if values:
            address.ask(replace(latest, row=case.question.row, edits=case.edits(values)))
            draft.load({})

    # Never disabled for want of edits: a value that is still being typed arrives with the click.
    actions = canvas.button(
        "Explain the edited row",
        "explain",
        explain,
        "primary" if draft.values else "",
        disabled=not is_scored,
        data_scroll="question",
    ) + canvas.button("Reset", "reset", partial(draft.load, {}))
    more = canvas.toggle(f"All {len(order)} values", view, "all_fields", "Fewer")
    fields = box(
        "stack",
        what_if.fields(canvas, case.question, case.loaded, draft, shown),
        box("line spread", box("line", actions), more if len(order) > FIRST_FIELDS else ""),
    )
    inner = box("editor", box("inset", verdict, key="draft"), fields)
    return cards.fold("what_if", "What if the values were different?", inner)
