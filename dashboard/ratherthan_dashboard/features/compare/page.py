"""The whole Compare page below its table and models, and what is drawn ahead of a click on it."""

from contextlib import suppress

from ratherthan import Comparison, RatherThanError
from ratherthan_dashboard.features.compare import (
    compare_answer,
    compare_causes,
    compare_models,
    compare_question,
    compare_rows,
    compare_state,
    disagreements,
)
from ratherthan_dashboard.features.compare.compare_view import CompareView, view_of
from ratherthan_dashboard.features.shared import live, question_line
from ratherthan_dashboard.rendering import markup
from ratherthan_dashboard.rendering.markup import box
from ratherthan_dashboard.ui.canvas import Canvas, Drawing
from ratherthan_dashboard.work.pairing import SecondModel
from ratherthan_dashboard.work.question import PageQuestion
from ratherthan_dashboard.work.table_and_model import TableAndModel


def draw(view: CompareView) -> Drawing:
    """Draw all that is known so far. A new question never stands over an old answer."""
    canvas, pairing = Canvas(view.subject), view.pairing
    if (compared := view.compared.result) is None:
        if (refusal := view.compared.refusal) is not None:
            line = compare_question.rows(canvas, pairing, "No answer for", "and")
            return canvas.page(line, markup.problem(refusal))
        line = compare_question.rows(canvas, pairing, "Comparing", "and")
        return canvas.page(line, box("card", markup.awaited("Searching for what sets them apart.")))
    both = compared.result
    if isinstance(both, Comparison):
        copied = compare_rows.Copied(view.copied, view.reverse)
        middle = compare_rows.lit_cards(canvas, view, both, copied)
    else:
        middle = compare_models.model_cards(canvas, view, both)
        if view.graphs:
            middle = [compare_models.graphs(canvas, view, both), *middle]
            middle.append(compare_causes.pairs(canvas, view, both))
    searches = dict.fromkeys(side.method.describe() for side in (both.this, both.other))
    return canvas.page(
        compare_question.answered(canvas, view, both),
        compare_answer.card(canvas, view, compared),
        *middle,
        "" if view.graphs else compare_causes.pairs_and_graph(canvas, view, both),
        disagreements.card(canvas, view),
        markup.table_footer(". ".join(searches), pairing.this.loaded),
    )


def awaiting(asked: PageQuestion, loaded: TableAndModel) -> Drawing:
    """Draw the page while there is no second model."""
    canvas = Canvas(("awaiting", asked))
    return canvas.page(compare_question.awaiting(canvas, asked, loaded))


def send_ahead(component: live.Component, view: CompareView, second: SecondModel | None) -> None:
    """Work out the rows beside the first one, and then each choice of a decisive set."""
    this = view.pairing.this

    def ready(question: PageQuestion) -> Drawing | None:
        with suppress(RatherThanError):  # the link's second row, of which the page has warned
            beside = view_of(compare_state.linked_pairing(question, this.loaded, second))
            return draw(beside) if live.find_ahead(beside.searches()) else None
        return None

    if not (this.loaded.may_be_costly or (second and second.loaded.may_be_costly)):
        question_line.send_neighbours(component, this.question, this.loaded, ready)
    if (compared := view.compared.result) and isinstance(both := compared.result, Comparison):
        drawn = view.sets_ahead.get(view.subject, lambda: compare_rows.sets_ahead(view, both))
        component.send_ahead("choices", drawn)
