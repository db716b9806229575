"""What it would take to get the foil: the easiest plans, kept apart from the causes."""

from functools import partial

from ratherthan import Advice
from ratherthan_dashboard import text
from ratherthan_dashboard.features.shared import cards
from ratherthan_dashboard.features.why import editor
from ratherthan_dashboard.features.why.why_view import MARGIN, WhyView, chosen_margin, margins_for
from ratherthan_dashboard.rendering import advice_markup, markup
from ratherthan_dashboard.rendering.markup import box
from ratherthan_dashboard.sections import why as sections
from ratherthan_dashboard.session import address
from ratherthan_dashboard.session.state import current_session
from ratherthan_dashboard.ui.canvas import Canvas
from ratherthan_dashboard.work.answers import AnsweredQuestion
from ratherthan_dashboard.work.question import LONG_BUDGET


def part(canvas: Canvas, view: WhyView, case: AnsweredQuestion) -> str:
    """Set the easiest plan, if any may exist. The others, and the margin, are folded away."""
    if (search := view.advice(case)) is None:
        return ""
    title, note = sections.advice_heading(case.answer, case.loaded.explainer)
    others = _plans(canvas, view, search.result)[1:] if search.result else []
    label = "How plans are chosen"
    if others:
        label = f"{text.count(len(others), 'alternative')}, and {label.lower()}"
    return box(
        "stack",
        markup.element("title", title, "h2"),
        box("", cards.when_found(search, partial(_easiest, canvas, view))),
        cards.fold(
            "other_plans",
            label,
            markup.element("note", note),
            _margin(canvas, case) if case.has_margin else "",
            *others,
        ),
        key="card_advice",
    )


def _margin(canvas: Canvas, case: AnsweredQuestion) -> str:
    """Set the choice of margin, which is in the link and so stays from row to row."""

    def chosen(margin: float | None) -> None:
        written = None if margin is None else str(margin)
        address.ask(current_session().latest(case.question), {MARGIN: written})

    label = "Win" if case.verdict.cut_off is None else "Pass the cut-off"
    label = label if case.verdict.score is None else "Pass the line"
    return box(
        "line",
        box("note", label, title="A plan with a margin survives small changes."),
        canvas.switcher(
            label, MARGIN, margins_for(case.loaded), chosen_margin(case.loaded), chosen
        ),
    )


def _easiest(canvas: Canvas, view: WhyView, advice: Advice) -> str:
    drawn = advice_markup.concluded(advice, _plans(canvas, view, advice)[:1])
    if advice.out_of_time and not advice.exact and view.advice_budget < LONG_BUDGET:
        label = f"Search for {LONG_BUDGET:.0f} seconds"
        drawn += box("line", canvas.button(label, "advise_longer", view.advise_longer))
    return drawn


def _plans(canvas: Canvas, view: WhyView, advice: Advice) -> list[str]:
    return [
        advice_markup.plan(
            advice, index, editor.try_button(canvas, view, plan.instead, f"try_plan_{index}")
        )
        for index, plan in enumerate(advice.contrasts)
    ]
