"""The answer as a sentence, how sure it is, and what can be done with it."""

from functools import partial

from ratherthan import Advice, Answer
from ratherthan.wording import counted
from ratherthan_dashboard import text
from ratherthan_dashboard.features.shared import (
    cards,
    downloads,
    live,
    question_line,
    rules_notice,
    suggested,
    top_bar,
)
from ratherthan_dashboard.features.why import editor, recorded
from ratherthan_dashboard.features.why.why_view import WhyView
from ratherthan_dashboard.rendering import markup, rule_words
from ratherthan_dashboard.rendering.markup import box
from ratherthan_dashboard.sections.section import Conclusion
from ratherthan_dashboard.session.state import current_session
from ratherthan_dashboard.ui import searching
from ratherthan_dashboard.ui.canvas import Canvas
from ratherthan_dashboard.work.answers import AnsweredQuestion
from ratherthan_dashboard.work.question import OWN

UNPROVED = "Checked on the model, but not yet proved to be the smallest."
STILL_COMING = "Still searching for the other ways, and for how responsible each value is."


def part(canvas: Canvas, view: WhyView, case: AnsweredQuestion) -> str:
    """Set the sentence beside the verdict."""
    answer = case.answer
    headline, try_it = answer.headline(), ""
    if answer.broken:
        # The notice below names them, and without their syntax.
        headline = f"This row itself breaks {counted(len(answer.broken), 'rule')}."
    if answer.contrasts:
        try_it = editor.try_button(canvas, view, answer.contrasts[answer.best].instead, "try_best")
    words = box(
        "stack",
        box(
            "",
            box("lead", markup.headline(headline), try_it),
            markup.element("sentence", answer.reasons_sentence()),
            Conclusion.about(answer).mark,
            _protected(answer),
        ),
        box(
            "line", question_line.search_longer(canvas, view.question) if answer.out_of_time else ""
        ),
        rules_notice.draw(canvas, case.question, [answer.broken, *answer.relax]),
        _suggested_rules(canvas, case),
    )
    verdict = box(
        "",
        markup.gauge(case.verdict, answer, "The model says"),
        recorded.draw(canvas, case),
    )
    return box("summary", words, verdict, key="card_answer")


def first(case: AnsweredQuestion, budget: float, coming: str = STILL_COMING) -> str:
    """Set a card for the contrast that is known before the rest. It claims no more than that."""
    answer = case.answer
    words = markup.headline("Searching for a change that would make the difference.")
    awaited = f"This can take {budget:.0f} seconds."
    if answer.contrasts:
        title = markup.element("stage", "First way found")
        tags = markup.tags(answer.contrasts[answer.best], answer)
        words = f"<header>{title}{tags}</header>{markup.headline(answer.headline())}"
        words += markup.assurance(answer.assurance() if answer.exact else UNPROVED, answer.exact)
        awaited = coming
    gauge = markup.gauge(case.verdict, answer, "The model says")
    return box("card summary first", box("", words, markup.awaited(awaited)), gauge, role="status")


def buttons(canvas: Canvas, view: WhyView, case: AnsweredQuestion) -> str:
    """Set the ways to hand the answer on, or to take it to the Compare page."""
    link, search = case.question.link(), view.advice(case)

    def advise() -> Advice | None:
        if search and not search.is_done:
            searching.run(search.run)
        return search.result if search else None

    compare = partial(live.go_to, top_bar.COMPARE, link)
    return box(
        "line",
        downloads.why(canvas, case, advise),
        cards.copy_link(link | current_session().parameters()),
        canvas.button("Compare", "compare", compare, icon="compare_arrows"),
        key="buttons",
    )


def _suggested_rules(canvas: Canvas, case: AnsweredQuestion) -> str:
    """Point to the suggested rules, while a visitor's own table has none."""
    asked = case.question
    if asked.example != OWN or rule_words.count(asked.rules):
        return ""
    if not (count := len(suggested.pending(case.loaded, asked.table_key))):
        return ""
    label = f"For answers that suit this table, see {text.count(count, 'suggested rule')}"
    opened = partial(live.go_to, top_bar.RULES, asked.link())
    return canvas.button(label, "see_suggestions", opened, "plain", "lightbulb")


def _protected(answer: Answer) -> str:
    flagged = answer.protected_sentence()
    return markup.element("caution", flagged) if flagged else ""
