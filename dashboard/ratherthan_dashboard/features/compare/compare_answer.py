"""A comparison as a sentence, how sure it is, and both verdicts."""

from dataclasses import replace
from functools import partial

from ratherthan import Comparison, ModelComparison
from ratherthan.wording import as_sentence, counted, listed
from ratherthan_dashboard import text
from ratherthan_dashboard.features.compare.compare_view import CompareView
from ratherthan_dashboard.features.shared import cards, downloads, question_line, rules_notice
from ratherthan_dashboard.rendering.markup import box
from ratherthan_dashboard.sections import compare as sections
from ratherthan_dashboard.ui.canvas import Canvas
from ratherthan_dashboard.work.pairing import AnsweredPairing


def card(canvas: Canvas, view: CompareView, compared: AnsweredPairing[sections.Both]) -> str:
    """Set the sentence beside the verdicts."""
    pairing, both = compared.pairing, compared.result
    conclusion = sections.conclusion(both, pairing.names)
    if breaches := _breaches(compared):
        proved = conclusion.proved and both.status != "entity_forbidden"
        conclusion = replace(conclusion, headline=breaches, proved=proved)
    answers = (both.answer, both.other_answer) if isinstance(both, ModelComparison) else ()
    ways = [both.this.broken, both.other.broken, *(way for a in answers for way in a.relax)]
    buttons = [cards.copy_link(pairing.link()), downloads.compare(canvas, compared)]
    if isinstance(both, Comparison) and both.best:
        copy = partial(view.copy, *both.best)
        buttons.insert(
            0, canvas.button("Try it", "try_best", copy, "primary", "tune", data_scroll="draft")
        )
    if both.out_of_time or (isinstance(both, Comparison) and not both.exact):
        buttons.append(question_line.search_longer(canvas, pairing.this.question))
    words = box(
        "stack",
        box("", conclusion.page_markup()),
        rules_notice.draw(canvas, pairing.this.question, ways),
        box("line", *buttons, key="buttons"),
    )
    first, second = (text.shorten(name, 28) for name in pairing.names)
    return box("card summary", words, *sections.gauges(both, (first, second)), key="card_answer")


def _breaches(compared: AnsweredPairing[sections.Both]) -> str:
    """Say which rows break the rules. The notice below names those, and without their syntax."""
    pairing, both = compared.pairing, compared.result
    names = (pairing.this.row_name,) * 2 if pairing.one_row else pairing.row_names
    breaches = [
        f"{name} breaks {counted(len(side.broken), 'rule')}"
        for name, side in zip(names, (both.this, both.other), strict=True)
        if side.broken
    ]
    return as_sentence(listed([*dict.fromkeys(breaches)])) if breaches else ""
