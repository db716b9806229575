"""The whole Why page below its table and model, and what is drawn ahead of a click on it."""

from functools import partial

from ratherthan_dashboard.features.shared import live, question_line
from ratherthan_dashboard.features.why import advice, editor, extras, reasons, summary
from ratherthan_dashboard.features.why.why_view import WhyView, view_of
from ratherthan_dashboard.rendering import markup
from ratherthan_dashboard.rendering.markup import box
from ratherthan_dashboard.ui.canvas import Canvas, Drawing
from ratherthan_dashboard.ui.searching import BackgroundSearch
from ratherthan_dashboard.work import answers
from ratherthan_dashboard.work.answers import AnsweredQuestion
from ratherthan_dashboard.work.question import PageQuestion
from ratherthan_dashboard.work.searches import Search


def draw(view: WhyView) -> Drawing:
    """Draw all that is known so far. A new question never stands over an old answer."""
    canvas, asked, loaded = Canvas(view.subject), view.question, view.loaded
    first = None if view.case.is_done else _first_answer(view)
    if (case := view.case.result) is not None:
        return canvas.page(_question(canvas, view, case), *_cards(canvas, view, case))
    if view.case.refusal is not None:
        # The model may refuse one row, say for an empty cell, and take the next.
        line = question_line.about_row(canvas, asked, loaded, "No answer for")
        again = canvas.button("Ask again", "ask_again", view.case.forget_refusal)
        return canvas.page(line, markup.problem(view.case.refusal), box("line", again))
    if first is not None:
        return canvas.page(_question(canvas, view, first), summary.first(first, view.budget))
    line = question_line.about_row(canvas, asked, loaded, "Why this outcome for")
    return canvas.page(line, box("card", markup.awaited("Searching for the changes that matter.")))


def send_ahead(component: live.Component, view: WhyView) -> None:
    """Work out the rows beside this one, and then each choice of a way or a bar."""
    if not view.loaded.may_be_costly:
        question_line.send_neighbours(component, view.question, view.loaded, partial(_ready, view))
    if (case := view.case.result) is not None and case.answer.contrasts:
        drawn = view.choices_ahead.get(view.subject, lambda: reasons.choices_ahead(view, case))
        component.send_ahead("choices", drawn)


def _ready(beside: WhyView, question: PageQuestion) -> Drawing | None:
    view = view_of(question, beside.loaded)
    return draw(view) if live.find_ahead(view.searches()) else None


def _first_answer(view: WhyView) -> AnsweredQuestion | None:
    """Look for one contrast, for as long as the whole answer is not there."""
    first = Search(partial(answers.first_answer, view.question, view.loaded))
    with BackgroundSearch(first.run) as running:
        while not view.case.is_done and running.is_slow(0):
            pass
    return first.result


def _question(canvas: Canvas, view: WhyView, case: AnsweredQuestion) -> str:
    asked, loaded, words = view.question, view.loaded, question_line.words
    return question_line.line(
        canvas,
        asked,
        loaded,
        words(f"Why {markup.outcome(case.answer.fact, case.answer)} rather than"),
        question_line.foil(canvas, asked, loaded, case.answer),
        words("for"),
        question_line.row(canvas, asked, loaded),
        words("?"),
    )


def _cards(canvas: Canvas, view: WhyView, case: AnsweredQuestion) -> list[str]:
    """Set the answer, then its evidence, and then further questions, folded."""
    next_steps = advice.part(canvas, view, case), summary.buttons(canvas, view, case)
    return [
        box("card", summary.part(canvas, view, case), box("summary", *next_steps), key="top"),
        reasons.card(canvas, view, case) if case.answer.contrasts else "",
        box(
            "card folds",
            editor.fold(canvas, view, case),
            *extras.folds(canvas, view, case),
            key="folds",
        ),
        markup.table_footer(case.answer.method.describe(), case.loaded),
    ]
